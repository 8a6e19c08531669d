"""One count for every set-up, over the cases that all of them cover."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from audit.benchmark.compare.setups import Page, SetUp
from audit.benchmark.wording import some
from audit.findings import Verdict, worst
from audit.intervals import wilson
from snapshot.console import counted
from snapshot.errors import InputError
from snapshot.urls import variant_key

_UNRESOLVED = (Verdict.SUSPECT, Verdict.UNCHECKED)
_RANK = {verdict: rank for rank, verdict in enumerate(Verdict)}


class Share(NamedTuple):
    hits: int
    total: int

    @property
    def value(self) -> float | None:
        return self.hits / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return wilson(self.hits, self.total) if self.total else None

    def to_json(self) -> dict[str, Any]:
        return {
            "count": self.hits,
            "total": self.total,
            "share": self.value,
            "interval": self.interval,
        }


@dataclass(frozen=True)
class Counted:
    """``leaking`` and ``unresolved`` each have the shares of pages, attempts and cases."""

    name: str
    kind: str
    leaking: dict[str, Share]
    unresolved: dict[str, Share]
    undated: Share
    reference: str | None
    clean_pages_lost: Share | None

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "kind": self.kind,
            "leaking": {unit: share.to_json() for unit, share in self.leaking.items()},
            "unresolved": {unit: share.to_json() for unit, share in self.unresolved.items()},
            "undated": self.undated.to_json(),
            "reference": self.reference,
            "clean_pages_lost": self.clean_pages_lost and self.clean_pages_lost.to_json(),
        }


@dataclass(frozen=True)
class Comparison:
    setups: list[Counted]
    case_ids: list[str]
    left_out: list[str]
    notes: list[str]
    failures: dict[str, str] = field(default_factory=dict)  # the cases that Exa failed on

    def to_json(self) -> dict[str, Any]:
        return {
            "setups": [setup.to_json() for setup in self.setups],
            "cases": self.case_ids,
            "left_out": self.left_out,
            "failures": self.failures,
            "notes": self.notes,
        }


def count_setups(
    setups: Sequence[SetUp], case_ids: Collection[str], notes: Iterable[str] = ()
) -> Comparison:
    """A case that one set-up has nothing for is left out of all, never counted as clean."""
    if repeated := [name for name, n in Counter(one.name for one in setups).items() if n > 1]:
        raise InputError(f"Two set-ups are named '{repeated[0]}'. Rename your run.")
    shared = set(case_ids).intersection(*(setup.case_ids for setup in setups))
    if not shared:
        covered = "; ".join(
            f"{one.name} has {some(sorted(one.case_ids)) or 'none'}" for one in setups
        )
        raise InputError(f"No case is in every set-up: {covered}. Check the runs and the cases.")
    pages = {setup.name: _distinct_pages(setup.on_cases(shared)) for setup in setups}
    counts = [
        _count(setup.on_cases(shared), pages[setup.name], pages.get(setup.reference or ""))
        for setup in setups
    ]
    left_out = sorted(set(case_ids) - shared)
    remarks = [*notes, *_remarks(setups, left_out)]
    return Comparison(counts, sorted(shared), left_out, remarks)


_Pages = dict[tuple[str, str], Page]


def _distinct_pages(setup: SetUp) -> _Pages:
    """A URL counts once for a case, however often it was returned, at its worst verdict."""
    pages = (page for attempt in setup.attempts for page in attempt.pages)
    worst_last = sorted(pages, key=lambda page: (-_RANK[page.verdict], bool(page.published_at)))
    return {(page.case_id, variant_key(page.url)): page for page in worst_last}


def _count(setup: SetUp, pages: _Pages, reference: _Pages | None) -> Counted:
    by_case = defaultdict(list)
    for attempt in setup.attempts:
        by_case[attempt.case_id].append(attempt.verdict)
    verdicts = {
        "pages": [page.verdict for page in pages.values()],
        "attempts": [attempt.verdict for attempt in setup.attempts],
        "cases": list(map(worst, by_case.values())),
    }
    lost = None
    if reference is not None:
        clean = {key for key, page in reference.items() if page.verdict is Verdict.CLEAN}
        lost = Share(len(clean - pages.keys()), len(clean))
    return Counted(
        setup.name,
        setup.kind,
        leaking={unit: _share(found, (Verdict.LEAK,)) for unit, found in verdicts.items()},
        unresolved={unit: _share(found, _UNRESOLVED) for unit, found in verdicts.items()},
        undated=Share(sum(not page.published_at for page in pages.values()), len(pages)),
        reference=setup.reference,
        clean_pages_lost=lost,
    )


def _share(verdicts: Sequence[Verdict], wanted: Collection[Verdict]) -> Share:
    return Share(sum(verdict in wanted for verdict in verdicts), len(verdicts))


def _remarks(setups: Sequence[SetUp], left_out: Sequence[str]) -> Iterable[str]:
    if left_out:
        yield f"Left out, since not every set-up has them: {some(left_out)}."
    for setup in setups:
        if setup.unplaced:
            yield (
                f"{setup.name}: {counted(setup.unplaced, 'record')} could not be read or tied to "
                "a case, and went uncounted. `audit run` names them."
            )
