from datetime import UTC
from functools import partial
from pathlib import Path

import click

from snapshot.commands.viewing import corpus_argument, open_view, option_time, view_options
from snapshot.console import json_option, print_json, say


class _TakesAnyQuery(click.Command):
    """Lets a query start with a minus sign, even one such as "-shares" that holds an h."""

    ignore_unknown_options = True

    def get_help_option_names(self, ctx: click.Context) -> list[str]:
        return ["--help"]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, ["--help" if arg == "-h" else arg for arg in args])


@click.command("search", cls=_TakesAnyQuery)
@corpus_argument
@click.argument("query")
@view_options
@click.option("--limit", type=click.IntRange(min=1), default=10, show_default=True, help="Hits.")
@click.option(
    "--domain",
    "--include-domain",
    "domains",
    multiple=True,
    metavar="HOST",
    help="Only this host and its subdomains, or HOST/PATH. Repeatable.",
)
@click.option("--exclude-domain", multiple=True, metavar="HOST", help="Leave out. Repeatable.")
@click.option("--published-after", metavar="TIME", help="Only pages dated at or after this.")
@click.option("--published-before", metavar="TIME", help="Only pages dated at or before this.")
@json_option
def command(
    corpus: Path,
    query: str,
    as_of: str | None,
    case_id: str | None,
    cases_path: Path | None,
    limit: int,
    domains: tuple[str, ...],
    exclude_domain: tuple[str, ...],
    published_after: str | None,
    published_before: str | None,
    as_json: bool,
) -> None:
    """Search a corpus as it stood at a past instant.

    Pages rank by any of the words, and must hold every quoted phrase.

    \b
    Example:
      snapshot search corpus.db 'acme "full-year guidance"' --as-of 2026-08-03T16:00-04:00
    """
    from snapshot.times import latest_instant, parse_as_of

    after = before = None
    if published_after:
        after = option_time("--published-after", published_after, parse_as_of)
    if published_before:
        end_of = partial(latest_instant, zone=UTC)
        before = option_time("--published-before", published_before, end_of)
    with open_view(corpus, as_of, case_id, cases_path) as view:
        result = view.search(
            query,
            limit,
            include_domains=domains,
            exclude_domains=exclude_domain,
            published_after=after,
            published_before=before,
        )
        is_empty = not result and not view.capture_ids
    if as_json:
        print_json(result.to_json())
        return
    say(f"{'Hits' if result else 'No hits'} as of {result.cutoff_iso}", err=True)
    if is_empty:
        say("No page is visible then. `snapshot info` shows the capture times.", err=True)
    for rank, hit in enumerate(result, 1):
        facts = [hit.source_url, hit.published_at, f"score {hit.score:.3g}", f"offset {hit.offset}"]
        lines = [hit.title or "(no title)", " | ".join(filter(None, facts)), hit.snippet]
        say(f"{rank}. " + "\n   ".join(" ".join(line.split()) for line in lines) + "\n")
