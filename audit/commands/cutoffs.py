"""audit cutoffs"""

from contextlib import ExitStack
from datetime import date, datetime
from functools import partial
from pathlib import Path

import click

from audit.commands.benchmark_options import open_sec, report_option, sec_options, show
from snapshot.console import FILE, json_option


def _models(_context: click.Context, _option: click.Parameter, given: list[str]) -> dict[str, date]:
    from snapshot.times import read_time

    models: dict[str, date] = {}
    for text in given:
        name, _, day = (part.strip() for part in text.rpartition("="))
        try:
            if not name:
                raise ValueError("it names no model")
            # "2026-05" means the month's last day; of two dates for one model, the later holds.
            models[name] = max(read_time(day).last.date(), models.get(name, date.min))
        except ValueError as cause:
            message = f"cannot read '{text}': {cause}. Write it like my-model=2026-05-31."
            raise click.BadParameter(message) from None
    return models


@click.command()
@click.argument("cases", type=FILE)
@click.option("--answers", type=FILE, help="Gives report_date and report_time.")
@click.option("--history", type=FILE, help="Earlier quarters that the forecaster is given.")
@click.option("--forecasts", type=FILE, help="A live run: was each saved before its report?")
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="NAME=DATE",
    callback=_models,
    help="A model's training cutoff. Repeatable.",
)
@click.option(
    "--days",
    type=click.IntRange(0, 250),
    default=2,
    show_default=True,
    help="The rule: NYSE trading days before the report.",
)
@click.option(
    "--time",
    "at",
    type=click.DateTime(["%H:%M", "%H:%M:%S", "%I%p", "%I %p", "%I:%M%p", "%I:%M %p"]),
    default="16:00",
    show_default=True,
    metavar="HH:MM",
    help="The rule: the time in New York.",
)
@click.option(
    "--fill",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="OUT",
    help="Write the cases to this .csv, .jsonl or .json file, with missing cutoffs from the rule.",
)
@click.option("--sec", is_flag=True, help="Ask SEC for earlier filings. --base-url implies it.")
@sec_options
@report_option
@json_option
def command(
    cases: Path,
    answers: Path | None,
    history: Path | None,
    forecasts: Path | None,
    models: dict[str, date],
    days: int,
    at: datetime,
    fill: Path | None,
    sec: bool,
    base_url: str | None,
    user_agent: str | None,
    report: Path | None,
    as_json: bool,
) -> None:
    """Check that each case is asked before its answer exists.

    Exits 1 if a case fails. Warnings alone exit 0.

    \b
    Example:
      audit cutoffs cases.jsonl --answers answers.csv --model my-model=2026-03-31
    """
    from audit.benchmark.cutoffs.checking import check_cutoffs
    from audit.benchmark.cutoffs.checks import Status
    from audit.benchmark.cutoffs.rule import Rule
    from audit.benchmark.cutoffs.section import cutoffs_section

    others = filter(None, (answers, history, forecasts))
    if fill and fill.exists() and any(map(fill.samefile, others)):
        raise click.UsageError(f"--fill would overwrite {fill}, an input. Choose another name.")
    with ExitStack() as stack:
        filings_of = None
        if sec or base_url:
            from audit.benchmark.cutoffs.filings import filing_days

            filings_of = partial(filing_days, stack.enter_context(open_sec(base_url, user_agent)))
        check = check_cutoffs(
            cases,
            answers=answers,
            history=history,
            forecasts=forecasts,
            rule=Rule(days, at.time()),
            models=models,
            filings_of=filings_of,
            fill=fill,
        )
    show(cutoffs_section(check), check.to_json(), as_json, report)
    if check.count(Status.FAIL):
        raise click.exceptions.Exit(1)
