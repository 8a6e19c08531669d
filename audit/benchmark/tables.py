"""Filling gaps in a user's table, and writing it out with all their rows and columns."""

import json
import re
import shutil
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from audit.answers import SPELLINGS
from snapshot.errors import InputError
from snapshot.files import write_csv, write_jsonl, write_text
from snapshot.rows import Row
from snapshot.rows.row import Sheet, column_key

_SUFFIXES = (".csv", ".jsonl", ".json")
_HARMLESS = re.compile(r"-+|[-+]\$?[\d.,]{1,30} ?[%a-zA-Z]{0,8}")


@dataclass(frozen=True)
class _AsTyped:
    """Text such as "-0.42", which the CSV writer would otherwise quote as a formula."""

    text: str

    def __str__(self) -> str:
        return self.text


class UserTable:
    """One row a case, bound for ``path``. A column keeps the header that it first came with."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in _SUFFIXES:
            raise InputError(f"end the name in one of: {', '.join(_SUFFIXES)}.", path)
        self.path = path
        self._headers: dict[str, str] = {}
        self._rows: dict[str, dict[str, Any]] = {}

    def has(self, column: str) -> bool:
        return column_key(column) in self._headers

    def add_column(self, column: str) -> None:
        self._header(column)

    def rows(self) -> dict[str, Row]:
        """A copy of the rows as they stand, to read cells from."""
        sheet = Sheet(self.path)
        sheet.rows = [Row(sheet, None, dict(cells)) for cells in self._rows.values()]
        return dict(zip(self._rows, sheet.rows, strict=True))

    def absorb(self, case_id: str, row: Row) -> None:
        """Add a row of the user's. Where the case has a value already, they must agree."""
        cells = self._rows.setdefault(case_id, {})
        for written, cell in row.cells.items():
            header = self._header(self._spelling(written, row))
            number = _number(row, written)
            # Our own numbers have a decimal point, and a file must not mix the two marks.
            respelt = row.sheet.decimal_marks == {","} and re.search("[.,]", str(cell))
            if number is not None and (respelt or self._unit(header) != row.unit(written)):
                cell = self._in_unit(header, number)
            if cells.get(header) in (None, ""):
                cells[header] = cell
            elif cell not in (None, "") and not self._same(header, cells[header], cell):
                raise row.error(
                    f"{header} of {case_id} is '{cell}' here, but '{cells[header]}' in "
                    f"{self.path}. Make them agree, or write to another file."
                )

    def put(self, case_id: str, column: str, value: str | float | None) -> None:
        """Set a cell. Dollars are scaled to a unit in the header, such as "Revenue ($M)"."""
        header = self._header(column)
        cells = self._rows.setdefault(case_id, {self._header("case_id"): case_id})
        cells[header] = self._in_unit(header, value) if isinstance(value, float | int) else value

    def write(self) -> None:
        rows = list(self._rows.values())
        match self.path.suffix.lower():
            case ".jsonl":
                write_jsonl(self.path, rows)
            case ".json":
                write_text(self.path, json.dumps(rows, indent=2) + "\n")
            case _:
                headers = list(self._headers.values())
                write_csv(
                    self.path, headers, ([_csv_cell(r.get(h)) for h in headers] for r in rows)
                )

    def keep_original(self) -> Path:
        """Copy the file aside, with the title rows and comments that a table has no place for."""
        copy = self.path.with_name(f"{self.path.name}.orig")
        if not copy.exists():
            shutil.copy2(self.path, copy)
        return copy

    def _header(self, column: str) -> str:
        return self._headers.setdefault(column_key(column) or column, column)

    def _spelling(self, column: str, row: Row) -> str:
        """The name under which the table has this figure already: eps for actual_eps."""
        names = next(
            (n for n in SPELLINGS.values() if column_key(column) in map(column_key, n)), ()
        )
        return next((name for name in names if self.has(name) and not row.has(name)), column)

    def _read(self, header: str, cell: Any) -> float | None:
        return _number(Row(Sheet(self.path), None, {header: cell}), header)

    def _unit(self, header: str) -> int | Decimal:
        return Row(Sheet(self.path), None, {header: None}).unit(header)

    def _in_unit(self, header: str, dollars: float) -> float:
        value = float(Decimal(str(dollars)) / self._unit(header))
        return int(value) if value.is_integer() else value

    def _same(self, header: str, one: Any, other: Any) -> bool:
        texts = {str(_csv_cell(cell)).strip().removeprefix("'").casefold() for cell in (one, other)}
        number = self._read(header, one)
        return len(texts) == 1 or (number is not None and number == self._read(header, other))


def _number(row: Row, column: str) -> float | None:
    try:
        return row.number(column)
    except InputError:
        return None


def _csv_cell(cell: Any) -> object:
    if isinstance(cell, list) and cell and all(isinstance(name, str) for name in cell):
        return "; ".join(cell)  # as aliases are typed
    if isinstance(cell, list | dict):
        return json.dumps(cell)
    return _AsTyped(cell) if isinstance(cell, str) and _HARMLESS.fullmatch(cell) else cell
