from pathlib import Path

import click

from snapshot.commands.viewing import corpus_argument, open_view, view_options
from snapshot.console import json_option, print_json, say

EXIT_NOT_AVAILABLE = 1


@click.command("read")
@corpus_argument
@click.argument("url")
@view_options
@click.option("--offset", type=click.IntRange(min=0), default=0, help="Start at this character.")
@click.option(
    "--max-chars",
    type=click.IntRange(min=1),
    help="How much to read. [default: what fits in 16 kB of JSON]",
)
@json_option
def command(
    corpus: Path,
    url: str,
    as_of: str | None,
    case_id: str | None,
    cases_path: Path | None,
    offset: int,
    max_chars: int | None,
    as_json: bool,
) -> None:
    """Read one page as it stood at a past instant.

    Exits 1 if the page is not available, whether it is unknown, later or withheld.

    \b
    Example:
      snapshot read sealed.db https://news.example/acme-preview --case ACME-2026-06-30
    """
    from snapshot.errors import NotAvailable

    with open_view(corpus, as_of, case_id, cases_path) as view:
        try:
            page = view.read(url, offset, max_chars)
        except NotAvailable as error:
            say(str(error), err=True)
            raise click.exceptions.Exit(EXIT_NOT_AVAILABLE) from None
    if as_json:
        print_json(page.to_json())
        return
    say("\n".join(filter(None, [page.title, page.source_url, page.published_at])) + "\n")
    say(page.text)
    if page.next_offset is not None:
        say(f"\nThere is more: add --offset {page.next_offset}", err=True)
