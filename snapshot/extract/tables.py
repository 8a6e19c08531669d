"""Render a table as Markdown rows that keep each figure with its label and its whole header."""

from collections.abc import Iterable, Iterator

from snapshot.extract.cells import (
    Cell,
    Placed,
    is_figure,
    is_year,
    names_period,
    names_units,
    place,
)

__all__ = ["Cell", "render_table"]

Row = list[Placed]
Span = tuple[int, int]

_MOST_COLUMNS = 60
_MOST_HEADER_ROWS = 12
_LONGEST_HEADER = 300


def render_table(cells: list[list[Cell]]) -> str:
    rows = place(cells)
    if rows is None:
        return "\n".join(_pipe_row(cell.text for cell in row if cell.text) for row in cells if row)
    if _is_prose(rows):
        return "\n".join(" ".join(cell.text for cell in row) for row in rows)
    label_edge = min(row[0].end for row in rows if len(row) > 1)
    if not any(row[0].start < label_edge and not is_figure(row[0].text) for row in rows):
        label_edge = 0
    return "\n\n".join(_render_part(*part) for part in _parts(rows, label_edge))


def _is_prose(rows: list[Row]) -> bool:
    """Filings set bullets, footnotes and centred titles as tables."""

    def is_marked_paragraph(row: Row) -> bool:
        mark = row[0].text
        is_mark = len(mark) == 1 or (len(mark) <= 4 and mark[-1] in ".)*")
        return len(row) == 2 and is_mark and not is_figure(row[1].text)

    return all(len(row) == 1 or is_marked_paragraph(row) for row in rows)


def _parts(rows: list[Row], label_edge: int) -> Iterator[tuple[list[Row], list[Row]]]:
    """Split into (header, body) wherever a new header starts, as when a year follows a quarter."""
    start = 0
    while start < len(rows):
        body = start + _header_length(rows[start : start + _MOST_HEADER_ROWS], label_edge)
        end = body + 1
        while end < len(rows) and not _restarts_header(rows[end], label_edge):
            end += 1
        yield rows[start:body], rows[body:end]
        start = end


def _values(row: Row, label_edge: int) -> Row:
    return [cell for cell in row if cell.start >= label_edge]


def _has_figure(row: Row, label_edge: int) -> bool:
    return any(is_figure(cell.text) for cell in _values(row, label_edge))


def _header_length(rows: list[Row], label_edge: int) -> int:
    length = 0
    for number, row in enumerate(rows):
        values = _values(row, label_edge)
        if values and all(cell.is_heading for cell in row):
            length = number + 1
        elif _has_figure(row, label_edge):
            return length
        elif values:
            if length and _starts_body(row, values, rows[length - 1], label_edge):
                return length
            length = number + 1
        elif row[0].end > label_edge + 1 and names_period(row[0].text) and not length:
            length = number + 1
    # No figures follow, so this is a table of words, with at most one row of headings.
    marked = [number for number, row in enumerate(rows) if all(cell.is_heading for cell in row)]
    return marked[-1] + 1 if marked else int(len(rows) > 1 and len(rows[0]) > 2)


def _starts_body(row: Row, values: Row, above: Row, label_edge: int) -> bool:
    """Whether a row without figures is data, such as a quarter not yet reported."""
    is_labelled = len(values) < len(row)
    is_dated = all(names_period(cell.text) for cell in values)
    if above[-1].is_heading:
        return is_labelled or not is_dated
    is_complete_above = len(above) >= len(row) and above[0].start < label_edge
    # "Year ends | 12/31/2025" over "Last quarter | 6/30/2026" are two fields, and no header.
    is_field = len(above) == 2 and _has_year(above[1].text) and _has_year(values[0].text)
    return is_labelled and is_complete_above and (is_field or not is_dated)


def _has_year(text: str) -> bool:
    return any(map(is_year, text.replace("/", " ").replace("-", " ").split()))


def _restarts_header(row: Row, label_edge: int) -> bool:
    values = _values(row, label_edge)
    if not values or _has_figure(row, label_edge):
        return False
    if len(values) == len(row) or names_units(row[0].text):
        return any(names_period(cell.text) for cell in values)
    if all(cell.is_heading for cell in row):
        return True
    return len(values) > 1 and all(
        is_year(cell.text) or "ended" in cell.text.lower() for cell in values
    )


def _render_part(header: list[Row], body: list[Row]) -> str:
    columns = _columns(body)
    if len(columns) > _MOST_COLUMNS or not body:
        return "\n".join(_pipe_row(cell.text for cell in row) for row in header + body)
    columns, header_columns = _fit_header(header, columns)
    above, headings = _headings(header, header_columns)
    lines = [*above, _pipe_row(headings), _pipe_row(["---"] * len(columns))]
    for row in body:
        texts = [""] * len(columns)
        for cell in row:
            index = _covered(cell, columns)[0]
            texts[index] = f"{texts[index]} {cell.text}".lstrip()
        lines.append(_pipe_row(texts))
    return "\n".join(lines)


def _columns(body: list[Row]) -> list[Span]:
    """Merge the grid's columns into the ones that a reader sees, narrowest cells first."""
    rows = [row for row in body if len(row) > 1] or body
    spans = {(cell.start, cell.end) for row in rows for cell in row}
    columns: list[Span] = []
    for start, end in sorted(spans, key=lambda span: (span[1] - span[0], span)):
        touched = [column for column in columns if column[0] < end and start < column[1]]
        if len(touched) == 1:
            columns.remove(touched[0])
            start, end = min(start, touched[0][0]), max(end, touched[0][1])
        if len(touched) <= 1:
            columns.append((start, end))
        if len(columns) > _MOST_COLUMNS:
            break
    return sorted(columns)


def _fit_header(header: list[Row], columns: list[Span]) -> tuple[list[Span], list[Span]]:
    """The body's columns, and where each stands in the header rows."""
    lowest = next((row for row in reversed(header) if len(row) > 1), [])
    spans = [(cell.start, cell.end) for cell in lowest if cell.start >= columns[0][1]]
    if spans and len(spans) == len(columns) - 1 and not _has_empty_column(spans, columns):
        # One heading for each column, even if the header ignores the body's "$" cells.
        return columns, [columns[0], *spans]
    empty = [
        (cell.start, cell.end)
        for cell in lowest[:_MOST_COLUMNS]
        if not any(start < cell.end and cell.start < end for start, end in columns)
    ]
    columns = sorted(columns + empty)
    return columns, columns


def _has_empty_column(spans: list[Span], columns: list[Span]) -> bool:
    """Whether the header reaches past the body, so that its last column is simply unfilled."""
    return spans[-1][0] >= columns[-1][1] + 2


def _headings(header: list[Row], columns: list[Span]) -> tuple[list[str], list[str]]:
    """Lines to keep above the table (titles and units), and each column's whole heading."""
    above: list[str] = []
    stacks: list[list[str]] = [[] for _ in columns]
    for row in header:
        for cell in row:
            covered = _covered(cell, columns)
            is_dated = names_period(cell.text) and len(covered) > 1
            is_units = names_units(cell.text) and not is_dated
            is_title = len(row) == 1 and covered[0] == 0 and not is_dated
            is_note = len(cell.text) > _LONGEST_HEADER and len(covered) > 1
            if is_title or is_note or (is_units and (len(row) == 1 or covered == [0])):
                above.append(cell.text)
            else:
                for index in covered[1:] if is_dated and covered[0] == 0 else covered:
                    stacks[index].append(cell.text)
    headings = [" ".join(stack) for stack in stacks]
    # "Three months ended March 31," often stands over the labels, beside bare years.
    if "ended" in headings[0].lower() and len(headings[0]) < _LONGEST_HEADER:
        headings = [f"{headings[0]} {text}" if is_year(text) else text for text in headings]
    return above, headings


def _covered(cell: Placed, columns: list[Span]) -> list[int]:
    """The columns under a cell, or else the nearest, preferring the one to its right."""
    covered = [i for i, (start, end) in enumerate(columns) if start < cell.end and cell.start < end]
    if covered:
        return covered
    gaps = [max(start - cell.end, cell.start - end + 0.5) for start, end in columns]
    return [gaps.index(min(gaps))]


def _pipe_row(texts: Iterable[str]) -> str:
    return "| " + " | ".join(text.replace("|", "¦") for text in texts) + " |"
