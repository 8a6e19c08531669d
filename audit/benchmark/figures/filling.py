"""Joining what SEC says with what the user has, and writing the answers file."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Any

from audit.answers import FIGURES, SPELLINGS, load_answers, read_answer
from audit.benchmark.cutoffs.checking import EARLIER_FILINGS
from audit.benchmark.drafts import case_for_sec, load_drafts, rows_by_case
from audit.benchmark.figures.lookup import Looker, Lookup
from audit.benchmark.figures.readings import agree, written
from audit.benchmark.tables import UserTable
from snapshot.console import progress
from snapshot.errors import InputError
from snapshot.fetch.sec import SecClient
from snapshot.rows import Row

COLUMNS = (*FIGURES, "report_date", "report_time")
CONFLICTS = "sec_conflicts"
USER = "your file"

Value = str | float


@dataclass(frozen=True)
class Entry:
    value: Value
    source: str


@dataclass
class FilledCase:
    """``conflicts`` lists, by column, every value in dispute. Only a user's own is written."""

    case_id: str
    figures: dict[str, Entry] = field(default_factory=dict)
    conflicts: dict[str, list[Entry]] = field(default_factory=dict)
    added: list[str] = field(default_factory=list)
    earlier_filings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Filling:
    out: Path
    cases: list[FilledCase]
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        return {"out": str(self.out), "cases": list(map(asdict, self.cases)), "notes": self.notes}


def fill_answers(cases: Path, out: Path, sec: SecClient, answers: Path | None = None) -> Filling:
    """Write ``out``, keeping every row, column and value that it or ``answers`` holds."""
    drafts = load_drafts(cases)
    asked = {case_id: case_for_sec(row) for case_id, row in drafts.items()}
    if out.exists() and out.samefile(cases):
        raise InputError("answers are secret and cases are public. Give --out its own file.", out)
    table = UserTable(out)
    is_rewrite = out.exists() and out.stat().st_size > 0
    for path in filter(None, (out if is_rewrite else None, answers)):
        load_answers(path, asked)  # refuses a cell or a repeated row that we could misread
        for case_id, row in rows_by_case(path, drafts).items():
            table.absorb(case_id, row)
    is_ours = table.has(CONFLICTS)
    table.add_column("case_id")
    rows = table.rows()
    kept = {key: _entries_in(rows.get(key), USER) for key in drafts}
    own = {key: _entries_in(row, "your cases file") | kept[key] for key, row in drafts.items()}

    looker, filled = Looker(sec), {}
    with progress("Asking SEC", len(asked)) as advance:
        for case in sorted(asked.values(), key=lambda case: (case.cik or 0, case.ticker)):
            given = own[case.case_id].get("report_date")
            lookup = looker.look_up(case, date.fromisoformat(str(given.value)) if given else None)
            filled[case.case_id] = _join(case.case_id, own[case.case_id], lookup)
            advance(1)
    for case_id in drafts:
        _put(table, filled[case_id], kept[case_id], rows.get(case_id))

    notes = []
    if is_rewrite and not is_ours:
        notes.append(f"The file as it was is kept as {table.keep_original()}.")
    table.write()
    if table.has("actual_eps"):
        notes.append("StreetBench's own scorer refuses added columns; give it the original file.")
    return Filling(out, [filled[case_id] for case_id in drafts], notes)


def _entries_in(row: Row | None, source: str) -> dict[str, Entry]:
    if row is None:
        return {}
    answer = read_answer(row, "", FIGURES)
    values: dict[str, Value | None] = {
        **answer.figures,
        "consensus_eps": answer.consensus_eps,
        "report_date": answer.report_date.isoformat() if answer.report_date else None,
        "report_time": answer.report_time.isoformat() if answer.report_time else None,
    }
    return {
        column: Entry(value, row.text(f"{column}_source") or source)
        for column, value in values.items()
        if value is not None
    }


def _join(case_id: str, own: Mapping[str, Entry], lookup: Lookup) -> FilledCase:
    case = FilledCase(case_id, dict(own), notes=lookup.notes, errors=lookup.errors)
    case.earlier_filings = [release.day.isoformat() for release in lookup.earlier]
    for figure, readings in lookup.figures.items():
        _offer(case, figure, [Entry(one.value, one.source) for one in readings])
    _offer(case, "report_date", [Entry(one.day.isoformat(), one.source) for one in lookup.reports])
    # The time of a filing on another day would pass cutoffs that the user's date fails.
    if len(lookup.reports) == 1 and "report_date" not in case.conflicts:
        report = lookup.reports[0]
        _offer(
            case,
            "report_time",
            [Entry(report.time.isoformat(), report.source)] if report.time else [],
        )
    return case


def _offer(case: FilledCase, column: str, entries: list[Entry]) -> None:
    if mine := case.figures.get(column):
        if entries and not any(_fits(column, mine.value, one.value) for one in entries):
            case.figures[column] = Entry(mine.value, USER)  # any source beside it is out of date
            case.conflicts[column] = [case.figures[column], *entries]
    elif len(entries) > 1:
        case.conflicts[column] = entries
    elif entries:
        case.figures[column] = entries[0]
        case.added.append(column)


def _fits(column: str, mine: Value, found: Value) -> bool:
    if column == "report_time":  # a release goes out before its filing
        return datetime.fromisoformat(str(mine)) <= datetime.fromisoformat(str(found))
    if isinstance(mine, str) or isinstance(found, str):
        return mine == found
    return agree(column, mine, found)


def _put(table: UserTable, case: FilledCase, kept: Mapping[str, Entry], row: Row | None) -> None:
    """Write what the table lacks. ``kept`` is what it has, in ``row``."""
    for column in (*COLUMNS, "consensus_eps"):
        header = next(filter(table.has, SPELLINGS.get(column, ())), column)
        if column in case.figures and column not in kept:
            table.put(case.case_id, header, case.figures[column].value)
        elif column in COLUMNS:
            table.add_column(header)
    for column in COLUMNS:
        table.add_column(f"{column}_source")
        if column in case.figures and column not in kept:
            sources = (row.text(f"{column}_source") if row else None, case.figures[column].source)
            table.put(
                case.case_id, f"{column}_source", "; ".join(dict.fromkeys(filter(None, sources)))
            )
    if not case.errors or row is None:
        disputes = (f"{column}: {dispute(column, of)}" for column, of in case.conflicts.items())
        table.put(case.case_id, CONFLICTS, " | ".join(disputes))
        table.put(case.case_id, EARLIER_FILINGS, "; ".join(case.earlier_filings))


def dispute(column: str, entries: list[Entry]) -> str:
    return " or ".join(f"{shown(column, one.value)} ({one.source})" for one in entries)


def shown(column: str, value: Value) -> str:
    return value if isinstance(value, str) else written(column, value)
