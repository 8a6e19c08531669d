"""The options with which `search` and `read` choose a view."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from snapshot.console import FILE

if TYPE_CHECKING:
    from snapshot.search.view import View

_Command = TypeVar("_Command", bound=Callable[..., Any])

corpus_argument = click.argument("corpus", type=FILE)


def view_options(command: _Command) -> _Command:
    """Add the options that ``open_view`` takes."""
    options = [
        click.option(
            "--as-of",
            metavar="TIME",
            help="An instant with its zone, or a day (its first instant in UTC). Not when sealed.",
        ),
        click.option("--case", "case_id", metavar="ID", help="See the corpus as this case does."),
        click.option(
            "--cases", "cases_path", type=FILE, help="Where to find a case that the corpus lacks."
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@contextmanager
def open_view(
    corpus: Path, as_of: str | None, case_id: str | None, cases_path: Path | None
) -> Iterator["View"]:
    from snapshot.cases import load_cases, select_cases
    from snapshot.corpus import Corpus
    from snapshot.times import parse_as_of

    if (as_of is None) == (case_id is None):
        raise click.UsageError("Give either --as-of TIME or --case ID.")
    with Corpus.open(corpus) as opened:
        if as_of is not None:
            yield opened.view(as_of=option_time("--as-of", as_of, parse_as_of))
        elif cases_path is not None:
            yield opened.view(*select_cases(load_cases(cases_path), case_id).values())
        else:
            yield opened.view(case_id)


def option_time(option: str, text: str, parse: Callable[[str], datetime]) -> datetime:
    from snapshot.errors import InputError

    try:
        return parse(text)
    except ValueError as error:
        raise InputError(
            f"Cannot read {option} {text!r}: {error}. "
            "Write it as 2024-03-04, 2024-03-04T21:00Z or 2024-03-04T16:00-05:00."
        ) from None
