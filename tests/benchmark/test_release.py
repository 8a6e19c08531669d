import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.benchmark.figures.release import read_release
from snapshot.sources.pages import parse_page
from tests.builders import ACME

OPENING = (
    "Acme Widgets, Inc. today reported results for the second quarter ended June 30, 2026.\n\n"
)
HEADER = (
    "|  | Six Months Ended June 30, 2026 | Three Months Ended June 30, 2025 "
    "| Three Months Ended June 30, 2026 |\n| --- | --- | --- | --- |\n"
)
STATEMENT = {
    "Revenues:": "",
    "Sales": "40,000",
    "Total revenues": "$52,312",
    "Sales and marketing": "9,000",
    "Net income (loss)": "(4,000)",
    "Net income attributable to noncontrolling interests": "100",
    "Net income (loss) attributable to Acme (1)": "$(4,100)",
    "Net income (loss) per share:": "",
    "Basic": "$(0.42)",
    "Diluted": "$(0.41)",
    "Shares used in computing net income (loss) per share:": "",
    "Diluted ": "10.1",
}
GAAP = {"revenue": 52_312_000, "net_income": -4_100_000, "eps_gaap": -0.41}


def table(caption, rows):
    lines = (f"| {name} | {cell and 7} | {cell and 8} | {cell} |\n" for name, cell in rows.items())
    return f"{caption}\n{HEADER}{''.join(lines)}\n"


def statement(unit="(In thousands, except per share data)"):
    return table(f"Consolidated Statements of Operations\n{unit}", STATEMENT)


def chosen(text):
    capture = parse_page({"url": "https://acme.example/q2", "text": OPENING + text}).capture
    stated = read_release([capture], ACME)
    return {figure: one.chosen.value for figure, one in stated.items() if one.chosen}


@pytest.mark.parametrize(
    "unit",
    [
        "(In thousands, except per share data)",
        "(US$ in 000s)",
        "(Amounts and shares in thousands)",
        "(Shares in millions, dollars in thousands)",
        "(In thousands, except shares, which are in millions)",
    ],
)
def test_the_income_statement_gives_the_gaap_figures(unit):
    assert chosen(statement(unit)) == GAAP


@pytest.mark.parametrize("unit", ["(Unaudited)", "(In thousands or millions)"])
def test_a_total_needs_one_unit(unit):
    assert chosen(statement(unit)) == {"eps_gaap": -0.41}


def test_segments_and_reconciliations_are_not_the_statement():
    segment = table("Widgets segment (in millions)", {"Total revenues": "30.0"})
    adjusted = table(
        "Non-GAAP results (in millions)",
        {
            "Revenue": "53.0",
            "Net income": "4.7",
            "Adjusted EPS - basic": "0.48",
            "Adjusted EPS - diluted": "0.47",
            "Share count for adjusted EPS": "10.1",
        },
    )
    assert chosen(segment + adjusted) == {"eps": 0.47}
    assert chosen(f"{segment}{adjusted}We use non-GAAP measures.\n{statement()}") == GAAP | {
        "eps": 0.47
    }


def test_without_tables_the_companys_own_figure_is_told_from_its_parts():
    text = (
        "Subscription revenue for the second quarter of 2026 was $40.0 million. "
        "Total revenue for the second quarter of 2026 was $52.3 million. "
        "Loss from operations for the second quarter of 2026 was $3.0 million. "
        "Net loss for the second quarter of 2026 was $4.1 million."
    )
    assert chosen(text) == {"revenue": 52_300_000, "net_income": -4_100_000}


def test_two_adjusted_figures_leave_the_choice_open():
    rows = {"Adjusted EPS": "0.47", "Non-GAAP diluted earnings per share": "0.44"}
    assert chosen(table("Other measures", rows)) == {}


@given(st.lists(st.sampled_from([*STATEMENT, "|", "| ", "\n|", "(1.5)", "$", HEADER]), max_size=30))
def test_a_broken_table_after_the_statement_changes_nothing(pieces):
    assert chosen(statement() + "Notes\n" + HEADER + "".join(pieces)).items() >= GAAP.items()
