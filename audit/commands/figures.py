"""audit figures"""

from pathlib import Path

import click

from audit.commands.benchmark_options import open_sec, report_option, sec_options, show
from snapshot.console import FILE, json_option


@click.command()
@click.argument("cases", type=FILE)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The answers file to write: .csv, .jsonl or .json. If it exists, its gaps are filled.",
)
@click.option("--answers", type=FILE, help="Answers that you have already. Left unchanged.")
@sec_options
@report_option
@json_option
def command(
    cases: Path,
    out: Path,
    answers: Path | None,
    base_url: str | None,
    user_agent: str | None,
    report: Path | None,
    as_json: bool,
) -> None:
    """Fill in the answers from SEC data, as first reported.

    Each value names its source. A conflict is shown and left to you, and your own values and
    columns are kept. Exits 1 if a case could not be looked up; the rest are still written.

    \b
    Example:
      audit figures cases.jsonl --out answers.csv --user-agent 'Name you@example.com'
    """
    from audit.benchmark.figures.filling import fill_answers
    from audit.benchmark.figures.section import figures_section

    with open_sec(base_url, user_agent) as sec:
        filling = fill_answers(cases, out, sec, answers)
    show(figures_section(filling), filling.to_json(), as_json, report)
    if any(case.errors for case in filling.cases):
        raise click.exceptions.Exit(1)
