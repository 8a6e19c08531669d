"""Putting prepared captures into the tables, for the writer and the seal alike."""

import json
import sqlite3

from snapshot.store.postings import SegmentBuilder
from snapshot.store.records import Prepared, PreparedText

MAX_PENDING_BYTES = 128 * 1024 * 1024


class Batch:
    """The captures of one transaction. ``finish`` must run before it commits."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        (first,) = connection.execute("SELECT coalesce(max(id) + 1, 0) FROM texts").fetchone()
        self._segment = SegmentBuilder(first)
        self._bytes = 0

    @property
    def is_full(self) -> bool:
        return self._segment.is_full or self._bytes >= MAX_PENDING_BYTES

    def add(self, capture: Prepared) -> tuple[int, bool]:
        """The capture's id, and whether it is new."""
        key = bytes.fromhex(capture.key)
        sql = "SELECT id, provenance FROM captures WHERE key = ?"
        if row := self._connection.execute(sql, (key,)).fetchone():
            self._merge_provenance(row[0], row[1], capture.provenance)
            return row[0], False
        fields = (
            key,
            capture.url,
            capture.variant,
            capture.known_by,
            capture.basis.value,
            capture.source,
            capture.published_at,
            self._text_id(capture.text),
            self._markup_id(capture),
            capture.provenance,
        )
        return self._insert("captures", (None, *fields)), True

    def finish(self) -> None:
        if self._segment.lengths:
            self._segment.write(self._connection)

    def _text_id(self, text: PreparedText) -> int:
        text_id = self._find("texts", text.digest)
        if text_id is None:
            fields = (self._segment.next_text, text.digest, text.title, text.sequence, text.body)
            text_id = self._insert("texts", fields)
            self._segment.add(text)
        return text_id

    def _markup_id(self, capture: Prepared) -> int | None:
        if capture.markup_digest is None:
            return None
        return self._find("markup", capture.markup_digest) or self._insert(
            "markup", (None, capture.markup_digest, capture.markup)
        )

    def _merge_provenance(self, capture_id: int, stored: str, offered: str) -> None:
        if offered != stored and _preference(offered) < _preference(stored):
            sql = "UPDATE captures SET provenance = ? WHERE id = ?"
            self._connection.execute(sql, (offered, capture_id))

    def _find(self, table: str, digest: bytes) -> int | None:
        sql = f"SELECT id FROM {table} WHERE digest = ?"
        row = self._connection.execute(sql, (digest,)).fetchone()
        return row[0] if row else None

    def _insert(self, table: str, fields: tuple[object, ...]) -> int:
        self._bytes += sum(len(field) for field in fields if isinstance(field, str | bytes))
        sql = f"INSERT INTO {table} VALUES ({','.join('?' * len(fields))})"
        return self._connection.execute(sql, fields).lastrowid or 0


def _preference(provenance: str) -> tuple[bool, str]:
    """An order that does not depend on arrival, and never forgets that a provider chose a page."""
    return json.loads(provenance).get("ranking") != "today", provenance
