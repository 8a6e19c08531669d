"""Options that the serving commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from snapshot.console import FILE

_Command = TypeVar("_Command", bound=Callable[..., Any])
_POSITIVE = click.IntRange(min=1)

log_option = click.option(
    "--log",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Record each call and its exact reply here, for `audit run`.",
)
attempt_option = click.option(
    "--attempt", metavar="ID", help="The attempt's name in the log. [default: a new one]"
)
max_calls_option = click.option(
    "--max-calls", type=click.IntRange(min=0), metavar="N", help="Answer N calls an attempt."
)
secret_option = click.option(
    "--secret",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file whose secret signs keys; made if missing. [default: CORPUS.secret]",
)
unaudited_option = click.option(
    "--unaudited", is_flag=True, help="Accept a corpus that `audit clean` has not sealed."
)
cases_option = click.option(
    "--cases", "cases_path", type=FILE, help="A cases file, for a corpus that is not sealed."
)

_LAUNCH_OPTIONS = (
    click.option("--case", "case_id", metavar="ID", help="The one case to serve."),
    click.option("--task", type=FILE, help="A StreetBench task, in place of --case."),
    log_option,
    attempt_option,
    max_calls_option,
    click.option(
        "--limit",
        type=_POSITIVE,
        metavar="N",
        help="Hits where the agent names no number. [default: 10; 5 with --task]",
    ),
    click.option(
        "--max-chars",
        type=_POSITIVE,
        metavar="N",
        help="Characters in one read. [default: what fits in 16,384 bytes]",
    ),
    click.option("--http", is_flag=True, help="Serve /mcp, /search and /contents, not stdio."),
    click.option("--host", metavar="ADDRESS", help="Listen here. [default: 127.0.0.1]"),
    click.option(
        "--port", type=click.IntRange(0, 65535), help="0 picks a free one. [default: 8000]"
    ),
    click.option("--require-key", is_flag=True, help="Demand a key even with --case."),
    secret_option,
)


def launch_options(command: _Command) -> _Command:
    """Add one option for each field of ``snapshot.serve.launch.Launch``."""
    for option in reversed(_LAUNCH_OPTIONS):
        command = option(command)
    return command
