"""`audit clean` on a corpus of the usual size, beside one of a tenth of the pages."""

import random
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import click

from benchmarks.audit_run import pages_about
from benchmarks.commands import CASES, cost_of, write_tables
from benchmarks.pages import print_row
from snapshot.captures import Basis, Capture
from snapshot.store.writer import CorpusWriter


def build(path: Path, cases: list[dict[str, str]], count: int, size: int) -> None:
    """Each page is captured in the 90 days before its case's cutoff, so all must be checked."""
    chance = random.Random(0)
    cutoffs = {case["case_id"]: datetime.fromisoformat(case["cutoff_iso"]) for case in cases}
    with CorpusWriter(path) as writer:
        for page in pages_about(set(cutoffs), count, size):
            known_by = cutoffs[page.case_id] - timedelta(days=chance.uniform(0, 90))
            writer.add(Capture(page.url, page.text, page.title, known_by, Basis.ARCHIVE))


@click.command(help=__doc__)
@click.option("--pages", default=100_000, show_default=True, help="In the larger corpus.")
@click.option("--page-size", default=2000, show_default=True, help="Characters.")
def main(pages: int, page_size: int) -> None:
    costs = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cases, tables = write_tables(folder)
        for count in (pages // 10, pages):
            corpus, sealed = folder / f"corpus-{count}.db", folder / f"sealed-{count}.db"
            build(corpus, cases, count, page_size)
            costs.append(
                cost_of("audit", "clean", corpus, *tables, "--out", sealed, "--workers", 1)
            )
    small, large = costs
    times = large.cpu_seconds / small.cpu_seconds
    print_row(
        f"`audit clean`, {CASES} cases, {pages:,} pages of {page_size:,} characters, one process",
        f"{large.cpu_seconds:.0f} s of CPU ({times:.1f} times), {large.peak_mb:.0f} MB",
        f"{pages // 10:,} pages: {small.cpu_seconds:.1f} s, {small.peak_mb:.0f} MB",
        "at most 12 times the time; under 1 GB",
        times <= 12 and large.peak_mb < 1000,
    )


if __name__ == "__main__":
    main()
