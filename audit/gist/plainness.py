"""Passages so plain that no model may doubt them."""

from audit.reading.dossier import Dossier
from audit.reading.fact import Fact
from audit.reading.names import Subject


def says_so_plainly(dossier: Dossier) -> bool:
    """Whether one passage leaves no room for another reading, whatever stands around it."""
    return any(_is_plain(dossier, fact) for fact in dossier.facts)


def _is_plain(dossier: Dossier, fact: Fact) -> bool:
    """An update with the answer; or a row, a full name or "we", with a year or two figures."""
    sentence = fact.claim.sentence
    if fact.is_update and fact.match and fact.is_own:
        return True
    is_dated = fact.names_its_year and fact.place is not None and fact.place.quarters == 1
    is_proved = fact.match is not None and dossier.has_two_figures
    if not (fact.is_own and (is_dated or is_proved)) or dossier.is_in_doubt(fact):
        return False
    if fact.claim.span:
        return is_dated and (fact.is_reported or is_proved)
    own = (name for name in dossier.subjects.names(sentence) if name.subject is Subject.OWN)
    is_named = any(" " in sentence.lower[one.start : one.end] for one in own)
    speaks_itself = "we" in sentence.cues and is_dated and dossier.subjects.heads_page
    return fact.is_reported and (is_named or (speaks_itself and fact.match is not None))
