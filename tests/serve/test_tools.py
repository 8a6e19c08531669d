import asyncio
import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from openai.types.responses import ResponseFunctionToolCall

from snapshot.errors import InputError, SealError
from snapshot.tools import Toolkit
from snapshot.tools.gpt_researcher import attach, retriever
from tests.fetch.loopback import Loopback, Reply
from tests.serve.world import (
    LATER,
    LONG,
    OLD,
    PREVIEW,
    Q2,
    Q3,
    UNKNOWN,
    WITHHELD,
    log_lines,
    urls_in,
)

EXAMPLE = Path(__file__).parents[2] / "examples" / "forecast.py"


@pytest.fixture
def tools(built):
    with Toolkit(built) as toolkit:
        yield toolkit.tools(Q2.case_id)


def test_a_seal_and_a_known_case_are_needed(sealed, unsealed):
    with pytest.raises(SealError, match="not sealed"):
        Toolkit(unsealed)
    with Toolkit(sealed) as toolkit, pytest.raises(InputError, match="no case"):
        toolkit.tools("NOPE")


def test_each_api_gets_the_same_schemas_in_its_own_shape(tools):
    shapes = zip(
        tools.for_openai(), tools.for_openai_responses(), tools.for_anthropic(), strict=True
    )
    for chat, responses, anthropic in shapes:
        assert chat["function"]["name"] == responses["name"] == anthropic["name"]
        assert (
            chat["function"]["parameters"] == responses["parameters"] == anthropic["input_schema"]
        )
    required = [tool["input_schema"]["required"] for tool in tools.for_anthropic()]
    assert required == [["query"], ["doc_id"]]


def test_a_responses_call_gets_its_output_item(tools):
    call = ResponseFunctionToolCall(
        type="function_call", id="f", call_id="c", name="asof_search", arguments='{"query":"ohio"}'
    )
    item = tools.answer(call)
    assert urls_in(item.pop("output")) == {OLD}
    assert item == {"type": "function_call_output", "call_id": "c"}


def test_anthropic_blocks_get_results_that_do_not_tell_why_a_page_is_missing(tools):
    def read(url):
        block = {"type": "tool_use", "id": "t", "name": "asof_read", "input": {"doc_id": url}}
        return tools.answer(block)

    assert read(PREVIEW)["is_error"] is False
    missing = {"tool_use_id": "t", "content": "This page is not available.", "is_error": True}
    assert read(WITHHELD) == read(LATER) == read(UNKNOWN) == {"type": "tool_result", **missing}


@pytest.mark.parametrize(
    ("name", "arguments", "advice"),
    [
        ("web_search", "{}", "asof_search or asof_read"),
        ("asof_search", '{"query": "acme', "JSON object that has 'query'"),
        ("asof_search", {"query": "a" * 4001}, "at most 4000"),
        ("asof_read", {"doc_id": PREVIEW, "offset": -1}, "'offset'"),
    ],
)
def test_a_models_mistake_is_explained_to_it(tools, name, arguments, advice):
    reply = tools.call(name, arguments)
    assert reply.is_error and advice in reply.text


def test_numbers_as_text_and_nulls_are_accepted(tools):
    assert len(urls_in(tools.call("asof_search", {"query": "acme", "limit": "2"}).text)) == 2
    assert not tools.call("asof_read", {"url": PREVIEW, "offset": None}).is_error


class ScriptedModel(Loopback):
    """Searches once, then forecasts the number of hits in cents."""

    def answer(self, seen):
        last = seen.json["messages"][-1]
        if last["role"] == "tool":
            message = {"content": f"**FORECAST:** -$0.0{len(urls_in(last['content']))}"}
        else:
            function = {"name": seen.json["tools"][0]["function"]["name"]}
            function["arguments"] = json.dumps({"query": "acme"})
            message = {"tool_calls": [{"id": "c", "type": "function", "function": function}]}
        choice = {"index": 0, "message": {"role": "assistant", **message}}
        return Reply(200, {"choices": [choice]}, {"Content-Type": "application/json"})


def test_the_example_writes_a_submission_and_finishes_one_that_failed(built, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    main, out = runpy.run_path(str(EXAMPLE))["main"], tmp_path / "submission.csv"
    with ScriptedModel() as model:
        model.fail(Reply(400), when="2026-09-30")
        arguments = [built, "--model", "m", "--base-url", model.url, "--out", out]
        arguments = [*map(str, arguments), "--log", str(tmp_path / "log")]
        assert [main(arguments), main(arguments)] == [1, 0]
    rows = ["case_id,forecast_eps", f"{Q2.case_id},-0.04", f"{Q3.case_id},-0.05"]
    assert out.read_text().splitlines() == rows
    assert len(log_lines(tmp_path / "log")) == 2


def test_the_example_explains_a_missing_key_or_seal(built, unsealed, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    main = runpy.run_path(str(EXAMPLE))["main"]
    with ScriptedModel() as model:
        options = ["--model", "m", "--base-url", model.url]
        monkeypatch.setenv("OPENAI_API_KEY", "key")
        assert main([str(unsealed), *options]) == 2 and "not sealed" in capsys.readouterr().err
        monkeypatch.delenv("OPENAI_API_KEY")
        assert main([str(built), *options]) == 2 and "OPENAI_API_KEY" in capsys.readouterr().err


def fake_researcher(**fields):
    """The attributes of a GPTResearcher that ``attach`` touches."""
    sources = []
    usual = {"report_type": "research_report", "document_urls": None, "retrievers": ["live"]}
    return SimpleNamespace(
        **usual | fields,
        scraper_manager=SimpleNamespace(browse_urls="live"),
        sources=sources,
        add_research_sources=sources.extend,
    )


def test_gpt_researcher_gets_no_result_that_it_would_scrape(tools):
    results = retriever(tools)("acme", query_domains=[]).search(max_results=10)
    assert {result["href"] for result in results} == {PREVIEW, OLD, LONG}
    assert all(len(result["body"]) > 100 for result in results)
    (result,) = retriever(tools)("acme", query_domains=["blog.example"]).search()
    assert result["href"] == OLD


def test_gpt_researchers_scraper_reads_the_corpus(tools):
    researcher = fake_researcher()
    attach(researcher, tools)
    browse = researcher.scraper_manager.browse_urls
    (page,) = asyncio.run(browse([PREVIEW, WITHHELD, LATER]))
    assert "August 5" in page["raw_content"] and researcher.sources == [page]
    assert asyncio.run(browse([])) == []
    assert [kind.__name__ for kind in researcher.retrievers] == ["SnapshotRetriever"]


@pytest.mark.parametrize("fields", [{"report_type": "deep"}, {"document_urls": [PREVIEW]}])
def test_gpt_researcher_modes_that_go_live_are_refused(tools, fields):
    with pytest.raises(InputError, match="live"):
        attach(fake_researcher(**fields), tools)
