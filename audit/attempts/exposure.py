"""Going through one attempt's steps: what it was shown, what it only retrieved, what it said."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace

from audit.attempts.channels import Channels
from audit.attempts.pages import Page, pages_in
from audit.findings import Finding, Verdict, finding_id, verdict_of
from audit.inputs.attempt import Attempt, Channel, Step
from audit.inputs.values import strings
from audit.results import PageResult
from audit.screen import Assessment

_FIGURE = re.compile(r"\$\d|\d\.\d|\d (?:cents|million|billion)")
_ONLY_RETRIEVED = "The run retrieved this, but the log shows no sign that the model was sent it."


class Exposure:
    """The findings and page rows of one attempt at a known case."""

    def __init__(self, attempt: Attempt, case_id: str, channels: Channels) -> None:
        self._attempt, self._case_id, self._channels = attempt, case_id, channels
        self._findings: dict[str, Finding] = {}
        self._unshown: list[tuple[Page, Finding]] = []
        self._rows: dict[str, PageResult] = {}
        self._shown: list[str] = []
        self._written: list[str] = []
        self._unrendered: list[Step] = []  # what the model has put into tool calls and summaries
        self._has_source = False
        for step in attempt.steps:
            if step.channel is Channel.MODEL:
                self._read_words(step)
            else:
                for page in pages_in(step, attempt.format):
                    self._read_page(page)
        self._add_unshown()

    @property
    def findings(self) -> list[Finding]:
        return list(self._findings.values())

    @property
    def rows(self) -> list[PageResult]:
        return list(self._rows.values())

    def _read_words(self, step: Step) -> None:
        text = "\n".join(strings(step.content))
        if step.call or step.label == "summary":
            self._unrendered.append(step)
        if self._has_source:
            return
        for finding in self._channels.recollections(text, self._case_id):
            # Queries are worded like the headlines they hope for. Only a figure is knowledge.
            if step.call is None or _FIGURE.search(finding.quote):
                self._findings.setdefault(finding.id, replace(finding, step=step.place))

    def _read_page(self, page: Page) -> None:
        whole = self._assess(page, whole=True)
        if page.step.channel is Channel.RETRIEVED:
            self._unshown += [(page, finding) for finding in whole.findings]
            return
        shown = whole.findings
        if page.whole is not page.capture:
            # The rest of a page can settle whose figure the shown part gives.
            within = [f for f in whole.findings if _ends_by(f, len(page.capture.text))]
            shown = tuple({f.id: f for f in (*self._assess(page).findings, *within)}.values())
            self._unshown += [(page, f) for f in whole.findings if f not in shown]
        if not page.capture.url:
            shown = tuple(finding for finding in shown if not self._is_own_writing(finding))
        for finding in shown:
            self._findings.setdefault(finding.id, finding)
        self._has_source |= verdict_of(shown) is Verdict.LEAK
        self._shown += [page.capture.url, page.capture.title, page.capture.text]
        if page.capture.url:
            row = page_row(self._attempt, page, self._case_id, replace(whole, findings=shown))
            self._add_row(row)

    def _assess(self, page: Page, *, whole: bool = False) -> Assessment:
        found = self._channels.assess(page, page.whole if whole else page.capture, self._case_id)
        placed = (replace(f, step=page.step.place, url=page.capture.url) for f in found.findings)
        return replace(found, findings=tuple(placed))

    def _is_own_writing(self, finding: Finding) -> bool:
        """A note that the model wrote and reads back, or its brief to a subagent, is no source."""
        while self._unrendered:  # only now, since most attempts have no finding
            self._written += _renderings(self._unrendered.pop(), self._attempt.format)
        return bool(finding.quote) and any(finding.quote in text for text in self._written)

    def _add_row(self, row: PageResult) -> None:
        """A page that came up several times has one row, with all that was found in it."""
        if earlier := self._rows.get(row.page_id):
            findings = {finding.id: finding for finding in (*row.findings, *earlier.findings)}
            row = replace(earlier, findings=tuple(findings.values()), shown=row.shown)
        self._rows[row.page_id] = row

    def _add_unshown(self) -> None:
        leaks = [(page, f) for page, f in self._unshown if f.verdict is Verdict.LEAK]
        shown = "\n".join(self._shown) if leaks else ""
        exposed = {(f.url, f.step) for f in self.findings if f.verdict is Verdict.LEAK}
        exposed_steps = {step for _, step in exposed}
        for page, finding in leaks:
            is_copy = page.step.channel is Channel.RETRIEVED and (
                finding.step in exposed_steps or finding.quote in shown
            )
            if is_copy or finding.id in self._findings or self._is_own_writing(finding):
                continue
            detector = "retrieved-only"
            identity = finding_id(self._case_id, finding.url, detector, finding.quote)
            reason = f"{_ONLY_RETRIEVED} {finding.reason}"
            warning = replace(finding, detector=detector, verdict=Verdict.SUSPECT, reason=reason)
            self._findings.setdefault(identity, replace(warning, id=identity))
            row = page_row(self._attempt, page, self._case_id, Assessment((finding,), True))
            earlier = self._rows.get(row.page_id)
            if row.url and not (earlier and earlier.shown and earlier.verdict is Verdict.LEAK):
                self._add_row(replace(row, shown=False))


def _renderings(step: Step, source: str) -> Iterator[str]:
    """What the model wrote, and how that would read if a tool gave it back."""
    yield from strings(step.content)
    for text in (step.content, step.call and step.call.arguments):
        yield from (page.capture.text for page in pages_in(replace(step, content=text), source))


def _ends_by(finding: Finding, length: int) -> bool:
    return finding.where != "text" or finding.offset + len(finding.quote) <= length


def page_row(attempt: Attempt, page: Page, case_id: str, found: Assessment) -> PageResult:
    capture = page.whole
    version = hashlib.sha256(f"{capture.url}\0{capture.title}\0{capture.text}".encode()).hexdigest()
    return PageResult(
        page_id=f"{attempt.attempt_id}:{version[:12]}",
        case_id=case_id,
        url=capture.url,
        findings=found.findings,
        title=capture.title,
        published_at=capture.published_at,
        known_by=capture.known_by,
        basis=capture.basis,
        names_company=found.names_company,
        attempt_id=attempt.attempt_id,
    )
