"""Rules that know nothing of the quarter. A forecaster that cannot beat them has read nothing."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from audit.benchmark.score.errors import CAP, TIE, Move, Scored, relative_errors, sign
from audit.benchmark.score.measures import Measures, measure
from audit.benchmark.score.surprises import Surprises
from audit.benchmark.wording import percent


@dataclass(frozen=True)
class Baseline:
    """``rates`` holds, by case, the share of |consensus| that the rule adds to the consensus."""

    name: str
    label: str
    rates: Mapping[str, float]
    flat_rate: float | None = None
    hindsight: bool = False

    def forecast(self, row: Scored) -> float | None:
        """None where the rule cannot move the case."""
        move = self.rates.get(row.case_id, 0) * abs(row.consensus or 0)
        return row.consensus + move if row.consensus and sign(move) else None


@dataclass(frozen=True)
class Contest:
    """The forecasts against a rule, on the cases that the rule moves."""

    rule: Measures  # the rule against the consensus
    forecasts: Measures  # the forecasts against the consensus
    against_rule: Measures  # the forecasts, with the rule in the consensus's place
    left_out: int
    left_out_cases: int

    def to_json(self) -> dict[str, Any]:
        return self.rule.to_json() | {
            "left_out": self.left_out,
            "left_out_cases": self.left_out_cases,
            "forecasts": self.forecasts.to_json(),
            "forecasts_against_rule": self.against_rule.to_json(),
        }


@dataclass(frozen=True)
class BaselineResult:
    baseline: Baseline
    overall: Contest
    by_move: dict[Move, Contest]  # by the size of the forecast's move, not the rule's

    def to_json(self) -> dict[str, Any]:
        about: dict[str, Any] = {"label": self.baseline.label, "hindsight": self.baseline.hindsight}
        if self.baseline.flat_rate is not None:
            about["rate"] = self.baseline.flat_rate
        moves = {move.value: contest.to_json() for move, contest in self.by_move.items()}
        return about | self.overall.to_json() | {"by_move": moves}


def flat_raise(rows: Sequence[Scored], rate: float | None) -> Baseline:
    """A raise of ``rate``, or without one the raise that suits these very answers best."""
    hindsight = rate is None
    rate = best_flat_rate(rows) if rate is None else rate
    label = f"Flat raise of {percent(rate)}" + (" (best in hindsight)" if hindsight else "")
    return Baseline("flat_raise", label, {row.case_id: rate for row in rows}, rate, hindsight)


def best_flat_rate(rows: Sequence[Scored]) -> float:
    """The rate with the least mean capped error; of equals, the smallest.

    The error is piecewise linear in the rate, and turns upward only where the rule hits some
    actual exactly. So the best of those rates is the best of all.
    """
    movable = [row for row in rows if row.consensus]
    if not movable:
        return 0.0
    actuals = np.array([row.actual for row in movable])
    consensus = np.array([row.consensus for row in movable])
    rates = np.unique((actuals - consensus) / abs(consensus))
    errors = np.array(
        [
            np.minimum(relative_errors(consensus + rate * abs(consensus), actuals), CAP).mean()
            for rate in rates
        ]
    )
    return float(min(rates[errors <= errors.min() + TIE], key=abs))


def history_baselines(surprises: Surprises) -> list[Baseline]:
    halves = {key: statistics.median(own) / 2 for key, own in surprises.own.items() if own}
    return [
        Baseline("half_company_median", "Half the company's median surprise", halves),
        Baseline("mean_surprise", "Mean surprise of all companies", surprises.mean_of_all),
        Baseline("median_surprise", "Median surprise of all companies", surprises.median_of_all),
    ]


def try_baseline(baseline: Baseline, rows: Sequence[Scored], seed: int) -> BaselineResult:
    by_move = {
        move: _contest(baseline, [row for row in rows if row.move is move], None) for move in Move
    }
    return BaselineResult(baseline, _contest(baseline, rows, seed), by_move)


def _contest(baseline: Baseline, rows: Sequence[Scored], seed: int | None) -> Contest:
    moved = [(row, value) for row in rows if (value := baseline.forecast(row)) is not None]
    return Contest(
        rule=measure([replace(row, forecast=value) for row, value in moved], seed),
        forecasts=measure([row for row, _ in moved]),
        against_rule=measure([replace(row, consensus=value) for row, value in moved], seed),
        left_out=len(rows) - len(moved),
        left_out_cases=len({row.case_id for row in rows} - {row.case_id for row, _ in moved}),
    )
