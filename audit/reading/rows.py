"""Rows of figures, however they are set: pipes, tabs, spaces, CSV, JSON, or a cell to a line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from audit.reading.cells import PAIR, PLAIN_VALUE, periods_in, split_cells, with_corner
from audit.reading.sentence import Sentence
from audit.reading.text import Part

_LONGEST_ROW = 1200
_LONGEST_PLAIN_ROW = 200
_CAPTION = 240  # characters before a table that may say what it holds
_PLAIN_ROW = re.compile(
    r"\d(?:[%)mb]? {1,40}[-+$( ]{0,12}\d[\d.,]{0,20}[%)mbx* ]{0,4}$|\$\d|\.\d\d-?\d{1,3}\.\d"
    r"|,\d{4,6},\d)"
)
_ENDS_AS_PROSE = re.compile(r"[\d%)]\. ?$|\b(?:in|for|of) q\d 20\d\d ?$")
_CSV_ROW = re.compile(r"\d([,;]) ?[-(]?\d{1,12}\.\d")
_RULE = re.compile(r"[\s|:=_-]*")
_VALUE_LINE = re.compile(rf"\s*(?:{PLAIN_VALUE})\s*")
_LISTED_VALUE = re.compile(rf"(?!20\d\d$)(?:{PLAIN_VALUE})|[1-4]q\d\d|q[1-4] ?'?\d{{2,4}}")
_LONGEST_CELL = 24
_FIGURE = re.compile(r"\.\d|\d,\d{3}")
_LABEL_AND_FIGURE = re.compile(r"(\D{2,80}) ([-$(]{0,2}\d+[.,][\d.,]+\)?)")
_YEAR = re.compile(r"\b20\d\d\b")
_OBJECT = re.compile(r"\{[^{}]{10,1200}+\}")
_SERIES = re.compile(
    r"""(?:(?:20\d\d[-/ ]?q?[\d-]{1,5}|q[1-4][ '-]{1,2}(?:fy)?\d{2,4})["']?"""
    r""": ?"?[-$(]{0,2}\d[\d.]{0,16}[mb)]?"?[,;]? ?["']?)++"""
)
_MAY_HOLD_SERIES = re.compile(r""": ?"?[-$(]{0,2}\d{1,9}\.\d""")

Line = tuple[int, int]


class Cell(NamedTuple):
    header: str  # empty where the column cannot be told
    text: str


class Table(NamedTuple):
    """Rows are cut into cells only when they are wanted."""

    start: int
    caption: str
    header: list[str]
    lines: list[Line]
    separator: str  # "" for spaces or nothing, ":" for keys and values

    def cells(self, part: Part, line: Line) -> list[Cell]:
        text = part.folded[slice(*line)]
        if self.separator == ":":
            return [
                Cell(pair[1].strip(), pair[pair.lastindex or 0]) for pair in PAIR.finditer(text)
            ]
        texts = split_cells(text, self.separator)
        header = self.header
        if len(texts) == len(header) - 1 and text.rstrip().endswith("|") and text[0] != "|":
            texts.append("")  # the last bar is no border, but opens an empty cell
        if len(texts) == len(header) - 1 and (joined := _LABEL_AND_FIGURE.fullmatch(texts[0])):
            texts[:1] = joined.groups()
        if len(header) == len(texts) - 1:  # no heading over the labels
            header = ["", *header]
        if len(header) != len(texts):
            header = [""] * len(texts)
        return [half for cell in map(Cell, header, texts) for half in _halves(cell)]


def _halves(cell: Cell) -> list[Cell]:
    """ "1.93 / 1.62" under "EPS / Forecast" is two cells."""
    headers, texts = cell.header.split("/"), re.split(r"/|\bvs\b\.?", cell.text)
    if len(headers) == len(texts) == 2:
        both = " ".join(headers)
        named = (both, headers[1]) if "eps" in headers[1].lower() else (headers[0], both)
        return list(map(Cell, named, texts))
    return [cell]


def _separator(line: str) -> str | None:
    """What parts a line's cells, or None if it is no row."""
    if len(line) > _LONGEST_ROW:
        return None
    for mark in "|\t":
        if mark in line.strip(" \t" if mark == "\t" else ""):
            return mark
    if len(line) > _LONGEST_PLAIN_ROW:
        return None
    if line.count(" / ") > 1:
        return " / "
    for mark in ("; ", ", "):
        if line.count(mark) > 1 and _is_list_of_cells(line, mark):
            return mark
    if _VALUE_LINE.fullmatch(line):
        return "\n"
    if (found := _CSV_ROW.search(line)) and line.count(" ") < 12 and line.count(found[1]) > 1:
        return found[1]
    return "" if _PLAIN_ROW.search(line) and not _ENDS_AS_PROSE.search(line) else None


def _is_list_of_cells(line: str, mark: str) -> bool:
    """Short cells, of which several after the first are numbers or name quarters."""
    cells = line.split(mark)
    return (
        not line.endswith(".")
        and all(len(cell) <= _LONGEST_CELL for cell in cells[1:])
        and sum(bool(_LISTED_VALUE.fullmatch(cell)) for cell in cells[1:]) > 1
    )


def may_be_row(sentence: Sentence) -> bool:
    """Quick, and too generous."""
    line = sentence.part.line_at(sentence.start, _LONGEST_ROW)
    is_marked = ":" in sentence.lower or "\n" in sentence.lower
    return is_marked or (line is not None and _separator(line) is not None)


def find_tables(part: Part) -> Iterator[Table]:
    yield from _records(part)
    lines, start = [], 0
    for text in part.lower.split("\n"):
        if not _RULE.fullmatch(text) or text.strip() in ("-", "--"):
            lines.append(((start, start + len(text)), _separator(text)))
        start += len(text) + 1
    index = 0
    while index < len(lines):
        separator = lines[index][1]
        end = index + 1 if separator is None else _end_of_table(lines, index)
        rows = [line for line, own in lines[index:end] if own == separator]
        if separator == "\n":
            yield from _stacked(part, lines, index, end)
        elif separator is not None:
            yield from (_table(part, one, separator) for one in _under_headers(part, rows))
        index = end


def _end_of_table(lines: list[tuple[Line, str | None]], first: int) -> int:
    """Where cells are not marked, a few short lines between rows hold only labels."""
    separator, end = lines[first][1], first + 1
    for index in range(first + 1, len(lines)):
        (start, stop), own = lines[index]
        if own == separator and (separator in ("", "\n") or start - lines[index - 1][0][1] != 2):
            end = index + 1
        elif separator not in ("", "\n") or stop - start > 60 or index - end > 2:
            break
    return end


def _under_headers(part: Part, rows: list[Line]) -> Iterator[list[Line]]:
    """A row that names several periods, after rows of figures, heads a table of its own."""
    first, has_figures = 0, False
    for index, row in enumerate(rows):
        is_of_figures = _FIGURE.search(part.lower, *row) is not None
        if has_figures and not is_of_figures and len(_YEAR.findall(part.lower, *row)) > 1:
            yield rows[first:index]
            first, has_figures = index, False
        has_figures |= is_of_figures
    yield rows[first:]


def _stacked(
    part: Part, lines: list[tuple[Line, str | None]], first: int, end: int
) -> Iterator[Table]:
    """A table with one cell to a line: each label starts a row."""
    rows: list[list[Line]] = []
    for index in range(max(0, first - 1), end):
        line, separator = lines[index]
        if not rows or (separator != "\n" and lines[index - 1][1] == "\n"):
            rows.append([])
        rows[-1].append(line)
    width = len(rows[-1])
    if len(rows) > 1 and width > 2:
        top = max(0, first - 1 - (width - len(rows[0])))
        start = lines[top][0][0]
        header = [part.folded[slice(*line)] for line, _ in lines[max(0, top - width) : top]]
        spans = [(start if row is rows[0] else row[0][0], row[-1][1]) for row in rows]
        spans = [(low, min(high, low + _LONGEST_ROW)) for low, high in spans]
        yield Table(start, part.folded[max(0, start - _CAPTION) : start], header, spans, "\n")


def _table(part: Part, lines: list[Line], separator: str) -> Table:
    text, start = part.folded, lines[0][0]
    caption = text[max(0, start - _CAPTION) : start]
    first = text[slice(*lines[0])]
    above = caption.rstrip().rpartition("\n")[2]
    if separator:
        if not _FIGURE.search(first) and not (separator in above and separator in ("; ", ", ")):
            return Table(
                start, caption, with_corner(split_cells(first, separator)), lines[1:], separator
            )
        header = split_cells(above, separator) if separator in above else []
        return Table(start, caption, header, lines, separator)
    if header := periods_in(first, caption, part.vocabulary):
        return Table(start, caption, header, lines[1:], separator)
    header = periods_in(above, caption, part.vocabulary) or re.split(r" {2,}", above.strip())
    return Table(start, caption, header, lines, separator)


def _records(part: Part) -> Iterator[Table]:
    """JSON objects, and series such as ``"2026-06": 0.17``."""
    text = part.lower
    if '":' in text or "':" in text:
        for found in _OBJECT.finditer(text):
            key = text[max(0, found.start() - 40) : found.start()].rpartition("}")[2]
            yield Table(found.start(), key, [], [found.span()], ":")
    if _MAY_HOLD_SERIES.search(text):
        for found in _SERIES.finditer(text):
            label = text[max(0, found.start() - 60) : found.start()].rpartition("\n")[2]
            end = min(found.end(), found.start() + _LONGEST_ROW)
            if found[0].count(":") > 1 or text[end : end + 1] in ("", "\n", "}"):
                yield Table(found.start(), label, [], [(found.start(), end)], ":")
