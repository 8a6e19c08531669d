"""audit compare"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from audit.commands.benchmark_options import report_option, show
from audit.commands.screening import REPORTS, Screening, screening_options
from snapshot.console import FILE, json_option, print_json, say

if TYPE_CHECKING:
    from audit.benchmark.compare.exa import ExaPlan

_EXA_OPTIONS = ("queries", "query_file", "limit", "base_url", "responses", "max_requests")


def _exa_plan(
    queries: tuple[str, ...],
    query_file: Path | None,
    limit: int,
    base_url: str | None,
    responses: Path,
    max_requests: int | None,
) -> "ExaPlan":
    from audit.benchmark.compare.exa import ExaPlan
    from snapshot.fetch.pacing import Budget
    from snapshot.fetch.service import Access
    from snapshot.fetch.settings import ExaSettings
    from snapshot.fetch.targets import load_queries

    templates = load_queries(ExaSettings(queries=queries, query_file=query_file))
    return ExaPlan(templates, Access(base_url, responses, Budget(max_requests)), limit)


def _named_runs(texts: tuple[str, ...]) -> dict[str, list[Path]]:
    runs: dict[str, list[Path]] = {}
    for text in texts:
        name, separator, place = text.partition("=")
        if not separator or Path(text).exists():
            name, place = Path(text).resolve().stem, text
        path = Path(place).expanduser()
        if not (name.strip() and place and path.exists()):
            raise click.UsageError(f"Cannot find the run '{text}'. Write it like web=runs/web.")
        runs.setdefault(name.strip(), []).append(path)
    return runs


@click.command()
@click.argument("runs", nargs=-1, metavar="[NAME=PATH]...")
@click.option(
    "--run", "more_runs", multiple=True, metavar="NAME=PATH", help="Another way to name a run."
)
@click.option(
    "--replay",
    "open_web",
    metavar="NAME",
    help="The open-web run: replay a date filter and our screen over it, and count the clean "
    "pages of it that the other runs lack.",
)
@click.option("--labels", type=FILE, help="page_id, case_id, label: these outrank the detectors.")
@click.option("--exa", is_flag=True, help="Ask Exa live, date-filtered and as of the cutoff.")
@click.option(
    "--query",
    "queries",
    multiple=True,
    metavar="TEMPLATE",
    help="For --exa, such as '{company} earnings'. Repeatable. [default: an analyst's six]",
)
@click.option(
    "--query-file", "--queries", "query_file", type=FILE, help="For --exa: one template a line."
)
@click.option(
    "--results",
    "--limit",
    "limit",
    type=click.IntRange(1, 100),
    default=10,
    show_default=True,
    help="Results a query.",
)
@click.option("--base-url", metavar="URL", help="Use this in place of Exa's address.")
@click.option(
    "--responses",
    type=click.Path(file_okay=False, path_type=Path),
    default=REPORTS / "compare.responses",
    show_default=True,
    help="Where Exa's replies are kept, so that none is bought twice.",
)
@click.option("--max-requests", type=click.IntRange(min=0), help="Send Exa no more than this.")
@click.option("--dry-run", is_flag=True, help="Say how many requests --exa needs, and stop.")
@screening_options
@report_option
@json_option
def command(
    runs: tuple[str, ...],
    more_runs: tuple[str, ...],
    open_web: str | None,
    labels: Path | None,
    exa: bool,
    dry_run: bool,
    report: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure how much each search set-up leaks, on the same cases.

    A run is anything that `audit run` reads: logs, an evidence folder, a pages file or a corpus.
    Repeat a NAME to give it several paths. Leaks are what is measured, so they exit 0; a case
    that Exa failed on exits 1.

    \b
    Examples:
      audit compare web=runs/web asof=runs/exa --replay web --cases cases.jsonl --answers a.csv
      audit compare --exa --query '{company} earnings' --cases cases.jsonl --answers a.csv
    """
    from audit.benchmark.compare.comparing import run_comparison
    from audit.benchmark.compare.section import compare_section

    named, asking = _named_runs(runs + more_runs), {key: options.pop(key) for key in _EXA_OPTIONS}
    if not exa and (dry_run or asking["queries"] or asking["query_file"] or asking["base_url"]):
        raise click.UsageError("Queries, --base-url and --dry-run are for --exa. Add that flag.")
    if not (named or exa):
        raise click.UsageError("Name the runs to compare, like web=runs/web, or add --exa.")
    plan, screening = _exa_plan(**asking) if exa else None, Screening(**options)
    with screening.auditor(report or REPORTS / "compare") as auditor:
        if plan and dry_run:
            needed = plan.requests(auditor.screen.cases.values())
            if as_json:
                print_json({"requests": needed})
            else:
                say(f"Exa would get up to {needed:,} requests, a third of them for Snapshot.")
            return
        comparison = run_comparison(named, auditor, open_web, labels, plan, screening.warnings)
    show(compare_section(comparison), comparison.to_json(), as_json, report)
    if comparison.failures:
        raise click.exceptions.Exit(1)
