import gzip
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snapshot.captures import Basis
from snapshot.errors import ServiceError
from snapshot.fetch.exa import ExaProvider
from snapshot.fetch.exa_reply import Asked, read_reply
from snapshot.fetch.queries import DEFAULT_QUERIES
from snapshot.fetch.responses import Response
from snapshot.times import iso
from tests.builders import ACME, make_case
from tests.fetch.exa_mock import KEY, exa_error
from tests.fetch.loopback import Reply

URL = "https://news.example/acme"
BOLT = make_case(
    case_id="BOLT", company="Bolt Works", ticker="BOLT", cutoff_iso="2026-08-10T20:00Z"
)
ONE_QUERY = ("--query", "{ticker} guidance")


def test_every_request_carries_the_cutoff_and_asks_for_whole_text(fetch, exa):
    assert fetch("exa", *ONE_QUERY, "--url", URL).exit_code == 0
    as_of = {"snapshotAsOf": "2026-08-03T20:00:00Z", "text": True}
    assert [(seen.path, seen.json) for seen in exa.requests] == [
        (
            "/search",
            {"query": "ACME guidance", "type": "auto", "numResults": 10, "contents": as_of},
        ),
        ("/contents", {"urls": [URL], **as_of}),
    ]
    assert exa.requests[0].headers["user-agent"].startswith("exa-py/")


def test_pages_are_stored_whole_with_their_provenance(fetch, exa, visible):
    exa.add(URL, "Acme guidance stands. " * 1000, publishedDate="2026-06-10T00:00:00.000Z")
    exa.add(URL, "Acme beat its guidance.", crawled="2026-08-06T00:00:00Z")
    outcome = fetch("exa")
    capture = visible()[URL]
    assert capture.text == "Acme guidance stands. " * 1000
    assert (capture.basis, capture.known_by) == (Basis.VENDOR, ACME.cutoff)
    assert {"request_id", "provider_id", "query", "request"} < capture.provenance.keys()
    assert (capture.provenance["cost_usd"], capture.provenance["ranking"]) == (0.007, "today")
    assert outcome.requests == len(DEFAULT_QUERIES)
    assert outcome.cost_usd == pytest.approx(0.007 * len(DEFAULT_QUERIES))


def test_a_page_fetched_for_a_later_cutoff_is_hidden_from_an_earlier(fetch, exa, visible):
    exa.add(URL, "BOLT rose after Acme's results.", crawled="2026-08-06T00:00:00Z")
    fetch("exa", *ONE_QUERY, cases=[ACME, BOLT])
    assert (list(visible(BOLT)), list(visible(ACME))) == ([URL], [])


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"snapshotAt": "2026-08-03T20:00:01Z"}, "after_cutoff"),
        ({"snapshotAt": "2026-08-03"}, "after_cutoff"),
        ({"snapshotAt": "lately"}, "no_capture_time"),
        ({"publishedDate": "2026-08-06T00:00:00.000Z"}, "published_after_cutoff"),
        ({"source": "crawled"}, "crawled_live"),
        ({"text": None}, "no_text"),
    ],
)
def test_a_result_that_does_not_vouch_for_the_cutoff_is_refused(
    fetch, exa, visible, fields, reason
):
    exa.extra = {"results": [{"id": URL, "url": URL, "text": "Acme earned $1.", **fields}]}
    assert fetch("exa", *ONE_QUERY).skipped == {reason: 1}
    assert visible() == {}


@given(st.integers(-(10**7), 10**7))
def test_snapshot_at_admits_exactly_what_is_not_after_the_cutoff(seconds):
    taken = ACME.cutoff + timedelta(seconds=seconds)
    body = f'{{"results": [{{"url": "{URL}", "text": "x", "snapshotAt": "{taken.isoformat()}"}}]}}'
    response = Response("", 200, {}, body.encode(), ACME.cutoff)
    (item,) = read_reply(response, Asked(ACME.cutoff, "snapshot", query="q"))
    assert getattr(item, "known_by", None) == (taken if seconds <= 0 else None)


@pytest.mark.parametrize(
    ("statuses", "skipped"),
    [
        (None, {}),
        ([{"id": "https://other.example", "source": "crawled"}, {"id": URL}], {}),
        ([{"id": URL, "status": "success", "source": "crawled"}], {"crawled_live": 1}),
    ],
)
def test_statuses_are_matched_by_id(fetch, exa, statuses, skipped):
    exa.add(URL, "Acme sets a date.")
    exa.extra = {"statuses": statuses}
    outcome = fetch("exa", "--url", URL)
    assert (outcome.skipped, outcome.new) == (skipped, 1 - len(skipped))


@pytest.mark.parametrize("status", [{"error": {"tag": "CRAWL_TIMEOUT"}}, {"tag": "CRAWL_TIMEOUT"}])
def test_a_missing_page_is_counted_and_never_read_live(fetch, exa, status):
    exa.extra = {"statuses": [{"id": URL, "status": "error", **status}]}
    assert fetch("exa", "--url", URL).skipped == {"exa_crawl_timeout": 1}
    assert len(exa.requests) == 1


@pytest.mark.parametrize(("path", "pages"), [("contents.snapshotAsOf", 0), ("type", 1)])
def test_a_reply_that_ignored_the_cutoff_fails_its_case(fetch, exa, visible, path, pages):
    exa.add(URL, "ACME guidance")
    exa.extra = {"warnings": [{"code": "IGNORED_FIELD", "path": path, "message": "No effect."}]}
    assert [fetch("exa", *ONE_QUERY).exit_code for _ in range(2)] == [1 - pages] * 2
    assert (len(visible()), len(exa.requests)) == (pages, 1)


@pytest.mark.parametrize(
    ("status", "tag"),
    [(401, "INVALID_API_KEY"), (402, "NO_MORE_CREDITS"), (403, "SNAPSHOT_TRIAL_EXHAUSTED")],
)
def test_a_key_or_plan_error_is_the_last_request(fetch, exa, status, tag):
    exa.fail(exa_error(status, tag))
    outcome = fetch("exa", cases=[ACME, BOLT])
    assert (outcome.exit_code, len(exa.requests), len(outcome.failed)) == (1, 1, 2)
    assert outcome.said.count(tag) == 1


@pytest.mark.parametrize(("status", "tries"), [(400, 1), (404, 1), (503, 5)])
def test_one_failing_case_does_not_stop_the_next(fetch, exa, visible, status, tries):
    exa.add(URL, "BOLT expects growth.")
    exa.fail(exa_error(status, "TROUBLE"), times=tries, when="ACME")
    outcome = fetch("exa", *ONE_QUERY, "--query", "{ticker} call", cases=[ACME, BOLT])
    assert (outcome.exit_code, list(outcome.failed)) == (1, [ACME.case_id])
    assert (list(visible(BOLT)), len(exa.requests)) == ([URL], tries + 2)
    again = fetch("exa", *ONE_QUERY, "--query", "{ticker} call", cases=[ACME, BOLT])
    assert (again.exit_code, again.requests, again.saved_responses_used) == (0, 2, 2)


def test_a_service_that_is_down_is_not_tried_for_every_case(fetch, exa):
    exa.fail(exa_error(503, "SERVICE_OVERLOADED"), times=1000)
    outcome = fetch("exa", "--retries", 0, cases=[make_case(case_id=f"C{n}") for n in range(20)])
    assert (len(exa.requests), len(outcome.failed)) == (5, 20)


def test_a_reply_without_results_fails_its_case_and_is_kept(fetch, exa, corpus):
    exa.fail(Reply(200, {"requestId": "odd"}), times=2)
    for _ in range(2):
        assert "not what Exa should send" in fetch("exa", *ONE_QUERY).said
    assert len(list(corpus.parent.rglob("*.unreadable.gz"))) == 2


def test_a_url_that_exa_rejects_does_not_hold_up_the_others(fetch, exa, visible):
    exa.add(URL, "Acme sets a date.")
    exa.fail(exa_error(400, "INVALID_URLS"), times=2, when="odd.example")
    first, again = (fetch("exa", "--url", "odd.example", "--url", URL) for _ in range(2))
    assert (first.exit_code, first.skipped) == (0, {"exa_invalid_urls": 1})
    assert (list(visible()), again.requests) == ([URL], 0)


def test_a_rate_limit_is_waited_out(fetch, exa):
    exa.fail(exa_error(429, "SNAPSHOT_RATE_LIMIT_EXCEEDED", Retry_After=12))
    assert fetch("exa", *ONE_QUERY).exit_code == 0
    assert [seen.at for seen in exa.requests] == [0, 12]


def test_budgets_spread_a_trial_over_cases_and_the_next_run_goes_on(fetch, exa):
    outcome = fetch("exa", "--max-requests", 3, "--max-case-requests", 2, cases=[ACME, BOLT])
    assert [seen.json["query"].split()[0] for seen in exa.requests] == ["Acme", "Acme", "Bolt"]
    assert outcome.exit_code == 1
    assert fetch("exa", cases=[ACME, BOLT]).exit_code == 0
    assert len({seen.body for seen in exa.requests}) == len(exa.requests) == 12


def test_a_dry_run_counts_needs_no_key_and_creates_nothing(fetch, exa, corpus, monkeypatch):
    with monkeypatch.context() as keyless:
        keyless.delenv("EXA_API_KEY")
        assert fetch("exa", "--dry-run", cases=[ACME, BOLT]).requests == 12
        assert fetch("exa").exit_code == 2
    assert (exa.requests, corpus.parent.exists()) == ([], False)
    fetch("exa", "--case", "BOLT", cases=[ACME, BOLT])
    assert fetch("exa", "--dry-run", cases=[ACME, BOLT]).requests == 6


def test_saved_responses_rebuild_the_corpus_without_a_key(fetch, exa, corpus, visible, monkeypatch):
    exa.add(URL, "Acme expects growth.")
    fetch("exa")
    before = visible()
    corpus.unlink()
    monkeypatch.delenv("EXA_API_KEY")
    assert fetch("exa", "--max-requests", 0).exit_code == 0
    assert visible() == before != {}


def test_the_key_reaches_no_file_or_message_even_when_echoed(fetch, exa, corpus):
    exa.add(URL, f"ACME page that repeats {KEY}")
    exa.extra = {"requestId": KEY}
    exa.fail(Reply(401, {"error": f"Bad key {KEY}"}), when="BOLT")
    outcome = fetch("exa", *ONE_QUERY, cases=[ACME, BOLT])
    assert "Bad key [key]" in outcome.said and KEY not in str(outcome)
    (saved,) = corpus.parent.rglob("*.gz")
    assert KEY.encode() not in gzip.decompress(saved.read_bytes()) + corpus.read_bytes()


def test_a_key_with_a_line_break_is_refused_unquoted(fetch, monkeypatch):
    monkeypatch.setenv("EXA_API_KEY", "first-half\nsecond-half")
    outcome = fetch("exa")
    assert outcome.exit_code == 2 and "half" not in outcome.said


def test_exa_base_url_and_redirects_cannot_divert_a_request(fetch, exa, elsewhere, monkeypatch):
    monkeypatch.setenv("EXA_BASE_URL", elsewhere.url)
    exa.fail(Reply(307, headers={"Location": f"{elsewhere.url}/search"}))
    assert "another host" in fetch("exa", *ONE_QUERY).said
    assert (len(exa.requests), elsewhere.requests) == (1, [])
    assert exa.requests[0].path == "/search"
    assert fetch("exa", *ONE_QUERY).exit_code == 0


def test_an_sdk_that_drops_the_cutoff_sends_nothing(exa, monkeypatch):
    monkeypatch.setattr("exa_py.api._search_body", lambda *_, **__: {"contents": {"text": True}})
    with pytest.raises(ServiceError, match="leaves the cutoff out"):
        ExaProvider(exa.access()).search("acme", ACME)
    assert exa.requests == []


@pytest.mark.parametrize("mode", ["live", "date-filter"])
def test_comparison_modes_give_pages_that_are_never_served(exa, tmp_path, mode):
    exa.add(URL, "acme before")
    exa.add(URL, "acme after", crawled="2026-08-06T00:00:00Z")
    access = exa.access(responses=tmp_path)
    (live,) = ExaProvider(access, mode=mode).search("acme", ACME)
    (as_of,) = ExaProvider(access).search("acme", ACME)
    assert (live.text, live.basis, as_of.text) == ("acme after", Basis.NONE, "acme before")
    assert ("endPublishedDate" in exa.requests[0].json) == (mode == "date-filter")


def test_a_dry_run_names_what_would_stop_a_real_one(fetch):
    now = datetime.now(UTC)
    cases = [make_case(case_id=str(n), cutoff_iso=iso(now - timedelta(n))) for n in (140, 160)]
    budget, reach = fetch("exa", "--dry-run", "--max-requests", 11, cases=cases).notes
    assert "after 11 requests" in budget and "cutoff of 1 case." in reach
    assert fetch("exa", "--dry-run", "--max-requests", 6, cases=cases[:1]).notes == []


def test_a_published_date_at_midnight_does_not_date_the_capture(fetch, exa, visible):
    exa.add(URL, "ACME guidance", publishedDate="2026-08-03T00:00:00.000Z")
    fetch("exa", *ONE_QUERY)
    assert visible()[URL].known_by == ACME.cutoff
