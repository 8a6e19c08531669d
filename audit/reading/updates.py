"""Text that was added to an article later, and says so."""

import re

from audit.reading.page import Page
from audit.reading.sentence import Sentence
from audit.reading.text import Part
from audit.reading.vocabulary import cues

# A word or two in brackets is a transcript's note: "[Operator Instructions]".
_LIVE_ENTRY = re.compile(
    r"\W{0,3}\d\d?:\d\d ?[ap]\.?m\b[^:]{0,16}:|\[[a-z]+(?::| (?![^\]]{0,20}\]))"
)
_NAMED_HAVE_REPORTED = re.compile(r" [A-Z][\w.]{0,30} have (?:now|since|just) reported")
_LABEL = re.compile(r"[^:.]{1,32}:")
_ANY_UPDATE = cues("out", "update", "update_label")
_SENTENCES_OF_AN_UPDATE = 3


def opens_update(sentence: Sentence) -> bool:
    """By "Update", "The numbers are out", a live blog's time, brackets or a struck-out figure."""
    if sentence.has(_ANY_UPDATE):
        if "out" in sentence.cues or sentence.find(cues("update"), 0, 12):
            return True
        label = _LABEL.match(sentence.lower)
        if label and sentence.find(cues("update_label"), 0, label.end()):
            return True
    if " have " in sentence.lower and _NAMED_HAVE_REPORTED.search(sentence.folded):
        return True
    return bool(_LIVE_ENTRY.match(sentence.lower)) or "~~" in sentence.quote


def update_offsets(page: Page, part: Part) -> list[int]:
    """Where an update may begin. Quick, and too generous."""
    return [at for cue in ("update", "out") for at, _ in page.landmarks(part, cue)]


def is_update(sentence: Sentence) -> bool:
    return any(map(opens_update, (sentence, *sentence.earlier(_SENTENCES_OF_AN_UPDATE - 1))))
