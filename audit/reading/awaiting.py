"""Whether a page says that the case's report is still to come."""

import re
from datetime import timedelta
from functools import cache

from ahocorasick_rs import BytesAhoCorasick

from audit.reading.clauses import is_time_of_day
from audit.reading.dates import WrittenDate
from audit.reading.page import Page
from audit.reading.quarters import Quarters
from audit.reading.sentence import Sentence
from audit.reading.statements import OTHER_NEWS
from audit.reading.subjects import Subjects
from audit.reading.text import Part
from audit.reading.vocabulary import FORECASTS, PAST, Vocabulary, cues, finder

_HEAD = 1500
_EARLIEST, _LATEST = timedelta(days=7), timedelta(days=45)  # around the cutoff
_REPORT = cues("results", "headline", "occasion")
_AHEAD = cues("expect", "schedule")
_INTO_REPORT = re.compile(
    r"\b(?:into|ahead of) (?:(?!after |last |analyst|prior)[\w'-]+ ){0,4}"
    r"(?:release|report|earnings|results|print)\b(?! (?:est|exp|fore|guid|per|of))"
)


def announces_report(sentence: Sentence) -> bool:
    """ "Acme reports on Thursday", "results are due next week", "we like it into earnings"."""
    if _gives_figure(sentence):
        return False
    text = sentence.lower
    if "awaiting" in sentence.cues or (
        ("into " in text or "ahead of " in text) and _INTO_REPORT.search(text)
    ):
        return True
    other_news = OTHER_NEWS.search(sentence.lower) if sentence.is_heading else None
    for mark in sentence.find(cues("schedule"), 0, other_news.start() if other_news else len(text)):
        if sentence.lower.endswith(("host", "hold", "discuss", "present"), 0, mark.end):
            continue  # a call follows the report too
        is_of_report = sentence.lower.endswith("report", 0, mark.end) or sentence.find(
            _REPORT, mark.start - 30, mark.end + 45
        )
        if is_of_report and not is_time_of_day(sentence, mark):
            return not sentence.has(cues("event", "next_report")) and not sentence.find(
                PAST, mark.end
            )
    verbs = sentence.find(cues("headline"))
    if not verbs or sentence.has(PAST | cues("beat", "outcome")) or sentence.part.where != "text":
        return False
    names_day = any(written.start > verbs[0].start for written in sentence.other_dates)
    later_words = sentence.words[verbs[0].end :].split()
    return (
        names_day
        or "soon" in sentence.cues
        or not sentence.part.vocabulary.weekdays.keys().isdisjoint(later_words)
    )


def _gives_figure(sentence: Sentence) -> bool:
    """ "Acme reports EPS of $0.47 on Wednesday"."""
    return "headline" in sentence.cues and any(
        sentence.find(cues("headline"), 0, amount.start)
        and not sentence.find(FORECASTS | cues("schedule", "when"), 0, amount.start)
        and not sentence.find(cues("estimate"), amount.end, amount.end + 16)
        for amount in sentence.amounts
        if amount.unit in ("money", "cents")
    )


def awaiting_sentence(page: Page, quarters: Quarters, subjects: Subjects) -> Sentence | None:
    """The first sentence at the head of a page that looks ahead to the case's report."""
    for sentence in page.text.sentences_at(_hints(page.text)):
        is_announced = announces_report(sentence)
        if not (is_announced or sentence.has(_AHEAD)):
            continue
        days = sentence.other_dates
        near = [written for written in days if _is_near_cutoff(written, quarters)]
        if not (is_announced or _awaits_day(sentence, near, quarters)):
            continue
        places = [quarters.place(period) for period in sentence.periods if period.quarters == 1]
        is_target = not places or any(place.may_be_target or place.is_doubtful for place in places)
        is_of_year = not places and (" year" in sentence.words or "next_quarter" in sentence.cues)
        if is_target and not is_of_year and (near or not days) and subjects.takes_part_in(sentence):
            return sentence
    return None


@cache
def _hint_finder(words: Vocabulary) -> BytesAhoCorasick:
    hints = _AHEAD | cues("awaiting", "headline")
    phrases = (phrase for phrase, named in words.phrases.items() if named & hints)
    return finder(f" {phrase} " for phrase in (*phrases, "into", "ahead of"))


def _hints(text: Part) -> list[int]:
    """Where a sentence at the head may look ahead. Quick, and too generous."""
    head = text.padded[: text.end_at(_HEAD) + 2]
    return [at for _, at, _ in _hint_finder(text.vocabulary).find_matches_as_indexes(head, True)]


def _is_near_cutoff(written: WrittenDate, quarters: Quarters) -> bool:
    cutoff = quarters.cutoff_day
    return cutoff - _EARLIEST <= written.nearest(cutoff) <= cutoff + _LATEST


def _awaits_day(sentence: Sentence, days: list[WrittenDate], quarters: Quarters) -> bool:
    """ "We'll see on July 22", where that is the day of the report."""
    return "event" not in sentence.cues and any(
        written.nearest(quarters.cutoff_day) == quarters.report_date
        and sentence.find(_AHEAD, written.start - 45, written.start)
        for written in days
    )
