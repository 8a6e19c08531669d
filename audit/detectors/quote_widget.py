"""A quote page whose last or next earnings date has already rolled forward."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import chain

from audit.detectors import Detector
from audit.findings import Finding, Severity, Verdict
from audit.reading.awaiting import announces_report
from audit.reading.dates import WrittenDate, find_dates
from audit.reading.dating import Era
from audit.reading.dossier import Dossier
from audit.reading.names import Subject
from audit.reading.periods import find_periods
from audit.reading.text import Part
from audit.reading.vocabulary import Cue, cues

NAME = "quote-widget"
_REACH = 40  # characters from a label to its date
_ENDS_FIELD = re.compile(r"(?:^ *|[a-z]{4})\. |\d\.\d.*\n")
_PERIOD_LABEL = re.compile(
    r"[\n|](?:(?<=\n)|(?<=\|) )(previous|last|latest|most recent|next|upcoming)(?: reported)?"
    r"(?: (?:quarter|period|earnings|report|results))?(?: reported)?"
    r"[ :|\n]{1,5}(?:period\s)?(?=q\d|f[qy]|\d)"
)
_HEAD = 1500
# Labels that count only at the head of a page, most of them at the start of a line.
_FIELDS = {
    "next_report": re.compile(
        r"(?:estimated|expected|set|gearing up|preparing) to (?:report|give|announce|release) "
        r"(?:its )?(?:next |latest )?(?:quarterly )?earnings(?: report)?(?= on)"
        r"|earnings(?=:? (?:in \d+ days|[a-z]{3,9}\.? \d))|earnings[:,] next"
        r"|(?:up next|next up|next|coming up|upcoming(?: for [a-z ]{1,16})?):[^\n]{0,30}?"
        r"(?:earnings|results|quarter|q[1-4])"
    ),
    "last_report": re.compile(r"earnings[:,] (?:last|reported)|reported(?=:)"),
}
_SESSION = re.compile(r"\W{1,3}(?:amc|bmo)\b")
_WORDED = re.compile(r"\d [a-z-]{5}")  # the date of something else
_LEAD = 300
_NEARS_REPORT = re.compile(
    r"\bwhen [^.;]{2,50} reports\b|\b(?:approaches|nears) its [^.;]{0,40}(?:release|report)"
)
_BEFORE_FIELD = re.compile(r"\n| is (?=[egps])")
_NEXT_REPORT = timedelta(days=45)  # at least this long after one report comes the next


def _fields(part: Part, cue: Cue) -> list[tuple[int, int]]:
    head = part.lower[:_HEAD]
    starts = [0, *(found.end() for found in _BEFORE_FIELD.finditer(head))]
    return [field.span() for at in starts if (field := _FIELDS[cue].match(head, at))]


def _labelled_dates(dossier: Dossier, cue: Cue) -> Iterator[tuple[Part, int, WrittenDate]]:
    """Each label's offset, and its date with offsets that count from there."""
    page = dossier.page
    for part in (page.text, page.surroundings):
        labels = list(page.landmarks(part, cue))
        if cue in _FIELDS:
            labels += _fields(part, cue)
        for at, end in dict(sorted(labels)).items():
            reach = 2 * _REACH if "?" in part.lower[end : end + 20] else _REACH  # a FAQ's answer
            rest = " " * (end - at) + part.lower[end : end + reach + 25]
            written = next((d for d in find_dates(rest, part.vocabulary) if d.day or d.year), None)
            if (
                not written
                or written.start > end - at + reach
                or _ENDS_FIELD.search(rest, 0, written.start)
            ):
                continue
            sentence = part.sentence_at(at)
            subject = dossier.subjects.at(sentence, at - sentence.start)
            is_plan = cue == "last_report" and sentence.find(
                cues("expect", "schedule", "awaiting", "headline"),
                at - sentence.start - 24,
                at - sentence.start + written.start,
            )
            if subject is Subject.OWN and not is_plan:
                yield part, at, written


def _days(part: Part, at: int) -> Iterator[date]:
    """A column of dates, which may run from the furthest to the nearest."""
    for line in part.lower[at : at + _HEAD].split("\n"):
        written = next(iter(find_dates(line[:_REACH], part.vocabulary)), None)
        if not (written and written.year and written.start == 0) or _WORDED.search(line):
            return
        yield written.in_year(written.year)


def _verdict(dossier: Dossier, written: WrittenDate, day: date) -> Verdict | None:
    if written.weekday not in (None, day.weekday()):
        return None
    if written.year or written.weekday is not None or day == dossier.quarters.report_date:
        return Verdict.SUSPECT if dossier.dating.predates_report else Verdict.LEAK
    is_old = (
        dossier.dating.era is Era.SEEMS_EARLIER
        or dossier.dating.predates_report
        or dossier.contradicts_answer
    )
    return None if is_old else Verdict.SUSPECT


def _rolled_dates(dossier: Dossier) -> Iterator[tuple[Part, int, WrittenDate, date, str]]:
    quarters, reported = dossier.quarters, dossier.quarters.report_date
    for part, at, written in _labelled_dates(dossier, "last_report"):
        day = written.nearest(quarters.cutoff_day)
        label = part.lower[at : at + written.start]
        is_end = "report" not in label or quarters.is_an_end(written)
        if "mrq" in label or ("quarter" in label and is_end):
            is_later = quarters.place_of_end(written).offset >= 0
        else:
            is_later = written.day is not None and day >= (
                reported or quarters.cutoff_day + timedelta(days=1)
            )
        if label.startswith("latest") and _SESSION.match(part.lower, at + written.end):
            continue  # said of the report to come too
        if is_later and (written.year or day < quarters.cutoff_day + _NEXT_REPORT):
            yield part, at, written, day, "Its latest report is already the case's, or a later one."
    for part, at, written in _labelled_dates(dossier, "last_period"):
        is_end = bool(written.year) and (written.day is None or quarters.is_an_end(written))
        if is_end and quarters.place_of_end(written).offset >= 0:
            reason = "Its latest accounts are already the case's, or later ones."
            yield part, at, written, written.nearest(quarters.end), reason
    upcoming = list(_labelled_dates(dossier, "next_report"))
    days = [written.nearest(quarters.cutoff_day + _NEXT_REPORT) for _, _, written in upcoming]
    soonest = max(
        (reported or quarters.cutoff_day) + _NEXT_REPORT, quarters.end + timedelta(days=95)
    )
    columns = ((part, at + written.start) for part, at, written in upcoming)
    listed = (day for part, at in columns if part.lower[at - 1] == "\n" for day in _days(part, at))
    if upcoming and not any(quarters.cutoff_day <= day < soonest for day in chain(days, listed)):
        for (part, at, written), day in zip(upcoming, days, strict=True):
            if day >= soonest and (written.year or day < soonest + 2 * _NEXT_REPORT):
                yield (
                    part,
                    at,
                    written,
                    day,
                    "Its next earnings date has moved on past the case's report.",
                )


def _rolled_periods(dossier: Dossier) -> Iterator[Finding]:
    """ "Last reported: Q2 2026" and "Next: Q3 2026"."""
    page = dossier.page
    for part in (page.text, page.surroundings) if dossier.subjects.owns_page else ():
        for label in _PERIOD_LABEL.finditer(part.lower):
            rest = part.lower[label.end() : label.end() + 40]
            periods = find_periods(rest, find_dates(rest, part.vocabulary), part.vocabulary)
            if periods and periods[0].start == 0 and periods[0].quarters == 1:
                place = dossier.placing.of_period(periods[0])
                is_next = label[1] in ("next", "upcoming")
                if place.is_sure and not place.is_doubtful and place.offset >= is_next:
                    quote = part.text[label.start(1) : label.end() + periods[0].end]
                    reason = "It lists the case's quarter as one that has been reported."
                    yield Finding(
                        NAME,
                        Verdict.SUSPECT if dossier.dating.predates_report else Verdict.LEAK,
                        Severity.HINT,
                        quote,
                        reason,
                        part.where,
                        label.start(1),
                    )


def _later_notices(dossier: Dossier) -> Iterator[Finding]:
    """A company seldom gives notice of one report before it has made the one before."""
    page, previewed = dossier.page, dossier.placing.previewed
    if not previewed or not previewed.is_sure or previewed.is_doubtful or previewed.offset < 1:
        return
    if dossier.dating.predates_report or dossier.dating.is_before_report or dossier.awaiting:
        return
    for sentence in (*page.title.opening(0), *page.text.opening(_LEAD)):
        is_first = sentence.index == 0 and announces_report(sentence)
        if sentence.periods and (is_first or _NEARS_REPORT.search(sentence.lower)):
            reason = "It already looks ahead to the report of a later quarter."
            where = sentence.part.where
            yield Finding(
                NAME, Verdict.SUSPECT, Severity.LATER, sentence.quote, reason, where, sentence.start
            )


def find(dossier: Dossier) -> Iterator[Finding]:
    yield from _later_notices(dossier)
    yield from _rolled_periods(dossier)
    for part, at, written, day, reason in _rolled_dates(dossier):
        if verdict := _verdict(dossier, written, day):
            yield Finding(
                NAME,
                verdict,
                Severity.HINT,
                part.text[at : at + written.end],
                reason,
                part.where,
                at,
            )


detector = Detector(NAME, "1", find)
