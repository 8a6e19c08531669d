"""Writing a sealed corpus: cases, their page lists, and those pages only."""

import json
from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from snapshot.cases import Case
from snapshot.corpus import Corpus
from snapshot.errors import InputError
from snapshot.files import atomic_path
from snapshot.store import schema
from snapshot.store.database import Database, is_corpus, is_empty_file, open_corpus
from snapshot.store.digests import fingerprint, seal_digest
from snapshot.store.records import prepare
from snapshot.store.tables import Batch


def write_sealed(
    corpus: Corpus, out: str | PathLike[str], page_lists: Mapping[Case, Collection[int]]
) -> None:
    """Write what each case can see of its listed captures to a new file, all or nothing.

    Listed captures that the case could never be served (later, undated, or hidden behind a newer
    listed version) are left out. Pages are stored and indexed afresh, so that no byte of the file
    comes from any other page, and the same pages give the same file.
    """
    out = Path(out)
    check_destination(corpus, out)
    catalog = corpus.catalog()
    wanted = np.zeros(catalog.last_id + 1, np.bool_)
    packed_lists = {}
    for case, listed in page_lists.items():
        served = np.zeros_like(wanted)
        served[corpus.view(case, only=listed).capture_ids] = True
        wanted |= served
        packed_lists[case] = np.packbits(served)
    with atomic_path(out) as draft, closing(Database(draft, create=True, name=out)) as database:
        database.rows("PRAGMA journal_mode = OFF")  # a failed draft is thrown away
        database.rows("PRAGMA cache_size = -65536")
        with database.writing() as connection:
            schema.migrate(connection)
            new_ids = _copy_pages(corpus, catalog.ids[wanted[catalog.ids]].tolist(), database)
            _write_cases(packed_lists, new_ids, database)
            content = fingerprint(database)
            meta = {"fingerprint": content, "seal": seal_digest(database, content)}
            connection.executemany("INSERT INTO meta VALUES (?, ?)", meta.items())
        database.rows("COMMIT")
        # Last and alone, so that a draft left by a killed process never opens.
        with database.writing() as connection:
            schema.stamp(connection)
        database.rows("COMMIT")


def check_destination(corpus: Corpus, out: Path) -> None:
    """Refuse to replace anything but an earlier sealed corpus."""
    if not out.exists() or is_empty_file(out):
        return
    if out.samefile(corpus.path):
        raise InputError("The sealed corpus would replace its source. Choose another name.", out)
    if is_corpus(out):
        with closing(open_corpus(out)) as database:
            if database.meta("seal"):
                return
    raise InputError(
        "This exists and is not a sealed corpus, so it is not replaced. Choose another name.", out
    )


def _copy_pages(corpus: Corpus, capture_ids: list[int], database: Database) -> NDArray[np.intp]:
    """Returns the new id for each old one."""
    new_ids = np.zeros(max(capture_ids, default=0) + 1, np.intp)
    batch = Batch(database.connection)
    for old_id, capture in corpus.captures(capture_ids):
        new_ids[old_id], _ = batch.add(prepare(replace(capture, surroundings="", page_dates=())))
        if batch.is_full:
            batch.finish()
            batch = Batch(database.connection)
    batch.finish()
    return new_ids


def _write_cases(
    packed_lists: Mapping[Case, NDArray[np.uint8]], new_ids: NDArray[np.intp], database: Database
) -> None:
    for case in sorted(packed_lists, key=lambda case: case.case_id):
        listed = np.zeros(new_ids.max() + 1, np.bool_)
        listed[new_ids[np.flatnonzero(np.unpackbits(packed_lists[case]))]] = True
        row = (case.case_id, json.dumps(case.to_json()), np.packbits(listed).tobytes())
        database.rows("INSERT INTO cases VALUES (?, ?, ?)", row)
