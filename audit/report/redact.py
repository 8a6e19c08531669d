"""A copy that can be published: no answers, and nothing that a page or a reviewer wrote.

Records are rebuilt from the fields known to be safe, so a field added later stays out.
"""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count
from pathlib import PurePath

from audit.findings import SET_ASIDE, Finding
from audit.report.breakdowns import host_of
from audit.report.saved import Report
from audit.results import AttemptResult, InputRecord, PageResult, Results, Unread
from audit.sections import Section
from snapshot.console import counted
from snapshot.times import claimed_span, iso

REDACTED = "[redacted]"
ANSWERED = "cases with answers before redaction"
# Two runs of letters and digits cannot be a headline's slug.
PLAIN_ID = re.compile(r"[A-Za-z0-9]{1,64}(?:[-_][A-Za-z0-9]{1,64})?")
STEP_NUMBER = re.compile(r"step \d{1,9}\b")


def redacted(report: Report) -> Report:
    results = report.results and redacted_results(report.results)
    sections = tuple(map(_section, report.sections))
    return Report(results, sections, report.outdated, redacted=True)


def redacted_results(results: Results) -> Results:
    if ANSWERED in results.settings:
        return results  # already redacted
    masker = _Masker(results)
    left_out = f"Left out of this copy: {counted(len(results.notes), 'note')} on the audit."
    return Results(
        cases=results.cases,
        pages=list(map(masker.page, results.pages)),
        attempts=list(map(masker.attempt, results.attempts)),
        unread=[Unread(f"input {n}", REDACTED) for n, _ in enumerate(results.unread, 1)],
        pages_read=results.pages_read,
        later_captures=results.later_captures,
        ranked_today=results.ranked_today,
        notes=[left_out] if results.notes else [],
        inputs=[InputRecord(_file_name(one.path), one.kind, one.sha256) for one in results.inputs],
        detectors=results.detectors,
        settings=results.settings | {ANSWERED: _answered(results)},
    )


def _answered(results: Results) -> str:
    """A reader of the copy still needs to know whether figures were searched for."""
    return f"{sum(bool(one.figures) for one in results.answers.values())} of {len(results.cases)}"


class _Masker:
    """Numbers findings and pages afresh: an id made from a quote would confirm a guess at it."""

    def __init__(self, results: Results) -> None:
        self._cases = results.cases
        self._finding_numbers: dict[str, int] = defaultdict(count(1).__next__)
        self._url_numbers: dict[str, int] = defaultdict(count(1).__next__)
        self._page_numbers: dict[str, int] = defaultdict(count(1).__next__)

    def finding(self, finding: Finding) -> Finding:
        step = STEP_NUMBER.match(finding.step)
        return Finding(
            finding.detector,
            finding.verdict,
            finding.severity,
            quote=REDACTED,
            reason=REDACTED,
            where=finding.where,
            id=f"finding-{self._finding_numbers[finding.id]}",
            step=step[0] if step else "",
            url=self._address(finding.url),
            decision=finding.decision,
            note=finding.note if finding.note == SET_ASIDE else "",
        )

    def page(self, page: PageResult) -> PageResult:
        cutoff = self._cases[page.case_id].cutoff
        return PageResult(
            self._page_id(page.page_id),
            page.case_id,
            self._address(page.url),
            tuple(map(self.finding, page.findings)),
            published_at=page.published_at and _claim_capped(page.published_at, cutoff),
            known_by=page.known_by and _capped(page.known_by, cutoff),
            basis=page.basis,
            names_company=page.names_company,
            attempt_id=page.attempt_id,
            shown=page.shown,
        )

    def attempt(self, attempt: AttemptResult) -> AttemptResult:
        return AttemptResult(
            attempt.attempt_id,
            attempt.case_id,
            _file_name(attempt.source),
            attempt.format,
            tuple(map(self.finding, attempt.findings)),
            attempt.calls,
            attempt.results,
            attempt.blind_calls,
            attempt.run_id,
            attempt.epoch,
        )

    def _address(self, url: str) -> str:
        """Numbered, so that the copy can still tell a repeated page from another of its site."""
        return url and f"{_site(url)}#{self._url_numbers[url]}"

    def _page_id(self, page_id: str) -> str:
        return page_id if PLAIN_ID.fullmatch(page_id) else f"#{self._page_numbers[page_id]}"


def _capped(time: datetime, cutoff: datetime) -> datetime:
    """The date of a results story is the report date, which is part of the answer."""
    return min(time, cutoff + timedelta(seconds=1))


def _claim_capped(published_at: str, cutoff: datetime) -> str | None:
    span = claimed_span(published_at)
    return span and (published_at if span[0] <= cutoff else iso(_capped(span[0], cutoff)))


def _site(url: str) -> str:
    host = host_of(url)
    return f"https://{host}/" if host else ""


def _file_name(path: str) -> str:
    return _site(path) or PurePath(path).name


def _section(section: Section) -> Section:
    return replace(
        section,
        tables=tuple(table for table in section.tables if not table.reveals_answers),
        charts=tuple(chart for chart in section.charts if not chart.reveals_answers),
        notes=(),
    )
