from pathlib import Path
from typing import TYPE_CHECKING

import click

from snapshot.console import EXIT_BAD_INPUT, counted, json_option, print_json, say, worker_options
from snapshot.lasting import lasting

if TYPE_CHECKING:
    from snapshot.ingest import AddSummary


@click.command("add")
@click.argument("corpus", type=click.Path(dir_okay=False, path_type=Path))
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option(
    "--captured-at",
    metavar="TIME",
    help="When your saved pages and undated rows are known to have existed (basis: declared).",
)
@worker_options
@json_option
def command(
    corpus: Path,
    paths: tuple[str, ...],
    captured_at: str | None,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Add files, folders and URLs to CORPUS, creating it if need be.

    Reads WARC, WET, ARC and WACZ archives, EDGAR submissions, pages files, StreetBench evidence,
    and saved HTML, text, Markdown and PDF. Adding twice changes nothing, so an interrupted add
    is finished by running it again. Exits 2 if an input that you named could not be used.

    \b
    Example:
      snapshot add corpus.db crawl.warc.gz filings/ pages.jsonl
    """
    with lasting():
        from dataclasses import asdict

        from snapshot.commands.viewing import option_time
        from snapshot.ingest import add_paths
        from snapshot.times import latest_instant
        from snapshot.workers import Workers

    declared = option_time("--captured-at", captured_at, latest_instant) if captured_at else None
    with Workers(workers, scheduler) as pool:
        summary = add_paths(corpus, paths, pool, declared)
    if as_json:
        print_json({**asdict(summary), "skipped": dict(summary.skipped)})
    else:
        _print_summary(summary, corpus)
    for failure in summary.failures:
        say(f"Error: {failure}", err=True)
    if summary.failures:
        raise click.exceptions.Exit(EXIT_BAD_INPUT)


def _print_summary(summary: "AddSummary", corpus: Path) -> None:
    say(f"Added {counted(summary.new, 'capture')} to {corpus}.")
    if summary.already_present:
        say(f"Already there: {counted(summary.already_present, 'capture')}.")
    if summary.parts_done_before:
        say("Input that had been added before was passed over.")
    if summary.skipped:
        say(f"Skipped {counted(summary.skipped.total(), 'record')}:")
    for reason, count in summary.skipped.most_common():
        say(f"  {count:>7,}  {reason}, such as {summary.examples[reason]}")
    if summary.undated:
        say(
            f"Warning: {counted(summary.undated, 'capture')} without a capture time will never be "
            "served. If you know when they existed, give captured_at in a row, or --captured-at.",
            err=True,
        )
    if summary.unread_dates:
        say(
            "Warning: published_at is ambiguous or not a day in "
            f"{counted(summary.unread_dates, 'capture')}, such as "
            f"{summary.examples['unread_dates']}. Write it as 2026-07-21.",
            err=True,
        )
