"""A capture as the detectors see it, whatever the case."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import cache, cached_property
from urllib.parse import unquote

from ahocorasick_rs import BytesAhoCorasick

from audit.reading.language import language_of
from audit.reading.prose import Prose
from audit.reading.rows import find_tables, may_be_row
from audit.reading.sentence import Sentence
from audit.reading.stamps import Stamp, dateline_stamps, metadata_stamps, url_stamps
from audit.reading.table import Line, Table
from audit.reading.tables import TableReader
from audit.reading.text import Part
from audit.reading.vocabulary import LANGUAGES, Cue, Vocabulary, cues, finder, vocabulary
from snapshot.captures import Capture
from snapshot.companies import CompanyIndex, Mention

# Cues rare enough to be worth finding across a whole page.
_LANDMARKS = cues(
    "published", "next_report", "last_report", "last_period", "update", "out", "preliminary"
)
_GLUED = cues("next_report", "last_report")  # quote pages: "8.50Earnings DateOct 27"
_SHORT = 1000
_YEAR = re.compile(r"20[0-4]\d")
_HOST = re.compile(r"^[a-z+]{0,12}:?//[^/]*", re.IGNORECASE)


@cache
def _landmark_finder(words: Vocabulary) -> tuple[BytesAhoCorasick, list[frozenset[Cue]]]:
    phrases = {p: named & _LANDMARKS for p, named in words.phrases.items() if named & _LANDMARKS}
    return finder(
        [phrase if named & _GLUED else f" {phrase} " for phrase, named in phrases.items()]
    ), list(phrases.values())


class Page:
    """Everything is worked out on first use, so a page that concerns no case costs little."""

    def __init__(self, capture: Capture) -> None:
        self.capture = capture
        self.language = language_of(
            capture.text if len(capture.text) > 200 else f"{capture.title}\n{capture.text}"
        )
        self.vocabulary = vocabulary(self.language if self.language in LANGUAGES else "en")
        self.title = Part("title", capture.title, self.vocabulary)
        self.text = Part("text", capture.text, self.vocabulary)
        self.surroundings = Part("surroundings", capture.surroundings, self.vocabulary)
        self.url = Part("url", unquote(_HOST.sub("", capture.url)), self.vocabulary)
        every = (self.title, self.text, self.surroundings, self.url)
        self.parts = [part for part in every if part.text.strip()]
        self._names: set[str] = set()
        self._prose: dict[Sentence, Prose] = {}
        self._landmarks: dict[Part, dict[Cue, list[tuple[int, int]]]] = {}
        self._years: dict[Part, list[tuple[int, int]]] = {}
        self._table_starts: dict[Part, dict[Line, int]] = {}
        self._rows: dict[Part, list[Line]] = {}
        self._tables: dict[Part, list[Table]] = {}

    def mentions(
        self, index: CompanyIndex
    ) -> tuple[set[str], dict[str, dict[Part, list[Mention]]]]:
        """The cases surely named, and for each case the places that may name it."""
        named: set[str] = set()
        places: dict[str, dict[Part, list[Mention]]] = defaultdict(dict)
        for part in self.parts:
            sure, found = index.mentions(part.text, part.folded, any_case=part is self.url)
            named |= sure
            for case_id, mentions in found.items():
                places[case_id][part] = mentions
        named = {case_id for case_id in named if not self._is_common_noun(places[case_id])}
        for part, mentions in (item for case_id in named for item in places[case_id].items()):
            part.name_letters.update(*(range(*mention) for mention in mentions))
            self._names.update(part.folded[start:end] for start, end in mentions)
        return named, places

    def _is_common_noun(self, mentions: dict[Part, list[Mention]]) -> bool:
        """Whether a name in the title or URL is a word that the text only writes in lower case."""
        if self.text in mentions or self.surroundings in mentions:
            return False
        names = {
            part.words[start:end] for part, places in mentions.items() for start, end in places
        }
        return all(f" {name} " in f" {self.text.words}" for name in names)

    def tables(self, part: Part) -> list[Table]:
        if part not in self._tables:
            self._tables[part] = (
                list(find_tables(part)) if part in (self.text, self.surroundings) else []
            )
        return self._tables[part]

    def read_table(self, part: Part, table: Table) -> TableReader:
        return TableReader(part, table, self.title.folded, self._names_with_cues)

    @cached_property
    def _names_with_cues(self) -> list[str]:
        names = (name for name in self._names if self.vocabulary.marks(name.lower()))
        return sorted((name for name in names if " " in name), key=lambda one: (-len(one), one))

    def table_start(self, part: Part, row: Line) -> int:
        if part not in self._table_starts:
            tables = self.tables(part)
            self._table_starts[part] = {line: one.start for one in tables for line in one.lines}
        return self._table_starts[part].get(row, row[0])

    def is_row(self, sentence: Sentence) -> bool:
        """Whether its numbers belong to columns, and so are not to be read as prose."""
        part = sentence.part
        if not may_be_row(sentence) or part.lower.endswith((':"', ': "'), 0, sentence.start):
            return False
        if part not in self._rows:
            tables = [
                table for table in self.tables(part) if any(table.header) or table.separator == ":"
            ]
            self._rows[part] = [line for table in tables for line in table.lines]
            self._rows[part].sort()
        index = bisect_left(self._rows[part], (sentence.start + len(sentence.lower), 0))
        return index > 0 and self._rows[part][index - 1][1] > sentence.start

    def read(self, sentence: Sentence) -> Prose:
        if sentence not in self._prose:
            self._prose[sentence] = Prose(sentence)
        return self._prose[sentence]

    def landmarks(self, part: Part, cue: Cue) -> list[tuple[int, int]]:
        """Where a part has one of the rare cues."""
        if part not in self._landmarks:
            automaton, named = _landmark_finder(self.vocabulary)
            found = self._landmarks[part] = defaultdict(list)
            for index, start, end in automaton.find_matches_as_indexes(part.padded, True):
                for name in named[index]:
                    found[name].append(
                        (start - 1, end - 1) if named[index] & _GLUED else (start, end - 2)
                    )
        return self._landmarks[part].get(cue, [])

    def years(self, part: Part) -> list[tuple[int, int]]:
        """Each year that a part mentions, with its offset."""
        if part not in self._years:
            words = part.words
            self._years[part] = [
                (int(match[0]), match.start())
                for match in _YEAR.finditer(words)
                if not words[match.start() - 1 : match.start()].isdigit()
                and not words[match.end() : match.end() + 1].isdigit()
            ]
        return self._years[part]

    @cached_property
    def stamps(self) -> list[Stamp]:
        return [*metadata_stamps(self.capture), *url_stamps(self.capture.url), *self._datelines()]

    @cached_property
    def written_on(self) -> date | None:
        """The day of the article by its own account: the dateline first, metadata last."""
        stamps = [
            stamp
            for stamp in self.stamps
            if not stamp.is_revision and stamp.where != "surroundings"
        ]
        for source in ("dateline", "url", "metadata"):
            for stamp in stamps:
                if stamp.source == source:
                    return stamp.day
        return None

    @property
    def is_dated_by_metadata(self) -> bool:
        """Whether its date rests on metadata alone, which often outlives the text it was for."""
        return self.written_on is not None and all(
            stamp.source == "metadata" for stamp in self.stamps if stamp.day == self.written_on
        )

    @property
    def is_short(self) -> bool:
        return len(self.text.text) < _SHORT

    @property
    def is_readable(self) -> bool:
        return self.language in LANGUAGES

    @property
    def is_in_other_script(self) -> bool:
        return not self.is_readable and self.text.folded.count(
            "^", 0, 1000
        ) > self.text.folded.count("e", 0, 1000)

    def _datelines(self) -> Iterator[Stamp]:
        for part in (self.text, self.surroundings):
            if part.text and self.years(part):
                labelled = [
                    at
                    for at, _ in self.landmarks(part, "published")
                    if _YEAR.search(part.words, at, at + 70) and _may_open_label(part, at)
                ]
                yield from dateline_stamps(part, labelled)


def _may_open_label(part: Part, at: int) -> bool:
    return part.text[at].isupper() or not part.words[max(0, at - 2) : at].strip()
