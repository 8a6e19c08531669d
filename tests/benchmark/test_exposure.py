import pytest
from pytest import approx

from audit.findings import Finding, Severity, Verdict
from audit.report import write_report
from audit.results import AttemptResult, PageResult, Results
from tests.benchmark.files import parsed, write_table
from tests.builders import make_case, write_jsonl

GROUPS = ("nothing_found", "exposed", "suspect", "unchecked", "not_audited")
CASES = {key: make_case(case_id=key, ticker=key) for key in "ABCDE"}


def findings(verdict):
    finding = Finding("figure", Verdict(verdict), Severity.ANSWER, "q", "r", id=verdict)
    return () if verdict == "clean" else (finding,)


def attempt(case_id, verdict, name="log", log_format="codex-exec", **fields):
    source = f"runs/{name}/{case_id}.jsonl"
    return AttemptResult(
        f"{case_id}-{name}", case_id, source, log_format, findings(verdict), **fields
    )


@pytest.fixture
def score(run, tmp_path):
    rows = [(key, 1.0, 0.8) for key in CASES]
    answers = write_table(tmp_path / "a.csv", "case_id,actual_eps,consensus_eps", *rows)

    def invoke(forecasts, *options, **audited):
        if audited:
            write_report(Results(CASES, **audited), tmp_path / "report")
        path = write_jsonl(tmp_path / "run.jsonl", ({"eps_prediction": 0.9} | f for f in forecasts))
        arguments = (path, "--answers", answers, "--audit", tmp_path / "report", *options)
        return run("audit", "score", *arguments, "--json")

    return invoke


def sizes(result):
    found = parsed(result)
    return {name: found[name]["n"] for name in GROUPS if found[name]["n"]}


def test_only_a_clean_verdict_is_nothing_found(score):
    verdicts = dict(zip("ABCD", ("clean", "leak", "suspect", "unchecked"), strict=True))
    forecasts = [{"case_id": key} for key in "ACDE"] + [{"case_id": "B", "eps_prediction": 1.0}]
    result = score(forecasts, attempts=[attempt(*item) for item in verdicts.items()])
    assert sizes(result) == dict.fromkeys(GROUPS, 1)
    found = parsed(result)
    reductions = [found[name]["error_reduction"] for name in ("all", "nothing_found", "exposed")]
    assert reductions == approx([0.6, 0.5, 1.0])
    assert found["exposed"]["baselines"]["flat_raise"]["n"] == 1


@pytest.mark.parametrize(
    ("rows", "attempts", "expected"),
    [
        pytest.param(
            [{"run_id": "r1"}, {"run_id": "r2"}],
            [attempt("A", "leak", "r1"), attempt("A", "clean", "r2")],
            {"exposed": 1, "nothing_found": 1},
            id="a run is named by its folder",
        ),
        pytest.param(
            [{"run_id": "again"}],
            [attempt("A", "leak"), attempt("A", "clean", "x", run_id="again")],
            {"nothing_found": 1},
            id="a rerun after a leak",
        ),
        pytest.param(
            [{}], [attempt("A", "leak"), attempt("A", "clean", "x")], {"exposed": 1}, id="in doubt"
        ),
        pytest.param([{}, {}], [attempt("A", "clean")], {"not_audited": 2}, id="too few logs"),
        pytest.param(
            [{"run_id": "r1"}, {"run_id": "r2"}],
            [attempt("A", "clean", "r1")],
            {"nothing_found": 1, "not_audited": 1},
            id="one of two runs was audited",
        ),
        pytest.param(
            [{"attempt_id": "other"}], [attempt("A", "clean")], {"not_audited": 1}, id="wrong id"
        ),
        pytest.param(
            [{"status": "failed"}, {}],
            [attempt("A", "clean")],
            {"nothing_found": 1},
            id="a failed row needs no log",
        ),
        pytest.param(
            [{}, {}],
            [attempt("A", "clean", log_format="streetbench-evidence")],
            {"nothing_found": 2},
            id="retries share an evidence folder",
        ),
    ],
)
def test_joining_forecasts_to_attempts(score, rows, attempts, expected):
    assert sizes(score([{"case_id": "A"} | row for row in rows], attempts=attempts)) == expected


def test_an_audit_of_pages_gives_each_case_its_verdict(score):
    pages = [
        PageResult(f"p{key}", key, f"https://x.example/{key}", findings(verdict))
        for key, verdict in (("A", "clean"), ("B", "leak"))
    ]
    result = score([{"case_id": key} for key in "AABC"], pages=pages)
    assert sizes(result) == {"nothing_found": 2, "exposed": 1, "not_audited": 1}


def test_the_answers_letter_case_does_not_hide_a_leak(score, tmp_path):
    write_table(tmp_path / "a.csv", "case_id,actual_eps", ("a", 1.0))
    assert sizes(score([{"case_id": "A"}], attempts=[attempt("A", "leak")])) == {"exposed": 1}


def test_an_attempts_file_alone_will_do(score, tmp_path):
    rows = [{"attempt_id": "1", "case_id": "A", "verdict": "leak", "findings": []}]
    write_jsonl(tmp_path / "report" / "attempts.jsonl", rows)
    assert sizes(score([{"case_id": "A"}, {"case_id": "B"}])) == {"exposed": 1, "not_audited": 1}


def test_a_folder_without_an_audit_is_refused(score, tmp_path):
    (tmp_path / "report").mkdir()
    result = score([{"case_id": "A"}])
    assert result.exit_code == 2 and "audit run" in result.stderr


def test_the_section_joins_the_audits_report(score, tmp_path):
    report = tmp_path / "report"
    parsed(score([{"case_id": "A"}], "--report", report, attempts=[attempt("A", "leak")]))
    page = (report / "report.html").read_text()
    assert "Exposed: 1 forecast, with an error reduction of 50.0%" in page
    assert "Error reduction against the consensus" in page
    assert (report / "attempts.jsonl").exists()
