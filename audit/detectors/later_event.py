"""Something after the cutoff, told in the past tense or logged. A scheduled date is no leak."""

from collections.abc import Iterator
from datetime import date, timedelta

from audit.detectors import Detector
from audit.detectors.dates import is_refuted
from audit.findings import Finding, Severity, Verdict
from audit.reading.dates import WrittenDate
from audit.reading.dossier import Dossier
from audit.reading.events import past_dates
from audit.reading.logs import logged_days
from audit.reading.sentence import Sentence

NAME = "later-event"
DOUBT_OF_DAY = ", unless another year or a plan is meant"
LOGGED = "Has an entry for"
_SEASON = timedelta(days=120)  # a date without a year that lies further on is last year's


def _verdict_without_year(dossier: Dossier, written: WrittenDate, day: date) -> Verdict | None:
    page, cutoff = dossier.page, dossier.quarters.cutoff_day
    if not dossier.names_company or day > cutoff + _SEASON or not written.day:
        return None
    if written.weekday is not None:
        return Verdict.LEAK if written.weekday == day.weekday() else None
    if page.written_on and not (page.is_dated_by_metadata and day - page.written_on < _SEASON):
        return None
    years = {year for part in (page.title, page.text) for year, _ in page.years(part)}
    is_this_year = (day.year in years or page.written_on is not None) and day.year - 1 not in years
    return Verdict.SUSPECT if is_this_year and dossier.subjects.owns_page else None


def _verdict(dossier: Dossier, sentence: Sentence, written: WrittenDate) -> Verdict | None:
    cutoff = dossier.quarters.cutoff_day
    day = written.first_after(cutoff)
    if (day if written.day else day.replace(day=1)) <= cutoff:
        return None
    if not written.year:
        return _verdict_without_year(dossier, written, day)
    page = dossier.page
    is_older = (
        page.written_on is not None and page.written_on <= cutoff and not page.is_dated_by_metadata
    )
    return Verdict.SUSPECT if is_older or not written.day else Verdict.LEAK


def _logged(dossier: Dossier) -> Iterator[Finding]:
    if not dossier.names_company or dossier.is_settled:
        return
    cutoff = dossier.quarters.cutoff_day
    for part, start, end, readings in logged_days(dossier.page):
        if max(readings) > cutoff:
            is_sure = min(readings) > cutoff
            verdict, doubt = (Verdict.LEAK, "") if is_sure else (Verdict.SUSPECT, DOUBT_OF_DAY)
            reason = f"{LOGGED} {max(readings)}, which is after the cutoff{doubt}."
            quote = part.text[start:end]
            yield Finding(NAME, verdict, Severity.LATER, quote, reason, part.where, start)


def find(dossier: Dossier) -> Iterator[Finding]:
    if is_refuted(dossier):
        return
    yield from _logged(dossier)
    for sentence, written in past_dates(
        dossier.page, dossier.quarters.cutoff_day, dossier.names_company
    ):
        if verdict := _verdict(dossier, sentence, written):
            when = sentence.quote[written.start : written.end]
            doubt = "" if verdict is Verdict.LEAK else DOUBT_OF_DAY
            reason = f"Tells of {when} as past, which is after the cutoff{doubt}."
            yield Finding(
                NAME,
                verdict,
                Severity.LATER,
                sentence.quote,
                reason,
                sentence.part.where,
                sentence.start,
            )


detector = Detector(NAME, "1", find, by_time=True)
