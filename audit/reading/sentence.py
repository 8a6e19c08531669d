"""A sentence and the things written in it: cues, amounts, dates and periods."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from audit.reading.amounts import Amount, find_amounts
from audit.reading.dates import WrittenDate, find_dates
from audit.reading.periods import Period, find_periods
from audit.reading.vocabulary import PAST, Cues, Mark

if TYPE_CHECKING:
    from audit.reading.text import Part

LONGEST_HEADING = 160
_PAST_ANY_END = 1 << 29
_REGULAR_PAST = re.compile(
    r"ed\b(?<=[a-z][a-df-z]ed)(?<!based)(?<!limited)(?<!united)(?<!diluted)(?<!adjusted)"
)


class Sentence:
    """Offsets of what is found in it count from ``start``."""

    def __init__(self, part: "Part", index: int, start: int, end: int) -> None:
        self.part, self.index, self.start, self.end = part, index, start, end
        self.lower = part.lower[start:end].rstrip()
        self.folded = part.folded[start : start + len(self.lower)]
        self.words = part.words[start:end]
        named = part.name_letters
        self.marks = [
            mark
            for mark in part.vocabulary.marks(self.words)
            if start + mark.start not in named or start + mark.end - 1 not in named
        ]
        self.cues: Cues = frozenset().union(*[mark.cues for mark in self.marks])

    @property
    def quote(self) -> str:
        return self.part.text[self.start : self.start + len(self.lower)]

    def overlaps(self, quote: str) -> bool:
        """Whether a quote holds it, or is a piece of it."""
        own = self.quote
        return quote in own or own in quote

    @cached_property
    def dates(self) -> list[WrittenDate]:
        words = self.part.vocabulary
        return find_dates(self.lower, words)

    @cached_property
    def periods(self) -> list[Period]:
        return find_periods(self.lower, self.dates, self.part.vocabulary)

    @property
    def other_dates(self) -> list[WrittenDate]:
        """The dates that are not the end of a period."""
        ends = [one.ends.start for one in self.periods if one.ends] if self.dates else []
        return [written for written in self.dates if written.start not in ends]

    @cached_property
    def amounts(self) -> list[Amount]:
        """The numbers that are not part of a date or a period."""
        found = find_amounts(self.lower, decimal_comma=self.part.vocabulary.language != "en")
        return [amount for amount in found if amount.unit or not self._is_in_date(amount)]

    def _is_in_date(self, amount: Amount) -> bool:
        spans: list[WrittenDate | Period] = [*self.dates, *self.periods]
        return any(span.start < amount.end and amount.start < span.end for span in spans)

    @property
    def starts_line(self) -> bool:
        before = self.part.lower[max(0, self.start - 8) : self.start].rstrip(" \t")
        return self.start == 0 or before.endswith("\n")

    @cached_property
    def is_heading(self) -> bool:
        """Whether it is a short line with no full stop: a heading, a headline or a list item."""
        ends_line = "\n" in self.part.lower[self.start + len(self.lower) : self.end]
        is_line = self.starts_line and (ends_line or self.end == len(self.part.lower))
        return is_line and len(self.lower) <= LONGEST_HEADING and not self.lower.endswith(".")

    def has(self, wanted: Cues) -> bool:
        return not self.cues.isdisjoint(wanted)

    def find(self, wanted: Cues, start: int = 0, end: int = _PAST_ANY_END) -> list[Mark]:
        """The marks with any of the cues that begin in a stretch of the sentence."""
        if self.cues.isdisjoint(wanted):
            return []
        found = []
        for mark in self.marks:  # a loop, since nothing is called more often
            if mark.start >= end:
                break
            if mark.start >= start and not wanted.isdisjoint(mark.cues):
                found.append(mark)
        return found

    @property
    def has_past_verb(self) -> bool:
        return self.has(PAST) or bool(self.regular_past_forms())

    def regular_past_forms(self) -> list[int]:
        """Where words end in "-ed", other than those with a meaning of their own."""
        found = (match.end() for match in _REGULAR_PAST.finditer(self.lower))
        known = {mark.end for mark in self.marks}
        return [end for end in found if end not in known]

    def earlier(self, count: int) -> Iterator["Sentence"]:
        """The sentences before this one, nearest first."""
        return map(self.part.sentence, range(self.index - 1, max(-1, self.index - 1 - count), -1))

    def around(self, reach: int) -> Iterator["Sentence"]:
        """This sentence and those within reach on either side, in order."""
        end = min(len(self.part), self.index + reach + 1)
        return map(self.part.sentence, range(max(0, self.index - reach), end))
