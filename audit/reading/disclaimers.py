"""A short page that says its results are not real: estimates standing in, or a blank form."""

import re
from functools import cache

from ahocorasick_rs import BytesAhoCorasick

from audit.reading.names import Subject
from audit.reading.page import Page
from audit.reading.quarters import Quarters
from audit.reading.subjects import Subjects
from audit.reading.vocabulary import TOPICS, cues, expand, finder, word_file

_LONGEST = 3000
_BLANK = re.compile(r"\[x[x.,]+\]|\$x[x.,]|\{\{?[a-z_ ]{3,30}\}|\btk\b|: _{4}")
_OF_RESULTS = TOPICS | cues("reported", "estimate", "shares")
_FEWEST_BLANKS = 2


@cache
def _finder() -> BytesAhoCorasick:
    return finder(f" {phrase} " for phrase in expand(word_file("en")["frames"]["unreported"]))


def disclaims_results(page: Page, quarters: Quarters, subjects: Subjects) -> bool:
    text = page.text
    if len(text.text) > _LONGEST:
        return False
    blanks = (text.sentence_at(blank.start()) for blank in _BLANK.finditer(text.lower))
    if sum(sentence.has(_OF_RESULTS) for sentence in blanks) >= _FEWEST_BLANKS:
        return True
    found = _finder().find_matches_as_indexes(text.padded)
    for sentence in text.sentences_at(at for _, at, _ in found):
        places = [quarters.place(period) for period in sentence.periods]
        subject = subjects.named_at(sentence, len(sentence.lower))
        is_of_others = subject is Subject.OTHER or "rival" in sentence.cues
        if not is_of_others and all(place.may_be_target or place.is_doubtful for place in places):
            return True
    return False
