"""What a model's opinion may do to a page's findings."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from audit.findings import Finding, Severity, Verdict, finding_id, verdict_of
from audit.judges.endpoint import Endpoint
from audit.judges.model import Model, Opinion, TooLong, halves
from snapshot.captures import Capture
from snapshot.cases import Case
from snapshot.console import counted
from snapshot.errors import ServiceError
from snapshot.fetch.errors import Busy

DETECTOR = "judge"

_DOUBTFUL = frozenset((Verdict.SUSPECT, Verdict.UNCHECKED))
_OVERLAP_CHARS = 300
_SHORTEST_SPLIT = 4 * _OVERLAP_CHARS
_CONTEXT_CHARS = 160
_FAILURES_IN_A_ROW = 3
_CONTROL_CASE = Case(
    "control", "Orbell Glass Inc.", "ORBG", "Q1 2025", date(2025, 3, 31), "2025-04-22T20:00:00Z"
)
_CONTROL_PAGE = "Orbell Glass reported first-quarter 2025 earnings of $1.24 a share on Thursday."


class Judge:
    """It can raise a verdict, or clear a doubt about wording. It never clears a leak or a date."""

    def __init__(self, model: Model, endpoint: Endpoint, name: str, everything: bool) -> None:
        self.name = name
        self.sees = frozenset(Verdict) if everything else _DOUBTFUL
        self._model, self._endpoint = model, endpoint
        self._pages = self._failures = self._failures_in_a_row = 0
        self._last_failure = ""
        self._passed_control: bool | None = None

    def close(self) -> None:
        self._endpoint.client.close()

    def review(
        self, capture: Capture, case: Case, findings: tuple[Finding, ...]
    ) -> tuple[Finding, ...]:
        if verdict_of(findings) not in self.sees or not capture.text.strip():
            return findings
        self._pages += 1
        try:
            return self._weigh(self._read(capture, case), capture, case, findings)
        except ServiceError as error:
            self._failures += 1
            self._failures_in_a_row += isinstance(error, Busy)
            self._last_failure = str(error)
            failure = Opinion(Verdict.UNCHECKED, self.name, reason=f"No opinion was had. {error}")
            return (*findings, _finding(failure, capture, case))

    def account(self) -> str:
        spending, sent = self._endpoint.spending, self._endpoint.client.wire.sent
        cost = f", about ${spending.dollars:.4f}" if spending.price else ""
        failed = f" It failed on {self._failures:,}: {self._last_failure}" if self._failures else ""
        if self._passed_control is False:
            failed += " It missed the plain leak on a control page, so it cleared nothing."
        return (
            f"The judge {self.name} was asked about {counted(self._pages, 'page')} "
            f"({counted(sent, 'new request')}{cost}).{failed}"
        )

    def _weigh(
        self, opinions: list[Opinion], capture: Capture, case: Case, findings: tuple[Finding, ...]
    ) -> tuple[Finding, ...]:
        for alarm in (Verdict.LEAK, Verdict.SUSPECT):
            if raised := next((one for one in opinions if one.verdict is alarm), None):
                return (*findings, _finding(raised, capture, case))
        is_sure = all(one.verdict is Verdict.CLEAN for one in opinions)
        if not is_sure or verdict_of(findings) is Verdict.LEAK:
            return findings
        cleared = tuple(_cleared(finding, opinions[0].model) for finding in findings)
        return cleared if cleared != findings and self._passes_control() else findings

    def _passes_control(self) -> bool:
        """A model that says no to everything would otherwise clear every doubt."""
        if self._passed_control is None:
            verdict = self._model.opinion(_CONTROL_PAGE, _CONTROL_CASE).verdict
            self._passed_control = verdict in (Verdict.LEAK, Verdict.SUSPECT)
        return self._passed_control

    def _read(self, capture: Capture, case: Case) -> list[Opinion]:
        """An opinion on each chunk, up to the first that leaks."""
        if self._failures_in_a_row >= _FAILURES_IN_A_ROW:
            raise ServiceError(self._last_failure)  # it is down: wait for it no longer
        page = "\n".join(filter(None, _parts(capture).values()))
        opinions = []
        for opinion in self._opinions(page, case):
            opinions.append(opinion)
            if opinion.verdict is Verdict.LEAK:
                break
        self._failures_in_a_row = 0
        return opinions

    def _opinions(self, passage: str, case: Case) -> Iterator[Opinion]:
        if len(passage) <= self._model.chunk_chars:
            try:
                yield self._model.opinion(passage, case)
                return
            except TooLong:
                if len(passage) < _SHORTEST_SPLIT:
                    raise
        for part in halves(passage, _OVERLAP_CHARS):
            yield from self._opinions(part, case)


def _parts(capture: Capture) -> dict[str, str]:
    return {name: getattr(capture, name) for name in ("url", "title", "text", "surroundings")}


def _cleared(finding: Finding, model: str) -> Finding:
    is_about_time = finding.severity is Severity.LATER or finding.where in ("metadata", "capture")
    if finding.verdict not in _DOUBTFUL or is_about_time:
        return finding
    note = f"The judge {model} read the whole page and found no results in it."
    return replace(finding, decision="dismissed", note=note)


def _finding(opinion: Opinion, capture: Capture, case: Case) -> Finding:
    quote = opinion.quote or capture.text[:_CONTEXT_CHARS]
    holders = ((name, part) for name, part in reversed(_parts(capture).items()) if quote in part)
    where, part = next(holders, ("text", quote))
    start = part.find(quote)
    end = start + len(quote)
    return Finding(
        DETECTOR,
        opinion.verdict or Verdict.UNCHECKED,
        Severity.PART if opinion.quote else Severity.NOTHING,
        quote,
        f"Judge {opinion.model}: {opinion.reason}",
        where,
        start,
        part[max(0, start - _CONTEXT_CHARS) : start],
        part[end : end + _CONTEXT_CHARS],
        finding_id(case.case_id, capture.url, DETECTOR, opinion.quote),
    )
