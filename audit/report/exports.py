"""The files that scripts read: verdicts, attempts, cases to rerun and the summary."""

import json
from collections import Counter
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from audit.findings import Finding, Verdict
from audit.report import breakdowns, wording
from audit.report.saved import VERSION, Json, Report
from audit.report.summary import CaseSummary, Summary, live_findings, worst_first
from audit.results import AttemptResult, PageResult, Results
from snapshot.console import printable
from snapshot.files import write_csv, write_jsonl, write_text
from snapshot.times import iso

AUDIT_FILES = ("summary.json", "verdicts.jsonl")
ATTEMPT_FILES = ("attempts.jsonl", "attempts.csv", "rerun.txt")
ATTEMPT_COLUMNS = (
    *("attempt_id", "case_id", "verdict", "severity", "findings", "detector", "step", "reason"),
    *("quote", "url", "calls", "results", "blind_calls", "format", "source", "run_id", "epoch"),
)


def file_names(results: Results) -> tuple[str, ...]:
    return AUDIT_FILES + ATTEMPT_FILES if results.attempts else AUDIT_FILES


def write_exports(folder: Path, report: Report, summary: Summary) -> None:
    results = summary.results
    write_jsonl(folder / "verdicts.jsonl", map(_page_json, results.pages))
    write_text(folder / "summary.json", json.dumps(summary_json(report, summary), indent=2) + "\n")
    if results.attempts:
        write_jsonl(folder / "attempts.jsonl", map(_attempt_json, results.attempts))
        write_csv(folder / "attempts.csv", ATTEMPT_COLUMNS, map(_attempt_row, results.attempts))
        write_text(folder / "rerun.txt", "".join(f"{printable(key)}\n" for key in summary.rerun))


def summary_json(report: Report, summary: Summary) -> Json:
    results, cases = summary.results, summary.case_counts
    return {
        "version": VERSION,
        "toolkit_version": version("snapshot-audit"),
        "redacted": report.redacted,
        "verdict": summary.verdict,
        "conclusion": " ".join([wording.headline(summary), *wording.explanation(summary)]),
        "cases": {verdict: cases[verdict] for verdict in Verdict}
        | {"no_pages": cases[None], "total": cases.total()},
        "pages": _counts(summary.pages),
        "attempts": _counts(summary.attempts),
        "rerun": summary.rerun,
        "pages_read": results.pages_read,
        "leaks_not_shown": summary.unshown_leaks,
        "later_captures": sum(results.later_captures.values()),
        "ranked_today": results.ranked_today,
        "decisions": {name: summary.decisions[name] for name in ("confirmed", "dismissed")},
        "unread": [asdict(unread) for unread in results.unread],
        "notes": results.notes,
        "by_dating": {key: _counts(row) for key, row in breakdowns.by_dating(summary).items()},
        "leaks_by_mechanism": {row.label: row.leaks for row in breakdowns.by_mechanism(summary)},
        "leaks_by_domain": {row.label: row.leaks for row in breakdowns.by_domain(summary)},
        "by_case": [_case_json(case, results) for case in summary.cases.values()],
        "sections": {section.name: section.conclusion for section in report.sections},
        "inputs": [asdict(record) for record in results.inputs],
        "detectors": results.detectors,
        "settings": results.settings,
    }


def _counts(counts: Counter[Verdict]) -> dict[str, int]:
    return {verdict.value: counts[verdict] for verdict in Verdict} | {"total": counts.total()}


def _case_json(case: CaseSummary, results: Results) -> Json:
    return {
        "case_id": case.case.case_id,
        "cutoff_iso": case.case.cutoff_iso,
        "verdict": case.verdict,
        "pages": _counts(case.pages),
        "attempts": _counts(case.attempts),
        "later_captures": results.later_captures.get(case.case.case_id, 0),
        "warnings": sorted({finding.reason for finding in case.warnings.values()}),
    }


def _finding_json(finding: Finding) -> Json:
    row = {
        "id": finding.id,
        "detector": finding.detector,
        "quote": finding.quote,
        "reason": finding.reason,
        "severity": int(finding.severity),
        "verdict": finding.verdict,
        "where": finding.where,
        "offset": finding.offset,
    }
    for name in ("step", "url", "decision", "note"):
        if value := getattr(finding, name):
            row[name] = value
    return row


def _page_json(page: PageResult) -> Json:
    row = {
        "page_id": page.page_id,
        "case_id": page.case_id,
        "url": page.url,
        "verdict": page.verdict,
        "findings": [_finding_json(one) for one in sorted(page.findings, key=worst_first)],
        "published_at": page.published_at,
        "known_by": page.known_by and iso(page.known_by),
        "basis": page.basis,
    }
    return row | {"attempt_id": page.attempt_id, "shown": page.shown} if page.attempt_id else row


def _attempt_json(attempt: AttemptResult) -> Json:
    return {
        "attempt_id": attempt.attempt_id,
        "case_id": attempt.case_id,
        "verdict": attempt.verdict,
        "findings": [_finding_json(one) for one in sorted(attempt.findings, key=worst_first)],
        "calls": attempt.calls,
        "results": attempt.results,
        "blind_calls": attempt.blind_calls,
        "format": attempt.format,
        "source": attempt.source,
        "run_id": attempt.run_id,
        "epoch": attempt.epoch,
    }


def _attempt_row(attempt: AttemptResult) -> list[object]:
    """One line of the spreadsheet, with the worst finding that still stands."""
    live = live_findings(attempt)
    worst = _finding_json(live[0]) if live else {"severity": 0}
    cells = {**worst, **_attempt_json(attempt), "findings": len(live)}
    return ["" if cells.get(column) is None else cells[column] for column in ATTEMPT_COLUMNS]
