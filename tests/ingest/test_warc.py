import gzip
import io
import zlib

import brotlicffi
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from snapshot.captures import Basis, Capture, Skip
from snapshot.limits import MAX_PAGE_BYTES
from snapshot.sources.warc import read_warc
from snapshot.times import iso
from tests.ingest.files import gzipped, html, record, response, stories

URL = "https://news.example/a"
BODY = html("Acme sets a date")


def read(data):
    return list(read_warc(io.BytesIO(data), "test.warc"))


def outcomes(data):
    return [item.reason if isinstance(item, Skip) else item.url for item in read(data)]


def chunked(body):
    pieces = (body[:9], body[9:], b"")
    return b"".join(b"%x;x=1\r\n%s\r\n" % (len(piece), piece) for piece in pieces)


@pytest.mark.parametrize(
    ("body", "http"),
    [
        (gzip.compress(BODY), {"Content-Encoding": "GZIP"}),
        (gzip.compress(BODY), {"Content-Encoding": ""}),
        (zlib.compress(BODY), {"Content-Encoding": "deflate"}),
        (zlib.compress(BODY, wbits=-15), {"Content-Encoding": "deflate"}),
        (brotlicffi.compress(BODY), {"Content-Encoding": "br"}),
        (zstandard.compress(BODY), {"Content-Encoding": "zstd"}),
        (chunked(BODY), {"Transfer-Encoding": "Chunked"}),
        (
            chunked(gzip.compress(BODY)),
            {"Transfer-Encoding": "chunked", "content-encoding": "gzip"},
        ),
        (BODY, {"Transfer-Encoding": "chunked", "Content-Encoding": "br"}),
        (BODY, {"X-Crawler-content-encoding": "gzip", "Content-Encoding": "identity"}),
    ],
    ids=range(10),
)
def test_bodies_are_decoded(body, http):
    [capture] = read(response(URL, body, http=http))
    assert (capture.text, capture.basis) == ("Acme sets a date", Basis.ARCHIVE)


@pytest.mark.parametrize(
    ("written", "known_by"),
    [
        ("2026-07-20T12:00:00.123456789Z", "2026-07-20T12:00:00.123456Z"),
        ("2026-07-20T12:00Z", "2026-07-20T12:00:59.999999Z"),
        ("2026-07-20", "2026-07-20T23:59:59.999999Z"),
        ("2026-02", "2026-02-28T23:59:59.999999Z"),
    ],
)
def test_only_warc_date_counts_and_it_is_rounded_up(written, known_by):
    http = {"Last-Modified": "Mon, 01 Jan 2001 00:00:00 GMT"}
    assert iso(read(response(URL, BODY, written, http=http))[0].known_by) == known_by


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (response(URL, BODY, status=404), "http_error"),
        (response(URL, BODY, status=206), "http_error"),
        (response(URL, BODY, status=301), "redirect"),
        (response(URL, BODY, date=None), "no_capture_time"),
        (response(URL, BODY, date="1970-01-01T00:00:00Z"), "no_capture_time"),
        (response(URL, BODY, http={"Content-Type": "image/png"}), "unsupported_type"),
        (response(URL, zlib.compress(BODY), http={"Content-Encoding": "new"}), "unknown_encoding"),
        (response(URL, b"\x1f\x8b" + bytes(30), http={"Content-Encoding": "gzip"}), "damaged_body"),
        (response(URL, chunked(BODY)[:-20], http={"Transfer-Encoding": "chunked"}), "truncated"),
        (response(URL, gzip.compress(BODY)[:-15], http={"Content-Encoding": "gzip"}), "truncated"),
        (response(None, BODY), "not_a_web_url"),
        (record("resource", "metadata://wget/log", b"log"), "not_a_web_url"),
        (record("continuation", URL, b"more"), "not_a_page"),
        (record("response", URL, b"no status line"), "damaged_record"),
        (record("revisit", URL, b""), "unresolved_revisit"),
        (b"WARC/1.0\r\n" + b"A: b\r\n" * 5000, "damaged_record"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_record_without_a_page_is_skipped_and_the_next_is_read(data, reason):
    assert outcomes(data + response(URL, BODY)) == [reason, URL]


@pytest.mark.parametrize("coding", ["gzip", "br", "zstd"])
def test_a_decompression_bomb_is_refused(coding):
    compress = {
        "gzip": lambda data: gzip.compress(data, 1),
        "br": lambda data: brotlicffi.compress(data, quality=0),
        "zstd": zstandard.compress,
    }[coding]
    bomb = compress(bytes(MAX_PAGE_BYTES + 1000))
    assert outcomes(response(URL, bomb, http={"Content-Encoding": coding})) == ["too_large"]


def test_a_length_that_runs_into_the_next_record_lends_it_no_date():
    early = response(URL, BODY, "2020-01-01T00:00:00Z", headers={"Content-Length": 400})
    items = read(early + response(URL, html("Results " * 99)) + stories(1)[0])
    assert [type(item) for item in items] == [Skip, Capture]
    assert items[1].url == "https://news.example/0"


def test_a_crawlers_own_truncation_is_noted():
    [capture] = read(response(URL, gzip.compress(BODY)[:-8], headers={"WARC-Truncated": "length"}))
    assert capture.provenance["truncated"] == "length"


def test_arc_and_wet():
    block = b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + BODY
    spec = b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n"
    arc = b"filedesc://a.arc 0.0.0.0 20200101000000 text/plain %d\n%s\n" % (len(spec), spec)
    arc += b"%s 192.0.2.1 20140216050221 text/html %d\n%s\n" % (URL.encode(), len(block), block)
    wet = record("conversion", URL, b"Acme\nMenu", headers={"Content-Type": "text/plain"})
    assert [iso(capture.known_by) for capture in read(arc)] == ["2014-02-16T05:02:21Z"]
    assert [(capture.source, capture.text) for capture in read(wet)] == [("wet", "Acme\nMenu")]


@given(st.sampled_from([b"".join, gzipped]), st.data())
def test_a_cut_file_gives_only_whole_pages_and_says_so(join, data):
    whole = join(stories(3))
    size = data.draw(st.integers(len(join(stories(2))) + 3, len(whole) - 30))
    items = read(whole[:size])
    assert items[:2] == read(whole)[:2]
    assert [item.reason for item in items[2:]] == ["truncated"]


@given(st.sampled_from([b"".join, gzipped]), st.integers(0, 700), st.binary(max_size=9))
def test_damage_never_raises(join, offset, junk):
    whole = join(stories(3))
    assert read(whole[:offset] + junk + whole[offset + 4 :])
