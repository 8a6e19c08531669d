"""A command for StreetBench's run_harness.py: a task on stdin, one forecast on stdout."""

import json
import math
import re
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from snapshot.connect.harnesses import Server, codex_command, serve_command
from snapshot.console import FILE, say
from snapshot.corpus import Corpus
from snapshot.errors import InputError, ServiceError, SnapshotError
from snapshot.files import parse_line, write_text
from snapshot.serve.log import log_path
from snapshot.serve.service import case_of_task, name_attempt, require_seal
from snapshot.times import latest_instant

SERVER_NAME = "streetbench"

_PROMPT = (
    "Forecast this company's normalized diluted EPS for the period, in dollars per share. "
    "The present moment is cutoff_iso. End your reply with one JSON object, "
    '{{"eps_prediction": NUMBER}}.\n\n{task}'
)
# Any other field could be an answer that was left in the tasks file.
_SHOWN_FIELDS = ("target", "history", "consensus_eps")
_FORECAST = re.compile(r'"eps_prediction"\s*:\s*(-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)')
_OTHER_TOOLS = ("web_search", "command_execution")


@click.command()
@click.argument("sealed", type=FILE)
@click.argument("codex_options", nargs=-1)
@click.option("--log", required=True, type=click.Path(path_type=Path), metavar="DIR")
@click.option("--attempt", metavar="ID")
@click.option("--max-calls", metavar="N")
@click.option("--transcripts", type=click.Path(path_type=Path), metavar="DIR")
def main(**options: Any) -> None:
    """Forecast the task on stdin with Codex. Options after `--` go to `codex exec`."""
    try:
        say(json.dumps({"eps_prediction": _forecast(sys.stdin.buffer.read(), **options)}))
    except (SnapshotError, OSError) as error:
        raise click.ClickException(str(error)) from error


def _forecast(
    task: bytes,
    sealed: Path,
    codex_options: tuple[str, ...],
    log: Path,
    attempt: str | None,
    max_calls: str | None,
    transcripts: Path | None,
) -> float:
    attempt = name_attempt(attempt)
    with tempfile.TemporaryDirectory() as folder, Corpus.open(sealed) as corpus:
        task_path = Path(folder, "task.json")
        task_path.write_bytes(task)
        require_seal(corpus, unaudited=False)
        case = case_of_task(task_path, corpus.cases, None)
        corpus.view(case)
        arguments = [str(sealed.resolve()), "--task", str(task_path), "--log", str(log.resolve())]
        arguments += [f"--attempt={attempt}", *(["--max-calls", max_calls] if max_calls else [])]
        given = parse_line(task)
        extra = {k: given[k] for k in _SHOWN_FIELDS if isinstance(given, dict) and k in given}
        if not _is_past(extra.get("history") or [], case.cutoff):
            raise InputError(
                "The task's history may hold the answer. "
                "List only quarters with a report_date before the cutoff."
            )
        prompt = _PROMPT.format(task=json.dumps(case.to_json() | extra))
        command = codex_command(
            Server(SERVER_NAME, serve_command(arguments)), prompt, codex_options
        )
        # In an empty folder, so that Codex reads no AGENTS.md into the prompt.
        run = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, cwd=folder)
    if transcripts is not None:
        transcript = log_path(transcripts, case.case_id, attempt)
        write_text(transcript, run.stdout.decode(errors="replace"))
    if run.returncode:
        raise ServiceError(f"codex exited with status {run.returncode}.")
    return forecast_in([parse_line(line) for line in run.stdout.splitlines()])


def _is_past(history: Any, cutoff: datetime) -> bool:
    try:
        return all(latest_instant(str(quarter["report_date"])) <= cutoff for quarter in history)
    except (KeyError, TypeError, ValueError):
        return False


def forecast_in(events: list[Any]) -> float:
    """The forecast in Codex's events, if it came from searching the corpus and nothing else."""
    items = [event["item"] for event in events if isinstance(event, dict) and "item" in event]
    calls = [item for item in items if item.get("type") == "mcp_tool_call"]
    if any(item.get("type") in _OTHER_TOOLS for item in items) or any(
        call.get("server") != SERVER_NAME for call in calls
    ):
        raise ServiceError("Codex used a tool other than the corpus, so the forecast is void.")
    if not any((c.get("tool"), c.get("status")) == ("asof_search", "completed") for c in calls):
        raise ServiceError("Codex completed no asof_search.")
    said = [item.get("text", "") for item in items if item.get("type") == "agent_message"]
    numbers = _FORECAST.findall(said[-1]) if said else []
    if not numbers or not math.isfinite(forecast := float(numbers[-1])):
        raise ServiceError("Codex's last message holds no eps_prediction.")
    return forecast


if __name__ == "__main__":
    main()
