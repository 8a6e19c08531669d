"""`audit run` with its report, beside one regex pass that finds every number in the same text."""

import re
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean

import click

from benchmarks.commands import CASES, cost_of, write_tables
from benchmarks.pages import SamplePage, print_row, sample_pages
from snapshot.files import json_lines, write_jsonl

_PASSES = 5  # before and after, since one is too brief to even out a shared machine's swings
_NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")


def pages_about(case_ids: set[str], count: int, size: int = 10_000) -> Iterator[SamplePage]:
    pages = sample_pages(10 * count, size)
    return islice((page for page in pages if page.case_id in case_ids), count)


def regex_seconds(path: Path) -> float:
    seconds = 0.0
    for _, page in json_lines(path):
        began = time.process_time()
        _NUMBER.findall(page["text"])
        seconds += time.process_time() - began
    return seconds


@click.command(help=__doc__)
@click.option("--pages", default=15_000, show_default=True)
@click.option("--all-cases", is_flag=True, help="Check each page for every case, not for its own.")
def main(pages: int, all_cases: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cases, tables = write_tables(folder)
        path, out = folder / "pages.jsonl", folder / "report"
        sample = pages_about({case["case_id"] for case in cases}, pages)
        write_jsonl(path, (p._asdict() | ({"case_id": None} if all_cases else {}) for p in sample))
        passes = [regex_seconds(path) for _ in range(_PASSES)]
        ours = cost_of("audit", "run", path, *tables, "--out", out, "--workers", 1, exit_codes=(1,))
        passes += [regex_seconds(path) for _ in range(_PASSES)]
        rows = sum(1 for _ in json_lines(out / "verdicts.jsonl"))
    floor = fmean(passes)
    times = ours.cpu_seconds / floor
    print_row(
        f"`audit run`, {CASES} cases, {pages:,} pages of 10 kB, {rows:,} verdicts, one process",
        f"{ours.cpu_seconds:.1f} s of CPU ({times:.0f} times), {ours.peak_mb:.0f} MB",
        f"one regex pass: {floor:.2f} s ({min(passes):.2f} to {max(passes):.2f})",
        "within 40 times its CPU time; under 500 MB",
        times <= 40 and ours.peak_mb < 500,
    )


if __name__ == "__main__":
    main()
