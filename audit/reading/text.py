"""One part of a page, cut into sentences that are read only when asked for."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property

from audit.reading.sentence import LONGEST_HEADING, Sentence
from audit.reading.vocabulary import Vocabulary
from snapshot.folding import fold, only_words

_LONGEST_SENTENCE = 900  # text without stops is read in pieces of this size
_STOP = re.compile(
    r"""[.!?\n](?:(?<=\n)\s*|["')]? +(?=["$]?[A-Z\d])|(?<=[a-z]{3}\.)(?=[A-Z][a-z]))"""
)
_ABBREVIATION = re.compile(
    r"(?<!/)\b(?:[A-Z]|inc|corp|co|cos|ltd|no|vs|est|adj|approx|mr|mrs|ms|dr|st|jr|calif|mio|mrd"
    r"|mill|ca"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|okt|nov|dec|dez|[ap]\.m)$",
    re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"\n\d\d?$")
_DECIMAL_IN_SLUG = re.compile(
    r"(?<=\d)-(?=\d\d?-?(?:[mb]illion|[mb]n?\b|eps|per-share))|(?<=(?:eps| of|-of)-\d)-(?=\d\d\b)"
)
_ORDINAL = re.compile(r"(?<![\w.,$])\d\d?$")  # German writes "am 12. August", "im 2. Quartal"
_UNFINISHED_LINE = re.compile(r" (?:of|the|to|and|or|was|were|for|an?|in|from|with|its|per) ?$")
# A card sets each label on one line and its value on the next.
_LABEL_LINE = re.compile(r"\n[A-Za-z][A-Za-z ().:/-]{1,38}$")
_VALUE_LINE = re.compile(r"[-+$(]{0,3}\d[^\n]{0,20}(?:\n|$)")
_SUBHEAD = re.compile(r"(?:[A-Z][A-Z'.,&-]+ ){2,12}(?=[A-Z]c?[A-Z]?[a-z])")  # run in, in capitals
_INVISIBLE = re.compile("[\u00ad\u200b-\u200d\u2060\ufeff]")


class Part:
    """The text, title, URL or surroundings of a page. All its forms share their offsets."""

    def __init__(self, where: str, text: str, words: Vocabulary) -> None:
        self.where = where
        self.text = text if text.isascii() else _INVISIBLE.sub("", text)
        self.folded = fold(self.text)
        if where == "url":
            self.folded = re.sub(r"[-_+]", " ", _DECIMAL_IN_SLUG.sub(".", self.folded))
        self.vocabulary = words
        self._sentences: dict[int, Sentence] = {}

    @cached_property
    def lower(self) -> str:
        return self.folded.lower()

    @cached_property
    def words(self) -> str:
        return only_words(self.lower)

    @cached_property
    def padded(self) -> str:
        """``words`` between two spaces, so that a search for whole words finds the outer ones."""
        return f" {self.words} "

    def is_in_short_line(self, offset: int) -> bool:
        start = self.lower.rfind("\n", max(0, offset - LONGEST_HEADING), offset)
        return start >= 0 and "\n" in self.lower[offset : start + LONGEST_HEADING] + "\n" * (
            len(self.lower) <= start + LONGEST_HEADING
        )

    @cached_property
    def _starts(self) -> list[int]:
        starts = [0]
        ends = [stop.end() for stop in _STOP.finditer(self.folded) if self._is_stop(stop)]
        subheads = (_SUBHEAD.match(self.folded, end) for end in ends)
        ends = sorted(ends + [subhead.end() for subhead in subheads if subhead])
        for end in (*ends, len(self.folded)):
            while end - starts[-1] > _LONGEST_SENTENCE:
                limit = starts[-1] + _LONGEST_SENTENCE
                starts.append(self.folded.rfind(" ", limit - 100, limit) + 1 or limit)
            if end > starts[-1]:
                starts.append(end)
        return starts

    def _is_stop(self, stop: re.Match[str]) -> bool:
        text, at = self.folded, stop.start()
        if text[at] == "\n":
            if _VALUE_LINE.match(text, stop.end()) and _LABEL_LINE.search(
                text[max(0, at - 42) : at]
            ):
                return False
            continues = text[stop.end() : stop.end() + 2].islower() and text[at + 1] != "\n"
            is_wrapped = continues and text[stop.end()].isalpha() and text[at - 1 : at] not in ".|"
            is_unfinished = stop.end() == at + 1 and _UNFINISHED_LINE.search(
                text, max(0, at - 7), at
            )
            return not (is_wrapped or is_unfinished)
        if text[at] != ".":
            return True
        if _LIST_NUMBER.search(text, max(0, at - 3), at):
            return False
        if self.vocabulary.language == "de" and _ORDINAL.search(text, max(0, at - 3), at):
            return False
        return not _ABBREVIATION.search(text, max(0, at - 6), at)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def sentence(self, index: int) -> Sentence:
        if index not in self._sentences:
            self._sentences[index] = Sentence(self, index, *self._starts[index : index + 2])
        return self._sentences[index]

    def index_at(self, offset: int) -> int:
        return min(bisect_right(self._starts, offset), len(self)) - 1

    def sentences_at(self, offsets: Iterable[int]) -> Iterator[Sentence]:
        """The sentences that hold the offsets, each once, in order."""
        return map(self.sentence, sorted({self.index_at(offset) for offset in offsets}))

    def opening(self, characters: int) -> Iterator[Sentence]:
        """The sentences that begin within the first characters."""
        return map(self.sentence, range(self.index_at(characters) + 1))
