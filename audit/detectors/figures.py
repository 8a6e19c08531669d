"""A reported figure in a sentence or a table."""

from collections.abc import Iterator

from audit.detectors import Detector
from audit.detectors.evidence import finding, is_addition, is_update, verdict_by_place
from audit.findings import Finding, Severity, Verdict
from audit.reading.dossier import Dossier, Fact
from audit.reading.era import Era
from audit.reading.matching import Match
from audit.reading.subjects import Subject

_TOO_EXACT_FOR_CHANCE = 4  # significant digits of a total


def _verdict_by_number(dossier: Dossier, fact: Fact, match: Match) -> Verdict | None:
    """What it means that the number is the answer's."""
    place, claim = fact.place, fact.claim
    if place and (place.quarters != 1 or fact.is_of_other_quarter):
        return None
    is_target = place is not None and place.is_target and not place.is_doubtful
    may_be_target = place is not None and (place.may_be_target or place.is_doubtful)
    is_exact = (
        match.digits >= _TOO_EXACT_FOR_CHANCE
        and not match.is_eps
        and (bool(claim.metric) or place is not None)
    )
    is_stated = fact.is_reported or claim.span is not None or claim.is_base or is_update(fact)
    if dossier.has_two_figures and (is_stated or is_target):
        if fact.subject is Subject.OTHER and not is_exact:
            is_named = any(
                dossier.subjects.named_at(one, len(one.lower)) is Subject.OTHER
                for one in (claim.sentence, *claim.sentence.earlier(1))
            )
            return None if is_named else Verdict.SUSPECT
        is_too_early = dossier.era is Era.EARLIER and not (
            is_target or is_exact or is_addition(fact)
        )
        return Verdict.SUSPECT if is_too_early else Verdict.LEAK
    if not fact.is_own:
        return (
            Verdict.SUSPECT if is_exact and is_stated and fact.subject is Subject.UNKNOWN else None
        )
    if (is_target and is_stated) or (is_exact and (is_stated or is_target)):
        return Verdict.SUSPECT if dossier.predates_report else Verdict.LEAK
    if not claim.metric or (place and not may_be_target) or dossier.predates_report:
        return None
    is_weak = match.digits < 3 and not match.is_eps
    if is_update(fact) and not is_weak and dossier.era is not Era.SEEMS_EARLIER:
        return Verdict.LEAK
    if (
        dossier.era is Era.EARLIER
        and not is_addition(fact)
        and not (dossier.page.is_dated_by_metadata and place)
    ):
        return None
    is_told = fact.is_reported or (
        claim.sentence.is_heading
        and is_addition(fact)
        and not claim.span
        and place is not None
        and not place.is_inherited
    )
    is_weak = (
        is_weak
        or dossier.era is Era.SEEMS_EARLIER
        or (place is not None and place.is_inherited and dossier.has_other_figures)
    )
    if (
        may_be_target
        and is_told
        and not (is_weak or claim.is_base or _stands_beside_other_figures(dossier, fact))
    ):
        return Verdict.LEAK
    return None if is_weak and place is None else Verdict.SUSPECT


def _stands_beside_other_figures(dossier: Dossier, fact: Fact) -> bool:
    """Whether the same sentence gives a result that is not the answer's."""
    return any(
        other.claim.sentence is fact.claim.sentence
        and other.match is None
        and other.claim.metric != fact.claim.metric
        and other.claim.is_base == fact.claim.is_base
        and dossier.question.figures.covers(other.claim)
        for other in dossier.final_facts
    )


def _findings(dossier: Dossier, name: str, in_table: bool) -> Iterator[Finding]:
    company = dossier.case.company
    for fact in dossier.final_facts:
        claim = fact.claim
        if claim.amount is None or (claim.span is not None) != in_table:
            continue
        if fact.match and (verdict := _verdict_by_number(dossier, fact, fact.match)):
            severity = Severity.ANSWER if fact.match.is_eps else Severity.PART
            doubt = (
                "" if verdict is Verdict.LEAK else ", though it may mean another period or company"
            )
            yield finding(
                name,
                fact,
                verdict,
                severity,
                f"Gives the {fact.match.title} that {company} reported{doubt}.",
            )
        elif (
            claim.kind == "figure"
            and fact.place
            and (fact.place.may_be_target or fact.place.is_doubtful)
            and (verdict := verdict_by_place(dossier, fact))
        ):
            doubt = "" if verdict is Verdict.LEAK else ", though it may mean another year's"
            yield finding(
                name,
                fact,
                verdict,
                Severity.PART,
                f"States a figure as {company}'s result for the quarter{doubt}.",
            )


in_prose = Detector(
    "reported-figure", "1", lambda dossier: _findings(dossier, "reported-figure", False)
)
in_tables = Detector("table-figure", "1", lambda dossier: _findings(dossier, "table-figure", True))
