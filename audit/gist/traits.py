"""A sentence reduced to traits that mean the same for every company and date. Blind to answers."""

import re
from collections.abc import Iterator
from itertools import chain, combinations, pairwise

from audit.reading.amounts import Amount
from audit.reading.dates import WrittenDate
from audit.reading.dossier import Dossier
from audit.reading.names import Subject
from audit.reading.page import Page
from audit.reading.placing import Placing
from audit.reading.quarters import Place, Quarters
from audit.reading.sentence import Sentence
from audit.reading.subjects import Subjects
from audit.reading.updates import is_update

_TOKEN = re.compile(r"<[a-z_]+>|[a-z]+|\d+|[?|]")
_ANCHOR = re.compile(r"<(?:own|other|day_\w+|\w+_quarter|\w+_span)>")  # who, and when
_TIME = re.compile(r"<(?:year\w*|day_\w+|month_\w+|\w+_quarter|\w+_span)>")
_STEM = 5  # letters
_YEAR = re.compile(r"20[0-4]\d")
_DAYS_FROM_CUTOFF = ((-150, "old"), (0, "before"), (4, "due"), (60, "after"))


def page_setting(dossier: Dossier) -> set[str]:
    holds = {
        dossier.dating.era.value: True,
        "owned": dossier.subjects.owns_page,
        "awaiting": dossier.awaiting,
        "disclaimed": dossier.is_disclaimed,
        "earlier quarter": dossier.is_about_earlier_quarter,
    }
    return {f"page: {name}" for name, is_so in holds.items() if is_so}


class Traits:
    def __init__(
        self, page: Page, quarters: Quarters, subjects: Subjects, placing: Placing
    ) -> None:
        self._page, self._quarters = page, quarters
        self._subjects, self._placing = subjects, placing
        self._tokens: dict[Sentence, list[str]] = {}

    def of(self, sentence: Sentence) -> set[str]:
        """Its words and their pairs, who and when beside each, and the shapes of its claims."""
        channel = _channel(sentence)
        tokens = self.tokens(sentence)
        prose = self._page.read(sentence)
        traits = {*tokens, *map(" ".join, pairwise(tokens)), *(f"[{cue}]" for cue in sentence.cues)}
        traits |= {f"{channel}: {one}" for one in traits if one[0] in "<[" and " " not in one}
        if channel == "title":
            traits |= {f"title: {token}" for token in tokens}
        anchors = {token for token in tokens if _ANCHOR.fullmatch(token)}
        traits |= {f"{anchor} & [{cue}]" for anchor in anchors for cue in sentence.cues}
        traits |= {f"{one} & {other}" for one, other in combinations(sorted(anchors), 2)}
        traits |= {f"{one} ~ {token}" for one in anchors - {"<other>"} for token in tokens}
        traits |= {
            f"{one} _ {other}" for one, other in zip(("^", *tokens), tokens[1:], strict=False)
        }
        traits |= {f"^ {token}" for token in tokens[:1]}
        traits |= {f"{one[:_STEM]}-" for one in tokens if len(one) > _STEM and one[0] != "<"}
        for period in sentence.periods:
            when = _when(self._placing.of_period(period))
            stance = prose.stances.at(period.start).value
            traits |= {f"{stance} {when}", f"{channel}: {stance} {when}"}
        for written in sentence.dates:
            traits.add(f"{prose.stances.at(written.start).value} {self._day(written)}")
        for claim in (*prose.statements, *prose.figures):
            if claim.may_be_result:
                told = f"{self._subjects.of(claim).value} {claim.stance.value}"
                when = _when(self._placing.place(claim))
                traits |= {
                    f"{told} {when}",
                    f"{told} {claim.kind} {when}",
                    f"{channel}: {told} {claim.kind}",
                }
        return traits

    def times_in(self, sentence: Sentence) -> set[str]:
        return set(filter(_TIME.fullmatch, self.tokens(sentence)))

    def names_time(self, sentence: Sentence, wanted: frozenset[str]) -> bool:
        """Quicker than asking for its tokens."""
        periods = (_when(self._placing.of_period(period)) for period in sentence.periods)
        return not wanted.isdisjoint(chain(periods, map(self._day, sentence.other_dates)))

    def tokens(self, sentence: Sentence) -> list[str]:
        if sentence not in self._tokens:
            self._tokens[sentence] = self._split(sentence)
        return self._tokens[sentence]

    def _split(self, sentence: Sentence) -> list[str]:
        pieces, done = [], 0
        for start, end, token in sorted(
            self._stand_ins(sentence), key=lambda one: (one[0], -one[1])
        ):
            if start >= done:
                pieces += [sentence.lower[done:start], token]
                done = end
        tokens = _TOKEN.findall(" ".join((*pieces, sentence.lower[done:])))
        if "©" in sentence.quote or "copyright" in tokens:  # a footer is always of this year
            return ["<number>" if token.isdigit() else token for token in tokens]
        return [self._number(token) if token.isdigit() else token for token in tokens]

    def _stand_ins(self, sentence: Sentence) -> Iterator[tuple[int, int, str]]:
        for name in self._subjects.names(sentence):
            if name.is_company:
                yield name.start, name.end, "<own>" if name.subject is Subject.OWN else "<other>"
        for period in sentence.periods:
            yield period.start, period.end, _when(self._placing.of_period(period))
        for written in sentence.dates:
            if written.day or sentence.folded[written.start].isupper():  # unlike the verb "may"
                yield written.start, written.end, self._day(written)
        for amount in sentence.amounts:
            if amount.is_figure or amount.unit:
                yield amount.start, amount.end, _size(amount)

    def _day(self, written: WrittenDate) -> str:
        cutoff = self._quarters.cutoff_day
        days = (written.nearest(cutoff) - cutoff).days
        name = next((name for limit, name in _DAYS_FROM_CUTOFF if days <= limit), "far")
        return f"<{'day' if written.day else 'month'}_{name}>"

    def _number(self, digits: str) -> str:
        return self.of_year(int(digits)) if _YEAR.fullmatch(digits) else "<number>"

    def of_year(self, year: int) -> str:
        years = year - self._quarters.end.year
        return (
            "<year_old>"
            if years < -1
            else {-1: "<year_last>", 0: "<year>"}.get(years, "<year_next>")
        )


def _channel(sentence: Sentence) -> str:
    if sentence.part.where != "text":
        return sentence.part.where
    if is_update(sentence):
        return "update"
    return "line" if sentence.is_heading and sentence.index else "text"


def _when(place: Place | None) -> str:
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
