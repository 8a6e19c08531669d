"""Figures that the company itself calls preliminary."""

import re

from audit.reading.awaiting import announces_report
from audit.reading.claim import Claim
from audit.reading.page import Page
from audit.reading.sentence import Sentence
from audit.reading.stance import Stance
from audit.reading.updates import is_update
from audit.reading.vocabulary import FORECASTS, TOPICS, cues

_OPENING = 700
_LOOKS_BACK = re.compile(
    r"\b(?:had|first gave|previous(?:ly)?|earlier|prior|within|(?:compared|consistent) with)\b"
)
_FULL_RESULTS = re.compile(
    r"(?:full|complete|final) (?!year)(?:[\w-]+ ){0,3}(?:results|figures|numbers|statements)"
)


def announces_early(page: Page) -> bool:
    """Whether the page as a whole gives preliminary figures."""
    places = [at for at, _ in page.landmarks(page.text, "preliminary") if at < _OPENING]
    sentences = page.text.sentences_at(places)
    telling = [one for one in sentences if page.is_short or one.has(TOPICS | FORECASTS)]
    return _promises_full_results(page) or any(
        map(_calls_preliminary, (*page.title.opening(_OPENING), *telling))
    )


def _calls_preliminary(sentence: Sentence) -> bool:
    """Unlike a final report that looks back: "above the preliminary range", "had pre-announced"."""
    marks = sentence.find(cues("preliminary"))
    if not marks or "final" in sentence.cues:
        return False
    at = marks[0].start
    if sentence.lower.endswith("update", 0, marks[0].end) and "results" in sentence.cues:
        return False  # "results and investor update"
    is_compared = sentence.find(cues("beat", "compare"), at - 40, at)
    return not (is_compared or _LOOKS_BACK.search(sentence.lower, max(0, at - 40), at))


def _promises_full_results(page: Page) -> bool:
    promises = _FULL_RESULTS.finditer(page.text.lower, 0, 2 * _OPENING)
    return any(map(announces_report, page.text.sentences_at(found.start() for found in promises)))


def is_preliminary(claim: Claim, on_such_a_page: bool) -> bool:
    sentence = claim.sentence
    if "final" in sentence.cues:
        return False
    if claim.stance is Stance.PRELIMINARY or _calls_preliminary(sentence):
        return True
    is_added = sentence.part.where == "surroundings" or is_update(sentence)
    return on_such_a_page and not is_added
