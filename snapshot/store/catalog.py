"""What views need to know of every capture, as arrays, loaded once for all of them."""

import json
from collections.abc import Collection
from datetime import UTC
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from snapshot.errors import InputError
from snapshot.store.database import Database
from snapshot.store.index import Index
from snapshot.store.postings import read_lengths
from snapshot.store.records import to_micros
from snapshot.times import read_time

Mask = NDArray[np.bool_]
"""One flag for each position of a catalog."""

# Whole columns as text, since fetching row by row takes three times as long. SQLite keeps the
# order of a subquery under group_concat.
_COLUMNS = """SELECT group_concat(id), group_concat(known_by), group_concat(text_id) FROM (
    SELECT id, known_by, text_id FROM captures INDEXED BY captures_by_url
    WHERE known_by IS NOT NULL ORDER BY url, known_by, key)"""
_CAPTURES_PER_URL = """SELECT group_concat(captures) FROM (
    SELECT count(*) AS captures FROM captures INDEXED BY captures_by_url
    WHERE known_by IS NOT NULL GROUP BY url ORDER BY url)"""


class Catalog:
    """The captures that have a time, as they stood at one moment.

    Positions run in order of URL, then time, then content hash. That order depends on nothing but
    the captures compared, so it is what breaks every tie. Captures are never changed or removed,
    so a catalog stays true while a writer adds more.
    """

    def __init__(self, database: Database, index: Index) -> None:
        self.database = database
        self.index = index
        with database.reading() as connection, database.decoding("the index"):
            self.last_id = last_capture_id(database)
            self.text_lengths = read_lengths(connection)
            if len(self.text_lengths) != text_count(database):
                raise database.damaged("the index and the texts differ")
            ids, known_by, text_ids = map(_numbers, connection.execute(_COLUMNS).fetchone())
            per_url = _numbers(database.value(_CAPTURES_PER_URL))
            if not len(ids) == len(known_by) == len(text_ids) == per_url.sum():
                raise database.damaged("the index cannot be read")
        self.ids: NDArray[np.int32] = ids.astype(np.int32)
        self.known_by: NDArray[np.int64] = known_by
        self.text_ids: NDArray[np.intp] = text_ids.astype(np.intp, copy=False)
        self._url_numbers = np.arange(len(per_url), dtype=np.int32).repeat(per_url)
        if len(ids) and not 0 <= text_ids.min() <= text_ids.max() < len(self.text_lengths):
            raise database.damaged("a capture has lost its text")

    def having_ids(self, capture_ids: Collection[int]) -> Mask:
        wanted = np.fromiter(capture_ids, np.int64, len(capture_ids))
        if len(wanted) and not 1 <= wanted.min() <= wanted.max() <= self.last_id:
            raise InputError("A page list names a capture that is not here.", self.database.path)
        by_id = np.zeros(self.last_id + 1, np.bool_)
        by_id[wanted] = True
        return by_id[self.ids]

    def newest(self, cutoff: int, allowed: Mask | None) -> Mask:
        """For each URL, the newest allowed capture known by the cutoff (inclusive)."""
        admitted = self.known_by <= cutoff
        positions = np.flatnonzero(admitted if allowed is None else admitted & allowed)
        is_last_of_url = np.diff(self._url_numbers[positions], append=-1) != 0
        chosen = np.zeros(len(self.ids), np.bool_)
        chosen[positions[is_last_of_url]] = True
        return chosen

    def with_variants(self, low: str, high: str) -> NDArray[np.int32]:
        """Positions, in order, of captures whose variant key is at least low and below high."""
        sql = """SELECT json_group_array(id) FROM captures
            WHERE variant >= ? AND variant < ? AND id <= ?"""
        ids = json.loads(self.database.value(sql, (low, high, self.last_id)))
        positions = self._position_of_id[np.array(ids, np.intp)]
        return np.sort(positions[positions >= 0])

    @cached_property
    def published_spans(self) -> NDArray[np.int64]:
        """The earliest and latest instant of each claimed date; the capture time where none is."""
        spans = np.stack([self.known_by, self.known_by])
        sql = """SELECT id, published_at FROM captures
            WHERE published_at IS NOT NULL AND known_by IS NOT NULL AND id <= ?"""
        with self.database.reading() as connection:
            for capture_id, published_at in connection.execute(sql, (self.last_id,)):
                if span := _span_micros(published_at):
                    spans[:, self._position_of_id[capture_id]] = span
        return spans

    @cached_property
    def _position_of_id(self) -> NDArray[np.int32]:
        positions = np.full(self.last_id + 1, -1, np.int32)
        positions[self.ids] = np.arange(len(self.ids))
        return positions


def last_capture_id(database: Database) -> int:
    return int(database.value("SELECT coalesce(max(id), 0) FROM captures"))


def text_count(database: Database) -> int:
    return int(database.value("SELECT coalesce(max(id) + 1, 0) FROM texts"))


def _numbers(listed: str | None) -> NDArray[np.int64]:
    return np.fromstring(listed or "", np.int64, sep=",")


@lru_cache(maxsize=4096)
def _span_micros(published_at: str) -> tuple[int, int] | None:
    """A bare day is its whole day in UTC, as the person who sets a filter would expect."""
    try:
        first, last = (at.replace(tzinfo=at.tzinfo or UTC) for at in read_time(published_at))
    except ValueError:
        return None
    return to_micros(first), to_micros(last)
