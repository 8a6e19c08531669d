import pytest

from snapshot.captures import Basis
from snapshot.extract import Unreadable
from snapshot.sources.evidence import read_evidence
from snapshot.sources.pages import parse_page, text_sha256
from snapshot.times import iso
from tests.ingest.files import evidence

PAGE = {"url": "https://news.example/a", "text": " Acme sets a date.\r\n"}


def test_a_claimed_publication_date_admits_nothing():
    page_id, case_id, capture = parse_page({**PAGE, "page_id": 7, "published_at": "July 1, 2026"})
    assert (page_id, case_id, capture.text) == ("7", None, PAGE["text"])
    assert (capture.published_at, capture.known_by) == ("2026-07-01", None)


@pytest.mark.parametrize(
    ("written", "known_by"),
    [
        ("2026-07-21T02:10:00-04:00", "2026-07-21T06:10:00Z"),
        ("2026-07-21 02:10:00", "2026-07-21T14:10:00Z"),
        ("2026-07-21", "2026-07-22T11:59:59.999999Z"),
        ("2026-07-21 00:00:00", "2026-07-22T11:59:59.999999Z"),
        ("2026-07-21 10:00:00", "2026-07-21T22:00:00Z"),
        ("20260721021000", "2026-07-21T14:10:00Z"),
        (1784599800000, "2026-07-21T02:10:00Z"),
    ],
)
def test_captured_at_is_rounded_up(written, known_by):
    capture = parse_page({**PAGE, "Captured At": written}).capture
    assert (iso(capture.known_by), capture.basis) == (known_by, Basis.DECLARED)


def test_a_users_file_cannot_claim_a_witness():
    row = {**PAGE, "captured_at": "2026-07-21T00:00Z"}
    assert parse_page({**row, "basis": "archive"}).capture.basis is Basis.DECLARED
    assert parse_page({**row, "basis": "vendor"}).capture.basis is Basis.VENDOR


def test_html_beside_text_and_a_second_title_are_kept_for_detectors():
    row = {**PAGE, "title": "Acme", "html": "<title>Acme beats</title><p>EPS $0.47"}
    capture = parse_page(row).capture
    assert (capture.title, capture.text) == ("Acme", PAGE["text"])
    assert capture.surroundings == "Acme beats\nEPS $0.47"


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ([], "not_a_page"),
        ({"text": "a"}, "no_url"),
        ({**PAGE, "text": None}, "no_text"),
        ({**PAGE, "text": ["a"]}, "bad_field"),
        ({**PAGE, "captured_at": "03/04/2026"}, "bad_captured_at"),
        ({**PAGE, "text_sha256": text_sha256("other")}, "text_hash_mismatch"),
        ({**PAGE, "snapshot_format": 2}, "newer_format"),
    ],
)
def test_refusals(row, reason):
    with pytest.raises(Unreadable) as refusal:
        parse_page(row)
    assert refusal.value.reason == reason


REWIND = {"provider": "linkup-rewind", "as_of": "2026-08-02"}


@pytest.mark.parametrize(
    ("fields", "document", "outcome"),
    [
        ({}, {"published_at": "2026-01-01"}, "vendor 2026-08-03T20:00:00Z"),
        ({}, {"captured_at": "2020-01-01T00:00Z"}, "vendor 2026-08-03T20:00:00Z"),
        ({"capture_timestamp": "2026-07-01T00:00:00Z"}, {}, "vendor 2026-07-01T00:00:00Z"),
        ({"capture_timestamp": "2026-08-04T00:00:00Z"}, {}, "after_cutoff"),
        ({"provider_asof_guarantee": False}, {}, "none"),
        ({"cutoff_iso": "2026-08-03"}, {}, "no_capture_time"),
        ({}, {"text_sha256": "0" * 64}, "text_hash_mismatch"),
        (REWIND, {"valid_from": "2026-07-30"}, "vendor 2026-07-30T23:59:59.999999Z"),
        (REWIND, {"valid_from": "2026-08-03T01:00:00Z"}, "after_cutoff"),
        (REWIND, {}, "no_capture_time"),
    ],
)
def test_evidence_is_dated_by_the_providers_word(fields, document, outcome):
    [item] = read_evidence(evidence([{**PAGE, **document}], **fields), "a.json")
    if hasattr(item, "reason"):
        assert item.reason == outcome
    else:
        assert f"{item.basis} {iso(item.known_by) if item.known_by else ''}".strip() == outcome
