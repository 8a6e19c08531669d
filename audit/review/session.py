"""What a review does to a report folder. Nothing is cached, so a rescan meanwhile is safe."""

from collections.abc import Sequence
from pathlib import Path

from audit.report.folder import locked
from audit.report.page import render_overview, render_page
from audit.report.saved import Report
from audit.report.summary import all_findings, summarise
from audit.report.writer import load_report, save, with_results
from audit.results import Results
from audit.review.decisions import DECISIONS_FILE, Decision, Decisions, append_decisions
from snapshot.errors import InputError


def begin_review(folder: Path) -> None:
    """Refuse a folder that cannot be reviewed, and catch up with decisions made by hand."""
    with locked(folder):
        report, _ = _reviewable(folder)
        if (folder / DECISIONS_FILE).exists():
            save(folder, report)


def review_page(folder: Path) -> str:
    report, results = _reviewable(folder)
    return render_page(report, summarise(results), review=True)


def decide(folder: Path, decisions: Sequence[Decision]) -> str:
    """Record decisions, bring the report's files into line, and return the parts that change."""
    with locked(folder):
        report, results = _reviewable(folder)
        known = {finding.id for finding in all_findings(results)}
        if not any(decision.id in known for decision in decisions):
            raise InputError("The report has no such finding. It may have changed: reload it.")
        append_decisions(folder / DECISIONS_FILE, decisions)
        results = Decisions({one.id: one for one in decisions}).apply_to(results)
        report = with_results(report, results)
        save(folder, report)
    return render_overview(report, summarise(results))


def _reviewable(folder: Path) -> tuple[Report, Results]:
    report = load_report(folder)
    if report.redacted:
        raise InputError("A redacted copy has no passages. Review the full report.", folder)
    if report.results is None:
        raise InputError("This report has no findings to review. Run `audit run` first.", folder)
    return report, report.results
