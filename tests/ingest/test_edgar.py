import binascii

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snapshot.captures import Basis, Capture, Skip
from snapshot.sources.edgar import parse_header, read_submission
from snapshot.times import iso
from tests.ingest.files import pdf, submission

DOCUMENTS = [
    ("8-K", "cover.htm", "<XBRL>\n<?xml version='1.0'?><html><ix:header>9</ix:header><p>Cover"),
    ("EX-99.1", "release.htm", "<p>EPS was $0.47.</p>"),
    ("GRAPHIC", "logo.jpg", "begin 644 logo.jpg"),
    ("XML", "R1.htm", "<p>Viewer</p>"),
]


def read(data):
    return list(read_submission(data, "filing.txt"))


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_the_main_form_and_ex_99_are_kept(line_end):
    cover, release, *rest = read(submission(DOCUMENTS).replace(b"\n", line_end))
    assert (cover.text, release.text, release.basis) == ("Cover", "EPS was $0.47.", Basis.SEC)
    assert release.url.endswith("/edgar/data/42/000000004226000001/release.htm")
    assert [skip.reason for skip in rest] == ["other_exhibit"] * 2


@pytest.mark.parametrize(
    ("accepted", "filed", "known_by"),
    [
        ("20260805160636", "20260805", "2026-08-05T20:06:36Z"),
        ("20260129163033", "20260129", "2026-01-29T21:30:33Z"),
        ("20260807180300", "20260810", "2026-08-10T10:00:00Z"),
        ("20260805160636", "20260301", "2026-08-05T20:06:36Z"),
        ("20261101013000", "20261030", "2026-11-01T06:30:00Z"),
        (None, "19981231", "1999-01-01T04:59:59.999999Z"),
    ],
)
def test_times_are_new_york_and_err_late(accepted, filed, known_by):
    assert iso(parse_header(submission([], accepted=accepted, filed=filed)).known_by) == known_by


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"extra": "<PRIVATE-TO-PUBLIC>"}, "released_later"),
        ({"form": "UPLOAD"}, "released_later"),
        ({"form": "DRS/A"}, "released_later"),
        ({"form": "NO ACT"}, "form_not_allowed"),
        ({"accepted": "20261345000000"}, "damaged_filing"),
        ({"accepted": None, "filed": ""}, "no_capture_time"),
    ],
)
def test_refusals(fields, reason):
    assert read(submission(DOCUMENTS, **fields)) == [Skip(reason, "filing.txt")]


@pytest.mark.parametrize("form", ["10-K/A", "10-Q", "6-K", "20-F", "DEF 14A", "DEFA14A", "S-1"])
def test_usual_forms_are_allowed(form):
    assert parse_header(submission([], form=form)).refusal is None


def test_a_document_cannot_supply_the_time():
    quoting = [("8-K", "a.txt", "<ACCEPTANCE-DATETIME>20260805060000")]
    assert parse_header(submission(quoting, accepted=None)).accepted is None


def test_a_uuencoded_pdf_exhibit_is_read():
    data = pdf("EPS was $0.47")
    lines = b"".join(binascii.b2a_uu(data[i : i + 45]) for i in range(0, len(data), 45)).decode()
    exhibit = ("EX-99", "a.pdf", f"<PDF>\nbegin 644 a.pdf\n{lines}`\nend\n</PDF>")
    assert read(submission([DOCUMENTS[0], exhibit]))[1].text == "EPS was $0.47"


def test_a_cut_document_is_not_kept():
    data = submission(DOCUMENTS)
    assert read(data[: data.index(b"7.</p>")])[1].reason == "truncated"


PIECES = [
    b"<DOCUMENT>\n<TYPE>",
    b"<TEXT>",
    b"</TEXT>",
    b"<XML>",
    b"begin 644",
    b"\r",
    b"&#1;",
    b"9",
]


@given(st.lists(st.tuples(st.integers(0, 800), st.sampled_from(PIECES) | st.binary()), max_size=4))
def test_a_damaged_filing_never_raises_or_loses_its_time(changes):
    data = submission(DOCUMENTS)
    for offset, piece in changes:
        data = data[:offset] + piece + data[offset + 1 :]
    items = read(data)
    assert items
    assert all(iso(c.known_by) >= "2026-08-05T20:06:36Z" for c in items if isinstance(c, Capture))


@pytest.mark.parametrize("ends_at", [b"<DOCUMENT>", b"0.47", b"never"])
def test_a_filing_joined_to_another_does_not_take_its_time(ends_at):
    later = submission([("8-K", "a.htm", "<p>Later"), ("EX-99.1", "b.htm", "<p>Later")])
    later = later.replace(b"202608", b"202611").replace(b"-000001", b"-000002")
    items = read(submission(DOCUMENTS).partition(ends_at)[0] + later)
    assert not any("Later" in item.text for item in items if isinstance(item, Capture))
    assert items[-1].reason == "several_filings"
