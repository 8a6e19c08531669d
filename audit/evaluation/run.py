"""Running the detectors and the baselines over the pages of a labelled set."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from audit.engine.auditor import WORKER_DIED, Auditor, unchecked_row
from audit.engine.pages import NO_URL, PageLine, page_lines
from audit.evaluation.baselines import matches_a_figure
from audit.evaluation.labels import Label
from audit.evaluation.scores import Outcome
from audit.findings import Verdict, verdict_of
from audit.results import Unread
from audit.screen import Screen
from snapshot.captures import Capture
from snapshot.errors import InputError
from snapshot.extract import Unreadable
from snapshot.workers import Crashed

_OPENING_CHARS = 200

_Task = tuple[PageLine, Label, bool]


def evaluate(
    pages: Path, labels: Sequence[Label], auditor: Auditor, hide_urls: bool = False
) -> list[Outcome]:
    """Every label needs its page and its case: a score on fewer pages would mislead."""
    cases = auditor.screen.cases
    if unknown := next((label for label in labels if label.case_id not in cases), None):
        raise InputError(f"A label names case {unknown.case_id}. Add it to the cases file.")
    tasks = [(line, label, hide_urls) for line, label in _paired(pages, labels)]
    outcomes = []
    for (line, label, _), done in auditor.workers.map(_check, tasks, auditor.screen):
        outcome, capture = _unread(line, label, WORKER_DIED) if isinstance(done, Crashed) else done
        findings = auditor.second_look(capture, cases[label.case_id], outcome.findings)
        outcomes.append(replace(outcome, findings=findings))
    return outcomes


def _paired(pages: Path, labels: Sequence[Label]) -> list[tuple[PageLine, Label]]:
    lines = defaultdict(list)
    for line in page_lines(pages):
        if isinstance(line, Unread):
            raise InputError(line.reason, line.where)
        lines[line.page_id].append(line)
    pairs = []
    for label in labels:
        own = [line for line in lines[label.page_id] if _is_for(line, label.case_id)]
        if len(own) != 1:
            raise InputError(
                f"{len(own)} pages have the id {label.page_id} and the case {label.case_id}. "
                "Each label needs exactly one.",
                pages,
            )
        pairs.append((own[0], label))
    return pairs


def _is_for(line: PageLine, case_id: str) -> bool:
    return line.case_id is None or line.case_id.casefold() == case_id.casefold()


def _check(screen: Screen, task: _Task) -> tuple[Outcome, Capture | None]:
    line, label, hide_urls = task
    if hide_urls:
        line = line._replace(fields={**line.fields, "url": NO_URL, "source_url": None})
    try:
        capture = line.parse().capture
    except Unreadable as error:
        return _unread(line, label, str(error))
    found = screen.check(capture, (label.case_id,))
    findings = found[label.case_id].findings if label.case_id in found else ()
    matches = matches_a_figure(capture, screen.answers.get(label.case_id))
    outcome = Outcome(
        label,
        capture.url,
        " ".join(f"{capture.title} {capture.text[:_OPENING_CHARS]}".split()),
        findings,
        by_string_matching=Verdict.LEAK if matches else Verdict.CLEAN,
        by_dates_alone=verdict_of(f for f in findings if f.detector in screen.time_detectors),
    )
    return outcome, capture


def _unread(line: PageLine, label: Label, reason: str) -> tuple[Outcome, None]:
    findings = unchecked_row(label.page_id, label.case_id, NO_URL, reason).result.findings
    return Outcome(label, NO_URL, line.where, findings, Verdict.CLEAN, Verdict.CLEAN), None
