"""The weights, which ``benchmarks/fit_gist`` fits, and the likelihood that they give."""

import json
import math
from collections.abc import Container
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

from audit.gist.network import fitted_network
from audit.gist.outline import Outline

BIAS = "(bias)"
_USUAL_TRAITS = 150
_FEWEST_TRAITS = 100  # or the few words of a single line would count for too much
_OF_A_SIGN = 1.5

Unit = Literal["page", "sentence"]


class Evidence(NamedTuple):
    traits: set[str]  # many and slight, such as words
    signs: set[str]  # few and weighty, such as what the rules found

    def inputs(self, known: Container[str]) -> dict[str, float]:
        """What each counts for. Traits count for less in a longer text, so that it is no surer."""
        kept = [trait for trait in self.traits if trait in known]
        share = math.sqrt(_USUAL_TRAITS / max(_FEWEST_TRAITS, len(kept)))
        return dict.fromkeys(kept, share) | dict.fromkeys(self.signs, _OF_A_SIGN)


@cache
def weights(unit: Unit) -> dict[str, float]:
    fitted: dict[str, float] = json.loads(files(__package__).joinpath(f"{unit}.json").read_bytes())
    return fitted


def log_odds(unit: Unit, evidence: Evidence) -> float:
    fitted = weights(unit)
    counted = evidence.inputs(fitted)
    total = math.fsum(fitted.get(trait, 0) * share for trait, share in counted.items())
    return fitted[BIAS] + total


def likelihood(unit: Unit, evidence: Evidence, outline: Outline | None = None) -> float:
    """With an outline, the network has as much say as the linear model: they err differently."""
    odds = log_odds(unit, evidence)
    if outline:
        odds = (odds + fitted_network().log_odds(outline)) / 2
    return 1 / (1 + math.exp(-odds))
