"""A short name that is also a word or a place, such as "Summit", beside the company's figures."""

import re

from audit.reading.dossier import Dossier, Question
from audit.reading.page import Page
from audit.reading.text import Part
from snapshot.companies import Mention

_REACH = 250  # characters between the name and a figure
_MOST_MENTIONS = 20
_NAME_BEFORE = re.compile(r"[A-Z][a-z]+(?<!day) $")
_NAME_AFTER = re.compile(r" (?:[A-Z][a-z]|of )")


def is_named_by_figures(
    page: Page, question: Question, mentions: dict[Part, list[Mention]]
) -> bool:
    """Whether it is said to have reported a total of the answer, or the EPS for the quarter."""
    alone = {
        part: kept
        for part, places in mentions.items()
        if (kept := [one for one in places[:_MOST_MENTIONS] if _stands_alone(part, one)])
    }
    if not any(_has_figure_near(question, part, places) for part, places in alone.items()):
        return False
    return any(
        fact.is_of_target or (fact.may_be_target and not fact.match.is_eps)
        for fact in Dossier(page, question, alone).facts
        if fact.is_own and fact.match and fact.match.digits > (1 if fact.match.is_eps else 2)
    )


def _stands_alone(part: Part, mention: Mention) -> bool:
    text, start = part.folded, mention.start
    is_bare_ticker = text[start : mention.end].isalpha() and text[start : mention.end].isupper()
    if is_bare_ticker or _NAME_AFTER.match(text, mention.end):
        return False
    before = _NAME_BEFORE.search(text, max(0, start - 16), start)
    return not before or text[max(0, before.start() - 2) : before.start()].strip() in ("", ".")


def _has_figure_near(question: Question, part: Part, places: list[Mention]) -> bool:
    figures = question.figures
    near = (
        at for at in figures.offsets_in(part) if any(abs(at - one.start) < _REACH for one in places)
    )
    return any(map(figures.may_be_in, part.sentences_at(near)))
