"""A reported figure in a sentence or a table."""

from collections.abc import Iterator

from audit.detectors import Detector
from audit.detectors.evidence import finding, is_addition, verdict_by_place
from audit.findings import Finding, Severity, Verdict
from audit.reading.dossier import Dossier, Fact
from audit.reading.era import Era
from audit.reading.matching import Match

_TOO_EXACT_FOR_CHANCE = 4  # significant digits of a total


def _verdict_by_number(dossier: Dossier, fact: Fact, match: Match) -> Verdict | None:
    """What it means that the number is the answer's."""
    place, claim = fact.place, fact.claim
    if place and (place.quarters != 1 or (place.is_earlier and not place.is_doubtful)):
        return None
    is_exact = match.digits >= _TOO_EXACT_FOR_CHANCE and not match.is_eps and bool(claim.metric)
    is_confirmed = len(dossier.matched_figures) > 1
    if not fact.is_own:
        return Verdict.SUSPECT if is_confirmed and fact.is_reported else None
    if place and place.is_target and not place.is_doubtful:
        if fact.is_reported or claim.span or is_confirmed or is_exact:
            return Verdict.SUSPECT if dossier.predates_report and not is_confirmed else Verdict.LEAK
        return Verdict.SUSPECT if claim.metric else None
    if (is_confirmed or is_exact) and (fact.is_reported or claim.span or claim.is_base):
        return Verdict.SUSPECT if dossier.predates_report else Verdict.LEAK
    if not claim.metric or match.digits < (1 if match.is_eps else 2):
        return None
    if place and not place.may_be_target and not place.is_doubtful:
        return None
    if dossier.era is Era.EARLIER and (
        dossier.predates_report
        or not (is_addition(fact) or dossier.page.is_dated_by_metadata and place)
    ):
        return None
    is_weak = match.digits < 3 and not match.is_eps
    if place and place.may_be_target and fact.is_reported and not is_weak and not claim.is_base:
        return Verdict.LEAK
    return None if is_weak and place is None else Verdict.SUSPECT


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
            and fact.place.may_be_target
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
