"""The record that a report folder is made from, and its form on disk."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields
from datetime import date, datetime
from operator import attrgetter
from pathlib import Path
from typing import Any

from audit.answers import Answer
from audit.findings import Finding, Severity, Verdict
from audit.results import AttemptResult, InputRecord, PageResult, Results, Unread
from audit.sections import Bar, BarChart, Section, Table
from snapshot.captures import Basis
from snapshot.cases import Case
from snapshot.errors import InputError

DATA_FILE = "report-data.json"
FORMAT = "snapshot-audit-report"
VERSION = 1

Json = dict[str, Any]


class DamagedReport(InputError):
    """The folder's data file is not one that we wrote."""


@dataclass(frozen=True)
class Report:
    """``results`` is None while only the benchmark commands have written to the folder."""

    results: Results | None = None
    sections: tuple[Section, ...] = ()
    outdated: frozenset[str] = field(default_factory=frozenset)  # names of sections
    redacted: bool = False


def encode_report(report: Report) -> str:
    record = {
        "format": FORMAT,
        "version": VERSION,
        "redacted": report.redacted,
        "sections": [asdict(section) for section in report.sections],
        "outdated": sorted(report.outdated),
        "results": report.results and _results_json(report.results),
    }
    return json.dumps(record, separators=(",", ":"), default=lambda time: time.isoformat()) + "\n"


def read_report(folder: Path) -> Report | None:
    """The folder's report, or None where it has none."""
    path = folder / DATA_FILE
    if not path.is_file():
        return None
    try:
        record = json.loads(path.read_bytes())
        if record["version"] > VERSION:
            raise InputError("This report is in a newer format. Upgrade snapshot-audit.", path)
        return Report(
            results=record["results"] and _results(record["results"]),
            sections=tuple(map(_section, record["sections"])),
            outdated=frozenset(record["outdated"]),
            redacted=record["redacted"],
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise DamagedReport("This file is damaged. Repeat `audit run`.", path) from None


def _rows(kind: type[Any], records: Iterable[object]) -> list[Json]:
    """Like ``asdict`` on each record, without the deep copies that make it slow."""
    names = [one.name for one in fields(kind)]
    values = attrgetter(*names)
    return [dict(zip(names, values(record), strict=True)) for record in records]


def _with_findings(rows: list[Json]) -> list[Json]:
    for row in rows:
        row["findings"] = _rows(Finding, row["findings"]) if row["findings"] else []
    return rows


def _results_json(results: Results) -> Json:
    return _rows(Results, [results])[0] | {
        "cases": [case.to_json() for case in results.cases.values()],
        "answers": [
            row | {"figures": dict(row["figures"])}
            for row in _rows(Answer, results.answers.values())
        ],
        "pages": _with_findings(_rows(PageResult, results.pages)),
        "attempts": _with_findings(_rows(AttemptResult, results.attempts)),
        "unread": _rows(Unread, results.unread),
        "inputs": _rows(InputRecord, results.inputs),
    }


def _results(record: Json) -> Results:
    parsed: Json = {
        "cases": {row["case_id"]: Case.from_json(row) for row in record["cases"]},
        "answers": {row["case_id"]: _answer(row) for row in record["answers"]},
        "pages": list(map(_page, record["pages"])),
        "attempts": list(map(_attempt, record["attempts"])),
        "unread": [Unread(**row) for row in record["unread"]],
        "inputs": [InputRecord(**row) for row in record["inputs"]],
    }
    return Results(**record | parsed)


def _answer(row: Json) -> Answer:
    row["report_date"] = row["report_date"] and date.fromisoformat(row["report_date"])
    row["report_time"] = row["report_time"] and datetime.fromisoformat(row["report_time"])
    return Answer(**row)


def _finding(row: Json) -> Finding:
    row["verdict"], row["severity"] = Verdict(row["verdict"]), Severity(row["severity"])
    return Finding(**row)


def _page(row: Json) -> PageResult:
    row["findings"] = tuple(map(_finding, row["findings"]))
    row["known_by"] = row["known_by"] and datetime.fromisoformat(row["known_by"])
    row["basis"] = Basis(row["basis"])
    return PageResult(**row)


def _attempt(row: Json) -> AttemptResult:
    row["findings"] = tuple(map(_finding, row["findings"]))
    return AttemptResult(**row)


def _section(row: Json) -> Section:
    for table in row["tables"]:
        table["columns"], table["rows"] = tuple(table["columns"]), tuple(map(tuple, table["rows"]))
    for chart in row["charts"]:
        chart["bars"] = tuple(map(_bar, chart["bars"]))
    row["tables"] = tuple(Table(**table) for table in row["tables"])
    row["charts"] = tuple(BarChart(**chart) for chart in row["charts"])
    row["notes"] = tuple(row["notes"])
    return Section(**row)


def _bar(row: Json) -> Bar:
    row["interval"] = row["interval"] and tuple(row["interval"])
    return Bar(**row)
