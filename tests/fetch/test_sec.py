from datetime import date

import pytest

from snapshot.captures import Basis
from snapshot.fetch.sec import SecClient
from snapshot.times import iso
from tests.builders import ACME, make_case
from tests.fetch.loopback import Reply
from tests.fetch.sec_mock import BLOCKED, CONTACT, submission_path

BOLT = make_case(case_id="BOLT", company="Bolt Works", ticker="BOLT.B")


@pytest.fixture(autouse=True)
def companies(sec):
    sec.add_company(1, "ACME", "ACME WIDGETS INC")
    sec.add_company(2, "BOLT-B", "BOLT WORKS CORP /DE/")


def texts(captures):
    return sorted(capture.text for capture in captures.values())


def test_the_header_decides_whatever_the_z_says(fetch, sec, visible):
    sec.add_filing(1, "2026-08-03T16:06:36", "Late, listed as 16:06Z.")
    sec.add_filing(1, "2026-08-03T15:59:00", "Early, listed as 19:59Z.", true_utc=True)
    sec.add_filing(1, "2026-08-03T16:00:00", "On the cutoff.", exhibit="Its exhibit.")
    plainly_late = sec.add_filing(1, "2026-08-03T16:30:00", true_utc=True)
    outcome = fetch("sec")
    assert texts(visible()) == ["Early, listed as 19:59Z.", "Its exhibit.", "On the cutoff."]
    assert (outcome.new, outcome.skipped, outcome.notes) == (3, {"after_cutoff": 1}, [])
    assert submission_path(1, plainly_late) not in sec.paths()


def test_a_filing_after_one_cutoff_still_reaches_a_later_case(fetch, sec, visible):
    later = make_case(case_id="NEXT", cutoff_iso="2026-11-02T16:00:00-05:00")
    accession = sec.add_filing(1, "2026-08-03T16:06:36", "Results.")
    fetch("sec", cases=[ACME, later])
    (capture,) = visible(later).values()
    assert (visible(ACME), len(sec.requests)) == ({}, 3)
    assert (capture.basis, capture.provenance["provider_id"]) == (Basis.SEC, accession)
    assert capture.url.startswith("https://www.sec.gov/Archives/")


def test_an_evening_filing_waits_for_the_morning_of_its_filing_date(fetch, sec, visible):
    path = submission_path(1, sec.add_filing(1, "2026-08-03T18:03:00", "Evening."))
    sec.files[path] = sec.files[path].replace(b"DATE:\t\t20260803", b"DATE:\t\t20260804")
    night, morning = (
        make_case(case_id=hour, cutoff_iso=f"2026-08-04T{hour}:00:00-04:00")
        for hour in ("05", "06")
    )
    fetch("sec", cases=[night, morning])
    assert (texts(visible(night)), texts(visible(morning))) == ([], ["Evening."])


def test_forms_and_look_back_across_pages(fetch, sec, visible):
    for form in ("10-Q", "8-K/A", "DEF 14A", "4", "CORRESP", "SC 13G"):
        sec.add_filing(1, "2026-05-01T09:00:00", f"Form {form}.", form=form)
    sec.add_filing(1, "2025-02-01T09:00:00", "Older page.", form="10-K", page=1)
    sec.add_filing(1, "2019-02-01T09:00:00", "Oldest page.", form="10-K", page=2)
    fetch("sec")
    assert texts(visible()) == ["Form 10-Q.", "Form 8-K/A.", "Form DEF 14A.", "Older page."]
    assert not any("submissions-002" in path for path in sec.paths())
    assert fetch("sec", "--form", "10-k, corresp", "--lookback-days", 4000).new == 1
    assert "Oldest page." in texts(visible())


def test_a_missing_file_is_counted_and_is_no_block(fetch, sec, visible):
    sec.add_filing(1, "2026-05-01T09:00:00", "Kept.")
    del sec.files[submission_path(1, sec.add_filing(1, "2026-06-01T09:00:00"))]
    outcome = fetch("sec")
    assert (outcome.exit_code, outcome.skipped) == (0, {"listed_but_missing": 1})
    assert (texts(visible()), fetch("sec").requests) == (["Kept."], 0)


@pytest.mark.parametrize("block", [BLOCKED, Reply(429, headers={"Retry-After": "1"})])
def test_a_block_is_the_last_request(fetch, sec, block):
    for day in (1, 2):
        sec.add_filing(day, f"2026-05-0{day}T09:00:00")
    sec.fail(block, when="/Archives/")
    outcome = fetch("sec", cases=[ACME, BOLT])
    assert (outcome.exit_code, len(sec.requests), len(outcome.failed)) == (1, 3, 2)
    assert "ten minutes" in outcome.said
    assert fetch("sec", cases=[ACME, BOLT]).new == 2


@pytest.mark.parametrize(("fault", "times"), [(Reply(500), 5), (Reply(200, b"<p>Back soon"), 1)])
def test_one_bad_filing_leaves_the_others_and_is_fetched_next_time(fetch, sec, fault, times):
    sec.add_filing(1, "2026-05-01T09:00:00", "One.")
    sec.fail(fault, times, when=sec.add_filing(1, "2026-06-01T09:00:00", "Two."))
    first, second = fetch("sec"), fetch("sec")
    assert (first.exit_code, first.new) == (1, 1)
    assert (second.exit_code, second.new, second.requests) == (0, 1, 1)


def test_unknown_tickers_and_ciks_fail_their_own_case(fetch, sec, visible):
    sec.add_filing(2, "2026-05-01T09:00:00")
    gone, wrong = make_case(case_id="GONE", ticker="GONE"), make_case(case_id="WRONG", cik=99)
    outcome = fetch("sec", cases=[gone, wrong, BOLT])
    assert (list(outcome.failed), len(visible(BOLT)), outcome.notes) == (["GONE", "WRONG"], 1, [])
    assert "Give the case a cik" in outcome.said


def test_a_cik_needs_no_ticker_list_and_a_reused_ticker_is_pointed_out(fetch, sec):
    sec.add_filing(2, "2026-05-01T09:00:00")
    assert fetch("sec", cases=[make_case(cik=2)]).notes == []
    assert "/files/company_tickers.json" not in sec.paths()
    (note,) = fetch("sec", cases=[make_case(ticker="BOLT-B")]).notes
    assert "now the ticker of BOLT WORKS" in note


def test_every_request_names_the_contact_and_keeps_under_ten_a_second(fetch, sec):
    for day in range(10, 22):
        sec.add_filing(1, f"2026-05-{day}T09:00:00")
    fetch("sec", "--user-agent", "Other other@example.com")
    assert {seen.headers["user-agent"] for seen in sec.requests} == {"Other other@example.com"}
    assert sec.requests[10].at - sec.requests[0].at > 1


def test_without_a_contact_only_a_dry_run_works(fetch, sec, corpus, monkeypatch):
    monkeypatch.delenv("SEC_USER_AGENT")
    refused, planned = fetch("sec"), fetch("sec", "--dry-run", cases=[ACME, BOLT])
    assert refused.exit_code == 2 and "--user-agent" in refused.said
    assert (planned.requests, planned.further_requests) == (1, 62)
    assert (sec.requests, corpus.parent.exists()) == ([], False)


def test_a_dry_run_is_exact_once_the_lists_are_saved(fetch, sec):
    for day in (1, 2, 3):
        sec.add_filing(1, f"2026-05-0{day}T09:00:00")
    fetch("sec", "--max-requests", 2)
    planned = fetch("sec", "--dry-run")
    assert (planned.requests, planned.further_requests, fetch("sec").requests) == (3, 0, 3)


def test_real_lists_page_and_bracket_the_true_time(sec, shared):
    folder = shared / "samples" / "edgar"
    for path in (folder / "submissions").glob("CIK*.json"):
        sec.files[f"/submissions/{path.name}"] = path.read_bytes()
    sec.files["/files/company_tickers.json"] = (
        folder / "company_tickers.excerpt.json"
    ).read_bytes()
    with SecClient(sec.access(), user_agent=CONTACT) as client:
        imunon = client.filings(749647)
        apple = client.filings(client.cik_for(make_case(ticker="AAPL")), date(2026, 1, 1))
        assert client.cik_for(make_case(ticker="BRK.B")) == 1067983
    assert (len(imunon), sum("2.02" in filing.items for filing in imunon)) == (1395, 82)
    assert iso(imunon[-1].accepted_latest) == "1996-08-08T03:59:59.999999Z"
    (results,) = (filing for filing in apple if filing.accession == "0000320193-26-000005")
    assert iso(results.accepted_latest) == "2026-01-29T21:30:33Z"


def test_a_real_letter_listed_as_an_8k_is_still_refused(fetch, sec, shared, visible):
    letter = (shared / "samples/edgar/filings/0000320193-24-000061.txt").read_bytes()
    sec.add_filing(1, "2024-04-29T09:00:18", body=letter)
    case = make_case(cutoff_iso="2024-05-15T16:00:00-04:00")
    assert (fetch("sec", cases=[case]).skipped, visible(case)) == ({"released_later": 1}, {})
