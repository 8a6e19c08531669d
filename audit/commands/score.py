"""audit score"""

from pathlib import Path

import click

from audit.commands.benchmark_options import report_option, show
from snapshot.console import FILE, json_option


def _rate(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    percentage = click.FLOAT(text.strip().removesuffix("%"))
    if not -100 <= percentage <= 100:
        raise click.BadParameter("give a percentage from -100 to 100, such as 3.")
    return percentage / 100


@click.command()
@click.argument("forecasts", type=FILE)
@click.option("--answers", type=FILE, required=True, help="What was reported, and the consensus.")
@click.option(
    "--audit",
    type=click.Path(exists=True, path_type=Path),
    metavar="REPORT_DIR",
    help="What `audit run` wrote for this run. Splits every measure by verdict.",
)
@click.option("--history", type=FILE, help="Earlier quarters, or tasks that hold them.")
@click.option("--cases", type=FILE, help="Gives each case's company and cutoff.")
@click.option(
    "--flat-raise",
    "flat_rate",
    metavar="PERCENT",
    callback=_rate,
    help="The flat baseline's raise: 3 is 3%. [default: the best in hindsight]",
)
@click.option("--second", type=FILE, help="A second model's forecasts, to split by agreement.")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Seeds the resamples.")
@report_option
@json_option
def command(
    forecasts: Path,
    answers: Path,
    audit: Path | None,
    history: Path | None,
    cases: Path | None,
    flat_rate: float | None,
    second: Path | None,
    seed: int,
    report: Path | None,
    as_json: bool,
) -> None:
    """Score forecasts, and show what leaks did to the score.

    FORECASTS is a StreetBench submission (case_id, forecast_eps) or a run file (eps_prediction).

    \b
    Example:
      audit score run.jsonl --answers answers.csv --audit reports/run --history history.csv
    """
    from audit.benchmark.score.scoring import score_forecasts
    from audit.benchmark.score.section import score_section

    score = score_forecasts(
        forecasts,
        answers,
        audit=audit,
        cases=cases,
        history=history,
        second=second,
        flat_rate=flat_rate,
        seed=seed,
    )
    show(score_section(score), score.to_json(), as_json, report)
