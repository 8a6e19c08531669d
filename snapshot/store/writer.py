"""Adding to a corpus. Adding twice changes nothing, and order does not matter."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Self

from snapshot.captures import Capture, Skip, well_formed
from snapshot.cases import Case
from snapshot.errors import SealError, SnapshotError
from snapshot.store.database import open_for_writing
from snapshot.store.records import Prepared, load_captures, prepare
from snapshot.store.tables import Batch

__all__ = ["CorpusWriter", "Prepared", "prepare"]

COMMIT_SECONDS = 30.0  # the most work that a killed process loses


class CorpusWriter:
    """Writes to a corpus, creating it if need be.

    The write lock is held from a change until the next commit; a second writer waits for it.
    Leaving the ``with`` block commits, also after an error elsewhere, since every capture stands
    alone. If a write itself fails or is interrupted, the corpus stays as of the last commit.
    """

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self.new = 0
        self.already_present = 0
        self._database = open_for_writing(self.path)
        self._batch: Batch | None = None
        self._batch_started = 0.0
        self._broken = False
        if self._database.meta("seal"):
            self._database.close()
            raise SealError(
                f"{path}: This corpus is sealed, so nothing can be added. "
                "Add to the corpus that it was made from, then run `audit clean` again."
            )
        # Spilling would lock readers out until the commit. Batches are bounded instead.
        self._database.rows("PRAGMA cache_spill = OFF")
        self._database.rows("PRAGMA cache_size = -65536")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add(self, capture: Capture | Prepared) -> int:
        """Store a capture unless it is there already, and return its id."""
        prepared = prepare(capture) if isinstance(capture, Capture) else capture
        with self._changing() as connection:
            if self._batch is None:
                self._batch, self._batch_started = Batch(connection), time.monotonic()
            capture_id, is_new = self._batch.add(prepared)
        self.new += is_new
        self.already_present += not is_new
        if self._batch.is_full or time.monotonic() - self._batch_started > COMMIT_SECONDS:
            self.commit()
        return capture_id

    def skip(self, skip: Skip) -> None:
        self._replace("skips", [(skip.where, skip.reason)])

    def forget_skip(self, where: str) -> None:
        """Stop counting a record that has since given a capture."""
        with self._changing() as connection:
            connection.execute("DELETE FROM skips WHERE place = ?", (well_formed(where),))

    def remember_cases(self, cases: Mapping[str, Case] | Iterable[Case]) -> None:
        """Keep the cases that pages were fetched for, so that ``--case`` needs no file."""
        listed = cases.values() if isinstance(cases, Mapping) else cases
        rows = [(case.case_id, json.dumps(case.to_json()), None) for case in listed]
        self._replace("cases", rows)

    def remember_payload(self, capture_id: int, keys: Iterable[str]) -> None:
        """Record the names by which a WARC revisit may refer to this capture."""
        self._replace("payloads", [(key, capture_id) for key in keys])

    def captures_with_payload(self, key: str) -> list[Capture]:
        rows = self._database.rows(
            "SELECT capture_id FROM payloads WHERE key = ?", [well_formed(key)]
        )
        return [capture for _, capture in load_captures(self._database, (row[0] for row in rows))]

    def remember_revisit(self, where: str, record: str) -> None:
        """Keep a revisit, whose original may come in a later add."""
        self._replace("revisits", [(where, record)])

    def revisits(self) -> list[tuple[str, str]]:
        return self._database.rows("SELECT place, record FROM revisits ORDER BY place")

    def mark_finished(self, key: str) -> None:
        """Note that a piece of input is done. It is never committed before its captures."""
        self._replace("finished", [(key,)])

    def is_finished(self, key: str) -> bool:
        return bool(self._database.rows("SELECT 1 FROM finished WHERE key = ?", [well_formed(key)]))

    def commit(self) -> None:
        """Make the changes so far durable and searchable, and let other writers in."""
        if not self._broken and not self._database.connection.in_transaction:
            return
        with self._changing():
            if self._batch is not None:
                self._batch.finish()
            self._batch = None
            self._database.rows("COMMIT")

    def close(self) -> None:
        try:
            if not self._broken:
                self.commit()
        finally:
            self._broken = True
            self._database.close()

    def _replace(self, table: str, rows: Iterable[tuple[object, ...]]) -> None:
        with self._changing() as connection:
            for row in rows:
                fields = [well_formed(field) if isinstance(field, str) else field for field in row]
                marks = ",".join("?" * len(fields))
                connection.execute(f"INSERT OR REPLACE INTO {table} VALUES ({marks})", fields)

    @contextmanager
    def _changing(self) -> Iterator[sqlite3.Connection]:
        if self._broken:
            raise SnapshotError(f"{self.path}: This writer is closed, or an earlier write failed.")
        self._broken = True
        with self._database.writing() as connection:
            yield connection
        self._broken = False
