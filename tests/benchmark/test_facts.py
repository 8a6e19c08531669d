import json
from datetime import date

import pytest

from audit.benchmark.announcements import day_of, results_filings
from audit.benchmark.figures.facts import CONCEPTS, first_reported
from snapshot.fetch.sec_listing import read_filings
from tests.benchmark.xbrl import EPS, company_facts, fact

NVIDIA, APPLE = "CIK0001045810", "CIK0000320193"
CONTRACTS = "RevenueFromContractWithCustomerExcludingAssessedTax"


def values(facts, figure, period_end="2026-06-30"):
    return [one.value for one in first_reported(facts, figure, date.fromisoformat(period_end))]


@pytest.mark.parametrize(
    ("company", "period_end", "expected"),
    [
        (NVIDIA, "2024-04-28", [[5.98], [26_044e6], [14_881e6]]),  # 0.60 after the split
        (NVIDIA, "2024-04-30", [[5.98], [26_044e6], [14_881e6]]),
        (NVIDIA, "2025-01-26", [[], [39_331e6], [22_091e6]]),  # a fourth quarter, across the split
        (APPLE, "2019-12-28", [[4.99], [91_819e6], [22_236e6]]),
        (APPLE, "2017-12-30", [[3.89], [88_293e6], [20_065e6]]),  # an older revenue concept
        (APPLE, "2022-12-31", [[1.88], [117_154e6], [29_998e6]]),  # 14 weeks
        (APPLE, "2025-06-28", [[1.57], [94_036e6], [23_434e6]]),  # not the year to date's 5.62
    ],
)
def test_real_company_facts(shared, company, period_end, expected):
    facts = json.loads((shared / f"samples/edgar/companyfacts/{company}.json").read_bytes())
    assert [values(facts, figure, period_end) for figure in CONCEPTS] == expected


def test_the_first_filing_wins_over_frames_and_the_year_to_date():
    rows = [
        fact(0.05, filed="2027-08-06", frame="CY2026Q2"),
        fact(0.44, filed="2026-10-01", form="10-Q/A"),
        fact(0.90, start="2026-01-01"),
        fact(0.50),
        {"end": "2026-06-30", "val": 9},
    ]
    assert values(company_facts(**{EPS: rows}), "eps_gaap") == [0.50]
    assert values(company_facts(**{EPS: rows[:1]}), "eps_gaap") == []


def test_revenue_is_merged_across_concepts():
    stale = fact(1e6, start="2017-04-01", end="2017-06-30", filed="2017-08-01")
    assert values(company_facts(Revenues=[stale], **{CONTRACTS: [fact(5e6)]}), "revenue") == [5e6]
    assert values(company_facts(Revenues=[fact(5e6)], **{CONTRACTS: [fact(5e6)]}), "revenue") == [
        5e6
    ]
    assert values(company_facts(Revenues=[fact(7e6)], **{CONTRACTS: [fact(5e6)]}), "revenue") == [
        7e6,
        5e6,
    ]


def test_a_fourth_quarter_has_derived_totals_and_no_eps():
    def year(whole, nine_months, restated):
        return [
            fact(whole, start="2025-07-01", form="10-K"),
            fact(nine_months, start="2025-07-01", end="2026-03-31", filed="2026-05-05"),
            fact(restated, start="2025-07-01", end="2026-03-31", filed="2027-05-05"),
        ]

    facts = company_facts(Revenues=year(40e6, 29e6, 20e6), **{EPS: year(4.0, 2.9, 2.0)})
    [revenue] = first_reported(facts, "revenue", date(2026, 6, 30))
    assert revenue.value == 11e6 and revenue.source.startswith("derived")
    assert values(facts, "eps_gaap") == []


@pytest.mark.parametrize(
    ("company", "period_end", "days"),
    [
        (NVIDIA, "2024-04-28", ["2024-05-22"]),
        (NVIDIA, "2022-07-31", ["2022-08-08", "2022-08-24"]),  # a pre-announcement
        (APPLE, "2018-12-31", ["2019-01-02", "2019-01-29"]),
        (APPLE, "2025-12-27", ["2026-01-29"]),
    ],
)
def test_real_lists_of_filings(shared, company, period_end, days):
    listing = json.loads((shared / f"samples/edgar/submissions/{company}.json").read_bytes())
    filings = list(read_filings(1, listing["filings"]["recent"]))
    found = results_filings(filings, date.fromisoformat(period_end))
    assert [day_of(filing).isoformat() for filing in found] == days


def test_a_late_annual_report_belongs_to_its_own_quarter():
    columns = {
        "accessionNumber": [f"0000000001-26-00000{number}" for number in range(5)],
        "form": ["8-K", "10-K", "8-K", "10-Q", "8-K"],
        "filingDate": ["2026-04-15", "2026-04-15", "2026-05-14", "2026-05-14", "2026-06-20"],
        "reportDate": ["", "2025-12-31", "", "2026-03-31", ""],
        "items": ["2.02", "", "2.02", "", "2.02"],
    }
    filings = list(read_filings(1, columns))
    assert results_filings(filings, date(2025, 12, 31)) == [filings[0]]
    assert results_filings(filings, date(2026, 3, 31)) == [filings[2]]
