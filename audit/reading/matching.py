"""Whether a number on a page is one of a case's reported figures, at the precision of both."""

from collections.abc import Iterator
from typing import NamedTuple

from audit.answers import FIGURES, Answer
from audit.reading.amounts import NUMBER_WORDS, Amount
from audit.reading.claim import Claim
from audit.reading.figures import metric_of
from audit.reading.sentence import Sentence
from audit.reading.text import Part
from audit.reading.vocabulary import finder, vocabulary
from snapshot.folding import fold, only_words

_PER_SHARE = frozenset({"eps", "ffo", "nii", ""})
_TABLE_SCALES = (1.0, 1e3, 1e6, 1e9)
_SLACK = 0.5001  # half a step either way, and a little for binary fractions
_LARGEST_PER_SHARE = 10_000
_BOTH_BASES = {"eps", "eps_gaap"}
_TITLES = {"eps": "EPS", "eps_gaap": "GAAP EPS", "net_income": "net income"}


class Match(NamedTuple):
    figure: str  # its column in the answers file
    digits: int  # how many significant digits agree

    @property
    def title(self) -> str:
        return _TITLES.get(self.figure, self.figure.replace("_", " "))

    @property
    def is_eps(self) -> bool:
        return self.figure in ("eps", "eps_gaap")


class _Figure(NamedTuple):
    name: str
    value: float
    step: float
    metric: str
    words: list[str]  # of a user's own column, which name it on a page

    @property
    def is_per_share(self) -> bool:
        return self.metric in _PER_SHARE and abs(self.value) < _LARGEST_PER_SHARE


def _figure(name: str, value: float) -> _Figure:
    words = only_words(fold(name.lower())).split()
    named = [mark.cues for mark in vocabulary("en").marks(" ".join(words))]
    metric = metric_of(frozenset().union(*named), False)
    step = 0.01
    if abs(value) >= _LARGEST_PER_SHARE:  # answers are often rounded, to two digits at worst
        steps = (10.0**zeros for zeros in range(len(str(int(abs(value)))) - 1))
        step = max((step for step in steps if value % step == 0), default=1.0)
    return _Figure(name, value, step, metric, [] if name in FIGURES else words)


def _needles(figure: _Figure) -> Iterator[str]:
    """How the figure may begin in text whose punctuation is blanked out."""
    size = abs(figure.value)
    if size < _LARGEST_PER_SHARE:
        whole, cents = f"{size:.2f}".split(".")
        yield from (f"{whole} {cents}", f"{whole}  {cents}", f"{whole} {cents.rstrip('0')} ")
        if whole == "0" or figure.words:
            yield from (f"{round(size * 100)} c", f"{round(size * 100)}c", f"  {cents} ")
            yield from (
                f"{word} cent" for word, n in NUMBER_WORDS.items() if n % 10 == int(cents[1])
            )
        if figure.words:
            yield from (f"{size:,.0f} ".replace(",", " "), f"{size * 100:g} ".replace(".", " "))
        return
    digits = str(int(size))
    grouped = f"{int(size):,}".replace(",", " ")
    yield from (digits[:3], grouped[:4].strip())
    for rounding in (2, 3, 4):
        rounded = f"{int(round(size, rounding - len(digits))):,}".replace(",", " ")
        lead = rounded[: rounding + (rounded.index(" ") < rounding)]
        yield from (
            (f"{lead} m", f"{lead} b", f"{lead}m", f"{lead}b", f"{lead}0 m")
            if rounding == 2
            else (lead,)
        )
        if lead.endswith(" 0"):
            yield from (f"{lead[:-2]} b", f"{lead[:-2]} m")
    if figure.step * 100 > size:  # the page may be more exact than the answer, and just below it
        below = f"{int(size - 1):,}".replace(",", " ")
        yield from (grouped[:3], below[:3])


class Figures:
    """One case's answer, ready to be looked for."""

    def __init__(self, answer: Answer | None) -> None:
        given = answer.figures if answer else {}
        self._figures = [_figure(name, value) for name, value in given.items()]
        needles = {needle for figure in self._figures for needle in _needles(figure)}
        self._finder = finder(sorted(needles))

    def __bool__(self) -> bool:
        return bool(self._figures)

    @property
    def has_eps(self) -> bool:
        return any(figure.name == "eps" for figure in self._figures)

    def offsets_in(self, part: Part) -> list[int]:
        """Where one of the figures may stand. Quick, and too generous."""
        words = part.padded
        return [
            end - 3
            for _, start, end in self._finder.find_matches_as_indexes(words, True)
            if not words[start - 1 : start].isdigit()
        ]

    def may_be_in(self, sentence: Sentence) -> bool:
        """Whether a number has the size of one of the figures, whatever it measures."""
        return any(map(self.match_size, sentence.amounts))

    def match_size(self, amount: Amount) -> Match | None:
        """The figure that a number agrees with, whatever it is said to measure."""
        for figure in self._figures:
            if digits := _agreement(amount, figure, in_table=False):
                return Match(figure.name, digits)
        return None

    def covers(self, claim: Claim) -> bool:
        """Whether the answer holds the claim's metric, so that another number means something."""
        if (
            claim.is_per_share
            and claim.adjusted is None
            and not {one.name for one in self._figures} >= _BOTH_BASES
        ):
            return False  # it may be on the basis that the answer lacks
        other_basis = {True: "eps_gaap", False: "eps", None: ""}[claim.adjusted]
        figures = (figure for figure in self._figures if figure.name != other_basis)
        return bool(claim.metric) and any(_measures(claim, figure) for figure in figures)

    def match(self, claim: Claim) -> Match | None:
        if claim.amount is None:
            return None
        is_listed = claim.metric in ("revenue", "net_income") and claim.sentence.is_heading
        in_table = claim.span is not None or is_listed  # the scale may stand in a caption
        matches = (
            Match(figure.name, digits)
            for figure in self._figures
            if _measures(claim, figure) and _has_sign_of(claim, figure)
            if (digits := _agreement(claim.amount, figure, in_table))
        )
        return max(matches, key=lambda match: match.digits, default=None)

    def rounds_to(self, claim: Claim) -> bool:
        """Whether "$2 million" fits a total, though it is too rough to count as a match."""
        amount = claim.amount
        return amount is not None and any(
            _measures(claim, figure) and abs(claim.value - figure.value) <= _SLACK * amount.step
            for figure in self._figures
            if not figure.is_per_share
        )

    def match_value(self, value: float, error: float, is_per_share: bool) -> Match | None:
        """The figure that a value worked out from others comes to."""
        for figure in self._figures:
            is_near = abs(value - figure.value) <= error + _SLACK * figure.step
            if is_near and figure.is_per_share == is_per_share and not figure.words:
                return Match(
                    figure.name,
                    2 if is_per_share else len(str(int(abs(value) / (2 * error + figure.step)))),
                )
        return None


def _measures(claim: Claim, figure: _Figure) -> bool:
    if figure.words and set(figure.words) <= set((claim.label or claim.sentence.words).split()):
        return True
    if claim.kind != "figure" or (figure.words and not figure.metric):
        return False
    if figure.is_per_share:
        return (
            claim.metric in _PER_SHARE and claim.amount is not None and not claim.amount.is_scaled
        )
    return claim.metric in (figure.metric, "") and not claim.is_per_share


def _has_sign_of(claim: Claim, figure: _Figure) -> bool:
    if figure.value < 0:
        return claim.value < 0 or "loss" in claim.sentence.cues
    return not claim.value < 0 < figure.value


def _agreement(amount: Amount, figure: _Figure, in_table: bool) -> int:
    """The number of digits on which the two agree, or 0 if they differ."""
    size, wanted = abs(amount.value), abs(figure.value)
    if wanted < _LARGEST_PER_SHARE:
        gap = (
            min(abs(size - wanted), abs(size / 100 - wanted))
            if amount.unit == "percent"
            else abs(size - wanted)
        )
        return max(1, amount.digits) if gap <= _SLACK * figure.step else 0
    may_lack_scale = in_table and not amount.is_scaled and amount.digits >= 3
    for scale in _TABLE_SCALES if may_lack_scale else (1.0,):
        step = max(amount.step * scale, figure.step)
        if abs(size * scale - wanted) <= _SLACK * step and wanted >= 3 * step:
            return len(str(round(wanted / step)))
    return 0
