import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from audit.benchmark.score.baselines import best_flat_rate
from audit.benchmark.score.errors import Scored
from tests.benchmark.files import parsed, write_table
from tests.builders import write_jsonl

A, B, ZERO, NEW = (f"{ticker}-2026-06-30" for ticker in ("A", "B", "ZERO", "NEW"))
CUTOFF = "2026-08-03T16:00:00-04:00"
QUARTERS = [
    (A, "2025-11-05", 1.10, 1.00),  # +10%
    (A, "2026-02-05", 1.20, 1.00),  # +20%
    (A, "2026-05-05", 3.00, 1.00),  # capped at +50%
    (B, "2026-05-05", -1.40, -1.00),  # -40%
    (ZERO, "2026-05-05", 1.05, 1.00),  # +5%
]


@pytest.fixture
def score(run, tmp_path):
    rows = [(A, 2.4, 2.0, 2.3), (B, -1.1, -1.0, -1.01), (ZERO, 0.1, 0, 0.1), (NEW, 1.1, 1.0, 1.0)]

    def invoke(*options, quarters=QUARTERS, extra=()):
        everything = [*rows, *extra]
        answers = [row[:3] for row in everything]
        answers = write_table(tmp_path / "a.csv", "case_id,actual_eps,consensus_eps", *answers)
        forecasts = write_table(
            tmp_path / "f.csv", "case_id,forecast_eps", *(r[::3] for r in everything)
        )
        if quarters:
            header = "case_id,report_date,eps,consensus_eps"
            options += ("--history", write_table(tmp_path / "history.csv", header, *quarters))
        return run("audit", "score", forecasts, "--answers", answers, "--json", *options)

    return invoke


def cases_file(folder, **cutoffs):
    cutoffs = dict.fromkeys((A, B, ZERO, NEW), CUTOFF) | cutoffs
    return write_table(folder / "cases.csv", "case_id,cutoff_iso", *cutoffs.items())


def test_each_rule_gives_the_forecasts_worked_out_here(score):
    found = parsed(score("--flat-raise", "10%"))["all"]["baselines"]
    expected = {  # the gaps of A, B and NEW; no rule can move a consensus of zero
        "flat_raise": [2.4 - 2.2, 1.1 - 0.9, 0],
        "half_company_median": [2.4 - 2.2, 1.2 - 1.1],  # NEW has no history
        "mean_surprise": [2.4 - 2.18, 1.1 - 0.91, 1.1 - 1.09],
        "median_surprise": [2.4 - 2.2, 1.1 - 0.9, 0],
    }
    for name, gaps in expected.items():
        assert (found[name]["n"], found[name]["left_out"]) == (len(gaps), 4 - len(gaps))
        assert found[name]["mae"] == approx(sum(gaps) / len(gaps))
    assert not found["flat_raise"]["hindsight"]

    half = found["half_company_median"]
    assert half["forecasts"]["mae"] == approx((0.1 + 0.09) / 2)
    assert half["forecasts_against_rule"]["closer"] == 2
    assert half["forecasts_against_rule"]["mae_reduction"] == approx(1 - 0.19 / 0.3)
    moves = {move: (part["n"], part["left_out"]) for move, part in half["by_move"].items()}
    assert moves == {"none": (0, 1), "small": (1, 0), "big": (1, 1)}


def test_a_company_that_never_surprises_is_not_moved(score):
    found = parsed(score(quarters=[(A, "2026-05-05", 1, 1), (B, "2026-05-05", 1.1, 1)]))
    assert found["all"]["baselines"]["half_company_median"]["left_out"] == 3


def test_the_best_raise_in_hindsight_is_labelled(score):
    [flat] = parsed(score(quarters=None))["all"]["baselines"].values()
    assert flat["rate"] == approx(0.1)
    assert flat["hindsight"] and "hindsight" in flat["label"]


nonzero = st.integers(-40, 40).filter(bool).map(lambda cents: cents / 20)


@given(st.lists(st.tuples(nonzero, nonzero), min_size=1, max_size=6))
def test_no_rate_on_a_grid_beats_the_best(pairs):
    def error(rate):
        return sum(min(abs(c + rate * abs(c) - a) / abs(a), 0.5) for a, c in pairs)

    best = best_flat_rate([Scored("A", "A", 0, actual, consensus) for actual, consensus in pairs])
    assert error(best) <= min(error(step / 100) for step in range(-200, 200)) + 1e-9


@pytest.mark.parametrize(
    ("reported", "exit_code"),
    [("2026-08-03", 0), (CUTOFF, 0), ("2026-08-03T20:00:01Z", 2), ("2026-08-04", 2), ("", 2)],
)
def test_a_row_after_its_cutoff_is_refused(score, tmp_path, reported, exit_code):
    result = score("--cases", cases_file(tmp_path), quarters=[QUARTERS[0], (A, reported, 2.4, 2)])
    assert result.exit_code == exit_code
    assert ("history.csv, line 3" in result.stderr) == bool(exit_code)


def test_without_cases_the_quarter_itself_is_still_refused(score):
    result = score(quarters=[(A, "2026-08-05", 2.4, 2.0)])
    assert result.exit_code == 2
    assert "--cases" in result.stderr


@pytest.mark.parametrize("has_cases", [True, False])
def test_a_later_cases_history_cannot_reach_an_earlier_one(score, tmp_path, has_cases):
    later = "A-2026-09-30"
    quarters = [(case, "2026-05-05", 1.0, 1.0) for case in (A, later)]
    quarters.append((later, "2026-08-05", 2.4, 2.0))
    cases = cases_file(tmp_path, **{later: "2026-11-02T16:00:00-05:00"})
    options = ("--cases", cases) if has_cases else ()
    found = parsed(score(*options, quarters=quarters, extra=[(later, 1.0, 1.0, 1.0)]))
    mean = found["all"]["baselines"]["mean_surprise"]
    assert mean["n"] == 1  # before August the only surprise known is zero
    assert mean["mae"] == approx(0.1)  # May's quarter counts once


def test_tasks_serve_as_history_and_carry_their_cutoff(score, tmp_path):
    quarter = {"report_date": "2026-07-15", "eps": 1.2, "consensus_eps": 1.0}
    tasks = [
        {"case_id": A, "cutoff_iso": CUTOFF, "history": [quarter]},
        {"case_id": B, "history": []},
    ]
    path = write_jsonl(tmp_path / "tasks.jsonl", tasks)
    found = parsed(score("--history", path, quarters=None))
    assert found["all"]["baselines"]["half_company_median"]["mae"] == approx(0.2)
    quarter["report_date"] = "2026-08-05"
    assert score("--history", write_jsonl(path, tasks), quarters=None).exit_code == 2


def test_history_without_figures_is_named(score):
    found = parsed(score(quarters=[(A, "2026-05-05", 1.1, "")]))
    assert any("without eps or consensus_eps" in note and A in note for note in found["notes"])
