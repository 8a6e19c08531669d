"""The weights, which ``benchmarks/fit_gist.py`` fits, and the sum that they go into."""

import json
import math
from collections.abc import Collection, Container, Iterable
from functools import cache
from importlib.resources import files

BIAS = "(bias)"
_USUAL_TRAITS = 150
_OF_A_FINDING = 1.5


@cache
def weights() -> dict[str, float]:
    fitted: dict[str, float] = json.loads(files(__package__).joinpath("weights.json").read_bytes())
    return fitted


def inputs(
    traits: Iterable[str], of_findings: Collection[str], known: Container[str]
) -> dict[str, float]:
    """What each trait counts for. Words count for less on a longer page, so that it is no surer."""
    kept = [trait for trait in traits if trait in known]
    share = math.sqrt(_USUAL_TRAITS / max(1, len(kept)))
    return dict.fromkeys(kept, share) | dict.fromkeys(of_findings, _OF_A_FINDING)


def likelihood(traits: Iterable[str], of_findings: Collection[str]) -> float:
    fitted = weights()
    counted = inputs(traits, of_findings, fitted)
    total = math.fsum(fitted.get(trait, 0) * share for trait, share in counted.items())
    return 1 / (1 + math.exp(-fitted[BIAS] - total))
