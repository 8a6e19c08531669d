"""What a fetch did, or what a dry run found that it would do."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from snapshot.console import counted

_CASES_NAMED = 8


@dataclass
class Outcome:
    source: str
    cases: int
    dry_run: bool = False
    requests: int = 0  # in a dry run, those that are already certain
    further_requests: int = 0  # a dry run's estimate of what the missing listings will lead to
    saved_responses_used: int = 0
    new: int = 0
    already_present: int = 0
    cost_usd: float = 0.0  # as the provider estimates it, for this run's requests
    skipped: Counter[str] = field(default_factory=Counter)
    failed: dict[str, list[str]] = field(default_factory=dict)  # messages, by case
    notes: list[str] = field(default_factory=list)

    def fail(self, case_ids: Iterable[str], message: str) -> None:
        for case_id in case_ids:
            if message not in (messages := self.failed.setdefault(case_id, [])):
                messages.append(message)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))

    def summary(self) -> str:
        saved = counted(self.saved_responses_used, "saved response")
        start = f"{self.source}: {counted(self.cases, 'case')},"
        if self.dry_run:
            return f"{start} {self._plan()}; {saved} would be used. Nothing was sent."
        cost = f" (about ${self.cost_usd:,.3f})" if self.cost_usd else ""
        line = (
            f"{start} {counted(self.requests, 'request')}{cost}, {saved} used; "
            f"{counted(self.new, 'new capture')}, {self.already_present:,} already present."
        )
        reasons = ", ".join(f"{reason} {n:,}" for reason, n in self.skipped.most_common())
        return f"{line}\n  Skipped: {reasons}." if reasons else line

    def problems(self) -> Iterator[str]:
        """Notes, then each distinct failure once, with the cases that it left incomplete."""
        yield from (f"Note: {note}" for note in self.notes)
        cases_by_message = defaultdict(list)
        for case_id, messages in self.failed.items():
            for message in messages:
                cases_by_message[message].append(case_id)
        for message, case_ids in cases_by_message.items():
            more = len(case_ids) - _CASES_NAMED
            named = ", ".join(case_ids[:_CASES_NAMED]) + (f" and {more} more" if more > 0 else "")
            yield f"Failed for {named}: {message}"
        if self.failed:
            yield (
                f"{len(self.failed)} of {counted(self.cases, 'case')} incomplete. "
                "Running again asks only for what is missing."
            )

    def _plan(self) -> str:
        if not self.further_requests:
            return f"{counted(self.requests, 'request')} to make"
        total = counted(self.requests + self.further_requests, "request")
        return f"about {total} to make ({self.requests:,} certain, the rest depend on the answers)"
