"""A short text word by word, with what the rules read at each word: the network's input.

The answers reach it only through the rules' facts and findings, which pass over forecasts.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from audit.findings import Finding, Verdict
from audit.gist.leads import leads_in, looks_ahead
from audit.gist.stand_ins import StandIn, StandIns, when
from audit.gist.traits import channel_of, page_setting, signs_of
from audit.reading.amounts import Amount
from audit.reading.dates import WrittenDate
from audit.reading.dossier import Dossier
from audit.reading.quarters import Place
from audit.reading.sentence import Sentence

_WORD = re.compile(r"[a-z]+|\d+|([^\sa-z\d])\1*")
_ID_IN_URL = re.compile(r"\b(?=[a-z]*\d)[a-z\d]{5,}\b")
_DAYS_FROM_CUTOFF = (-400, -250, -120, -60, -14, -1, 0, 1, 2, 4, 10, 45, 75, 120, 250)
_FARTHEST_QUARTER = 5


class Word(NamedTuple):
    text: str
    notes: list[str]


class Passage(NamedTuple):
    words: list[Word]
    notes: list[str]


class Outline(NamedTuple):
    passages: list[Passage]
    notes: list[str]


class Outliner:
    def __init__(self, dossier: Dossier, findings: list[Finding]) -> None:
        self._dossier, self._stand_ins = dossier, StandIns(dossier)
        self._findings = findings
        self._flags = [one for one in findings if one.verdict is not Verdict.CLEAN]

    def outline(self, sentences: Iterable[Sentence]) -> Outline:
        page = self._dossier.page
        notes = signs_of(self._dossier, self._findings) | page_setting(self._dossier)
        if page.written_on:
            source = "by metadata" if page.is_dated_by_metadata else "by dateline"
            notes |= {self._days(page.written_on), source}
        return Outline([self._passage(one) for one in sentences], sorted(notes))

    def _passage(self, sentence: Sentence) -> Passage:
        found = dict(self._words(sentence)) or {0: Word(".", [])}
        starts, words = list(found), list(found.values())
        stances = self._dossier.page.read(sentence).stances
        for start, word in found.items():
            word.notes.append(f"is {stances.at(start).value}")
        for start, end, note in self._notes_on_words(sentence):
            first = bisect_left(starts, start)
            for word in words[first : max(first + 1, bisect_left(starts, end))]:
                word.notes.append(note)
        return Passage(words, sorted(set(self._notes(sentence))))

    def _words(self, sentence: Sentence) -> Iterator[tuple[int, Word]]:
        done, text = 0, sentence.lower
        if sentence.part.where == "url":
            text = _ID_IN_URL.sub(lambda match: " " * len(match[0]), text)
        for one in (*self._stand_ins.of(sentence), StandIn(len(text), len(text), "")):
            for match in _WORD.finditer(text, done, one.start):
                word = match[1] or match[0]
                if word.isdigit():
                    word = self._stand_ins.number(word, sentence)
                is_capital = sentence.folded[match.start()].isupper()
                yield match.start(), Word(word, ["capital"] if is_capital else [])
            if one.token:
                yield one.start, Word(one.token, list(self._details(one)))
            done = one.end

    def _details(self, stand_in: StandIn) -> Iterator[str]:
        quarters, original = self._dossier.quarters, stand_in.original
        if isinstance(original, Place):
            yield _distance(original)
            yield "by name" if original.by_label else "by its end"
            if quarters.may_be_renamed(original):
                yield "may be renamed"
        elif isinstance(original, WrittenDate):
            day = original.nearest(quarters.cutoff_day)
            yield self._days(day)
            yield "with a year" if original.year else "without a year"
            if original.day and quarters.is_an_end(original):
                yield f"end of {_distance(quarters.place_of_end(original))}"
        elif isinstance(original, Amount):
            yield original.unit or "bare"

    def _days(self, day: date) -> str:
        since_cutoff = day - self._dossier.quarters.cutoff_day
        return f"days {bisect_left(_DAYS_FROM_CUTOFF, since_cutoff.days)}"

    def _notes_on_words(self, sentence: Sentence) -> Iterator[tuple[int, int, str]]:
        dossier, prose = self._dossier, self._dossier.page.read(sentence)
        for mark in sentence.marks:
            yield from ((mark.start, mark.end, cue) for cue in sorted(mark.cues))
        for claim in (*prose.statements, *prose.figures):
            told = f"{dossier.subjects.of(claim).value} {claim.stance.value}"
            place = dossier.placing.place(claim)
            notes = [f"a {claim.kind}", f"of {claim.metric}", told, f"for {when(place)}"]
            yield from ((claim.at, claim.at, note) for note in notes)
        for fact in dossier.facts:
            if fact.match and fact.claim.sentence is sentence and not fact.claim.span:
                yield fact.claim.at, fact.claim.at, "its eps" if fact.match.is_eps else "its total"

    def _notes(self, sentence: Sentence) -> Iterator[str]:
        dossier, prose = self._dossier, self._dossier.page.read(sentence)
        yield f"in {channel_of(sentence)}"
        yield f"of {dossier.subjects.at(sentence, len(sentence.lower)).value}"
        yield from (f"lead: {lead}" for lead in leads_in(dossier, sentence))
        if looks_ahead(dossier, sentence):
            yield "looks ahead"
        if dossier.page.is_row(sentence):
            yield "a row"
        for claim in (*prose.statements, *prose.figures):
            if claim.may_be_result:
                told = f"{dossier.subjects.of(claim).value} {claim.stance.value}"
                yield from (f"{told} {claim.kind}", f"{told} {when(dossier.placing.place(claim))}")
        for fact in dossier.facts:
            if fact.claim.sentence is sentence:
                told = f"{fact.subject.value} {fact.is_reported} {when(fact.place)}"
                yield f"fact {told}"
                if fact.match:
                    yield from (f"match {told}", f"match of {min(4, fact.match.digits)} digits")
        for one in self._flags:
            if sentence.overlaps(one.quote):
                yield from (f"quoted {one.verdict}", f"{one.detector} {one.verdict}")


def _distance(place: Place) -> str:
    if not place.is_sure:
        return f"quarter {place.offset % 4} of any year"
    return f"quarter {max(-_FARTHEST_QUARTER, min(_FARTHEST_QUARTER, place.offset))}"
