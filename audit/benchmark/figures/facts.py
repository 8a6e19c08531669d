"""A quarter's GAAP figures from XBRL company facts, as first reported.

Facts are chosen by their own start and end. ``fy``, ``fp`` and ``frame`` describe the filing, and
the frame sits on the latest restatement.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple

from audit.benchmark.announcements import LATEST_REPORT, PERIOD_END_SLACK
from audit.benchmark.figures.readings import PER_SHARE, Reading

# Within a group the concepts mean the same; a later group is only a fallback.
CONCEPTS = {
    "eps_gaap": (("EarningsPerShareDiluted",), ("EarningsPerShareBasicAndDiluted",)),
    "revenue": (
        (
            "Revenues",
            "RevenueFromContractWithCustomerExcludingAssessedTax",
            "SalesRevenueNet",
            "RevenuesNetOfInterestExpense",
        ),
        ("RevenueFromContractWithCustomerIncludingAssessedTax",),
    ),
    "net_income": (("NetIncomeLoss",), ("ProfitLoss",)),
}
_QUARTER_DAYS = range(80, 121)  # 12 to 17 weeks
_YEAR_DAYS = range(355, 376)


class Fact(NamedTuple):
    filed: date
    accession: str
    form: str
    concept: str
    start: date
    end: date
    value: float

    @property
    def source(self) -> str:
        return f"{self.concept} in {self.form} {self.accession}"


def first_reported(
    company_facts: Mapping[str, Any], figure: str, period_end: date
) -> list[Reading]:
    """The distinct values that the first filing for the quarter gives; usually one."""
    for concepts in CONCEPTS[figure]:
        facts = list(
            _facts(company_facts, concepts, "USD/shares" if figure in PER_SHARE else "USD")
        )
        quarters, years = (_first(facts, period_end, days) for days in (_QUARTER_DAYS, _YEAR_DAYS))
        if quarters and not (years and years[0].filed < quarters[0].filed):
            readings = [Reading(fact.value, f"XBRL {fact.source}") for fact in quarters]
        elif figure in PER_SHARE:
            continue  # share counts differ by quarter, so EPS cannot be had by subtraction
        else:
            readings = [reading for year in years for reading in _fourth_quarter(year, facts)]
        if readings:
            return list({reading.value: reading for reading in reversed(readings)}.values())[::-1]
    return []


def _facts(company_facts: Mapping[str, Any], concepts: Sequence[str], unit: str) -> Iterator[Fact]:
    for concept in concepts:
        try:
            rows = list(company_facts["facts"]["us-gaap"][concept]["units"][unit])
        except (KeyError, TypeError):
            continue
        for row in rows:
            try:
                filed, start, end = (
                    date.fromisoformat(row[key]) for key in ("filed", "start", "end")
                )
                value = float(row["val"])
            except (KeyError, TypeError, ValueError):
                continue  # a fact about an instant has no start
            if math.isfinite(value):
                yield Fact(
                    filed, str(row.get("accn")), str(row.get("form")), concept, start, end, value
                )


def _first(facts: Sequence[Fact], period_end: date, days: range) -> list[Fact]:
    """The period's facts in the first filing that has any. A later year's comparative is not it."""
    found = [
        fact
        for fact in facts
        if abs(fact.end - period_end) <= PERIOD_END_SLACK
        and (fact.end - fact.start).days in days
        and timedelta(0) <= fact.filed - fact.end <= LATEST_REPORT
    ]
    first = min(found, default=None)
    return [fact for fact in found if first and fact[:2] == first[:2]]


def _fourth_quarter(year: Fact, facts: Sequence[Fact]) -> Iterator[Reading]:
    """The year less its first nine months, as those stood when the year was filed."""
    nine_months = [
        fact
        for fact in facts
        if fact.start == year.start
        and (year.end - fact.end).days in _QUARTER_DAYS
        and fact.filed <= year.filed
    ]
    nine_months = [fact for fact in nine_months if fact.concept == year.concept] or nine_months
    newest = max(nine_months, default=None)
    for fact in nine_months:
        if newest and fact[:2] == newest[:2]:
            source = f"derived: XBRL year ({year.source}) less nine months ({fact.source})"
            yield Reading(year.value - fact.value, source)
