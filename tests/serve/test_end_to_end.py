import json
from datetime import date

import pytest
from mcp import StdioServerParameters

from snapshot.connect.harnesses import serve_command
from snapshot.tools import Toolkit
from tests.builders import make_case, write_jsonl
from tests.serve.world import (
    ANSWER,
    PREVIEW,
    Q2,
    Q3,
    WITHHELD,
    log_lines,
    over_stdio,
    text_of,
    urls_in,
)

ADOBE = make_case(
    case_id="ADBE-2023-03-03",
    company="Adobe Inc.",
    ticker="ADBE",
    fiscal_period="Q1 2023",
    period_end_date=date(2023, 3, 3),
    cutoff_iso="2024-06-01T16:00:00-04:00",
)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(case, **figures):
        cases = write_jsonl(tmp_path / "cases.jsonl", [case.to_json()])
        answers = write_jsonl(tmp_path / "answers.jsonl", [{"case_id": case.case_id, **figures}])
        return ["--cases", cases, "--answers", answers, "--workers", 1]

    return write


def test_adobes_release_is_out_of_an_agents_reach_after_cleaning(run, shared, files, tmp_path):
    options = files(ADOBE, eps=3.80, eps_gaap=2.71, revenue=4.66e9)
    filings = shared / "samples/edgar/filings"
    paths = [filings / name for name in ("0000796343-23-000044.txt", "0000066740-24-000023.txt")]
    assert run("snapshot", "add", "corpus.db", *paths, "--workers", 1).exit_code == 0
    query = "Adobe first quarter diluted earnings per share, 3M"
    before = run("snapshot", "search", "corpus.db", query, "--as-of", ADOBE.cutoff_iso, "--json")
    release = json.loads(before.stdout)["hits"][0]["doc_id"]
    assert "796343" in release

    assert run("audit", "run", "corpus.db", *options, "--out", "report").exit_code == 1
    assert "3.80" in (tmp_path / "report/verdicts.jsonl").read_text()
    assert run("audit", "clean", "corpus.db", *options, "--out", "sealed.db").exit_code == 0

    command, *arguments = serve_command([str(tmp_path / "sealed.db"), "--case", ADOBE.case_id])
    found, read, unknown = over_stdio(
        StdioServerParameters(command=command, args=arguments),
        ("asof_search", {"query": query}),
        ("asof_read", {"doc_id": release}),
        ("asof_read", {"doc_id": f"{release}l"}),
        mode="legacy",
    )
    served = urls_in(text_of(found))
    assert release not in served and any("66740" in url for url in served)
    assert "3.80" not in text_of(found) and read.is_error and read == unknown


def verdicts(folder):
    lines = (folder / "attempts.jsonl").read_text().splitlines()
    return [(row["case_id"], row["verdict"]) for row in map(json.loads, lines)]


def test_the_audit_of_a_log_finds_what_an_unaudited_corpus_showed(run, unsealed, files, tmp_path):
    with Toolkit(unsealed, log=tmp_path / "log", unaudited=True) as toolkit:
        toolkit.tools(Q2.case_id, "a").call("asof_read", {"doc_id": PREVIEW})
        toolkit.tools(Q2.case_id, "b").call("asof_read", {"doc_id": WITHHELD})
    assert run("audit", "run", "log", *files(Q2, eps=ANSWER), "--out", "report").exit_code == 1
    assert sorted(verdicts(tmp_path / "report")) == [(Q2.case_id, "clean"), (Q2.case_id, "leak")]


def test_an_inspect_evaluation_passes_the_audit(run, sealed, files, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    inspect_ai = pytest.importorskip("inspect_ai", reason="the inspect extra is not installed")
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.solver import generate

    from snapshot.tools.inspect import use_corpus

    outputs = [
        ModelOutput.for_tool_call("mockllm/model", "asof_search", {"query": "widgets earnings"}),
        ModelOutput.for_tool_call("mockllm/model", "asof_read", {"doc_id": PREVIEW}),
        ModelOutput.for_tool_call("mockllm/model", "asof_read", {"doc_id": WITHHELD}),
        ModelOutput.from_content("mockllm/model", "My forecast is 0.45."),
    ]
    for output in outputs:
        output.usage = ModelUsage()  # or the mock model downloads a tokeniser to count with

    def evaluate(log_dir, **metadata):
        sample = Sample("Forecast Acme's EPS.", id=Q2.case_id, target=ANSWER, metadata=metadata)
        with Toolkit(sealed, log=tmp_path / "log") as toolkit:
            task = inspect_ai.Task([sample], solver=[use_corpus(toolkit), generate()])
            model = get_model("mockllm/model", custom_outputs=outputs)
            (log,) = inspect_ai.eval(task, model=model, log_dir=log_dir, display="none")
        return log

    log = evaluate("evals", cutoff_iso=Q2.cutoff_iso)

    assert log.status == "success", log.error
    messages = [message for message in log.samples[0].messages if message.role == "tool"]
    shown = [message.error.message if message.error else message.text for message in messages]
    assert shown == [line["reply"] for line in log_lines(tmp_path / "log")]
    assert PREVIEW in urls_in(shown[0]) and shown[2] == "This page is not available."
    for folder in ("evals", "log"):
        result = run("audit", "run", folder, *files(Q2, eps=ANSWER), "--out", "report")
        assert result.exit_code == 0, result.output
        assert verdicts(tmp_path / "report") == [(Q2.case_id, "clean")]

    assert "sample's cutoff" in evaluate("refused", cutoff_iso=Q3.cutoff_iso).error.message
