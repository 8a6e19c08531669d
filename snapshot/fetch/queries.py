"""Templates that turn a case into search queries or URLs."""

import calendar
import re
from collections.abc import Callable
from datetime import timedelta

from snapshot.cases import Case
from snapshot.errors import InputError

# What an analyst reads before a report, most useful first. None asks for the quarter's results.
DEFAULT_QUERIES = (
    "{company} ({ticker}) guidance and outlook for {fiscal_period}",
    "{company} latest earnings call transcript",
    "{company} ({ticker}) {fiscal_period} earnings preview: analyst estimates for EPS and revenue",
    "{company} monthly sales, volumes and operating data for {months} {year}",
    "{company} competitors and peers: industry demand and pricing trends in {year}",
    "{company} deals in {year}: acquisition, divestiture, financing or share buyback",
)

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


def _months(case: Case) -> str:
    # A 13-week quarter can end in the first days of a fourth month.
    last = (case.period_end_date - timedelta(days=10)).month
    return " ".join(calendar.month_name[(last - back - 1) % 12 + 1] for back in (2, 1, 0))


_VALUES: dict[str, Callable[[Case], str]] = {
    "company": lambda case: case.company or case.ticker,
    "ticker": lambda case: case.ticker or case.company,
    "ticker_lower": lambda case: (case.ticker or case.company).lower(),
    "fiscal_period": lambda case: case.fiscal_period or f"the quarter to {case.period_end_date}",
    "period_end_date": lambda case: case.period_end_date.isoformat(),
    "year": lambda case: str(case.period_end_date.year),
    "months": _months,
}


def check_template(template: str) -> str:
    for name in _PLACEHOLDER.findall(template):
        if name not in _VALUES:
            known = ", ".join(f"{{{name}}}" for name in _VALUES)
            raise InputError(f"'{template}' uses {{{name}}}. The placeholders are {known}.")
    return template


def fill(template: str, case: Case, escape: Callable[[str], str] = str) -> str:
    """The template with each placeholder replaced by its value, passed through ``escape``."""
    return _PLACEHOLDER.sub(lambda name: escape(_VALUES[name[1]](case)), check_template(template))
