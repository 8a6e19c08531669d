"""The figures that a company's own release reports for a quarter."""

from audit.reading.claim import Claim
from audit.reading.dossier import Dossier, Question
from audit.reading.page import Page
from snapshot.captures import Capture
from snapshot.cases import Case
from snapshot.companies import CompanyIndex


def reported_claims(capture: Capture, case: Case) -> list[Claim]:
    """In the order of the page. Totals in tables are left out, since their unit is unsure."""
    page = Page(capture)
    mentions = page.mentions(CompanyIndex([case]))[1].get(case.case_id, {})
    dossier = Dossier(page, Question(case, None), mentions, is_given=True)
    claims = [
        fact.claim
        for fact in dossier.facts
        if fact.is_own
        and fact.is_result
        and fact.claim.kind == "figure"
        and not fact.claim.is_base
        and fact.place
        and fact.place.may_be_target
        and fact.claim.amount
        and (fact.claim.is_per_share or abs(fact.claim.value) >= 1e5 and not fact.claim.span)
    ]
    return sorted(claims, key=lambda claim: (claim.sentence.part is not page.title, claim.offset))
