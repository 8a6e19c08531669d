"""`snapshot fetch`: one subcommand for each service."""

from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from snapshot.console import FILE, json_option, print_json, say, worker_options

if TYPE_CHECKING:
    from snapshot.fetch.outcome import Outcome

EXIT_INCOMPLETE = 1

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _options(*options: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    def decorate(function: _Command) -> _Command:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def _day(_context: click.Context, _option: click.Parameter, value: datetime | None) -> date | None:
    return value.date() if value else None


run_options = _options(
    click.option("--case", "case_id", metavar="ID", help="Fetch for this case only."),
    click.option("--base-url", metavar="URL", help="Send every request to this server instead."),
    click.option("--dry-run", is_flag=True, help="Count the requests; send and create nothing."),
    click.option(
        "--max-requests",
        type=int,
        help="Most requests to a service in this run, retries included. 0 uses only what is saved.",
    ),
    click.option("--max-case-requests", type=int, help="Most requests for one case in this run."),
    click.option("--timeout", type=float, help="Seconds of silence to allow. [default: 60]"),
    click.option("--retries", type=int, help="Further tries after a passing fault. [default: 4]"),
    click.option(
        "--rate",
        type=float,
        help="Requests a second. Above the service's own limit only with --base-url.",
    ),
    worker_options,
    json_option,
)
_corpus_and_cases = _options(
    click.argument("corpus", type=click.Path(dir_okay=False, path_type=Path)),
    click.option("--cases", type=FILE, required=True, help="The cases, with their cutoffs."),
)
_url_options = _options(
    click.option("--url", "urls", multiple=True, help="A page; may hold {ticker}. Repeatable."),
    click.option(
        "--url-file", type=FILE, help="One URL a line, or a table with url and optional case_id."
    ),
)
_archive_options = _options(
    _url_options,
    click.option("--prefix", "prefixes", multiple=True, help="Every page under this. Repeatable."),
    click.option("--max-pages", type=int, help="Newest pages to take per prefix. [default: 200]"),
    click.option("--lookback-days", type=int, help="Ignore captures older than this."),
)


@click.group()
def command() -> None:
    """Add to a corpus from a service, as of each case's cutoff.

    Responses are saved in CORPUS.responses, so running a command again finishes it and asks for
    nothing twice. Exits 1 if any case is incomplete.

    \b
    Example:
      snapshot fetch exa corpus.db --cases cases.jsonl --dry-run
    """


@command.command()
@_corpus_and_cases
@click.option("--query", "queries", multiple=True, help="A query template. Repeatable.")
@click.option("--query-file", type=FILE, help="One query template a line.")
@_url_options
@click.option("--results", type=int, help="Results per query. [default: 10, a trial's most]")
@run_options
def exa(**options: Any) -> None:
    """Search Exa Snapshot as of each cutoff. Needs EXA_API_KEY.

    Without queries or URLs it asks six analyst's questions per case: guidance, the last call,
    estimates, monthly data, peers and deals. Templates may use {company}, {ticker},
    {ticker_lower}, {fiscal_period}, {period_end_date}, {year} and {months}.

    \b
    Example:
      snapshot fetch exa corpus.db --cases cases.jsonl --query "{company} guidance"
    """
    _fetch("exa", **options)


@command.command()
@_corpus_and_cases
@click.option("--user-agent", help="Your name and email, for SEC. [default: $SEC_USER_AGENT]")
@click.option(
    "--form",
    "forms",
    multiple=True,
    help="A form, with its amendments. Repeatable. "
    "[default: 8-K, 6-K, 10-Q, 10-K, 20-F, 40-F, DEF 14A]",
)
@click.option("--lookback-days", type=int, help="How far before the cutoff. [default: 730]")
@run_options
def sec(**options: Any) -> None:
    """Fetch each company's EDGAR filings from before its cutoff.

    \b
    Example:
      snapshot fetch sec corpus.db --cases cases.jsonl --user-agent "Name you@example.com"
    """
    _fetch("sec", **options)


@command.command()
@_corpus_and_cases
@_archive_options
@run_options
def wayback(**options: Any) -> None:
    """Fetch the Wayback Machine's newest copies from before each cutoff.

    \b
    Example:
      snapshot fetch wayback corpus.db --cases cases.jsonl --url "https://example.com/{ticker}"
    """
    _fetch("wayback", **options)


@command.command()
@_corpus_and_cases
@_archive_options
@click.option("--crawl", "crawls", multiple=True, help="Search this crawl, as CC-MAIN-2026-26.")
@click.option("--news", is_flag=True, help="Stream CC-NEWS as well as looking up URLs.")
@click.option("--news-days", type=int, help="Days of CC-NEWS before each cutoff. [default: 30]")
@click.option(
    "--from", "news_from", type=click.DateTime(["%Y-%m-%d"]), callback=_day, help="First UTC day."
)
@click.option(
    "--to", "news_to", type=click.DateTime(["%Y-%m-%d"]), callback=_day, help="Last UTC day."
)
@run_options
def commoncrawl(**options: Any) -> None:
    """Look URLs up in Common Crawl, or sift CC-NEWS for the companies.

    With URLs or prefixes it reads single records. Without any, or with --news, --from or --to, it
    streams CC-NEWS and keeps the pages that name a case's company. That is many gigabytes for each
    day, so try --dry-run first.

    \b
    Examples:
      snapshot fetch commoncrawl corpus.db --cases cases.jsonl --prefix example.com/news/
      snapshot fetch commoncrawl corpus.db --cases cases.jsonl --from 2026-07-01 --to 2026-07-02
    """
    _fetch("commoncrawl", **options)


def _fetch(
    service: str,
    *,
    corpus: Path,
    cases: Path,
    case_id: str | None,
    dry_run: bool,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    from snapshot.cases import load_cases
    from snapshot.fetch.run import Fetch
    from snapshot.fetch.settings import SETTINGS
    from snapshot.workers import Workers

    settings = SETTINGS[service](**given(options))
    fetch = Fetch(corpus, load_cases(cases), settings, case_id=case_id, dry_run=dry_run)
    with Workers(workers, None if dry_run else scheduler) as pool:
        outcome = fetch.run(pool)
    report(outcome, as_json)
    if as_json:
        print_json(outcome.to_json())
    if outcome.failed:
        raise click.exceptions.Exit(EXIT_INCOMPLETE)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user set; the library holds the defaults."""
    return {name: value for name, value in options.items() if value not in (None, ())}


def report(outcome: "Outcome", as_json: bool) -> None:
    say(outcome.summary(), err=as_json)
    for line in outcome.problems():
        say(line, err=True)
