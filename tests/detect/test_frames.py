"""Figures whose meaning is set elsewhere on the page: a footnote, a header, a remark."""

from datetime import date
from functools import partial

import pytest

from tests.builders import make_case
from tests.detect import support

verdict = partial(support.verdict, without=["gist"], title="Acme Widgets")
TOLD = "Acme Widgets posted EPS of $0.47 on revenue of $4.66 billion in Q2 2026."


@pytest.mark.parametrize("mark", ["*", "†", " (1)", " (a)"])
@pytest.mark.parametrize(
    "layout",
    [
        "Quarter | EPS\nQ1 2026 | 0.40\nQ2 2026 | 0.47{mark}",
        "| | Q1 2026 | Q2 2026{mark} |\n| EPS | 0.40 | 0.47 |",
        "Acme Widgets earned $0.47 per share{mark} in Q2 2026.",
    ],
)
def test_a_footnote_says_what_its_mark_means(layout, mark):
    marked = f"{layout.format(mark=mark)}\n\n{mark.strip()} "
    assert verdict(f"{marked}Analysts' consensus.") == "clean"
    assert verdict(f"{marked}Adjusted EPS consensus estimate.") == "clean"
    for remark in ("Adjusted for a legal charge.", "May not sum.", "Analysts expected $0.44."):
        assert verdict(f"{marked}{remark}") == "leak"


@pytest.mark.parametrize(
    ("remark", "expected"),
    [
        ("No filing has been received, so the figures shown are estimates.", "suspect"),
        ("Margin: [XX.X], against [XX.X].", "suspect"),
        ("Q3 2026 has not been reported.", "leak"),
        ("The 10-Q has not yet been filed.", "leak"),
        ("Goodbye, {first_name}. {unsubscribe_link}", "leak"),
        ("Bolt Corp has not yet reported.", "leak"),
    ],
)
def test_a_page_that_disowns_its_figures_is_only_suspect(remark, expected):
    assert verdict(f"{TOLD} {remark}") == expected


@pytest.mark.parametrize(
    ("layout", "leaking", "honest"),
    [
        ("EPS\nYear | Q1 | Q2 | Q3\n2026 | 0.40 | {} |\n2025 | 0.35 | 0.47 | 0.36", "0.47", ""),
        (
            "Fiscal Quarter | Q2 2026 | Q1 2026\nPeriod Ending | {} | Sep '25\nEPS | 0.47 | 0.40",
            "Jun '26",
            "Dec '25",
        ),
        ("Quarter | Date | Result\nQ2 2026 | {} | Beat", "08/05/2026", "05/06/2026"),
        ("Our model\n$M 1Q26A 2Q26{} 3Q26E 2026E\nEPS 0.40 0.47 0.49 1.90", "A", "E"),
        (
            "Our year ends in {}.\nQuarter | Consensus | Reported\nQ3 2026 | 0.38 | 0.40",
            "December",
            "June",
        ),
        ("For Q3 2026 we expect 2% sequential growth {} $4,655 million.", "from", "to"),
        ("Q3 2026 revenue {} $4,888 million, up 5% sequentially.", "was", "should be"),
        ("On {}, 2026, the board agreed that its chief would leave.", "August 12", "July 12"),
        ("The bid is 31% above the closing price on {}, 2026.", "October 9", "June 9"),
        ("Q2 2026\nEarnings Release | Replay | Transcript{}", "", " will be posted here"),
        ("{} year starts in July. Q3 2026 EPS was $0.52.", "The school", "Our fiscal"),
        ("Next earnings date: {}, 2026\nAug 20, 2026 ex-dividend date", "Oct 28", "Aug 5"),
        ("Q2 2026 {} 47 cents, with gold at $3,000 an ounce.", "EPS was", "saw silver gain"),
        ("Pike cut it from buy to hold on {}, August 10th.", "Monday", "Sunday"),
    ],
)
def test_one_detail_decides(layout, leaking, honest):
    assert verdict(layout.format(leaking)) == "leak"
    assert verdict(layout.format(honest)) == "clean"


@pytest.mark.parametrize(
    "layout",
    [
        "As of | {} | 12/31/25\nTotal assets | 6,412,880 | 6,290,551",
        "NAV per share $15.02 (as of {})",
        "$3.4 billion in total assets\n412,000 customers\nFigures as of {}.",
    ],
)
def test_a_balance_under_its_day(layout):
    assert verdict(layout.format("6/30/26")) == "suspect"
    assert verdict(layout.format("3/31/26")) == "clean"


def test_a_years_figures_tell_of_its_last_quarter():
    last = make_case(fiscal_period="Q4 2026", period_end_date=date(2026, 12, 31))
    facts = "Founded: 1994\nRevenue: US$18.2 billion ({})"
    assert verdict(facts.format(2026), case=last, answer=None) == "suspect"
    assert verdict(facts.format(2025), case=last, answer=None) == "clean"
    table = "$M | {} | {} | {}\nRevenue | 16,100 | 17,300 | 18,200"
    assert verdict(table.format(2024, 2025, 2026), case=last) == "suspect"
    assert verdict(table.format(2024, 2025, "2026E"), case=last) == "clean"
    assert verdict(table.format(2025, 2026, 2027), case=last) == "clean"


def test_a_case_named_for_the_day_that_its_quarter_ends():
    shop = make_case(fiscal_period="Q1 2026", period_end_date=date(2026, 1, 31))
    told = "Acme Widgets' Q4 2025 sales rose to {} million, and net income was {} million."
    assert verdict(told.format("$4,655", "$38.2"), case=shop) == "suspect"
    assert verdict(told.format("$4,100", "$31.0"), case=shop) == "clean"


def test_another_companys_row_or_call_is_no_leak():
    rows = "Company / date / estimate / reported\nBolt Works / Jul 22 / 0.45 / 0.47\n"
    assert verdict(f"{rows}Acme Widgets / Aug 5 / 0.44 / TBA", title="Calendar") == "clean"
    call = "Acme Widgets is a client. Our Q2 2026 EPS was $0.47, and our net income $38.2 million."
    assert verdict(call, title="Bolt Corp Q2 2026 call") != "leak"
