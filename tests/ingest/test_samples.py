"""The real archives and filings, against the facts in their README."""

from datetime import datetime

import pytest

from snapshot.corpus import Corpus
from snapshot.ingest import add_paths
from snapshot.times import NEW_YORK, iso
from snapshot.workers import Workers
from tests.ingest.files import captures_in, fingerprint_of, skips_in

# For each file: the first capture's time, words in it, the number of captures, and the skips.
ARCHIVES = {
    "whirlwind.warc.gz": ("2024-05-18T01:58:10Z", "Escopete", 1, {}),
    "whirlwind.warc.wet.gz": ("2024-05-18T01:58:10Z", "Escopete", 1, {}),
    "example.warc.gz": ("2017-03-06T04:02:06Z", "illustrative examples", 2, {}),
    "example-iana.org-chunked.warc": ("2017-03-06T16:54:09Z", "DNS Root", 1, {}),
    "example-resource.warc.gz": ("2017-04-29T01:30:30Z", "illustrative", 1, {}),
    "example-wget-bad-target-uri.warc.gz": ("2018-02-09T15:12:11Z", "Ex", 1, {"not_a_web_url": 2}),
    "example.arc.gz": ("2014-02-16T05:02:21Z", "illustrative", 1, {}),
    "example-iana.warc": (
        "2021-05-20T22:15:23.954000Z",
        "illustrative",
        6,
        {"http_error": 1, "redirect": 2, "unsupported_type": 49},
    ),
    "valid_example_1.wacz": ("2020-10-07T21:22:36Z", "illustrative", 1, {}),
    "20130729-*": ("2013-07-29T09:00:43Z", "Library", 2, {}),
    "20141129-*": ("2014-11-29T09:18:39Z", "news collections", 2, {}),
    "20141124-*": (None, "", 0, {"unresolved_revisit": 1}),
}
# New York time, words in the last capture by URL, the number of captures, and of other exhibits.
FILINGS = {
    "0000796343-23-000044.txt": ("2023-03-15 16:06:36", "$4.66 billion", 2, 13),
    "0001213900-25-032135.txt": ("2025-04-15 16:30:25", "$509,589", 2, 12),
    "0000066740-24-000023.txt": ("2024-03-08 12:01:45", "Solventum", 2, 12),
    "0001045810-26-000024.txt": ("2026-03-06 16:11:25", "5.02", 1, 11),
    "0001214659-26-002941.txt": ("2026-03-06 16:46:18", "Alzamend", 1, 5),
    "0000320193-22-000061.txt": ("2022-05-06 18:30:57", "AAPL", 1, 0),
    "0001011438-98-000429.txt": ("1998-12-31 23:59:59", "CURRENT REPORT", 1, 1),
    "0001127602-25-004598.nc": ("2025-02-13 23:59:59", "ARROW", 1, 0),
}
REFUSED = {
    "0000320193-24-000061.txt": "released_later",
    "0001493152-25-029712-index-headers.html": "header_only",
}


def add(corpus, paths):
    return dict(add_paths(corpus, paths, Workers(1)).skipped), captures_in(corpus)


def test_every_sample_is_listed(shared):
    archives = shared / "samples/warc"
    assert {path for name in ARCHIVES for path in archives.glob(name)} == set(archives.iterdir())
    filings = shared / "samples/edgar/filings"
    assert {*FILINGS, *REFUSED} == {path.name for path in filings.iterdir()}


@pytest.mark.parametrize("name", ARCHIVES)
def test_archives(shared, tmp_path, name):
    known_by, words, count, skips = ARCHIVES[name]
    skipped, captures = add(tmp_path / "c.db", (shared / "samples/warc").glob(name))
    assert (len(captures), skipped) == (count, skips)
    assert all(iso(first.known_by) == known_by and words in first.text for first in captures[:1])


@pytest.mark.parametrize("name", FILINGS)
def test_filings(shared, tmp_path, name):
    known_by, words, count, exhibits = FILINGS[name]
    skipped, captures = add(tmp_path / "c.db", [shared / "samples/edgar/filings" / name])
    assert (len(captures), sum(skipped.values())) == (count, exhibits)
    assert {f"{c.known_by.astimezone(NEW_YORK):%Y-%m-%d %H:%M:%S}" for c in captures} == {known_by}
    assert words in captures[-1].text


@pytest.mark.parametrize("name", REFUSED)
def test_refused_filings(shared, tmp_path, name):
    path = shared / "samples/edgar/filings" / name
    assert add(tmp_path / "c.db", [path]) == ({REFUSED[name]: 1}, [])


def test_adobes_release_appears_between_four_and_ten_past(shared, tmp_path):
    add(tmp_path / "c.db", [shared / "samples/edgar/filings/0000796343-23-000044.txt"])
    with Corpus.open(tmp_path / "c.db") as corpus:
        before, after = (
            corpus.view(as_of=datetime(2023, 3, 15, 16, minute, tzinfo=NEW_YORK))
            for minute in (0, 10)
        )
        assert not before.search("adobe record revenue")
        assert "ex991" in after.search("adobe record revenue")[0].source_url
    text = captures_in(tmp_path / "c.db")[-1].text
    assert "|  | Three Months Ended March 3, 2023 | Three Months Ended March 4, 2022 |" in text
    assert "| Diluted net income per share | $2.71 | $2.66 |" in text


def test_order_does_not_matter(run, shared, tmp_path):
    files = sorted(p for p in (shared / "samples/warc").iterdir() if p.stat().st_size < 20_000)
    add(tmp_path / "a.db", files)
    for file in reversed(files):
        add(tmp_path / "b.db", [file])
    assert fingerprint_of(tmp_path / "a.db") == fingerprint_of(tmp_path / "b.db")
    assert skips_in(run, tmp_path / "a.db") == skips_in(run, tmp_path / "b.db")
