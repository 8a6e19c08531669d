"""Recall, false flags and precision, each with its interval."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from audit.evaluation.labels import Label
from audit.findings import Finding, Verdict, verdict_of
from audit.intervals import wilson


@dataclass(frozen=True)
class Outcome:
    """What the detectors, and the two baselines, made of one labelled page."""

    label: Label
    url: str
    opening: str
    findings: tuple[Finding, ...]
    by_string_matching: Verdict
    by_dates_alone: Verdict

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.findings)


@dataclass(frozen=True)
class Share:
    hits: int
    n: int

    def __str__(self) -> str:
        if not self.n:
            return "-"
        low, high = wilson(self.hits, self.n)
        return f"{self.hits / self.n:.1%} ({self.hits}/{self.n}; {100 * low:.1f}-{100 * high:.1f})"

    def to_json(self) -> dict[str, Any]:
        share = self.hits / self.n if self.n else None
        return {
            "hits": self.hits,
            "n": self.n,
            "share": share,
            "interval": wilson(self.hits, self.n),
        }


Scores = dict[str, Share]


def score(
    outcomes: Sequence[Outcome], verdict: Callable[[Outcome], Verdict] = lambda o: o.verdict
) -> Scores:
    """A page is flagged where its verdict is anything but clean."""
    leaks = [verdict(outcome) for outcome in outcomes if outcome.label.leaks]
    cleans = [verdict(outcome) for outcome in outcomes if not outcome.label.leaks]
    found, false = (len(group) - group.count(Verdict.CLEAN) for group in (leaks, cleans))
    return {
        "leaks_flagged": Share(found, len(leaks)),
        "leaks_called_leak": Share(leaks.count(Verdict.LEAK), len(leaks)),
        "clean_flagged": Share(false, len(cleans)),
        "clean_called_leak": Share(cleans.count(Verdict.LEAK), len(cleans)),
        "precision": Share(found, found + false),
    }


def by_method(outcomes: Sequence[Outcome]) -> dict[str, Scores]:
    return {
        "detectors": score(outcomes),
        "string matching": score(outcomes, lambda outcome: outcome.by_string_matching),
        "dates alone": score(outcomes, lambda outcome: outcome.by_dates_alone),
    }


def by_kind(outcomes: Iterable[Outcome]) -> dict[str, Scores]:
    groups = defaultdict(list)
    for outcome in sorted(outcomes, key=lambda o: (not o.label.leaks, o.label.kind)):
        groups[outcome.label.kind].append(outcome)
    return {kind: score(group) for kind, group in groups.items()}


def by_detector(outcomes: Sequence[Outcome]) -> dict[str, Scores]:
    """What each detector's findings show. Of two that quote one passage, the stronger has it."""

    def own(name: str) -> Scores:
        return score(outcomes, lambda o: verdict_of(f for f in o.findings if f.detector == name))

    names = {finding.detector for outcome in outcomes for finding in outcome.findings}
    return {name: own(name) for name in sorted(names)}


def misses(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """Leaks called clean, then clean pages flagged."""
    wrong = [o for o in outcomes if o.label.leaks == (o.verdict is Verdict.CLEAN)]
    return sorted(wrong, key=lambda o: (not o.label.leaks, o.label.kind, o.label.page_id))
