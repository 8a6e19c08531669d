"""What the company held or owed when the quarter closed, which comes out with its report."""

import re
from collections.abc import Iterator

from audit.detectors import Detector
from audit.findings import Finding, Severity, Verdict
from audit.reading.dossier import Dossier
from audit.reading.names import Subject
from audit.reading.sentence import Sentence
from audit.reading.stance import Stance
from audit.reading.subjects import tells_of_holder
from audit.reading.vocabulary import FORECASTS, cues

NAME = "closing-balance"
_BEFORE_YEAR = re.compile(r"\b(?:as of|at|on) (?:[a-z]{3,9}\.? \d\d?,?|\d\d? [a-z]{3,9}) $")
_REACH = 24
_NOT_FINAL = FORECASTS | cues("preliminary", "monthly", "negation")


def find(dossier: Dossier) -> Iterator[Finding]:
    page, dating = dossier.page, dossier.dating
    if dossier.is_settled:
        return
    for part in (page.text, page.surroundings):
        days = (
            at
            for year, at in page.years(part)
            if year >= dossier.quarters.end.year
            and _BEFORE_YEAR.search(part.lower, max(0, at - _REACH), at)
        )
        for sentence in part.sentences_at(days):
            if not _tells_balance(dossier, sentence):
                continue
            if dating.predates_report or dating.is_before_report or dossier.announces_early:
                return
            reason = (
                f"Gives a balance of {dossier.case.company} at the quarter's end or a later one's, "
                "unless that was made public early."
            )
            quote, at = sentence.quote, sentence.start
            yield Finding(NAME, Verdict.SUSPECT, Severity.HINT, quote, reason, part.where, at)


def _tells_balance(dossier: Dossier, sentence: Sentence) -> bool:
    quarters, subjects = dossier.quarters, dossier.subjects
    items = sentence.find(cues("balance"))
    if not items or sentence.has(_NOT_FINAL) or tells_of_holder(sentence):
        return False
    is_at_close = any(
        day.year and day.day and quarters.is_an_end(day) and quarters.place_of_end(day).offset >= 0
        for day in sentence.other_dates
    )
    if not (is_at_close and any(amount.unit == "money" for amount in sentence.amounts)):
        return False
    at = items[0].start
    subject = subjects.named_at(sentence, at) or subjects.in_context(sentence)
    return subject is Subject.OWN and dossier.page.read(sentence).stances.at(at) is Stance.REPORTED


detector = Detector(NAME, "1", find)
