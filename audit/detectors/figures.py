"""A reported figure in a sentence or a table."""

from collections.abc import Iterator
from functools import partial

from audit.detectors import Detector
from audit.detectors.evidence import finding, tempered, verdict_by_place
from audit.findings import Finding, Severity, Verdict
from audit.reading.dating import Era
from audit.reading.dossier import Dossier
from audit.reading.fact import Fact
from audit.reading.matching import Match
from audit.reading.names import Subject
from audit.reading.stance import Stance

_TOO_EXACT_FOR_CHANCE = 4  # significant digits of a total


def _verdict_by_number(dossier: Dossier, fact: Fact, match: Match) -> Verdict | None:
    """What it means that the number is the answer's."""
    place, claim, dating = fact.place, fact.claim, dossier.dating
    if (place and place.quarters != 1) or fact.ends_in_other_month:
        return None
    is_target = fact.is_of_target
    if is_target and place and place.is_inherited and not claim.metric:
        is_target = False  # a bare number, somewhere on a page about the quarter
    is_exact = (
        match.digits >= _TOO_EXACT_FOR_CHANCE
        and not match.is_eps
        and bool(claim.metric or (place and not place.is_inherited))
    )
    is_stated = fact.is_reported or claim.span is not None or claim.is_base or fact.is_update
    if not (is_stated or is_target) or not (is_target or is_exact or dossier.has_two_figures):
        return _verdict_by_one_number(dossier, fact, match) if fact.is_own else None
    if dossier.has_two_figures:
        is_in_list = claim.span is not None or claim.sentence.is_heading
        if fact.subject is Subject.OTHER and (is_in_list or not dossier.subjects.heads_page):
            is_theirs = not is_exact and dossier.subjects.names_another(claim.sentence)
            return None if is_theirs else Verdict.SUSPECT
        is_sure = is_target or is_exact or fact.is_addition or not dating.is_too_early
        return Verdict.LEAK if is_sure else Verdict.SUSPECT
    if not fact.is_own:
        return Verdict.SUSPECT if is_exact and fact.subject is Subject.UNKNOWN else None
    if not (claim.metric or claim.span) and "other_money" in claim.sentence.cues:
        return Verdict.SUSPECT  # it may be the size of a loan or a contract
    if is_stated or is_exact:
        return Verdict.SUSPECT if dating.predates_report and not is_target else Verdict.LEAK
    return _verdict_by_one_number(dossier, fact, match)


def _verdict_by_one_number(dossier: Dossier, fact: Fact, match: Match) -> Verdict | None:
    """Two or three digits agree by chance often enough that the period must speak for them."""
    place, claim, dating = fact.place, fact.claim, dossier.dating
    if dating.predates_report:
        return None
    if place and not fact.may_be_target:
        may_be_renamed = dossier.quarters.may_be_renamed(place)
        is_paired = may_be_renamed and match.is_eps and _gives_consensus(dossier, fact)
        return Verdict.SUSPECT if is_paired and not dating.seems_earlier else None
    is_round = match.digits < 3 and not match.is_eps
    if fact.is_update and not is_round and dating.era is not Era.SEEMS_EARLIER:
        return Verdict.LEAK
    is_named_total = match.digits > 2 and not match.is_eps and place and not place.is_inherited
    if not (claim.metric or is_named_total) or (
        claim.amount and claim.amount.unit == "cents" and not (fact.is_reported or place)
    ):
        return None
    is_open_to_change = fact.is_addition or (dossier.page.is_dated_by_metadata and place)
    if (dating.era is Era.EARLIER and not is_open_to_change) or (is_round and not place):
        return None
    is_target = place is not None and place.is_target and not place.is_inherited
    is_contradicted = any(
        other.match is None
        and other.claim.metric != claim.metric
        and (other.claim.sentence is claim.sentence or place is None or place.is_inherited)
        for other in dossier.headline_figures
    )
    if not is_target and not fact.is_addition and dating.era is Era.SEEMS_EARLIER:
        return None if is_contradicted or (place and dossier.page.is_short) else Verdict.SUSPECT
    if place and claim.is_base and claim.shift == -1 and not is_round:
        return Verdict.LEAK  # the next quarter's report names it as the one before
    is_headline = claim.sentence.part.where != "text" or (
        claim.sentence.is_heading and fact.is_addition
    )
    if place is None or is_round or claim.is_base or claim.shift == -4 or is_contradicted:
        return Verdict.SUSPECT
    if not (claim.metric or is_headline):
        return Verdict.SUSPECT
    is_news = (
        is_headline and not (claim.span or place.is_inherited) and (is_target or fact.is_addition)
    )
    return Verdict.LEAK if fact.is_reported or is_news else Verdict.SUSPECT


def _gives_consensus(dossier: Dossier, fact: Fact) -> bool:
    """Whether a reported figure is set against the very estimate that the answer has."""
    consensus = dossier.answer.consensus_eps if dossier.answer else None
    others = dossier.page.read(fact.claim.sentence).figures if fact.is_reported else []
    return any(
        other.stance is Stance.FORECAST and round(other.value, 2) == consensus for other in others
    )


def _find(name: str, in_table: bool, dossier: Dossier) -> Iterator[Finding]:
    company = dossier.case.company
    for fact in dossier.facts:
        claim, match = fact.claim, fact.match
        if claim.amount is None or (claim.span is not None) != in_table:
            continue
        if match and (verdict := tempered(dossier, fact, _verdict_by_number(dossier, fact, match))):
            severity = Severity.ANSWER if match.is_eps else Severity.PART
            yield finding(
                name, claim, verdict, severity, f"Gives the {match.title} that {company} reported"
            )
        elif (
            claim.kind == "figure"
            and fact.may_be_target
            and (verdict := verdict_by_place(dossier, fact))
        ):
            yield finding(
                name,
                claim,
                verdict,
                Severity.PART,
                f"States a figure as {company}'s result for the quarter",
            )


def _detector(name: str, in_table: bool) -> Detector:
    return Detector(name, "1", partial(_find, name, in_table))


in_prose = _detector("reported-figure", in_table=False)
in_tables = _detector("table-figure", in_table=True)
