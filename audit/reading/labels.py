"""What a table's header or a row's label says: its cues, its period and its date."""

import re
from functools import lru_cache
from typing import NamedTuple

from audit.reading.dates import WrittenDate
from audit.reading.periods import Period
from audit.reading.sentence import Sentence
from audit.reading.text import Part
from audit.reading.vocabulary import Cues, Vocabulary, cues

_LONGEST_LABEL = 300
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=EPS)(?=[A-Z][a-z])|_")
_ESTIMATE_MARK = re.compile(r"(?:\d ?\(?[efp]\)?|\*|\be)\s*$")
ACTUAL_MARK = re.compile(r"\d ?\(?a\)?\s*$")
_PERIOD_END = re.compile(r"period|quarter|qtr|fiscal|end")
_MONTH_AND_YEAR = re.compile(r"(?:qtr|quarter|3m)[a-z ]{0,8} (0?[1-9]|1[0-2])/([0-3]\d)\b(?!/)")


class Label(NamedTuple):
    text: str
    cues: Cues
    period: Period | None
    date: WrittenDate | None


@lru_cache(maxsize=4096)
def read_label(text: str, words: Vocabulary) -> Label:
    part = Part("label", _CAMEL.sub(" ", text[-_LONGEST_LABEL:]), words)
    found = cues()
    if _ESTIMATE_MARK.search(part.lower) or part.lower == "f":
        found = cues("estimate")
    elif ACTUAL_MARK.search(part.lower):
        found = cues("reported")
    part.lower = re.sub(r"(?<=\d\d)[aefp]\b", " ", part.lower)
    if month := _MONTH_AND_YEAR.search(part.lower):
        ends = WrittenDate(*month.span(), 2000 + int(month[2]), int(month[1]), None)
        return Label(part.words, found, Period(0, 0, ends=ends), ends)
    label = Sentence(part, 0, 0, len(part.text))
    dates = [written for written in label.dates if written.year or written.day]
    return Label(
        label.words, label.cues | found, next(iter(label.periods), None), next(iter(dates), None)
    )


def period_of(label: Label, header: str = "") -> Period | None:
    """A bare date names a period where it is a month or a month's end, or the header says so."""
    written = label.date
    if label.period and (label.period.ends or label.period.year or not written):
        return label.period
    if not written:
        return None
    is_end = written.day is None or (written.day >= 28 and written.month % 3 == 0)
    if "report" not in header and (is_end or _PERIOD_END.search(header)):
        return Period(0, 0, ends=written)
    return None


def goes_by_day(row: Label) -> bool:
    """The day of the report outranks a name such as "Q4"."""
    return bool(
        row.date and row.date.year and row.date.day and not (row.period and row.period.ends)
    )


def _lateness(period: Period) -> tuple[int, int]:
    """A row's end date outranks its label, and its start date."""
    ends = period.ends
    return (ends.year, ends.month) if ends and ends.year else (0, 0)


def joined(labels: list[tuple[str, Label]]) -> Label:
    periods = list(filter(None, (period_of(label, header) for header, label in labels)))
    dates = (label.date for header, label in labels if not period_of(label, header))
    return Label(
        " ".join(label.text for _, label in labels),
        frozenset().union(*[label.cues for _, label in labels]),
        max(periods, key=_lateness, default=None),
        next(filter(None, dates), None),
    )
