"""A page and its sentences reduced to traits that mean the same for every company and date."""

import re
from itertools import chain, combinations, pairwise

from audit.findings import Finding, verdict_of
from audit.gist.stand_ins import StandIns, when
from audit.reading.dossier import Dossier
from audit.reading.sentence import Sentence
from audit.reading.updates import is_update

_TOKEN = re.compile(r"<[a-z_]+>|[a-z]+|\d+|[?|]")
_ANCHOR = re.compile(r"<(?:own|other|day_\w+|\w+_quarter|\w+_span)>")  # who, and when
_TIME = re.compile(r"<(?:year\w*|day_\w+|month_\w+|\w+_quarter|\w+_span)>")
_STEM = 5  # letters


def page_setting(dossier: Dossier) -> set[str]:
    holds = {
        dossier.dating.era.value: True,
        "owned": dossier.subjects.owns_page,
        "awaiting": dossier.awaiting,
        "disclaimed": dossier.is_disclaimed,
        "earlier quarter": dossier.is_about_earlier_quarter,
    }
    return {f"page: {name}" for name, is_so in holds.items() if is_so}


def signs_of(dossier: Dossier, findings: list[Finding]) -> set[str]:
    """What the rules made of the page. That means less where they had no answer."""
    blind = "" if dossier.figures else " blind"
    of_page = {
        verdict_of(findings) + blind: True,
        "other figures": dossier.contradicts_answer,
        "preliminary": dossier.announces_early,
        "settled": dossier.is_settled,
        "two figures": dossier.has_two_figures,
        "a figure": any(fact.match for fact in dossier.facts),
        **{f"{one.detector} {one.verdict}{blind}": True for one in findings},
        **{f"{one.where} {one.verdict}": True for one in findings},
    }
    return {f"rules: {name}" for name, holds in of_page.items() if holds}


class Traits:
    """Blind to answers."""

    def __init__(self, dossier: Dossier) -> None:
        self._page, self._subjects, self._placing = dossier.page, dossier.subjects, dossier.placing
        self.stand_ins = StandIns(dossier)
        self._tokens: dict[Sentence, list[str]] = {}

    def of(self, sentence: Sentence) -> set[str]:
        """Its words and their pairs, who and when beside each, and the shapes of its claims."""
        channel = channel_of(sentence)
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
            time = when(self._placing.of_period(period))
            stance = prose.stances.at(period.start).value
            traits |= {f"{stance} {time}", f"{channel}: {stance} {time}"}
        for written in sentence.dates:
            traits.add(f"{prose.stances.at(written.start).value} {self.stand_ins.day(written)}")
        for claim in (*prose.statements, *prose.figures):
            if claim.may_be_result:
                told = f"{self._subjects.of(claim).value} {claim.stance.value}"
                time = when(self._placing.place(claim))
                traits |= {
                    f"{told} {time}",
                    f"{told} {claim.kind} {time}",
                    f"{channel}: {told} {claim.kind}",
                }
        return traits

    def times_in(self, sentence: Sentence) -> set[str]:
        return set(filter(_TIME.fullmatch, self.tokens(sentence)))

    def names_time(self, sentence: Sentence, wanted: frozenset[str]) -> bool:
        """Quicker than asking for its tokens."""
        periods = (when(self._placing.of_period(period)) for period in sentence.periods)
        return not wanted.isdisjoint(chain(periods, map(self.stand_ins.day, sentence.other_dates)))

    def tokens(self, sentence: Sentence) -> list[str]:
        if sentence not in self._tokens:
            self._tokens[sentence] = self._split(sentence)
        return self._tokens[sentence]

    def _split(self, sentence: Sentence) -> list[str]:
        pieces, done = [], 0
        for start, end, token, _ in self.stand_ins.of(sentence):
            pieces += [sentence.lower[done:start], token]
            done = end
        tokens = _TOKEN.findall(" ".join((*pieces, sentence.lower[done:])))
        return [self.stand_ins.number(one, sentence) if one.isdigit() else one for one in tokens]


def channel_of(sentence: Sentence) -> str:
    if sentence.part.where != "text":
        return sentence.part.where
    if is_update(sentence):
        return "update"
    return "line" if sentence.is_heading and sentence.index else "text"
