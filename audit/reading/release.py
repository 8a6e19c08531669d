"""The figures that a company's own release reports for a quarter."""

from audit.reading.claim import Claim
from audit.reading.dossier import Dossier, Question
from audit.reading.fact import HEADLINE_METRICS
from audit.reading.names import Subject
from audit.reading.page import Page
from audit.reading.stance import Stance
from snapshot.captures import Capture
from snapshot.cases import Case
from snapshot.companies import CompanyIndex

_SMALLEST_TOTAL = 100_000


def reported_claims(capture: Capture, case: Case) -> list[Claim]:
    """Those in its sentences, in the order of the page."""
    page = Page(capture)
    mentions = page.mentions(CompanyIndex([case]))[1].get(case.case_id, {})
    dossier = Dossier(page, Question(case, None), mentions, is_given=True)
    return [
        claim
        for part in (page.title, page.text)
        for sentence in part.opening(len(part.text))
        if not page.is_row(sentence)
        for claim in page.read(sentence).figures
        if _is_headline_figure(claim) and _is_reported_for_case(dossier, claim)
    ]


def _is_headline_figure(claim: Claim) -> bool:
    is_sized = claim.is_per_share or abs(claim.value) >= _SMALLEST_TOTAL
    return claim.kind == "figure" and claim.metric in HEADLINE_METRICS and is_sized


def _is_reported_for_case(dossier: Dossier, claim: Claim) -> bool:
    if claim.is_base or claim.stance in (Stance.FORECAST, Stance.NEGATED):
        return False
    if claim.stance is Stance.UNSTATED and dossier.placing.stands_among_forecasts(claim):
        return False
    place = dossier.placing.place(claim)
    return bool(place and place.may_be_target) and dossier.subjects.of(claim) is Subject.OWN
