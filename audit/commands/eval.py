"""audit eval"""

from pathlib import Path
from typing import Any

import click

from audit.commands.screening import Screening, screening_options
from snapshot.console import FILE, json_option, print_json, say
from snapshot.errors import InputError

_TABLES = ("cases", "answers", "labels")


def _in_folder(folder: Path, name: str) -> Path | None:
    return min(folder.glob(f"{name}.*"), default=None)


def _fill_from_folder(context: click.Context, _option: click.Parameter, path: Path) -> Path:
    if not path.is_dir():
        return path
    context.default_map = {name: file for name in _TABLES if (file := _in_folder(path, name))}
    if pages := _in_folder(path, "pages"):
        return pages
    raise click.BadParameter(f"{path} holds no pages.jsonl. Name the pages file itself.")


@click.command()
@click.argument(
    "pages", type=click.Path(exists=True, path_type=Path), is_eager=True, callback=_fill_from_folder
)
@click.option("--labels", type=FILE, required=True, help="page_id, case_id, label and kind.")
@click.option("--no-answers", is_flag=True, help="Score as if there were no answers file.")
@click.option("--hide-urls", is_flag=True, help="Score on content alone.")
@click.option("--skip-kind", metavar="KIND", multiple=True, help="Leave out a kind. Repeatable.")
@click.option(
    "--misses", type=click.IntRange(min=0), metavar="N", default=20, help="How many to list."
)
@json_option
@screening_options
def command(
    pages: Path,
    labels: Path,
    no_answers: bool,
    hide_urls: bool,
    skip_kind: tuple[str, ...],
    misses: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Score the detectors on labelled pages, beside string matching and dates alone.

    PAGES is a pages file, or a folder with files named pages, cases, answers and labels.

    \b
    Example:
      audit eval pages.jsonl --labels labels.jsonl --cases cases.jsonl --answers answers.csv
    """
    from audit.evaluation.labels import load_labels
    from audit.evaluation.output import print_evaluation, to_json
    from audit.evaluation.run import evaluate

    screening = Screening(**options)
    if no_answers:
        screening.answers = None
    with screening.auditor(Path("eval")) as auditor:
        given, skipped = load_labels(labels, auditor.screen.cases), set(map(str.lower, skip_kind))
        if unknown := skipped - (kinds := {label.kind for label in given}):
            choices = ", ".join(sorted(kinds))
            raise InputError(f"No label is of kind {min(unknown)}. Choose from: {choices}.", labels)
        wanted = [label for label in given if label.kind not in skipped]
        outcomes = evaluate(pages, wanted, auditor, hide_urls)
    for note in (*screening.warnings, *([auditor.judge.account()] if auditor.judge else [])):
        say(note, err=True)
    if as_json:
        print_json(to_json(outcomes))
    else:
        print_evaluation(outcomes, misses)
