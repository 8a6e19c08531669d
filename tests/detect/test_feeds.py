"""What data sites and APIs return: logs of prices and filings, data frames and JSON."""

import json
from functools import partial

import pytest

from tests.detect import support

verdict = partial(support.verdict, without=["gist"], title="Acme Widgets (ACME)")


@pytest.mark.parametrize(
    ("log", "after", "before"),
    [
        (
            "Date Open High Low Close Volume\n{} 66.10 67.45 64.80 65.32 912,400",
            "8/14/26",
            "7/31/26",
        ),
        (
            "  Open   High  Close  Volume\nDate\n{} 00:00:00-04:00  41.20  41.66  41.38  310400",
            "2026-08-04",
            "2026-08-03",
        ),
        (
            "Date | Firm | Action | Target\n{} | Pike & Co | Upgrade | $58",
            "Aug-06-26",
            "Jul-06-26",
        ),
        (
            "| Insider | Date | Type | Shares |\n|---|---|---|---|\n| Roe | {} | Sale | 2,000 |",
            "Aug 19 '26",
            "Aug 19 '25",
        ),
        ("Filed | Form | Description\n{} | 10-Q | Quarterly report", "6 Aug 2026", "7 May 2026"),
        ('{{"form": ["10-Q"], "filingDate": ["{}"]}}', "2026-08-06", "2026-05-07"),
        ('{{"07. latest trading day": "{}", "price": 64.37}}', "2026-08-05", "2026-08-03"),
        ('{{"regularMarketTime": {}, "price": 64.37}}', 1785960000, 1785787200),
        ('{{"{}": {{"1. open": "83.10", "4. close": "84.72"}}}}', "2026-08-07", "2026-07-07"),
        ('[{{"date": "{}", "open": 83.1, "close": 84.72}}]', "2026-08-07", "2026-07-07"),
    ],
)
def test_an_entry_after_the_cutoff_is_a_leak(log, after, before):
    assert verdict(log.format(after)) == "leak"
    assert verdict(log.format(before)) == "clean"


@pytest.mark.parametrize(
    ("days", "expected"),
    [
        (["09/03/2026"], "suspect"),
        (["09/03/2026", "08/28/2026"], "leak"),
        (["12/06/2026", "11/06/2026"], "clean"),
        (["09/03/2026", "27/02/2026"], "clean"),
    ],
)
def test_the_other_rows_show_whether_the_day_comes_first(days, expected):
    rows = "".join(f"\n{day} | 66.10 | 65.32" for day in days)
    assert verdict(f"Date | Open | Close{rows}") == expected


@pytest.mark.parametrize(
    "text",
    [
        "Expiration | Strike | Close | Volume\nSep 18, 2026 | 50.00 | 2.10 | 310",
        "Date | Open | Close | Forecast\nSep 18, 2026 | 50.00 | 52.10 | up",
        "Event | Implied | Realized\nMay 6, 2026 | 9.4% | +3.0%\nAug 5, 2026 | 9.8% | TBD",
        "Filed | Form | Description\nJul 28, 2026 | 8-K | Meeting set for September 9, 2026",
        "The market will open and close early\nNov 27, 2026 at 1 p.m.",
        '{"ex_dividend_date": "2026-09-16", "declaration_date": "2026-07-20"}',
        "Earnings Date\n2026-11-04 16:00  NaN  NaN\n2026-08-05 16:00  0.44  NaN",
        "Analyst Rating Consensus\nBuy\nEarnings Date Aug 5, 2026",
        "Date | Actual move | Implied move\nAug 5, 2026 | | 6.1%\nMay 6, 2026 | -3.2% | 5.5%",
        "Forecast for 14 days\nDate | Open | Close\n2026-08-10 | 51.2 | 51.7",
        '{"reportedDate": "2026-08-05", "reportedEPS": "None", "estimatedEPS": "0.44"}',
        '{"declarationDate": "2026-10-28", "status": "projected"}',
        '{"labels": ["Q1 2026", "Q2 2026"], "eps": [0.40, 0.47], "isEstimate": [false, true]}',
        "Document 2026-0/1",
        "Consensus EPS\n2026Q1: 0.40\n2026Q2: 0.47\n2026Q3: 0.50",
        "Latest Earnings: 08/05/26 [AMC]",
        '{"date": "2026-08-05", "eps": "", "eps_est": "0.44", "eps_prior": "0.40"}',
    ],
)
def test_what_is_only_planned_is_clean(text):
    assert verdict(text) == "clean"


def chart(actual):
    quarters = ["Jun 25", "Sep 25", "Dec 25", "Mar 26", "Jun 26"]
    series = [{"name": "Actual", "data": [0.47, 0.36, 0.38, 0.4, actual]}]
    return json.dumps({"title": "EPS", "categories": quarters, "series": series})


def history(key):
    quarter = {"raw": 1782777600, "fmt": "2026-06-30"}
    return json.dumps({"history": [{"quarter": quarter, key: {"raw": 0.47, "fmt": "0.47"}}]})


def statement(day):
    return f"      {day}    2025-12-31\nTotal Revenue   4.655000e+09  4.400000e+09"


def news(headline):
    return json.dumps({"news": [{"id": 48120771, "headline": headline, "source": "desk"}]})


@pytest.mark.parametrize(
    ("make", "leaking", "honest"),
    [
        (chart, 0.47, None),
        (history, "epsActual", "epsEstimate"),
        (statement, "2026-06-30", "2026-03-31"),
        (news, "Acme Widgets Q2 2026 EPS $0.47 Beats Estimate", "Acme Sees Q2 2026 EPS Of $0.47"),
        ('{{"Symbol": "ACME", "LatestQuarter": "{}"}}'.format, "2026-06-30", "2026-03-31"),
    ],
)
def test_figures_in_json_and_data_frames(make, leaking, honest):
    assert verdict(make(leaking)) == "leak"
    assert verdict(make(honest)) == "clean"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Resolved: YES", "leak"),
        ("Outcome: No", "leak"),
        ("Resolution: Yes, if EPS tops $0.44", "clean"),
        ("Status: open\nResolved: No", "clean"),
        ("Outcome: Yes 62% No 38%", "clean"),
    ],
)
def test_a_prediction_market_that_has_paid_out(line, expected):
    terms = "It resolves to Yes if they do, and to No otherwise."
    title = "Will Acme Widgets beat Q2 2026 earnings estimates?"
    assert verdict(f"{terms}\n{line}", title=title) == expected
