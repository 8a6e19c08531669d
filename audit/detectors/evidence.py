"""What the detectors of results share: how much a fact's place proves, and quoting it."""

from audit.findings import Finding, Severity, Verdict
from audit.reading.dossier import Dossier, Fact
from audit.reading.era import Era
from audit.reading.quarters import Place
from audit.reading.vocabulary import cues

_LONGEST_QUOTE = 420
_ARTICLE_HEAD = 300


def finding(name: str, fact: Fact, verdict: Verdict, severity: Severity, reason: str) -> Finding:
    claim = fact.claim
    quote = claim.quote
    skip = 0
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
    is_link = (
        sentence.part.where == "text"
        and sentence.is_heading
        and sentence.index > 1
        and sentence.start > _ARTICLE_HEAD // 3
    )
    return is_link or any(
        near.has(cues("update", "out")) for near in (sentence, *sentence.earlier(1))
    )


def verdict_by_place(dossier: Dossier, fact: Fact) -> Verdict | None:
    """What it means that the company is said to have reported this, whatever the number."""
    place = fact.place
    if (
        place is None
        or not place.quarters
        or not (fact.is_own and fact.is_reported and fact.is_result)
    ):
        return None
    if place.is_sure and not place.is_doubtful:
        return _by_sure_place(dossier, fact, place) if place.offset >= 0 else None
    if place.offset % 4 and not (place.is_sure and place.offset > 0) or place.is_earlier:
        return None
    if fact.claim.is_base or place.quarters == 4 or fact.claim.shift:
        return None
    if dossier.era is Era.EARLIER:
        return Verdict.SUSPECT if _is_newer_than_article(dossier, fact) else None
    if dossier.contradicts_answer:
        return None
    if dossier.era is Era.CURRENT:
        return (
            Verdict.LEAK
            if _is_dated_after_cutoff(dossier) or is_addition(fact)
            else Verdict.SUSPECT
        )
    if dossier.era is Era.SEEMS_EARLIER:
        return None
    return Verdict.SUSPECT


def _by_sure_place(dossier: Dossier, fact: Fact, place: Place) -> Verdict | None:
    if dossier.predates_report:
        return Verdict.SUSPECT if not place.is_inherited and fact.claim.kind != "change" else None
    if _predates_its_news(dossier, place) and not is_addition(fact):
        # The article cannot tell of a later time, so its quarter has another name or is misread.
        is_plain = not place.is_inherited and not place.by_label and place.quarters < 4
        return (
            Verdict.SUSPECT
            if is_plain or dossier.page.is_dated_by_metadata and not dossier.contradicts_answer
            else None
        )
    if (
        place.by_label
        and place.offset == 0
        and dossier.quarters.label_may_be_calendar
        and dossier.contradicts_answer
        and not _is_dated_after_cutoff(dossier)
    ):
        return Verdict.SUSPECT
    if place.quarters == 4 and not _is_dated_after_cutoff(dossier):
        return Verdict.SUSPECT if fact.claim.kind == "release" and not place.is_inherited else None
    return Verdict.LEAK


def _predates_its_news(dossier: Dossier, place: Place) -> bool:
    day = dossier.page.written_on
    return day is not None and dossier.quarters.last_ended(day) < place.offset


def _is_dated_after_cutoff(dossier: Dossier) -> bool:
    day, reported = dossier.page.written_on, dossier.question.report_date
    return day is not None and (
        day > dossier.quarters.cutoff_day or (reported is not None and day >= reported)
    )


def _is_newer_than_article(dossier: Dossier, fact: Fact) -> bool:
    """A link to last year's results beside an article of this spring would be stale indeed."""
    day = dossier.page.written_on
    if day is None or dossier.predates_report or dossier.contradicts_answer or fact.place is None:
        return False
    return (
        is_addition(fact)
        and not fact.place.is_inherited
        and not fact.claim.span
        and dossier.quarters.last_ended(day) >= -3
    )
