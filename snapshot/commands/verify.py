from pathlib import Path

import click

from snapshot.commands.viewing import corpus_argument
from snapshot.console import counted, json_option, print_json, progress, say

EXIT_FAILED = 1


@click.command("verify")
@corpus_argument
@json_option
def command(corpus: Path, as_json: bool) -> None:
    """Check a corpus's texts, index and seal, and print its fingerprint.

    The fingerprint is the same for the same captures, in whatever order they were added.
    Exits 1 if a check fails.

    \b
    Example:
      snapshot verify sealed.db
    """
    from snapshot.store.verify import verify

    with progress("Verifying", 1) as advance:
        result = verify(corpus, advance)
    if as_json:
        print_json(result.to_json())
    elif result.ok:
        checked = "texts, index and seal" if result.seal else "texts and index"
        say(f"OK: {counted(result.captures, 'capture')}; {checked} are intact.")
        say(f"Fingerprint: {result.fingerprint}")
        if result.seal:
            say(f"Seal: {result.seal}")
    else:
        for problem in result.problems:
            say(problem)
        say(f"FAILED: do not use {corpus}. Restore it from a copy, or build it again.")
    if not result.ok:
        raise click.exceptions.Exit(EXIT_FAILED)
