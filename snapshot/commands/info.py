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
    from snapshot.corpus import Corpus
    from snapshot.store.summary import summarise

    with Corpus.open(corpus) as opened:
        summary = summarise(opened)
        if cases_path is not None:
            from snapshot.cases import load_cases
            from snapshot.fetch.coverage import coverage

            summary["coverage"] = [
                row.to_json() for row in coverage(opened, load_cases(cases_path))
            ]
    if as_json:
        print_json(summary)
        return
    _print_totals(corpus, summary)
    _print_tables(summary)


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


def _print_tables(summary: dict[str, Any]) -> None:
    tables: list[tuple[list[str], list[list[object]]]] = [
        ([heading, unit], [[name, f"{number:,}"] for name, number in summary[key].items()])
        for heading, unit, key in [
            ("Source", "Captures", "by_source"),
            ("Basis", "Captures", "by_basis"),
            ("Month (UTC)", "Captures", "by_month"),
            ("Skipped because", "Records", "skipped"),
        ]
    ]
    if covered := summary.get("coverage"):
        headings = [name.replace("_", " ").capitalize() for name in covered[0]]
        tables.append((headings, [list(map(_cell, row.values())) for row in covered]))
    else:
        rows = [[case["case_id"], case["cutoff_iso"], case["pages"]] for case in summary["cases"]]
        tables.append((["Case", "Cutoff", "Pages"], rows))
    for columns, rows in tables:
        if rows:
            say()
            print_table(columns, rows)


def _cell(value: object) -> object:
    if isinstance(value, list):
        return "; ".join(map(str, value))
    return "-" if value is None else value
