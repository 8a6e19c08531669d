"""Filled answers as tables, a chart and a conclusion."""

from audit.benchmark.figures.filling import COLUMNS, FilledCase, Filling, dispute, shown
from audit.benchmark.wording import NOTHING
from audit.sections import Bar, BarChart, Section, Table
from snapshot.console import counted

_LABELS = ("Adjusted EPS", "GAAP EPS", "Revenue", "Net income", "Report date", "Report time")
_MOST_CASES_WITH_SOURCES = 20  # past it they would bury the conflicts; the file has them all


def figures_section(filling: Filling) -> Section:
    cases = filling.cases
    conflicts = tuple(
        (case.case_id, column, dispute(column, entries))
        for case in cases
        for column, entries in case.conflicts.items()
    )
    gaps = tuple(
        (case.case_id, " ".join(said)) for case in cases if (said := case.errors + case.notes)
    )
    tables = (
        Table("Answers", ("Case", *_LABELS), tuple(map(_row, cases)), reveals_answers=True),
        Table("Conflicts", ("Case", "Figure", "Values"), conflicts, reveals_answers=True),
        Table("What could not be found", ("Case", "Why"), gaps, reveals_answers=True),
        *([_sources(filling)] if len(cases) <= _MOST_CASES_WITH_SOURCES else []),
    )
    known = (sum(column in case.figures for case in cases) for column in COLUMNS)
    bars = tuple(
        Bar(label, count / len(cases), f"{count:,} of {len(cases):,}")
        for label, count in zip(_LABELS, known, strict=True)
    )
    conclusion = (
        f"Added {counted(sum(len(case.added) for case in cases), 'value')} from SEC data to "
        f"{counted(len(cases), 'case')}, with {counted(len(conflicts), 'conflict')} to settle."
    )
    if failed := sum(bool(case.errors) for case in cases):
        conclusion += f" {counted(failed, 'case')} could not be looked up in full."
    return Section(
        name="figures",
        title="Reported figures",
        conclusion=conclusion,
        tables=tuple(table for table in tables if table.rows),
        charts=(BarChart("Cases that have each value", bars),),
        notes=(f"Wrote {filling.out}, which names the source of each value.", *filling.notes),
    )


def _sources(filling: Filling) -> Table:
    rows = tuple(
        (case.case_id, column, shown(column, entry.value), entry.source)
        for case in filling.cases
        for column in COLUMNS
        if (entry := case.figures.get(column))
    )
    return Table("Sources", ("Case", "Figure", "Value", "Source"), rows, reveals_answers=True)


def _row(case: FilledCase) -> tuple[str, ...]:
    return case.case_id, *(_cell(case, column) for column in COLUMNS)


def _cell(case: FilledCase, column: str) -> str:
    if (entry := case.figures.get(column)) is None:
        return "conflict" if column in case.conflicts else NOTHING
    return shown(column, entry.value) + (" (conflict)" if column in case.conflicts else "")
