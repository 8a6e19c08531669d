"""A short summary for CI. It holds no page text, since CI logs are often public."""

import re
from collections.abc import Iterable

from audit.findings import Verdict
from audit.report import wording
from audit.report.saved import Report
from audit.report.summary import CaseSummary, Summary
from snapshot.console import counted

MAX_CASES = 20
MARKUP = re.compile(r"[\\`*_\[\]<>|&~#!$@]|:(?=/)|(?<=www)\.")


def markdown_summary(report: Report, summary: Summary | None) -> str:
    blocks = _audit_blocks(summary) if summary else ["## Benchmark checks"]
    for section in report.sections:
        outdated = " (Made for an earlier audit.)" if section.name in report.outdated else ""
        blocks.append(f"**{_text(section.title)}.** {_text(section.conclusion)}{outdated}")
    return "\n\n".join(block for block in blocks if block) + "\n"


def _audit_blocks(summary: Summary) -> list[str]:
    labels = [wording.VERDICT_LABELS[verdict] for verdict in Verdict]
    counts = [[name, *(f"{n:,}" for n in row)] for name, row in wording.count_rows(summary)]
    flagged = [
        case
        for verdict in (Verdict.LEAK, Verdict.UNCHECKED, Verdict.SUSPECT)
        for case in summary.cases.values()
        if case.verdict is verdict
    ]
    more = len(flagged) - MAX_CASES
    notes = len(summary.results.notes)  # they may cite answers
    caveats = wording.caveats(summary)
    if notes:
        caveats[-notes:] = [f"See {counted(notes, 'more note')} in report.html."]
    return [
        f"## Leak audit: {wording.headline(summary)}",
        "  \n".join(wording.explanation(summary)),
        _table(["", *labels], counts, "---:"),
        _table(["Case", "Verdict", "Attempts", "Pages"], map(_case_row, flagged[:MAX_CASES])),
        f"{counted(more, 'more case')} in report.html." if more > 0 else "",
        "\n".join(f"- {_text(caveat)}" for caveat in caveats),
    ]


def _case_row(case: CaseSummary) -> list[str]:
    label = wording.VERDICT_LABELS[case.verdict]
    return [case.case.case_id, label, wording.tally(case.attempts), wording.tally(case.pages)]


def _table(columns: list[str], rows: Iterable[list[str]], rule: str = "---") -> str:
    body = [list(map(_text, row)) for row in rows]
    lines = [columns, ["---", *[rule] * (len(columns) - 1)], *body]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) if body else ""


def _text(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
