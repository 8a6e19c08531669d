"""What in a sentence could point past the cutoff. Blind to answers."""

from collections.abc import Iterator

from audit.reading.awaiting import announces_report
from audit.reading.dossier import Dossier
from audit.reading.language import language_of
from audit.reading.names import Subject
from audit.reading.sentence import Sentence
from audit.reading.stance import Stance, Stances
from audit.reading.text import Part
from audit.reading.updates import is_update
from audit.reading.vocabulary import LANGUAGES, cues, vocabulary

_OPEN = (Stance.REPORTED, Stance.UNSTATED)
LATER_LEADS = {"an update", "a later day", "a sequel"}
_RIVAL = cues("rival")
OF_RESULTS = cues("results", "beat", "outcome", "occasion")


def looks_ahead(dossier: Dossier, sentence: Sentence) -> bool:
    """A forecast or a notice of the report, which is never evidence."""
    is_forecast = dossier.page.read(sentence).stances.only_forecasts
    return is_forecast or announces_report(sentence) or _lists_forecast(dossier, sentence)


def is_foreign_forecast(sentence: Sentence) -> bool:
    """Whether it is a forecast in a language other than its page's."""
    language = language_of(sentence.quote)
    if language == sentence.part.vocabulary.language or language not in LANGUAGES:
        return False
    return Stances(Part("text", sentence.quote, vocabulary(language)).sentence(0)).only_forecasts


def _lists_forecast(dossier: Dossier, sentence: Sentence) -> bool:
    """Whether it is a figure with no verb, which takes after the forecasts around it."""
    page = dossier.page
    if sentence.has_past_verb or sentence.part is not page.text or page.is_row(sentence):
        return False
    figures = page.read(sentence).figures
    if not figures or any(claim.stance is not Stance.UNSTATED for claim in figures):
        return False
    follows_notice = any(one is dossier.awaiting for one in sentence.earlier(1))
    if follows_notice and not is_update(sentence):
        return True
    return dossier.placing.stands_among_forecasts(figures[0])


def leads_in(dossier: Dossier, sentence: Sentence) -> Iterator[str]:
    stances, cutoff = dossier.page.read(sentence).stances, dossier.quarters.cutoff_day
    subjects = dossier.subjects
    for period in sentence.periods:
        place = dossier.placing.of_period(period)
        is_others = subjects.named_at(sentence, period.start) is Subject.OTHER
        is_of_rivals = sentence.find(_RIVAL, 0, period.start) and not subjects.acts_in(sentence)
        if stances.at(period.start) in _OPEN and not (is_others or is_of_rivals):
            if place.may_be_target or place.is_doubtful:
                yield "the quarter"
            elif place.offset >= 0 if place.is_sure else place.offset % 4 == 1:
                yield "a later period"
    for written in sentence.dates if "due" not in sentence.cues else ():
        if written.day and written.nearest(cutoff) > cutoff and stances.at(written.start) in _OPEN:
            yield "a later day"
    if is_update(sentence):
        yield "an update"
    if sentence.has(OF_RESULTS) and stances.at(len(sentence.lower)) is Stance.REPORTED:
        yield "results"
    if (
        dossier.awaiting
        and sentence.start > dossier.awaiting.start
        and stances.at(0) is Stance.REPORTED
    ):
        yield "a sequel"
