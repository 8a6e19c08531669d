"""The word lists in ``words/``, and finding their phrases in a sentence."""

import itertools
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from ahocorasick_rs import BytesAhoCorasick, Implementation

LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "sv")

Cue = Literal[
    "common",  # the commonest words, which show the language
    "ignore",  # hides a shorter phrase: "not only"
    # Stance
    "estimate",  # a forecast as a noun: "consensus"
    "expect",  # a verb or modal that makes what follows a forecast: "sees", "if"
    "hedge",  # makes what came before a forecast too: "analysts estimate"
    "schedule",  # the report is still to come: "ahead of"
    "awaiting",  # the same in one phrase: "has yet to report"
    "soon",  # with a present tense, the future: "reports after the bell"
    "event",  # something that gets scheduled: "webcast"
    "due",  # a date that lies ahead: "payable"
    "negation",
    "reported",  # "posted"
    "headline",  # the same in the present tense: "posts"
    "changed",  # "rose"
    "level",  # of those, the ones followed by a level and not by a change: "was"
    "changes",  # "rises"
    "past",  # other irregular past forms
    "preliminary",
    "final",  # as against preliminary
    "spread",  # a row of estimates: "low", "high"
    # What is said
    "beat",  # a verb that takes an estimate as its object: "topped"
    "compare",  # "above"
    "outcome",  # a beat or miss in one phrase: "better than expected"
    "verdict",  # "disappointing"
    "call",  # a record of the earnings call: "call transcript"
    "filing",  # on the cover of a quarterly report
    "welcome",  # how a call opens
    "update",
    "update_label",  # the same only before a colon: "Added Friday:"
    "out",  # "the numbers are out"
    "shares",
    "occasion",  # after a quarter's name, its report: "the Q2 call"
    "after",
    # Metrics
    "results",
    "eps",
    "revenue",
    "profit",
    "ffo",
    "nii",
    "measure",  # any other result: "EBITDA"
    "other_money",  # not a result: "dividend"
    "balance",  # held or owed on a day: "cash"
    "price",
    "per_share",
    "loss",
    "adjusted",
    "gaap",
    # Comparisons and periods
    "base",  # "compared with"
    "difference",  # "by"
    "year_ago",
    "last_quarter",
    "next_quarter",
    "habit",  # no single quarter: "the past four quarters"
    "monthly",
    # Grammar
    "break",
    "aside",
    "when",
    "we",
    "it",
    "rival",
    # Labels on a page
    "published",
    "next_report",
    "last_report",
    "last_period",  # the latest period on file: "balance sheet as of"
    "surprise",
]
Cues = frozenset[Cue]


@cache
def cues(*names: Cue) -> Cues:
    return frozenset(names)


METRICS = cues("eps", "ffo", "nii", "measure", "revenue", "profit")
TOPICS = METRICS | cues("results")
FORECASTS = cues("estimate", "expect", "hedge")
COMPARISONS = cues("beat", "compare", "base")
PAST = cues("reported", "changed", "past")
VERBS = cues("reported", "headline", "changed", "changes", "beat")
_MANY_PHRASES = 2000


@dataclass(slots=True, eq=False)
class Mark:
    """A phrase of the vocabulary, where it stands in a sentence."""

    start: int
    end: int
    cues: Cues


def expand(phrases: str) -> Iterator[str]:
    """Spell out a list of phrases.

    >>> list(expand("(net|) loss, red ink"))
    ['net loss', 'loss', 'red ink']
    """
    for phrase in phrases.split(","):
        choices = [piece.split("|") for piece in re.split(r"[()]", phrase)]
        for pieces in itertools.product(*choices):
            if words := "".join(pieces).split():
                yield " ".join(words)


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for any one of the phrases, longest first."""
    ordered = sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase))
    return "(?:" + "|".join(phrase.replace(" ", "[ -]") for phrase in ordered) + ")"


def finder(phrases: Iterable[str]) -> BytesAhoCorasick:
    """Finds all the phrases in one pass over folded text."""
    needles = [phrase.encode() for phrase in phrases]
    is_small = len(needles) < _MANY_PHRASES  # a large DFA falls out of the processor's cache
    kind = Implementation.DFA if is_small else Implementation.ContiguousNFA
    return BytesAhoCorasick(needles, implementation=kind)


@cache
def word_file(language: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"words/{language}.toml").read_text("utf-8"))


def _phrases(language: str) -> dict[str, Cues]:
    found: dict[str, set[Cue]] = defaultdict(set)
    for cue, phrases in word_file(language)["cues"].items():
        for phrase in expand(phrases) if cue != "common" else ():
            found[phrase].add(cue)
    return {phrase: frozenset(names) for phrase, names in found.items()}


class Vocabulary:
    """One language's words on top of the English ones, which pages everywhere borrow."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.phrases = _phrases("en") | _phrases(language)
        self._cues = list(self.phrases.values())
        self._finder = finder(f" {phrase} " for phrase in self.phrases)
        self._calendars = [word_file(name)["calendar"] for name in ("en", language)]
        self.months = self._numbered("months", first=1)
        self.weekdays = self._numbered("weekdays", first=0)
        self.ordinals = self._numbered("ordinals", first=1)

    def _numbered(self, key: str, first: int) -> dict[str, int]:
        return {
            word: number
            for calendar in self._calendars
            for number, words in enumerate(calendar[key], first)
            for word in words.split()
        }

    def calendar_words(self, key: str) -> list[str]:
        return [phrase for calendar in self._calendars for phrase in expand(calendar[key])]

    def marks(self, words: str) -> list[Mark]:
        """The phrases in lower-case text without punctuation, in order.

        A phrase inside a longer one is dropped. Two that merely overlap are both kept.
        """
        found = self._finder.find_matches_as_indexes(f" {words} ".encode(), True)
        marks: list[Mark] = []
        for index, start, padded_end in found:  # ordered by their ends
            end = padded_end - 2
            if marks and marks[-1].end == end and marks[-1].start <= start:
                continue
            while marks and marks[-1].start >= start:
                marks.pop()
            marks.append(Mark(start, end, self._cues[index]))
        return marks


@cache
def vocabulary(language: str) -> Vocabulary:
    return Vocabulary(language)
