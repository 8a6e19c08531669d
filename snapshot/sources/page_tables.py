"""Pages saved as one table: CSV, xlsx or a JSON array."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from snapshot.errors import InputError
from snapshot.rows import read_rows
from snapshot.sources.pages import is_page, plain_fields
from snapshot.times import day_comes_first, read_time


def read_page_table(path: Path) -> list[tuple[str, dict[str, Any]]]:
    """Each page after its place, such as "line 2". Raises InputError if it is no such table."""
    problems = []
    for url_column in ("url", "source_url"):
        try:
            rows = read_rows(path, [url_column])
        except InputError as error:
            problems.append(error)
            continue
        if any(is_page(row.cells) for row in rows):
            places = (f"line {r.line}" if r.line else f"item {n}" for n, r in enumerate(rows, 1))
            return list(zip(places, _with_iso_dates([row.cells for row in rows]), strict=True))
        lack = "there is no text or html column" if rows else "there are no rows"
        problems.append(InputError(lack, path))
    raise problems[0]


def _with_iso_dates(records: Sequence[Mapping[Any, Any]]) -> list[dict[str, Any]]:
    """The rows of one table, with a date such as 03/04/2026 read as the rest of its column is."""
    rows = [plain_fields(record) for record in records]
    for column in ("published_at", "captured_at"):
        orders = {day_comes_first(str(row.get(column))) for row in rows} - {None}
        for row in rows if len(orders) == 1 else ():
            with suppress(ValueError):
                first, last = read_time(str(row.get(column)), day_first=True in orders)
                if first.date() == last.date():
                    row[column] = (first if first == last else first.date()).isoformat()
    return rows
