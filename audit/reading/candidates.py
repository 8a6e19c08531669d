"""Which sentences and rows are worth reading for a case. Reading them all would be far too slow."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache

from ahocorasick_rs import AhoCorasick

from audit.reading.claim import Claim
from audit.reading.matching import Figures
from audit.reading.page import Page
from audit.reading.quarters import Quarters
from audit.reading.rows import Table
from audit.reading.sentence import Sentence
from audit.reading.tables import TableReader, read_label
from audit.reading.text import Part
from audit.reading.vocabulary import METRICS, TOPICS, VERBS, Vocabulary, cues
from snapshot.companies import Mention

_OPENING = 600
_TELLING = (
    TOPICS
    | VERBS
    | cues(
        "outcome",
        "call",
        "welcome",
        "out",
        "per_share",
        "occasion",
        "verdict",
        "update",
        "adjusted",
    )
)
_ROWS_OF_A_TABLE = 12  # that name a metric; a statement's headline figures come first
_LATER_YEARS = 3


@cache
def _period_finder(words: Vocabulary, quarter: int, end_month: int, year: int) -> AhoCorasick:
    """Finds words that may name the target quarter, or a later one together with its year."""
    ordinals = [word for word, number in words.ordinals.items() if number == quarter]
    ordinals += [f"{quarter}{ending}" for ending in ("", " ", "e", "o", "er")]
    nouns = [*words.calendar_words("quarter"), "fiscal"]
    needles = {f" {ordinal} {noun}" for ordinal in ordinals for noun in nouns}
    needles |= {f" {letter}{quarter}" for letter in ("q", "fq", "t", "k")}
    needles |= {f" {quarter}{letter}" for letter in "qt"}
    needles |= {
        f" {word} "
        for word, n in words.months.items()
        if (n - end_month) % 12 in (0, 1, 2) and word != "may"
    }
    needles |= {
        f" {half}" for half in (*words.calendar_words("half"), "h1", "six months", "nine months")
    }
    for later in range(year, year + _LATER_YEARS):
        needles |= {
            f"{later} ",
            *(f"{before}{later % 100} " for before in ("fy", "fy ", "q", "  ")),
        }
    return AhoCorasick(sorted(needles))


class Candidates:
    def __init__(self, page: Page, quarters: Quarters, figures: Figures) -> None:
        self._page, self._quarters, self._figures = page, quarters, figures

    def claims(self, part: Part, mentions: list[Mention], owns_page: bool) -> Iterator[Claim]:
        """On a page about others, only what stands near the company's name is read."""
        numbers = self._figures.offsets_in(part)
        quarters = self._quarters
        year = min(quarters.label[0], quarters.end.year)
        finder = _period_finder(part.vocabulary, quarters.label[1], quarters.end.month, year)
        periods = [end - 2 for _, _, end in finder.find_matches_as_indexes(f" {part.words} ", True)]
        names = [mention.start for mention in mentions]
        in_tables: set[int] = set()
        for table in self._page.tables(part):
            yield from self._table_claims(part, table, numbers, periods)
            if table.header or table.separator == ":":
                in_tables.update(
                    index
                    for line in table.lines
                    for index in range(part.index_at(line[0]), part.index_at(line[1] - 1) + 1)
                )
        marked = [at for cue in ("update", "out") for at, _ in self._page.landmarks(part, cue)]
        indexes = {part.index_at(at) for at in (*numbers, *names, *marked)}
        indexes |= {
            part.index_at(at) + step
            for at in (*marked, *(() if owns_page else names))
            for step in (1, 2)
        }
        if owns_page:
            indexes |= {*map(part.index_at, periods), *range(part.index_at(_OPENING) + 1)}
        for index in sorted(indexes):
            if 0 <= index < len(part):
                yield from self._prose_claims(part.sentence(index), index in in_tables)

    def _prose_claims(self, sentence: Sentence, is_row: bool) -> Iterator[Claim]:
        if sentence.has(_TELLING) or (sentence.has(cues("estimate")) and sentence.periods):
            prose = self._page.read(sentence)
            if not is_row:
                yield from prose.figures
            yield from prose.statements

    def _table_claims(
        self, part: Part, table: Table, numbers: list[int], periods: list[int]
    ) -> Iterator[Claim]:
        if not table.lines:
            return
        is_headed = _any_between(periods, table.start - 100, table.lines[0][0])
        reader = TableReader(part, table, self._page.title.folded)
        room = _ROWS_OF_A_TABLE if is_headed else 0
        for line in table.lines:
            is_glued = not table.separator and len(table.lines) <= _ROWS_OF_A_TABLE
            is_wanted = is_glued or _any_between(numbers, *line) or _any_between(periods, *line)
            if not is_wanted and room and _names_metric(part, line):
                is_wanted, room = True, room - 1
            if is_wanted:
                yield from reader.claims(line)


def _any_between(offsets: list[int], start: int, end: int) -> bool:
    return bisect_left(offsets, start) < bisect_left(offsets, end)


def _names_metric(part: Part, line: tuple[int, int]) -> bool:
    label = re.split(r"[\d$]", part.folded[line[0] : min(line[1], line[0] + 100)])[0]
    return bool(read_label(label, part.vocabulary).cues & (METRICS | cues("reported", "surprise")))
