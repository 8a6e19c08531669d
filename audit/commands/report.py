"""audit report"""

from pathlib import Path

import click

from snapshot.console import say


@click.command()
@click.argument("report_dir", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), help="Write a copy to this folder.")
@click.option("--redact", is_flag=True, help="Leave answers and page text out of the copy.")
@click.option(
    "--fail-on",
    type=click.Choice(["leak", "suspect"]),
    help="Exit as `audit run` would with this setting. [default: exit 0]",
)
def command(report_dir: Path, out: Path | None, redact: bool, fail_on: str | None) -> None:
    """Write a report again, or a redacted copy, without rescanning.

    The result follows REPORT_DIR/decisions.jsonl, and keeps the sections that other commands
    added.

    \b
    Example:
      audit report reports/my-run --redact --out reports/public
    """
    from audit.report import copy_report, exit_code, print_summary
    from audit.report.writer import load_report

    page = copy_report(report_dir, out or report_dir, redact=redact)
    report = load_report(page.parent)
    if report.results is None:
        say(f"Report: {page}")
        return
    print_summary(report.results, page.parent, redact=report.redacted)
    if fail_on:
        raise SystemExit(exit_code(report.results, fail_on))
