"""A report folder: writing it, reading it back, and adding to it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from audit.report import exports
from audit.report.folder import PAGE_FILE, locked, replace_files
from audit.report.markdown import markdown_summary
from audit.report.page import render_page
from audit.report.redact import redacted
from audit.report.saved import DATA_FILE, DamagedReport, Report, encode_report, read_report
from audit.report.summary import summarise
from audit.results import Results
from audit.review.decisions import DECISIONS_FILE, load_decisions
from audit.sections import Section
from snapshot.errors import InputError, SnapshotError
from snapshot.files import write_text

MARKDOWN_FILE = "summary.md"
ALL_FILES = (DATA_FILE, PAGE_FILE, MARKDOWN_FILE, *exports.AUDIT_FILES, *exports.ATTEMPT_FILES)


def write_report(results: Results, out_dir: str | Path, *, redact: bool = False) -> Path:
    """Write the report's files and return the page's path.

    Sections, decisions and files that are not ours stay as they are.
    """
    folder = Path(out_dir)
    check_out_dir(folder, redact=redact)
    _spare_inputs(results, folder)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        earlier, old_names = _earlier(folder)
        report = replace(with_results(earlier, results), redacted=False)
        save(folder, redacted(report) if redact else report, old_names)
    return folder / PAGE_FILE


def copy_report(source: str | Path, out_dir: str | Path, *, redact: bool = False) -> Path:
    """Make a report again from its data and decisions, in the same folder or another."""
    report, folder = load_report(source), Path(out_dir)
    if redact and folder.resolve() == Path(source).resolve():
        raise InputError("Redacting would overwrite the full report. Give --out another folder.")
    check_out_dir(folder, redact=redact)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        save(folder, redacted(report) if redact else report, _earlier(folder)[1])
    return folder / PAGE_FILE


def add_section(folder: str | Path, section: Section) -> Path:
    """Put a section in the folder's report, which is made if there is none."""
    folder = Path(folder)
    check_out_dir(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        report = load_report(folder) if (folder / DATA_FILE).exists() else Report()
        by_name = {one.name: one for one in (*report.sections, section)}
        report = replace(
            report, sections=tuple(by_name.values()), outdated=report.outdated - {section.name}
        )
        save(folder, redacted(report) if report.redacted else report)
    return folder / PAGE_FILE


def load_results(folder: str | Path) -> Results:
    """What the folder's audit found, with the decisions made since."""
    results = load_report(folder).results
    if results is None:
        raise InputError("This report holds no audit. Add one with `audit run --out`.", folder)
    return results


def load_report(folder: str | Path) -> Report:
    folder = Path(folder)
    report = read_report(folder)
    if report is None:
        raise InputError("No report is here. Give the folder that `audit run` wrote.", folder)
    if report.results is None or report.redacted:
        return report
    return with_results(report, load_decisions(folder / DECISIONS_FILE).apply_to(report.results))


def check_out_dir(out_dir: str | Path, *, redact: bool = False) -> None:
    """Refuse a folder that cannot take the report. Worth calling before a long audit."""
    folder = Path(out_dir)
    if folder.exists() and not folder.is_dir():
        raise InputError("This is a file, and a report is a folder. Choose another name.", folder)
    if (folder / MARKDOWN_FILE).exists() and not (folder / DATA_FILE).exists():
        raise InputError(
            "The report would overwrite this file. Move it, or choose another folder.",
            folder / MARKDOWN_FILE,
        )
    decisions = folder / DECISIONS_FILE
    if redact and decisions.exists() and decisions.stat().st_size:
        raise InputError(
            "This folder holds review decisions, whose notes may give away answers. "
            f"Make the redacted copy elsewhere: audit report {folder} --redact --out DIR",
            folder,
        )


def with_results(report: Report, results: Results) -> Report:
    """The report with other results, and a mark on each section that they overtake."""
    before = report.results
    if before is None or before is results or not report.sections:
        return replace(report, results=results)
    other_cases = before.cases != results.cases
    other_verdicts = _verdicts(before) != _verdicts(results)
    overtaken = {
        section.name
        for section in report.sections
        if other_cases or (other_verdicts and section.uses_verdicts)
    }
    return replace(report, results=results, outdated=report.outdated | overtaken)


def save(folder: Path, report: Report, old_names: Iterable[str] = ()) -> None:
    """Write every file of the report. The caller holds the folder's lock."""
    try:
        replace_files(folder, old_names, partial(_write_files, report))
    except OSError as error:
        kept = " The report that is there is the earlier one." * (folder / PAGE_FILE).is_file()
        raise SnapshotError(
            f"Cannot write the report in {folder}: {error.strerror or error}.{kept}"
        ) from error


def _write_files(report: Report, draft: Path) -> None:
    summary = summarise(report.results) if report.results else None
    write_text(draft / DATA_FILE, encode_report(report))
    write_text(draft / PAGE_FILE, render_page(report, summary))
    write_text(draft / MARKDOWN_FILE, markdown_summary(report, summary))
    if summary:
        exports.write_exports(draft, report, summary)


def _earlier(folder: Path) -> tuple[Report, tuple[str, ...]]:
    """The folder's report, and those of its files that a new report might not overwrite."""
    try:
        report = read_report(folder) or Report()
    except DamagedReport:
        return Report(), ALL_FILES
    return report, exports.file_names(report.results) if report.results else ()


def _spare_inputs(results: Results, folder: Path) -> None:
    ours = {(folder / name).resolve() for name in ALL_FILES}
    for path in (Path(record.path) for record in results.inputs):
        if path.name in ALL_FILES and path.resolve() in ours:
            raise InputError("The report would overwrite this input. Choose another --out.", path)


def _verdicts(results: Results) -> set[tuple[str | None, str, str]]:
    flagged = (page for page in results.pages if page.findings)
    return {(one.case_id, one.attempt_id, one.verdict) for one in results.attempts} | {
        (page.case_id, page.page_id, page.verdict) for page in flagged
    }
