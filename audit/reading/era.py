"""Which year a page means when it says only "the second quarter"."""

from enum import Enum

from audit.reading.page import Page
from audit.reading.quarters import Quarters
from audit.reading.stance import Stance
from audit.reading.timing import is_compared

_YEARS_READ = 12


class Era(Enum):
    EARLIER = "earlier"  # dated before the target quarter could have been reported
    SEEMS_EARLIER = "seems earlier"  # undated, and its years point back
    UNKNOWN = "unknown"
    SEEMS_CURRENT = "seems current"
    CURRENT = "current"  # dated after the target quarter


def era_of(page: Page, quarters: Quarters) -> Era:
    if day := page.written_on:
        return Era.CURRENT if quarters.last_ended(day) >= 0 else Era.EARLIER
    year = min(quarters.label[0], quarters.end.year)
    told: set[int] = set()
    foreseen: set[int] = set()
    for part in (page.title, page.text):
        near = [(written, at) for written, at in page.years(part) if abs(written - year) <= 2]
        for written, at in near[:_YEARS_READ]:
            sentence = part.sentence(part.index_at(at))
            at -= sentence.start
            if page.read(sentence).stances.at(at) is Stance.FORECAST:
                foreseen.add(written - year)
            else:
                told.add(written - year + is_compared(sentence, at))
    if not told | foreseen:
        return Era.UNKNOWN
    # A fourth quarter's report looks ahead to the next year; the others, to their own.
    present = 1 if quarters.label[1] == 4 else 0
    if (foreseen and min(foreseen) < present) or max(told | foreseen) < 0:
        return Era.SEEMS_EARLIER
    return Era.SEEMS_CURRENT
