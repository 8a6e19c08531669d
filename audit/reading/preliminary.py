"""Figures that the company itself calls preliminary."""

import re

from audit.reading.awaiting import announces_report
from audit.reading.claim import Claim
from audit.reading.page import Page
from audit.reading.stance import Stance
from audit.reading.updates import is_update
from audit.reading.vocabulary import FORECASTS, TOPICS

_OPENING = 700
_FULL_RESULTS = re.compile(
    r"(?:full|complete|final) (?!year)(?:[\w-]+ ){0,3}(?:results|figures|numbers|statements)"
)


def announces_early(page: Page) -> bool:
    """Whether the page as a whole gives preliminary figures."""
    places = [at for at, _ in page.landmarks(page.text, "preliminary") if at < _OPENING]
    sentences = page.text.sentences_at(places)
    telling = [one for one in sentences if page.is_short or one.has(TOPICS | FORECASTS)]
    return _promises_full_results(page) or any(
        "preliminary" in sentence.cues and "final" not in sentence.cues
        for sentence in (*page.title.opening(_OPENING), *telling)
    )


def _promises_full_results(page: Page) -> bool:
    promises = _FULL_RESULTS.finditer(page.text.lower, 0, 2 * _OPENING)
    return any(map(announces_report, page.text.sentences_at(found.start() for found in promises)))


def is_preliminary(claim: Claim, on_such_a_page: bool) -> bool:
    sentence = claim.sentence
    if "final" in sentence.cues:
        return False
    if claim.stance is Stance.PRELIMINARY or "preliminary" in sentence.cues:
        return True
    is_added = sentence.part.where == "surroundings" or is_update(sentence)
    return on_such_a_page and not is_added
