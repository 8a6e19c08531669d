"""Checking a corpus. Each capture is read once, for all the cases that could be shown it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from audit.engine.auditor import WORKER_DIED, Auditor, Checker, Row, unchecked_row
from audit.results import PageResult, Results, Unread
from snapshot.cases import Case
from snapshot.console import counted, progress
from snapshot.corpus import Corpus, Entry
from snapshot.store.records import to_micros
from snapshot.store.summary import ranked_today_ids

_BATCH = 100
_PAGE_ID_CHARS = 20

Grid = NDArray[np.bool_]
"""A flag for each case (row) and capture id (column)."""


class _Task(NamedTuple):
    corpus: Path
    capture_id: int
    page_id: str
    url: str
    case_ids: frozenset[str]


def page_id_of(entry: Entry) -> str:
    return entry.key[:_PAGE_ID_CHARS]


def check_captures(
    corpus: Corpus, entries: Sequence[Entry], case_ids: Sequence[str], grid: Grid, auditor: Auditor
) -> Iterator[PageResult]:
    """The rows for each pair of case and capture that ``grid`` marks."""
    path, ids = corpus.path.resolve(), np.flatnonzero(grid.any(axis=0)).tolist()

    @lru_cache(maxsize=1024)  # captures between the same two cutoffs share one set
    def cases_marked(flags: bytes) -> frozenset[str]:
        return frozenset(compress(case_ids, flags))

    def task(capture_id: int) -> _Task:
        entry, marked = entries[capture_id - 1], cases_marked(grid[:, capture_id].tobytes())
        return _Task(path, capture_id, page_id_of(entry), entry.url, marked)

    batches = ([task(id_) for id_ in ids[at : at + _BATCH]] for at in range(0, len(ids), _BATCH))
    with progress(f"Checking {path.name}", len(ids)) as advance:
        found = auditor.check(_check_batch, batches, _lost, advance)
        yield from (row for row in found if isinstance(row, PageResult))


def audit_corpus(path: Path, auditor: Auditor, cases: Mapping[str, Case], results: Results) -> None:
    """Check what each case's view shows. Later captures are counted, and are not findings."""
    with Corpus.open(path) as corpus:
        cases = _viewable(corpus, cases, results)
        views = {case_id: corpus.view(case) for case_id, case in cases.items()}
        ranked = ranked_today_ids(corpus)
        entries = corpus.entries()  # last, so that it holds every id that a writer has added
        grid = np.zeros((len(cases), len(entries) + 1), np.bool_)
        times = np.array([to_micros(entry.known_by) for entry in entries if entry.known_by])
        for flags, (case_id, view) in zip(grid, views.items(), strict=True):
            flags[view.capture_ids] = True
            later = int((times > to_micros(view.cutoff)).sum())
            results.later_captures[case_id] = results.later_captures.get(case_id, 0) + later
        results.pages += check_captures(corpus, entries, list(cases), grid, auditor)
        seen = np.flatnonzero(grid.any(axis=0))
        results.pages_read += len(seen)
        results.notes += _notes(corpus, len(entries) - len(times), int((~grid.any(axis=1)).sum()))
        results.ranked_today += len(np.intersect1d(seen, ranked))


def _viewable(corpus: Corpus, cases: Mapping[str, Case], results: Results) -> Mapping[str, Case]:
    sealed_for = {case_id: case for case_id, case in cases.items() if case_id in corpus.cases}
    if not corpus.sealed or len(sealed_for) in (0, len(cases)):
        return cases  # where none is sealed, opening a view says so
    others = counted(len(cases) - len(sealed_for), "case")
    results.notes.append(f"{corpus.path.name} is not sealed for {others}, so shows them nothing.")
    return sealed_for


def _notes(corpus: Corpus, undated: int, cases_without_pages: int) -> Iterator[str]:
    name = corpus.path.name
    if undated:
        yield f"{name}: not checked, and never served: {counted(undated, 'capture')} with no time."
    if cases_without_pages:
        yield f"{name}: no page is known by the cutoff of {counted(cases_without_pages, 'case')}."


def _check_batch(checker: Checker, batch: list[_Task]) -> list[Row | Unread]:
    with Corpus.open(batch[0].corpus) as corpus:
        captures = corpus.captures(task.capture_id for task in batch)
        return [
            row
            for task, (_, capture) in zip(batch, captures, strict=True)
            for row in checker.rows(task.page_id, capture, task.case_ids)
        ]


def _lost(task: _Task) -> list[Row]:
    return [unchecked_row(task.page_id, c, task.url, WORKER_DIED) for c in sorted(task.case_ids)]
