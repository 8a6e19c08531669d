"""Which sentences and rows are worth reading for a case. Reading them all would be far too slow."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick

from audit.reading.claim import Claim
from audit.reading.labels import read_label
from audit.reading.matching import Figures
from audit.reading.page import Page
from audit.reading.periods import SEASON_ENDS
from audit.reading.quarters import Quarters
from audit.reading.sentence import LONGEST_HEADING, Sentence
from audit.reading.subjects import Subjects
from audit.reading.table import Line, Table
from audit.reading.text import Part
from audit.reading.updates import update_offsets
from audit.reading.vocabulary import METRICS, TOPICS, VERBS, Vocabulary, cues, finder

_OPENING = 400
_SHORT_PAGE = 2000  # it is read whole
_TELLING = (
    TOPICS
    | VERBS
    | cues(
        "outcome",
        "call",
        "welcome",
        "filing",
        "out",
        "per_share",
        "occasion",
        "verdict",
        "update",
        "adjusted",
    )
)
_TOLD, _MEASURED = cues("reported", "past"), METRICS | cues("per_share")
_ROW_LABELS = METRICS | cues("reported", "surprise")
_ROWS_OF_A_TABLE = 12  # that name a metric; a statement's headline figures come first
_NAME_TO_PERIOD = 80
_LATER_YEARS = 3
_QUARTER_TO_YEAR = 26  # characters, as in "third quarter of fiscal year 2027"
_HEADLINE_FIGURES = re.compile(r"(?:per|a) (?:diluted )?share\b|(?:revenues?|sales)\b[^$]{0,50}\$")
_FIGURE_WORDS = finder(("per share", "a share", "per diluted", "a diluted", "revenue", "sales"))


class _Finder(NamedTuple):
    automaton: BytesAhoCorasick
    target_needles: int  # the first so many may name the target; the rest name any quarter


@cache
def _period_finder(words: Vocabulary, quarter: int, end_month: int) -> _Finder:
    nouns = words.calendar_words("quarter")
    ordinals = [word for word, number in words.ordinals.items() if number == quarter]
    ordinals += [f"{quarter}{ending}" for ending in ("", " ", "e", "o", "er")]
    target = {f" {ordinal} {noun}" for ordinal in ordinals for noun in (*nouns, "fiscal")}
    target |= {f" {letter}{quarter}" for letter in ("q", "fq", "t", "k")}
    target |= {f" {quarter}{letter}" for letter in "qt"}
    months = {word for word, n in words.months.items() if (n - end_month) % 12 <= 2}
    target |= {f" {month} " for month in months - {"may"}}
    target |= {
        f" {half}" for half in (*words.calendar_words("half"), "h1 ", "six months", "nine months")
    }
    seasons = (name for name, (n, _) in SEASON_ENDS.items() if (n - end_month + 2) % 12 <= 4)
    target |= {name for season in seasons for name in (f" {season} quarter", f" for the {season}")}
    target |= {" three months of ", *([" year end "] if quarter == 4 else [])}
    target |= {f"fiscal q{n}" for n in range(1, 5)} | {
        "fiscal first",
        "fiscal second",
        "fiscal third",
        "fiscal fourth",
    }
    any_quarter = {
        *nouns,
        " ended ",
        "full year",
        *(f"{a}{n}{b}" for n in range(1, 5) for a, b in (("q", ""), (" ", "q"))),
    }
    return _Finder(finder([*sorted(target), *sorted(any_quarter)]), len(target))


class Candidates:
    def __init__(
        self, page: Page, quarters: Quarters, figures: Figures, subjects: Subjects
    ) -> None:
        self._page, self._quarters, self._figures, self._subjects = (
            page,
            quarters,
            figures,
            subjects,
        )
        self._done: set[Sentence] = set()
        self._numbers: dict[Part, list[int]] = {}
        self._periods: dict[Part, list[int]] = {}

    def likeliest(self) -> Iterator[Claim]:
        """The head of the page, and the sentences where one of the answer's figures stands."""
        for part in self._page.parts:
            offsets = self.figure_offsets(part)
            sentences = (one for one in part.sentences_at(offsets) if self._figures.may_be_in(one))
            yield from self._read(sentences, with_figures=True)
            if self._subjects.owns_page and part.where != "surroundings":
                yield from self._read(part.opening(_OPENING), with_figures=True)

    def others(self, only_additions: bool) -> Iterator[Claim]:
        """On a page about others, only what stands near the company's name is read."""
        page, owns_page = self._page, self._subjects.owns_page
        for part in page.parts:
            yield from self._in_tables(part)
            updates = _with_following(part, update_offsets(page, part))
            yield from self._read(updates, with_figures=True)
            names = [mention.start for mention in self._subjects.mentions.get(part, ())]
            if not owns_page:
                sentences = _with_following(part, names)
            elif len(part.text) <= _SHORT_PAGE:
                sentences = part.opening(_SHORT_PAGE)
            else:
                sentences = self._of_long_text(part, names, only_additions)
            yield from self._read(sentences, with_figures=len(part.text) <= _SHORT_PAGE)

    def _of_long_text(
        self, part: Part, names: list[int], only_additions: bool
    ) -> Iterator[Sentence]:
        periods = self.period_offsets(part)
        yield from part.sentences_at(
            at for at in (*names, *periods) if part.line_at(at, LONGEST_HEADING)
        )
        beside_name = (at for at in periods if _any_between(names, at - _NAME_TO_PERIOD, at))
        yield from part.sentences_at(beside_name if only_additions else periods)

    def matching_rows(self) -> Iterator[Claim]:
        """The rows of tables where one of the answer's figures may stand."""
        for part, numbers in self._numbers.items():
            for table in self._page.tables(part) if numbers else ():
                lines = [line for line in table.lines if _any_between(numbers, *line)]
                for line in lines[:_ROWS_OF_A_TABLE]:
                    yield from self._page.read_table(part, table).claims(line)

    def first_figures(self) -> Iterator[Claim]:
        """The figures that a story leads with, which show whether it is of another quarter."""
        text = self._page.text
        if self._subjects.owns_page and self._figures:
            found = _FIGURE_WORDS.find_matches_as_indexes(text.lower.encode())
            offsets = (at for _, at, _ in found if _HEADLINE_FIGURES.match(text.lower, at))
            yield from self._read(text.sentences_at(islice(offsets, 3)), with_figures=True)

    def _read(self, sentences: Iterable[Sentence], with_figures: bool) -> Iterator[Claim]:
        for sentence in sentences:
            if sentence in self._done:
                continue
            self._done.add(sentence)
            is_telling = sentence.has(_TELLING) or (
                "estimate" in sentence.cues and sentence.periods
            )
            if is_telling or (with_figures and self._figures.may_be_in(sentence)):
                prose = self._page.read(sentence)
                if prose.stances.only_forecasts and not (with_figures and "base" in sentence.cues):
                    continue
                yield from prose.statements
                # A figure with no release or change beside it needs a verb that we know.
                is_told = prose.statements or (sentence.has(_TOLD) and sentence.has(_MEASURED))
                if (with_figures or is_told) and not self._page.is_row(sentence):
                    yield from prose.figures

    def figure_offsets(self, part: Part) -> list[int]:
        if part not in self._numbers:
            self._numbers[part] = self._figures.offsets_in(part)
        return self._numbers[part]

    def period_offsets(self, part: Part) -> list[int]:
        """Where the target quarter may be named, or another with a year that is not yet past."""
        if part not in self._periods:
            quarters = self._quarters
            periods = _period_finder(part.vocabulary, quarters.label[1], quarters.end.month)
            year = min(quarters.label[0], quarters.end.year)
            short = "|".join(
                str(later % 100).zfill(2) for later in range(year, year + _LATER_YEARS)
            )
            years = re.compile(rf"(?:20|fy ?|q|  |q\d )(?:{short})\b".encode())
            self._periods[part] = sorted(
                end - 2
                for index, start, end in periods.automaton.find_matches_as_indexes(
                    part.padded, True
                )
                if index < periods.target_needles
                or years.search(part.padded, max(0, start - 12), end + _QUARTER_TO_YEAR)
            )
        return self._periods[part]

    def _in_tables(self, part: Part) -> Iterator[Claim]:
        if tables := [table for table in self._page.tables(part) if table.lines]:
            years = [at for year, at in self._page.years(part) if year >= self._quarters.end.year]
            periods = sorted((*self.period_offsets(part), *years))
            for table in tables:
                yield from self._table_claims(part, table, periods)

    def _table_claims(self, part: Part, table: Table, periods: list[int]) -> Iterator[Claim]:
        numbers = self._numbers[part]
        is_small = len(table.lines) <= _ROWS_OF_A_TABLE and table.separator in ("", "\n", ":")
        room = (
            _ROWS_OF_A_TABLE if _any_between(periods, table.start - 100, table.lines[0][0]) else 0
        )
        reader = self._page.read_table(part, table)
        for line in table.lines:
            is_wanted = is_small or _any_between(numbers, *line) or _any_between(periods, *line)
            if not is_wanted and room and _names_metric(part, line):
                is_wanted, room = True, room - 1
            if is_wanted:
                yield from reader.claims(line)


def _with_following(part: Part, offsets: list[int]) -> Iterator[Sentence]:
    indexes = {part.index_at(at) + step for at in offsets for step in range(3)}
    return (part.sentence(index) for index in sorted(indexes) if index < len(part))


def _any_between(offsets: list[int], start: int, end: int) -> bool:
    return bisect_left(offsets, start) < bisect_left(offsets, end)


def _names_metric(part: Part, line: Line) -> bool:
    label = re.split(r"[\d$]", part.folded[line[0] : min(line[1], line[0] + 100)])[0]
    return bool(read_label(label, part.vocabulary).cues & _ROW_LABELS)
