"""Reading and writing times. A time that is not exact is rounded to the side that cannot leak."""

import calendar
import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

NEW_YORK = ZoneInfo("America/New_York")
FIRST_ZONE = timezone(timedelta(hours=14))  # where a day begins first
LAST_ZONE = timezone(timedelta(hours=-12))  # where it ends last

_MAX_TIME_CHARS = 80
_YEARS = range(1900, 2200)
_NAMED_ZONES: dict[str, tzinfo] = {"ET": NEW_YORK} | {
    name: timezone(timedelta(hours=hours))
    for name, hours in {
        "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
        "CET": 1, "CEST": 2,
    }.items()
}  # fmt: skip
_ZONE_AT_END = re.compile(r"\b(?:[A-Z]{2,4}|New York|America/New_York)$")
_NUMERIC_DAY = re.compile(r"(\d{1,2})([./-]) ?(\d{1,2})\2 ?(?:\d{4}|\d{2})(?!\d)")
_YEAR_AND_MONTH = re.compile(r"(\d{4})(?:-(\d\d))?")


class Written(NamedTuple):
    """The first and last instant that a written time can mean; naive if it names no zone."""

    first: datetime
    last: datetime

    @property
    def is_exact(self) -> bool:
        return self.first == self.last and self.first.tzinfo is not None


def iso(moment: datetime) -> str:
    """
    >>> iso(datetime(2023, 3, 15, 16, 6, 36, tzinfo=NEW_YORK))
    '2023-03-15T20:06:36Z'
    """
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def day_comes_first(text: str) -> bool | None:
    """What a date such as 25/12/2026 shows about its order, if anything. Dots mean day first."""
    match = _NUMERIC_DAY.match(text.strip())
    if match is None:
        return None
    if int(match[3]) > 12:
        return False
    return True if int(match[1]) > 12 or match[2] == "." else None


def read_time(text: str, day_first: bool | None = None) -> Written:
    """Read a day or a time in any usual spelling. Raises ValueError rather than guess."""
    text = text.strip()
    if len(text) > _MAX_TIME_CHARS:
        raise ValueError("it is too long to be a date")
    written = _read_iso(text) or _read_spelt(text, day_first)
    if written.first.year not in _YEARS:
        raise ValueError("its year is out of range")
    return written


def _whole_days(first: date, last: date) -> Written:
    return Written(datetime.combine(first, time.min), datetime.combine(last, time.max))


def _read_iso(text: str) -> Written | None:
    if coarse := _YEAR_AND_MONTH.fullmatch(text):
        year, first_month, last_month = int(coarse[1]), int(coarse[2] or 1), int(coarse[2] or 12)
        last_day = calendar.monthrange(year, last_month)[1]
        return _whole_days(date(year, first_month, 1), date(year, last_month, last_day))
    if text.isdigit() and len(text) > len("20260803"):
        return None  # fromisoformat would take a digit for the separator
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    if len(text) <= len("2026-08-03"):
        return _whole_days(moment.date(), moment.date())
    return Written(moment, moment)


def _read_spelt(text: str, day_first: bool | None) -> Written:
    from dateutil import parser

    numeric = _NUMERIC_DAY.match(text)
    if (shown := day_comes_first(text)) is not None:
        day_first = shown
    if numeric and day_first is None and int(numeric[1]) != int(numeric[3]):
        raise ValueError("the day and the month could be either way round")

    zone = None
    if (named := _ZONE_AT_END.search(text)) and (
        zone := NEW_YORK if "York" in named[0] else _NAMED_ZONES.get(named[0])
    ):
        text = text[: named.start()]
    # dateutil reads "UTC-4" the POSIX way, as four hours east.
    text = re.sub(r"(?:UTC|GMT)(?=[+-]\d)", "", text)

    def parse(default: datetime) -> datetime:
        return parser.parse(
            text,
            default=default,
            dayfirst=bool(numeric and day_first),
            # Without this, an unknown abbreviation would be looked up in the machine's zone.
            tzinfos=lambda _name, offset: offset,
        )

    try:
        # Whatever differs between two defaults was not written.
        one = parse(datetime.combine(date(2000, 1, 1), time(0)))
        other = parse(datetime.combine(date(2004, 3, 2), time(1)))
        one.utcoffset()
    except (ValueError, ArithmeticError):
        raise ValueError("it is not a date") from None
    if one.date() != other.date():
        raise ValueError("it lacks the day, the month or the year")
    if one.hour != other.hour:
        return _whole_days(one.date(), one.date())
    moment = one.replace(tzinfo=one.tzinfo or zone)
    return Written(moment, moment)


def parse_instant(text: str, day_first: bool | None = None) -> datetime:
    """Read a time that has a time of day and a zone, and keep its offset."""
    written = read_time(text, day_first)
    if not written.is_exact:
        lacks = "time zone" if written.first == written.last else "time of day and no time zone"
        raise ValueError(f"it has no {lacks}")
    return written.first


def parse_as_of(text: str) -> datetime:
    """Read a cutoff that a user typed. A bare day means its first instant in UTC.

    >>> iso(parse_as_of("2024-03-04")), iso(parse_as_of("2024-03-04 16:00 ET"))
    ('2024-03-04T00:00:00Z', '2024-03-04T21:00:00Z')
    """
    written = read_time(text)
    if written.first != written.last:
        return written.first.replace(tzinfo=UTC)
    return parse_instant(text)


def latest_instant(text: str, zone: tzinfo = LAST_ZONE) -> datetime:
    """The last instant that ``text`` can mean, in UTC. ``zone`` applies where it names none.

    >>> iso(latest_instant("2026-07", zone=UTC))
    '2026-07-31T23:59:59.999999Z'
    """
    last = read_time(text).last
    return last.replace(tzinfo=last.tzinfo or zone).astimezone(UTC)


@lru_cache(maxsize=4096)
def claimed_time(text: str) -> str | None:
    """A page's own date as an ISO day, or an instant where it names a zone; None if unreadable.

    >>> claimed_time("Aug 5, 2026"), claimed_time("2026-08-05T16:05:00-04:00")
    ('2026-08-05', '2026-08-05T20:05:00Z')
    """
    try:
        written = read_time(text)
    except ValueError:
        return None
    if written.first.date() != written.last.date():
        return None
    return iso(written.first) if written.is_exact else written.first.date().isoformat()


@lru_cache(maxsize=4096)
def claimed_span(text: str) -> tuple[datetime, datetime] | None:
    """The first and last instant that a page's own date can mean, in any zone on Earth.

    Search services write a bare day as midnight UTC, so that instant stands for its whole day.
    """
    try:
        first, last = written = read_time(text)
    except ValueError:
        return None
    if written.is_exact:
        in_utc = first.astimezone(UTC)
        if in_utc.time() != time.min:
            return in_utc, in_utc
        first, last = _whole_days(in_utc.date(), in_utc.date())
    return first.replace(tzinfo=FIRST_ZONE), last.replace(tzinfo=LAST_ZONE)
