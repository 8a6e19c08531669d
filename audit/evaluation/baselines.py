"""String matching: what one would try first, and so what the detectors must beat."""

import re
from collections.abc import Iterator

from audit.answers import Answer
from snapshot.captures import Capture

_LARGEST_PER_SHARE = 10_000


def matches_a_figure(capture: Capture, answer: Answer | None) -> bool:
    """Whether any reported figure stands anywhere on the page, in a usual spelling."""
    if answer is None or not answer.figures:
        return False
    spellings = (spelt for value in answer.figures.values() for spelt in _spellings(abs(value)))
    pattern = rf"(?<![\d.,])(?:{'|'.join(map(re.escape, spellings))})(?![.,]?\d)"
    page = "\n".join((capture.title, capture.text, capture.surroundings))
    return re.search(pattern, page) is not None


def _spellings(value: float) -> Iterator[str]:
    if value < _LARGEST_PER_SHARE:
        yield f"{value:.2f}"
        if value < 1:
            yield f"{value * 100:.0f} cents"
        return
    yield f"{value:,.0f}"
    yield f"{value / 1e3:,.0f}"
    scale, word = (1e9, "billion") if value >= 1e9 else (1e6, "million")
    for decimals in range(0 if word == "million" else 1, 4):
        yield f"{value / scale:.{decimals}f} {word}"
    if word == "billion":
        yield f"{value / 1e6:,.0f}"
