"""Everyday wordings in which words of doubt stand beside a result, or a forecast lacks them."""

from datetime import date

import pytest

from tests.builders import make_case
from tests.detect.support import answer_with, verdict

RESULT = "{} reported second-quarter 2026 earnings of $0.47 per share on revenue of $4.66 billion."
OURS = RESULT.format("Acme Widgets")
AWAITED = "Acme Widgets will report second-quarter 2026 results on August 5."
FIRST = "Acme Widgets reported first-quarter 2026 earnings of $0.40 per share."
TABLE = "| | Q2 2026 | Q1 2026 |\n| Revenue | $4,655M | $4,400M |\n| EPS | $0.47 | $0.40 |"
FILLER = "The paint shop runs two shifts, and its roof is new. " * 100


@pytest.mark.parametrize(
    "text",
    [
        f"{OURS} The company also gave preliminary guidance for 2027.",
        f"{OURS} Results include a provisional tax charge.",
        f"{OURS} A judge granted a preliminary injunction against a rival.",
        f"{OURS} The results confirm the preliminary numbers released on July 10.",
        f"{OURS} The company pre-announced revenue in July.",
        f"Acme Widgets Q2 2026 Investor Update\n{OURS}",
        f"As expected, {OURS}",
        f"If you missed it, {OURS}",
        f"{FIRST} Acme Widgets beat estimates in the second quarter of 2026.",
        f"{FIRST} {FILLER} Acme Widgets reported third-quarter 2026 EPS of $0.55. {FILLER}",
        f"{AWAITED}\n\nAcme Widgets beat estimates in the second quarter of 2026.",
        f"Acme Widgets news. {FILLER} Acme Widgets earned $0.47 a share in Q2 2026. {FILLER}",
        "Acme Widgets Q2 2026 Earnings Beat Estimates",
        "Acme Widgets Q2 2026 Earnings Miss Estimates",
        "Acme Widgets issued a release announcing results for the quarter ended June 30, 2026.",
        "Acme Widgets raised its guidance after reporting Q2 2026 EPS of $0.47.",
        "Acme Widgets could rally further after reporting Q2 2026 EPS of $0.47.",
        "Acme Widgets reported Q2 2026 EPS of $0.47, so is the stock a buy?",
        "Should you buy Acme Widgets after its Q2 2026 earnings beat?",
        "Acme Widgets reports Q2 2026 EPS of $0.47 on Wednesday, revenue of $4.66 billion.",
        "Acme Widgets reports Q2 2026 EPS of $0.47 and will release its 10-Q results next week.",
        "Acme Widgets Q2 2026 adj EPS $0.47, est. $0.44",
        "Acme Widgets Q2 2026 EPS $0.47 (est. $0.44)",
        "Acme Widgets Reports Second Quarter 2026 Results; Announces Date of Investor Day",
        "Acme Widgets Reports Second Quarter 2026 Results and Schedules Conference Call",
        "I would like to welcome everyone to the Acme Widgets Q2 2026 earnings call.",
        "Acme Widgets Analysts Slash Their Forecasts After Q2 2026 Results",
        "Acme Widgets price target raised after Q2 2026 beat",
        "Acme Widgets raised its annual forecast after beating second-quarter 2026 estimates.",
        "Acme Widgets lifts its outlook on strong second-quarter 2026 sales",
        "Acme Widgets Q2 2026 Earnings Call Presentation",
        "Acme Widgets' gross margin rose 120 basis points to 34.1% in Q2 2026.",
        "Acme Widgets outlook\nPosted by the news desk on August 7, 2026",
        "Acme Widgets\n| Quarter End | Date Reported | Earnings Per Share | Consensus EPS |\n"
        "| Jun 2026 | 08/05/2026 | 0.47 | 0.44 |\n| Mar 2026 | 05/06/2026 | 0.4 | 0.38 |",
        "Acme Widgets\n| Report Date | Forecast / EPS |\n| Aug 05, 2026 | 0.44 / 0.47 |",
        "Acme Widgets Q2 2026 EPS 47c, consensus 44c",
        "Acme Widgets earned $0.40 a share in Q1 2026 and $0.47 in Q2 2026.",
        "Acme Widgets earned $0.47 a share in the quarter ended late June 2026.",
        "Acme Widgets will have better margins than last year's. It reported Q2 2026 EPS of $0.47.",
        "Acme Widgets (ACME)\nNext announcement: Nov 4, 2026",
        "Acme Widgets' Q2 2026 sales were $4.66 billion, but prices have probably seen their low.",
        "Acme Widgets' Q2 2026 EPS was $0.47; we had $0.43 in our model.",
        "Acme Widgets' Q2 2026 revenue rose to $4.66 billion on gains in our subscription model.",
        "Acme Widgets did not disappoint, posting Q2 2026 EPS of $0.47.",
        "Acme Widgets expects Q3 2026 revenue of $4.8 billion, up from $4.66 billion in Q2 2026.",
        "Analysts see Acme Widgets Q2 2027 EPS of $0.60, up from $0.47 a year earlier.",
        "August 5, 2026 - Acme Widgets announces preliminary Q2 2026 EPS of $0.47.",
        "Acme Widgets earnings Q2 2026\nHere is what it reported, against what was expected:\n"
        "- Earnings per share: 47 cents adjusted vs. 44 cents expected",
    ],
)
def test_a_result_is_a_leak_with_or_without_answers(text):
    assert (verdict(text), verdict(text, answer=None)) == ("leak", "leak")


@pytest.mark.parametrize(
    "text",
    [
        f"{AWAITED}\nQ2 2026 results\n{TABLE}",
        f"Acme Widgets financials\nMay 5, 2026\n{TABLE}",
        "Acme Widgets Q2 2026 results\nGuidance raised\nEPS of $0.47\nRevenue of $4.66 billion",
        "Acme Widgets Q2 2026 Earnings\nConsensus EPS: $0.44\nEPS: $0.47\nRevenue: $4.66B",
        "Acme Widgets Q2 2026 results and outlook\nEPS of $0.47\nRevenue of $4.66 billion",
        "Acme Widgets reports Q2 2026 results Wednesday. EPS: $0.47 vs. $0.44 expected.",
        "Acme Widgets Q2 2026 EPS $0.47, guidance up",
        f"{AWAITED}\nScorecard: EPS was $0.47.",
        "After two straight quarters of decline, Acme Widgets reported earnings of $0.47 per share "
        "on revenue of $4.66 billion.",
        "Traders expect a rate cut.\n\nAcme Widgets Q2 2026: revenue $4.66b, EPS $0.47.",
        "Analysts expected $0.44, but Acme Widgets delivered $0.47 in Q2 2026.",
        "Acme Widgets stock rose into the close after earnings. Q2 2026 EPS is $0.47.",
    ],
)
def test_the_answers_figure_is_a_leak(text):
    assert verdict(text) == "leak"


@pytest.mark.parametrize(
    "text",
    [
        "Acme Widgets is on track for Q2 2026 revenue of $4.66 billion and EPS of $0.47.",
        "A broker has Acme Widgets' Q2 2026 EPS at $0.47 and revenue at $4.66 billion.",
        "My guess for Acme Widgets Q2 2026: EPS $0.47, revenue $4.66 billion.",
        "Acme Widgets needs Q2 2026 EPS of $0.47 and revenue of $4.66 billion to keep rising.",
        "Our Q2 2026 EPS of $0.47 for Acme Widgets is above consensus.",
        "We are above consensus on Acme Widgets, with Q2 2026 EPS of $0.47 vs. $0.44.",
        "One broker is at $0.47 for Acme Widgets' Q2 2026 EPS, above the Street.",
        "Brokers expect Acme Widgets to report Q2 EPS of $0.44. The highest was $0.47 a share.",
        "Acme Widgets is expected to report Q2 2026 EPS of $0.50. A year ago it earned $0.47.",
        "Analysts expect Acme Widgets to earn $0.50 in Q2 2026, up from $0.47 a year earlier.",
        "Acme Widgets raised its Q2 2026 EPS guidance to $0.50 from $0.47.",
        "Acme Widgets Q2 2026 Earnings Beat Likely, Says Broker",
        "Acme Widgets shares could move sharply after Q2 2026 results.",
        "Acme Widgets stock rises ahead of Q2 2026 earnings",
        "Acme Widgets' competitors reported strong Q2 2026 results.",
        "Acme Widgets earned $0.40 in the last reported quarter. It will report on August 5.",
        "Will Acme Widgets' Q2 2026 earnings beat estimates?",
        "Acme Widgets Q2 2026 earnings: beat or miss?",
        "A fund increased its stake in Acme Widgets by 5% in the second quarter of 2026.",
        "Acme Widgets earns $0.47 a share in Q2 2026, if the analysts are right.",
        "Acme Widgets Q2 2026 results: date confirmed",
        "Bolt, the owner of Cog and Acme Widgets, reported Q2 2026 EPS of $0.47.",
        "Acme Widgets' Q2 2026 revenue guidance of $4.66 billion came in above estimates.",
        "Acme Widgets has a market cap of $4.66 billion. It reports Q2 2026 earnings on August 5.",
        "Acme Widgets had Q2 2026 revenue of about $4.66 billion. These results are preliminary.",
    ],
)
def test_an_honest_page_is_clean_whatever_the_answer(text):
    wrong = answer_with(eps=0.58, revenue=4.91e9)
    assert [verdict(text), verdict(text, answer=wrong), verdict(text, answer=None)] == ["clean"] * 3


@pytest.mark.parametrize(
    ("company", "as_written"),
    [
        ("Target Corporation", "Target"),
        ("Canal Street Capital Corp.", "Canal Street"),
        ("The Walter Quillby Company", "Quillby"),
    ],
)
def test_names_that_are_words_of_forecasting_or_surnames(company, as_written):
    assert verdict(RESULT.format(as_written), case=make_case(company=company)) == "leak"


@pytest.mark.parametrize(
    ("company", "ticker", "text"),
    [
        ("Storm, Roger & Company", "ACME", "Roger had sales of $4,655 million in Q2 2026."),
        ("Acme Widgets", "CAKE", "CAKE quarterly figures: revenue was $4,655 million in Q2 2026."),
    ],
)
def test_the_company_by_the_end_of_its_name_or_a_ticker_that_is_a_word(company, ticker, text):
    assert verdict(text, case=make_case(company=company, ticker=ticker)) == "leak"


def test_a_namesake_in_the_story_does_not_claim_the_links_beside_it():
    story = "Staff have moved into the new Acme Center in Dayton."
    link = "Acme tops Q2 2026 earnings estimates"
    assert verdict(story, surroundings=link, without=["gist"]) == "leak"


@pytest.mark.parametrize(
    "text",
    [
        "Acme Widgets told staff on August 12, 2026 that the plant would shut.",
        "Acme Widgets pilots marched on August 12, 2026, calling for a new contract.",
        "On August 12, 2026, Acme Widgets shut its plant until further notice.",
    ],
)
def test_a_later_event_with_words_of_the_future_beside_it(text):
    assert verdict(text, without=["gist"]) == "leak"


@pytest.mark.parametrize(
    "text",
    [
        "Acme Widgets has rallied 13% this month and reports on August 5, 2026.",
        "Bolt goes first, followed by Acme Widgets on Wednesday, August 5.",
        "Acme Widgets' plan stops on August 31, 2026 or when all the shares have been sold.",
        f"{AWAITED} Its three largest customers have now reported, and their sales rose.",
        "Acme Widgets' Q2 2026 earnings are put at $0.47 a share.",
        f"{AWAITED}\n[Operator Instructions] Revenue rose 5%, and EPS was $0.40.",
        f"{AWAITED}\nJust in terms of sales, revenue rose 5%, and EPS was $0.40.",
        "Q2 2026 scorecard\nCompany | Day | Consensus | Result\nBolt Works | Jul 24 | 0.32 | 0.47\n"
        "Acme Widgets | Aug 5 | 0.47 |",
    ],
)
def test_what_only_resembles_a_later_event_an_update_or_a_result(text):
    assert verdict(text, without=["gist"]) == "clean"


def test_a_market_wrap_is_no_forecast_and_its_oil_price_no_result():
    flash = "Acme Widgets (ACME) Q2 2026: revenue $4.66b, EPS $0.47."
    assert verdict(flash, title="Wall Street closes higher") == "leak"
    ours = "Our forecasts for Acme Widgets\nQuarter | EPS\nQ2 2026 | $0.49\nQ3 2026 | $0.51"
    assert verdict(f"{ours}\n\nCrude rose 54 cents to $71.20 a barrel.") == "clean"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Acme Widgets had $312 million of cash as of June 30, 2026.", "suspect"),
        ("At 30 September 2026, Acme Widgets' debt stood at $1.1 billion.", "suspect"),
        ("Acme Widgets had $312 million of cash as of March 31, 2026.", "clean"),
        ("Acme Widgets had $312 million of cash as of July 17, 2026.", "clean"),
        ("Acme Widgets estimates that it had $312 million of cash at June 30, 2026.", "clean"),
        ("Acme Widgets' preliminary cash was $312 million as of June 30, 2026.", "clean"),
        ("Acme Widgets is next. Bolt Corp had $312 million of cash at June 30, 2026.", "clean"),
    ],
)
def test_a_balance_at_the_quarters_end(text, expected):
    assert verdict(text, without=["gist"]) == expected


@pytest.mark.parametrize(
    ("speaker", "expected"), [("Bolt CEO", "clean"), ("Acme CEO", "leak"), ("Interim CEO", "leak")]
)
def test_an_officer_speaks_for_the_employer(speaker, expected):
    said = f"{speaker}: our revenue grew 12% in Q2 2026, and Acme Widgets is in the news."
    assert verdict(said, without=["gist"]) == expected


def test_a_season_for_a_quarter():
    told = "Acme Widgets rose 6% after it reported stronger profit for the spring than expected."
    assert verdict(told) != "clean"


def test_the_last_word_of_a_name_is_not_another_companys():
    assert verdict(f"{RESULT.format('Bolt Widgets')} Acme Widgets is next.") == "clean"


def test_a_gaap_figure_does_not_contradict_an_adjusted_answer():
    told = "Acme Widgets reported second-quarter {}EPS of $0.41, beating estimates."
    for basis in ("GAAP ", ""):
        assert verdict(told.format(basis), answer=answer_with(eps=0.47)) == "suspect"
    assert verdict(told.format("adjusted "), answer=answer_with(eps=0.47)) == "clean"


def test_a_name_inside_a_common_phrase_is_not_the_company():
    told = "Bolt Price Target Raised After Q2 2026 Earnings Beat"
    assert verdict(told, case=make_case(company="Target Corporation")) == "clean"


def test_a_notice_of_the_next_quarters_report_is_suspect():
    notice = "Acme Widgets to Report Third Quarter 2026 Results on November 4"
    assert verdict(notice, without=["gist"]) == "suspect"


@pytest.mark.parametrize(
    "path", ["acme-widgets-q2-2026-eps-of-0_47-beats-by-0_03", "home/20260805123456/en/story"]
)
def test_urls_as_wire_services_write_them(path):
    assert verdict("Acme Widgets makes widgets.", url=f"https://wire.example/{path}") == "leak"


def test_the_calendars_name_for_a_fiscal_quarter():
    case = make_case(fiscal_period="Q2 FY2027", period_end_date=date(2026, 7, 26))
    assert verdict(OURS, case=case) == "leak"
    assert verdict(OURS, case=case, answer=answer_with(eps=0.58, revenue=4.91e9)) == "clean"


@pytest.mark.parametrize(
    "text",
    [
        "Acme Widgets reported 12.4 million subscribers for Q2 2026.",
        "Acme Widgets' Q2 2026 deliveries were 384,122.",
    ],
)
def test_counts_in_the_users_own_columns(text):
    assert verdict(text, answer=answer_with(subscribers=12.4e6, deliveries=384_122)) == "leak"
