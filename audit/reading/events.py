"""Dates that a page tells of as past."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache

from ahocorasick_rs import BytesAhoCorasick

from audit.reading.dates import WrittenDate
from audit.reading.page import Page
from audit.reading.sentence import Sentence
from audit.reading.stance import Stance
from audit.reading.text import Part
from audit.reading.vocabulary import FORECASTS, PAST, Vocabulary, any_of, cues, finder, word_file

_AHEAD = cues("expect", "hedge", "schedule", "awaiting", "due", "next_report")
_PAST = PAST | cues("beat")
_TURNS_TO_PLAN = re.compile(
    r"^ (?:to|for)\b(?! (?:their|his|her|work|good|negative|positive|stable)\b)"
    r"(?!.{0,24} (?:minutes|hours|days) on )|, and |; | and reports "
    r"|\b(?:is|are|that|takes|starts|begins|runs|opens|ends|comes?|goes|closes|lapses?)\b"
)
_HEADLINE_VERB = re.compile(rf"\b{any_of(word_file('en')['names']['headline_verbs'].split())}\b")
# A past form that tells no time: "is mailed", "the proposed merger", "Unredeemed bonuses".
_PARTICIPLE = re.compile(
    r"(?:^|\b(?:is|are|be|being|gets?|the|an?|any|all|its|our|your|their|of|for|in|with)(?: \w+ly"
    r"| also| then| now)? )[\w-]+$|\b(?:ended|followed|previously \w+)$"
    r"|\((?:un)?confirmed$"
)
_PRESENT = re.compile(r"\b(?:is|are|be|goes|go|opens?|closes?|starts?|begins?|presents|meets)\b")
_NEW_THOUGHT = re.compile(r",? that |, [a-z]+ing ")  # after a date: "that it would", ", seeking"
_RELATIVE = re.compile(r"[a-z] (?:that|which|who) ")  # "..., over packs that can overheat"
_CLOSING_PRICE = re.compile(
    r"(?:(?:closing|reported sale) (?:share |stock )?price(?: of [^,;]{1,40})?|close of \$\S+) on $"
)
_PRICE_IS_KNOWN = re.compile(r"premium|% above|(?:price|close) of \$\d")
_TIMETABLE = re.compile(r"\b(?:schedule|timetable|roadmap|key dates)\b")
_FOR_WEEKDAY = re.compile(r" (?:for|to) [a-z]+day,? $")
_MATURITY = re.compile(r" (?:in )?(?:[a-z]{3,9} )?20\d\d on ")
_RAN_OUT = re.compile(r"(?<! be)(?<! have) (?:passed|expired|lapsed) (?:on|at) ")
_VERB_REACH = 110
_TO_ITS_DATE = 24  # from "through"
_SPEECH, _SPEECH_REACH = ("said", "wrote", "added"), 36  # further on, the date is of what was said
_ANNOUNCED = (*_SPEECH, "announced", "approved", "confirmed", "ordered", "booked")
_MONTHS_AHEAD = 5
_TELLS_WHEN = re.compile(
    r"(?:^|(?:\b(?:on|in|of|am|le|el|il|op|em|den|from|since|held|last|took effect)|[a-z]{3}ed"
    r"|between [a-z]{3,9}\.? \d\d? and)"
    r"|[,(:]|\b(?:at|after|during) (?=the|its|their)) ?"
    r"(?:the |its |their |early |late |mid-|[a-z]+day,? )?$"
)


@cache
def _month_finder(words: Vocabulary, first: int) -> BytesAhoCorasick:
    """The rest of the year, and the first months of the next if they are near."""
    passed = range(first + _MONTHS_AHEAD - 12, first)
    months = [word for word, n in words.months.items() if n not in passed]
    return finder([f" {word} " for word in months])


def later_date_offsets(page: Page, part: Part, after: date, without_year: bool) -> Iterator[int]:
    """Where a later date may stand."""
    words = part.words
    years = page.years(part)
    for year, at in years:
        is_in_date = (
            words[max(0, at - 3) : at].strip().isdigit() or words[at + 5 : at + 7].isdigit()
        )
        if (
            year > after.year
            and (is_in_date or words[max(0, at - 12) : at].split()[-1:] in _months(part.vocabulary))
        ) or (
            (year == after.year and is_in_date and part.lower[at - 1 : at] in ("/", ".", "-"))
            or (year == after.year and part.lower[at + 4 : at + 5] == "-")
        ):
            yield at
    if without_year or any(year == after.year for year, _ in years):
        automaton = _month_finder(part.vocabulary, after.month)
        for _, start, end in automaton.find_matches_as_indexes(part.padded, True):
            if any(map(str.isdigit, words[max(0, start - 7) : end + 2])):
                yield start


@cache
def _months(words: Vocabulary) -> list[list[str]]:
    return [[word] for word in words.months]


def past_dates(
    page: Page, after: date, without_year: bool
) -> Iterator[tuple[Sentence, WrittenDate]]:
    """Dates that may lie after a day, each in a clause in the past tense."""
    for part in (page.title, page.text, page.surroundings):
        for sentence in (
            part.sentences_at(later_date_offsets(page, part, after, without_year))
            if part.text
            else ()
        ):
            for written in sentence.dates:
                if (written.year or 9999) >= after.year and (
                    _is_past(page, sentence, written) or is_dated_headline(sentence, written)
                ):
                    yield sentence, written


def _is_past(page: Page, sentence: Sentence, written: WrittenDate) -> bool:
    text, start = sentence.lower, written.start
    if "|" in text or any(period.start <= start < period.end for period in sentence.periods):
        return False
    if not _TELLS_WHEN.search(text, max(0, start - 28), start) or _is_planned(sentence, written):
        return False
    if _is_in_timetable(page, sentence, written):
        return False
    verbs = [
        end
        for end in (*(m.end for m in sentence.find(_PAST)), *sentence.regular_past_forms())
        if not _PARTICIPLE.search(text, max(0, end - 32), end)
    ]
    if text.endswith(" that on ", 0, start):  # "said that on May 3 the board met"
        return any(end > start for end in verbs) and not sentence.has(_AHEAD)
    if _CLOSING_PRICE.search(text, max(0, start - 70), start):
        is_quoted = sentence.has(PAST) or _PRICE_IS_KNOWN.search(text) is not None
        return is_quoted and not sentence.has(_AHEAD)
    if before := [end for end in verbs if end <= start]:
        between = text[max(before) : start]
        if (
            len(between)
            > (_SPEECH_REACH if text.endswith(_SPEECH, 0, max(before)) else _VERB_REACH)
            or _TURNS_TO_PLAN.search(between)
            or (" between " in between and text.endswith(_ANNOUNCED, 0, max(before)))
            or (sentence.find(FORECASTS, max(before), start) and not between.endswith(" on "))
        ):
            return False
    elif not verbs or start > 40 or sentence.is_heading or _plans(sentence, start, min(verbs)):
        return False
    return page.read(sentence).stances.at(start) is not Stance.NEGATED


def _plans(sentence: Sentence, day: int, verb_end: int) -> bool:
    """Whether a word of the future bears on an opening day, unlike in "On May 3 it shut until"."""
    has_object = sentence.lower.startswith((" that ", " to "), verb_end)
    is_fronted = sentence.lower.endswith(("on ", "in "), 0, day)
    if is_fronted and (has_object or "expect" not in sentence.cues):
        return bool(sentence.find(_AHEAD | cues("when"), 0, verb_end))
    return sentence.has(_AHEAD)


def _is_in_timetable(page: Page, sentence: Sentence, written: WrittenDate) -> bool:
    """ "May 9: accounts converted" tells no time where it or its neighbours lie ahead."""
    text = sentence.lower
    if not (text.startswith(":", written.end) or text.endswith(": ", 0, written.start)):
        return False
    return bool(_TIMETABLE.search(page.title.lower)) or any(
        (":" in one.lower or one.index < sentence.index)
        and one.dates
        and (one.has(_AHEAD) or _PRESENT.search(one.lower))
        for one in sentence.around(2)
    )


def _is_planned(sentence: Sentence, written: WrittenDate) -> bool:
    if ahead := sentence.find(cues("expect", "schedule"), written.end, written.end + 25):
        return not _NEW_THOUGHT.match(sentence.lower, written.end) and not _RELATIVE.search(
            sentence.lower, written.end, ahead[0].start
        )
    if _FOR_WEEKDAY.search(sentence.lower, max(0, written.start - 16), written.start):
        return True
    for mark in sentence.find(_AHEAD, 0, written.start):
        rest = sentence.lower[mark.end : written.start]
        is_of_place = sentence.lower.endswith("through", 0, mark.end) and (
            len(rest) > _TO_ITS_DATE or " on " in rest
        )
        is_maturity = "due" in mark.cues and _MATURITY.match(rest)
        if not (is_of_place or is_maturity or _RAN_OUT.search(rest)):
            return True
    return False


def is_dated_headline(sentence: Sentence, written: WrittenDate) -> bool:
    """Whether it is an item in a list of news: "Acme buys Bolt - Sep 14, 2026"."""
    is_at_edge = written.start <= 3 or written.end >= len(sentence.lower) - 3
    if not (written.year and written.day and is_at_edge and sentence.is_heading):
        return False
    if sentence.lower.startswith("|"):
        return False
    if re.search(r"\b(?:on|for|by|to|until|from) $", sentence.lower[: written.start]):
        return False
    near = (sentence, *(line for line in sentence.earlier(4) if not line.dates))
    return not any(line.has(_AHEAD | cues("event", "soon")) for line in near) and bool(
        _HEADLINE_VERB.search(sentence.lower)
    )
