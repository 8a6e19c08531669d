"""Names, periods, days and sums, replaced by what they are to the case. Blind to answers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from audit.reading.amounts import Amount
from audit.reading.dates import WrittenDate
from audit.reading.dossier import Dossier
from audit.reading.names import Subject
from audit.reading.quarters import Place
from audit.reading.sentence import Sentence

_YEAR = re.compile(r"20[0-4]\d")
_DAYS_FROM_CUTOFF = ((-150, "old"), (0, "before"), (4, "due"), (60, "after"))


class StandIn(NamedTuple):
    start: int
    end: int
    token: str
    original: Place | WrittenDate | Amount | None = None


class StandIns:
    def __init__(self, dossier: Dossier) -> None:
        self._dossier = dossier

    def of(self, sentence: Sentence) -> list[StandIn]:
        """In order. Of two that overlap, the first or longer is kept."""
        kept: list[StandIn] = []
        for one in sorted(self._find(sentence), key=lambda one: (one.start, -one.end)):
            if not kept or one.start >= kept[-1].end:
                kept.append(one)
        return kept

    def _find(self, sentence: Sentence) -> Iterator[StandIn]:
        for name in self._dossier.subjects.names(sentence):
            if name.is_company:
                who = "<own>" if name.subject is Subject.OWN else "<other>"
                yield StandIn(name.start, name.end, who)
        for period in sentence.periods:
            place = self._dossier.placing.of_period(period)
            yield StandIn(period.start, period.end, when(place), place)
        for written in sentence.dates:
            if written.day or sentence.folded[written.start].isupper():  # unlike the verb "may"
                yield StandIn(written.start, written.end, self.day(written), written)
        for amount in sentence.amounts:
            if amount.is_figure or amount.unit:
                yield StandIn(amount.start, amount.end, _size(amount), amount)

    def day(self, written: WrittenDate) -> str:
        cutoff = self._dossier.quarters.cutoff_day
        days = (written.nearest(cutoff) - cutoff).days
        name = next((name for limit, name in _DAYS_FROM_CUTOFF if days <= limit), "far")
        return f"<{'day' if written.day else 'month'}_{name}>"

    def number(self, digits: str, sentence: Sentence) -> str:
        is_year = _YEAR.fullmatch(digits) and not is_footer(sentence)
        return self.year(int(digits)) if is_year else "<number>"

    def year(self, year: int) -> str:
        years = year - self._dossier.quarters.end.year
        return (
            "<year_old>"
            if years < -1
            else {-1: "<year_last>", 0: "<year>"}.get(years, "<year_next>")
        )


def is_footer(sentence: Sentence) -> bool:
    """Its year is that of the copy, whenever the page was written."""
    return "©" in sentence.quote or "copyright" in sentence.lower


def when(place: Place | None) -> str:
    if place is None:
        return "<sometime>"
    span = {1: "quarter", 4: "annual_span"}.get(place.quarters, "span")
    if place.is_doubtful:
        return f"<fiscal_{span}>"
    if place.is_sure:
        return (
            f"<{'earlier' if place.offset < 0 else 'later' if place.offset else 'target'}_{span}>"
        )
    return f"<some_{('same', 'next', 'opposite', 'prior')[place.offset % 4]}_{span}>"


def _size(amount: Amount) -> str:
    return "<percent>" if amount.unit == "percent" else "<total>" if amount.is_scaled else "<small>"
