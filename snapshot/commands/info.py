from pathlib import Path
from typing import Any

import click

from snapshot.commands.viewing import corpus_argument
from snapshot.console import FILE, counted, json_option, print_json, print_table, say


@click.command("info")
@corpus_argument
@click.option("--cases", "cases_path", type=FILE, help="Also show how well each case is covered.")
@json_option
def command(corpus: Path, cases_path: Path | None, as_json: bool) -> None:
    """Show what a corpus holds, by source, basis and month, and what was skipped.

    \b
    Example:
      snapshot info corpus.db --cases cases.jsonl
    """
    from snapshot.cases import load_cases
    from snapshot.corpus import Corpus
    from snapshot.fetch.coverage import coverage, print_coverage
    from snapshot.store.summary import summarise

    with Corpus.open(corpus) as opened:
        summary = summarise(opened)
        covered = coverage(opened, load_cases(cases_path)) if cases_path else None
    if as_json:
        extra = {} if covered is None else {"coverage": [case.to_json() for case in covered]}
        print_json(summary | extra)
        return
    _print_totals(corpus, summary)
    _print_counts(summary)
    if covered is not None:
        say()
        print_coverage(covered)
    elif summary["cases"]:
        say()
        rows = [(case["case_id"], case["cutoff_iso"], case["pages"]) for case in summary["cases"]]
        print_table(["case", "cutoff", "pages"], rows)


def _print_totals(corpus: Path, summary: dict[str, Any]) -> None:
    state = f"sealed for {counted(len(summary['cases']), 'case')}" if summary["sealed"] else None
    captures, urls = counted(summary["captures"], "capture"), counted(summary["urls"], "URL")
    say(f"{corpus}: {captures} of {urls}, {state or 'not sealed'}")
    if summary["earliest"]:
        say(f"Known by: {summary['earliest']} to {summary['latest']}")
    if summary["never_served"]:
        say(f"Never served, for lack of a capture time: {summary['never_served']:,}")
    if summary["ranked_today"]["captures"]:
        ranked = summary["ranked_today"]
        say(
            f"Chosen by a provider with today's ranking: {ranked['captures']:,} "
            f"({ranked['share']:.0%} of the captures that can be served)"
        )
    say(f"Fingerprint: {summary['fingerprint']}")
    if summary["seal"]:
        say(f"Seal: {summary['seal']}")


def _print_counts(summary: dict[str, Any]) -> None:
    for key, *columns in [
        ("by_source", "source", "captures"),
        ("by_basis", "basis", "captures"),
        ("by_month", "month (UTC)", "captures"),
        ("skipped", "skipped because", "records"),
    ]:
        if summary[key]:
            say()
            print_table(columns, [(name, f"{count:,}") for name, count in summary[key].items()])
