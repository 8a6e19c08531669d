import json
import os
import shlex
import sys
import tomllib
from itertools import pairwise

import pytest
from click.testing import CliRunner

from snapshot.connect import streetbench
from snapshot.errors import ServiceError
from tests.serve.world import Q2, Q3


@pytest.fixture
def connect(run):
    def setup(*arguments):
        result = run("snapshot", "connect", *arguments, "--json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return setup


def after(flag, command):
    return [value for word, value in pairwise(command) if word == flag]


def codex_settings(command):
    return tomllib.loads("\n".join(after("-c", command)))


def test_codex_loses_its_search_its_shell_and_the_date(connect, sealed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log = 'it\'s "a" \\ $log 📉'
    setup = connect("codex", sealed.name, "--case", Q2.case_id, "--log", log, "--max-calls", 0)
    config, command = tomllib.loads(setup["config"]), setup["command"]

    assert config["web_search"] == "disabled" and config["include_environment_context"] is False
    assert list(config.pop("features")) == after("--disable", command)
    assert codex_settings(command) == config
    assert {"shell_tool", "unified_exec", "browser_use"} <= set(after("--disable", command))
    assert {"--ignore-user-config", "--strict-config"} <= set(command)
    assert after("--sandbox", command) == ["read-only"]
    assert "asof_search" in command[-1] and Q2.case_id in command[-1]
    server = config["mcp_servers"]["corpus"]
    assert os.path.isabs(server["command"]) and server["required"]
    assert str(sealed) in server["args"]
    assert after("--log", server["args"]) == [str(tmp_path / log)]
    assert after("--max-calls", server["args"]) == ["0"]


def test_claude_gets_the_prompt_first_and_no_tool_of_its_own(connect, sealed):
    setup = connect("claude", sealed, "--case", Q2.case_id, "--prompt", "Guess.")
    command = setup["command"]
    assert command[:2] == ["claude", "-p"] and command[2].endswith("Guess.")
    assert after("--tools", command) == [""] and "--strict-mcp-config" in command
    assert after("--allowedTools", command) == ["mcp__corpus__*"]
    assert json.loads(*after("--mcp-config", command)) == json.loads(setup["config"])


def test_a_key_is_taken_from_the_environment(connect):
    options = ("--url", "http://127.0.0.1:8000/", "--require-key")
    codex = tomllib.loads(connect("codex", *options)["config"])["mcp_servers"]["corpus"]
    claude = json.loads(connect("claude", *options)["config"])["mcpServers"]["corpus"]
    assert codex["url"] == claude["url"] == "http://127.0.0.1:8000/mcp"
    assert codex["bearer_token_env_var"] == "SNAPSHOT_KEY"
    assert claude["headers"] == {"Authorization": "Bearer ${SNAPSHOT_KEY}"}


@pytest.mark.parametrize("harness", ["codex", "claude", "streetbench"])
def test_the_printed_command_survives_a_shell(run, connect, harness):
    arguments = (harness, "--log", "a b'$c", "--attempt", '`x` "y"')
    printed = run("snapshot", "connect", *arguments).stdout
    line = printed.split("# Command\n")[1].split("\n\n")[0]
    assert shlex.split(line.replace("\\\n", "")) == connect(*arguments)["command"]
    assert "tools.web_search" not in printed


def test_a_set_up_that_could_not_start_is_refused(run, sealed, unsealed):
    for arguments, message in [
        (("codex", sealed), "--case"),
        (("codex", sealed, "--case", "NOPE"), "no case"),
        (("streetbench", unsealed), "not sealed"),
        (("streetbench", sealed, "--case", Q2.case_id), "do not apply"),
        (("streetbench", sealed, "--prompt", "Guess."), "do not apply"),
        (("claude", "--url", "localhost:8000"), "http://"),
        (("claude", "--url", "http://127.0.0.1:1", "--log", "x"), "to the server"),
    ]:
        result = run("snapshot", "connect", *arguments)
        assert result.exit_code == 2 and message in result.stderr


def item(kind, **fields):
    return {"type": "item.completed", "item": {"type": kind, **fields}}


SEARCHED = item("mcp_tool_call", server="streetbench", tool="asof_search", status="completed")
FORECAST = item("agent_message", text='Up on last year. {"eps_prediction": -0.45}')


@pytest.fixture
def codex_calls(tmp_path, monkeypatch):
    """A stand-in for Codex on the PATH. Returns the file in which it saves its arguments."""
    saved, script = tmp_path / "arguments.json", tmp_path / "codex"
    events = "\n".join(map(json.dumps, [SEARCHED, FORECAST]))
    script.write_text(
        f"#!{sys.executable}\nimport json, sys\n"
        f"json.dump(sys.argv, open({str(saved)!r}, 'w'))\nprint({events!r})\n"
    )
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    return saved


def test_the_streetbench_harness_turns_a_task_into_a_forecast(
    connect, sealed, tmp_path, codex_calls
):
    command = connect("streetbench", sealed, "--attempt", "r7")["command"]
    assert after("--run-id", command) == ["r7"]
    arguments = command[command.index(streetbench.__name__) + 1 :]
    arguments += ["--transcripts", str(tmp_path / "kept"), "--", "--model", "m"]
    task = Q2.to_json() | {
        "history": [{"eps": 0.31, "report_date": "2026-05-06"}],
        "actual_eps": 0.47,
    }

    result = CliRunner().invoke(streetbench.main, arguments, input=json.dumps(task))

    assert result.stdout == '{"eps_prediction": -0.45}\n'
    sent = json.loads(codex_calls.read_text())
    assert "0.31" in sent[-1] and "0.47" not in sent[-1] and after("--model", sent) == ["m"]
    (name,) = codex_settings(sent)["mcp_servers"]
    assert name == "streetbench"
    assert "asof_search" in (tmp_path / "kept" / Q2.case_id / "r7.jsonl").read_text()


@pytest.mark.parametrize(
    "change",
    [
        {"cutoff_iso": Q3.cutoff_iso},
        {"history": [{"eps": 0.47, "report_date": "2026-08-05"}]},
        {"history": [{"eps": 0.47, "report_date": "2026-08-03"}]},
        {"history": [{"eps": 0.47}]},
        {"history": {"Q2 2026": 0.47}},
    ],
)
def test_the_harness_starts_nothing_for_a_task_that_reaches_past_the_cutoff(
    sealed, tmp_path, codex_calls, change
):
    task = json.dumps(Q2.to_json() | change)
    result = CliRunner().invoke(streetbench.main, [str(sealed), "--log", str(tmp_path)], input=task)
    assert result.exit_code == 1 and "cutoff" in result.stderr and not codex_calls.exists()


@pytest.mark.parametrize(
    "events",
    [
        [FORECAST],
        [SEARCHED, item("agent_message", text="I cannot say.")],
        [SEARCHED, item("web_search"), FORECAST],
        [SEARCHED, item("command_execution"), FORECAST],
        [SEARCHED, item("mcp_tool_call", server="other"), FORECAST],
    ],
)
def test_a_forecast_that_did_not_come_from_the_corpus_alone_is_void(events):
    with pytest.raises(ServiceError):
        streetbench.forecast_in(events)
