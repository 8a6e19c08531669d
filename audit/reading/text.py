"""One part of a page, cut into sentences that are read only when asked for."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property

from audit.reading.sentence import Sentence
from audit.reading.vocabulary import Vocabulary
from snapshot.folding import fold, only_words

_LONGEST_SENTENCE = 900  # text without stops is read in pieces of this size
_ABBREVIATIONS = (
    "[a-z]",
    "co|no|vs|mr|ms|dr|st|jr|ca",
    r"inc|cos|ltd|est|adj|rev|mrs|mio|mrd|jan|feb|mar|apr|jun|jul|aug|sep|oct|okt|nov|dec|dez",
    "corp|mill|sept",
    "calif",
    "approx",
)
# Look-behinds have one width each. "10-Q." and "year's." end a sentence; a list's "1." does not.
_NONE_OF_THEM = "".join(rf"(?<!(?<![/'-])\b(?i:{words})\.)" for words in _ABBREVIATIONS)
_NO_ABBREVIATION = rf"(?:(?<=[a-z]{{7}}.)|{_NONE_OF_THEM})"  # a long word is the quicker test
_STOP = re.compile(
    rf"""[.!?\n](?:(?<=\n)(?P<line>\s*)|(?!\d){_NO_ABBREVIATION}(?<!\n\d\.)(?<!\n\d\d\.)"""
    r"(?!(?<=[ap]\.m\.) (?:[A-Z]{2}|Eastern|Central|Mountain|Pacific|New York|\w+day\b|\())"
    r"(?!(?<=\$\d\.) \d\d\b)"  # "$1. 14", split where markup was
    r"""(?:["')]? +(?=["$\[*]{0,2}[A-Z\d]|\([A-Z][a-z])|(?<=[a-z]{3}\.)(?=[A-Z][a-z])))"""
)
_DECIMAL_IN_SLUG = re.compile(
    r"(?<=\d)-(?=\d\d?-?(?:[mb]illion|[mb]n?\b|eps|(?:per|a)-share))"
    r"|(?<=(?:eps| of|-of)-\d)-(?=\d\d\b)"
    r"|(?<=\d)_(?=\d\d?[mb]?(?:-|$))"
)
_ORDINAL = re.compile(r"(?<![\w.,$])\d\d?\.$")  # German writes "am 12. August", "im 2. Quartal"
_UNFINISHED_LINE = re.compile(r" (?:of|the|to|and|or|was|were|for|an?|in|from|with|its|per) ?$")
# A card sets each label on one line and its value on the next.
_LABEL_LINE = re.compile(r"\n[A-Za-z][A-Za-z ().:/-]{1,38}$")
_VALUE_LINE = re.compile(r"[-+$(]{0,3}\d[^\n]{0,20}(?:\n|$)")
_SUBHEAD = re.compile(r"(?:[A-Z][A-Z'.,&-]+ ){2,12}(?=[A-Z]c?[A-Z]?[a-z])")  # run in, in capitals
_STRUCK_OUT = re.compile(r"(?<=[: ]~~)[^~\n]{1,40}~~(?= ?[-$(]{0,2}\d)")  # and replaced by a figure
_DOT_BETWEEN_FIGURES = re.compile(r" ~ (?<=\.\d\d ~ )(?=[^\d\n]{1,24}\d+\.\d)")
_PROSE_IN_JSON = re.compile(r'": ?"((?:[^" \n]{1,40}+ ){5}(?>[^"\\\n]|\\.)++)"')
_INVISIBLE = re.compile("[\u00ad\u200b-\u200d\u2060\ufeff]")


class Part:
    """The text, title, URL or surroundings of a page. All its forms share their offsets."""

    def __init__(self, where: str, text: str, words: Vocabulary) -> None:
        self.where = where
        self.text = text if text.isascii() else _INVISIBLE.sub("", text)
        # Search results join passages with an ellipsis.
        self.folded = fold(self.text.replace("... ", "...\n").replace("… ", ".\n"))
        if " · " in self.text or " • " in self.text:
            self.folded = _DOT_BETWEEN_FIGURES.sub(" | ", self.folded)
        if "~~" in self.text:
            self.folded = _STRUCK_OUT.sub(lambda struck: " " * len(struck[0]), self.folded)
        if where == "url":
            self.folded = re.sub(r"[-_+]", " ", _DECIMAL_IN_SLUG.sub(".", self.folded))
        self.vocabulary = words
        self.name_letters: set[int] = set()  # offsets within companies' names, which are no cues
        self._sentences: dict[int, Sentence] = {}

    @cached_property
    def lower(self) -> str:
        return self.folded.lower()

    @cached_property
    def words(self) -> str:
        return only_words(self.lower)

    @cached_property
    def padded(self) -> bytes:
        """``words`` between two spaces, so that a search for whole words finds the outer ones."""
        return f" {self.words} ".encode()

    def line_at(self, offset: int, longest: int) -> str | None:
        """The line that holds an offset, unless it is longer than that."""
        low = max(0, offset - longest - 1)
        start = max(low, self.lower.rfind("\n", low, offset) + 1)
        line = self.lower[start : start + longest + 1].partition("\n")[0]
        return line if len(line) <= longest else None

    @cached_property
    def _starts(self) -> list[int]:
        text, is_german = self.folded, self.vocabulary.language == "de"
        starts = [0]
        ends = [
            stop.end()
            for stop in _STOP.finditer(text)
            if not (stop.lastindex and _line_goes_on(text, *stop.span()))
            if not (is_german and _ORDINAL.search(text, max(0, stop.start() - 3), stop.start() + 1))
        ]
        ends += [subhead.end() for end in ends if (subhead := _SUBHEAD.match(text, end))]
        if '":' in text:
            ends += [at for value in _PROSE_IN_JSON.finditer(text) for at in value.span(1)]
        for end in (*sorted(ends), len(text)):
            while end - starts[-1] > _LONGEST_SENTENCE:
                limit = starts[-1] + _LONGEST_SENTENCE
                starts.append(text.rfind(" ", limit - 100, limit) + 1 or limit)
            if end > starts[-1]:
                starts.append(end)
        return starts

    def __len__(self) -> int:
        return len(self._starts) - 1

    def sentence(self, index: int) -> Sentence:
        if index not in self._sentences:
            self._sentences[index] = Sentence(self, index, *self._starts[index : index + 2])
        return self._sentences[index]

    def text_of(self, index: int) -> str:
        """A sentence's quote, without reading the sentence."""
        start, end = self._starts[index : index + 2]
        return self.text[start : start + len(self.lower[start:end].rstrip())]

    def index_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset, 0, len(self._starts) - 1) - 1

    def end_at(self, offset: int) -> int:
        """Where the sentence that holds an offset ends."""
        return self._starts[self.index_at(offset) + 1]

    def sentence_at(self, offset: int) -> Sentence:
        return self.sentence(self.index_at(offset))

    def sentences_at(self, offsets: Iterable[int]) -> Iterator[Sentence]:
        """The sentences that hold the offsets, each once, in order."""
        return map(self.sentence, sorted({self.index_at(offset) for offset in offsets}))

    def opening(self, characters: int) -> Iterator[Sentence]:
        """The sentences that begin within the first characters."""
        return map(self.sentence, range(self.index_at(characters) + 1))


def _line_goes_on(text: str, line_end: int, next_line: int) -> bool:
    """Whether a sentence runs over a line break."""
    if text[line_end - 1 : line_end] in ".|":
        return False
    if _VALUE_LINE.match(text, next_line) and _LABEL_LINE.search(
        text, max(0, line_end - 42), line_end
    ):
        return True
    opening = text[next_line : next_line + 2]
    if opening.islower() and opening[0].isalpha() and text[line_end + 1] != "\n":
        return True
    is_next = next_line == line_end + 1
    return is_next and bool(_UNFINISHED_LINE.search(text, max(0, line_end - 7), line_end))
