"""Figures that the company itself calls preliminary."""

from audit.reading.claim import Claim
from audit.reading.page import Page
from audit.reading.stance import Stance
from audit.reading.vocabulary import FORECASTS, TOPICS

_OPENING = 700


def announces_early(page: Page) -> bool:
    """Whether the page as a whole gives preliminary figures."""
    places = [at for at, _ in page.landmarks(page.text, "preliminary") if at < _OPENING]
    telling = [one for one in page.text.sentences_at(places) if one.has(TOPICS | FORECASTS)]
    return any(
        "preliminary" in sentence.cues and "final" not in sentence.cues
        for sentence in (*page.title.opening(_OPENING), *telling)
    )


def is_preliminary(claim: Claim, on_such_a_page: bool) -> bool:
    sentence = claim.sentence
    if "final" in sentence.cues:
        return False
    if claim.stance is Stance.PRELIMINARY or "preliminary" in sentence.cues:
        return True
    is_added = sentence.part.where == "surroundings" or not sentence.cues.isdisjoint(
        ("update", "out")
    )
    return on_such_a_page and not is_added
