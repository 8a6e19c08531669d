"""What the detectors of results share: how much a fact's place proves, and quoting it."""

import re

from audit.findings import Finding, Severity, Verdict
from audit.reading.dossier import Dossier, Fact
from audit.reading.era import Era
from audit.reading.quarters import Place
from audit.reading.vocabulary import METRICS, cues

_LONGEST_QUOTE = 420
_FIRST_PARAGRAPH = 100
_SHORT_PAGE = 700  # characters; a longer page that never names its quarter is not about one
_CLOCK = re.compile(r"\W{0,3}\d\d?:\d\d ?[ap]\.?m\b[^:]{0,16}:")  # an entry in a live blog
_NEWS = ("release", "call", "outcome", "reaction")
_HEADLINE_METRICS = ("eps", "revenue", "net_income", "ffo", "nii")


def finding(name: str, fact: Fact, verdict: Verdict, severity: Severity, reason: str) -> Finding:
    claim = fact.claim
    quote, skip = claim.quote, 0
    if len(quote) > _LONGEST_QUOTE and not claim.span:
        skip = max(0, min(claim.at - _LONGEST_QUOTE // 2, len(quote) - _LONGEST_QUOTE))
        skip = quote.rfind(" ", 0, skip) + 1
        quote = quote[skip : skip + _LONGEST_QUOTE]
    where = claim.sentence.part.where
    return Finding(name, verdict, severity, quote, reason, where, claim.offset + skip)


def is_addition(fact: Fact) -> bool:
    """Whether it stands where text is added to an old article: a sidebar, a link, an update."""
    sentence = fact.claim.sentence
    if sentence.part.where == "surroundings" or fact.claim.span:
        return True
    is_link = sentence.part.where == "text" and sentence.is_heading
    return (is_link and sentence.start > _FIRST_PARAGRAPH) or is_update(fact)


def is_update(fact: Fact) -> bool:
    sentence = fact.claim.sentence
    near = (sentence, *sentence.earlier(2))
    return any(
        one.has(cues("out")) or one.find(cues("update"), 0, 12) or _CLOCK.match(one.lower)
        for one in near
    )


def verdict_by_place(dossier: Dossier, fact: Fact) -> Verdict | None:
    """What it means that the company is said to have reported this, whatever the number."""
    place = fact.place
    if not (fact.is_own and fact.is_reported and fact.is_result):
        return None
    if (
        fact.claim.span
        and fact.claim.kind != "outcome"
        and (fact.claim.kind != "figure" or fact.claim.metric not in _HEADLINE_METRICS)
    ):
        return None
    if place is None:
        return _without_place(dossier, fact)
    if not place.quarters or place.is_earlier:
        return None
    if place.is_sure and not place.is_doubtful:
        return _with_year(dossier, fact, place)
    could_be_target = place.offset % 4 == 0 or (
        place.is_doubtful and (place.is_sure or fact.claim.kind in ("outcome", "reaction"))
    )
    if not could_be_target or place.quarters == 4 or fact.claim.is_base or fact.claim.shift:
        return None
    return None if dossier.contradicts_answer else _without_year(dossier, fact, place)


def _is_plain(fact: Fact, place: Place) -> bool:
    """Whether the sentence itself names both the period and a headline result."""
    return not place.is_inherited and (
        fact.claim.kind in _NEWS or fact.claim.metric in _HEADLINE_METRICS
    )


def _with_year(dossier: Dossier, fact: Fact, place: Place) -> Verdict | None:
    is_plain = _is_plain(fact, place)
    may_be_misnamed = place.by_label and dossier.quarters.label_may_be_calendar
    if dossier.predates_report:
        return Verdict.SUSPECT if is_plain else None
    if dossier.is_dated_after_report:
        return Verdict.LEAK
    if place.is_target and dossier.contradicts_answer and (may_be_misnamed or place.is_inherited):
        return Verdict.SUSPECT if is_plain and dossier.era is not Era.EARLIER else None
    if place.quarters == 4 and place.by_label:  # "in 2026" is also said of a year under way
        return (
            Verdict.SUSPECT
            if is_plain and fact.claim.kind == "release" and not dossier.is_about_earlier_quarter
            else None
        )
    if is_addition(fact):
        return Verdict.LEAK
    if dossier.is_about_earlier_quarter or (
        dossier.is_dated_before(place) and not dossier.page.is_dated_by_metadata
    ):
        # Such an article cannot tell of a later time: it is misread, or names quarters otherwise.
        return (
            Verdict.SUSPECT
            if is_plain and (not place.by_label or dossier.era is Era.CURRENT)
            else None
        )
    if dossier.is_dated_before(place) and (
        not is_plain or (may_be_misnamed and dossier.era is Era.EARLIER)
    ):
        return Verdict.SUSPECT if is_plain else None
    return Verdict.LEAK


def _without_year(dossier: Dossier, fact: Fact, place: Place) -> Verdict | None:
    is_plain = _is_plain(fact, place)
    if dossier.era is Era.EARLIER:
        # A link to last year's results beside an article of this spring would be stale indeed.
        day = dossier.page.written_on
        is_fresh = (
            day is not None
            and dossier.quarters.last_ended(day) >= -3
            and not dossier.predates_report
        )
        return (
            Verdict.SUSPECT
            if is_fresh and is_plain and is_addition(fact) and not fact.claim.span
            else None
        )
    if dossier.is_dated_after_report:
        return Verdict.LEAK
    if dossier.era is Era.CURRENT:
        if not is_plain or fact.claim.kind not in _NEWS and not is_addition(fact):
            return None  # previews and trading updates speak of the quarter in the past tense too
        return (
            Verdict.LEAK
            if is_addition(fact) or dossier.page.is_dated_by_metadata
            else Verdict.SUSPECT
        )
    if (
        dossier.era is Era.SEEMS_EARLIER
        or dossier.is_about_earlier_quarter
        and not is_addition(fact)
    ):
        return None
    return Verdict.SUSPECT if is_plain or fact.claim.kind in _NEWS else None


def _without_place(dossier: Dossier, fact: Fact) -> Verdict | None:
    claim = fact.claim
    if claim.kind not in _NEWS or claim.shift != 0 or dossier.contradicts_answer:
        return None
    if dossier.is_dated_after_report:
        return Verdict.LEAK if claim.kind != "release" else Verdict.SUSPECT
    is_of_earnings = claim.sentence.has(METRICS) or "quarter" in claim.sentence.words
    is_bare = (
        dossier.era in (Era.UNKNOWN, Era.SEEMS_CURRENT)
        and len(dossier.page.text.text) < _SHORT_PAGE
    )
    is_silent = (
        not any(
            sentence.periods
            for part in (dossier.page.title, dossier.page.text)
            for sentence in part.opening(_SHORT_PAGE)
        )
        if is_bare
        else False
    )
    return (
        Verdict.SUSPECT
        if is_bare and is_silent and claim.kind in ("outcome", "reaction") and is_of_earnings
        else None
    )
