"""One set of queries, put to Exa live, behind its date filter, and as of the cutoff."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

from audit.benchmark.compare.setups import Attempt, Page, SetUp, page_of
from audit.findings import Verdict
from audit.results import PageResult
from audit.screen import Screen
from snapshot.captures import Capture, Skip
from snapshot.cases import Case
from snapshot.console import progress
from snapshot.errors import ServiceError
from snapshot.fetch.exa import ExaProvider, Mode
from snapshot.fetch.queries import fill
from snapshot.fetch.service import Access

LIVE = "exa live"
# Snapshot is the mode that a plan or an old cutoff may refuse, so it goes before the others cost.
MODES: dict[Mode, str] = {
    "snapshot": "exa snapshot",
    "date-filter": "exa date filter",
    "live": LIVE,
}


@dataclass
class ExaTrial:
    setups: list[SetUp] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # by case


def try_exa(screen: Screen, queries: Sequence[str], access: Access, limit: int) -> ExaTrial:
    """All of a case's queries are one attempt. A case that fails in one mode is in none."""
    trial = ExaTrial()
    attempts: dict[Mode, list[Attempt]] = {mode: [] for mode in MODES}
    refused: dict[Mode, Counter[str]] = {mode: Counter() for mode in MODES}
    with ExitStack() as stack:
        providers = {mode: stack.enter_context(ExaProvider(access, mode=mode)) for mode in MODES}
        advance = stack.enter_context(progress("Asking Exa", len(screen.cases)))
        for case in screen.cases.values():
            try:
                found = {
                    mode: _search(one, queries, case, limit) for mode, one in providers.items()
                }
            except ServiceError as error:
                trial.failures[case.case_id] = str(error)
            else:
                for mode, items in found.items():
                    attempts[mode].append(
                        Attempt(case.case_id, [_page(one, case, screen) for one in items])
                    )
                    refused[mode].update(one.reason for one in items if isinstance(one, Skip))
            advance(1)
    if len(trial.failures) == len(screen.cases):
        raise ServiceError(next(iter(trial.failures.values())))
    for mode, name in reversed(MODES.items()):
        trial.setups.append(SetUp(name, "exa", attempts[mode], None if name == LIVE else LIVE))
        if reasons := ", ".join(f"{n} {reason}" for reason, n in refused[mode].most_common()):
            trial.notes.append(
                f"{name}: results that were not read count as unresolved ({reasons})."
            )
    for message, cases in Counter(trial.failures.values()).items():
        trial.notes.append(f"Exa failed for {cases} of the cases: {message}")
    return trial


def _search(
    provider: ExaProvider, queries: Sequence[str], case: Case, limit: int
) -> list[Capture | Skip]:
    asked = dict.fromkeys(fill(query, case) for query in queries)
    return [item for query in asked for item in provider.search(query, case, limit)[:limit]]


def _page(item: Capture | Skip, case: Case, screen: Screen) -> Page:
    if isinstance(item, Skip):
        return Page(case.case_id, item.where, Verdict.UNCHECKED, withheld=True)
    assessment = screen.check(item, {case.case_id}).get(case.case_id)
    findings = assessment.findings if assessment else ()
    row = PageResult(
        "", case.case_id, item.url, findings, item.title, item.published_at, basis=item.basis
    )
    return page_of(row, {})
