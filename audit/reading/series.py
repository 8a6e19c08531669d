"""Lines that each give figures for one quarter, in whatever layout."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from audit.reading.amounts import Amount, find_amounts
from audit.reading.dates import WrittenDate, are_years, find_dates
from audit.reading.periods import find_periods
from audit.reading.quarters import Place, Quarters
from audit.reading.text import Part

_LONGEST_LINE = 160
_FEWEST_LINES = 3
_LABEL = 32  # characters in which a line says which quarter it is for
_CENTS = re.compile(r"\.\d\d(?!\d| ?(?:%|[mb]\b))")
_MONTH_AND_YEAR = re.compile(r"\W{0,2}[a-z]{3,4}\.? ([12]\d)\b(?!,? ?'?(?:20)?\d\d(?![.\d]))")
_SHORT_YEAR = re.compile(r"(?<=\b[a-z]{3})[ -]'?([12]\d)\b(?!,? ?20\d\d)")
_CELL = re.compile(r"[-+($]{0,3}\d{0,4}\.\d\d?\)?[%*ef]?|\b(?:n/?a|tb[ad])\b|(?<= )-{1,3}(?= |$)")
_GLUED_WORD = re.compile(r"(?<=\d)(?=est|act)|/")
_LINE = re.compile(r"[^\n]+")


class Entry(NamedTuple):
    start: int
    end: int
    place: Place
    per_share: list[Amount]
    text: str


def find_series(part: Part, quarters: Quarters) -> Iterator[list[Entry]]:
    heading = None
    for has_figures, group in groupby(_LINE.finditer(part.lower), key=_has_cents):
        run = list(group)
        entries = []
        if not has_figures:
            heading = run[-1]
        elif len(run) >= _FEWEST_LINES:
            has_years = _gives_years(run)
            entries = [one for line in run if (one := _entry(line, part, quarters, has_years))]
        if has_figures and not entries and heading and len(run) > 1:
            entries = list(_columns(heading, run, part, quarters))
        if len({entry.place.offset for entry in entries}) >= _FEWEST_LINES:
            yield entries


def _columns(
    heading: re.Match[str], run: list[re.Match[str]], part: Part, quarters: Quarters
) -> Iterator[Entry]:
    """The quarters of a table that sets them side by side. A row with a gap is left out."""
    if len(heading[0]) > _LONGEST_LINE:
        return
    names = _SHORT_YEAR.sub(r" 20\1", heading[0])
    dates = find_dates(names, part.vocabulary)
    places = [quarters.place(period) for period in find_periods(names, dates, part.vocabulary)]
    if len(places) < _FEWEST_LINES:
        places = [_place_of_day(day, quarters) for day in dates if day.year]
    rows = [_CELL.findall(line[0]) for line in run]
    rows = [row for row in rows if len(row) == len(places)]
    for column, place in enumerate(places if rows else ()):
        cells = " ".join(row[column] for row in rows)
        yield Entry(heading.start(), run[-1].end(), place, _per_share(cells), cells)


def _has_cents(line: re.Match[str]) -> bool:
    return len(line[0]) <= _LONGEST_LINE and _CENTS.search(line[0]) is not None


def _gives_years(run: list[re.Match[str]]) -> bool:
    return are_years([int(match[1]) for line in run if (match := _MONTH_AND_YEAR.match(line[0]))])


def _entry(line: re.Match[str], part: Part, quarters: Quarters, has_years: bool) -> Entry | None:
    text = _GLUED_WORD.sub(lambda seam: seam[0] or " ", line[0])
    dates = find_dates(text, part.vocabulary)
    periods = [p for p in find_periods(text, dates, part.vocabulary) if p.start < _LABEL]
    day = next((written for written in dates if written.start < _LABEL), None)
    if day and has_years and day.day:
        day = day._replace(year=2000 + day.day, day=None)
    if periods and periods[0].quarters != 1:
        return None
    if periods and periods[0].ends and not has_years:
        place = quarters.place(periods[0])
    elif day and day.year:
        place = _place_of_day(day, quarters)
    elif periods:
        place = quarters.place(periods[0])
    else:
        return None
    return Entry(*line.span(), place, _per_share(text), text)


def _per_share(text: str) -> list[Amount]:
    return [
        amount
        for amount in find_amounts(_GLUED_WORD.sub(" ", text))
        if amount.step <= 0.01 and amount.unit != "percent" and not amount.is_scaled
    ]


def _place_of_day(day: WrittenDate, quarters: Quarters) -> Place:
    return quarters.place_of_end(day) if quarters.is_an_end(day) else quarters.place_of_report(day)
