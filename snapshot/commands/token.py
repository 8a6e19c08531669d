from pathlib import Path

import click

from snapshot.commands.serving import attempt_option, cases_option, secret_option
from snapshot.console import FILE, json_option, say


@click.command("token")
@click.argument("path", metavar="CORPUS", type=FILE)
@click.option("--case", "case_id", metavar="ID", help="The case that the key opens.")
@click.option("--all", "every_case", is_flag=True, help="One key for each case, as JSON lines.")
@attempt_option
@secret_option
@cases_option
@json_option
def command(
    path: Path,
    case_id: str | None,
    every_case: bool,
    attempt: str | None,
    secret: Path | None,
    cases_path: Path | None,
    as_json: bool,
) -> None:
    """Issue a key for one case and attempt.

    A server on the same corpus accepts it at once, as an Exa API key or an MCP bearer token.

    \b
    snapshot token sealed.db --case ACME-2026-06-30 --attempt run1
    snapshot token sealed.db --all --attempt run1 > keys.jsonl
    """
    import json

    from snapshot.cases import select_cases
    from snapshot.corpus import Corpus
    from snapshot.serve.keys import Grant, Keyring, default_secret_path
    from snapshot.serve.service import known_cases, name_attempt, require_cases

    if every_case == (case_id is not None):
        raise click.UsageError("Give either --case ID or --all.")
    with Corpus.open(path) as corpus:
        cases = select_cases(require_cases(known_cases(corpus, cases_path)), case_id)
    attempt = name_attempt(attempt)
    keyring = Keyring(secret or default_secret_path(path), cases)
    keyring.ensure_secret()
    for grant in (Grant(each, attempt) for each in cases):
        key = keyring.issue(grant)
        say(json.dumps(grant._asdict() | {"key": key}) if as_json or every_case else key)
