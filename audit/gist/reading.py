"""A short page taken as a whole: its traits, and the sentences that could be quoted from it.

The answers reach these only through the rules, which pass over forecasts.
"""

import math
from collections.abc import Iterator
from functools import cached_property

from audit.findings import Finding, verdict_of
from audit.gist.model import weights
from audit.gist.traits import Traits
from audit.reading.awaiting import announces_report
from audit.reading.dating import Era
from audit.reading.dossier import Dossier
from audit.reading.fact import Fact
from audit.reading.names import Subject
from audit.reading.rows import Line
from audit.reading.sentence import Sentence
from audit.reading.series import find_series
from audit.reading.stance import Stance
from audit.reading.subjects import tells_of_holder
from audit.reading.tables import TableReader
from audit.reading.updates import is_update
from audit.reading.vocabulary import cues

LONGEST = 1500  # characters of text, as in the pages that the model was fitted on
_FEWEST_SENTENCES = 3
_OF_RESULTS = cues("results", "beat", "outcome", "occasion")
_OPEN = (Stance.REPORTED, Stance.UNSTATED)
_LATER_LEADS = {"an update", "a later day", "a sequel"}


class Gist:
    def __init__(self, dossier: Dossier, findings: list[Finding]) -> None:
        self._dossier, self._findings = dossier, findings
        traits = Traits(dossier.page, dossier.quarters, dossier.subjects, dossier.placing)
        self._sentences = {
            one: traits.of(one) for part in dossier.page.parts for one in part.opening(LONGEST)
        }

    @cached_property
    def leads(self) -> dict[Sentence, set[str]]:
        """The sentences that could be quoted as evidence, with what makes them so."""
        quotable = filter(self._is_quotable, self._sentences)
        return {one: found for one in quotable if (found := set(self._leads_in(one)))}

    @cached_property
    def traits(self) -> set[str]:
        dossier, era = self._dossier, self._dossier.dating.era.value
        of_page = {
            era: True,
            "owned": dossier.subjects.owns_page,
            "awaiting": dossier.awaiting,
            "earlier quarter": dossier.is_about_earlier_quarter,
        }
        traits = {
            *(trait for found in self._sentences.values() for trait in found),
            *(f"page: {name}" for name, holds in of_page.items() if holds),
            *(f"lead: {lead}" for found in self.leads.values() for lead in found),
        }
        return traits | {f"{era} & {one}" for one in traits if one.startswith(("own ", "lead: "))}

    @property
    def of_findings(self) -> set[str]:
        """What the rules made of the page. That means less where they had no answer."""
        dossier, findings = self._dossier, self._findings
        blind = "" if dossier.figures else " blind"
        of_page = {
            verdict_of(findings) + blind: True,
            "other figures": dossier.contradicts_answer,
            "preliminary": dossier.announces_early,
            "settled": dossier.is_settled,
            "two figures": dossier.has_two_figures,
            "a figure": self._has_figure,
            **{f"{one.detector} {one.verdict}{blind}": True for one in findings},
            **{f"{one.where} {one.verdict}": True for one in findings},
        }
        return {f"rules: {name}" for name, holds in of_page.items() if holds}

    @property
    def is_whole(self) -> bool:
        """Whether all of the page was weighed. A long sidebar is not."""
        return all(len(part.text) <= LONGEST for part in self._dossier.page.parts)

    @property
    def has_context(self) -> bool:
        """Whether there is more to go by than the line or two that the rules have read."""
        return len(self._dossier.page.text) >= _FEWEST_SENTENCES

    @property
    def has_dated_figure(self) -> bool:
        return any(f.is_own and f.match and f.names_its_year for f in self._dossier.facts)

    @property
    def says_so_plainly(self) -> bool:
        """Whether one passage leaves no room for another reading, whatever stands around it."""
        return any(map(self._is_plain, self._dossier.facts))

    def _is_plain(self, fact: Fact) -> bool:
        """An update with the answer; or a row or a full name, with a year or two figures."""
        dossier, sentence = self._dossier, fact.claim.sentence
        if fact.is_update and fact.match and fact.is_own:
            return True
        is_dated = fact.names_its_year and fact.place is not None and fact.place.quarters == 1
        is_proved = fact.match is not None and dossier.has_two_figures
        if not (fact.is_own and (is_dated or is_proved)) or dossier.is_in_doubt(fact):
            return False
        if fact.claim.span:
            return is_dated and (fact.is_reported or is_proved)
        own = (name for name in dossier.subjects.names(sentence) if name.subject is Subject.OWN)
        return fact.is_reported and any(" " in sentence.lower[one.start : one.end] for one in own)

    @property
    def is_anchored(self) -> bool:
        """Whether anything ties it to this year. Last year's report reads just like this year's."""
        return (
            self._has_figure
            or self._dossier.dating.era is Era.CURRENT
            or (self._dossier.dating.is_recent and any(f.is_addition for f in self._dossier.facts))
            or any(found & _LATER_LEADS for found in self.leads.values())
            or any(trait.startswith(("<target_", "<later_")) for trait in self.traits)
        )

    @property
    def _has_figure(self) -> bool:
        return any(fact.match for fact in self._dossier.facts)

    @property
    def passage(self) -> Sentence | None:
        """The lead that weighs most, or without leads the sentence. A forecast is never quoted."""
        fitted, others = weights(), filter(self._is_quotable, self._sentences)
        return max(
            self.leads or (one for one in others if one.periods or one.other_dates),
            key=lambda one: math.fsum(fitted.get(trait, 0) for trait in self._sentences[one]),
            default=None,
        )

    def _is_quotable(self, sentence: Sentence) -> bool:
        """Forecasts, notices and what others did are no evidence, nor is a row still to fill."""
        dossier, subjects = self._dossier, self._dossier.subjects
        if announces_report(sentence) or tells_of_holder(sentence):
            return False
        if dossier.page.read(sentence).stances.only_forecasts:
            return False
        if sentence.part is dossier.page.text and any(
            start < sentence.end and sentence.start < end for start, end in self._rows_to_come
        ):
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
            reader = TableReader(page.text, table, page.title.folded)
            for line in table.lines:
                if {claim.stance for claim in reader.claims(line)} == {Stance.FORECAST}:
                    rows.append(line)
        return rows

    def _leads_in(self, sentence: Sentence) -> Iterator[str]:
        dossier = self._dossier
        stances, cutoff = dossier.page.read(sentence).stances, dossier.quarters.cutoff_day
        for period in sentence.periods:
            place = dossier.placing.of_period(period)
            is_others = dossier.subjects.named_at(sentence, period.start) is Subject.OTHER
            if stances.at(period.start) in _OPEN and not is_others:
                if place.may_be_target or place.is_doubtful:
                    yield "the quarter"
                elif place.offset >= 0 if place.is_sure else place.offset % 4 == 1:
                    yield "a later period"
        for written in sentence.dates if "due" not in sentence.cues else ():
            if (
                written.day
                and written.nearest(cutoff) > cutoff
                and stances.at(written.start) in _OPEN
            ):
                yield "a later day"
        if is_update(sentence):
            yield "an update"
        if sentence.has(_OF_RESULTS) and stances.at(len(sentence.lower)) is Stance.REPORTED:
            yield "results"
        if (
            dossier.awaiting
            and sentence.start > dossier.awaiting.start
            and stances.at(0) is Stance.REPORTED
        ):
            yield "a sequel"
