"""The definitions that every measure rests on. Nothing here is rounded."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

CAP = 0.5
TIE = 1e-12  # dollars; absorbs binary rounding, so that 0.20 to 0.21 is a move of 5%
BIG_MOVE = 0.05


class Move(StrEnum):
    """How far a forecast stands from the consensus."""

    NONE = "none"
    SMALL = "small"
    BIG = "big"


@dataclass(frozen=True, slots=True)
class Scored:
    """A forecast beside what was reported, and what it has to beat: usually the consensus."""

    case_id: str
    company: str
    forecast: float
    actual: float
    consensus: float | None

    @property
    def direction(self) -> int:
        return 0 if self.consensus is None else sign(self.forecast - self.consensus)

    @property
    def move(self) -> Move | None:
        if self.consensus is None:
            return None
        if self.direction == 0:
            return Move.NONE
        is_big = abs(self.forecast - self.consensus) >= BIG_MOVE * abs(self.consensus) - TIE
        return Move.BIG if is_big else Move.SMALL

    @property
    def outcome(self) -> int | None:
        """1 where the forecast is closer in dollars than the consensus, 0 for a tie, else -1."""
        if self.consensus is None:
            return None
        return sign(abs(self.consensus - self.actual) - abs(self.forecast - self.actual))


def sign(dollars: float) -> int:
    return (dollars > TIE) - (dollars < -TIE)


def relative_errors(forecasts: Floats, actuals: Floats) -> Floats:
    """Uncapped errors. A miss on an actual of zero is infinite, so a cap makes it the cap."""
    gaps = np.abs(forecasts - actuals)
    on_zero = np.where(gaps > TIE, np.inf, 0.0)
    errors: Floats = np.divide(gaps, np.abs(actuals), out=on_zero, where=actuals != 0)
    return errors


def surprise(actual: float, consensus: float) -> float:
    """The capped surprise. Against a consensus of zero, any surprise is the cap.

    >>> surprise(-1.0, -1.25), surprise(3.0, 1.0), surprise(-0.01, 0.0)
    (0.2, 0.5, -0.5)
    """
    if consensus == 0:
        return CAP * sign(actual)
    return max(-CAP, min(CAP, (actual - consensus) / abs(consensus)))
