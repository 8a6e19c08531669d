"""One set of queries, put to Exa live, behind its date filter, and as of the cutoff."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from audit.benchmark.compare.setups import Attempt, Page, SetUp, page_of
from audit.engine.auditor import Auditor
from audit.findings import Verdict
from audit.results import PageResult
from snapshot.captures import Capture, Skip
from snapshot.cases import Case
from snapshot.console import counted, progress
from snapshot.errors import ServiceError
from snapshot.fetch.queries import fill
from snapshot.fetch.service import Access

if TYPE_CHECKING:
    from snapshot.fetch.exa import Mode

LIVE = "exa live"
# Snapshot is the mode that a plan or an old cutoff may refuse, so it goes before the others cost.
MODES: dict["Mode", str] = {
    "snapshot": "exa snapshot",
    "date-filter": "exa date filter",
    "live": LIVE,
}

_Replies = dict[str, list[Capture | Skip]]  # by set-up


@dataclass(frozen=True)
class ExaPlan:
    templates: Sequence[str]
    access: Access
    limit: int = 10

    def queries(self, case: Case) -> list[str]:
        return list(dict.fromkeys(fill(template, case) for template in self.templates))

    def requests(self, cases: Iterable[Case]) -> int:
        return len(MODES) * sum(len(self.queries(case)) for case in cases)


@dataclass
class ExaTrial:
    setups: list[SetUp] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # by case


def try_exa(plan: ExaPlan, auditor: Auditor) -> ExaTrial:
    """All of a case's queries are one attempt. A case that fails in one mode is in none."""
    trial = ExaTrial()
    attempts: dict[str, list[Attempt]] = {name: [] for name in reversed(MODES.values())}
    refused = {name: Counter[str]() for name in attempts}
    for case, replies in _ask(plan, auditor.screen.cases.values(), trial.failures):
        for name, items in replies.items():
            attempts[name].append(
                Attempt(case.case_id, [_page(one, case, auditor) for one in items])
            )
            refused[name].update(
                skip.reason for skip in {one for one in items if isinstance(one, Skip)}
            )
    if not attempts[LIVE]:
        raise ServiceError(next(iter(trial.failures.values())))
    for name, made in attempts.items():
        trial.setups.append(SetUp(name, "exa", made, None if name == LIVE else LIVE))
        if reasons := ", ".join(f"{reason}: {n}" for reason, n in refused[name].most_common()):
            trial.notes.append(f"{name}: results that we refused count as unresolved ({reasons}).")
    for message, cases in Counter(trial.failures.values()).items():
        trial.notes.append(f"Exa failed for {counted(cases, 'case')}: {message}")
    return trial


def _ask(
    plan: ExaPlan, cases: Collection[Case], failures: dict[str, str]
) -> Iterator[tuple[Case, _Replies]]:
    from snapshot.fetch.exa import ExaProvider  # exa-py takes a second to import

    with ExitStack() as stack:
        providers = {
            name: stack.enter_context(ExaProvider(plan.access, mode=mode))
            for mode, name in MODES.items()
        }
        advance = stack.enter_context(progress("Asking Exa", len(cases)))
        for case in cases:
            replies: _Replies = {name: [] for name in providers}
            try:
                for name, provider in providers.items():
                    for query in plan.queries(case):
                        replies[name] += provider.search(query, case, plan.limit)[: plan.limit]
            except ServiceError as error:
                failures[case.case_id] = str(error)
            else:
                yield case, replies
            advance(1)


def _page(item: Capture | Skip, case: Case, auditor: Auditor) -> Page:
    if isinstance(item, Skip):
        return Page(case.case_id, item.where, Verdict.UNCHECKED, withheld=True)
    assessment = auditor.screen.check(item, {case.case_id}).get(case.case_id)
    findings = auditor.second_look(item, case, assessment.findings if assessment else ())
    row = PageResult(
        "", case.case_id, item.url, findings, published_at=item.published_at, basis=item.basis
    )
    return page_of(row, {})
