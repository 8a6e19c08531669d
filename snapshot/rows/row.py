"""One row of a user's table, with cells read by what they should hold."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeVar

from snapshot.errors import InputError
from snapshot.rows.amounts import SCALES, decimal_mark_shown, parse_amount
from snapshot.times import day_comes_first, parse_instant, read_time

_Habit = TypeVar("_Habit")

UNCOMPUTED = "=(a formula that was never computed)"

_NO_VALUE = frozenset(("", "-", "–", "—", "--", "n/a", "#n/a", "na", "nan", "null", "none"))
_HEADER_UNIT = re.compile(
    r"[(\[]([^()\[\]]{0,40})[)\]]\s*$"  # Revenue ($M)
    r"|[ _,]((?:us\$|\$|usd)[ _]?\w{0,10}|(?:in[ _])?(?:thousands|[mb]illions))$"  # revenue_usd_m
)
_CURRENCY_WORDS = frozenset(("usd", "us", "in", "dollars", "of"))
_SPREADSHEET_DAY_ZERO = date(1899, 12, 30)


@lru_cache(maxsize=1024)
def _split_header(header: str) -> tuple[str, int | Decimal]:
    name, unit = header.casefold(), 1
    if bracket := _HEADER_UNIT.search(name):
        words = [word for word in re.findall(r"[^\W_]+", bracket[0]) if word not in _CURRENCY_WORDS]
        if len(words) <= 1 and all(word in SCALES for word in words):
            return re.sub(r"[\W_]", "", name[: bracket.start()]), SCALES[words[0]] if words else 1
    return re.sub(r"[\W_]", "", name), unit


def column_key(header: str) -> str:
    """What a header means, whatever its case, spacing or unit.

    >>> column_key("Case ID") == column_key("case_id"), column_key("Revenue ($M)")
    (True, 'revenue')
    """
    return _split_header(header)[0]


@dataclass(eq=False)
class Sheet:
    """The rows of one file. An ambiguous cell is read the way that the others were written."""

    path: Path
    usual_mark: str | None = "."  # of this file format, where no cell shows it
    rows: list["Row"] = field(default_factory=list, repr=False)
    title: str = ""  # what stands above the header

    def _habits(self, shown_by: Callable[[str], _Habit | None]) -> set[_Habit]:
        cells = (cell for row in self.rows for cell in row.cells.values() if isinstance(cell, str))
        return {habit for cell in cells if (habit := shown_by(cell)) is not None}

    @cached_property
    def decimal_marks(self) -> set[str]:
        return self._habits(decimal_mark_shown)

    @cached_property
    def day_first(self) -> bool | None:
        orders = self._habits(day_comes_first)
        return orders.pop() if len(orders) == 1 else None


@dataclass(eq=False)
class Row:
    """Each reader takes a column's name, and gives None where the cell is absent or empty."""

    sheet: Sheet
    line: int | None
    cells: dict[str, Any]  # by header, as written

    @cached_property
    def _headers(self) -> dict[str, str]:
        return {column_key(header): header for header in self.cells}

    def has(self, column: str) -> bool:
        return column_key(column) in self._headers

    def error(self, message: str) -> InputError:
        return InputError(message, self.sheet.path, self.line)

    def raw(self, column: str) -> Any:
        """The cell as the file holds it; in JSON that may be a list or an object."""
        header = self._headers.get(column_key(column))
        return None if header is None else self.cells[header]

    def nested(self, cells: dict[str, Any]) -> "Row":
        """An object inside this row, such as one quarter of a task's history."""
        return Row(self.sheet, self.line, cells)

    def unit(self, column: str) -> int | Decimal:
        """What the column's header multiplies its numbers by: a million for "Revenue ($M)"."""
        return _split_header(self._headers.get(column_key(column), ""))[1]

    def text(self, column: str) -> str | None:
        cell = self.raw(column)
        if cell is UNCOMPUTED:
            raise self.error(f"{column} is a formula with no result. Save the file from Excel.")
        if isinstance(cell, list | dict):
            raise self.error(f"{column} holds a list or an object. Give a single value.")
        return None if cell is None else str(cell).strip() or None

    def filled(self, column: str) -> str | None:
        """Like ``text``, but a placeholder such as "n/a" is empty too."""
        text = self.text(column)
        return None if text is None or text.casefold() in _NO_VALUE else text

    @contextmanager
    def _reading(self, column: str, example: str) -> Iterator[None]:
        try:
            yield
        except (ValueError, ArithmeticError) as cause:
            cell = str(self.raw(column))[:60]
            raise self.error(
                f"cannot read {column} '{cell}': {cause}. Write it like {example}."
            ) from None

    def number(self, column: str) -> float | None:
        if (text := self.filled(column)) is None:
            return None
        cell, unit = self.raw(column), self.unit(column)
        with self._reading(column, "-0.42 or 4655000000"):
            if isinstance(cell, str | bool):
                return parse_amount(text, self._decimal_mark(text), unit)
            if not math.isfinite(cell):
                raise ValueError("it is not a finite number")
            return float(Decimal(text) * unit)

    def _decimal_mark(self, text: str) -> str | None:
        if marks := self.sheet.decimal_marks:
            return next(iter(marks)) if len(marks) == 1 else None
        return self.sheet.usual_mark if "," not in text else None

    def day(self, column: str) -> date | None:
        if (text := self.filled(column)) is None:
            return None
        if re.fullmatch(r"[3-6]\d{4}(\.0)?", text):  # a date cell that lost its format
            return _SPREADSHEET_DAY_ZERO + timedelta(days=float(text))
        with self._reading(column, "2026-06-30"):
            first, last = read_time(text, self.sheet.day_first)
            if first.date() != last.date():
                raise ValueError("it lacks the day")
            return first.date()

    def instant(self, column: str) -> datetime | None:
        if (text := self.filled(column)) is None:
            return None
        with self._reading(column, "2026-08-03T16:00:00-04:00"):
            return parse_instant(text, self.sheet.day_first)
