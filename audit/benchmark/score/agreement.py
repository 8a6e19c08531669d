"""Whether a forecast is more often closer when a second model moves the same way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from audit.benchmark.score.errors import Scored, sign
from audit.benchmark.score.measures import Measures, measure

SIDES = {"above": 1, "below": -1}


@dataclass(frozen=True)
class Agreement:
    """``cells`` is keyed by the first model's side of the consensus, then agree or disagree."""

    cells: dict[str, dict[str, Measures]]
    left_out: dict[str, int]

    def to_json(self) -> dict[str, Any]:
        sides = {
            side: {name: cell.to_json() for name, cell in cells.items()}
            for side, cells in self.cells.items()
        }
        return sides | {"left_out": self.left_out}


def agreement(rows: Sequence[Scored], second: Mapping[str, float], seed: int) -> Agreement:
    """Split the first model's moves by the second's. No move by the second is not agreement."""
    left_out = {"no_consensus": 0, "no_move": 0, "no_second_forecast": 0}
    split: dict[tuple[int, bool], list[Scored]] = {}
    for row in rows:
        if row.consensus is None:
            left_out["no_consensus"] += 1
        elif row.direction == 0:
            left_out["no_move"] += 1
        elif row.case_id not in second:
            left_out["no_second_forecast"] += 1
        else:
            agrees = sign(second[row.case_id] - row.consensus) == row.direction
            split.setdefault((row.direction, agrees), []).append(row)
    cells = {
        side: {
            "agree": measure(split.get((direction, True), []), seed),
            "disagree": measure(split.get((direction, False), []), seed),
        }
        for side, direction in SIDES.items()
    }
    return Agreement(cells, left_out)
