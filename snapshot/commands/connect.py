from pathlib import Path

import click

from snapshot.commands.serving import attempt_option, log_option, max_calls_option
from snapshot.console import FILE, json_option, print_json, say


@click.command("connect")
@click.argument("harness", type=click.Choice(["codex", "claude", "streetbench"]))
@click.argument("sealed", type=FILE, required=False)
@click.option("--case", "case_id", metavar="ID", help="The case to serve.")
@click.option("--url", help="Use the `serve --http` at this address, in place of SEALED.")
@click.option("--require-key", is_flag=True, help="That server demands a key.")
@click.option("--prompt", help="What to ask. [default: a forecast of the case's EPS]")
@log_option
@attempt_option
@max_calls_option
@json_option
def command(
    harness: str,
    sealed: Path | None,
    case_id: str | None,
    url: str | None,
    require_key: bool,
    prompt: str | None,
    log: Path | None,
    attempt: str | None,
    max_calls: int | None,
    as_json: bool,
) -> None:
    """Print the set-up that makes the corpus a harness's only tool.

    It registers the server and switches the harness's own search, fetch and shell off. Nothing
    is written or run. Without SEALED, placeholders stand for the corpus and the case.

    \b
    snapshot connect codex sealed.db --case ACME-2026-06-30 --log logs
    snapshot connect claude --url http://127.0.0.1:8000 --require-key
    snapshot connect streetbench sealed.db --log logs --attempt run1
    """
    from snapshot.connect import setup
    from snapshot.connect.target import Target

    target = Target(sealed, case_id, url, require_key, log, attempt, max_calls)
    if harness == "streetbench":
        if case_id or prompt:
            raise click.UsageError("--case and --prompt do not apply: StreetBench sends each task.")
        made = setup.streetbench(
            target.task_server(), target.harness_arguments(), attempt or "run1"
        )
    else:
        make = setup.codex if harness == "codex" else setup.claude
        made = make(target.server(), prompt or target.prompt())
    if as_json:
        print_json(made.to_json())
    else:
        say(made.text())
