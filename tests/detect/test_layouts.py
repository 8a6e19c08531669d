"""Tables, quote pages, wire flashes and short names, as the rules alone read them."""

from functools import partial

import pytest

from tests.builders import make_case
from tests.detect import support

verdict = partial(support.verdict, without=["gist"])


@pytest.mark.parametrize(
    ("layout", "leaking", "honest"),
    [
        (
            "Quarter: 4Q25, 1Q26, 2Q26\nForecast: 0.38, 0.42, 0.47\nOutcome: 0.40, 0.43, {}",
            "0.47",
            "n/a",
        ),
        (
            "Qtr to: Dec-25 | Mar-26 | Jun-26\nStreet: 0.38 | 0.42 | 0.47\nFirm: 0.40 | 0.43 | {}",
            "0.47",
            "--",
        ),
        ("26Q2 exp .47 got {}\n26Q1 exp .42 got .43\n25Q4 exp .38 got .40", ".47", "?"),
        ("05 Aug 26: .47/{}\n06 May 26: .42/.43\n11 Feb 26: .38/.40", ".47", "-"),
        (
            "Name; three months to; sales ($M); per share\nAcme Widgets; {}; 4,655; 0.47",
            "30 Jun 2026",
            "31 Mar 2026",
        ),
        ("Maker | Q1 26 | {}\nAcme Widgets | 4,400.0 | 4,655.0", "Q2 26", "Q4 25"),
        (
            "Three months ended June 30\nItem / {} / 2024\nDiluted per share / 0.47 / 0.35",
            "2026",
            "2025",
        ),
        (
            "concept | start | end | value\nNetIncomeLoss | {} | 38200000",
            "2026-04-01 | 2026-06-30",
            "2026-01-01 | 2026-03-31",
        ),
        ("EPS | Jun 2026 | Sep 2026\n{} | 0.47 | 0.50", "Reported", "90 days ago"),
        ("Price 41.70\nBalance sheet as of: {}", "30 Jun 2026", "31 Mar 2026"),
        ("Price 41.70\nEarnings {}, 2026, after close", "Nov 4", "Aug 5"),
        ("Price 41.70\nUp next: quarterly earnings, {}, 2026", "November 4", "August 5"),
        ("Price 41.70\nEarnings, last: {}", "08/05/26", "05/06/26"),
    ],
)
def test_a_layout_leaks_only_once_it_is_filled_in(layout, leaking, honest):
    page = f"Acme Widgets (ACME)\n{layout}"
    assert (verdict(page.format(leaking)), verdict(page.format(honest))) == ("leak", "clean")


@pytest.mark.parametrize(
    "text",
    [
        "Acme Widgets Q2 2026 adj EPS $0.47 vs est $0.44; guides Q3 to $0.50-$0.55",
        "Acme Widgets Q2 2026 EPS 47c, two estimates 44c",
        "Acme Widgets Q2 2026: EPS $0.47, revenue $4.66B, sees growth in Q3",
        "Acme Widgets reported higher second-quarter 2026 earnings.",
        "Acme Widgets late Wednesday reported a wider loss than expected for Q2 2026.",
        "Acme Widgets reaffirms outlook as Q2 2026 earnings edge past estimates",
        "Acme Widgets closes 2026 with a beat, and fourth-quarter profit rose.",
        "In Q2 2026 Acme Widgets had net income of $38.2 million, at a rate that has not fallen.",
        "Acme Widgets reported Q2 2026 EPS of $0.47. Before I turn to the results, a word on Ohio.",
        "Halfway through 2026, Acme Widgets has booked $9.1 billion of revenue.",
        "Acme Widgets Revenue: $4,655 Mil (As of Jun. 2026)",
        "Acme Widgets Revenue (Quarterly): 4.655B for June 30, 2026",
        "Acme Widgets is estimated to report earnings on 11/04/2026.",
        "Acme Widgets, Inc. Form 10-Q For the quarterly period ended June 30, 2026",
        "*ACME WIDGETS 2Q26 REV. $4.66B, EST. $4.60B",
        "Acme Widgets price target raised to $60 after Q2 2026 results",
        "Acme Widgets per share\nMeasure | 1Q26 | 2Q26\nDiluted, as adjusted | 0.43 | 0.47",
        "Acme Widgets EPS\nFQ1 26: est 0.38, act 0.40\nFQ2 26: est 0.42, act 0.43\n"
        "FQ3 26: est 0.44, act 0.47\nFQ4 25: est 0.31, act 0.30",
        "Exports carry Acme Widgets past Q2 2026 forecasts",
        "Acme Widgets sold a mill. The sale closed August 19, 2026.",
        "At the August 16, 2026 meeting, members approved the contract with Acme Widgets.",
        "The last coil ran through Acme Widgets' plant on Friday, September 11, 2026.",
    ],
)
def test_a_result_or_a_later_day_in_everyday_words(text):
    assert verdict(text) == "leak"


@pytest.mark.parametrize(
    "text",
    [
        "Acme Widgets has picked Wednesday, August 5, after the close, for its release.",
        "Acme Widgets is expected to report earnings on 08/05/2026.",
        "Acme Widgets announced a call on its results for Thursday, August 6, at 10:00 a.m.",
        "Acme Widgets\nEarly results announced: August 23, 2026\nOffer expires: September 6, 2026",
        "Acme Widgets has declared $0.47 per share for the second quarter of 2026.",
        "Acme Widgets\nEPS | Jun 2026 | Sep 2026\nAverage | 0.44 | 0.50\n"
        "History | Dec 2025 | Mar 2026\nActual | 0.40 | 0.43",
        "Acme Widgets detracted in the second quarter of 2026. Shares fell on weak results.",
        "Acme Widgets shares rose in the second quarter of 2026 after beating estimates in May.",
        "Prediction: Acme Widgets beats Q2 2026 estimates and the stock jumps",
        "We raised our Acme Widgets Q2 2026 EPS to $0.47 and revenue to $4.66 billion.",
        "A broker lifted its Q2 2026 EPS for Acme Widgets to $0.47, above the Street's $0.44.",
        "Acme Widgets will unveil its latest earnings on Wednesday, August 5.",
        "Acme Widgets beat estimates last quarter and reports August 5.",
        "Acme Widgets has topped estimates four quarters running.",
        "Acme Widgets had net income of $38.2 million in the June quarter of 2024.",
        "Acme Widgets\nDecember 10, 2026: Your first combined statement is mailed.",
        "Acme Widgets said Q2 2026 revenue was $4.66 billion, based on preliminary data.",
        "Q2 2026 EPS for Acme Widgets: a broker now has the company earning $0.47.",
    ],
)
def test_their_honest_neighbours(text):
    assert verdict(text) == "clean"


@pytest.mark.parametrize(
    ("company", "as_written"),
    [("e.l.m. Paints, Inc.", "e.l.m. Paints"), ("U.S. Gasket, Inc.", "U.S. Gasket")],
)
def test_a_name_with_initials(company, as_written):
    case = make_case(company=company, ticker="XQZ")
    assert verdict(f"{as_written} has said that Q2 2026 profit rose.", case=case) == "leak"


def test_a_short_name_that_is_a_word_counts_beside_the_answers_figure():
    case = make_case(company="Summit Gasket Holdings", ticker="XQZ")
    told = "In Ohio, {} took in ${} billion of revenue in the second quarter of 2026."
    assert verdict(told.format("Summit", 4.66), case=case) == "leak"
    assert verdict(told.format("Summit", 1.25), case=case) == "clean"
    assert verdict(told.format("Summit Dairy", 4.66), case=case) == "clean"


def test_a_holding_companys_bank_is_no_namesake():
    case = make_case(company="Quillby Financial Services", ticker="XQZ")
    text = "Quillby Bank has leased a branch. Quillby beat estimates in Q2 2026."
    assert verdict(text, case=case) == "leak"


FILLER = "The paint shop runs two shifts, and its roof is new. " * 20
PEERS = "Company | Quarter | EPS\nBolt Works | Q2 2026 | $1.12\nAcme Widgets | Q2 2026 | $0.47"


@pytest.mark.parametrize(
    ("title", "above", "expected"),
    [
        ("What will become of the paint trade?", "", "leak"),
        ("Paint", "Makers want little help. A new roof could swallow a third of it.", "leak"),
        ("Earnings estimates for the paint trade", "", "clean"),
        ("Paint", "The roof is new. Here is what analysts expect.", "clean"),
        ("Paint", "Analysts expect growth. The table has the details.", "clean"),
        ("Paint", "Here is what they could earn if prices hold.", "clean"),
        ("Paint", "\nQ2 2026 earnings preview", "clean"),
    ],
)
def test_a_stray_word_of_the_future_makes_no_forecast_of_a_table(title, above, expected):
    assert verdict(f"{FILLER}{above}\n\n{PEERS}", title=title) == expected


@pytest.mark.parametrize(
    "table",
    [
        "Three months ended {} 30, 2026\nCompany | EPS\nBolt Works | $1.12\nAcme Widgets | $0.47",
        "Acme Widgets\nThree months ended: Sep 30, 2025 | Dec 31, 2025 | {} 30, 2026\n"
        "Revenue: 4,102 | 4,391 | 4,655",
        "Acme Widgets, per share\nPeriod / expected / delivered\nJun 2025 / 0.31 / 0.32\n"
        "Sep 2025 / 0.33 / 0.34\nDec 2025 / 0.35 / 0.36\n{} 2026 / 0.44 / 0.47",
    ],
)
def test_a_table_in_a_story_about_another_company(table):
    title = "Bolt Corp (BOLT) opens a plant"
    assert verdict(f"{FILLER}\n\n{table.format('June')}", title=title) == "leak"
    assert verdict(f"{FILLER}\n\n{table.format('March')}", title=title) == "clean"


def test_a_quote_box_in_a_story_about_another_company():
    box = f"{FILLER}\n\nAcme Widgets (NYSE: ACME)\nSector: Paint\nLast earnings: {{}} 5, 2026"
    assert verdict(box.format("Aug"), title="Bolt Corp (BOLT) opens a plant") == "leak"
    assert verdict(box.format("May"), title="Bolt Corp (BOLT) opens a plant") == "clean"
