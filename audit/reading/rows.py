"""Rows of figures, however they are set: pipes, tabs, spaces, CSV or JSON."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from audit.reading.dates import find_dates
from audit.reading.periods import find_periods
from audit.reading.text import Part

_LONGEST_ROW = 1200
_CAPTION = 240  # characters before a table that may say what it holds
_LINES_WITH_CELLS = re.compile(
    r"\||\t|\d\)? / [-+($]{0,2}\d|\d\)?,[-(\d]\d*\.\d|\d;[-(\d]|\d[%)mb]? +[-+$( ]{0,4}\d[\d.,]*[%)mb* ]*$",
    re.M,
)
_RULE = re.compile(r"[\s|:=_-]*")
_VALUE = r"[-+(]{0,2}(?:\$ *)?[-(]?\d[\d,.]*(?: ?\))?(?:[mbk%]|bn|mm)?\)?[*ae]?|-{1,3}|n/a"
_VALUE_AT_END = re.compile(rf"(?<!\S)(?:{_VALUE}) *$")
_YEARS = re.compile(r"\s*(?:20\d\d\s*){2,}")
_ENDED = re.compile(r"\w+ (?:months|weeks) end\w+|quarter end\w+|year end\w+")
_OBJECT = re.compile(r"\{[^{}]{10,1200}+\}")
_PAIR = re.compile(
    r"""["']?([^"':,{}\[\]\n]{1,40})["']? ?: *(?:"([^"]{0,200})"|'([^']{0,200})'|([^,{}\n]{1,24}))"""
)
_SERIES = re.compile(
    r"""(?:(?:20\d\d[-/ ]?q?[\d-]{1,5}|q[1-4][ '-]{1,2}(?:fy)?\d{2,4})["']?: ?"?[-$(]{0,2}\d[\d.]*[mb)]?"?[,;]? ?["']?){2,}"""
)


class Cell(NamedTuple):
    header: str  # empty where the column cannot be told
    text: str


class Table(NamedTuple):
    """Rows are cut into cells only when they are wanted."""

    start: int
    caption: str
    header: list[str]
    lines: list[tuple[int, int]]
    separator: str  # "" for spaces, ":" for keys and values

    def cells(self, part: Part, line: tuple[int, int]) -> list[Cell]:
        text = part.folded[slice(*line)]
        if self.separator == ":":
            return [
                Cell(pair[1].strip(), pair[pair.lastindex or 0]) for pair in _PAIR.finditer(text)
            ]
        texts = _split(text, self.separator)
        header = self.header
        if len(header) == len(texts) - 1:  # no heading over the labels
            header = ["", *header]
        if len(header) != len(texts):
            header = [""] * len(texts)
        return list(map(Cell, header, texts))


def _split(line: str, separator: str) -> list[str]:
    if separator:
        return [
            cell.strip(' "')
            for cell in line.strip(" ").removeprefix("|").removesuffix("|").split(separator)
        ]
    values: list[str] = []
    lower, end = line.lower(), len(line)
    while value := _VALUE_AT_END.search(lower, max(0, end - 30), end):
        if re.fullmatch(r"20\d\d *|[\d-]+,? *", value[0]) and re.search(
            r"(?:q\d|\dq|[a-z]{3}\.? \d\d?,|fy|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*) +$",
            lower[max(0, value.start() - 14) : value.start()],
        ):
            break  # the end of "Q2 2026" or "Jul 30, 2026"
        values.append(value[0].strip())
        end = value.start()
    return [line[:end].strip(" .$"), *reversed(values)]


def find_tables(part: Part) -> Iterator[Table]:
    text = part.lower
    yield from _records(part)
    done = 0
    while found := _LINES_WITH_CELLS.search(text, done):
        start = text.rfind("\n", done, found.start()) + 1 or done
        separator = next(
            (mark for mark in ("|", "\t", ";", ",", " / ") if mark in found[0][:5]), ""
        )
        if separator == "," and found[0].count(" "):
            separator = ""
        lines = list(_block(text, start, separator))
        done = (lines[-1][1] if lines else _line_end(text, start)) + 1
        if lines:
            yield _table(part, lines, separator)


def _line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return len(text) if end < 0 else end


def _block(text: str, start: int, separator: str) -> Iterator[tuple[int, int]]:
    """Lines of one table. Between rows set with spaces there may be a few that only hold a label."""
    misses = 0
    while start < len(text):
        end = _line_end(text, start)
        line = text[start:end]
        if end - start > _LONGEST_ROW or (separator in (",", ";") and line.count(" ") > 12):
            return
        if (
            separator in line
            if separator
            else len(line) < 200 and _LINES_WITH_CELLS.search(line) and "|" not in line
        ):
            misses = 0
            if not _RULE.fullmatch(line):
                yield start, end
        elif separator or (misses := misses + 1) > 3 or len(line) > 80:
            return
        start = end + 1


def _table(part: Part, lines: list[tuple[int, int]], separator: str) -> Table:
    text, start = part.folded, lines[0][0]
    caption = text[max(0, start - _CAPTION) : start]
    first = text[slice(*lines[0])]
    above = caption.rstrip().rpartition("\n")[2]
    if separator:
        if not re.search(r"\d\.\d|\d,\d{3}", first):
            return Table(start, caption, _split(first, separator), lines[1:], separator)
        return Table(
            start, caption, _split(above, separator) if separator in above else [], lines, separator
        )
    if header := _periods_in(first, caption, part):
        return Table(start, caption, header, lines[1:], separator)
    header = _periods_in(above, caption, part) or re.split(r" {2,}", above.strip())
    return Table(start, caption, header, lines, separator)


def _periods_in(line: str, caption: str, part: Part) -> list[str]:
    """The columns of a header that is set with spaces."""
    line, caption = line.lower(), caption.lower()
    dates = find_dates(line, part.vocabulary)
    found = find_periods(line, dates, part.vocabulary)
    columns = (
        [line[one.start : one.end + 1] for one in found]
        if len(found) > 1
        else [line[one.start : one.end] for one in dates]
    )
    if _YEARS.fullmatch(line) and (days := find_dates(caption, part.vocabulary)):
        columns = [f"{caption[days[-1].start : days[-1].end]}, {year}" for year in line.split()]
    if len(columns) < 2:
        return []
    lengths = _ENDED.findall(caption[-160:]) if len(found) < 2 else []
    return [
        f"{lengths[index * len(lengths) // len(columns)]} {column}" if lengths else column
        for index, column in enumerate(columns)
    ]


def _records(part: Part) -> Iterator[Table]:
    text = part.lower
    if '":' in text or "':" in text:
        for found in _OBJECT.finditer(text):
            key = text[max(0, found.start() - 40) : found.start()].rpartition("}")[2]
            yield Table(found.start(), key, [], [found.span()], ":")
    if re.search(r"""\d["']?: ?"?[-$(]{0,2}\d+\.""", text):
        for found in _SERIES.finditer(text):
            label = text[max(0, found.start() - 60) : found.start()].rpartition("\n")[2]
            yield Table(
                found.start(),
                label,
                [],
                [(found.start(), min(found.end(), found.start() + _LONGEST_ROW))],
                ":",
            )
