"""audit clean"""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from audit.commands.screening import Screening, decisions_option, default_report, screening_options
from snapshot.console import FILE, counted, json_option, print_json, print_table, say

if TYPE_CHECKING:
    from audit.engine.cleaning import Cleaned
    from audit.review.decisions import Decisions

_MOST_ROWS = 20


@click.command()
@click.argument("corpus", type=FILE)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="SEALED",
    required=True,
    help="The sealed corpus to write.",
)
@click.option("--case", "case_id", metavar="ID", help="Seal for this case alone.")
@click.option("--strict", is_flag=True, help="Withhold suspect pages whatever their basis.")
@decisions_option(
    "A review's decisions, or its report folder. [default: those in the corpus's report]"
)
@json_option
@screening_options
def command(
    corpus: Path,
    out: Path,
    case_id: str | None,
    strict: bool,
    decisions: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Write a sealed corpus without the pages that leak or could not be checked.

    \b
    Example:
      audit clean corpus.db --cases cases.jsonl --answers answers.csv --out sealed.db
    """
    from audit.engine.cleaning import clean_corpus
    from audit.engine.run import NO_ANSWERS
    from snapshot.cases import select_cases

    screening, decisions = Screening(**options), decisions or default_report(corpus)
    with screening.auditor(out, decisions) as auditor:
        cases = select_cases(auditor.screen.cases, case_id)
        cleaned = clean_corpus(corpus, out, cases, auditor, strict)
    notes = [*screening.warnings, *([] if screening.answers else [NO_ANSWERS])]
    if auditor.decisions:
        notes += _decision_notes(auditor.decisions, decisions, cleaned)
    if auditor.judge:
        notes.append(auditor.judge.account())
    rows = _rows(cleaned)
    if as_json:
        print_json({"sealed": str(out), "cases": rows, "notes": notes})
    else:
        _print(rows, notes, out)


def _decision_notes(made: Decisions, path: Path, cleaned: Mapping[str, Cleaned]) -> Iterator[str]:
    from audit.benchmark.wording import some

    met = {key for share in cleaned.values() for key in share.decided} & made.by_id.keys()
    yield f"Followed {counted(len(met), 'decision')} from {path}."
    if lapsed := sorted(made.confirmed - met):
        yield (
            f"Warning: {counted(len(lapsed), 'confirmed finding')} did not come up, and so "
            f"withheld nothing: {some(lapsed)}. If the pages are in this corpus and these cases, "
            "give the same --answers, --figure and --judge as to `audit run`."
        )


def _rows(cleaned: Mapping[str, Cleaned]) -> list[dict[str, Any]]:
    from audit.findings import Verdict

    return [
        {
            "case_id": case_id,
            "kept": len(share.kept),
            **{f"withheld_{v}": share.withheld[v] for v in Verdict if v is not Verdict.CLEAN},
            "suspects_kept": share.suspects_kept,
            "warnings": share.warnings,
        }
        for case_id, share in cleaned.items()
    ]


def _print(rows: list[dict[str, Any]], notes: list[str], out: Path) -> None:
    say(f"Sealed {out} for {counted(len(rows), 'case')}.\n")
    shown = [name for name in rows[0] if name == "kept" or any(row[name] for row in rows)]
    columns = [name.removesuffix("_id").replace("_", " ").capitalize() for name in shown]
    print_table(columns, [[row[name] for name in shown] for row in rows[:_MOST_ROWS]])
    if len(rows) > _MOST_ROWS:
        say(f"... and {len(rows) - _MOST_ROWS:,} more; --json lists all.")
    if empty := [row["case_id"] for row in rows if not row["kept"]]:
        notes.append(f"No page is left for {counted(len(empty), 'case')}, such as {empty[0]}.")
    if any(row["suspects_kept"] for row in rows):
        notes.append(
            "Suspect pages stay where an archive or the SEC saw them by the cutoff. Decide on them "
            "with `audit review`, or withhold them all with --strict."
        )
    if any(row["warnings"] for row in rows):
        notes.append("A warning marks a clean page, such as preliminary figures. See `audit run`.")
    if len(rows) > 1:
        notes.append("One case's pages may hold another's answer. Keep the file from the agent.")
    if notes:
        say()
    for note in notes:
        say(f"- {note}")
    serve = ["snapshot", "serve", str(out), "--case", rows[0]["case_id"]]
    say(f"\nServe it: {shlex.join(serve)}")
