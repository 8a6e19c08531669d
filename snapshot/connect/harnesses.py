"""The configuration and command line of each harness."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

TOOLS_HINT = (
    "Research only with the tools asof_search and asof_read of the MCP server {name}; "
    "look them up if they are not listed."
)
KEY_VARIABLE = "SNAPSHOT_KEY"

# A read-only sandbox still lets the shell read any file, the answers among them.
_CODEX_FEATURES = (
    "shell_tool", "unified_exec", "apps", "plugins",
    "browser_use", "computer_use", "view_image", "image_generation",
)  # fmt: skip
# Codex accepts tools.web_search=false and ignores it. The environment context holds today's date.
_CODEX_SETTINGS = {"web_search": "disabled", "include_environment_context": False}


@dataclass(frozen=True)
class Server:
    """How a harness reaches the corpus: by starting ``command``, or at ``url``."""

    name: str
    command: Sequence[str] = ()
    url: str | None = None
    needs_key: bool = False


def python_module(module: str) -> list[str]:
    """A command that needs no PATH, and that no file in the harness's folder can shadow."""
    return [sys.executable, "-P", "-m", module]


def serve_command(arguments: Sequence[str]) -> list[str]:
    return [*python_module("snapshot"), "serve", *arguments]


def _codex_server(server: Server) -> dict[str, Any]:
    place: dict[str, Any]
    if server.url is None:
        place = {"command": server.command[0], "args": list(server.command[1:])}
    else:
        place = {"url": server.url}
    if server.needs_key:
        place["bearer_token_env_var"] = KEY_VARIABLE
    return place | {
        "required": True,
        "startup_timeout_sec": 30,
        "tool_timeout_sec": 60,
        "default_tools_approval_mode": "approve",
    }


def _toml(value: object) -> str:
    """JSON's strings, lists, numbers and booleans are TOML too, save for surrogate escapes."""
    return json.dumps(value, ensure_ascii=False)


def codex_config(server: Server) -> str:
    """The text of ``config.toml``. Top-level keys must stand above any table."""
    tables: dict[str, dict[str, Any]] = {
        "": _CODEX_SETTINGS,
        "[features]\n": dict.fromkeys(_CODEX_FEATURES, False),
        f"[mcp_servers.{server.name}]\n": _codex_server(server),
    }
    return "\n\n".join(
        heading + "\n".join(f"{key} = {_toml(value)}" for key, value in table.items())
        for heading, table in tables.items()
    )


def codex_command(server: Server, prompt: str, options: Sequence[str] = ()) -> list[str]:
    """``--ignore-user-config`` keeps other servers out, so each setting is passed with -c."""
    own = {f"mcp_servers.{server.name}.{key}": v for key, v in _codex_server(server).items()}
    command = ["codex", "exec", "--json", "--ephemeral", "--ignore-user-config", "--strict-config"]
    command += ["--skip-git-repo-check", "--sandbox", "read-only"]
    for feature in _CODEX_FEATURES:
        command += ["--disable", feature]
    for key, value in (_CODEX_SETTINGS | own).items():
        command += ["-c", f"{key}={_toml(value)}"]
    return [*command, *options, with_hint(server, prompt)]


def claude_config(server: Server) -> dict[str, Any]:
    entry: dict[str, Any]
    if server.url is None:
        entry = {"command": server.command[0], "args": list(server.command[1:])}
    else:
        entry = {"type": "http", "url": server.url}
    if server.needs_key:
        entry["headers"] = {"Authorization": f"Bearer ${{{KEY_VARIABLE}}}"}
    return {"mcpServers": {server.name: entry}}


def claude_command(server: Server, prompt: str) -> list[str]:
    """The prompt comes first, as the flags take lists. Only --tools removes built-in tools."""
    return [
        *("claude", "-p", with_hint(server, prompt)),
        *("--tools", ""),
        *("--strict-mcp-config", "--mcp-config", json.dumps(claude_config(server))),
        *("--allowedTools", f"mcp__{server.name}__*"),
        *("--permission-mode", "dontAsk"),
        *("--output-format", "stream-json", "--verbose"),
    ]


def with_hint(server: Server, prompt: str) -> str:
    """Codex leaves MCP tools out of the model's first list, so the prompt has to name them."""
    return f"{TOOLS_HINT.format(name=server.name)} {prompt}"
