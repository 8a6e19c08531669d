"""What the detectors of results share: how much a fact's place proves, and quoting it."""

import re

from audit.findings import Finding, Severity, Verdict
from audit.reading.claim import Claim
from audit.reading.dating import Era
from audit.reading.dossier import Dossier
from audit.reading.fact import HEADLINE_METRICS, Fact
from audit.reading.quarters import Place
from audit.reading.vocabulary import METRICS

DOUBT = ", though another period or a forecast may be meant"
_LONGEST_QUOTE = 420
_SHORT_PAGE = 700  # characters; a longer page that never names its quarter is not about one
_NAMED_QUARTER = re.compile(r"(?:first|second|third|fourth)[ -]quarter|\bq[1-4]\b")
_NEWS = ("release", "call", "outcome", "reaction")
_VERDICTS = ("outcome", "reaction")


def finding(name: str, claim: Claim, verdict: Verdict, severity: Severity, reason: str) -> Finding:
    """``reason`` has no full stop, since a doubt may be added to it."""
    quote, skip = claim.quote, 0
    if len(quote) > _LONGEST_QUOTE and not claim.span:
        skip = max(0, min(claim.at - _LONGEST_QUOTE // 2, len(quote) - _LONGEST_QUOTE))
        skip = quote.rfind(" ", 0, skip) + 1
        quote = quote[skip : skip + _LONGEST_QUOTE]
    doubt = DOUBT if verdict is Verdict.SUSPECT else ""
    where = claim.sentence.part.where
    return Finding(name, verdict, severity, quote, f"{reason}{doubt}.", where, claim.offset + skip)


def tempered(dossier: Dossier, fact: Fact, verdict: Verdict | None) -> Verdict | None:
    return Verdict.SUSPECT if verdict is Verdict.LEAK and dossier.is_in_doubt(fact) else verdict


def verdict_by_place(dossier: Dossier, fact: Fact) -> Verdict | None:
    """What it means that the company is said to have reported this, whatever the number."""
    return tempered(dossier, fact, _by_place(dossier, fact))


def _by_place(dossier: Dossier, fact: Fact) -> Verdict | None:
    claim, place = fact.claim, fact.place
    if not (fact.is_own and fact.is_reported and fact.is_result):
        return None
    if place is None:
        return _without_place(dossier, claim)
    # The sentence itself names both the period and a headline result.
    is_plain = not place.is_inherited and (claim.kind in _NEWS or claim.metric in HEADLINE_METRICS)
    if place.is_sure and not place.is_doubtful:
        return _with_year(dossier, fact, place, is_plain)
    if place.is_sure and place.quarters == 4 and place.offset == 0:
        return _with_year(dossier, fact, place, is_plain) and Verdict.SUSPECT
    may_be_renamed = place.is_doubtful and (place.is_sure or claim.kind in _VERDICTS)
    if (place.offset % 4 and not may_be_renamed) or place.quarters == 4:
        return None
    is_beside_old_story = fact.is_addition and dossier.dating.era is Era.EARLIER
    if claim.is_base or claim.shift or (dossier.contradicts_answer and not is_beside_old_story):
        return None
    return _without_year(dossier, fact, is_plain)


def _with_year(dossier: Dossier, fact: Fact, place: Place, is_plain: bool) -> Verdict | None:
    dating = dossier.dating
    doubt = Verdict.SUSPECT if is_plain else None
    may_be_renamed = dossier.quarters.may_be_renamed(place)
    if dating.predates_report:
        return doubt
    if dating.is_after_report:
        return Verdict.LEAK
    if place.is_target and (may_be_renamed or place.is_inherited) and dossier.contradicts_answer:
        metrics = {other.claim.metric for other in dossier.headline_figures}
        return None if dating.era is Era.EARLIER or (may_be_renamed and len(metrics) > 1) else doubt
    if may_be_renamed and dossier.quarters.may_be_fiscal_past(place) and not fact.match:
        return doubt
    if place.quarters == 4 and place.by_label:  # "in 2026" is also said of a year under way
        is_annual = (
            fact.claim.kind in ("release", "outcome") and "year" in fact.claim.sentence.words
        )
        is_annual |= (
            place.offset == 0 and fact.claim.kind == "figure" and not dating.is_before_report
        )
        return doubt if is_annual and not dossier.is_about_earlier_quarter else None
    if fact.is_addition:
        return Verdict.LEAK
    has_early_dateline = dating.has_early_dateline
    if dossier.is_about_earlier_quarter or has_early_dateline:
        if is_plain and not has_early_dateline and dossier.subjects.acts_in(fact.claim.sentence):
            return doubt if place.is_doubtful or dossier.contradicts_answer else Verdict.LEAK
        # Such an article cannot tell of a later time: it is misread, or names quarters otherwise.
        return doubt if not place.by_label or dating.era is Era.CURRENT else None
    if dating.is_before_report and (not is_plain or (may_be_renamed and dating.era is Era.EARLIER)):
        return doubt
    return Verdict.LEAK


def _without_year(dossier: Dossier, fact: Fact, is_plain: bool) -> Verdict | None:
    dating, page, is_news = dossier.dating, dossier.page, fact.claim.kind in _NEWS
    if dating.era is Era.EARLIER:
        # A link to last year's results beside an article of this spring would be stale indeed.
        is_link = is_plain and fact.is_addition and not fact.claim.span
        return (
            Verdict.SUSPECT if dating.is_recent and is_link and not dating.predates_report else None
        )
    if dating.is_after_report:
        return Verdict.LEAK
    if dating.era is Era.CURRENT:
        if not (is_plain and (is_news or fact.is_addition)):
            # Previews and trading updates tell of the quarter's sales too, but not of its profit.
            is_of_profit = is_plain and fact.claim.metric != "revenue" and page.is_dated_by_metadata
            return Verdict.SUSPECT if is_of_profit else None
        return Verdict.LEAK if fact.is_addition or page.is_dated_by_metadata else Verdict.SUSPECT
    if dating.seems_earlier or (dossier.is_about_earlier_quarter and not fact.is_addition):
        return None
    return Verdict.SUSPECT if is_plain or is_news else None


def _without_place(dossier: Dossier, claim: Claim) -> Verdict | None:
    page = dossier.page
    if claim.kind not in _NEWS or claim.shift != 0 or dossier.contradicts_answer:
        return None
    if dossier.dating.is_after_report:
        return Verdict.LEAK if claim.kind in _VERDICTS else Verdict.SUSPECT
    is_headline = claim.sentence.part is page.title
    if claim.kind not in _VERDICTS or (len(page.text.text) > _SHORT_PAGE and not is_headline):
        return None
    is_of_earnings = claim.sentence.has(METRICS) or "quarter" in claim.sentence.words
    sentences = (*page.title.opening(_SHORT_PAGE), *page.text.opening(_SHORT_PAGE))
    names_quarter = any(period.quarters == 1 for one in sentences for period in one.periods)
    names_quarter = names_quarter or _NAMED_QUARTER.search(page.text.lower) is not None
    is_open = dossier.dating.era is Era.UNKNOWN and not names_quarter
    return Verdict.SUSPECT if is_of_earnings and is_open else None
