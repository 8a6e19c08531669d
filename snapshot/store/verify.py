"""Checking a corpus against its own hashes, by working everything out again from the texts."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, field
from itertools import islice, zip_longest
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from snapshot.cases import Case
from snapshot.errors import SnapshotError
from snapshot.store.catalog import last_capture_id, text_count
from snapshot.store.database import UNDECODABLE, DamagedCorpus, Database, open_corpus
from snapshot.store.digests import fingerprint, seal_holds
from snapshot.store.postings import SegmentBuilder, read_lengths
from snapshot.store.records import capture_key, prepare_text, to_micros, unpack
from snapshot.urls import variant_key

MAX_PROBLEMS = 20  # listed for each check
_BATCH = 1000

Advance = Callable[[float], None]


@dataclass
class Verification:
    """A corpus that passes has no problems. One that fails has no fingerprint to cite."""

    problems: list[str] = field(default_factory=list)
    captures: int = 0
    fingerprint: str | None = None
    seal: str | None = None

    @property
    def ok(self) -> bool:
        return not self.problems

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok, **asdict(self)}


def verify(path: str | PathLike[str], advance: Advance = lambda _share: None) -> Verification:
    """Check the file, every text and capture, the index and any seal.

    ``advance`` is told each further share of the work that is done. A file that is not a corpus
    raises an error; a damaged one gives problems.
    """
    try:
        database = open_corpus(Path(path))
    except DamagedCorpus as error:
        return Verification([str(error)])
    with closing(database):
        checks = {
            "file": _check_file(database),
            "texts and index": _check_segments(database, advance),
            "surroundings": _check_markup(database),
            "captures": _check_captures(database),
            "seal": _check_seal(database),
        }
        problems = [problem for name, check in checks.items() for problem in _run(name, check)]
        if problems:
            return Verification(problems)
        with database.reading():
            count, seal = last_capture_id(database), database.meta("seal")
            return Verification([], count, fingerprint(database), seal)


def _run(name: str, check: Iterator[str]) -> list[str]:
    problems: list[str] = []
    try:
        problems.extend(islice(check, MAX_PROBLEMS))
    except (SnapshotError, *UNDECODABLE) as error:
        problems.append(f"The {name} could not be checked to the end: {error}")
    return problems


def _check_file(database: Database) -> Iterator[str]:
    yield from (
        f"SQLite: {row}" for (row,) in database.rows("PRAGMA integrity_check") if row != "ok"
    )
    for table, row, parent, _ in database.rows("PRAGMA foreign_key_check"):
        yield f"Row {row} of {table} refers to a missing row of {parent}."
    if database.value("SELECT count(*) != coalesce(max(id), 0) FROM captures"):
        yield "Captures have been removed."
    sql = "SELECT (SELECT count(*) FROM texts) != (SELECT count(DISTINCT text_id) FROM captures)"
    if database.value(sql):
        yield "The texts are not those that the captures refer to."


def _check_segments(database: Database, advance: Advance) -> Iterator[str]:
    total = text_count(database)
    sql = "SELECT first_text, size FROM segments WHERE first_text <= ? ORDER BY first_text DESC"
    checked = 0
    while checked < total:
        # One segment to a transaction, so that a writer waits little and may merge in between.
        with database.reading():
            first, size = next(iter(database.rows(sql, (checked,))), (0, 0))
            if first + size <= checked:
                yield f"The index lacks the texts from {checked} on."
                return
            problems = list(_check_segment(database, first, size, lambda: advance(1 / total)))
        yield from problems
        checked = first + size


def _check_segment(
    database: Database, first: int, size: int, text_done: Callable[[], None]
) -> Iterator[str]:
    connection = database.connection
    rebuilt = SegmentBuilder(first)
    sql = "SELECT id, digest, title, sequence, body FROM texts WHERE id >= ? AND id < ? ORDER BY id"
    for text_id, digest, title, sequence, body in connection.execute(sql, (first, first + size)):
        try:
            text = prepare_text(title, unpack(body))
        except UNDECODABLE:
            text = prepare_text("", "")
        if (text.digest, text.sequence) != (digest, sequence):
            url = database.value("SELECT min(url) FROM captures WHERE text_id = ?", (text_id,))
            yield f"The text of {url} does not match its hash."
        rebuilt.add(text)
        text_done()
    stored = connection.execute(
        "SELECT term, data FROM postings WHERE segment = ? ORDER BY term", (first,)
    )
    with closing(stored):
        same_postings = all(a == b for a, b in zip_longest(stored, rebuilt.blobs()))
    if not same_postings or read_lengths(connection)[first:][:size].tolist() != rebuilt.lengths:
        yield f"The index does not match texts {first} to {first + size - 1}."


def _check_markup(database: Database) -> Iterator[str]:
    for markup_id, digest, body in _in_batches(database, "SELECT id, digest, body FROM markup"):
        if hashlib.sha256(unpack(body).encode()).digest() != digest:
            yield f"Surroundings {markup_id} do not match their hash."


def _check_captures(database: Database) -> Iterator[str]:
    sql = """SELECT id, key, variant, provenance,
        (SELECT digest FROM texts WHERE texts.id = text_id),
        (SELECT digest FROM markup WHERE markup.id = markup_id),
        url, known_by, basis, source, published_at FROM captures"""
    for _, key, variant, provenance, text, markup, *fields in _in_batches(database, sql):
        json.loads(provenance)
        if key != capture_key(fields, text or b"", markup) or variant != variant_key(fields[0]):
            yield f"A capture of {fields[0]} does not match its hash."


def _check_seal(database: Database) -> Iterator[str]:
    cases = database.rows("SELECT fields, pages FROM cases")
    cases = [(Case.from_json(json.loads(fields)), pages) for fields, pages in cases]
    if not seal_holds(database):
        yield "The seal is broken: a case or a page list has changed."
    if not database.meta("seal"):
        return
    if database.meta("fingerprint") != fingerprint(database):
        yield "The seal is broken: the captures are not the ones that were sealed."
        return
    times = database.rows("SELECT known_by FROM captures ORDER BY id")
    known_by = np.array([time for (time,) in times], np.int64)
    on_a_list = np.zeros(len(known_by), np.bool_)
    for case, pages in cases:
        listed = np.unpackbits(np.frombuffer(pages, np.uint8), count=len(known_by) + 1)[1:] == 1
        on_a_list |= listed
        if (known_by[listed] > to_micros(case.cutoff)).any():
            yield f"Case {case.case_id} lists a page from after its cutoff."
    if not on_a_list.all():
        yield "The file holds a page that no case lists."
    for table in ("markup", "skips", "payloads", "revisits", "finished"):
        if database.rows(f"SELECT 1 FROM {table} LIMIT 1"):
            yield f"The file holds {table}, which a sealed corpus never does."


def _in_batches(database: Database, select: str) -> Iterator[tuple[Any, ...]]:
    last = 0
    while rows := database.rows(f"{select} WHERE id > ? ORDER BY id LIMIT {_BATCH}", (last,)):
        yield from rows
        last = rows[-1][0]
