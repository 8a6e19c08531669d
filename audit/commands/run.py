"""audit run"""

from pathlib import Path
from typing import Any

import click

from audit.commands.screening import Screening, decisions_option, default_report, screening_options
from snapshot.lasting import collect_seldom, lasting

_PATH = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=_PATH)
@click.option("--case", "case_id", metavar="ID", help="Audit this case alone.")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The report's folder. [default: reports/ and the first input's name]",
)
@click.option(
    "--fail-on",
    type=click.Choice(("leak", "suspect"), case_sensitive=False),
    default="leak",
    help="The mildest verdict that exits 1. [default: leak]",
)
@click.option("--redact", is_flag=True, help="Leave answers and page text out of the report.")
@click.option(
    "--only-tools",
    metavar="NAMES",
    multiple=True,
    help="The tools that a run could use, with commas between. Any other is a finding.",
)
@decisions_option("A review's decisions. [default: those in DIR]")
@screening_options
def command(
    inputs: tuple[Path, ...],
    case_id: str | None,
    out: Path | None,
    fail_on: str,
    redact: bool,
    only_tools: tuple[str, ...],
    decisions: Path | None,
    **options: Any,
) -> None:
    """Find leaks in corpora, pages files and the logs of forecast runs.

    Inputs are told apart by their content, and folders may mix them. Exits 0 if no leak is
    found, 1 on a leak, 2 on bad input, and 3 if something could not be checked.

    \b
    Example:
      audit run corpus.db --cases cases.jsonl --answers answers.csv
    """
    with lasting():
        from audit.engine.run import record_of, run_audit
        from audit.report import check_out_dir, exit_code, print_summary, write_report
    collect_seldom()

    out = out or default_report(inputs[0])
    check_out_dir(out, redact=redact)
    tools = [name.strip() for names in only_tools for name in names.split(",") if name.strip()]
    screening = Screening(**options)
    with screening.auditor(out, decisions or out) as auditor:
        results = run_audit(inputs, auditor, case_id, tools)
    tables = {"cases": screening.cases, "answers": screening.answers}
    results.inputs += (record_of(path, kind) for kind, path in tables.items() if path)
    results.notes += screening.warnings
    own = {"case": case_id, "fail on": fail_on, "only tools": ", ".join(tools)}
    results.settings = {name: value for name, value in own.items() if value} | screening.settings()
    write_report(results, out, redact=redact)
    print_summary(results, out, redact=redact)
    raise click.exceptions.Exit(exit_code(results, fail_on))
