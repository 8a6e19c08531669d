import random
import re
import statistics
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from audit.answers import load_answers
from audit.benchmark.score.errors import Move, Scored
from audit.benchmark.score.measures import measure
from snapshot.cases import load_cases
from tests.benchmark.files import parsed, write_table
from tests.builders import ACME, write_jsonl

ANSWERS = "case_id,actual_eps,consensus_eps"


@pytest.fixture
def score(run, tmp_path):
    """Score rows of (case_id, actual, consensus, forecast)."""

    def invoke(rows, *options):
        answers = write_table(tmp_path / "answers.csv", ANSWERS, *(row[:3] for row in rows))
        submission = [(row[0], row[3]) for row in rows]
        forecasts = write_table(tmp_path / "forecasts.csv", "case_id,forecast_eps", *submission)
        return run("audit", "score", forecasts, "--answers", answers, *options)

    return invoke


def scored(actual, consensus, forecast, company="A"):
    return Scored(company, company, forecast, actual, consensus)


def test_the_worked_value(score):
    rows = [("A", 4.60, 4.35, 4.57)]
    found = parsed(score(rows, "--json"))["all"]
    assert (found["n"], found["closer"]) == (1, 1)
    assert found["mean_capped_error"] == found["median_error"] == approx(3 / 460)
    assert found["mae"] == approx(0.03)
    assert found["error_reduction"] == approx(0.88) == found["mae_reduction"]
    table = score(rows).stdout
    assert "5.43%" in table and "0.65%" in table


def test_means_are_capped_and_medians_and_dollars_are_not(score):
    rows = [("A", 0.10, 0.40, 0.30), ("B", -1.00, -0.80, -1.70), ("C", 2.00, 1.00, 2.20)]
    found = parsed(score(rows, "--json"))["all"]
    assert found["mean_capped_error"] == approx((0.5 + 0.5 + 0.1) / 3)
    assert found["median_error"] == approx(0.7)
    assert found["mae"] == approx(1.1 / 3)
    assert found["closer"] == 2  # A, though both of its errors are past the cap
    assert found["error_reduction"] == approx(1 - 1.1 / 1.2)
    assert found["mae_reduction"] == approx(1 - 1.1 / 1.5)


def test_an_actual_of_zero(score):
    hit, miss, other = ("A", 0, 0.02, 0), ("B", 0, 0.02, 0.01), ("C", 1, 1.1, 1.6)
    found = parsed(score([hit, miss, other], "--json"))["all"]
    assert found["mean_capped_error"] == approx(1 / 3)
    assert found["median_error"] == approx(0.6)
    alone = score([miss], "--json")
    assert parsed(alone)["all"]["median_error"] is None
    assert "Infinity" not in alone.stdout and "NaN" not in alone.stdout


def test_a_perfect_consensus_leaves_no_reduction(score):
    found = parsed(score([("A", 1, 1, 1.1), ("B", 2, 2, 2)], "--json"))["all"]
    assert found["error_reduction"] is None and found["mae_reduction"] is None
    assert (found["closer"], found["ties"], found["farther"]) == (0, 1, 1)


def test_reductions_leave_out_a_blank_consensus_on_both_sides(score):
    found = parsed(score([("A", 1.0, 0.8, 0.9), ("B", 1.0, "", 5.0)], "--json"))
    assert (found["all"]["n"], found["all"]["with_consensus"]) == (2, 1)
    assert found["all"]["mae"] == approx(2.05)
    assert found["all"]["mae_reduction"] == approx(0.5)
    assert found["left_out"]["no_consensus"] == 1


@pytest.mark.parametrize(
    ("consensus", "forecast", "move"),
    [
        (0.20, 0.21, Move.BIG),  # 4.999...% in binary
        (-0.20, -0.19, Move.BIG),
        (1.00, 1.0499, Move.SMALL),
        (0.0, 0.001, Move.BIG),
        (0.0, 0.0, Move.NONE),
        (0.3, 0.1 + 0.2, Move.NONE),
    ],
)
def test_size_of_move(consensus, forecast, move):
    assert scored(1, consensus, forecast).move is move


cents = st.integers(-30, 30).map(lambda number: Fraction(number, 100))


@given(st.lists(st.tuples(cents, cents, cents), min_size=1, max_size=12))
def test_measures_equal_exact_arithmetic(rows):
    def error(guess, actual):
        return abs(guess - actual) / abs(actual) if actual else float("inf") if guess else 0

    found = measure([scored(*map(float, row)) for row in rows]).to_json()
    ours = statistics.fmean(min(error(f, a), 0.5) for a, _, f in rows)
    street = statistics.fmean(min(error(c, a), 0.5) for a, c, _ in rows)
    median = statistics.median(error(f, a) for a, _, f in rows)
    assert found["closer"] == sum(abs(f - a) < abs(c - a) for a, c, f in rows)
    assert found["ties"] == sum(abs(f - a) == abs(c - a) for a, c, f in rows)
    assert found["big_moves"] == sum(f != c and abs(f - c) >= abs(c) / 20 for _, c, f in rows)
    assert found["mean_capped_error"] == approx(ours)
    assert found["median_error"] == (None if median == float("inf") else approx(float(median)))
    assert found["error_reduction"] == (approx(1 - ours / street, abs=1e-9) if street else None)


@pytest.fixture(scope="module")
def forty():
    chance = random.Random(3)
    return [scored(1, 1.2, 1 + chance.gauss(0, 0.1), f"C{number}") for number in range(40)]


def test_intervals_match_a_plain_bootstrap(forty):
    chance, gaps = random.Random(9), [abs(row.forecast - 1) for row in forty]
    found = measure(forty, seed=0).intervals
    for name, statistic in (("mae", statistics.fmean), ("median_error", statistics.median)):
        draws = sorted(statistic(chance.choices(gaps, k=40)) for _ in range(2000))
        assert found[name] == approx((draws[49], draws[1949]), rel=0.08)


def test_resamples_are_seeded_and_take_a_company_whole(forty):
    once = measure(forty, seed=0).intervals
    assert measure(forty[::-1] * 5, seed=0).intervals["mae"] == approx(once["mae"])
    assert measure(forty, seed=1).intervals["mae"] != once["mae"]
    assert measure(forty[:1] * 5, seed=0).intervals == {}


def test_companies_come_from_the_cases_or_else_the_ids(score, tmp_path):
    ids = ("BRK-B-2026-06-30", "BRK-B-2026-03-31", "X-2019Q1", "X-2019Q2", "q7", "q8")
    rows = [(case_id, 1, 0.9, 1) for case_id in ids]
    assert parsed(score(rows, "--json"))["all"]["companies"] == 4
    cases = write_table(tmp_path / "cases.csv", "case_id,ticker", ("q7", "Z"), ("q8", "Z"))
    assert parsed(score(rows, "--cases", cases, "--json"))["all"]["companies"] == 3


def test_a_run_file_with_failures_retries_and_strangers(run, tmp_path):
    answers = write_table(tmp_path / "a.csv", ANSWERS, ("A", 1, 0.8), ("B", 2, 1.8), ("C", "", ""))
    forecasts = write_jsonl(
        tmp_path / "run.jsonl",
        [
            {"run_id": "r1", "case_id": "A", "status": "ok", "eps_prediction": 0.9},
            {"run_id": "r2", "case_id": "a", "status": "ok", "eps_prediction": 1.3},
            {"run_id": "r1", "case_id": "B", "status": "failed", "error": "timeout"},
            {"run_id": "r2", "case_id": "B", "status": "failed", "eps_prediction": 2},
            {"run_id": "r1", "case_id": "C", "status": "ok", "eps_prediction": 1},
            {"run_id": "r1", "case_id": "D", "status": "ok", "eps_prediction": 1},
        ],
    )
    found = parsed(run("audit", "score", forecasts, "--answers", answers, "--json"))
    assert (found["all"]["n"], found["all"]["cases"], found["all"]["mae"]) == (2, 1, approx(0.2))
    assert found["left_out"] == {"failed": 2, "no_answer": 2, "no_forecast": 1, "no_consensus": 0}


def test_agreement_with_a_second_model(score, tmp_path):
    rows = {  # the consensus is 1.0: actual, first, second
        "up-agree-closer": (1.2, 1.1, 1.3),
        "up-agree-farther": (0.9, 1.1, 1.05),
        "up-second-still": (1.2, 1.1, 1.0),
        "up-second-down": (0.9, 1.1, 0.9),
        "down-agree": (0.8, 0.9, 0.7),
        "first-still": (1.2, 1.0, 1.0),
        "second-absent": (1.2, 1.1, ""),
    }
    second = [(key, row[2]) for key, row in rows.items()]
    second = write_table(tmp_path / "second.csv", "case_id,forecast_eps", *second)
    first = [(key, actual, 1.0, forecast) for key, (actual, forecast, _) in rows.items()]
    found = parsed(score(first, "--second", second, "--json"))["all"]["agreement"]
    assert found.pop("left_out") == {"no_consensus": 0, "no_move": 1, "no_second_forecast": 1}
    assert {
        (side, stance): (cell["closer"], cell["n"])
        for side, cells in found.items()
        for stance, cell in cells.items()
    } == {
        ("above", "agree"): (1, 2),
        ("above", "disagree"): (1, 2),
        ("below", "agree"): (1, 1),
        ("below", "disagree"): (0, 0),
    }


def test_streetbenchs_formats(run, tmp_path):
    extras = {"target": "normalized_diluted_eps_usd_per_share", "prompt_sha256": "1e" * 32}
    cases = write_jsonl(tmp_path / "cases.jsonl", [ACME.to_json() | extras])
    assert load_cases(cases) == {ACME.case_id: ACME}
    template = write_table(tmp_path / "template.csv", ANSWERS, (ACME.case_id, "", ""))
    assert "no reported figure" in load_answers(template, load_cases(cases))[1][0]

    task = {"case_id": "A", "consensus_eps": 0.5, "history": [], "verification_status": "synthetic"}
    tasks = write_jsonl(tmp_path / "tasks.jsonl", [task])
    answers = write_table(tmp_path / "a.csv", ANSWERS, ("A", 0.7, ""))
    forecasts = write_table(tmp_path / "f.csv", "case_id,forecast_eps", ("A", 0.6))
    options = ("--answers", answers, "--cases", tasks, "--history", tasks, "--json")
    found = parsed(run("audit", "score", forecasts, *options))
    assert found["all"]["mae_reduction"] == pytest.approx(0.5)


def test_a_spreadsheets_forecasts(run, tmp_path):
    answers = write_table(tmp_path / "a.csv", ANSWERS, ("A", -0.5, -0.3), ("B", 1, 0.8))
    forecasts = tmp_path / "f.csv"
    forecasts.write_text(
        "\ufeffMy run;\r\n\r\nCase ID;Forecast EPS\r\nA;(0,42)\r\n;\r\nB;$0,90\r\n"
    )
    found = parsed(run("audit", "score", forecasts, "--answers", answers, "--json"))
    assert found["all"]["mae"] == approx(0.09)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("case_id,guess\nA,1\n", "no forecast_eps or eps_prediction"),
        ("case_id,forecast_eps\nA,1\nA,high\n", "line 3: cannot read forecast_eps 'high'"),
        ('{"case_id": "A", "eps_prediction": NaN}\n', "line 1: the forecast is NaN"),
        ('{"case_id": "A", "eps_prediction": 1e308}\n', "line 1: .* too large"),
        ("case_id,forecast_eps,status\nA,1,final\n", "line 2: .*status 'final'"),
        ("case_id,forecast_eps\nZ,1\n", "no forecast matches a case"),
        ("case_id,forecast_eps\n", "no forecasts in it"),
        ('{"case_id": "A", "status": "failed"}\n', "nothing can be scored"),
    ],
)
def test_bad_forecasts_are_named(run, tmp_path, text, message):
    answers = write_table(tmp_path / "a.csv", ANSWERS, ("A", 1, 0.8))
    (tmp_path / "f").write_text(text)
    result = run("audit", "score", tmp_path / "f", "--answers", answers)
    assert result.exit_code == 2
    assert re.search(message, result.stderr)


def test_a_spreadsheets_average_is_not_scored_as_a_case(score):
    result = score([("A", 1.0, 0.9, 1.1), ("B", 2.0, 1.9, 1.9), ("Average", 1.5, 1.4, 1.5)])
    assert result.exit_code == 2
    assert "line 4: the row 'Average' is not a case" in result.output
