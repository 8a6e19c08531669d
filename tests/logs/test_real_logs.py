"""The recorded logs in ../shared, against the facts in their README."""

import json
import re

import pytest

from audit.attempts import pages_of, read_attempts
from audit.inputs import discover
from tests.logs.support import LEAK, audit, only_attempt, save


@pytest.fixture(scope="module")
def logs(shared):
    return shared / "samples" / "logs"


def pages(path):
    return [page.capture for a in read_attempts(discover([path])) for page in pages_of(a)]


def test_every_sample_gives_the_counts_in_the_readme(logs):
    expected = {}
    for line in (logs / "README.md").read_text().splitlines():
        if line.startswith("## "):
            folder = line.removeprefix("## ")
        elif row := re.match(r"\| `([^`]+)` .*\| (\d+) / (\d+) / (\d+) \|", line):
            expected[folder + row[1]] = tuple(map(int, row.groups()[1:]))
    assert len(expected) == 16
    for name, counts in expected.items():
        attempt = only_attempt(logs / name)
        assert (attempt.calls, attempt.results, attempt.blind_calls) == counts, name
        gaps = attempt.blind_calls + 2 * name.endswith("parent.jsonl")  # its subagents' files
        assert (attempt.verdict, len(attempt.findings)) == ("unchecked" if gaps else "clean", gaps)


def test_the_whole_folder_is_recognised_and_the_subagent_joins_its_parent(logs):
    assert [item.path.name for item in discover([logs]) if not item.is_log] == ["README.md"]
    attempts = {attempt.attempt_id: attempt for attempt in audit(logs)[0]}
    assert len(attempts) == 18
    assert (attempts["parent"].calls, len(attempts["parent"].findings)) == (9, 1)


def test_a_searchs_links_and_a_fetch_become_pages(logs):
    found = [page for page in pages(logs / "claude-session/websearch-subagent.jsonl") if page.url]
    assert len({page.url for page in found}) == 10
    fetched = {(page.url, len(page.text)) for page in found if len(page.text) > 1000}
    assert fetched == {
        ("https://devblogs.microsoft.com/typescript/announcing-typescript-5-6/", 1501)
    }


def test_exa_responses_give_page_rows_with_their_dates(logs):
    rows = audit(logs / "exa/search-date-filters.json")[1]
    assert (len(rows), sum(row.published_at is None for row in rows)) == (10, 6)
    assert [len(page.text) for page in pages(logs / "exa/search-text.json")] == [5565, 2927]


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("codex-exec/commands.jsonl", '"aggregated_output":"step2'),
        ("codex-rollout/subagent.jsonl", "Output:\\n"),
        ("claude-session/progress-spill.excerpt.jsonl", "[lint] "),
        ("claude-stream/subagent.jsonl", '"tool_result","content":"'),
    ],
)
def test_a_leak_planted_in_a_recorded_result_is_found(logs, tmp_path, name, result):
    lines = (logs / name).read_text().replace(result, f"{result} {LEAK} ").splitlines()
    assert only_attempt(save(tmp_path, map(json.loads, lines))).verdict == "leak"
