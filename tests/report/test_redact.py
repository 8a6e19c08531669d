"""A redacted copy holds no answer and no page text, in any file."""

import re
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from audit.report import add_section, exit_code, load_results, print_summary, write_report
from audit.results import Unread
from snapshot.captures import Basis
from snapshot.errors import InputError
from tests.builders import write_jsonl
from tests.report.samples import (
    attempt,
    contents,
    finding,
    mixed_results,
    page,
    rows_in,
    score_section,
)

URL = "https://user:xyzzy@news.example/xyzzy?q=xyzzy#xyzzy"
ANSWERS = ("0.47", "0-47", "0.44", "913", "81.5", "2026-08-05", "5 Aug")
PAGE_TEXT = ("xyzzy", "trounces", "sprocket", "shares jumped", finding().id)


def secretive_results():
    words = dict.fromkeys(("quote", "reason", "before", "after", "note"), "xyzzy")
    found = finding(url=URL, step="step 2: search xyzzy", decision="confirmed", **words)
    late = {"known_by": datetime(2026, 8, 5, 21, tzinfo=UTC), "basis": Basis.DECLARED}
    results = mixed_results()
    results.pages += [
        page(found, page_id=URL, url=URL, title="xyzzy", **late),
        page(page_id="acme-xyzzy-story", url="xyzzy"),
    ]
    results.attempts.append(replace(attempt(found), source="/home/xyzzy/run.jsonl"))
    results.unread.append(Unread(URL, "cannot read 'xyzzy'"))
    results.notes.append("xyzzy")
    return results


def secrets_in(folder):
    texts = {name: data.decode() for name, data in contents(folder).items()}
    # Positions in a drawing and the policy's hashes are digits too.
    texts["report.html"] = visible_source(texts["report.html"])
    return {secret for secret in ANSWERS + PAGE_TEXT for text in texts.values() if secret in text}


def visible_source(html):
    return re.sub(r'<style>.*?</style>|sha256-[^&]*|="[\d.]+%"', "", html, flags=re.DOTALL)


def test_no_file_holds_a_secret_even_over_a_full_report(tmp_path):
    write_report(secretive_results(), tmp_path)
    add_section(tmp_path, score_section())
    assert secrets_in(tmp_path) == set(ANSWERS + PAGE_TEXT)
    write_report(secretive_results(), tmp_path, redact=True)
    assert secrets_in(tmp_path) == set()
    add_section(tmp_path, score_section(name="later"))
    assert secrets_in(tmp_path) == set()
    assert "Mean error" in (tmp_path / "report.html").read_text()


def test_verdicts_counts_and_domains_are_kept(tmp_path):
    results = secretive_results()
    write_report(results, tmp_path, redact=True)
    rows = rows_in(tmp_path / "verdicts.jsonl")
    assert [row["verdict"] for row in rows] == [one.verdict for one in results.pages]
    assert [row["page_id"] for row in rows] == ["p1", "p2", "p3", "p4", "#1", "#2"]
    assert rows[4]["url"] == "https://news.example/#5"
    assert rows[1]["published_at"] == "2026-07-28"
    assert exit_code(load_results(tmp_path)) == 1


def test_the_terminal_is_redacted_too(capsys):
    print_summary(secretive_results(), redact=True)
    out = capsys.readouterr().out
    assert "saw a leak" in out
    assert not [secret for secret in ANSWERS + PAGE_TEXT if secret in out]


def test_a_reviewed_report_is_copied_and_never_redacted_in_place(tmp_path, run):
    full, public = tmp_path / "full", tmp_path / "public"
    write_report(mixed_results(), full)
    add_section(full, score_section())
    assert run("audit", "report", full, "--redact").exit_code == 2
    decision = {"id": finding().id, "decision": "dismissed", "note": "xyzzy"}
    write_jsonl(full / "decisions.jsonl", [decision])
    before = contents(full)
    with pytest.raises(InputError, match="--redact --out"):
        write_report(mixed_results(), full, redact=True)

    result = run("audit", "report", full, "--redact", "--out", public, "--fail-on", "leak")
    assert result.exit_code == 3
    assert contents(full) == before
    assert secrets_in(public) == set()
    assert rows_in(public / "verdicts.jsonl")[0]["verdict"] == "clean"
    assert "Exposed attempts were closer." in (public / "report.html").read_text()
    assert "redacted copy has no passages" in run("audit", "review", public).stderr
