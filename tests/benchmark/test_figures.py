from datetime import date, datetime

import pytest

from audit.answers import load_answers
from audit.benchmark.figures.readings import Reading, Stated, settle
from snapshot.cases import load_cases
from tests.benchmark.files import parsed, read_table, write_table
from tests.benchmark.xbrl import EPS, company_facts, fact
from tests.builders import ACME, write_jsonl
from tests.fetch.loopback import Reply
from tests.fetch.sec_mock import CONTACT, SecMock, submission_path

RELEASE = (
    "Acme Widgets Reports Second Quarter 2026 Results</p><p>"
    "Acme Widgets, Inc. today reported results for the second quarter ended June 30, 2026. "
    "Revenue was $52.3 million. GAAP diluted earnings per share were $0.41. "
    "Adjusted diluted earnings per share were $0.47. "
    "For the third quarter, the company expects adjusted earnings per share of $0.55."
)
EARLY = "Acme Widgets expects to report second quarter 2026 adjusted earnings per share of $0.40."
FACTS = {EPS: [fact(0.41)], "Revenues": [fact(52_312_000)], "NetIncomeLoss": [fact(-4_100_000)]}
FIGURES = {"eps": 0.47, "eps_gaap": 0.41, "revenue": 52_312_000, "net_income": -4_100_000}
ACCEPTED = "2026-08-05T16:06:36"


@pytest.fixture
def sec(monkeypatch):
    monkeypatch.setattr("snapshot.fetch.pacing.Clock.sleep", lambda *_: None)
    monkeypatch.delenv("SEC_USER_AGENT", raising=False)
    with SecMock() as mock:
        mock.add_company(7, "ACME", "Acme", company_facts(**FACTS))
        yield mock


@pytest.fixture
def reported(sec):
    return sec.add_filing(7, ACCEPTED, items="2.02,9.01", exhibit=RELEASE)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "answers.csv"


@pytest.fixture
def figures(run, sec, out, tmp_path):
    def invoke(*options, cases=None):
        path = write_jsonl(tmp_path / "cases.jsonl", cases or [ACME.to_json()])
        return run(
            "audit", "figures", path, "--out", out, "--base-url", sec.url, "--json", *options
        )

    return invoke


def answer(path, case_id=ACME.case_id):
    return load_answers(path)[0][case_id]


def test_answers_with_sources_from_a_case_without_a_cutoff(figures, reported, out, tmp_path):
    parsed(figures("--report", tmp_path / "report", cases=[ACME.to_json() | {"cutoff_iso": None}]))
    answers, warnings = load_answers(out, {ACME.case_id: ACME})
    assert answers[ACME.case_id].figures == FIGURES and not warnings
    [row] = read_table(out)
    assert (row["report_date"], row["report_time"]) == ("2026-08-05", f"{ACCEPTED}-04:00")
    assert "ex99.htm" in row["eps_source"] and "$0.47" in row["eps_source"]
    assert "EarningsPerShareDiluted in 10-Q 0000000007-26-000807" in row["eps_gaap_source"]
    assert reported in row["report_time_source"]
    assert "52,312,000" in (tmp_path / "report" / "report.html").read_text()


def test_a_second_run_changes_nothing(figures, reported, out):
    parsed(figures())
    first = out.read_bytes()
    assert parsed(figures())["cases"][0]["added"] == []
    assert out.read_bytes() == first
    assert not out.with_name("answers.csv.orig").exists()


def test_the_users_values_rows_and_columns_are_kept(figures, reported, out):
    header = "case_id,actual_eps,consensus_eps,Revenue ($M),my note"
    write_table(
        out, header, (ACME.case_id, "-0.50", "0.44", "", "-5%"), ("OTHER", "1", "", "9", "a, b")
    )
    before, original = read_table(out), out.read_bytes()
    [case] = parsed(figures())["cases"]
    before[0]["Revenue ($M)"] = "52.312"
    assert [{name: row[name] for name in before[0]} for row in read_table(out)] == before
    assert [entry["value"] for entry in case["conflicts"]["eps"]] == [-0.5, 0.47]
    assert answer(out).figures == FIGURES | {"eps": -0.5}
    assert out.with_name("answers.csv.orig").read_bytes() == original


def test_a_spreadsheets_answers_mean_the_same_afterwards(figures, reported, out, tmp_path):
    mine = tmp_path / "mine.csv"
    mine.write_text(f"Case ID;EPS;Net income;Consensus\n{ACME.case_id};0,47;-4.100.000;0,445\n")
    [case] = parsed(figures("--answers", mine))["cases"]
    assert not case["conflicts"]
    assert (answer(out).figures, answer(out).consensus_eps) == (FIGURES, 0.445)
    parsed(figures("--answers", mine))
    mine.write_text(f"case_id,actual_eps\n{ACME.case_id},0.48\n")
    result = figures("--answers", mine)
    assert result.exit_code == 2 and "Make them agree" in result.stderr


def test_values_in_the_cases_file_are_the_users_too(figures, reported, out):
    parsed(figures(cases=[ACME.to_json() | {"eps": 0.5, "consensus_eps": 0.44}]))
    assert (answer(out).figures["eps"], answer(out).consensus_eps) == (0.5, 0.44)


def test_sources_that_disagree_leave_a_blank(figures, sec, out):
    sec.add_filing(7, ACCEPTED, items="2.02", exhibit=RELEASE.replace("0.41", "0.38"))
    parsed(figures())
    [row] = read_table(out)
    assert row["eps_gaap"] == ""
    assert "0.41" in row["sec_conflicts"] and "0.38" in row["sec_conflicts"]


def test_the_release_settles_which_concept_is_total_revenue():
    total, part, rounded = Reading(7_040_000, "a"), Reading(5_000_000, "b"), Reading(7e6, "c")
    assert settle("revenue", [total, part], Stated(rounded, [rounded])) == [total]
    assert settle("revenue", [total, part], Stated()) == [total, part]


def test_a_pre_announcement_is_not_the_report(figures, sec, reported, out, run, tmp_path):
    sec.add_filing(7, "2026-07-14T08:00:00", items="2.02", exhibit=EARLY)
    parsed(figures())
    assert (answer(out).report_date, answer(out).figures) == (date(2026, 8, 5), FIGURES)
    checked = parsed(run("audit", "cutoffs", tmp_path / "cases.jsonl", "--answers", out, "--json"))
    assert checked["cases"][0]["codes"] == ["earlier_filing"]


def test_two_filings_that_cannot_be_told_apart(figures, sec, out):
    sec.add_filing(7, "2026-07-14T08:00:00", items="2.02")
    sec.add_filing(7, ACCEPTED, items="2.02")
    [case] = parsed(figures())["cases"]
    assert [one["value"] for one in case["conflicts"]["report_date"]] == [
        "2026-07-14",
        "2026-08-05",
    ]
    assert answer(out).report_date is None


def test_without_a_header_the_lists_time_is_read_as_the_earlier(figures, sec, reported, out):
    del sec.files[submission_path(7, reported)]
    [case] = parsed(figures())["cases"]
    assert answer(out).report_time == datetime.fromisoformat(f"{ACCEPTED}Z")
    assert "could not be read" in case["notes"][0]


@pytest.mark.parametrize("known_from", ["the filing", "the user"])
def test_a_filing_on_a_later_day_gives_no_release_time(figures, sec, out, known_from):
    event = "2026-08-04" if known_from == "the filing" else ""
    sec.add_filing(7, ACCEPTED, items="2.02,9.01", exhibit=RELEASE, report_date=event)
    if not event:
        write_table(out, "case_id,report_date", (ACME.case_id, "2026-08-04"))
    parsed(figures())
    assert (answer(out).report_date, answer(out).report_time) == (date(2026, 8, 4), None)


def test_one_failing_case_does_not_stop_the_rest(figures, reported, out):
    cases = [ACME.to_json() | {"case_id": "GONE", "ticker": "AAA"}, ACME.to_json()]
    found = parsed(figures(cases=cases), exit_code=1)
    assert "Give the case a cik" in found["cases"][0]["errors"][0]
    assert answer(out).figures == FIGURES and answer(out, "GONE").figures == {}


def test_a_block_stops_all_requests(figures, sec):
    sec.fail(Reply(429))
    cases = [ACME.to_json() | {"case_id": name} for name in "AB"]
    parsed(figures("--user-agent", CONTACT, cases=cases), exit_code=1)
    assert [seen.headers["user-agent"] for seen in sec.requests] == [CONTACT]


def test_answers_never_go_into_the_cases_file(run, sec, tmp_path):
    cases = write_jsonl(tmp_path / "cases.jsonl", [ACME.to_json()])
    result = run("audit", "figures", cases, "--out", cases, "--base-url", sec.url)
    assert result.exit_code == 2 and load_cases(cases) == {ACME.case_id: ACME}


def test_adobes_real_release(figures, sec, shared, out):
    accession = "0000796343-23-000044"
    body = (shared / f"samples/edgar/filings/{accession}.txt").read_bytes()
    sec.add_company(796343, "ADBE", "Adobe")  # the list of filings is invented
    sec.add_filing(796343, "2023-03-15T16:06:36", items="2.02,9.01", accession=accession, body=body)
    case = {
        "case_id": "ADBE",
        "company": "Adobe Inc.",
        "ticker": "ADBE",
        "fiscal_period": "Q1 2023",
    }
    parsed(figures(cases=[case | {"period_end_date": "2023-03-03"}]))
    found = answer(out, "ADBE")
    assert found.figures == {"eps": 3.80, "eps_gaap": 2.71, "revenue": 4655e6, "net_income": 1247e6}
    assert found.report_time == datetime.fromisoformat("2023-03-15T16:06:36-04:00")
