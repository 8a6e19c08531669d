"""Reading the inverted index, with the postings of recent terms kept in memory."""

import threading
from collections import OrderedDict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from snapshot.store.database import Database
from snapshot.store.postings import DENSE_SHARE, read_postings

CACHE_BYTES = 64 * 2**20
_ENTRY_BYTES = 600  # the Python objects around one term's arrays


class Postings(NamedTuple):
    """A term's count in some texts. Without ``texts`` there is a count, maybe 0, for every one."""

    texts: NDArray[np.int32] | None
    counts: NDArray[np.uint8]

    @property
    def size(self) -> int:
        return _ENTRY_BYTES + self.counts.nbytes + (0 if self.texts is None else self.texts.nbytes)


class Index:
    """Shared by all views of a corpus. Texts never change, so nothing kept here goes stale."""

    def __init__(self, database: Database, cache_bytes: int = CACHE_BYTES) -> None:
        self._database = database
        self._room = cache_bytes
        self._recent: OrderedDict[tuple[int, int], Postings] = OrderedDict()
        self._lock = threading.Lock()

    def postings(self, term: int, text_count: int) -> Postings:
        """A term's postings among the first ``text_count`` texts."""
        key = term, text_count
        with self._lock:
            if key in self._recent:
                self._recent.move_to_end(key)
                return self._recent[key]
            found = self._recent[key] = self._read(term, text_count)
            self._room -= found.size
            while self._room < 0:
                self._room += self._recent.popitem(last=False)[1].size
            return found

    def _read(self, term: int, text_count: int) -> Postings:
        every = np.zeros(text_count, np.uint8)
        for texts, counts in read_postings(self._database, term, text_count):
            every[texts] = counts
        if np.count_nonzero(every) * DENSE_SHARE >= text_count:
            return Postings(None, every)
        (holders,) = (every != 0).nonzero()
        return Postings(holders.astype(np.int32), every[holders])
