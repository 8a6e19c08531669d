"""Dated entries in a record of what has happened: prices, trades, ratings, filings."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from functools import cache
from typing import NamedTuple

from audit.reading.dates import WrittenDate, find_dates
from audit.reading.page import Page
from audit.reading.text import Part
from audit.reading.vocabulary import any_of, expand, word_file
from snapshot.times import NEW_YORK

_HEADER = re.compile(r"\n[^\n\d]{12,200}+(?<!\.)(?=\n)")
_WORD = re.compile(r"[a-z]+")
_ROW = re.compile(r"\n([^\n]{1,300}+)(?=\n|\Z)")
_ITEM = re.compile(r"\n{1,2}([^\n]{1,300}+)(?=\n|\Z)")
_HEADINGS = any_of(expand(word_file("en")["frames"]["past_heading"]))
_PAST_HEADING = re.compile(rf"\n[#* ]{{0,6}}{_HEADINGS}[*: ]{{0,3}}(?=\n)")
_COLUMNS = any_of(expand(word_file("en")["frames"]["past_column"])).replace("[ -]", r"\W{1,3}")
_PAST_COLUMN = re.compile(rf"\W{{1,4}}{_COLUMNS}\b")
_LABELS = any_of(expand(word_file("en")["frames"]["past_label"]))
# A label and its value, or the time at which a headline came in: "Nov-17-26 08:00AM".
_PAST_LINE = re.compile(
    rf"\n(?:(?:\| )?{_LABELS}(?::| \|) [^\n|]{{6,40}}+|[a-z]{{3}}-\d\d-\d\d \d\d:\d\d[ap]m\b)"
)
_LINES_BEFORE_ROWS = 2  # a rule, or the name of a data frame's index
_UNFILLED = re.compile(
    r"\b(?:tb[ad]|pending|upcoming|scheduled|expected|due|est|forecast)\b|[^*]\*(?!\*)"
    r"|[|\t] *(?:-+|n/?a)? *\|$|[|\t ](?:-+|\?|n/?a|nan) *$"
)
_LABELLED = re.compile(r"(?:[a-z ]{8,30}:|next) [^|\t]*$")  # a note below the rows
_GAP = re.compile(r"[|\t] *(?:-+|\?|n/?a)? *[|\t]")
_CELL_END = re.compile(r"[|\t;]|,(?=\S)(?!\d{3}\b)|  +|\.\d+ (?=\d)")
_CAPTION = 200
_OF_PLANS = re.compile(
    "forecast|predict|project(?:ed|ion)|upcoming|anticipated|subject to|strike|expir|holiday"
)
_OF_CALENDAR = re.compile("calendar|schedule|upcoming")
_NO_VALUE = re.compile(r"""reported\w*["']: ?["']?(?:none|null)""")
_SLASHED = re.compile(r"(\d\d?)[-/](\d\d?)[-/]")
_FIELD_NAMES = any_of(expand(word_file("en")["frames"]["past_field"])).replace("[ -]", "[ _]?")
_PAST_FIELD = re.compile(
    rf"""["'](?:\d+\. )?{_FIELD_NAMES}["']\s{{0,2}}:[\s\[]{{0,9}}"""
    r"""(?:["'](?P<day>[^"']{8,32})|(?P<seconds>1\d{9})(?:\d{3})?\b)"""
    r"""|["'](?P<bar>20\d\d-\d\d-\d\d)[^"']{0,20}["']"""
    r"""[:,\s{]{1,20}["'](?:\d\. )?(?:open|close)["']"""
)


class Entry(NamedTuple):
    part: Part
    start: int
    end: int
    readings: list[date]  # two, where the day and the month may be either way round


@cache
def _word_sets(kind: str) -> list[frozenset[str]]:
    return [frozenset(words.split()) for words in expand(word_file("en")["frames"][kind])]


def logged_days(page: Page) -> Iterator[Entry]:
    for part in (page.text, page.surroundings):
        lines = f"\n{part.lower}"
        for header in _HEADER.finditer(lines):
            is_log = _heads_log(header[0])
            if (is_log or _opens_with_past(header[0])) and not _is_of_plans(page, part, header):
                yield from _rows(part, header, first_column_only=not is_log)
        for heading in _PAST_HEADING.finditer(lines):
            if "upcoming" not in _line_above(part, heading.start())[:20]:  # as tabs stand
                yield from _listed(part, heading.end() - 1)
        for line in _PAST_LINE.finditer(lines):
            above = part.lower[max(0, line.start() - _CAPTION) : line.start()]
            if not _OF_CALENDAR.search(f"{page.title.lower} {above}"):
                yield from _dated(part, line.start(), line[0][1:])
        if "{" in part.lower:
            yield from _fields(part)


def _heads_log(line: str) -> bool:
    words = set(_WORD.findall(line))
    is_log = words.isdisjoint(_word_sets("prose")[0]) and any(
        wanted <= words for wanted in _word_sets("log")
    )
    return is_log and not any(wanted <= words for wanted in _word_sets("timetable"))


def _opens_with_past(line: str) -> bool:
    return bool(_PAST_COLUMN.match(line)) and len(_CELL_END.findall(line)) > 1


def _is_of_plans(page: Page, part: Part, header: re.Match[str]) -> bool:
    if "rating" in header[0]:
        return False  # brokers' "forecasts" bear the day on which they were made
    above = _line_above(part, header.start())
    return bool(_OF_PLANS.search(above) or "predict" in page.title.lower)


def _line_above(part: Part, at: int) -> str:
    return part.lower[max(0, at - _CAPTION) : at].rstrip().rpartition("\n")[2]


def _rows(part: Part, header: re.Match[str], first_column_only: bool) -> Iterator[Entry]:
    at, needs_every_cell = header.end() - 1, "implied" in header[0]
    ends_with_filed = header[0].rstrip(" |").endswith("filed")  # after the period that it is for
    rows: list[tuple[re.Match[str], WrittenDate]] = []
    spare = _LINES_BEFORE_ROWS
    while (row := _ROW.match(part.lower, at)) and spare >= 0:
        at = row.end()
        days = [one for one in find_dates(row[1], part.vocabulary) if one.day]
        if first_column_only:
            days = [one for one in days if one.start <= len("| ")]
        if days and all(one.year for one in days) and not _LABELLED.match(row[1]):
            earliest = min(days, key=lambda one: one.in_year(one.year or 0))
            rows.append((row, days[-1] if ends_with_filed else earliest))
            spare = 0
        else:
            spare -= 1
    both = [_readings(written, row[1]) for row, written in rows]
    order = _order_of([row[1] for row, _ in rows], both)
    for (row, _), readings in zip(rows, both, strict=True):
        is_unfilled = _UNFILLED.search(row[1]) or (needs_every_cell and _GAP.search(row[1]))
        if not is_unfilled and (len(rows) > 1 or len(_CELL_END.findall(row[1])) > 1):
            yield Entry(part, *row.span(1), readings if order is None else [readings[order]])


def _listed(part: Part, at: int) -> Iterator[Entry]:
    """The lines under a heading such as "Past events", for as long as each has a full date."""
    while (row := _ITEM.match(part.lower, at)) and (found := _dated(part, row.start(1), row[1])):
        at = row.end()
        yield from found


def _dated(part: Part, start: int, line: str) -> list[Entry]:
    days = [one for one in find_dates(line, part.vocabulary) if one.day and one.year]
    if not days or _UNFILLED.search(line):
        return []
    return [Entry(part, start, start + len(line), _readings(days[0], line))]


def _order_of(rows: list[str], readings: list[list[date]]) -> int | None:
    """0 if the month comes first, -1 if the day does: by a number over 12, or by close days."""
    numbers = [(int(a), int(b)) for row in rows for a, b in _SLASHED.findall(row)[:1]]
    if any(max(pair) > 12 for pair in numbers):
        return 0 if any(second > 12 for _, second in numbers) else -1
    spans = {
        order: max(days) - min(days)
        for order in (0, -1)
        if (days := [either[order] for either in readings])
    }
    return min(spans, key=spans.__getitem__) if len(set(spans.values())) > 1 else None


def _fields(part: Part) -> Iterator[Entry]:
    for field in _PAST_FIELD.finditer(part.lower):
        before = part.lower[max(0, field.start() - _CAPTION) : field.start()].rpartition("{")[2]
        after = part.lower[field.end() : field.end() + _CAPTION].partition("}")[0]
        is_awaited = "reported" in field[0] and _NO_VALUE.search(after)
        if is_awaited or _OF_PLANS.search(f"{before} {after}"):
            continue
        if field["seconds"]:
            day = datetime.fromtimestamp(int(field["seconds"]), NEW_YORK).date()
            yield Entry(part, *field.span(), [day])
        text = field["day"] or field["bar"] or ""
        for written in find_dates(text, part.vocabulary):
            if written.year and written.day:
                yield Entry(part, *field.span(), _readings(written, text))


def _readings(written: WrittenDate, text: str) -> list[date]:
    """The month first, and then the day first."""
    year, slashed = written.year or 0, _SLASHED.match(text, written.start)
    if slashed and max(first := int(slashed[1]), second := int(slashed[2])) <= 12:
        return [date(year, first, second), date(year, second, first)]
    return [written.in_year(year)]
