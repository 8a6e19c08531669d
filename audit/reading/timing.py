"""Which of a sentence's periods a claim belongs to."""

import re
from dataclasses import replace
from typing import NamedTuple

from audit.reading.claim import Claim
from audit.reading.dates import WrittenDate
from audit.reading.periods import Period
from audit.reading.sentence import Sentence
from audit.reading.stance import Stance, Stances
from audit.reading.vocabulary import COMPARISONS, FORECASTS, PAST, TOPICS, VERBS, Mark, cues

_SHIFTS: dict[str, int | None] = {
    "year_ago": -4,
    "last_quarter": -1,
    "next_quarter": None,
    "habit": None,
    "monthly": None,
}
_RELATIVE = cues("year_ago", "last_quarter", "next_quarter", "habit", "monthly")
_TURNS = COMPARISONS | VERBS | cues("break")
_COMPARISON_REACH = 130
_TO_ITS_TIME = re.compile(
    r"(?: (?:a|per) share)?(?: it| they| we| the company)?(?: [a-z]{3,8}ed| made)?"
    r" (?:(?:in|for|im) (?:the )?)?"
)
_STRAIGHT_AFTER = re.compile(r"(?: (?:a|per) share)? (?:in|for) (?:the )?")
_ADJECTIVES = ("better", "worse", "higher", "lower", "wider", "narrower")
_TURNS_TO_OUTLOOK = re.compile(
    r"(?:,| and| but) (?:said|says|forecasts?|guide[sd]|warn(?:s|ed)|gave|issued"
    r"|(?:raise[sd]|lift(?:s|ed)|cuts?|lower(?:s|ed)|trim(?:s|med)|boost(?:s|ed))"
    r"(?= (?:its|the) ))\b"
)
_SEQUENTIAL = re.compile(r"sequential|quarter[ -]o(?:n|ver)[ -]quarter")
_FROM_LEVEL = tuple(f"{word} from " for word in ("growth", "increase", "decline", "sequentially"))
_PAUSE = re.compile("[,;]")
_PER_SHARE_ASIDE = re.compile(r",? or [^,]{0,40},?")
# "... from the $5 million it earned a year ago"
_RELATIVE_VERB = re.compile(r"(?:\d|illion|share|cents)(?: (?:it|they|we|the company))? $")
_COMPARISON_END = re.compile(
    r"\bto (?:\W{0,2}\d|$)|[;:)]|, (?!20)| (?:on|with) (?:net )?(?:rev|sales)"
)


class _Time(NamedTuple):
    """A period, or a phrase such as "a year earlier", or both side by side."""

    start: int
    end: int
    period: Period | None
    shift: int | None
    is_compared: bool  # it stands after "from" or "compared with"


def _shift(mark: Mark) -> int | None:
    return next(shift for cue, shift in _SHIFTS.items() if cue in mark.cues)


def is_compared(sentence: Sentence, at: int) -> bool:
    """Whether a point of the sentence is on the far side of a comparison."""
    if sentence.lower.endswith(", nach ", 0, at) and sentence.lower[at].isdigit():
        return True  # German's "after" compares where a sum follows it
    before = sentence.find(_TURNS, max(0, at - _COMPARISON_REACH), at)
    if (
        before
        and "reported" in before[-1].cues
        and _RELATIVE_VERB.search(sentence.lower, max(0, before[-1].start - 24), before[-1].start)
    ):
        before.pop()
    if not before or before[-1].cues.isdisjoint(("base", "compare")):
        return False
    if sentence.lower.startswith((" in ", " for ", " during "), before[-1].end):
        return False  # "was higher in the second quarter"
    word = sentence.lower[before[-1].start : before[-1].end]
    if word in _ADJECTIVES or (word in ("over", "under", "past") and at - before[-1].end > 22):
        return False  # "higher second-quarter profit", "pored over the company's report"
    between = _PER_SHARE_ASIDE.sub("", sentence.lower[before[-1].end : at])
    if sentence.find(FORECASTS, before[-1].end, at):
        return False  # "above estimates for the second quarter"
    if "compare" in before[-1].cues and any(
        period.start == at and sentence.find(cues("estimate"), period.end, period.end + 2)
        for period in sentence.periods
    ):
        return False  # "past second-quarter forecasts"
    return not _COMPARISON_END.search(between)


class Times:
    """The periods of one sentence, to be handed out to its claims."""

    def __init__(self, sentence: Sentence, stances: Stances) -> None:
        self._sentence, self._stances = sentence, stances
        self._times: list[_Time] = []
        relative = sentence.find(_RELATIVE)
        for period in sentence.periods:
            beside = [
                m for m in relative if period.start - 12 <= m.end and m.start <= period.end + 8
            ]
            relative = [mark for mark in relative if mark not in beside]
            has_year = period.year or (period.ends and period.ends.year)
            shift = _shift(beside[0]) if beside and not has_year else 0
            if beside and "next_quarter" in beside[0].cues:
                shift = 0
            self._add(period.start, period.end, period, shift)
        for mark in relative:
            self._add(mark.start, mark.end, None, _shift(mark))
        self._times.sort(key=lambda time: time.start)

    def _add(self, start: int, end: int, period: Period | None, shift: int | None) -> None:
        self._times.append(_Time(start, end, period, shift, is_compared(self._sentence, start)))

    def main_periods(self) -> list[Period]:
        """The periods that the sentence is about, as opposed to those it compares with."""
        return [t.period for t in self._times if t.period and t.shift == 0 and not t.is_compared]

    def assign(self, claim: Claim) -> None:
        """Set the claim's period and shift."""
        main = self._main(claim)
        if main:
            claim.period, claim.shift = main.period, main.shift
            if main.period is None:
                others = self.main_periods()
                claim.period = others[0] if others else None
        if claim.is_base:
            own = self._of_base(claim)
            if own and claim.stance is Stance.FORECAST and self._is_given_own_quarter(claim, own):
                claim.stance = Stance.REPORTED  # "expects $5, up from $4 a year earlier"
            if (
                own
                and own.period
                and own.period.quarters == 4
                and main
                and main.period
                and main.period.quarters == 1
            ):
                claim.period, claim.shift = (
                    replace(main.period, year=own.period.year, ends=None),
                    0 if main.period.quarter else -4,
                )
            elif own and own.period:
                claim.period, claim.shift = own.period, own.shift
                if main and own.shift == 0 and _same_label(own.period, main.period):
                    claim.shift = -4
            elif own is None and _SEQUENTIAL.search(self._sentence.lower, 0, claim.at):
                claim.shift = -1
                if self._sentence.lower.endswith(_FROM_LEVEL, 0, claim.at):
                    claim.stance = Stance.REPORTED  # "implies 2% sequential growth from $5"
            else:
                claim.shift = own.shift if own else -4
        elif not (main and main.period and main.period.quarters == 1) and not claim.shift:
            days = report_dates(self._sentence)
            told = (day for day in days if self._stances.at(day.start) is not Stance.FORECAST)
            claim.reported_on = next(told, None)

    def _is_given_own_quarter(self, claim: Claim, time: _Time) -> bool:
        """Unlike the old estimate in "cut its forecast to $5 from $6"."""
        end = claim.amount.end if claim.amount else claim.at
        is_quarter = time.period.quarters == 1 if time.period else time.shift is not None
        return is_quarter and bool(_TO_ITS_TIME.fullmatch(self._sentence.lower, end, time.start))

    def _main(self, claim: Claim) -> _Time | None:
        aside = self._stances.aside_at(claim.at)
        is_forecast = claim.stance is Stance.FORECAST
        times = [
            time
            for time in self._times
            if not time.is_compared
            and self._stances.aside_at(time.start) in (aside, None)
            and (is_forecast or self._heads_sentence(time) or not self._is_forecast(time))
        ]
        if not is_forecast and (turn := _TURNS_TO_OUTLOOK.search(self._sentence.lower, claim.at)):
            told = self._sentence.find(PAST, turn.end())
            times = [t for t in times if t.start < turn.start() or (told and t.shift == 0)]
        if claim.amount is None:
            times = [time for time in times if not self._is_of_shares(time, claim)]
        if not times:
            return None
        return min(times, key=lambda time: self._distance(claim, time))

    def _is_of_shares(self, time: _Time, claim: Claim) -> bool:
        """In "shares rose 9% in the second quarter after a beat", the beat is the first's."""
        sentence = self._sentence
        return bool(
            sentence.lower.endswith(("in the ", "during the ", "in ", "during "), 0, time.start)
            and sentence.find(cues("shares"), 0, time.start)
            and not sentence.find(TOPICS, 0, time.start)
            and sentence.find(cues("after"), time.end, claim.at)
        )

    def _heads_sentence(self, time: _Time) -> bool:
        return time.start <= 3 and self._sentence.lower.startswith(":", time.end)

    def _is_forecast(self, time: _Time) -> bool:
        follows = self._sentence.find(cues("estimate"), time.end, time.end + 18)
        is_label = any(
            mark not in self._stances.benchmarks
            and not _PAUSE.search(self._sentence.lower, time.end, mark.start)
            for mark in follows
        )
        return is_label or self._stances.at(time.start) is Stance.FORECAST

    def _distance(self, claim: Claim, time: _Time) -> float:
        """Nearness in reading: a period straight after a figure wins, then the one before it."""
        is_after = time.start > claim.at
        low, high = (claim.at, time.start) if is_after else (time.end, claim.at)
        between = self._sentence.lower[low:high]
        if (
            is_after
            and time.period
            and claim.amount
            and _STRAIGHT_AFTER.fullmatch(self._sentence.lower, claim.amount.end, high)
        ):
            return 0
        crossings = len(self._sentence.find(cues("break"), low, high)) + between.count(";")
        pauses = len(re.findall(r", (?!or )| and ", between)) if is_after else 0
        distance = len(between) + 200 * crossings + 80 * pauses
        if time.period is None and not pauses and not crossings:
            # "A year ago" overrides the label beside it; "usually" only speaks where none does.
            return distance + 40 if time.shift is None else distance / 100
        return distance + (60 if time.period and time.period.quarters == 4 else 0)

    def _of_base(self, claim: Claim) -> _Time | None:
        after = [time for time in self._times if time.start > claim.at]
        if after:
            between = self._sentence.lower[claim.at : after[0].start]
            if not re.search(r"\bto \W?\d|;| and ", between):
                return after[0]
        before = [time for time in self._times if time.is_compared and time.end <= claim.at]
        return before[-1] if before else None


def _same_label(period: Period, other: Period | None) -> bool:
    return other is not None and not period.year and period.quarter == other.quarter


def report_dates(sentence: Sentence) -> list[WrittenDate]:
    """Dates on which something happened: "on May 7", "in May", but not a period's end."""
    return [
        written
        for written in sentence.other_dates
        if not any(p.start <= written.start < p.end for p in sentence.periods)
        and (
            written.day
            or sentence.lower[: written.start].endswith(("in ", "last ", "early ", "late "))
        )
    ]
