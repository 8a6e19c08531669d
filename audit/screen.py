"""Runs the detectors over one page for many cases."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from audit.answers import Answer
from audit.findings import Finding, Severity, Verdict, finding_id
from snapshot.captures import Capture
from snapshot.cases import Case
from snapshot.companies import CompanyIndex


@dataclass(frozen=True, slots=True)
class Assessment:
    findings: tuple[Finding, ...]
    names_company: bool


class Screen:
    def __init__(
        self,
        cases: Mapping[str, Case],
        answers: Mapping[str, Answer],
        without: Collection[str] = (),
    ) -> None:
        self.cases, self.answers = dict(cases), dict(answers)
        self._index = CompanyIndex(cases)
        self.versions = {"reported-figure": "1"}

    def is_about_results(self, finding: Finding) -> bool:
        return finding.severity >= Severity.HINT

    def check(
        self, capture: Capture, case_ids: Collection[str], *, subject: str | None = None
    ) -> dict[str, Assessment]:
        named = self._index.named_in(f"{capture.title}\n{capture.text}") | {subject}
        return {c: Assessment(self._figures(capture, c), True) for c in case_ids if c in named}

    def _figures(self, capture: Capture, case_id: str) -> tuple[Finding, ...]:
        eps = self.answers.get(case_id, Answer(case_id)).figures.get("eps")
        at = capture.text.find(f"${abs(eps):.2f}") if eps is not None else -1
        if at < 0:
            return ()
        start = max(0, at - 60)
        quote = capture.text[start : at + 60]
        found = Finding("reported-figure", Verdict.LEAK, Severity.ANSWER, quote, "Gives the EPS.")
        identity = finding_id(case_id, capture.url, found.detector, quote)
        return (replace(found, offset=start, id=identity),)
