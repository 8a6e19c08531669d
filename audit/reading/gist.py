"""Whether a short page, taken as a whole, reads as if the results were out.

The rules miss oblique wording. This weighs a page's traits with a linear model, which
``benchmarks/fit_gist.py`` fits. It never sees a figure of the answer.
"""

import json
import math
import re
from collections.abc import Iterator
from functools import cache, cached_property
from importlib.resources import files

from audit.reading.awaiting import announces_report
from audit.reading.dossier import Dossier
from audit.reading.names import Subject
from audit.reading.sentence import Sentence
from audit.reading.stance import Stance
from audit.reading.traits import Traits
from audit.reading.updates import is_update
from audit.reading.vocabulary import cues

LONGEST = 1200  # characters of text, as in the pages that it was fitted on
BIAS = "(bias)"
_USUAL_TRAITS = 150
_OF_RESULTS = cues("results", "beat", "outcome", "occasion")
_HOLDER = re.compile(r"\b(?:stake|position|holdings) in\b|\d shares of\b")  # a fund's quarter
_OPEN = (Stance.REPORTED, Stance.UNSTATED)


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(files(__package__).joinpath("gist.json").read_bytes())
    return weights


def scale(trait_count: int) -> float:
    """What each trait counts for, so that a longer page is no surer."""
    return math.sqrt(_USUAL_TRAITS / max(1, trait_count))


class Gist:
    def __init__(self, dossier: Dossier) -> None:
        self._dossier = dossier
        self._traits = Traits(dossier.page, dossier.quarters, dossier.subjects, dossier.placing)
        self._sentences = [one for part in dossier.page.parts for one in part.opening(LONGEST)]

    @cached_property
    def leads(self) -> dict[Sentence, set[str]]:
        """The sentences that could be quoted as evidence, with what makes them so."""
        return {one: found for one in self._sentences if (found := set(self._leads_in(one)))}

    @property
    def traits(self) -> set[str]:
        dossier = self._dossier
        of_page = {
            dossier.dating.era.value: True,
            "owned": dossier.subjects.owns_page,
            "awaiting": dossier.awaiting,
            "earlier quarter": dossier.is_about_earlier_quarter,
        }
        return {
            *(trait for sentence in self._sentences for trait in self._traits.of(sentence)),
            *(f"page: {name}" for name, holds in of_page.items() if holds),
            *(f"lead: {lead}" for found in self.leads.values() for lead in found),
        }

    @property
    def likelihood(self) -> float:
        weights = _weights()
        known = [weights[trait] for trait in self.traits if trait in weights]
        return 1 / (1 + math.exp(-weights[BIAS] - math.fsum(known) * scale(len(known))))

    @property
    def passage(self) -> Sentence:
        """The lead that weighs most."""
        weights = _weights()
        return max(
            self.leads,
            key=lambda one: math.fsum(weights.get(trait, 0) for trait in self._traits.of(one)),
        )

    def _leads_in(self, sentence: Sentence) -> Iterator[str]:
        dossier = self._dossier
        stances, cutoff = dossier.page.read(sentence).stances, dossier.quarters.cutoff_day
        subjects = dossier.subjects
        is_of_others = (
            sentence.part.where == "surroundings"
            or subjects.named_at(sentence, len(sentence.lower)) is Subject.OTHER
        )
        if announces_report(sentence) or _HOLDER.search(sentence.lower):
            return
        if stances.only_forecasts or (is_of_others and not subjects.acts_in(sentence)):
            return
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
