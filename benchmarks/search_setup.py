"""The corpus, queries and measurements that the search benchmarks share."""

import random
import re
import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.pages import sample_pages
from snapshot.captures import Basis, Capture
from snapshot.corpus import Corpus
from snapshot.search.view import View
from snapshot.store.writer import CorpusWriter

CUTOFF = datetime(2026, 7, 1, tzinfo=UTC)
WITHHELD_EVERY = 50


def captures(count: int, size: int) -> Iterator[Capture]:
    """Pages in no order of time, a little over half of them known by the cutoff."""
    chance = random.Random(1)
    for page in sample_pages(count, size):
        known_by = CUTOFF + timedelta(seconds=chance.randint(-5_100_000, 4_900_000))
        yield Capture(page.url, page.text, page.title, known_by, Basis.ARCHIVE, "benchmark")


def built(path: Path, build: Callable[[Path], None]) -> Path:
    """Build a file or folder unless an earlier run finished it."""
    done = path.with_suffix(".done")
    if not done.exists():
        print(f"Building {path}", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        build(path)
        done.touch()
    return path


def corpus_file(folder: Path, count: int, size: int) -> Path:
    def build(path: Path) -> None:
        with CorpusWriter(path) as writer:
            for capture in captures(count, size):
                writer.add(capture)

    return built(folder / f"corpus-{count}-{size}.db", build)


def half_view(corpus: Corpus, count: int, cutoff: datetime = CUTOFF) -> View:
    kept = [number for number in range(1, count + 1) if number % WITHHELD_EVERY]
    return corpus.view(as_of=cutoff, only=kept)


def queries(count: int) -> list[str]:
    """Runs of 5 to 12 words from the pages, common words included."""
    chance = random.Random(2)
    found = []
    for page in sample_pages(count, 3000, seed=3):
        words = re.findall(r"[a-z]+", page.text.lower())
        length = chance.randint(5, 12)
        start = chance.randrange(len(words) - length)
        found.append(" ".join(words[start : start + length]))
    return found


def median_ms(call: Callable[[str], object], asked: Iterable[str]) -> float:
    """In CPU time, which equals the wait on a quiet machine and is steadier on a busy one."""
    times = []
    for query in asked:
        start = time.process_time()
        call(query)
        times.append(time.process_time() - start)
    return statistics.median(times) * 1000


def peak_mb() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)
