"""What the company held or owed when the quarter closed, which comes out with its report."""

import re
from collections.abc import Iterator

from audit.detectors import Detector
from audit.findings import Finding, Severity, Verdict
from audit.reading.dossier import Dossier
from audit.reading.labels import read_label
from audit.reading.names import Subject
from audit.reading.sentence import Sentence
from audit.reading.stance import Stance
from audit.reading.subjects import tells_of_holder
from audit.reading.text import Part
from audit.reading.vocabulary import FORECASTS, cues

NAME = "closing-balance"
_BEFORE_YEAR = re.compile(
    r"(?:\b(?:as of|at|ended) |\()(?:[a-z]{3,9}\.? \d\d?,? |\d\d? [a-z]{3,9} |\d\d?/\d\d?/)$"
)
_AS_OF_DIGITS = re.compile(r"as of \d\d?/\d\d?/\d\d\b")
_AS_NOTE = re.compile(r"\W{0,3}(?:[a-z]+ ){0,4}as of ")
_REACH = 24
_TO_ITS_SUM = 45  # characters
_LINES_ABOVE_NOTE = 5
_MOST_ROWS = 40
_NOT_FINAL = FORECASTS | cues("preliminary", "monthly", "negation", "due")


def find(dossier: Dossier) -> Iterator[Finding]:
    dating = dossier.dating
    if dossier.is_settled:
        return
    found = [
        (part.where, at, quote)
        for part in (dossier.page.text, dossier.page.surroundings)
        for at, quote in (*_in_sentences(dossier, part), *_in_tables(dossier, part))
    ]
    if not found or dating.has_early_dateline or dating.predates_report or dossier.announces_early:
        return
    reason = (
        f"Gives a balance of {dossier.case.company} at the quarter's end or a later one's, "
        "unless that was made public early."
    )
    for where, at, quote in found:
        yield Finding(NAME, Verdict.SUSPECT, Severity.HINT, quote, reason, where, at)


def _in_sentences(dossier: Dossier, part: Part) -> Iterator[tuple[int, str]]:
    days = [
        at
        for year, at in dossier.page.years(part)
        if year >= dossier.quarters.end.year
        and _BEFORE_YEAR.search(part.lower, max(0, at - _REACH), at)
    ]
    days += (found.start() for found in _AS_OF_DIGITS.finditer(part.lower))
    for sentence in part.sentences_at(days):
        lines = sentence.earlier(_LINES_ABOVE_NOTE) if _AS_NOTE.match(sentence.lower) else ()
        told = (sentence, *(line for line in lines if line.is_heading and not line.dates))
        if _is_at_close(dossier, sentence) and any(_tells_balance(dossier, one) for one in told):
            yield sentence.start, sentence.quote


def _is_at_close(dossier: Dossier, sentence: Sentence) -> bool:
    quarters = dossier.quarters
    if sentence.has(_NOT_FINAL) or "requir" in sentence.lower or tells_of_holder(sentence):
        return False
    return any(
        day.year and day.day and quarters.is_an_end(day) and quarters.place_of_end(day).offset >= 0
        for day in sentence.dates
    )


def _tells_balance(dossier: Dossier, sentence: Sentence) -> bool:
    sums = [amount for amount in sentence.amounts if amount.unit == "money"]
    items = (
        item.start
        for item in sentence.find(cues("balance"))
        if any(one.start - _TO_ITS_SUM < item.start < one.end + _TO_ITS_SUM for one in sums)
    )
    at = next(items, None)
    if at is None:
        return False
    subject = dossier.subjects.at(sentence, at)
    stance = dossier.page.read(sentence).stances.at(at)
    return subject is Subject.OWN and stance in (Stance.REPORTED, Stance.UNSTATED)


def _in_tables(dossier: Dossier, part: Part) -> Iterator[tuple[int, str]]:
    """A balance sheet with a column for that day."""
    for table in dossier.page.tables(part) if dossier.subjects.owns_page else ():
        if not (table.lines and any(_heads_close(dossier, part, one) for one in table.header)):
            continue
        reader = dossier.page.read_table(part, table)
        for claim in (claim for line in table.lines[:_MOST_ROWS] for claim in reader.claims(line)):
            place = dossier.placing.place(claim) if claim.period and claim.period.ends else None
            is_told = claim.stance in (Stance.REPORTED, Stance.UNSTATED)
            is_late = place is not None and place.is_sure and place.offset >= 0
            if is_late and is_told and "balance" in read_label(claim.label, part.vocabulary).cues:
                yield claim.offset, claim.quote


def _heads_close(dossier: Dossier, part: Part, header: str) -> bool:
    day = read_label(header, part.vocabulary).date
    return bool(day and day.year and dossier.quarters.place_of_end(day).offset >= 0)


detector = Detector(NAME, "1", find)
