"""Where a case's pages fall against its period end, cutoff and report date."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from audit.findings import Verdict
from audit.report.summary import CaseSummary
from audit.results import PageResult
from snapshot.cases import Case
from snapshot.times import claimed_span

SLOTS = 56  # pages closer together than one slot share a dot
MARGIN = timedelta(days=5)
REACH_BEFORE, REACH_AFTER = timedelta(days=90), timedelta(days=45)
SECONDS_A_DAY = 86_400


class Dot(NamedTuple):
    x: float  # per cent of the width, like every position here
    radius: float
    by_capture: bool  # the pages state no date, so their capture time places them


class Landmark(NamedTuple):
    name: str
    day: date
    x: float


@dataclass(frozen=True)
class Timeline:
    first: date
    last: date
    cutoff_x: float
    landmarks: list[Landmark]
    lanes: list[tuple[Verdict, list[Dot]]]
    earlier: bool  # whether the first dot also stands for pages before the axis
    later: bool
    placed: int
    after_cutoff: int
    by_capture: int
    unplaced: int


def timeline(summary: CaseSummary, report_date: date | None) -> Timeline:
    case = summary.case
    days = {"Period end": case.period_end_date, "Cutoff": case.cutoff.date(), "Report": report_date}
    named = {name: day for name, day in days.items() if day}
    points = [
        (point, verdict, not page.published_at)
        for page, verdict in summary.rows
        if (point := _day_number(page, case)) is not None
    ]
    numbers = [point for point, _, _ in points]
    start, end = _axis(list(named.values()), numbers)
    cutoff = _on_local_clock(case.cutoff.timestamp(), case)

    def x(number: float) -> float:
        return round(100 * min(max((number - start) / (end - start), 0), 1), 2)

    slots = Counter((verdict, _slot(x(n), x(cutoff), n > cutoff), c) for n, verdict, c in points)
    lanes: dict[Verdict, list[Dot]] = {verdict: [] for verdict in Verdict}
    for (verdict, slot, by_capture), pages in sorted(slots.items()):
        lanes[verdict].append(Dot(slot, round(min(2.5 + pages**0.5, 8), 1), by_capture))
    return Timeline(
        first=date.fromordinal(start),
        last=date.fromordinal(end),
        cutoff_x=x(cutoff),
        landmarks=[
            Landmark(name, day, x(cutoff if name == "Cutoff" else day.toordinal() + 0.5))
            for name, day in sorted(named.items(), key=lambda item: item[1])
        ],
        lanes=[(verdict, dots) for verdict, dots in lanes.items() if dots],
        earlier=any(number < start for number in numbers),
        later=any(number > end for number in numbers),
        placed=len(points),
        after_cutoff=sum(number > cutoff for number in numbers),
        by_capture=sum(by_capture for _, _, by_capture in points),
        unplaced=len(summary.rows) - len(points),
    )


def _day_number(page: PageResult, case: Case) -> float | None:
    """A page's place in days. A bare date that may be before the cutoff is drawn before it."""
    if page.published_at and (span := claimed_span(page.published_at)):
        middle = span[0] + (span[1] - span[0]) / 2
        time = middle if span[0] > case.cutoff else min(middle, case.cutoff)
    elif page.known_by:
        time = page.known_by
    else:
        return None
    return _on_local_clock(time.timestamp(), case)


def _on_local_clock(timestamp: float, case: Case) -> float:
    offset = case.cutoff.utcoffset() or timedelta()
    return date(1970, 1, 1).toordinal() + (timestamp + offset.total_seconds()) / SECONDS_A_DAY


def _axis(landmarks: list[date], numbers: list[float]) -> tuple[int, int]:
    """Cover the pages, within reach of the landmarks: one old page must not squash the rest."""
    first, last = min(landmarks).toordinal(), max(landmarks).toordinal()
    start = max(min(first, *numbers, first), first - REACH_BEFORE.days)
    end = min(max(last, *numbers, last), last + REACH_AFTER.days)
    return int(start) - MARGIN.days, int(end) + MARGIN.days


def _slot(x: float, cutoff_x: float, is_later: bool) -> float:
    """Slots are counted outwards from the cutoff, so that no dot is drawn on the wrong side."""
    width = 100 / SLOTS
    distance = (abs(x - cutoff_x) // width + 0.5) * width
    return round(min(max(cutoff_x + (distance if is_later else -distance), 0), 100), 2)
