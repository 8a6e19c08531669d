from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snapshot.times import (
    claimed_span,
    claimed_time,
    iso,
    latest_instant,
    parse_as_of,
    parse_instant,
    read_time,
)


@pytest.mark.parametrize(
    "text",
    [
        "2026-08-03T16:00:00-04:00",
        "2026-08-03 20:00Z",
        "2026-08-03 20:00:00 UTC",
        "Aug 3, 2026 4:00 PM ET",
        "3 August 2026 16:00 EDT",
        "2026-08-03 16:00 America/New_York",
        "2026-08-03 16:00 UTC-4",
        "Mon, 03 Aug 2026 20:00:00 GMT",
        "03.08.2026 22:00 CEST",
    ],
)
def test_spellings_of_one_instant(text):
    assert iso(parse_instant(text)) == "2026-08-03T20:00:00Z"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2026-08-03", "no time of day"),
        ("2026-08-03T16:00", "no time zone"),
        ("2026-08-03 16:00 IST", "no time zone"),
        ("03/04/24 16:00 ET", "either way round"),
        ("August 2026", "lacks the day"),
        ("yesterday", "not a date"),
        ("0001-01-01T00:00:00+14:00", "out of range"),
    ],
)
def test_an_inexact_instant_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_instant(text)


def test_evidence_rounds_late_and_a_cutoff_rounds_early():
    assert iso(latest_instant("2026-07-21")) == "2026-07-22T11:59:59.999999Z"
    assert iso(latest_instant("2026-07-21T10:00")) == "2026-07-21T22:00:00Z"
    assert iso(parse_as_of("2026-07-21")) == "2026-07-21T00:00:00Z"


def test_midnight_utc_stands_for_its_whole_day():
    first, last = claimed_span("2026-08-03T00:00:00.000Z")
    assert first < datetime(2026, 8, 3, 20, tzinfo=UTC) < last


@given(st.text("0123456789-/.:+ TZAugmpET,", max_size=30) | st.text(max_size=30))
def test_any_text_is_read_or_refused(text):
    try:
        first, last = read_time(text)
    except ValueError:
        assert claimed_time(text) is None
    else:
        assert first <= last
        assert claimed_span(text)[1] >= latest_instant(text)
