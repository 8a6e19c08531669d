import json
from datetime import date

import pytest

from audit.benchmark.cutoffs.rule import Rule
from snapshot.cases import load_cases
from tests.benchmark.files import parsed, read_table, write_table
from tests.builders import ACME, write_jsonl
from tests.fetch.loopback import Reply
from tests.fetch.sec_mock import SecMock

REPORTED = {"case_id": ACME.case_id, "report_date": "2026-08-05"}
AFTER_THE_CLOSE = {"report_time": "2026-08-05T16:05:00-04:00"}


@pytest.fixture
def check(run, tmp_path):
    """The one case's row, given fields that replace the usual ones."""

    def invoke(*options, answer=None, **fields):
        cases = write_jsonl(tmp_path / "cases.jsonl", [ACME.to_json() | fields])
        answers = write_jsonl(tmp_path / "answers.jsonl", [REPORTED | (answer or {})])
        result = run("audit", "cutoffs", cases, "--answers", answers, "--json", *options)
        [case] = json.loads(result.stdout)["cases"]
        assert result.exit_code == (case["status"] == "fail")
        assert len(case["problems"]) == len(case["codes"])
        return case

    return invoke


def outcome(case):
    return " ".join((case["status"], *case["codes"]))


@pytest.mark.parametrize(
    ("reported", "cutoff"),
    [
        ("2026-08-05", "2026-08-03T16:00:00-04:00"),
        ("2026-08-03", "2026-07-30T16:00:00-04:00"),  # a weekend
        ("2026-08-01", "2026-07-30T16:00:00-04:00"),  # a report on a Saturday
        ("2026-04-06", "2026-04-01T16:00:00-04:00"),  # Good Friday
        ("2026-06-22", "2026-06-17T16:00:00-04:00"),  # Juneteenth
        ("2025-10-15", "2025-10-13T16:00:00-04:00"),  # Columbus Day: the exchange is open
        ("2025-12-01", "2025-11-26T16:00:00-05:00"),  # Thanksgiving, then a half day
        ("2025-01-10", "2025-01-07T16:00:00-05:00"),  # closed for President Carter's funeral
        ("2012-11-01", "2012-10-26T16:00:00-04:00"),  # closed for Hurricane Sandy
        ("2022-01-04", "2021-12-31T16:00:00-05:00"),  # New Year's Day on a Saturday is not kept
        ("2026-03-10", "2026-03-06T16:00:00-05:00"),  # summer time begins in between
        ("2026-11-03", "2026-10-30T16:00:00-04:00"),  # and ends
    ],
)
def test_the_rule(reported, cutoff):
    assert Rule().cutoff_for(date.fromisoformat(reported)).isoformat() == cutoff


def test_the_rule_is_configurable(check):
    case = check("--days", "1", "--time", "9:30")
    assert case["rule_cutoff_iso"] == "2026-08-04T09:30:00-04:00"
    assert outcome(case) == "warn cutoff_off_rule"


@pytest.mark.parametrize(
    ("cutoff", "answer", "expected"),
    [
        ("2026-08-03T20:00:00Z", {}, "ok"),
        ("2026-08-03T16:00:00-05:00", {}, "warn cutoff_off_rule"),
        ("2026-08-05T03:59:00Z", {}, "warn cutoff_off_rule"),  # still the 4th in New York
        ("2026-08-05T00:00:00-04:00", {}, "fail cutoff_not_before_report"),
        ("2026-08-06T16:00:00-04:00", {}, "fail cutoff_not_before_report"),
        ("2026-08-05T16:00:00-04:00", AFTER_THE_CLOSE, "warn cutoff_off_rule"),
        (
            "2026-08-05T12:00:00-04:00",
            AFTER_THE_CLOSE | {"report_time_source": "header of 8-K 0000000007-26-000001"},
            "warn release_may_be_earlier",
        ),
        ("2026-08-05T20:05:00Z", AFTER_THE_CLOSE, "fail cutoff_not_before_report"),
        (
            "2026-08-05T18:00:00-04:00",
            {"report_time": "2026-08-06T08:00:00-04:00"},  # filed the morning after
            "fail cutoff_not_before_report",
        ),
        ("2026-08-03T16:00:00", {}, "fail cutoff_without_zone"),
        ("2026-08-03", {}, "fail cutoff_without_zone"),
        (None, {}, "fail cutoff_missing"),
        (ACME.cutoff_iso, {"report_date": None}, "warn report_date_missing"),
    ],
)
def test_the_cutoff_against_the_report(check, cutoff, answer, expected):
    assert outcome(check(cutoff_iso=cutoff, answer=answer)) == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"history": [{"report_date": "2026-05-05"}], "consensus_date": "2026-08-02"}, "ok"),
        ({"history": [{"report_date": "2026-08-04"}]}, "fail history_after_cutoff"),
        ({"history": [{"report_date": "2026-08-03"}]}, "warn history_on_cutoff_day"),
        ({"history": [{"eps": 1}]}, "warn history_date_missing"),
        ({"consensus_as_of": "2026-08-03T16:00:00-04:00"}, "ok"),
        ({"consensus_as_of": "2026-08-03T16:00:01-04:00"}, "fail consensus_after_cutoff"),
        ({"answer": {"consensus_date": "2026-08-04"}}, "fail consensus_after_cutoff"),
    ],
)
def test_what_the_forecaster_is_given(check, fields, expected):
    assert outcome(check(**fields)) == expected


def test_a_history_file(check, tmp_path):
    history = write_table(tmp_path / "h.csv", "case_id,report_date", (ACME.case_id, "Aug 5, 2026"))
    assert outcome(check("--history", history)) == "fail history_after_cutoff"


@pytest.mark.parametrize(
    ("trained_to", "expected"),
    [
        ("2026-03-31", "ok"),
        ("2026-04-01", "warn quarter_in_training"),
        ("2026-08-04", "warn quarter_in_training"),
        ("2026-08-05", "fail report_in_training"),
        ("2026-08", "fail report_in_training"),
    ],
)
def test_training_cutoffs(check, trained_to, expected):
    case = check("--model", "old=2024-01-01", "--model", f"new={trained_to}")
    assert outcome(case) == expected
    assert all("new" in problem for problem in case["problems"])


@pytest.mark.parametrize(
    ("row", "answer", "expected"),
    [
        ({"submitted_at": "2026-08-05T03:00:00Z"}, {}, "ok"),
        ({"submitted_at": "2026-08-05T12:00:00Z"}, {}, "fail forecast_not_before_report"),
        ({"submitted_at": "2026-08-05T12:00:00Z"}, AFTER_THE_CLOSE, "ok"),
        ({"submitted_at": "2026-08-05T20:05Z"}, AFTER_THE_CLOSE, "fail forecast_not_before_report"),
        ({"submitted_at": "2026-09-20T12:00:00Z", "status": "failed"}, {}, "ok"),
        ({}, {}, "fail forecast_time_missing"),
    ],
)
def test_live_forecasts(check, tmp_path, row, answer, expected):
    rows = [{"case_id": ACME.case_id, "eps_prediction": 0.4} | row]
    forecasts = write_jsonl(tmp_path / "run.jsonl", rows)
    assert outcome(check("--forecasts", forecasts, answer=answer)) == expected


def test_an_earlier_filing_at_sec(check):
    with SecMock() as sec:
        sec.add_company(7, "ACME", "Acme")
        sec.add_filing(7, "2026-06-25T16:05:00", items="2.02")  # before the quarter's end
        sec.add_filing(7, "2026-07-10T09:00:00", items="5.02")
        sec.add_filing(7, "2026-08-05T16:05:00", items="2.02,9.01")
        assert outcome(check("--base-url", sec.url)) == "ok"
        sec.add_filing(7, "2026-07-14T08:00:00", items="2.02,9.01")
        case = check("--base-url", sec.url)
        assert outcome(case) == "warn earlier_filing" and "2026-07-14" in case["problems"][0]
        sec.fail(Reply(429))
        assert outcome(check("--base-url", sec.url)) == "warn filings_unchecked"


def test_fill_writes_only_what_is_missing(run, tmp_path):
    header = "Case ID,ticker,period_end_date,report_date,Cutoff ISO,note"
    rows = [
        ("A", "A", "2026-06-30", "2026-08-05", "", "-0.5"),
        ("B", "B", "2026-06-30", "2026-08-05", "2026-07-31T20:00:00Z", "mine, all mine"),
    ]
    cases, out = write_table(tmp_path / "cases.csv", header, *rows), tmp_path / "filled.csv"
    found = parsed(run("audit", "cutoffs", cases, "--fill", out, "--json"))
    assert [(case["status"], case["filled"]) for case in found["cases"]] == [
        ("ok", True),
        ("warn", False),
    ]
    expected = read_table(cases)
    expected[0]["Cutoff ISO"] = ACME.cutoff_iso
    assert read_table(out) == expected
    assert load_cases(out)["A"].cutoff == ACME.cutoff


def test_fill_keeps_a_task_whole_and_adds_no_answer(check, tmp_path):
    history, out = [{"report_date": "2026-08-04", "eps": 0.4}], tmp_path / "out.jsonl"
    case = check("--fill", out, cutoff_iso=None, history=history, answer={"eps": 0.47})
    assert outcome(case) == "fail history_after_cutoff"
    assert json.loads(out.read_text()) == ACME.to_json() | {"history": history}


@pytest.mark.parametrize(
    ("options", "fields", "message"),
    [
        (("--model", "2026-01-01"), {}, "names no model"),
        (("--model", "m=01/02/2026"), {}, "either way round"),
        (("--fill", "out.xlsx"), {}, ".csv"),
        ((), {"cutoff_iso": "soon"}, "line 1: cannot read cutoff_iso"),
        ((), {"history": "last year"}, "history must be a list"),
    ],
)
def test_bad_input(run, tmp_path, options, fields, message):
    cases = write_jsonl(tmp_path / "cases.jsonl", [ACME.to_json() | fields])
    result = run("audit", "cutoffs", cases, *options)
    assert result.exit_code == 2 and message in result.stderr


def test_the_table_and_the_report_keep_an_id_as_text(run, tmp_path):
    cases = write_jsonl(tmp_path / "cases.jsonl", [{"case_id": "<b>\x1b[2J", "history": []}])
    result = run("audit", "cutoffs", cases, "--report", tmp_path / "report")
    assert result.exit_code == 1
    assert "1 failed" in result.stdout and "\x1b" not in result.stdout
    page = (tmp_path / "report" / "report.html").read_text()
    assert "There is no cutoff" in page and "&lt;b&gt;" in page
