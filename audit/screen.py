"""Runs the detectors over one page for many cases."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from audit.answers import Answer
from audit.detectors import Detector, installed_detectors
from audit.findings import Finding, Severity, Verdict, finding_id
from audit.gist import weighing
from audit.reading.dossier import Dossier, Question
from audit.reading.markup import as_read
from audit.reading.page import Page
from audit.reading.short_names import is_named_by_figures
from audit.upheld import upheld_findings
from snapshot.captures import Capture
from snapshot.cases import Case
from snapshot.companies import CompanyIndex
from snapshot.errors import InputError

_MOST_PER_DETECTOR = 3  # a release would otherwise give dozens that say the same
_CONTEXT = 160
_RANKS = {verdict: rank for rank, verdict in enumerate(Verdict)}


@dataclass(frozen=True, slots=True)
class Assessment:
    findings: tuple[Finding, ...]
    names_company: bool


class Screen:
    """``without`` names detectors to switch off; "time" stands for all that go by dates.

    ``dismissed`` holds the ids of findings that a reviewer threw out. They settle nothing.
    ``confirmed`` holds those that a reviewer upheld, which must outlive a change of the rules.
    """

    def __init__(
        self,
        cases: Mapping[str, Case],
        answers: Mapping[str, Answer],
        without: Collection[str] = (),
        dismissed: Collection[str] = (),
        confirmed: Collection[str] = (),
    ) -> None:
        self._dismissed, self._confirmed = frozenset(dismissed), frozenset(confirmed)
        self.cases, self.answers, self._without = dict(cases), dict(answers), tuple(without)
        installed = installed_detectors()
        names = ["time", weighing.NAME, *(detector.name for detector in installed)]
        if unknown := [name for name in without if name not in names]:
            raise InputError(f"There is no detector {unknown[0]}. Choose from: {', '.join(names)}.")
        self._detectors = [
            detector
            for detector in installed
            if detector.name not in without and not (detector.by_time and "time" in without)
        ]
        self._reads_on = len(self._detectors) < len(installed)  # one that is off proves nothing
        self._by_time = [detector for detector in self._detectors if detector.by_time]
        self.time_detectors = frozenset(detector.name for detector in self._by_time)
        self._severities = {
            **{one.name: Severity.LATER if one.by_time else Severity.HINT for one in installed},
            weighing.NAME: Severity.HINT,
        }
        self.versions = {detector.name: detector.version for detector in self._detectors}
        if weighing.NAME not in without:
            self.versions[weighing.NAME] = weighing.VERSION
        self._index = CompanyIndex(cases)
        self._questions: dict[str, Question] = {}

    def __reduce__(self) -> tuple[type["Screen"], tuple[object, ...]]:
        return type(self), (
            self.cases,
            self.answers,
            self._without,
            self._dismissed,
            self._confirmed,
        )

    def is_about_results(self, finding: Finding) -> bool:
        return finding.severity >= Severity.HINT

    def check(
        self, capture: Capture, case_ids: Collection[str], *, subject: str | None = None
    ) -> dict[str, Assessment]:
        """The cases that the page names or has a finding for.

        ``subject`` is a case that the text is known to be about, even where it names nobody.
        """
        if not case_ids:
            return {}
        page = Page(as_read(capture))
        named, mentions = page.mentions(self._index)
        assessments = {}
        others = []
        for case_id in case_ids:
            is_named = case_id in named or case_id == subject
            if not is_named and case_id in mentions:
                is_named = is_named_by_figures(page, self._question(case_id), mentions[case_id])
            if is_named or page.is_in_other_script:  # where the name may be spelt otherwise
                places = mentions.get(case_id, {}) if is_named else None
                read = partial(Dossier, page, self._question(case_id), places, case_id == subject)
                findings = self._findings(read(reads_on=self._reads_on), self._detectors)
                if any(finding.id in self._dismissed for finding in findings):
                    findings = self._findings(read(reads_on=True), self._detectors)
                assessments[case_id] = Assessment(findings, is_named)
            else:
                others.append(case_id)
        for case_id in sorted(others, key=lambda case_id: self.cases[case_id].cutoff):
            findings = self._findings(Dossier(page, self._question(case_id)), self._by_time)
            if not findings:
                break  # nor will there be any for a later cutoff
            assessments[case_id] = Assessment(findings, False)
        return assessments

    def _question(self, case_id: str) -> Question:
        if case_id not in self._questions:
            self._questions[case_id] = Question(self.cases[case_id], self.answers.get(case_id))
        return self._questions[case_id]

    def _findings(self, dossier: Dossier, detectors: Iterable[Detector]) -> tuple[Finding, ...]:
        """The strongest first, and each passage once."""
        kept: dict[tuple[str, str, bool], Finding] = {}
        counts: Counter[str] = Counter()
        found = [finding for one in detectors for finding in _run(one, dossier)]
        found.sort(key=lambda finding: (_RANKS[finding.verdict], -finding.severity))
        for finding in found:
            passage = (finding.where, finding.quote, finding.detector in self.time_detectors)
            if passage not in kept and counts[finding.detector] < _MOST_PER_DETECTOR:
                kept[passage] = _completed(finding, dossier)
                counts[finding.detector] += kept[passage].id not in self._dismissed
        return self._weighed(dossier, list(kept.values()))

    def _weighed(self, dossier: Dossier, findings: list[Finding]) -> tuple[Finding, ...]:
        if weighing.NAME in self.versions:
            thrown_out = [one for one in findings if one.id in self._dismissed]
            standing = [one for one in findings if one.id not in self._dismissed]
            try:
                if standing or not thrown_out:  # a guess must not reopen what a reviewer closed
                    findings = [*weighing.weighed(dossier, standing), *thrown_out]
            except Exception as error:
                findings = [*findings, _failure(weighing.NAME, error, dossier)]
        findings = [one if one.id else _completed(one, dossier) for one in findings]
        if self._confirmed and dossier.names_company:
            quoted = upheld_findings(dossier, self._confirmed, self._severities)
            upheld = (_completed(one, dossier) for one in quoted)
            known = {one.id for one in findings}
            findings += {one.id: one for one in upheld if one.id not in known}.values()
        return tuple(sorted(findings, key=lambda finding: _RANKS[finding.verdict]))


def _run(detector: Detector, dossier: Dossier) -> list[Finding]:
    try:
        return [
            one if one.detector == detector.name else replace(one, detector=detector.name)
            for one in detector.find(dossier)
        ]
    except Exception as error:
        return [_failure(detector.name, error, dossier)]


def _failure(name: str, error: Exception, dossier: Dossier) -> Finding:
    """Whatever went wrong, the page must not pass as clean."""
    reason = f"The detector failed on this page ({type(error).__name__})."
    quote = dossier.capture.text[:_CONTEXT]
    return Finding(name, Verdict.UNCHECKED, Severity.NOTHING, quote, reason)


def _completed(finding: Finding, dossier: Dossier) -> Finding:
    """Adds the id and the words on either side of the quote."""
    identity = finding_id(
        dossier.case.case_id, dossier.capture.url, finding.detector, finding.quote
    )
    text = next((part.text for part in dossier.page.parts if part.where == finding.where), "")
    start = (
        finding.offset
        if text.startswith(finding.quote, finding.offset)
        else text.find(finding.quote)
    )
    if start < 0:
        return replace(finding, id=identity)
    end = start + len(finding.quote)
    before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
    return replace(finding, id=identity, offset=start, before=before, after=after)
