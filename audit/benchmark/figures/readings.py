"""A figure as one source gives it, and what to conclude from several."""

from collections.abc import Sequence
from dataclasses import dataclass

from snapshot.captures import Capture

PER_SHARE = ("eps", "eps_gaap")
MAX_EPS = 1000  # a larger number in a row about shares is a count or a total
_QUOTE_CHARS = 160
_HALF_CENT = 0.005
_DERIVATION_ERROR = 0.001  # a year less nine months, each rounded, can miss by a unit or two


@dataclass(frozen=True)
class Reading:
    value: float
    source: str


@dataclass(frozen=True)
class Stated:
    """What a release says of one figure. ``chosen`` is None where it leaves the choice open."""

    chosen: Reading | None = None
    readings: Sequence[Reading] = ()


def quoted(value: float, document: Capture, passage: str) -> Reading:
    words = " ".join(passage.split())[:_QUOTE_CHARS]
    return Reading(round(float(value), 6), f'{document.url}: "{words}"')


def agree(figure: str, one: float, other: float) -> bool:
    """Whether two values are the same but for rounding.

    >>> agree("revenue", 4.66e9, 4_655_000_000), agree("revenue", 4.66e9, 4_640_000_000)
    (True, False)
    """
    if figure in PER_SHARE:
        return abs(one - other) < _HALF_CENT
    rounding = max(precision(one), precision(other)) / 2
    return abs(one - other) <= max(rounding, _DERIVATION_ERROR * abs(one))


def precision(dollars: float) -> int:
    """The place of the last digit that is not zero, allowing for two digits at least."""
    digits = str(round(abs(dollars)))
    return int(10 ** max(0, len(digits) - max(2, len(digits.rstrip("0")))))


def settle(figure: str, tagged: Sequence[Reading], stated: Stated) -> list[Reading]:
    """One reading where the XBRL facts and the release allow only one; else all in dispute."""
    if not tagged:
        return [stated.chosen] if stated.chosen else list(stated.readings)
    if len(tagged) == 1:
        # A release also gives segments and subtotals, so any mention of the value bears it out.
        is_borne_out = any(agree(figure, tagged[0].value, one.value) for one in stated.readings)
        return [*tagged] if is_borne_out or not stated.chosen else [*tagged, stated.chosen]
    if stated.chosen is None:
        return list(tagged)
    matching = [one for one in tagged if agree(figure, one.value, stated.chosen.value)]
    return matching if len(matching) == 1 else [*tagged, stated.chosen]


def written(figure: str, value: float) -> str:
    """
    >>> written("eps", 3.8), written("eps", -0.125), written("revenue", 4.655e9)
    ('3.80', '-0.125', '4,655,000,000')
    """
    if figure not in PER_SHARE:
        return f"{value:,.0f}"
    return f"{value:.2f}" if round(value, 2) == value else str(value)
