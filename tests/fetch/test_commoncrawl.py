import pytest

from snapshot.times import iso
from tests.builders import make_case
from tests.fetch.archive_mocks import page, warc_record
from tests.fetch.loopback import Reply

URL = "https://acme.example/news/a"
SPANNING, EARLIER = "CC-MAIN-2026-33", "CC-MAIN-2026-26"


def first_words(captures):
    return {url: capture.text.split()[0] for url, capture in captures.items()}


def test_a_crawl_that_spans_the_cutoff_is_filtered_by_record(fetch, commoncrawl, visible):
    commoncrawl.rows_per_page = 1
    commoncrawl.add(EARLIER, URL, "20260620000000", page("Oldest"))
    commoncrawl.add(SPANNING, URL, "20260801000000", page("Older"))
    commoncrawl.add(SPANNING, URL, "20260802000000", page("Newest"))
    commoncrawl.add(SPANNING, URL, "20260803000000", page("Moved"), status="301")
    commoncrawl.add(SPANNING, URL, "20260806000000", page("Results"))
    commoncrawl.add("CC-MAIN-2026-47", URL, "20261120000000", page("Later"))
    assert fetch("commoncrawl", "--url", URL).exit_code == 0
    assert (first_words(visible()), visible()[URL].source) == ({URL: "Newest"}, "commoncrawl")
    assert {path for path in commoncrawl.paths() if "-index" in path} == {f"/{SPANNING}-index"}
    assert [seen.at for seen in commoncrawl.requests[:3]] == [0, 1, 2]
    assert fetch("commoncrawl", "--url", URL).requests == 0


def test_the_index_that_a_listing_names_is_reached_at_the_base_url(fetch, commoncrawl, elsewhere):
    commoncrawl.index_host = elsewhere.url
    commoncrawl.add(SPANNING, "https://other.example/", "20260801000000", page("Other"))
    commoncrawl.add(EARLIER, URL, "20260620000000", page("Found"))
    assert (fetch("commoncrawl", "--url", URL).new, elsewhere.requests) == (1, [])


def test_a_prefix_goes_on_past_a_page_that_the_cutoff_emptied(fetch, commoncrawl, visible):
    commoncrawl.rows_per_page = 1
    for name, timestamp in [("a", "20260801"), ("b", "20260809"), ("c", "20260802")]:
        commoncrawl.add(SPANNING, URL + name, f"{timestamp}000000", page(name))
    commoncrawl.add(EARLIER, f"{URL}b", "20260620000000", page("old"))
    fetch("commoncrawl", "--prefix", "acme.example/news/")
    assert first_words(visible()) == {f"{URL}a": "a", f"{URL}b": "old", f"{URL}c": "c"}


def test_the_records_own_date_outranks_the_index(fetch, commoncrawl, visible):
    late = warc_record(URL, "20260806000000", page("Results"))
    commoncrawl.add(SPANNING, URL, "20260801000000", record=late)
    assert (fetch("commoncrawl", "--url", URL).skipped, visible()) == ({"after_cutoff": 1}, {})


@pytest.mark.parametrize(
    ("reply", "message"), [(Reply(200, bytes(10**6)), "whole file"), (Reply(206, b"x"), "instead")]
)
def test_a_range_read_must_be_that_range(fetch, commoncrawl, reply, message):
    commoncrawl.add(EARLIER, URL, "20260620000000", page("Found"))
    commoncrawl.fail(Reply(503), when="-index")
    commoncrawl.fail(reply, when=".warc.gz")
    first, second = (fetch("commoncrawl", "--url", URL) for _ in range(2))
    assert (first.exit_code, first.new, second.new, second.requests) == (1, 0, 1, 1)
    assert message in first.said


def test_named_crawls_are_the_only_ones_searched(fetch, commoncrawl, visible):
    commoncrawl.add(SPANNING, URL, "20260801000000", page("New"))
    commoncrawl.add("CC-MAIN-2009-2010", URL, "20100101000000", page("Ancient"))
    assert "no crawl 2026" in fetch("commoncrawl", "--url", URL, "--crawl", "2026").said
    fetch("commoncrawl", "--url", URL, "--crawl", "CC-MAIN-2009-2010")
    assert first_words(visible()) == {URL: "Ancient"}


def test_a_real_record_is_read_by_range(fetch, commoncrawl, visible, shared):
    url, case = "https://an.wikipedia.org/wiki/Escopete", make_case(cutoff_iso="2024-05-19T00:00Z")
    commoncrawl.add("CC-MAIN-2024-22", url, "20240518015810")
    (row,) = commoncrawl.crawls["CC-MAIN-2024-22"]
    row.update(offset="1023", length="17351")
    whole = (shared / "samples/warc/whirlwind.warc.gz").read_bytes()
    commoncrawl.files[f"/{row['filename']}"] = whole
    fetch("commoncrawl", "--url", url, cases=[case])
    assert commoncrawl.requests[-1].headers["range"] == "bytes=1023-18373"
    assert iso(visible(case)[url].known_by) == "2024-05-18T01:58:10Z"
