"""Where a case's pages fall against its period end, cutoff and report date."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import NamedTuple

from audit.findings import Verdict
from audit.report.summary import CaseSummary
from snapshot.times import claimed_span

SLOTS = 56  # pages closer together than one slot share a dot
DAY = 86_400  # times here are Unix seconds
MARGIN, REACH_BEFORE, REACH_AFTER = 5 * DAY, 90 * DAY, 45 * DAY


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
    months: list[tuple[date, float]]  # the first of each month, and its position
    cutoff_x: float
    landmarks: list[Landmark]
    lanes: list[tuple[Verdict, list[Dot]]]
    earlier: bool  # whether the first dot also stands for pages before the axis
    later: bool
    placed: int
    after_cutoff: int
    by_capture: int
    unplaced: int


class _Point(NamedTuple):
    time: float
    verdict: Verdict
    by_capture: bool


class _Axis(NamedTuple):
    start: float
    end: float

    def x(self, time: float) -> float:
        share = (time - self.start) / (self.end - self.start)
        return 0 if share < 0 else 100 if share > 1 else 100 * share


def timeline(summary: CaseSummary, report_date: date | None) -> Timeline:
    case = summary.case
    cutoff = case.cutoff.timestamp()
    days = {"Period end": case.period_end_date, "Cutoff": case.cutoff.date(), "Report": report_date}
    marks = sorted(
        (cutoff if name == "Cutoff" else _middle(day), name, day)
        for name, day in days.items()
        if day
    )
    points = _points(summary, cutoff)
    times = [point.time for point in points] or [cutoff]
    # The axis stays within reach of the landmarks, so that one old page cannot squash the rest.
    first, last = marks[0][0], marks[-1][0]
    axis = _Axis(
        max(min(first, *times), first - REACH_BEFORE) - MARGIN,
        min(max(last, *times), last + REACH_AFTER) + MARGIN,
    )
    return Timeline(
        first=datetime.fromtimestamp(axis.start, case.cutoff.tzinfo).date(),
        last=datetime.fromtimestamp(axis.end, case.cutoff.tzinfo).date(),
        months=_months(axis),
        cutoff_x=round(axis.x(cutoff), 2),
        landmarks=[Landmark(name, day, round(axis.x(time), 2)) for time, name, day in marks],
        lanes=_lanes(points, axis, cutoff),
        earlier=min(times) < axis.start,
        later=max(times) > axis.end,
        placed=len(points),
        after_cutoff=sum(time > cutoff for time in times),
        by_capture=sum(point.by_capture for point in points),
        unplaced=len(summary.rows) - len(points),
    )


def circles(dots: list[Dot], y: int) -> str:
    """A lane's SVG. It holds only numbers, and a template is slow over thousands of them."""
    ring = ' class="ring"'
    return "".join(
        f'<circle cx="{x:.1f}%" cy="{y:d}" r="{radius:.1f}"{ring * by_capture}/>'
        for x, radius, by_capture in dots
    )


def _months(axis: _Axis) -> list[tuple[date, float]]:
    start, end = (datetime.fromtimestamp(time, UTC) for time in axis)
    numbers = range(start.year * 12 + start.month, end.year * 12 + end.month)
    days = [date(number // 12, number % 12 + 1, 1) for number in numbers]
    return [(day, round(axis.x(_middle(day)), 2)) for day in days[:: len(days) // 12 + 1]]


def _points(summary: CaseSummary, cutoff: float) -> list[_Point]:
    points = []
    for page, verdict in summary.rows:
        if page.published_at and (span := _span(page.published_at)):
            # A bare date that may be before the cutoff is drawn before it.
            earliest, middle = span
            time = middle if earliest > cutoff else min(middle, cutoff)
            points.append(_Point(time, verdict, by_capture=False))
        elif page.known_by:
            points.append(_Point(page.known_by.timestamp(), verdict, by_capture=True))
    return points


def _lanes(points: list[_Point], axis: _Axis, cutoff: float) -> list[tuple[Verdict, list[Dot]]]:
    """Pages on different sides of the cutoff never share a dot."""
    slots: dict[tuple[Verdict, bool, float, bool], list[float]] = defaultdict(list)
    for time, verdict, by_capture in points:
        x = axis.x(time)
        slots[verdict, by_capture, x * SLOTS // 100, time > cutoff].append(x)
    lanes: dict[Verdict, list[Dot]] = {verdict: [] for verdict in Verdict}
    for (verdict, by_capture, _, _), xs in slots.items():
        lanes[verdict].append(Dot(sum(xs) / len(xs), min(2.5 + len(xs) ** 0.5, 8), by_capture))
    return [(verdict, dots) for verdict, dots in lanes.items() if dots]


@lru_cache(maxsize=4096)
def _span(published_at: str) -> tuple[float, float] | None:
    """The earliest time that a date can mean, and the middle of all that it can."""
    if (span := claimed_span(published_at)) is None:
        return None
    earliest, latest = span[0].timestamp(), span[1].timestamp()
    return earliest, (earliest + latest) / 2


def _middle(day: date) -> float:
    """Where a page with this bare date is drawn: 11:00 UTC, halfway through it in all zones."""
    return (day - date(1970, 1, 1)).days * DAY + 11 * 3600
