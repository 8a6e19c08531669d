"""A short page taken as a whole: its traits, and the sentences that could be quoted from it.

The answers reach these only through the rules, which pass over forecasts.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from audit.findings import Finding, Verdict
from audit.gist.leads import LATER_LEADS, is_foreign_forecast, leads_in, looks_ahead
from audit.gist.model import Evidence
from audit.gist.network import fitted_network
from audit.gist.outline import Outline, Outliner
from audit.gist.stand_ins import is_footer
from audit.gist.traits import Traits, page_setting, signs_of
from audit.reading.dating import Era
from audit.reading.dossier import Dossier
from audit.reading.names import Subject
from audit.reading.sentence import Sentence
from audit.reading.series import find_series
from audit.reading.stance import Stance
from audit.reading.subjects import tells_of_holder
from audit.reading.table import Line

LONGEST = 1500  # characters of text, as in the pages that the model was fitted on
_FEWEST_SENTENCES = 3
_FEWEST_WORDS = 3
_VERDICTS = ("rules: leak", "rules: suspect", "rules: clean", "rules: a figure")
_OF_THIS_YEAR = ("<target_", "<later_quarter", "<later_span")
_COARSE = re.compile(r"(?:page|lead): [a-z ]+|<(?:other|year\w*|(?!small|total)\w+_\w+)>")


class Gist:
    def __init__(self, dossier: Dossier, findings: list[Finding]) -> None:
        self._dossier, self._findings = dossier, findings
        self._reader = Traits(dossier)
        self._sentences = [one for part in dossier.page.parts for one in part.opening(LONGEST)]

    @cached_property
    def leads(self) -> dict[Sentence, set[str]]:
        """The sentences that could be quoted as evidence, with what makes them so."""
        quotable = filter(self._is_quotable, self._sentences)
        return {one: found for one in quotable if (found := set(leads_in(self._dossier, one)))}

    @property
    def evidence(self) -> Evidence:
        signs = signs_of(self._dossier, self._findings)
        verdicts = [sign for sign in signs if sign.startswith(_VERDICTS)]
        coarse = filter(_COARSE.fullmatch, self._traits)
        return Evidence(
            {
                *self._traits,
                *self._by_position(),
                *(f"{verdict} & {trait}" for trait in coarse for verdict in verdicts),
            },
            signs,
        )

    @cached_property
    def outline(self) -> Outline:
        return Outliner(self._dossier, self._findings).outline(self._sentences)

    @cached_property
    def _traits(self) -> set[str]:
        era = self._dossier.dating.era.value
        traits = {
            *(trait for one in self._sentences for trait in self._reader.of(one)),
            *page_setting(self._dossier),
            *(f"lead: {lead}" for found in self.leads.values() for lead in found),
        }
        return traits | {f"{era} & {one}" for one in traits if one.startswith(("own ", "lead: "))}

    def _by_position(self) -> Iterator[str]:
        """Words weigh otherwise in what the rules quote, after a forecast, and at the end."""
        page, follows_forecast = self._dossier.page, False
        quotes = [one.quote for one in self._findings if one.verdict is not Verdict.CLEAN]
        for sentence in self._sentences:
            in_text = sentence.part is page.text
            marks = [f"[{cue}]" for cue in sentence.cues]
            words = (*self._reader.tokens(sentence), *marks)
            if any(map(sentence.overlaps, quotes)):
                yield from (f"quoted: {word}" for word in words)
            if in_text and follows_forecast:
                yield from (f"after a forecast: {word}" for word in words)
            if in_text and sentence.index == len(page.text) - 1:
                yield from (f"last: {mark}" for mark in marks)
            follows_forecast |= in_text and page.read(sentence).stances.only_forecasts

    @property
    def is_whole(self) -> bool:
        """Whether all of the page was weighed. A long sidebar is not."""
        return all(len(part.text) <= LONGEST for part in self._dossier.page.parts)

    @property
    def has_context(self) -> bool:
        """Whether there is more to go by than the line or two that the rules have read."""
        return len(self._dossier.page.text) >= _FEWEST_SENTENCES

    @property
    def has_placed_figure(self) -> bool:
        """Whether the company's figure is the answer's, beside a year or the quarter's name."""
        matching = (fact for fact in self._dossier.facts if fact.is_own and fact.match)
        return any(
            fact.names_its_year or (fact.may_be_target and fact.claim.period) for fact in matching
        )

    @property
    def points_past_cutoff(self) -> bool:
        return any(found & LATER_LEADS for found in self.leads.values())

    @property
    def is_anchored(self) -> bool:
        """Whether anything ties it to this year. Last year's report reads just like this year's."""
        return (
            any(fact.match for fact in self._dossier.facts)
            or self._dossier.dating.era is Era.CURRENT
            or (self._dossier.dating.is_recent and any(f.is_addition for f in self._dossier.facts))
            or self.points_past_cutoff
            or any(trait.startswith(_OF_THIS_YEAR) for trait in self._traits)
            or self._names_this_year
        )

    @property
    def _names_this_year(self) -> bool:
        """Last year's fourth-quarter report looks ahead to this year, so there it shows less."""
        dossier = self._dossier
        first = dossier.quarters.end.year + (dossier.quarters.label[1] == 4)
        return {"<later_annual_span>", "<some_same_quarter>"} <= self._traits or any(
            year >= first and not is_footer(part.sentence_at(at))
            for part in (dossier.page.title, dossier.page.text)
            for year, at in dossier.page.years(part)
        )

    def passage(self, is_pressed: bool) -> Sentence | None:
        """The lead that weighs most, or else a sentence with a time, or if pressed any sentence.

        A forecast is never quoted.
        """
        timed = [one for one in self._sentences if one.periods or one.other_dates]
        told = (one for one in self._sentences if is_pressed and self._may_be_pressed(one))
        wanted = self.leads or list(filter(self._is_quotable, timed)) or list(told)
        if not wanted:
            return None
        shares = dict(zip(self._sentences, fitted_network().shares(self.outline), strict=True))
        best_first = sorted(wanted, key=shares.__getitem__, reverse=True)
        return next((one for one in best_first if not is_foreign_forecast(one)), None)

    def _may_be_pressed(self, sentence: Sentence) -> bool:
        dossier = self._dossier
        is_blank = (
            sentence.part is dossier.page.url and sentence.part not in dossier.subjects.mentions
        )
        is_blank |= "|" in sentence.lower and not (sentence.amounts or sentence.dates)  # a header
        is_blank |= len(sentence.words.split()) < _FEWEST_WORDS and not sentence.amounts
        return not is_blank and self._may_tell(sentence)

    def _may_tell(self, sentence: Sentence) -> bool:
        """Forecasts, notices and what holders did are no evidence, nor is a row still to fill."""
        if looks_ahead(self._dossier, sentence) or tells_of_holder(sentence):
            return False
        return sentence.part is not self._dossier.page.text or not any(
            start < sentence.end and sentence.start < end for start, end in self._rows_to_come
        )

    def _is_quotable(self, sentence: Sentence) -> bool:
        """Nor is what other companies did."""
        subjects = self._dossier.subjects
        if not self._may_tell(sentence):
            return False
        is_of_others = (
            sentence.part.where == "surroundings"
            or subjects.named_at(sentence, len(sentence.lower)) is Subject.OTHER
        )
        return not is_of_others or subjects.acts_in(sentence)

    @cached_property
    def _rows_to_come(self) -> list[Line]:
        """The lines that hold only forecasts, or fewer figures than those of past quarters."""
        page = self._dossier.page
        rows = [
            (entry.start, entry.end)
            for series in find_series(page.text, self._dossier.quarters)
            for entry in series
            if len(entry.per_share) < max(len(other.per_share) for other in series)
            and not entry.place.is_earlier
        ]
        for table in page.tables(page.text):
            reader = page.read_table(page.text, table)
            for line in table.lines:
                if {claim.stance for claim in reader.claims(line)} == {Stance.FORECAST}:
                    rows.append(line)
        return rows
