"""A corpus file, opened for reading."""

import json
import threading
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from snapshot.captures import Basis, Capture
from snapshot.cases import Case
from snapshot.errors import InputError, SealError
from snapshot.search.view import View, require_zone
from snapshot.store.catalog import Catalog, Mask, last_capture_id
from snapshot.store.database import Database, is_corpus, open_corpus
from snapshot.store.digests import seal_holds
from snapshot.store.index import Index
from snapshot.store.records import Entry, from_micros, load_captures
from snapshot.times import iso

__all__ = ["Corpus", "Entry", "is_corpus"]


class Corpus:
    """Many versions of many URLs. Open one with ``Corpus.open`` and search it through ``view``.

    Safe to use from many threads. Each process opens its own.
    """

    def __init__(self, database: Database) -> None:
        self.database = database
        self.path = database.path
        self._index = Index(database)
        self._catalog: Catalog | None = None
        self._catalog_lock = threading.Lock()
        self.seal = database.meta("seal")
        if not seal_holds(database):
            raise SealError(
                f"{self.path}: The seal is broken: a case or page list has changed. "
                "Run `audit clean` again."
            )
        rows = database.rows("SELECT case_id, fields FROM cases ORDER BY case_id")
        with database.decoding("a case"):
            self.cases = {case_id: Case.from_json(json.loads(fields)) for case_id, fields in rows}

    @classmethod
    def open(cls, path: str | PathLike[str]) -> Self:
        """Open a corpus, sealed or not, for reading."""
        database = open_corpus(Path(path))
        try:
            database.rows("PRAGMA query_only = ON")
            database.rows("PRAGMA cache_size = -65536")
            return cls(database)
        except BaseException:
            database.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    @property
    def sealed(self) -> bool:
        return self.seal is not None

    def view(
        self,
        case: str | Case | None = None,
        *,
        as_of: datetime | None = None,
        only: Collection[int] | None = None,
    ) -> View:
        """The corpus as one case sees it, or as it stood at an instant.

        A sealed corpus opens only for its own cases. ``only`` withholds every capture that it does
        not list. Captures added later do not appear in a view that is already open.
        """
        if as_of is not None and self.sealed:
            raise SealError(
                f"{self.path}: This corpus is sealed, so each cutoff is fixed and --as-of is "
                "refused. Name a case instead."
            )
        if case is not None and as_of is None:
            found = self._find_case(case)
            cutoff, cutoff_iso = found.cutoff, found.cutoff_iso
        elif as_of is not None and case is None:
            found, cutoff, cutoff_iso = None, as_of, iso(require_zone(as_of, "as_of"))
        else:
            raise InputError("Give either a case or an as-of time.")
        catalog = self.catalog()
        allowed = None if only is None else catalog.having_ids(only)
        if found and self.sealed:
            listed = self._page_list(found, catalog)
            allowed = listed if allowed is None else listed & allowed
        return View(catalog, cutoff, cutoff_iso, allowed, case=found, sealed=self.sealed)

    def entries(self) -> list[Entry]:
        """Every capture without its text, those that are never served included, by id."""
        sql = "SELECT id, key, url, known_by, basis, source FROM captures ORDER BY id"
        with self.database.reading() as connection:
            return [
                Entry(id_, key.hex(), url, _instant(known_by), Basis(basis), source)
                for id_, key, url, known_by, basis, source in connection.execute(sql)
            ]

    def captures(self, ids: Iterable[int] | None = None) -> Iterator[tuple[int, Capture]]:
        """Whole captures with their ids, in the order asked for; all of them by default."""
        wanted = range(1, last_capture_id(self.database) + 1) if ids is None else ids
        return load_captures(self.database, wanted)

    def catalog(self) -> Catalog:
        """The arrays that views share, reloaded if captures have been added since."""
        with self._catalog_lock:
            if self._catalog is None or self._catalog.last_id != last_capture_id(self.database):
                self._catalog = Catalog(self.database, self._index)
            return self._catalog

    def _find_case(self, case: str | Case) -> Case:
        if isinstance(case, Case) and not self.sealed:
            return case
        case_id = case.case_id if isinstance(case, Case) else case
        if case_id not in self.cases:
            raise self._unknown_case(case_id)
        own = self.cases[case_id]
        if isinstance(case, Case) and case.cutoff != own.cutoff:
            raise SealError(
                f"{self.path}: Case {case_id} was sealed with the cutoff {own.cutoff_iso}, not "
                f"{case.cutoff_iso}. Run `audit clean` again with the new cutoff."
            )
        return own

    def _unknown_case(self, case_id: str) -> Exception:
        folded = {known.casefold(): known for known in self.cases}
        close = [folded[near] for near in get_close_matches(case_id.casefold(), folded, n=1)]
        hint = f"Did you mean {close[0]}?" if close else "`snapshot info` lists its cases."
        if self.sealed:
            return SealError(f"{self.path}: This corpus is not sealed for case {case_id}. {hint}")
        hint = hint if close else "Name a cases file with --cases, or use --as-of."
        return InputError(f"This corpus does not know case {case_id}. {hint}", self.path)

    def _page_list(self, case: Case, catalog: Catalog) -> Mask:
        pages = self.database.value("SELECT pages FROM cases WHERE case_id = ?", (case.case_id,))
        by_id = np.unpackbits(np.frombuffer(pages, np.uint8), count=catalog.last_id + 1)
        return by_id.astype(np.bool_)[catalog.ids]


def _instant(micros: int | None) -> datetime | None:
    return None if micros is None else from_micros(micros)
