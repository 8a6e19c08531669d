"""What both commands share: finding subcommands, common options, and safe terminal output."""

import importlib
import io
import pkgutil
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import click

from snapshot.errors import InputError, SnapshotError

EXIT_BAD_INPUT = 2
EXIT_INTERRUPTED = 130  # click's own 1 would read as "a leak was found"

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

_Command = TypeVar("_Command", bound=Callable[..., Any])
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class CommandFolder(click.Group):
    """A group whose subcommands are the ``command`` of each module in a package."""

    def __init__(self, name: str, package: str, help: str) -> None:
        settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
        super().__init__(name, help=help, context_settings=settings)
        self._package = package
        click.version_option(package_name="snapshot-audit")(self)

    @cached_property
    def _modules(self) -> list[str]:
        folder = importlib.import_module(self._package).__path__
        return sorted(module.name for module in pkgutil.iter_modules(folder))

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name in self._modules if self.get_command(ctx, name)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._modules:
            return None
        return getattr(importlib.import_module(f"{self._package}.{cmd_name}"), "command", None)

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # a pipe on Windows cannot take every letter
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as `head` has had enough
        except (SnapshotError, OSError) as error:
            if isinstance(error, OSError) and error.filename:
                error = InputError(f"{error.strerror}.", error.filename)
            say(f"Error: {error}", err=True)
            ctx.exit(EXIT_BAD_INPUT)
        except KeyboardInterrupt:
            say("\nInterrupted. Run the same command again to finish.", err=True)
            ctx.exit(EXIT_INTERRUPTED)


def worker_options(command: _Command) -> _Command:
    """Add ``--workers`` and ``--scheduler``, the two arguments of ``Workers``."""
    command = click.option(
        "--scheduler", metavar="ADDRESS", help="Work on the Dask cluster at this address."
    )(command)
    return click.option(
        "--workers",
        type=click.IntRange(min=1),
        metavar="N",
        help="Local processes. [default: one a core]",
    )(command)


def printable(text: str) -> str:
    r"""Replace what a terminal would obey rather than show.

    >>> printable("Q2 \x1b[2J results")
    'Q2 �[2J results'
    """
    return _CONTROLS.sub("�", text.replace("\r\n", "\n"))


def say(text: str = "", err: bool = False) -> None:
    click.echo(printable(text), err=err)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """
    >>> counted(1, "page"), counted(1200, "page")
    ('1 page', '1,200 pages')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def print_json(value: object) -> None:
    import json

    click.echo(json.dumps(value, indent=2))


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], caption: str = ""
) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(Text(printable(column)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    if caption:
        say(caption)
    # Piped output is not wrapped, so that each row stays one line for grep.
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)


@contextmanager
def progress(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Show a bar where stderr is a terminal. Yields a function that advances it by an amount."""
    if not sys.stderr.isatty():
        yield lambda _amount: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    # No refresh thread: worker processes may be forked while the bar is up.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task(escape(printable(description)), total=total)
        yield lambda amount: bar.update(task, advance=amount, refresh=True)
