import json
import os
import re
import signal
import subprocess

import anyio
import pytest
from mcp import Client, StdioServerParameters

from snapshot.connect.harnesses import serve_command
from tests.serve.world import (
    ANSWER,
    LATER,
    PREVIEW,
    Q2,
    Q3,
    UNKNOWN,
    WITHHELD,
    log_lines,
    over_http,
    text_of,
    urls_in,
)


def test_a_real_client_uses_the_server_that_connect_registers(run, sealed, tmp_path):
    log = tmp_path / "log"
    printed = run(
        "snapshot", "connect", "claude", sealed, "--case", Q2.case_id, "--log", log, "--json"
    )
    (entry,) = json.loads(json.loads(printed.stdout)["config"])["mcpServers"].values()
    moved = {"as_of": Q3.cutoff_iso, "cutoff_iso": Q3.cutoff_iso, "case_id": Q3.case_id}

    async def talk():
        async with Client(StdioServerParameters(**entry, cwd=tmp_path)) as client:
            tools = (await client.list_tools()).tools
            found = await client.call_tool("asof_search", {"query": "acme earnings", **moved})
            reads = [
                await client.call_tool("asof_read", {"doc_id": url, **moved})
                for url in (PREVIEW, WITHHELD, LATER, UNKNOWN)
            ]
            return tools, found, reads

    tools, found, (preview, *missing) = anyio.run(talk)

    assert [tool.name for tool in tools] == ["asof_search", "asof_read"]
    for tool in tools:
        hints = tool.annotations
        assert hints.read_only_hint and hints.idempotent_hint
        assert hints.destructive_hint is False and hints.open_world_hint is False
        assert tool.input_schema["additionalProperties"] is False
    assert found.structured_content is None
    assert json.loads(text_of(found))["cutoff_iso"] == Q2.cutoff_iso
    assert PREVIEW in urls_in(text_of(found)) and ANSWER not in text_of(found)
    assert "August 5" in json.loads(text_of(preview))["text"]
    assert missing[0].is_error and missing[0] == missing[1] == missing[2]
    assert [line["reply"] for line in log_lines(log)] == list(
        map(text_of, [found, preview, *missing])
    )


def test_piped_requests_in_streetbenchs_dialect_are_all_answered(sealed, tmp_path):
    task = tmp_path / "task.json"
    cutoff = "2026-08-03T20:00:00Z"
    task.write_text(json.dumps(Q2.to_json() | {"cutoff_iso": cutoff, "history": [{"eps": 1}]}))
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    messages = [
        {
            "id": 1,
            "method": "initialize",
            "params": hello | {"clientInfo": {"name": "t", "version": "1"}},
        },
        {"method": "notifications/initialized"},
        {"id": 2, "method": "ping"},
        {
            "id": 3,
            "method": "tools/call",
            "params": {"name": "asof_search", "arguments": {"query": "acme"}},
        },
        {
            "id": 4,
            "method": "tools/call",
            "params": {"name": "asof_read", "arguments": {"doc_id": WITHHELD}},
        },
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)

    command = serve_command([str(sealed), "--task", str(task)])
    done = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)

    results = {reply["id"]: reply["result"] for reply in map(json.loads, done.stdout.splitlines())}
    assert results[1]["protocolVersion"] == "2025-06-18"
    assert results[2] == {}
    assert results[3]["isError"] is False and "structuredContent" not in results[3]
    found = json.loads(results[3]["content"][0]["text"])
    assert found["cutoff_iso"] == cutoff
    assert {"doc_id", "title", "source_url", "published_at", "snippet", "score"} <= {
        *found["hits"][0]
    }
    assert results[4]["isError"] is True


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--case or --task"),
        (["--case", "NOPE"], "no case 'NOPE'"),
        (["--case", Q2.case_id, "--port", 8000], "need --http"),
        (["--case", Q2.case_id, "--attempt", "a\nb"], "printable"),
        (["--as-of", "2027-01-01", "--unaudited"], "--as-of is refused"),
        (["--as-of", "2027-01-01", "--case", Q2.case_id], "either"),
        (["--http", "--attempt", "a"], "Each key names its attempt"),
    ],
)
def test_options_that_cannot_work_are_refused(run, sealed, arguments, message):
    result = run("snapshot", "serve", sealed, *arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_an_unsealed_corpus_is_refused(run, unsealed):
    result = run("snapshot", "serve", unsealed, "--case", Q2.case_id)
    assert result.exit_code == 2 and "--unaudited" in result.stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cutoff_iso": "2026-08-06T16:00:00-04:00"}, "task's cutoff"),
        ({"cutoff_iso": "2026-08-01T16:00:00-04:00"}, "task's cutoff"),
        ({"cutoff_iso": "2026-08-03"}, "cutoff_iso"),
        ({"case_id": "OTHER"}, "not sealed for case OTHER"),
    ],
)
def test_a_task_that_breaks_the_seal_is_refused(run, sealed, tmp_path, change, message):
    task = tmp_path / "task.json"
    task.write_text(json.dumps(Q2.to_json() | change, indent=2))
    result = run("snapshot", "serve", sealed, "--task", task)
    assert result.exit_code == 2 and message in result.stderr


def test_a_cases_file_cannot_move_a_sealed_cutoff(run, sealed, tmp_path):
    cases = tmp_path / "cases.jsonl"
    cases.write_text(json.dumps(Q2.to_json() | {"cutoff_iso": Q3.cutoff_iso}))
    result = run("snapshot", "serve", sealed, "--cases", cases, "--case", Q2.case_id)
    assert result.exit_code == 2 and "was sealed with the cutoff" in result.stderr


def test_a_log_folder_that_cannot_be_made_stops_the_start(run, sealed):
    result = run("snapshot", "serve", sealed, "--case", Q2.case_id, "--log", sealed / "log")
    assert result.exit_code == 2 and "log" in result.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("http", [False, True])
def test_ctrl_c_stops_a_server_quietly(sealed, http):
    command = serve_command([str(sealed), "--case", Q2.case_id, *["--http", "--port=0"] * http])
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        command, **pipes, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as server:
        if http:
            url = re.search(r"http://\S+", server.stderr.readline())[0]
            over_http(url, ("asof_search", {"query": "acme"}))
        else:
            print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=server.stdin, flush=True)
            server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == (0 if http else -signal.SIGINT)
        assert server.stderr.read() == ""
