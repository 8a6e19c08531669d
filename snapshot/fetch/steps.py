"""Working through a service case by case, so that one failure costs as little as it can.

A fetcher breaks a case into steps. A step asks the service for something and returns what it
found, which may be further steps. A dry run takes the same steps as far as saved responses go.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from snapshot.captures import Capture, Skip
from snapshot.cases import Case
from snapshot.console import progress
from snapshot.errors import ServiceError
from snapshot.fetch.errors import Busy, NotSaved, OverBudget, Stopped
from snapshot.fetch.intake import Intake, Parcel
from snapshot.fetch.pacing import charging
from snapshot.workers import Workers

_CASES_TO_CALL_IT_DOWN = 5


@dataclass(frozen=True)
class Note:
    """Something that the user should know, short of a failure."""

    text: str


Found: TypeAlias = Sequence["Capture | Skip | Parcel | Note | Step"]
Step: TypeAlias = Callable[[], Found]


class Fetcher(Protocol):
    patience: int  # steps that may fail in a row before the rest of the case is left for later

    def start(self, case: Case) -> Found: ...


def take_steps(fetcher: Fetcher, cases: Sequence[Case], intake: Intake, workers: Workers) -> None:
    intake.unpack(_Walk(fetcher, intake).parcels(cases), workers)


class _Walk:
    def __init__(self, fetcher: Fetcher, intake: Intake) -> None:
        self._fetcher = fetcher
        self._intake = intake
        self._outcome = intake.outcome
        self._planned: set[str] = set()
        self._unanswered_cases = 0  # in a row

    def parcels(self, cases: Sequence[Case]) -> Iterator[Parcel]:
        with progress(f"Fetching from {self._outcome.source}", len(cases)) as advance:
            for case in cases:
                if self._unanswered_cases < _CASES_TO_CALL_IT_DOWN:
                    yield from self._walk(case)
                else:
                    self._outcome.fail([case.case_id], "Not tried, since the service seems down.")
                advance(1)

    def _walk(self, case: Case) -> Iterator[Parcel]:
        pending: list[Step] = [lambda: self._fetcher.start(case)]
        failures, was_busy, found_any = 0, False, False
        while pending and failures < self._fetcher.patience:
            self._intake.let_others_write()
            try:
                with charging(case.case_id):
                    found = pending.pop()()
            except NotSaved as missing:
                self._plan(missing)
            except ServiceError as error:
                self._outcome.fail([case.case_id], str(error))
                was_busy |= isinstance(error, Busy)
                # A refusal costs nothing, and later steps may still have saved responses.
                failures += not isinstance(error, Stopped | OverBudget)
            else:
                failures = 0
                found_any |= not all(map(callable, found))
                pending += [item for item in reversed(found) if callable(item)]
                yield from self._sort(found)
        self._unanswered_cases = self._unanswered_cases + 1 if was_busy and not found_any else 0

    def _sort(self, found: Found) -> Iterator[Parcel]:
        for item in found:
            if isinstance(item, Note):
                self._outcome.note(item.text)
            elif isinstance(item, Capture | Skip):
                self._intake.take([item])
            elif isinstance(item, Parcel) and self._intake.wants(item.name):
                yield item

    def _plan(self, missing: NotSaved) -> None:
        self._outcome.requests += missing.key not in self._planned
        self._outcome.further_requests += missing.leads_to
        self._planned.add(missing.key)
