"""Cases as they stand while a benchmark is being built: a cutoff may be missing or zoneless."""

from collections.abc import Collection
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import NamedTuple, Self

from snapshot.cases import Case, case_from_row, case_id_of, respeller
from snapshot.errors import InputError
from snapshot.rows import Row, read_rows
from snapshot.times import NEW_YORK, iso


class Span(NamedTuple):
    """The first and last instant that a cell can mean."""

    first: datetime
    last: datetime

    @classmethod
    def of_day(cls, day: date) -> Self:
        return cls(*(datetime.combine(day, edge, NEW_YORK) for edge in (time.min, time.max)))

    @property
    def is_exact(self) -> bool:
        return self.first == self.last

    def __str__(self) -> str:
        return self.first.isoformat() if self.is_exact else self.first.date().isoformat()


def span_in(row: Row, *columns: str) -> Span | None:
    """The first of these cells that is filled. Without a zone it means its whole New York day."""
    for column in columns:
        try:
            if moment := row.instant(column):
                return Span(moment, moment)
        except InputError:
            if day := row.day(column):
                return Span.of_day(day)
    return None


def load_drafts(path: Path) -> dict[str, Row]:
    """The row of each case in a file of cases or tasks. Only ``case_id`` is needed."""
    drafts: dict[str, Row] = {}
    for row in read_rows(path):
        case_id = case_id_of(row)
        if drafts.setdefault(case_id, row).cells != row.cells:
            raise row.error(f"{case_id} appears twice with different fields. Keep one row.")
    if not drafts:
        raise InputError("there are no cases in it. Add a row for each.", path)
    return drafts


def rows_by_case(path: Path, case_ids: Collection[str]) -> dict[str, Row]:
    """The rows of a second file about the same cases, for columns that its loader drops."""
    respell = respeller(case_ids)
    return {respell(case_id_of(row)): row for row in read_rows(path)}


def case_for_sec(row: Row) -> Case:
    """A case to look up at SEC, which needs no cutoff: the present stands in for it."""
    return case_from_row(row, cutoff_iso=iso(datetime.now(UTC)))
