"""Checked cutoffs as tables, a chart and a conclusion."""

from collections import Counter

from audit.benchmark.cutoffs.checking import CheckedCase, CutoffCheck
from audit.benchmark.cutoffs.checks import Status
from audit.benchmark.wording import NOTHING
from audit.sections import Bar, BarChart, Section, Table
from snapshot.console import counted


def cutoffs_section(check: CutoffCheck) -> Section:
    worst_first = sorted(check.cases, key=lambda case: list(Status).index(case.status))
    table = Table(
        "Cases",
        ("Case", "Status", "Cutoff", "Report", "Problems"),
        tuple(map(_row, worst_first)),
        reveals_answers=True,
    )
    codes = Counter(
        f"{status}: {code.replace('_', ' ')}"
        for case in worst_first
        for status, code in dict.fromkeys(problem[:2] for problem in case.problems)
    )
    failures_first = sorted(codes.most_common(), key=lambda one: one[0].startswith(Status.WARN))
    bars = tuple(Bar(label, count, f"{count:,}") for label, count in failures_first)
    return Section(
        name="cutoffs",
        title="Cutoffs",
        conclusion=(
            f"{counted(len(check.cases), 'case')} checked: {check.count(Status.FAIL):,} failed, "
            f"{check.count(Status.WARN):,} with a warning, {check.count(Status.OK):,} ok. "
            f"The rule is {check.rule}."
        ),
        tables=(table,),
        charts=(BarChart("Cases with each problem", bars),) if bars else (),
        notes=tuple(check.notes),
    )


def _row(case: CheckedCase) -> tuple[str, ...]:
    cutoff = case.timeline.cutoff_text or NOTHING
    return (
        case.case_id,
        case.status.value,
        f"{cutoff} (filled)" if case.filled else cutoff,
        str(case.timeline.report or NOTHING),
        " ".join(problem.message for problem in case.problems),
    )
