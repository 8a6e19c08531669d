import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snapshot.search.view import View
from snapshot.serve import exa
from snapshot.serve.log import log_path
from snapshot.serve.session import FAILED, OVER_BUDGET
from snapshot.tools import Toolkit
from tests.builders import make_capture
from tests.serve.world import ANSWER, LATER, LONG, LONG_TEXT, PREVIEW, Q2, WITHHELD, log_lines
from tests.store.corpora import build

SEARCH = ("asof_search", {"query": "acme"})
INSPECT_BYTES = 16_384


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


def outcomes(sealed, log, calls, attempt=None, **options):
    """What one server's lifetime makes of the calls."""
    with Toolkit(sealed, log=log, **options) as toolkit:
        tools = toolkit.tools(Q2.case_id, attempt)
        return [tools.call(*call).outcome for call in calls]


def test_the_log_holds_each_call_and_its_exact_reply(sealed, log):
    with Toolkit(sealed, log=log) as toolkit:
        reply = toolkit.tools(Q2.case_id, "r1").call("asof_search", '{"query": "风险因素 acme"}')
    line = json.loads((log / Q2.case_id / "r1.jsonl").read_text("ascii"))
    assert line.pop("at")
    assert line == {
        "format": "snapshot-serve-log",
        "version": 1,
        "case_id": Q2.case_id,
        "attempt_id": "r1",
        "cutoff_iso": Q2.cutoff_iso,
        "mode": "sealed",
        "via": "python",
        "tool": "asof_search",
        "arguments": {"query": "风险因素 acme"},
        "outcome": "ok",
        "reply": reply.text,
    }


def test_nothing_is_shown_unless_it_reached_the_disk(sealed, log, monkeypatch, caplog):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    with Toolkit(sealed, log=log) as toolkit:
        tools = toolkit.tools(Q2.case_id)
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            refused = [tools.call("asof_read", {"doc_id": url}) for url in (PREVIEW, WITHHELD)]
        assert not tools.call(*SEARCH).is_error
    assert {reply.text for reply in refused} == {FAILED}
    assert "No space left" in caplog.text


def test_an_internal_error_does_not_reach_the_agent(sealed, monkeypatch):
    def crash(*_):
        raise RuntimeError(f"broken at {WITHHELD}")

    monkeypatch.setattr(View, "search", crash)
    with Toolkit(sealed) as toolkit:
        assert toolkit.tools(Q2.case_id).call(*SEARCH).text == FAILED


@pytest.mark.parametrize("attempt", ["r1", None])
def test_a_budget_survives_a_restart(sealed, log, attempt):
    calls = [("asof_read", {"doc_id": LATER}), ("asof_read", {})]
    assert outcomes(sealed, log, calls, attempt, max_calls=2) == ["not_available", "bad_request"]
    assert outcomes(sealed, log, [SEARCH] * 2, attempt, max_calls=2) == ["ok", "over_budget"]
    assert outcomes(sealed, log, [SEARCH], "another", max_calls=2) == ["ok"]


def test_without_a_budget_each_start_is_a_new_attempt(sealed, log):
    outcomes(sealed, log, [SEARCH])
    outcomes(sealed, log, [SEARCH])
    assert len({line["attempt_id"] for line in log_lines(log)}) == 2


def test_two_servers_share_an_attempts_budget(sealed, log):
    with Toolkit(sealed, log=log, max_calls=2) as one, Toolkit(sealed, log=log, max_calls=2) as two:
        replies = [kit.tools(Q2.case_id, "r1").call(*SEARCH) for kit in (one, two, one)]
    assert [reply.text == OVER_BUDGET for reply in replies] == [False, False, True]


def test_parallel_calls_neither_overspend_nor_lose_lines(sealed, log):
    with Toolkit(sealed, log=log, max_calls=7) as toolkit, ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: toolkit.tools(Q2.case_id, "r").call(*SEARCH), range(20)))
    assert sum(not reply.is_error for reply in replies) == 7
    assert len(log_lines(log)) == 20


def test_a_line_cut_by_a_crash_costs_no_later_line(sealed, log):
    outcomes(sealed, log, [SEARCH] * 2, "r1")
    path = log_path(log, Q2.case_id, "r1")
    os.truncate(path, path.stat().st_size - 50)
    assert outcomes(sealed, log, [SEARCH] * 2, "r1", max_calls=2) == ["ok", "over_budget"]
    _, _cut, *later = path.read_text().splitlines()
    assert [json.loads(line)["outcome"] for line in later] == ["ok", "over_budget"]


@given(case_id=st.text(min_size=1), attempt_id=st.text(min_size=1) | st.just("../.."))
def test_no_id_leaves_the_log_folder_or_hides_its_file(log, case_id, attempt_id):
    parts = log_path(log, case_id, attempt_id).relative_to(log).parts
    assert len(parts) == 2 and not any(part.startswith(".") for part in parts)


def test_a_long_page_comes_whole_in_parts_that_inspect_would_not_cut(sealed):
    parts, offset = [], 0
    with Toolkit(sealed) as toolkit:
        tools = toolkit.tools(Q2.case_id)
        while offset is not None:
            reply = tools.call("asof_read", {"doc_id": LONG, "offset": offset})
            assert len(reply.text.encode()) <= INSPECT_BYTES
            page = json.loads(reply.text)
            parts.append(page["text"])
            offset = page["next_offset"]
    assert len(parts) > 1 and "".join(parts) == LONG_TEXT


def test_a_long_list_of_hits_stays_whole_json_that_inspect_would_not_cut(tmp_path):
    pages = [
        make_capture(f"https://a.example/{n}", f"acme {n} " + "风险 " * 300) for n in range(40)
    ]
    with Toolkit(build(tmp_path / "c.db", pages, [Q2]), unaudited=True) as toolkit:
        reply = toolkit.tools(Q2.case_id).call("asof_search", {"query": "acme", "limit": 1000})
    assert INSPECT_BYTES - 2000 < len(reply.text.encode()) <= INSPECT_BYTES
    assert len(json.loads(reply.text)["hits"]) >= 10


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(st.characters())
    | st.sampled_from(["acme", LATER, WITHHELD, PREVIEW, "2030-01-01", "0001-01-01", "http://["]),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=3,
)
OPTIONS = ["limit", "offset", "numResults", "snapshotAsOf", "text", "highlights", "includeDomains"]
OPTIONS += ["contents", "endPublishedDate", "query", "doc_id", "urls"]


@given(options=st.dictionaries(st.sampled_from(OPTIONS), VALUES, max_size=3))
def test_no_arguments_crash_a_tool_or_show_the_answer(built, options):
    asked = {"query": "acme earnings", "doc_id": PREVIEW, "urls": [LATER, PREVIEW], **options}
    with Toolkit(built) as toolkit:
        tools = toolkit.tools(Q2.case_id)
        replies = [tools.call(name, asked) for name in ("asof_search", "asof_read")]
        replies += [tools.session.call(tool, asked, "exa") for tool in (exa.SEARCH, exa.CONTENTS)]
    for reply in replies:
        assert reply.outcome != "failed" and f"${ANSWER}".encode() not in reply.text.encode()
