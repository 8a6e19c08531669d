"""Bar charts as positions on an axis that always includes zero."""

import math
from typing import NamedTuple

from audit.sections import Bar, BarChart


class PlacedBar(NamedTuple):
    """Positions are in per cent of the chart's width."""

    bar: Bar
    zero: float
    start: float
    width: float
    whisker: tuple[float, float] | None


def place_bars(chart: BarChart) -> list[PlacedBar]:
    numbers = [number for bar in chart.bars for number in (bar.value, *(bar.interval or ()))]
    finite = [0.0, *filter(math.isfinite, numbers)]
    low, span = min(finite), (max(finite) - min(finite)) or 1

    def x(number: float) -> float:
        return round(100 * ((number if math.isfinite(number) else 0) - low) / span, 2)

    return [
        PlacedBar(
            bar,
            zero=x(0),
            start=min(x(0), x(bar.value)),
            width=round(abs(x(bar.value) - x(0)), 2),
            whisker=(x(bar.interval[0]), x(bar.interval[1])) if bar.interval else None,
        )
        for bar in chart.bars
    ]
