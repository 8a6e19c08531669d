"""Lines that each give figures for one quarter, in whatever layout."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from audit.reading.amounts import Amount, find_amounts
from audit.reading.dates import WrittenDate, find_dates
from audit.reading.periods import find_periods
from audit.reading.quarters import Place, Quarters
from audit.reading.text import Part

_LONGEST_LINE = 160
_FEWEST_LINES = 3
_LABEL = 32  # characters in which a line says which quarter it is for
_CENTS = re.compile(r"\d\.\d\d(?!\d| ?[%mb])")
_MONTH_AND_YEAR = re.compile(r"\W{0,2}[a-z]{3,4}\.? ([12]\d)\b(?!,? ?'?(?:20)?\d\d(?![.\d]))")
_LINE = re.compile(r"[^\n]+")


class Entry(NamedTuple):
    start: int
    end: int
    place: Place
    per_share: list[Amount]


def find_series(part: Part, quarters: Quarters) -> Iterator[list[Entry]]:
    lines = list(_LINE.finditer(part.lower))
    for has_figures, group in groupby(lines, key=_has_cents):
        run = list(group)
        if has_figures and len(run) >= _FEWEST_LINES:
            has_years = _gives_years(run)
            entries = [one for line in run if (one := _entry(line, part, quarters, has_years))]
            if len({entry.place.offset for entry in entries}) >= _FEWEST_LINES:
                yield entries


def _has_cents(line: re.Match[str]) -> bool:
    return len(line[0]) <= _LONGEST_LINE and _CENTS.search(line[0]) is not None


def _gives_years(run: list[re.Match[str]]) -> bool:
    """Whether "Dec 25, Mar 26, Jun 26" are months of years, and not days."""
    found = [int(match[1]) for line in run if (match := _MONTH_AND_YEAR.match(line[0]))]
    return len(found) >= _FEWEST_LINES and max(found) - min(found) <= len(found) // 4 + 1


def _entry(line: re.Match[str], part: Part, quarters: Quarters, has_years: bool) -> Entry | None:
    text = line[0]
    dates = find_dates(text, part.vocabulary)
    periods = [p for p in find_periods(text, dates, part.vocabulary) if p.start < _LABEL]
    day = next((written for written in dates if written.start < _LABEL), None)
    if day and has_years and day.day:
        day = day._replace(year=2000 + day.day, day=None)
    if periods and periods[0].quarters != 1:
        return None
    if day and day.year:
        place = _place_of_day(day, quarters)
    elif periods:
        place = quarters.place(periods[0])
    else:
        return None
    per_share = [
        amount
        for amount in find_amounts(text)
        if amount.step <= 0.01 and amount.unit != "percent" and not amount.is_scaled
    ]
    return Entry(*line.span(), place, per_share)


def _place_of_day(day: WrittenDate, quarters: Quarters) -> Place:
    return quarters.place_of_end(day) if quarters.is_an_end(day) else quarters.place_of_report(day)
