"""When a page says that the company's year ends, and so what it calls the case's quarter."""

import re

from audit.reading.page import Page
from audit.reading.quarters import Quarters

_HEAD = 1500
_YEAR_END = re.compile(
    r"(?:fiscal ?|financial |\b(?:our|its|their) |'s )year"
    r"(?:[ -]?end(?:s|ing|ed)?(?! may)\W{1,4}(?:(?:in|on) )?(?P<last>[a-z]{3,9})"
    r"|(?: is| runs(?: from)?|:) [a-z]{3,9} ?(?:-|to|through) ?(?P<until>[a-z]{3,9})"
    r"| (?:begins|began|starts|started) (?:in|on) (?P<first>[a-z]{3,9}))\b"
)


def quarters_ahead(page: Page, quarters: Quarters) -> int | None:
    """How far the company's name for the quarter runs ahead of the case's calendar name."""
    head = page.text.lower[:_HEAD]
    found = _YEAR_END.search(head) if quarters.label_may_be_calendar and "year" in head else None
    month = page.vocabulary.months.get(found[found.lastgroup or 0]) if found else None
    if not (found and month):
        return None
    last = month - bool(found["first"])
    if last <= 2:
        return None  # such a year may be named for when it begins, or for when it ends
    end = quarters.in_last_month
    year, quarter = end.year + (end.month > last), (end.month - last - 1) % 12 // 3 + 1
    return quarters.offset_of(year, quarter)
