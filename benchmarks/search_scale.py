"""Search time and memory in a corpus of ten times the usual number of (short) pages."""

import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.pages import print_row
from benchmarks.search_setup import corpus_file, half_view, median_ms, peak_mb, queries
from snapshot.corpus import Corpus


class Measured(NamedTuple):
    first_reply_s: float
    search_ms: float
    peak_mb: float


def measure(path: Path, count: int, asked: list[str]) -> Measured:
    start = time.process_time()
    with Corpus.open(path) as corpus:
        view = half_view(corpus, count)
        assert view.search(asked[0])
        first_reply = time.process_time() - start
        return Measured(first_reply, median_ms(view.search, asked), peak_mb())


@click.command(help=__doc__)
@click.option("--pages", default=1_000_000, show_default=True, help="In the larger corpus.")
@click.option("--page-size", default=400, show_default=True, help="Characters.")
@click.option("--keep", type=click.Path(path_type=Path), help="Keep and reuse the corpora here.")
def main(pages: int, page_size: int, keep: Path | None) -> None:
    asked = queries(200)
    results = []
    # Fresh processes, so that the peak is that of searching and not of building.
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool,
    ):
        for count in (pages // 10, pages):
            path = pool.submit(corpus_file, keep or Path(scratch), count, page_size).result()
            results.append(pool.submit(measure, path, count, asked).result())
    small, large = results
    print_row(
        f"Search, {pages:,} pages of {page_size:,} characters",
        f"{large.search_ms:.1f} ms, {large.peak_mb:.0f} MB; opens in {large.first_reply_s:.1f} s",
        f"{pages // 10:,} pages: {small.search_ms:.1f} ms; opens in {small.first_reply_s:.1f} s",
        "at most 12 times the time; under 1 GB",
        large.search_ms <= 12 * small.search_ms and large.peak_mb < 1000,
    )


if __name__ == "__main__":
    main()
