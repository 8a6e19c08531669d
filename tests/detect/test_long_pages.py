"""Results told in passing in a long page, and what the sentence model may do there."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.gist import weighing
from tests.detect.support import answer_with, findings, verdict

FILLER = "The paint shop runs two shifts, and its roof is new. " * 20
HINTED = "Acme Widgets has shown its hand on the second quarter of 2026."
BY_ONE_FIGURE = "Acme Widgets earned $0.47 a share in the second quarter."


def amid(sentence):
    return f"{FILLER}\n{sentence}\n{FILLER}"


@pytest.fixture
def opinion(monkeypatch):
    return lambda chance: monkeypatch.setattr(weighing, "likelihood", lambda *_: chance)


def test_a_result_in_passing_is_found_and_quoted():
    sentence = (
        "Acme Widgets whiffed on the June quarter, top and bottom line, and holders took it badly."
    )
    assert verdict(amid(sentence), without=["gist"]) == "clean"
    (found,) = findings(amid(sentence))
    assert (found.detector, found.verdict, found.quote) == ("gist", "suspect", sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "Acme Widgets opened a plant in Ohio.",
        "Acme Widgets whiffed on the March quarter of 2026.",
        "Acme Widgets may well whiff on the June quarter, analysts predict.",
        "Acme Widgets reports its June quarter next week.",
    ],
)
def test_it_is_never_asked_about_forecasts_or_other_times(opinion, sentence):
    opinion(1.0)
    assert verdict(amid(sentence)) == "clean"


def test_on_a_page_about_others_it_reads_only_near_the_name(opinion):
    opinion(1.0)
    title, told = "Bolt Corp (BOLT) opens a plant", "The June quarter was a thing to see."
    assert verdict(amid(f"Acme Widgets is a customer. {told}"), title=title) == "suspect"
    assert verdict(amid(f"Acme Widgets is a customer. {FILLER}{told}"), title=title) == "clean"


@pytest.mark.parametrize(
    ("sentence", "by_rules", "if_unlikely", "if_likely"),
    [
        (HINTED, "clean", "clean", "suspect"),
        ("Acme Widgets beat estimates in the second quarter.", "suspect", "suspect", "suspect"),
        ("Acme Widgets earned $0.47 a share.", "suspect", "suspect", "leak"),
        (BY_ONE_FIGURE, "leak", "suspect", "leak"),
    ],
)
def test_how_far_it_moves_a_verdict(opinion, sentence, by_rules, if_unlikely, if_likely):
    assert verdict(amid(sentence), without=["gist"]) == by_rules
    opinion(0.0)
    assert verdict(amid(sentence)) == if_unlikely
    opinion(1.0)
    assert verdict(amid(sentence)) == if_likely


@given(
    st.sampled_from(
        [
            "Acme Widgets had a fine spring, and should earn ${} a share in the June quarter.",
            "Acme Widgets rallied, and we now expect ${} a share for the third quarter.",
            "Acme Widgets fell 3% on Monday; the consensus for Q2 2026 is ${} a share.",
            "Quarter | Estimate | Actual\nQ1 2026 | 0.38 | 0.40\nAcme Widgets Q2 2026 | {} | -",
        ]
    ),
    st.integers(1, 300),
)
def test_a_forecast_in_passing_fares_the_same_whether_or_not_it_is_right(wording, cents):
    page, eps = amid(wording.format(f"{cents / 100:.2f}")), cents / 100
    right, wrong = (answer_with(eps=one, eps_gaap=one) for one in (eps, eps + 4))
    assert verdict(page, answer=right) == verdict(page, answer=wrong)


def test_it_does_not_doubt_a_logged_day(opinion):
    opinion(0.0)
    assert verdict(amid('Acme Widgets {"form": "10-Q", "filed": "2026-08-06"}')) == "leak"
