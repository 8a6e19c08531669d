import gzip

import pytest

from snapshot.captures import Basis
from snapshot.times import iso
from tests.builders import ACME, make_case
from tests.fetch.archive_mocks import page
from tests.fetch.loopback import Reply

URL, MOVED = "https://acme.example/ir?tab=news", "https://acme.example/investors"
OLD, RECENT, CUTOFF, LATE = "20260601000000", "20260803100000", "20260803200000", "20260803200001"


@pytest.fixture
def served(fetch, visible):
    """The first word and time of each page that the case sees after fetching URL."""

    def words():
        assert fetch("wayback", "--url", URL).exit_code == 0
        return {url: (c.text.split()[0], iso(c.known_by)) for url, c in visible().items()}

    return words


def test_each_case_gets_the_newest_capture_at_or_before_its_cutoff(fetch, wayback, visible):
    earlier = make_case(case_id="EARLIER", cutoff_iso="2026-07-01T16:00:00-04:00")
    for timestamp in (OLD, RECENT, CUTOFF, LATE):
        wayback.add(URL, timestamp, page(timestamp))
    fetch("wayback", "--url", URL, cases=[ACME, earlier])
    capture = visible()[URL]
    assert (capture.text[:14], capture.known_by) == (CUTOFF, ACME.cutoff)
    assert (capture.basis, capture.source) == (Basis.ARCHIVE, "wayback")
    assert visible(earlier)[URL].text[:14] == OLD
    assert wayback.requests[0].query == {"url": URL, "to": CUTOFF, "output": "json", "limit": "-25"}
    assert wayback.requests[2].at == 2.5
    assert fetch("wayback", "--url", URL, cases=[ACME, earlier]).requests == 0


def test_the_listing_is_not_trusted_to_apply_the_cutoff(served, wayback):
    wayback.ignores_to = True
    wayback.add(URL, LATE, page("Results"))
    assert (served(), wayback.replays()) == ({}, [])


def test_a_revisit_counts_as_the_newest_capture(served, wayback):
    wayback.add(URL, OLD, page("Same"))
    wayback.add(URL, RECENT, page("Same"), mimetype="warc/revisit", listed_status="-")
    assert served() == {URL: ("Same", "2026-08-03T10:00:00Z")}


def test_a_forward_redirect_is_not_followed_and_an_older_copy_is_used(served, wayback):
    wayback.add(URL, OLD, page("Preview"))
    wayback.add(URL, RECENT, playable=False)
    wayback.add(URL, LATE, page("Results"))
    assert served() == {URL: ("Preview", "2026-06-01T00:00:00Z")}
    assert not any(LATE in target for target in wayback.replays())


def test_a_shift_that_stays_before_the_cutoff_keeps_the_time_served(served, wayback):
    wayback.add(URL, OLD, playable=False)
    wayback.add(URL, RECENT, page("Preview"), listed=False)
    assert served() == {URL: ("Preview", "2026-08-03T10:00:00Z")}


@pytest.mark.parametrize("memento", ["Mon, 03 Aug 2026 20:00:01 GMT", "lately", None])
def test_only_memento_datetime_admits_a_page(served, wayback, memento):
    wayback.add(URL, RECENT, page("Results"), headers={"Memento-Datetime": memento})
    assert served() == {}


@pytest.mark.parametrize(
    ("hop_served", "target_time", "is_admitted"),
    [
        ("Mon, 03 Aug 2026 10:00:00 GMT", CUTOFF, True),
        ("Mon, 03 Aug 2026 10:00:00 GMT", LATE, False),
        ("Tue, 04 Aug 2026 10:00:00 GMT", CUTOFF, False),
    ],
)
def test_every_archived_hop_is_checked(served, wayback, hop_served, target_time, is_admitted):
    headers = {"Location": f"{wayback.url}/web/{RECENT}/{MOVED}", "Memento-Datetime": hop_served}
    wayback.add(URL, RECENT, status=301, headers=headers)
    wayback.add(MOVED, target_time, page("Moved"))
    assert served() == ({MOVED: ("Moved", "2026-08-03T20:00:00Z")} if is_admitted else {})


def test_a_redirect_out_of_the_archive_is_not_followed(fetch, wayback, elsewhere):
    live = f"{elsewhere.url}/web/{RECENT}id_/{URL}"
    wayback.add(URL, RECENT, status=302, headers={"Location": live})
    assert fetch("wayback", "--url", URL).skipped == {"redirect_out_of_archive": 1}
    assert elsewhere.requests == []


@pytest.mark.parametrize("status", [404, 429, 503])
def test_a_sites_archived_error_is_neither_retried_nor_content(fetch, wayback, status):
    wayback.add(URL, RECENT, page("Error"), status=status, listed_status="200")
    outcome = fetch("wayback", "--url", URL)
    assert (outcome.exit_code, outcome.skipped, outcome.requests) == (0, {"http_error": 1}, 2)


@pytest.mark.parametrize(("headers", "wait"), [({}, 60), ({"Retry-After": "3"}, 3)])
def test_the_archives_own_429_is_waited_out(served, wayback, headers, wait):
    wayback.add(URL, RECENT, page("Preview"))
    wayback.fail(Reply(429, headers=headers), when="/web/")
    assert list(served()) == [URL]
    assert wayback.requests[2].at - wayback.requests[1].at == wait


def test_a_blocked_site_is_counted(fetch, wayback):
    wayback.fail(Reply(403, b"org.archive.AdministrativeAccessControlException: Blocked Site"))
    outcome = fetch("wayback", "--url", URL)
    assert (outcome.exit_code, outcome.skipped) == (0, {"blocked_by_archive": 1})


@pytest.mark.parametrize("encoding", ["gzip", ["", "gzip"], ["", ""], None])
def test_gzip_is_told_by_its_bytes(served, wayback, encoding):
    wayback.add(URL, RECENT, gzip.compress(page("Packed")), headers={"Content-Encoding": encoding})
    assert served()[URL][0] == "Packed"


def test_a_prefix_takes_each_pages_newest_capture_across_listing_pages(fetch, wayback, visible):
    wayback.rows_per_page = 2
    for name in "abc":
        wayback.add(f"http://www.acme.example/news/{name}", OLD, page("Old"))
        wayback.add(f"https://acme.example/news/{name}", RECENT, page("New"))
        wayback.add(f"https://acme.example/news/{name}", RECENT, page("New"))
    wayback.add("https://acme.example/news/logo.png", RECENT, mimetype="image/png")
    capped = fetch("wayback", "--prefix", "{ticker_lower}.example/news/", "--max-pages", 2)
    assert capped.new == 2 and "Only the newest 2 pages" in capped.said
    assert fetch("wayback", "--url", "acme.example/news/*").requests == 1
    assert [capture.text[:3] for capture in visible().values()] == ["New"] * 3


def test_look_back_leaves_out_old_captures(fetch, wayback):
    wayback.add(URL, OLD, page("Old"))
    outcome = fetch("wayback", "--url", URL, "--lookback-days", 30)
    assert outcome.skipped == {"no_copy_by_cutoff": 1}


def test_it_needs_something_to_look_up(fetch, corpus):
    assert (fetch("wayback").exit_code, corpus.exists()) == (2, False)
