"""The short form of a report, and of a section, for the terminal."""

import shutil
import sys
import textwrap
from pathlib import Path

import click

from audit.findings import Verdict
from audit.report import wording
from audit.report.evidence import Exhibit, exhibits, shortened
from audit.report.folder import PAGE_FILE
from audit.report.redact import redacted_results
from audit.report.summary import summarise
from audit.results import Results
from audit.sections import BarChart, Section
from snapshot.console import print_table, printable, say

MAX_EXHIBITS = 5
MAX_UNREAD = 5
MAX_NOTES = 12
QUOTE_CHARS = 300
BAR_CHARS = 24


def print_summary(
    results: Results, out_dir: str | Path | None = None, *, redact: bool = False
) -> None:
    """Print the conclusion, the counts, the worst findings and where the report is."""
    summary = summarise(redacted_results(results) if redact else results)
    _heading(wording.headline(summary))
    for sentence in wording.explanation(summary):
        _paragraph(sentence)
    if rows := wording.count_rows(summary):
        say()
        labels = [wording.VERDICT_LABELS[verdict] for verdict in Verdict]
        print_table(["", *labels], [[name, *(f"{n:,}" for n in row)] for name, row in rows])
    _print_worst(exhibits(summary, redact))
    unread = [f"Not checked: {one.where}: {one.reason}" for one in summary.results.unread]
    if remarks := _first(unread, MAX_UNREAD) + _first(wording.caveats(summary), MAX_NOTES):
        say()
    for remark in remarks:
        _paragraph(remark, "- ")
    if out_dir is not None:
        say(f"\nReport: {Path(out_dir) / PAGE_FILE}")


def print_section(section: Section) -> None:
    """Print a section. Its charts stand in for tables only where it has none."""
    _heading(section.title)
    _paragraph(section.conclusion)
    tables = [table for table in section.tables if table.rows]
    for table in tables:
        say()
        print_table(table.columns, table.rows, table.caption)
    for chart in () if tables else section.charts:
        _print_chart(chart)
    if section.notes:
        say()
    for note in section.notes:
        _paragraph(note, "- ")


def _print_worst(found: list[Exhibit]) -> None:
    for exhibit in found[:MAX_EXHIBITS]:
        passage = exhibit.passages[0]
        if exhibit.verdict is Verdict.CLEAN and passage.decision:
            continue
        label = "warning" if exhibit.verdict is Verdict.CLEAN else exhibit.verdict
        place = exhibit.title if exhibit.is_attempt else exhibit.url or exhibit.title
        say(f"\n{label.upper()}  {_line(exhibit.case_id or 'no case')}  {_line(place)}")
        if passage.quote:
            _paragraph(f'"{_line(passage.quote)}"', "  ")
        _paragraph(f"{_line(passage.reason)} [{passage.detector}]", "  ")
    if (more := len(found) - MAX_EXHIBITS) > 0:
        say(f"\n... and {more:,} more with findings in the report.")


def _print_chart(chart: BarChart) -> None:
    top = max((abs(bar.value) for bar in chart.bars), default=0) or 1
    rows = [(b.label, b.text, "#" * round(BAR_CHARS * abs(b.value) / top)) for b in chart.bars]
    if rows:
        say()
        print_table(("", "", ""), rows, chart.caption)


def _first(lines: list[str], limit: int) -> list[str]:
    more = len(lines) - limit
    return [*lines[:limit], f"... and {more:,} more in the report."] if more > 1 else lines


def _line(text: str) -> str:
    """One line, so that page text cannot pass for a line of ours."""
    return shortened(" ".join(text.split()), QUOTE_CHARS)


def _heading(text: str) -> None:
    click.secho(printable(text), bold=True)


def _paragraph(text: str, indent: str = "") -> None:
    if not (text := " ".join(text.split())):
        return
    # Piped output is not wrapped, so that a sentence stays one line for grep.
    width = min(shutil.get_terminal_size().columns, 100) if sys.stdout.isatty() else sys.maxsize
    wrapper = textwrap.TextWrapper(
        width, indent, " " * len(indent), break_long_words=False, break_on_hyphens=False
    )
    say(wrapper.fill(text))
