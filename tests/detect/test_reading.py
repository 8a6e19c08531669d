"""Numbers, periods and stances as people write them."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.reading.amounts import find_amounts
from audit.reading.prose import Prose
from audit.reading.quarters import Quarters
from audit.reading.text import Part
from audit.reading.vocabulary import LANGUAGES, Cue, vocabulary, word_file
from tests.builders import ACME, make_case
from tests.detect.support import answer_with, verdict


def sentences(text):
    return list(Part("text", text, vocabulary("en")).opening(len(text)))


def figures(text):
    return Prose(sentences(text)[0]).figures


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("17 cents", 0.17),
        ("seventeen cents", 0.17),
        ("a dollar forty-nine", 1.49),
        ("(0.42 )", -0.42),
        ("$(0.42)", -0.42),
        ("−$0.42", -0.42),
        ("$1 .14", 1.14),
        ("$1. 14", 1.14),
        ("US$12.1b", 12.1e9),
        ("$4,655 million", 4.655e9),
        ("one hundred thirty-one million", 131e6),
        ("1,19 Mrd", 1.19e9),
        ("0,47 USD", 0.47),
    ],
)
def test_amounts(written, value):
    (amount,) = sentences(f"It was {written} then")[0].amounts
    assert amount.value == pytest.approx(value)


@given(st.integers(1, 10**11), st.booleans())
def test_grouped_digits_read_back(cents, decimal_comma):
    written = f"{cents / 100:,.2f}"
    if decimal_comma:
        written = written.translate(str.maketrans(",.", ".,"))
    (amount,) = find_amounts(f"${written}", decimal_comma)
    assert round(amount.value * 100) == cents


@pytest.mark.parametrize(
    ("text", "metric", "value"),
    [
        ("It posted a loss of $0.42 per share.", "eps", -0.42),
        ("Funds from operations were $0.31 a share.", "ffo", 0.31),
        ("Net investment income was 23 cents per share.", "nii", 0.23),
        ("It had $319 million in revenue.", "revenue", 319e6),
        ("Net loss widened to $12.9 million.", "net_income", -12.9e6),
        ("It declared a dividend of $0.42 per share.", "other", 0.42),
    ],
)
def test_metrics(text, metric, value):
    (claim,) = figures(text)
    assert (claim.metric, claim.value) == (metric, pytest.approx(value))


@pytest.mark.parametrize(
    ("text", "stances"),
    [
        ("EPS was $0.47, beating the $0.44 consensus.", ["reported", "forecast"]),
        ("It sees EPS of $0.45 to $0.49.", ["forecast", "forecast"]),
        ("It had EPS of $0.47, where brokers had looked for $0.44.", ["reported", "forecast"]),
        ("If EPS came in at $0.47, the stock would jump.", ["forecast"]),
        ("It has not reported EPS of $0.47.", ["negated"]),
        ("EPS: $0.47", ["unstated"]),
    ],
)
def test_stances(text, stances):
    assert [claim.stance.value for claim in figures(text)] == stances


@pytest.mark.parametrize(
    ("written", "offset", "quarters"),
    [
        ("Q2 2026", 0, 1),
        ("2Q26", 0, 1),
        ("Q1'26", -1, 1),
        ("the third quarter of 2026", 1, 1),
        ("the three months ended June 30, 2025", -4, 1),
        ("the quarter ended 2026-06-27", 0, 1),
        ("April through June 2026", 0, 1),
        ("the first half of 2026", 0, 2),
        ("the nine months ended September 30, 2026", 1, 3),
    ],
)
def test_periods(written, offset, quarters):
    (period,) = sentences(f"Take {written} now")[0].periods
    assert Quarters(ACME).place(period)[:3] == (offset, True, quarters)


def test_fiscal_and_calendar_names_of_one_quarter():
    case = make_case(fiscal_period="Q1 FY2027", period_end_date=date(2026, 6, 27))
    periods = sentences("Fiscal 2027 first quarter, calendar Q2 2026, Q1 FY26")[0].periods
    assert [Quarters(case).place(period).offset for period in periods] == [0, 0, -4]


def test_sentences_run_over_abbreviations_and_wrapped_lines():
    text = "Acme Inc. Chairman J. Doe spoke on Aug. 5 of\nQ2 sales. They rose.\nA heading\nThe end"
    assert [one.quote.split()[0] for one in sentences(text)] == ["Acme", "They", "A", "The"]


@pytest.mark.parametrize(
    ("written", "is_it"), [("$4.7 billion", True), ("$4,655M", True), ("$4.6 billion", False)]
)
def test_a_figure_matches_at_the_precision_written(written, is_it):
    told = f"Acme Widgets had second-quarter revenue of {written}."
    assert (verdict(told) != "clean") == is_it


def test_a_loss_is_not_a_profit_of_the_same_size():
    told = "Acme Widgets posted a second-quarter loss of 47 cents a share."
    assert verdict(told, answer=answer_with(eps=-0.47)) == "leak"
    assert verdict(told, answer=answer_with(eps=0.47, eps_gaap=0.47)) == "clean"


def test_a_column_of_the_users_own():
    told = "Acme Widgets ended the second quarter of 2026 with a backlog of $912 million."
    assert verdict(told, answer=answer_with(backlog=912e6)) == "leak"
    assert verdict(told, answer=answer_with(eps=0.47)) != "leak"


@pytest.mark.parametrize("language", LANGUAGES)
def test_word_lists_use_only_known_cues(language):
    words = word_file(language)
    assert set(words["cues"]) <= set(Cue.__args__)
    assert set(words.get("names", ())).isdisjoint(Cue.__args__)
    assert all(
        phrase.isascii() and phrase == phrase.lower() for phrase in vocabulary(language).phrases
    )
