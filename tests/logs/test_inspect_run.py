"""A log that Inspect itself writes, with Zstandard members, attachments and a model grader."""

import zipfile

import pytest

from tests.builders import ACME
from tests.logs.support import LEAK, PREVIEW, audit, hits


def test_a_real_evaluation(tmp_path, monkeypatch):
    inspect_ai = pytest.importorskip("inspect_ai")
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import model_graded_fact
    from inspect_ai.solver import generate, use_tools
    from inspect_ai.tool import ToolDef

    # The second result is too long, so Inspect cuts out its middle.
    results = iter([hits(PREVIEW * 3), hits("Some words. " * 3000 + LEAK)])

    async def search(query: str) -> str:
        return next(results)

    def reply(messages, tools, *_):
        if tools and messages[-1].role == "user":
            output = ModelOutput.for_tool_call("mockllm", "search", {"query": "acme"})
        else:
            output = ModelOutput.from_content("mockllm", "0.47" if tools else f"{LEAK} GRADE: C")
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / ".data"))
    tool = ToolDef(search, "search", "Search the news.", {"query": "Words."}).as_tool()
    task = inspect_ai.Task(
        dataset=[Sample("Forecast the EPS.", target=LEAK, id=ACME.case_id)],
        solver=[use_tools(tool), generate()],
        scorer=model_graded_fact(),
        epochs=2,
    )
    model = get_model("mockllm/model", custom_outputs=reply)
    (log,) = inspect_ai.eval(task, model, log_dir=str(tmp_path), display="none", max_samples=1)
    assert log.status == "success"
    with zipfile.ZipFile(log.location) as archive:
        assert {member.compress_type for member in archive.infolist()} == {93}
    attempts = audit(tmp_path, case_id=None)[0]
    assert sorted((a.epoch, a.case_id, a.calls, a.results, a.verdict) for a in attempts) == [
        (1, ACME.case_id, 1, 1, "clean"),
        (2, ACME.case_id, 1, 1, "leak"),
    ]
