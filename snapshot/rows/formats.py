"""JSONL, JSON, CSV and xlsx files as rows. The format is told by content, not by name."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time, timedelta
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from snapshot.errors import InputError, LimitError
from snapshot.files import DAMAGED_COMPRESSION, BrokenLine, json_lines, open_binary, parse_json
from snapshot.limits import MAX_TABLE_BYTES, MIB
from snapshot.rows.row import UNCOMPUTED, Row, Sheet, column_key

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_LINES = 50
_FORMATS = "Save it as CSV, JSONL, JSON or xlsx."
_COMMENT = re.compile(r"```|#(?!\d|[A-Z/0]+[!?]$|N/A$)")  # but not row #1, or a formula's #REF!
_JSON_COMMENT = re.compile(r"^[ \t]*(?:```|#|//)[^\r\n]*", re.MULTILINE)
_JSON_START = re.compile(r'\s*(?:\{|\[\s*[\[\]{"\d])')  # a title may start with "[Draft]"

_Grid = Iterable[tuple[int, Sequence[Any]]]


class _Header(NamedTuple):
    line: int
    names: list[str]
    title: str  # whatever stands above it


def read_rows(path: Path, required: Sequence[str] = ("case_id",)) -> list[Row]:
    """Read a table. The header is the first line that has the first ``required`` column."""
    path = Path(path)
    data = _read_within_limit(path)
    if data.startswith(b"PK\x03\x04"):
        rows = _workbook_rows(path, data, required[0])
    elif _JSON_START.match(bare := _JSON_COMMENT.sub("", text := _decode(path, data))):
        rows = _json_rows(path, bare, required[0])
    else:
        rows = _separated_rows(path, text, required[0])
    for row in rows:
        if missing := [column for column in required if not row.has(column)]:
            found = ", ".join(row.cells)[:200]
            raise row.error(f"there is no {' or '.join(missing)} among: {found}. Add or rename it.")
    return rows


def _too_large(path: Path) -> LimitError:
    limit = MAX_TABLE_BYTES // MIB
    return LimitError(f"a table may hold {limit} MiB at most. Is this the right file?", path)


def _read_within_limit(path: Path) -> bytes:
    try:
        with open_binary(path) as stream:
            data = stream.read(MAX_TABLE_BYTES + 1)
    except DAMAGED_COMPRESSION:
        raise InputError("the compressed file is damaged. Copy it again.", path) from None
    if len(data) > MAX_TABLE_BYTES:
        raise _too_large(path)
    if not data.strip():
        raise InputError("the file is empty. It needs a header and at least one row.", path)
    return data


def _decode(path: Path, data: bytes) -> str:
    from bs4 import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"this is not a text file. {_FORMATS}", path)
    return text


def _json_rows(path: Path, text: str, key: str) -> list[Row]:
    sheet = Sheet(path)
    for line, record in _json_records(path, text, key):
        if isinstance(record, BrokenLine):
            raise InputError(f"{record.reason}. Write one JSON object a line.", path, line)
        if not isinstance(record, dict):
            raise InputError(f'expected an object such as {{"{key}": ...}}.', path, line)
        if record:
            _refuse_repeated_columns(path, line, list(record))
            sheet.rows.append(Row(sheet, line, record))
    return sheet.rows


def _json_records(path: Path, text: str, key: str) -> Iterable[tuple[int | None, Any]]:
    try:
        document = parse_json(text)
    except ValueError as error:
        first_line = text.lstrip().splitlines()[0].strip()
        if isinstance(error, json.JSONDecodeError) and (
            first_line == "{" or first_line.startswith("[")
        ):
            raise InputError(f"not valid JSON ({error.msg}).", path, error.lineno) from None
        return json_lines(io.BytesIO(text.replace("\r\n", "\n").replace("\r", "\n").encode()))
    if isinstance(document, list):
        return ((None, record) for record in document)
    if column_key(key) not in map(column_key, document):
        lists = [value for value in document.values() if isinstance(value, list)]
        if len(lists) == 1:  # {"cases": [...]}
            return ((None, record) for record in lists[0])
        if all(isinstance(value, dict) for value in document.values()):  # {"ID": {...}}
            return ((None, {key: name, **record}) for name, record in document.items())
    return [(1, document)]


def _separated_rows(path: Path, text: str, key: str) -> list[Row]:
    for separator in _SEPARATORS:
        grid = _csv_lines(path, text, separator)
        if header := _find_header(grid, key, least_columns=1 if separator == "|" else 2):
            sheet = Sheet(path, None if separator == ";" else ".")
            return _grid_rows(sheet, header, _csv_lines(path, text, separator, header.line))
    raise _no_header(path, key)


def _csv_lines(
    path: Path, text: str, separator: str, header_line: int = 0
) -> Iterator[tuple[int, list[str]]]:
    """The records, or with ``header_line`` those below it."""
    csv.field_size_limit(MAX_TABLE_BYTES)  # a cell may hold a whole page
    lines = io.StringIO(text, newline="").readlines()
    parse = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    reader, line = parse(lines), 1
    try:
        for cells in reader:
            if 0 < header_line < line < reader.line_num:
                # A stray quote swallows the rows below it, and only strict parsing tells.
                next(parse(lines[line - 1 : reader.line_num], strict=True))
            if line > header_line:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{error}. Look for a quote that is not closed.", path, line) from None


def _workbook_rows(path: Path, data: bytes, key: str) -> list[Row]:
    tables = {}
    for title, lines in _worksheets(path, data).items():
        grid = enumerate(lines, start=1)
        if header := _find_header(grid, key, least_columns=1):
            tables[title] = _grid_rows(Sheet(path), header, grid)
    if len(tables) > 1:
        names = " and ".join(tables)
        raise InputError(f"the sheets {names} each have a {key} column. Keep one a file.", path)
    if not tables:
        raise _no_header(path, key)
    return next(iter(tables.values()))


def _worksheets(path: Path, data: bytes) -> dict[str, list[list[Any]]]:
    from openpyxl import load_workbook

    try:
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if size <= MAX_TABLE_BYTES:
            with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
                results, formulas = (
                    load_workbook(io.BytesIO(data), read_only=True, data_only=computed)
                    for computed in (True, False)
                )
                for sheet in (*results, *formulas):
                    sheet.reset_dimensions()  # often stored wrong
                return {
                    sheet.title: [
                        list(map(_plain, cells, typed))
                        for cells, typed in zip(sheet, formulas[sheet.title], strict=True)
                    ]
                    for sheet in results
                }
    except Exception:  # openpyxl lets through whatever its XML and ZIP readers raise
        raise InputError(f"this ZIP file is not an xlsx workbook. {_FORMATS}", path) from None
    raise _too_large(path)


def _plain(cell: Any, typed: Any) -> Any:
    if cell.value is None and cell.data_type == "n" and typed.data_type == "f":
        return UNCOMPUTED  # as scripts write formulas; it must not pass for an empty cell
    return str(cell.value) if isinstance(cell.value, date | time | timedelta) else cell.value


def _find_header(grid: _Grid, key: str, least_columns: int) -> _Header | None:
    above: list[str] = []
    for line, cells in grid:
        headers = ["" if cell is None else str(cell).strip() for cell in cells]
        if len(headers) >= least_columns and column_key(key) in map(column_key, headers):
            return _Header(line, headers, " ".join(above))
        above += filter(None, headers)
        if line >= _HEADER_WITHIN_LINES:
            break
    return None


def _no_header(path: Path, key: str) -> InputError:
    return InputError(f"no header with a {key} column was found. Add one above the rows.", path, 1)


def _refuse_repeated_columns(path: Path, line: int | None, headers: list[str]) -> None:
    seen: set[str] = set()
    for header in filter(column_key, headers):
        if column_key(header) in seen:
            raise InputError(f"the column {header} appears twice. Keep one.", path, line)
        seen.add(column_key(header))


def _grid_rows(sheet: Sheet, header: _Header, grid: _Grid) -> list[Row]:
    header_line, headers, sheet.title = header
    _refuse_repeated_columns(sheet.path, header_line, headers)
    width = max(index for index, name in enumerate(headers) if name) + 1
    may_comment = column_key(headers[0]) not in ("text", "title")  # Markdown starts with # too
    for line, cells in grid:
        texts = ["" if cell is None else str(cell).strip() for cell in cells]
        is_blank = not any(texts) or (may_comment and _COMMENT.match(texts[0]))
        if is_blank or texts[:width] == headers[:width]:
            continue
        if any(texts[width:]):
            raise InputError(
                f"this row has more cells than the header's {width}. "
                "Put quotes around a value that holds the separator.",
                sheet.path,
                line,
            )
        padded = [*cells, *[None] * width]
        named = {name: cell for name, cell in zip(headers, padded, strict=False) if name}
        sheet.rows.append(Row(sheet, line, named))
    return sheet.rows
