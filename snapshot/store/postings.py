"""The inverted index: for each term, how often each text holds it.

Texts are numbered from 0 and grouped in segments of consecutive numbers. Within a segment a term
has one blob. It is dense, one count a text, exactly when its size in bytes is the segment's size.
Otherwise it lists (offset, count) pairs, which always take fewer bytes.
"""

import sqlite3
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from snapshot.store.database import Database
from snapshot.store.records import TERM_SHIFT, PreparedText

MAX_SEGMENT_TEXTS = 2**16
MAX_SEGMENT_POSTINGS = 12_000_000  # about 200 MB while a segment is written
DENSE_SHARE = 5  # a term in one text out of this many is quicker to score without offsets
_PAIR = np.dtype([("offset", "<u2"), ("count", "u1")])
_SLICE = 2**20
_LENGTH = np.dtype("<u4")

Run = tuple[slice | NDArray[np.intp], NDArray[np.uint8]]
"""Which texts, and the term's count in each. Under a slice, counts may be 0."""


def read_postings(database: Database, term: int, text_count: int) -> Iterator[Run]:
    """A term's postings among the first ``text_count`` texts, a segment at a time."""
    sql = """SELECT first_text, size, data FROM segments CROSS JOIN postings
        ON segment = first_text AND term = ? WHERE first_text < ?"""
    for first, size, data in database.rows(sql, (term, text_count)):
        if len(data) == size:
            counts = np.frombuffer(data, np.uint8)[: text_count - first]
            yield slice(first, first + len(counts)), counts
            continue
        pairs = np.frombuffer(data, _PAIR)
        if first + size > text_count:  # the segment has grown since the view was made
            pairs = pairs[pairs["offset"] < text_count - first]
        yield np.add(pairs["offset"], first, dtype=np.intp), pairs["count"]


def read_lengths(connection: sqlite3.Connection) -> NDArray[np.uint32]:
    """The number of terms in every text."""
    rows = connection.execute("SELECT lengths FROM segments ORDER BY first_text")
    return np.frombuffer(b"".join(lengths for (lengths,) in rows), _LENGTH)


class SegmentBuilder:
    """The postings of consecutive texts, each packed as term, offset and count."""

    def __init__(self, first_text: int) -> None:
        self.first_text = first_text
        self.lengths: list[int] = []
        self.posting_count = 0
        self._packed: list[NDArray[np.uint64]] = []

    @property
    def next_text(self) -> int:
        return self.first_text + len(self.lengths)

    @property
    def is_full(self) -> bool:
        return len(self.lengths) >= MAX_SEGMENT_TEXTS or self.posting_count >= MAX_SEGMENT_POSTINGS

    def add(self, text: PreparedText) -> None:
        self._append(np.frombuffer(text.counted_terms, "<u8") | len(self.lengths) << 8)
        self.lengths.append(text.length)

    def write(self, connection: sqlite3.Connection) -> None:
        """Store the segment, merged with those before it while they are at most twice its size.

        Many small commits therefore leave few segments, and rewrite each posting few times.
        """
        while self._absorb_previous(connection):
            pass
        lengths = np.array(self.lengths, _LENGTH).tobytes()
        connection.execute(
            "INSERT INTO segments VALUES (?, ?, ?, ?)",
            (self.first_text, len(self.lengths), self.posting_count, lengths),
        )
        connection.executemany(
            "INSERT INTO postings VALUES (?, ?, ?)",
            ((self.first_text, term, data) for term, data in self.blobs()),
        )

    def blobs(self) -> Iterator[tuple[int, bytes]]:
        """Each term with its stored form, in term order."""
        packed = np.concatenate(self._packed, dtype="<u8")
        self._packed = [packed]
        packed.sort()
        starts = [0, *_term_changes(packed)] if len(packed) else []
        terms = (packed[starts] >> TERM_SHIFT).tolist()
        # The low bytes of a packed posting are its count and offset; a pair has them the other way.
        pairs = packed.view(np.uint8).reshape(-1, 8).take([1, 2, 0], axis=1).tobytes()
        size = len(self.lengths)
        for term, (start, end) in zip(terms, pairwise([*starts, len(packed)]), strict=True):
            data = pairs[start * _PAIR.itemsize : end * _PAIR.itemsize]
            yield term, _dense(data, size) if (end - start) * DENSE_SHARE >= size else data

    def _absorb_previous(self, connection: sqlite3.Connection) -> bool:
        row = connection.execute("SELECT * FROM segments ORDER BY first_text DESC").fetchone()
        if row is None:
            return False
        first, size, posting_count, lengths = row
        if (
            posting_count > 2 * self.posting_count
            or posting_count + self.posting_count > MAX_SEGMENT_POSTINGS
            or size + len(self.lengths) > MAX_SEGMENT_TEXTS
        ):
            return False
        for packed in self._packed:
            packed += size << 8
        rows = connection.execute("SELECT term, data FROM postings WHERE segment = ?", (first,))
        while batch := rows.fetchmany(2000):
            self._load(batch, size)
        connection.execute("DELETE FROM postings WHERE segment = ?", (first,))
        connection.execute("DELETE FROM segments WHERE first_text = ?", (first,))
        self.first_text = first
        self.lengths[:0] = np.frombuffer(lengths, _LENGTH).tolist()
        return True

    def _load(self, rows: list[tuple[int, bytes]], size: int) -> None:
        blobs = [_sparse(data) if len(data) == size else data for _, data in rows]
        pairs = np.frombuffer(b"".join(blobs), _PAIR)
        terms = np.array([term for term, _ in rows], np.uint64)
        repeated = terms.repeat([len(blob) // _PAIR.itemsize for blob in blobs])
        self._append(
            repeated << TERM_SHIFT | pairs["offset"].astype(np.uint64) << 8 | pairs["count"]
        )

    def _append(self, packed: NDArray[np.uint64]) -> None:
        self._packed.append(packed)
        self.posting_count += len(packed)


def _term_changes(packed: NDArray[np.uint64]) -> Iterator[int]:
    for start in range(1, len(packed), _SLICE):  # in slices, to keep the temporary arrays small
        terms = packed[start - 1 : start + _SLICE] >> TERM_SHIFT
        yield from (np.flatnonzero(terms[1:] != terms[:-1]) + start).tolist()


def _dense(sparse: bytes, size: int) -> bytes:
    pairs = np.frombuffer(sparse, _PAIR)
    counts = np.zeros(size, np.uint8)
    counts[pairs["offset"]] = pairs["count"]
    return counts.tobytes()


def _sparse(dense: bytes) -> bytes:
    counts = np.frombuffer(dense, np.uint8)
    offsets = np.flatnonzero(counts)
    pairs = np.empty(len(offsets), _PAIR)
    pairs["offset"], pairs["count"] = offsets, counts[offsets]
    return pairs.tobytes()
