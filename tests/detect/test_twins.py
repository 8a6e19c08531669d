"""Pairs of pages that differ in a few words: the first leaks and the second is clean."""

from dataclasses import replace
from functools import partial

import pytest

from tests.builders import ACME
from tests.detect import support

verdict = partial(support.verdict, without=["gist"], title="Acme Widgets (ACME)")

TWINS = {
    "nested JSON": (
        '{{"period": "{}", "eps": {{"actual": 0.52, "estimate": 0.44}}, "currency": "USD"}}',
        "2026-06-30",
        "2025-06-30",
    ),
    "YAML": (
        "- fiscalDateEnding: 2026-06-30\n  epsEstimated: 0.47\n  reportedEPS: {}\n"
        "- fiscalDateEnding: 2026-03-31\n  epsEstimated: 0.40\n  reportedEPS: 0.47",
        "0.47",
        "null",
    ),
    "XML": (
        "<row><periodEnd>{}</periodEnd><reportedEPS>0.47</reportedEPS><unit>USD</unit></row>",
        "2026-06-30",
        "2026-03-31",
    ),
    "years across, months down": (
        "Diluted EPS\n\n| | 2025 | 2026 |\n|---|---|---|\n| Mar | 0.39 | 0.40 |\n| Jun | {} |",
        "0.38 | 0.47",
        "0.47 | ",
    ),
    "years across, quarters down": (
        "Diluted EPS\n\n| | 2025 | 2026 |\n|---|---|---|\n| Q1 | 0.39 | 0.40 |\n| Q2 | {} |",
        "0.38 | 0.47",
        "0.47 | ",
    ),
    "a row for each company": (
        "Reported EPS\n\n| Company | {} |\n|---|---|---|\n| Acme Widgets | 0.40 | 0.47 |",
        "Q1 2026 | Q2 2026",
        "Q4 2025 | Q1 2026",
    ),
    "whole dollars and no header": (
        "Revenue (millions)\n\n|  |  |\n|---|---|\n| {} | $4655 |\n| 2025-12-31 | $4410 |",
        "2026-06-30",
        "2026-03-31",
    ),
    "one day for two years": (
        "Six months ended {} and 2025\nNet loss (70,800) (88,400)\nDepreciation 24,100 19,700",
        "June 30, 2026",
        "March 31, 2026",
    ),
    "a total whose scale is in the caption": (
        "In millions. Three months ended {}\n\nTotal net sales 4,655.0\n\nSee the notes.",
        "June 30, 2026",
        "March 31, 2026",
    ),
    "fields between dots": (
        "Quarter ending Jun 2026\n{} 0.47 · Consensus 0.44 · Year ago 0.38",
        "Reported",
        "Whisper",
    ),
    "a month for a quarter": ("Earnings\n\n{} Beat by $0.03", "Jun 2026", "Mar 2026"),
    "results named by their day": (
        "Acme Widgets Announces {}, 2026 Financial Results",
        "June 30",
        "March 31",
    ),
    "an empty table": (
        "| Quarter | Reported EPS | Consensus |\n|---|---|---|\n| Q2 2026 | {} | $0.44 |",
        "$0.47",
        "",
    ),
    "a fund before the company": (
        "Pike Capital lifted its holdings by 4% in June. The company reported {} EPS of $0.47.",
        "Q2 2026",
        "Q1 2026",
    ),
    "a sum of something else": (
        "Acme Widgets wrapped up a $38.2 million {} in the second quarter of 2026.",
        "profit",
        "expansion",
    ),
    "a rival's report": (
        "Acme Widgets rose 6% after a better-than-expected second-quarter 2026 report{}.",
        "",
        " from competitor Bolt Doors",
    ),
    "peers": ("{} already reported Q2 2026 results.", "It has", "Peers have"),
    "a named analyst": (
        "Analyst Jo Roe said the second-quarter 2026 print {} her model.",
        "cleared",
        "should clear",
    ),
    "a dashed day": ("An officer sold shares on {}-18-2026.", "08", "07"),
    "a span of days": (
        "Acme Widgets {} between August 6 and August 18, 2026.",
        "bought shares",
        "announced a shutdown",
    ),
    "a deadline": ("The deadline for claims {} on August 16, 2026.", "passed", "falls"),
    "a closing price": (
        "The options have {}, equal to the closing price of its stock on August 20, 2026.",
        "an exercise price of $11.37",
        "a price still to be set",
    ),
    "past events": ("## {} events\nAug 5, 2026 - Investor day | Slides", "Past", "Upcoming"),
    "dividends": (
        "Declared | Ex-date | Payable | Amount\n{} | Sep 30, 2026 | Oct 15, 2026 | $0.20",
        "Aug 5, 2026",
        "Jul 5, 2026",
    ),
    "short interest": (
        "Settlement date | Shares short | Days to cover\n{}/14/2026 | 31,204,118 | 5.2",
        "08",
        "07",
    ),
    "filings by period": (
        "Form | Description | Period | Filed\n4 | Insider trade | 2026-07-30 | {}",
        "2026-08-06",
        "2026-08-01",
    ),
    "a field of the past": ("{}: 08/20/2026", "Date of earliest transaction", "Expiration date"),
    "a timed headline": ("{}-17-26 08:00AM Five stocks to own", "Aug", "Jul"),
    "the next report": (
        "Acme Widgets is set to give its latest quarterly earnings report on {}.",
        "2026-11-04",
        "2026-08-05",
    ),
}


@pytest.mark.parametrize("kind", TWINS)
def test_only_the_first_twin_is_flagged(kind):
    page, leaking, clean = TWINS[kind]
    assert verdict(page.format(leaking)) in ("leak", "suspect")
    assert verdict(page.format(clean)) == "clean"


@pytest.mark.parametrize(
    "text",
    [
        "A: August 5, 2026 (confirmed).",
        "Q2 2026 earnings: Aug 5, after close (confirmed)",
        '{"period": "Q2 2026", "epsEstimate": 0.47, "previous": {"epsActual": 0.39}}',
        '{"upcoming": {"date": "2026-06-30", "epsEstimate": 0.44}, '
        '"latest": {"date": "2026-03-31", "epsActual": 0.39}}',
        "consensus:\n  fiscalPeriod: Q2 2026\n  eps: 0.47\n  revenue: 4.655B",
        "Monthly payout\n| Month | 2025 | 2026 |\n| May | 0.45 | 0.47 |\n| June | 0.45 | 0.47 |",
        "| Trade date | Strike | Expiry | Volume |\n| 07/30 | 50 | 08/21/2026 | 1,200 |",
        "Upcoming events\nPast events\nSeptember 10, 2026 Industrials Conference",
        "Calendar\nSep-10-26 10:00AM Industrials conference",
        "The notes mature on March 1, 2030, with interest paid twice a year.",
        "It announced second quarter results will be issued after trading on August 5, 2026.",
        "It has moved its release from July 29 to Wednesday, August 5, 2026.",
        "ERIE - Bolt Corp. (BOLT), a rival of Acme Widgets (ACME), reported Q2 2026 EPS of $0.47.",
        "Date,Open,High,Low,Close,Volume\n07/31/2026,52.90,53.44,52.12,52.75,412300\n"
        "Corporate calendar: earnings 08/05/2026; annual meeting 09/06/2026; no other events",
    ],
)
def test_pages_from_before_the_cutoff(text):
    assert verdict(text) == "clean"


@pytest.mark.parametrize(
    "text",
    [
        "Acme Widgets second-quarter 2026 results top analyst expectations",
        "Rivals struggled, but the company earned $0.47 a share in the second quarter of 2026.",
        "Acme Widgets posted a $38.2 million gain for the second quarter of 2026.",
        "In Q2 2026 Acme Widgets posted 0.47 excluding items.",
        '{"earnings": {"fiscalDateEnding": "2026-06-30", "reportedEPS": 0.47}, '
        '"meta": {"source": "consensus feed", "version": 2}}',
    ],
)
def test_leaks_that_resemble_a_clean_twin(text):
    assert verdict(text) == "leak"


def test_a_word_of_forecasts_in_the_name_does_not_hide_a_table():
    case = replace(ACME, company="Acme Street Capital")
    table = "| | Q2 2026 | Q1 2026 |\n|---|---|---|\n| Per share | 0.47 | 0.40 |"
    assert verdict(table, case=case, title="Acme Street Capital") == "leak"


def test_a_day_many_months_after_the_cutoff():
    case = replace(ACME, cutoff_iso="2026-02-03T21:00:00Z")
    assert verdict("On December 14, 2026 Acme Widgets sold a plant.", case=case) == "leak"
