"""Dated entries in a record of what has happened: prices, trades, ratings, filings."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import NamedTuple

from audit.reading.dates import WrittenDate, find_dates
from audit.reading.page import Page
from audit.reading.table import Table
from audit.reading.text import Part
from audit.reading.vocabulary import expand, word_file
from snapshot.folding import only_words

_LONGEST_HEADER = 160
_MOST_ROWS = 400
_UNFILLED = re.compile(r"\b(?:tb[ad]|pending|upcoming|scheduled|expected|due|est|forecast)\b|\*")
_EMPTY_END = re.compile(r"[|\t] *(?:-+|n/?a)? *\|$|[|\t ](?:-+|n/?a) *$")
_SLASHED = re.compile(r"(\d\d?)[-/](\d\d?)[-/]")
_DATED_FIELD = re.compile(
    r"""["'](?:filed|filed_?at|filing_?date|accepted_?date|transaction_?date|reported_?date)["']"""
    r"""\s{0,2}:[\s\[]{0,9}["'](?=20\d\d-\d\d-\d\d)"""
)


class Entry(NamedTuple):
    part: Part
    start: int
    end: int
    readings: set[date]  # two, where the day and the month may be either way round


@cache
def _headers(kind: str) -> list[frozenset[str]]:
    return [frozenset(words.split()) for words in expand(word_file("en")["frames"][kind])]


def logged_days(page: Page) -> Iterator[Entry]:
    for part in (page.text, page.surroundings):
        for table in page.tables(part):
            if table.lines and table.separator != ":" and _is_log(table):
                yield from _entries(part, table)
        for field in _DATED_FIELD.finditer(part.lower) if "{" in part.lower else ():
            end = field.end() + len("2026-08-05")
            for written in find_dates(part.lower[field.end() : end], part.vocabulary):
                yield Entry(part, field.start(), end, {written.in_year(written.year or 0)})


def _is_log(table: Table) -> bool:
    header = " ".join(table.header)
    words = set(only_words(header.lower()).split()) if len(header) <= _LONGEST_HEADER else set()
    return any(wanted <= words for wanted in _headers("log")) and not any(
        wanted <= words for wanted in _headers("timetable")
    )


def _entries(part: Part, table: Table) -> Iterator[Entry]:
    rows = [(line, part.lower[slice(*line)]) for line in table.lines[:_MOST_ROWS]]
    numbers = [(int(a), int(b)) for _, text in rows for a, b in _SLASHED.findall(text)[:1]]
    is_month_first = any(second > 12 for _, second in numbers)
    is_day_first = any(first > 12 for first, _ in numbers) and not is_month_first
    for line, text in rows:
        days = (one for one in find_dates(text, part.vocabulary) if one.year and one.day)
        written = min(days, key=lambda one: one.in_year(one.year or 0), default=None)
        if written and not (_UNFILLED.search(text) or _EMPTY_END.search(text)):
            readings = _readings(written, text)
            if len(readings) > 1 and (is_month_first or is_day_first):
                readings = [readings[is_day_first]]
            yield Entry(part, *line, set(readings))


def _readings(written: WrittenDate, text: str) -> list[date]:
    """The month first, and then the day first."""
    year, slashed = written.year or 0, _SLASHED.match(text, written.start)
    if slashed and max(first := int(slashed[1]), second := int(slashed[2])) <= 12:
        return [date(year, first, second), date(year, second, first)]
    return [written.in_year(year)]
