"""Rows of figures, however they are set: pipes, tabs, spaces, CSV, JSON, or a cell to a line."""

import re
from collections.abc import Iterator

from audit.reading.cells import PLAIN_VALUE, periods_in, split_cells, with_corner, with_years
from audit.reading.records import find_records
from audit.reading.sentence import Sentence
from audit.reading.table import CAPTION, LONGEST_ROW, Line, Table
from audit.reading.text import Part

_LONGEST_PLAIN_ROW = 200
_PLAIN_ROW = re.compile(
    r"\d(?:[%)mbae]? {1,40}[-+$( ]{0,12}\d[\d.,]{0,20}[%)mbxae* ]{0,4}$|\$\d|\.\d\d-?\d{1,3}\.\d"
    r"|,\d{4,6},\d)"
)
_ENDS_AS_PROSE = re.compile(r"[\d%)]\. ?$|\b(?:in|for|of) q\d 20\d\d ?$")
_CSV_ROW = re.compile(r"\d([,;]) ?[-(]?\d{1,12}\.\d")
_RULE = re.compile(r"[\s|:=_-]*")
_VALUE_LINE = re.compile(rf"\s*(?:{PLAIN_VALUE})\s*")
_LISTED_VALUE = re.compile(rf"(?!20\d\d$)(?:{PLAIN_VALUE})|[1-4]q\d\d|q[1-4] ?'?\d{{2,4}}")
_LONGEST_CELL = 24
_FIGURE = re.compile(r"\.\d|\d,\d{3}|\$[1-9]")
_ROW_OF_ENDS = re.compile(r"[| *]{0,4}(?:period|quarter) end(?:ed|ing| date)?\b")
_YEAR = re.compile(r"\b20\d\d\b")


def _separator(line: str) -> str | None:
    """What parts a line's cells, or None if it is no row."""
    if len(line) > LONGEST_ROW:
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
    line = sentence.part.line_at(sentence.start, LONGEST_ROW)
    is_marked = ":" in sentence.lower or "\n" in sentence.lower
    return is_marked or (line is not None and _separator(line) is not None)


def find_tables(part: Part) -> Iterator[Table]:
    yield from find_records(part)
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
        spans = [(low, min(high, low + LONGEST_ROW)) for low, high in spans]
        yield Table(start, part.folded[max(0, start - CAPTION) : start], header, spans, "\n")


def _table(part: Part, lines: list[Line], separator: str) -> Table:
    text, start = part.folded, lines[0][0]
    caption = text[max(0, start - CAPTION) : start]
    first = text[slice(*lines[0])]
    above = caption.rstrip().rpartition("\n")[2]
    if separator:
        if not _FIGURE.search(first) and not (separator in above and separator in ("; ", ", ")):
            header = with_years(with_corner(split_cells(first, separator)))
            return _with_ends(part, Table(start, caption, header, lines[1:], separator))
        header = split_cells(above, separator) if separator in above else []
        return Table(start, caption, header, lines, separator)
    if header := periods_in(first, caption, part.vocabulary):
        return Table(start, caption, header, lines[1:], separator)
    header = periods_in(above, caption, part.vocabulary) or re.split(r" {2,}", above.strip())
    if len(header) == 1 and len(above.split()) == len(split_cells(first, "")) and above.istitle():
        header = above.split()
    return Table(start, caption, header, lines, separator)


def _with_ends(part: Part, table: Table) -> Table:
    """A row of end dates, under the names of the quarters, is part of the header."""
    if not (table.lines and _ROW_OF_ENDS.match(part.lower, table.lines[0][0])):
        return table
    corner, *ends = table.cells(part, table.lines[0])
    if not all(cell.header for cell in ends):
        return table
    header = [corner.header, *(f"{cell.header} ended {cell.text}" for cell in ends)]
    return table._replace(header=header, lines=table.lines[1:])
