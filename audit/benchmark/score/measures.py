"""The measures of a set of forecasts, with intervals from resamples of companies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from audit.benchmark.score.errors import CAP, Floats, Move, Scored, relative_errors

RESAMPLES = 2000
DEFAULT_SEED = 0
BATCH = 100  # resamples held in memory at once


@dataclass(frozen=True)
class Measures:
    """A value is None where it is undefined or infinite.

    Whatever involves the consensus is taken over the ``with_consensus`` forecasts, on both sides.
    """

    counts: dict[str, int]
    values: dict[str, float | None]
    intervals: dict[str, tuple[float | None, float | None]]

    @property
    def n(self) -> int:
        return self.counts["n"]

    def to_json(self) -> dict[str, Any]:
        return self.counts | self.values | {"intervals": self.intervals}


def measure(rows: Sequence[Scored], seed: int | None = None) -> Measures:
    """Measure ``rows``; with a ``seed``, and two companies or more, add 95% intervals."""
    outcomes = [row.outcome for row in rows]
    counts = {
        "n": len(rows),
        "cases": len({row.case_id for row in rows}),
        "companies": len({row.company for row in rows}),
        "with_consensus": len(rows) - outcomes.count(None),
        "closer": outcomes.count(1),
        "ties": outcomes.count(0),
        "farther": outcomes.count(-1),
        "big_moves": sum(row.move is Move.BIG for row in rows),
    }
    columns = _Columns(rows)
    once_each = columns.statistics(np.ones((1, len(rows))))
    values = {name: _finite(value[0]) for name, value in once_each.items()}
    if seed is None or counts["companies"] < 2:
        return Measures(counts, values, {})
    batches = [columns.statistics(weights) for weights in _resamples(rows, seed)]
    draws = {name: np.concatenate([batch[name] for batch in batches]) for name in values}
    intervals = {name: _middle_95(draws[name]) for name in values if values[name] is not None}
    return Measures(counts, values, intervals)


class _Columns:
    """The forecasts as arrays. A resample is a row of weights: how often each was drawn."""

    def __init__(self, rows: Sequence[Scored]) -> None:
        actuals = np.array([row.actual for row in rows], dtype=float)
        forecasts = np.array([row.forecast for row in rows], dtype=float)
        consensus = np.array([row.consensus or 0 for row in rows], dtype=float)
        self.paired = np.array([row.consensus is not None for row in rows], dtype=float)
        self.closer = np.array([row.outcome == 1 for row in rows], dtype=float)
        self.errors = relative_errors(forecasts, actuals)
        self.gaps = np.abs(forecasts - actuals)
        self.consensus_errors = relative_errors(consensus, actuals)
        self.consensus_gaps = np.abs(consensus - actuals)

    def statistics(self, weights: Floats) -> dict[str, Floats]:
        paired = weights * self.paired
        capped = np.minimum(self.errors, CAP)
        consensus_error = _mean(np.minimum(self.consensus_errors, CAP), paired)
        consensus_mae = _mean(self.consensus_gaps, paired)
        return {
            "closer_share": _mean(self.closer, paired),
            "mean_capped_error": _mean(capped, weights),
            "median_error": _median(self.errors, weights),
            "mae": _mean(self.gaps, weights),
            "consensus_mean_capped_error": consensus_error,
            "consensus_median_error": _median(self.consensus_errors, paired),
            "consensus_mae": consensus_mae,
            "error_reduction": 1 - _ratio(_mean(capped, paired), consensus_error),
            "mae_reduction": 1 - _ratio(_mean(self.gaps, paired), consensus_mae),
        }


def _resamples(rows: Sequence[Scored], seed: int) -> Iterator[Floats]:
    """Draw companies with replacement, each with all its forecasts."""
    companies, company_of = np.unique([row.company for row in rows], return_inverse=True)
    generator = np.random.default_rng(seed)
    even = np.full(len(companies), 1 / len(companies))
    for _ in range(RESAMPLES // BATCH):
        yield generator.multinomial(len(companies), even, BATCH)[:, company_of].astype(float)


def _ratio(top: Floats, bottom: Floats) -> Floats:
    ratios: Floats = np.divide(top, bottom, out=np.full_like(top, np.nan), where=bottom > 0)
    return ratios


def _mean(values: Floats, weights: Floats) -> Floats:
    return _ratio((weights * values).sum(axis=1), weights.sum(axis=1))


def _median(values: Floats, weights: Floats) -> Floats:
    total = weights.sum(axis=1, keepdims=True)
    if not values.size:
        return np.full(len(weights), np.nan)
    order = np.argsort(values)
    reached = weights[:, order].cumsum(axis=1)
    lower = values[order][(reached >= total / 2).argmax(axis=1)]
    upper = values[order][(reached > total / 2).argmax(axis=1)]
    return np.where(total[:, 0] > 0, (lower + upper) / 2, np.nan)


def _middle_95(draws: Floats) -> tuple[float | None, float | None]:
    defined = draws[~np.isnan(draws)]
    # Interpolating between draws would turn an infinite median into NaN.
    low, high = np.percentile(defined, [2.5, 97.5], method="nearest")
    return _finite(low), _finite(high)


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
