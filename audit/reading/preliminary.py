"""Figures that the company itself calls preliminary."""

import re

from audit.reading.awaiting import announces_report
from audit.reading.claim import Claim
from audit.reading.page import Page
from audit.reading.sentence import Sentence
from audit.reading.stance import Stance
from audit.reading.updates import is_update
from audit.reading.vocabulary import TOPICS, cues

_OPENING = 700
_TO_NOUN = 60
_ADJECTIVE = re.compile("preliminary|provisional")
_LOOK_AHEAD = re.compile(r"look at (?:fiscal |its )?(?:20\d\d(?! q)|next|guidance|outlook)")
_BEFORE_NOUN = re.compile(r" (?!and\b|until\b|basis\b|pending\b)")
_FIGURE = re.compile(r"\$\d[\d.,]* ?(?:[mb]|(?:per|a) )|\d cents")
_POINTS_BACK = re.compile(r"\b(?:these|this|are|is|remains?|subject to|procedures|not|initial)\b")
_LOOKS_BACK = re.compile(
    r"\b(?:had|confirms?|confirmed|first gave|previous(?:ly)?|earlier|prior|within|(?:compared"
    r"|consistent) with)\b"
)
_FULL_RESULTS = re.compile(
    r"(?:full|complete|final) (?!year)(?:[\w-]+ ){0,3}(?:results|figures|numbers|statements)"
)


def announces_early(page: Page) -> bool:
    """Whether the page as a whole gives preliminary figures."""
    if _promises_full_results(page) or any(map(_calls_preliminary, page.title.opening(_OPENING))):
        return True
    places = [at for at, _ in page.landmarks(page.text, "preliminary") if at < _OPENING]
    # After the figures, the words must point back at them: "These results are preliminary."
    return any(
        _calls_preliminary(sentence)
        and (
            _POINTS_BACK.search(sentence.lower)
            or not _FIGURE.search(page.text.lower, 0, sentence.start)
        )
        for sentence in page.text.sentences_at(places)
    )


def _calls_preliminary(sentence: Sentence) -> bool:
    """Unlike "a preliminary injunction", or a final report: "above the preliminary range"."""
    marks = sentence.find(cues("preliminary"))
    if not marks or "final" in sentence.cues:
        return False
    text, at, end = sentence.lower, marks[0].start, marks[0].end
    if text.endswith("update", 0, end) and "results" in sentence.cues:
        return False  # "results and trading update"
    if _LOOK_AHEAD.match(text, end - len("look")):
        return False
    if _ADJECTIVE.fullmatch(text, at, end) and _BEFORE_NOUN.match(text, end):
        nouns = sentence.find(TOPICS | cues("estimate", "other_money"), end, end + _TO_NOUN)
        is_of_results = nouns and (
            nouns[0].cues & TOPICS or text.startswith(("est", "range"), nouns[0].start)
        )
        is_their_basis = text.endswith(("on ", "to "), 0, at) and sentence.find(TOPICS, 0, at)
        if not (is_of_results or is_their_basis):
            return False
    is_compared = sentence.find(cues("beat", "compare"), at - _TO_NOUN, at)
    return not (is_compared or _LOOKS_BACK.search(text, max(0, at - _TO_NOUN), at))


def _promises_full_results(page: Page) -> bool:
    promises = _FULL_RESULTS.finditer(page.text.lower, 0, 2 * _OPENING)
    return any(map(announces_report, page.text.sentences_at(found.start() for found in promises)))


def is_preliminary(claim: Claim, on_such_a_page: bool) -> bool:
    sentence = claim.sentence
    if "final" in sentence.cues:
        return False
    if claim.stance is Stance.PRELIMINARY or _calls_preliminary(sentence):
        return True
    return on_such_a_page and sentence.part.where != "surroundings" and not is_update(sentence)
