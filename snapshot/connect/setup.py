"""What `snapshot connect` prints."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from snapshot.connect import harnesses
from snapshot.connect.harnesses import KEY_VARIABLE, Server

_WIDTH = 96
_KEY_NOTE = f"Set {KEY_VARIABLE} to the attempt's key from `snapshot token`."


@dataclass(frozen=True)
class Setup:
    config_file: str
    config: str
    command: list[str]
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def text(self) -> str:
        parts = [f"# {self.config_file}\n{self.config}", f"# Command\n{shell_line(self.command)}"]
        return "\n\n".join([*parts, "\n".join(f"# {note}" for note in self.notes)])


def shell_line(command: Sequence[str]) -> str:
    """Quoted for a POSIX shell, and broken before an option where a line would grow long."""
    groups: list[str] = []
    for word in command:
        if groups and not word.startswith("-"):
            groups[-1] += f" {shlex.quote(word)}"
        else:
            groups.append(shlex.quote(word))
    lines = groups[:1]
    for group in groups[1:]:
        if len(lines[-1]) + len(group) < _WIDTH:
            lines[-1] += f" {group}"
        else:
            lines.append(group)
    return " \\\n  ".join(lines)


def codex(server: Server, prompt: str) -> Setup:
    notes = [
        "The command carries every setting itself; config.toml is for interactive use.",
        "Codex keeps a clock tool, from which the model can learn today's date.",
        "Save the command's output and pass it to `audit run` with the server's log.",
    ]
    config, command = harnesses.codex_config(server), harnesses.codex_command(server, prompt)
    return Setup("config.toml", config, command, notes + [_KEY_NOTE] * server.needs_key)


def claude(server: Server, prompt: str) -> Setup:
    notes = [
        "The command carries the configuration itself. mcp.json alone switches no tool off.",
        "Claude Code tells the model today's date. Run it in a folder with no CLAUDE.md.",
        "Save the command's output and pass it to `audit run` with the server's log.",
    ]
    config = json.dumps(harnesses.claude_config(server), indent=2)
    command = harnesses.claude_command(server, prompt)
    return Setup("mcp.json", config, command, notes + [_KEY_NOTE] * server.needs_key)


def streetbench(server: Server, harness_arguments: Sequence[str], run_id: str) -> Setup:
    command = ["python", "run_harness.py", "data/cases.jsonl", "forecasts.jsonl"]
    command += ["--run-id", run_id, "--", *harnesses.python_module("snapshot.connect.streetbench")]
    notes = [
        "The command runs Codex once for each task, with the corpus as its only tool.",
        "Run it in StreetBench's checkout, with the path of its run_harness.py.",
        "Options for Codex go at the end, after another `--`: -- --model NAME",
        "To keep harnesses/codex_cli.py instead, give it the settings above in place of its own:",
        "the switch that it passes for web search has no effect, and leaves Codex's search on.",
        'Label the scores "other evidence" beside StreetBench\'s reference runs.',
    ]
    config_file = "Codex's settings for one task (config.toml)"
    return Setup(config_file, harnesses.codex_config(server), [*command, *harness_arguments], notes)
