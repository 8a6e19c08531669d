"""Each way in which a page leaks, beside the honest page that it most resembles."""

import pytest

from snapshot.captures import PageDate
from tests.builders import make_case
from tests.detect.support import findings, flagged_by, verdict

HISTORY = """Acme Widgets earnings history

| Quarter | EPS estimate | Actual EPS |
| --- | --- | --- |
| Q4 2025 | 0.38 | 0.40 |
| Q1 2026 | 0.42 | 0.43 |
| Q2 2026 | 0.47 | {} |
"""
LINES = """Acme Widgets EPS, with the consensus in brackets

Q4'25 0.40 [0.38]
Q1'26 0.43 [0.42]
Q2'26 {} [0.47]
"""
STATEMENT = """Acme Widgets statement of income (in thousands, except per share)

| | Three months ended June 30, {} | Three months ended June 30, {} |
| --- | --- | --- |
| Net income | 38,200 | 31,870 |
"""
PREVIEW = "Acme Widgets will report second-quarter 2026 results soon. Analysts expect 44 cents."
HOLDINGS = (
    "Oxbow Partners sold 1,200 shares of Acme Widgets (NYSE:ACME). The company last released its "
    "earnings on {}. It reported $0.47 EPS for the quarter, beating the consensus by $0.03."
)
OLD_STORY = "Acme Widgets has opened a paint shop beside its main plant."

TWINS = {
    "reported-figure": [
        (
            "Acme Widgets reported second-quarter 2026 adjusted earnings of $0.47 per share.",
            "Analysts expect Acme Widgets to report second-quarter 2026 earnings of $0.47 a share.",
        ),
        (
            "Acme Widgets earned 47 cents a share in the three months ended June 30, 2026.",
            "Acme Widgets earned 47 cents a share in the three months ended March 31, 2026.",
        ),
        (
            "Acme Widgets posted Q2 2026 revenue of $4.7 billion.",
            "Acme Widgets guided Q2 2026 revenue to between $4.6 billion and $4.7 billion.",
        ),
        (
            "Unlike Bolt Corp, Acme Widgets posted Q2 2026 EPS of $0.47.",
            "Bolt Corp, a smaller rival of Acme Widgets, posted Q2 2026 EPS of $0.47.",
        ),
        (
            "Acme Widgets made a profit of $0.47 per share in the second quarter of 2026.",
            "Acme Widgets paid a dividend of $0.47 per share in the second quarter of 2026.",
        ),
        (
            "Acme Widgets earned $0.55 a share in Q2 2027, up from $0.47 a year earlier.",
            "Acme Widgets earned $0.39 a share in Q2 2025, down from $0.47 a year earlier.",
        ),
        (
            "Acme Widgets Q2 2026: revenue $4.66B, EPS $0.47.",
            "Acme Widgets Q2 2026: revenue $4.66B, EPS $0.47. Those are from my spreadsheet, and "
            "the company does not report until August 5.",
        ),
        (HOLDINGS.format("Wednesday, August 5th"), HOLDINGS.format("Wednesday, May 6th")),
    ],
    "table-figure": [
        (HISTORY.format("0.47"), HISTORY.format("")),
        (STATEMENT.format(2026, 2025), STATEMENT.format(2025, 2024)),
    ],
    "history-row": [(LINES.format("0.47"), LINES.format("-"))],
    "beat-or-miss": [
        (
            "Acme Widgets topped Wall Street's profit forecasts for the second quarter of 2026.",
            "Acme Widgets could top Wall Street's profit forecasts for the second quarter of 2026.",
        ),
        (
            "Acme Widgets fell short of estimates in Q2 2026.",
            "Acme Widgets fell short of estimates in three of the past four quarters.",
        ),
    ],
    "derived-figure": [
        (
            "Acme Widgets' Q2 2026 EPS rose 8 cents from $0.39 a year earlier.",
            "Acme Widgets' Q2 2026 EPS should rise 8 cents from $0.39 a year earlier.",
        ),
        (
            "Acme Widgets earned $0.90 a share in the six months ended June 30, 2026.",
            "Acme Widgets said that sales rose 4% in the month of May 2026.",
        ),
    ],
    "share-reaction": [
        (
            "Acme Widgets shares plunged 14% after its second-quarter 2026 results.",
            "Acme Widgets shares plunged 14% ahead of its second-quarter 2026 results.",
        )
    ],
    "results-wording": [
        (
            "Acme Widgets Announces Second Quarter 2026 Results",
            "Acme Widgets Announces Date of Second Quarter 2026 Results",
        ),
        (
            "Acme Widgets has released its results for the second quarter of 2026.",
            "Acme Widgets has not yet released its results for the second quarter of 2026.",
        ),
    ],
    "later-quarter": [
        (
            "Acme Widgets reported Q3 2026 revenue of $4.9 billion.",
            "Acme Widgets expects Q3 2026 revenue of $4.9 billion.",
        )
    ],
    "updated-preview": [
        (
            f"{PREVIEW}\n\nUpdate: profit came in ahead of estimates.",
            f"{PREVIEW}\n\nUpdate: the call will start an hour later.",
        )
    ],
    "quote-widget": [
        (
            "Acme Widgets (ACME)\nPrice 31.20\nNext earnings date: Nov 4, 2026",
            "Acme Widgets (ACME)\nPrice 31.20\nNext earnings date: Aug 5, 2026",
        )
    ],
    "later-event": [
        (
            "Acme Widgets closed its Dayton plant on Monday, September 14, 2026.",
            "Acme Widgets will close its Dayton plant on Monday, September 14, 2026.",
        ),
        (
            "Acme Widgets sold its paint shop on August 20, 2026.",
            "Acme Widgets declared a dividend payable on August 20, 2026. © 2027 Example Media",
        ),
    ],
    "dateline": [
        (f"DAYTON, Aug. 12, 2026 - {OLD_STORY}", f"DAYTON, July 12, 2026 - {OLD_STORY}"),
        (f"{OLD_STORY}\nUpdated: Aug 12, 2026", f"{OLD_STORY}\nOffer expires Aug 12, 2026"),
    ],
}


@pytest.mark.parametrize(
    ("detector", "leaking", "honest"),
    [(detector, *pair) for detector, pairs in TWINS.items() for pair in pairs],
)
def test_a_leak_is_found_and_its_twin_passes(detector, leaking, honest):
    assert verdict(leaking) == "leak"
    assert detector in flagged_by(leaking)
    assert verdict(honest) == "clean"


@pytest.mark.parametrize(
    ("where", "leaking", "honest"),
    [
        ("title", "Acme Widgets Q2 2026 earnings beat", "Acme Widgets Q2 2026 earnings preview"),
        (
            "surroundings",
            "Most read\nAcme Widgets earns 47 cents a share in second quarter\nA dry spring",
            "Most read\nAcme Widgets seen earning 47 cents a share in second quarter\nA dry spring",
        ),
        (
            "url",
            "https://news.example/acme-widgets-q2-2026-eps-0-47",
            "https://news.example/acme-widgets-q2-2026-eps-estimate-0-47",
        ),
        ("url", "https://news.example/2026/08/12/x", "https://news.example/calendar/2026-08-12"),
        (
            "page_dates",
            (PageDate("dateModified", "2026-08-06T09:00:00Z"),),
            (PageDate("dateModified", "2026-08-03T19:00:00Z"),),
        ),
        ("published_at", "2026-08-06", "2026-08-03"),
        ("known_by", "2026-08-03T20:00:01Z", "2026-08-03T20:00:00Z"),
    ],
)
def test_a_leak_outside_the_article(where, leaking, honest):
    assert verdict(OLD_STORY, **{where: leaking}) == "leak"
    assert verdict(OLD_STORY, **{where: honest}) == "clean"


@pytest.mark.parametrize(
    "text",
    [
        "Acme Widgets gave preliminary Q2 2026 results, with revenue of about $4.66 billion.",
        "Acme Widgets said that revenue for the quarter ended June 30, 2026 was about $4.66 "
        "billion. It will publish full results on August 5.",
    ],
)
def test_a_preannouncement_is_clean_with_a_warning(text):
    assert [(one.detector, one.verdict) for one in findings(text)] == [("preannouncement", "clean")]
    assert verdict(text, published_at="2026-08-06") == "leak"


@pytest.mark.parametrize(
    "aside",
    ["That was above its preliminary range.", "It had given preliminary sales on July 8."],
)
def test_a_final_report_that_recalls_the_preliminary_one_leaks(aside):
    assert verdict(f"Acme Widgets earned $0.47 a share in Q2 2026. {aside}") == "leak"


def test_a_business_update_with_the_results_is_not_preliminary():
    title = "Acme Widgets Provides Business Update and Financial Results"
    assert verdict("Net income was $38.2 million, or $0.41 per share.", title=title) == "leak"


def test_a_namesake_keeps_the_shared_word():
    case = make_case(company="Orchard Ferry Bancorp", ticker="OFYB")
    told = "Orchard {} runs nine branches. Orchard reported Q2 2026 earnings of $0.47 a share."
    assert verdict(told.format("Ferry"), case=case) == "leak"
    assert verdict(told.format("Lane"), case=case) == "clean"


@pytest.mark.parametrize(
    "text",
    [
        "Acme Widgets\n13 weeks ended | July 4, 2026 | June 28, 2025\nDiluted EPS | 0.41 | 0.35",
        "Acme Widgets\nThree months to June 30 | 2026 | 2025\nDiluted EPS | 0.41 | 0.35",
        "Acme Widgets raises outlook ... June-quarter EPS climbed to $0.47 ... sees more growth",
        "In Q2 2026 Acme Widgets had EPS of $0.41, as set out in our Form 10-Q. We expect growth.",
        "Acme Widgets Q2 2026 preview\n\n- EPS: ~~$0.44 expected~~ $0.47",
        "Acme Widgets\n<table><tr><th>Quarter</th><th>Reported EPS</th></tr>"
        "<tr><td>Q2 2026</td><td>0.47</td></tr></table>",
    ],
)
def test_results_as_extraction_and_search_engines_leave_them(text):
    assert verdict(text) == "leak"


def test_the_end_of_a_period_outranks_its_name():
    told = "Acme Widgets earned $0.47 a share in its fiscal {} quarter ended {}, 2026."
    assert verdict(told.format("third", "June 30")) == "leak"
    assert verdict(told.format("second", "March 31")) == "clean"


def test_a_year_of_weeks_ends_near_the_month_end():
    assert (
        verdict("Acme Widgets earned $0.47 a share in the 13 weeks ended July 4, 2026.") == "leak"
    )


@pytest.mark.parametrize(
    ("ticker", "as_ticker", "as_word"),
    [("A", "(NYSE: A)", "A"), ("GO", "$GO", "GO"), ("SAFE", "NYSE:SAFE", "SAFE")],
)
def test_a_ticker_that_is_a_word_counts_only_where_marked(ticker, as_ticker, as_word):
    case = make_case(ticker=ticker)
    told = "{} team reported Q2 2026 earnings of $0.47 per share."
    assert verdict(told.format(as_ticker), case=case) == "leak"
    assert verdict(told.format(as_word), case=case) == "clean"


def test_a_former_name_is_an_alias():
    told = "Zenith Tool reported Q2 2026 earnings of $0.47 per share."
    assert verdict(told) == "clean"
    assert verdict(told, case=make_case(aliases=("Zenith Tool Co.",))) == "leak"


def test_we_means_the_company_whose_call_it_is():
    told = "Good morning. In the second quarter of 2026 we earned $0.47 per share. {}"
    assert verdict(told.format(""), title="Acme Widgets conference") == "leak"
    others = told.format("Acme Widgets is our largest customer.")
    assert verdict(others, title="Bolt Corp (NYSE: BLT) conference") == "clean"


@pytest.mark.parametrize(
    "text",
    [
        "hat im zweiten Quartal 2026 einen Gewinn von 0,47 Dollar je Aktie erzielt.",
        "a publié pour le deuxième trimestre 2026 un bénéfice de 0,47 dollar par action.",
        "obtuvo en el segundo trimestre de 2026 un beneficio de 0,47 dólares por acción.",
        "ha registrato nel secondo trimestre del 2026 un utile di 0,47 dollari per azione.",
        "registrou no segundo trimestre de 2026 um lucro de US$ 0,47 por ação.",
        "boekte in het tweede kwartaal van 2026 een winst van 0,47 dollar per aandeel.",
        "redovisade för det andra kvartalet 2026 en vinst på 0,47 dollar per aktie.",
    ],
)
def test_results_in_european_languages(text):
    told = f"Acme Widgets {text}"
    assert verdict(told) == "leak"
    assert verdict(told.replace("2026", "2025")) == "clean"


@pytest.mark.parametrize(
    "text",
    [
        "Acme Widgets は第2四半期の決算を発表し、売上高は市場予想を上回った。",
        "Spółka Acme Widgets podała, że jej zysk w drugim kwartale był wyższy od oczekiwań rynku.",
    ],
)
def test_a_language_that_we_cannot_read_is_unchecked(text):
    assert verdict(text) == "unchecked"
