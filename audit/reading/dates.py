"""Calendar dates in text, with or without their year."""

import re
from calendar import monthrange
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick

from audit.reading.vocabulary import Vocabulary, any_of, finder

YEAR = r"(?:19[89]\d|20\d\d)(?![\d%]|[.,]\d)"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_MONTH_NUMBER = r"(?:1[0-2]|0?[1-9])"
_DAY_ENDING = r"(?:st|nd|rd|th|er|o)?"


class WrittenDate(NamedTuple):
    """A date as far as it was written: the day or the year may be missing."""

    start: int
    end: int
    year: int | None
    month: int
    day: int | None
    weekday: int | None = None

    def in_year(self, year: int) -> date:
        """The date, taking a missing day as the month's last."""
        last = monthrange(year, self.month)[1]
        return date(year, self.month, min(self.day or last, last))

    def first_after(self, day: date) -> date:
        """The date itself, or without a year its first occurrence after ``day``."""
        if self.year:
            return self.in_year(self.year)
        same_year = self.in_year(day.year)
        return same_year if same_year > day else self.in_year(day.year + 1)

    def nearest(self, day: date) -> date:
        return self.first_after(day - timedelta(days=183))


@cache
def _forms(words: Vocabulary) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    month = any_of(words.months)
    year = rf"(?:,? ?(?:del? |of )?(?P<year>{YEAR})|(?: ?'|-)(?P<short>[0-3]\d)\b(?![-/]))"
    day = rf"(?: (?:the )?(?P<day>{_DAY}){_DAY_ENDING}\b(?![.,:]\d\d?\b|%))?"
    dashed_day = rf"-(?P<dashed_day>{_DAY})(?=-(?:20)?[0-3]\d\b)"  # "Jul-28-26"
    after_month = rf"\.?(?:{dashed_day}|{day})(?:{year}|-(?P<dashed>{YEAR}))?"
    return (
        re.compile(rf"\b(?P<month>{month})(?![a-z]){after_month}"),
        re.compile(rf"(?<![\w$.,:])({_DAY}){_DAY_ENDING}\.?(?: of| de)?[ -]$"),
        re.compile(rf"\b({any_of(words.weekdays)})\.?,? (?:the |den |le |el )?$"),
    )


@cache
def _month_finder(words: Vocabulary) -> BytesAhoCorasick:
    """The patterns are slow to scan with, so they are tried only where this points."""
    return finder({month[:3] for month in words.months})


_NUMERIC = re.compile(
    rf"(?=\d)(?<![\w.,$])(?:(?P<y1>20\d\d)(?P<s1>[-/])(?P<m1>1[0-2]|0[1-9]|[1-9](?=/))(?:(?P=s1)"
    rf"(?P<d1>{_DAY}))?"
    rf"|(?P<a>{_DAY})(?P<s2>[-/.])(?P<b>{_DAY})(?P=s2)(?P<y2>20\d\d|(?<=/)[0-3]\d)"
    rf"|(?P<m3>{_MONTH_NUMBER})/(?P<y3>20\d\d))(?!\d)"
)
_HAS_NUMERIC = re.compile(r"[-/.](?:\d\d?[-/.]\d|(?<=20\d\d[-/])|(?<=/)20\d\d)")


def full_year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else 2000 + int(digits)


def are_years(numbers: list[int]) -> bool:
    """Whether the numbers in "Dec 25, Mar 26, Jun 26" are years: days would differ by more."""
    return len(numbers) >= 3 and max(numbers) - min(numbers) <= len(numbers) // 4 + 1


def _numeric(match: re.Match[str], day_first: bool) -> WrittenDate | None:
    if match["y1"]:
        day = int(match["d1"]) if match["d1"] else None
        return WrittenDate(*match.span(), int(match["y1"]), int(match["m1"]), day)
    if match["y3"]:
        return WrittenDate(*match.span(), int(match["y3"]), int(match["m3"]), None)
    month, day = int(match["a"]), int(match["b"])
    if month > 12 or (day <= 12 and (day_first or match["s2"] == ".")):
        month, day = day, month
    return WrittenDate(*match.span(), full_year(match["y2"]), month, day) if month <= 12 else None


def find_dates(text: str, words: Vocabulary) -> list[WrittenDate]:
    """The dates in folded, lower-case text. A month's name alone counts, with no day or year."""
    named, day_before, weekday_before = _forms(words)
    dates = []
    months = _month_finder(words).find_matches_as_indexes(text.encode(), True)
    for match in filter(None, (named.match(text, start) for _, start, _ in months)):
        start, day = match.start(), match["day"] or match["dashed_day"]
        written_year = match["year"] or match["short"] or match["dashed"]
        if earlier := day_before.search(text, max(0, start - 9), start):
            opens_line = earlier.start() == 0 or text[earlier.start() - 1] == "\n"
            if not day:
                start, day = earlier.start(), earlier[1]
            elif opens_line and len(day) == 2 and not written_year:  # "06 Aug 26"
                start, day, written_year = earlier.start(), earlier[1], day
        weekday = weekday_before.search(text, max(0, start - 18), start) if day else None
        dates.append(
            WrittenDate(
                start,
                match.end(),
                full_year(written_year) if written_year else None,
                words.months[match["month"]],
                int(day) if day else None,
                words.weekdays[weekday[1]] if weekday else None,
            )
        )
    if _HAS_NUMERIC.search(text):
        numeric = (_numeric(match, words.language != "en") for match in _NUMERIC.finditer(text))
        dates += filter(None, numeric)
        dates.sort(key=lambda written: written.start)
    return dates
