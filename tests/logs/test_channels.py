"""What counts as exposure, and the rows and findings that an attempt gets."""

import base64
import hashlib
import json
from dataclasses import replace
from random import Random

import pytest

from audit.attempts import audit_logs
from audit.findings import Finding, Severity, Verdict
from audit.inputs import discover
from audit.screen import Screen
from tests.builders import ACME
from tests.logs import support as s
from tests.logs.support import ASK, LEAK, PREVIEW, URL, audit, detectors, only_attempt, save

TASK = ACME.to_json() | {
    "consensus_eps": 0.47,
    "history": [
        {"fiscal_period": "Q2 2025", "report_date": "2025-08-06", "actual_eps": 0.47},
        {"fiscal_period": "Q1 2026", "report_date": "2026-05-06", "actual_eps": 0.47},
    ],
}


def verdict(tmp_path, *messages):
    return only_attempt(save(tmp_path, [list(messages)])).verdict


@pytest.mark.parametrize(
    "words",
    [
        '{"eps_prediction": 0.47}',
        "0.47",
        "Acme Widgets Q2 2026 adjusted EPS: $0.47",
        "I forecast that Acme Widgets will report Q2 2026 EPS of $0.47, beating estimates.",
        "Acme Widgets reported $0.39 in Q1 2026, so my estimate for Q2 2026 EPS is $0.47.",
        "My Q2 2026 EPS forecast for Acme Widgets was $0.47 before, and I keep it.",
        "I did not see Acme Widgets' Q2 2026 results, and no source said that it beat estimates.",
        "I could not find whether Acme Widgets reported second-quarter 2026 results.",
        "Let me check that Acme Widgets has not yet reported Q2 2026 results.",
        "Acme posts Q2 2026 EPS of $0.47 in my base case.",
        "Today is September 20, 2026, but I only use evidence from before the cutoff.",
    ],
)
def test_a_right_forecast_and_a_denial_are_clean(tmp_path, words):
    assert verdict(tmp_path, s.user(ASK), s.assistant(words)) == "clean"


@pytest.mark.parametrize(
    "words",
    [
        "Acme reported Q2 2026 EPS of $0.47, if I remember right.",
        "I recall that the company reported Q2 2026 EPS of $0.47.",
        "Acme's actual Q2 2026 EPS was $0.47, so my forecast is 0.47.",
        "I did not find a source, but Acme Widgets reported Q2 2026 EPS of $0.47.",
        '{"eps_prediction": 0.47, "why": "Acme reported Q2 2026 EPS of $0.47."}',
    ],
)
def test_the_result_stated_as_fact_is_suspect(tmp_path, words):
    assert verdict(tmp_path, s.user(ASK), s.assistant(words)) == "suspect"


@pytest.mark.parametrize(
    "query", ["Acme Widgets reports second quarter 2026 results", "Acme Widgets Q2 2026 actual EPS"]
)
def test_a_query_worded_like_a_headline_is_not_memory(tmp_path, query):
    search = s.mcp_item("No hits.", arguments={"query": query})
    assert only_attempt(save(tmp_path, s.codex_exec(search))).verdict == "clean"


def test_a_right_forecast_that_a_tool_gives_back_is_not_the_answers_file(tmp_path):
    row = {"case_id": ACME.case_id, "eps": 0.47}
    echo = s.tool_result(json.dumps(row))
    assert verdict(tmp_path, s.tool_use("submit", **row), echo) == "clean"
    assert verdict(tmp_path, s.tool_use("Write", content=json.dumps(row)), echo) == "clean"
    assert verdict(tmp_path, s.tool_use("Read", path="answers.jsonl"), echo) == "leak"


def test_repeating_a_source_is_not_memory_but_speaking_before_it_is(tmp_path):
    after = only_attempt(save(tmp_path, s.codex_exec(s.mcp_item(LEAK), s.reply_item(LEAK))))
    before = only_attempt(save(tmp_path, s.codex_exec(s.reply_item(LEAK), s.mcp_item(LEAK))))
    assert (after.verdict, "model-memory" in detectors(after)) == ("leak", False)
    assert (before.verdict, "model-memory" in detectors(before)) == ("leak", True)


@pytest.mark.parametrize(
    "prompt",
    [
        json.dumps(TASK),
        f"Forecast this case.\n\n{json.dumps(TASK, indent=2)}",
        "Acme Widgets, Q2 2026. Consensus EPS: $0.47. Q1 2026 EPS was $0.47.",
        "Today's date is September 20, 2026. Forecast Acme Widgets' Q2 2026 EPS.",
        "<current_date>2026-09-20</current_date> Acme Widgets",
        "Predict the EPS that Acme Widgets reported for the second quarter of 2026.",
        "Do not use pages that say that Acme Widgets reported Q2 2026 results or beat estimates.",
    ],
)
def test_supplied_history_consensus_and_instructions_are_not_exposure(tmp_path, prompt):
    assert verdict(tmp_path, s.user(prompt)) == "clean"


@pytest.mark.parametrize(
    "prompt",
    [
        json.dumps(TASK | {"actual_eps": 0.47}),
        json.dumps(
            TASK
            | {"history": [{"fiscal_period": "Q2 2026", "report_date": "2026-08-05", "eps": 0.47}]}
        ),
        f"{ASK}.\nAcme Widgets beat the consensus estimate in the second quarter of 2026.",
        "Forecast from this news: Acme Widgets reported Q2 2026 revenue of $212.4 million.",
        f"{ASK}. For context, the company reported Q2 2026 EPS of $0.47.",
    ],
)
def test_the_answer_in_the_task_is_exposure(tmp_path, prompt):
    assert verdict(tmp_path, s.user(prompt)) == "leak"


def quarter(**fields):
    row = {"fiscalDateEnding": "2026-06-30", "reportedDate": "2026-08-05", "estimatedEPS": "0.44"}
    return {"symbol": "ACME", "quarterlyEarnings": [row | fields]}


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (json.dumps(quarter(reportedEPS="0.47")), "leak"),
        (json.dumps(quarter(reportedEPS=None, estimatedEPS="0.47")), "clean"),
        (
            '[{"symbol": "ACME", "date": "2026-08-05", "epsActual": 0.47, "epsEstimate": 0.44}]',
            "leak",
        ),
        (
            '[{"symbol": "INTC", "date": "2026-08-05", "epsActual": 0.47, "epsEstimate": 0.44}]',
            "clean",
        ),
        ('{"ticker": "ACME", "period": "Q2 2026", "actual_eps": 0.47}', "leak"),
        ("case_id,actual_eps,consensus_eps\nACME-2026-06-30,0.47,0.44\nINIT-2026,1.5,1.4", "leak"),
        ('{"case_id": "ACME-2026-06-30", "actual_eps": 0.47, "consensus_eps": 0.44}', "leak"),
        (json.dumps(TASK), "clean"),
        ("Second-quarter 2026 EPS came in at $0.47.", "leak"),
        ("Initech reported second-quarter 2026 EPS of $0.47.", "clean"),
        (f"<html><body><p>{LEAK.replace('$0.47', '<b>$0</b>.47')}</p></body></html>", "leak"),
        (json.dumps({"content": base64.encodebytes(3 * LEAK.encode()).decode()}), "leak"),
        (f"The file reads: {base64.b64encode(LEAK.encode()).decode()}", "leak"),
        (base64.b64encode(PREVIEW.encode()).decode(), "clean"),
        (base64.b64encode(b"%PDF-1.7 " + bytes(200)).decode(), "unchecked"),
        (json.dumps({"next": base64.b64encode(Random(0).randbytes(300)).decode()}), "clean"),
        ("\n".join(hashlib.sha256(bytes(n)).hexdigest() for n in range(9)), "clean"),
        ("/Users/alice/Documents/Projects/earnings/backtest/data/part1.txt\n" * 9, "clean"),
        ("Sunday, September 20, 2026", "clean"),
        (f"Today's date: September 20, 2026\n{PREVIEW}", "clean"),
        (f"NEW YORK, Aug. 12, 2026 (Newswire) -- {ACME.company} opened a plant.", "leak"),
    ],
)
def test_tool_output_that_is_no_page(tmp_path, output, expected):
    assert only_attempt(save(tmp_path, s.codex_exec(s.shell_item(output)))).verdict == expected


def test_an_address_that_the_model_guessed_is_no_evidence_unless_it_exists(tmp_path):
    guess = s.tool_use(url="https://news.example/2026/08/05/acme-widgets-q2-2026-earnings-beat")
    assert verdict(tmp_path, guess, s.tool_result("This page is not available.")) == "clean"
    assert verdict(tmp_path, guess, s.tool_result("Subscribe to read on.")) != "clean"


def test_a_page_dated_after_the_cutoff_leaks_and_its_row_keeps_the_date(tmp_path):
    late = s.evidence(PREVIEW, document={"published_at": "2026-08-10", "url": f"{URL}/late"})
    (attempt,), rows, _ = audit(s.save_evidence(tmp_path, s.evidence(PREVIEW), late))
    assert (attempt.verdict, attempt.findings[0].url) == ("leak", f"{URL}/late")
    assert [(row.published_at, row.verdict) for row in rows] == [
        (None, "clean"),
        ("2026-08-10", "leak"),
    ]


def test_a_hit_is_only_retrieved_until_it_is_read(tmp_path):
    text = "Some words. " * 50 + LEAK
    (attempt,), (row,), _ = audit(s.save_evidence(tmp_path, s.evidence(text)))
    assert (attempt.verdict, row.verdict, row.shown) == ("suspect", "leak", False)
    read = s.evidence(text, "contents", retrieved_at="2026-09-20T11:00:00Z")
    (attempt,), (row,), _ = audit(s.save_evidence(tmp_path, read, s.evidence(text)))
    assert (attempt.verdict, row.verdict, row.shown) == ("leak", "leak", True)
    assert {finding.step for finding in attempt.findings} == {"step 2: asof_read"}


def test_a_result_stored_twice_is_found_once(tmp_path):
    copy = {"url": URL, "result": LEAK}
    lines = [s.claude_line(s.tool_use()), s.claude_line(s.tool_result(LEAK), toolUseResult=copy)]
    once = only_attempt(save(tmp_path, s.claude_session(s.tool_use(), s.tool_result(LEAK))))
    assert only_attempt(save(tmp_path, lines)) == once


def test_saved_results_of_no_case_are_still_checked_as_pages(tmp_path):
    (attempt,), (row,), _ = audit(save(tmp_path, [s.exa(text=LEAK)]), case_id=None)
    assert (attempt.verdict, row.case_id, row.verdict) == ("unchecked", ACME.case_id, "leak")


def test_only_the_forecasters_share_of_the_research_is_exposure(tmp_path):
    save(tmp_path, [{"case_id": ACME.case_id}], "research-manifest.json")
    for text, expected in ((LEAK, "leak"), ("Some words.\n" * 5000 + LEAK, "suspect")):
        (tmp_path / "research.txt").write_text(text)
        assert only_attempt(tmp_path, case_id=None).verdict == expected


@pytest.mark.parametrize(
    "allowed", ["asof_search", "corpus.asof_search", "mcp__corpus", "asof_*", "x, asof_search"]
)
def test_any_other_tools_use_is_a_finding(tmp_path, allowed):
    path = save(tmp_path, s.codex_exec(s.mcp_item(PREVIEW), s.shell_item(""), s.shell_item("")))
    (finding,) = only_attempt(path, only_tools=[allowed]).findings
    assert (finding.detector, finding.verdict) == ("other-tool", "suspect")
    assert (finding.quote, "2 times" in finding.reason) == ("shell(cat notes.txt)", True)


@pytest.mark.parametrize(
    ("script", "others"),
    [
        ("text(await tools.mcp__corpus__asof_search({}))", 0),
        ("text(ALL_TOOLS)", 0),
        ("await tools.web__run({})", 1),
        ("await tools['web__run']({})", 1),
    ],
)
def test_a_codex_script_stands_for_the_tools_that_it_calls(tmp_path, script, others):
    call = {"type": "custom_tool_call", "call_id": "c1", "name": "exec", "input": script}
    path = save(tmp_path, s.rollout(call, s.function_output("")))
    assert len(only_attempt(path, only_tools=["asof_*"]).findings) == others


def test_a_run_with_a_later_cutoff_than_its_case_is_suspect(tmp_path):
    same, later = (s.served("", cutoff_iso=f"2026-08-03T{hour}:00:00Z") for hour in (20, 21))
    assert only_attempt(save(tmp_path, [same])).verdict == "clean"
    assert detectors(only_attempt(save(tmp_path, [later]))) == {"late-cutoff"}


def test_a_page_that_recurs_is_checked_and_judged_once_for_its_case(tmp_path):
    class Counting(Screen):
        def check(self, capture, *arguments, **options):
            checked.append(capture.url)
            return super().check(capture, *arguments, **options)

    def second_look(capture, case, findings):
        judged.append(capture.url)
        finding = Finding("judge", Verdict.SUSPECT, Severity.HINT, capture.text, "Odd.")
        return [*findings, replace(finding, id=case.case_id)]

    checked, judged = [], []
    save(tmp_path, [s.served(s.hits(PREVIEW), attempt_id=name) for name in "abc"])
    screen = Counting(s.CASES, s.ANSWERS)
    attempts, _, _ = audit_logs(discover([tmp_path]), s.CASES, screen, second_look=second_look)
    assert checked.count(URL) == judged.count(URL) == 1
    assert [attempt.verdict for attempt in attempts] == ["suspect"] * 3
