"""The steps that every page goes through: detectors, then a judge, then a reviewer's word."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from audit.findings import Finding, Severity, Verdict, finding_id, verdict_of
from audit.judges.judge import Judge
from audit.results import PageResult, Unread
from audit.review.decisions import Decisions
from audit.screen import Assessment, Screen
from snapshot.captures import Capture
from snapshot.cases import Case
from snapshot.workers import Crashed, Workers

Item = TypeVar("Item")

WORKER_DIED = "The process that was checking this page died."


class Row(NamedTuple):
    """A page's result from the detectors alone. The page rides along only if a judge wants it."""

    result: PageResult
    capture: Capture | None = None


@dataclass(frozen=True)
class Checker:
    """The part of an audit that runs in workers."""

    screen: Screen
    judged: frozenset[Verdict]

    def rows(
        self, page_id: str, capture: Capture, case_ids: Collection[str], every_case: bool = False
    ) -> list[Row]:
        """A row for each case that the page names or has a finding for, or for every case."""
        found = self.screen.check(capture, case_ids)
        if every_case:
            found = {case_id: found.get(case_id, Assessment((), False)) for case_id in case_ids}
        return [
            Row(
                PageResult(
                    page_id,
                    case_id,
                    capture.url,
                    assessment.findings,
                    capture.title,
                    capture.published_at,
                    capture.known_by,
                    capture.basis,
                    assessment.names_company,
                ),
                capture if self.judged and verdict_of(assessment.findings) in self.judged else None,
            )
            for case_id, assessment in sorted(found.items())
        ]


@dataclass
class Auditor:
    screen: Screen
    workers: Workers = field(default_factory=lambda: Workers(1))
    decisions: Decisions = field(default_factory=Decisions)
    judge: Judge | None = None

    def check(
        self,
        check_batch: Callable[[Checker, list[Item]], list[Row | Unread]],
        batches: Iterable[list[Item]],
        when_lost: Callable[[Item], Iterable[Row | Unread]],
        advance: Callable[[float], None] = lambda _count: None,
    ) -> Iterator[PageResult | Unread]:
        """Check batches in the workers. ``when_lost`` stands in for an item that kills its own."""
        checker = Checker(self.screen, self.judge.sees if self.judge else frozenset())

        def one_by_one(batch: list[Item]) -> Iterator[Row | Unread]:
            for (item,), rows in self.workers.map(check_batch, ([i] for i in batch), checker):
                yield from when_lost(item) if isinstance(rows, Crashed) else rows

        for batch, rows in self.workers.map(check_batch, batches, checker):
            for row in one_by_one(batch) if isinstance(rows, Crashed) else rows:
                yield row if isinstance(row, Unread) else self._settled(row)
            advance(len(batch))

    def second_look(
        self, capture: Capture | None, case: Case, findings: Iterable[Finding]
    ) -> tuple[Finding, ...]:
        if self.judge and capture:
            findings = self.judge.review(capture, case, tuple(findings))
        return self.decisions.apply(findings)

    def _settled(self, row: Row) -> PageResult:
        result, capture = row
        if capture is None and not (result.findings and self.decisions):
            return result
        case = self.screen.cases[result.case_id]
        return replace(result, findings=self.second_look(capture, case, result.findings))


def unchecked_row(page_id: str, case_id: str, url: str, reason: str) -> Row:
    """The row of a page that no detector got to read, and so may be about the company."""
    identity = finding_id(case_id, url, "unreadable", page_id)
    finding = Finding(
        "unreadable", Verdict.UNCHECKED, Severity.NOTHING, url, reason, where="url", id=identity
    )
    return Row(PageResult(page_id, case_id, url, (finding,), names_company=True))
