"""A capture as rows, and back. Hashes are over content, never over compressed bytes."""

import hashlib
import json
import math
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import zstandard

from snapshot.captures import Basis, Capture, PageDate, well_formed
from snapshot.errors import InputError
from snapshot.search.terms import sequence_code, terms
from snapshot.store.database import Database
from snapshot.urls import variant_key

TITLE_WEIGHT = 3
TERM_SHIFT = 24  # a posting is one number: 40 bits of term, 16 of text, 8 of count
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_BATCH = 64

_SELECT_CAPTURES = """
SELECT captures.id, url, known_by, basis, source, published_at, provenance, title, texts.body,
    markup.body
FROM captures JOIN texts ON texts.id = text_id LEFT JOIN markup ON markup.id = markup_id
"""


class _Codecs(threading.local):
    """Setting one up costs as much as using it on a page, and threads cannot share one."""

    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(write_checksum=True)
        self.decompressor = zstandard.ZstdDecompressor()


_codecs = _Codecs()


class Entry(NamedTuple):
    """A capture without its text. ``key`` is a hash of its content, the same in every corpus."""

    id: int
    key: str
    url: str
    known_by: datetime | None
    basis: Basis
    source: str


@dataclass(frozen=True, slots=True)
class PreparedText:
    """A title and article, which all captures with the same two share."""

    digest: bytes
    title: str
    body: bytes
    sequence: bytes
    counted_terms: bytes  # an array of term << 24 | count, with title weight, capped at 255
    length: int


@dataclass(frozen=True, slots=True)
class Prepared:
    """A capture hashed, compressed and tokenised, so that the writer has only to store it."""

    key: str
    url: str
    variant: str
    known_by: int | None
    basis: Basis
    source: str
    published_at: str | None
    provenance: str
    text: PreparedText
    markup_digest: bytes | None
    markup: bytes | None


def prepare(capture: Capture) -> Prepared:
    """Do the costly part of adding a capture. Pure, so that workers can run it."""
    url, source = well_formed(capture.url), well_formed(capture.source)
    published_at = well_formed(capture.published_at) if capture.published_at else None
    known_by = None if capture.known_by is None else to_micros(capture.known_by)
    text = prepare_text(well_formed(capture.title), well_formed(capture.text))
    markup = _markup(capture)
    markup_digest = hashlib.sha256(markup).digest() if markup else None
    fields = (url, known_by, capture.basis.value, source, published_at)
    return Prepared(
        key=capture_key(fields, text.digest, markup_digest).hex(),
        url=url,
        variant=variant_key(url),
        known_by=known_by,
        basis=capture.basis,
        source=source,
        published_at=published_at,
        provenance=_provenance(capture),
        text=text,
        markup_digest=markup_digest,
        markup=_pack(markup) if markup else None,
    )


def capture_key(fields: Sequence[object], text_digest: bytes, markup_digest: bytes | None) -> bytes:
    """``fields`` are the URL, time, basis, source and claimed date.

    Provenance is left out: the same record read from a renamed file is the same capture.
    """
    content = json.dumps(fields).encode() + text_digest + (markup_digest or b"")
    return hashlib.sha256(content).digest()


def load_captures(database: Database, ids: Iterable[int]) -> Iterator[tuple[int, Capture]]:
    """Captures in the order asked for. No lock is held while the caller works on them."""
    remaining = map(int, ids)
    while batch := list(islice(remaining, _BATCH)):
        sql = f"{_SELECT_CAPTURES} WHERE captures.id IN ({','.join('?' * len(batch))})"
        rows = {row[0]: row for row in database.rows(sql, batch)}
        for capture_id in batch:
            if capture_id not in rows:
                raise InputError(f"The corpus has no capture {capture_id}.", database.path)
            with database.decoding(f"capture {capture_id}"):
                capture = _to_capture(rows[capture_id])
            yield capture_id, capture


def _to_capture(row: tuple[Any, ...]) -> Capture:
    """Decode a row of ``_SELECT_CAPTURES``."""
    _, url, known_by, basis, source, published_at, provenance, title, body, markup = row
    surroundings, page_dates = json.loads(unpack(markup)) if markup else ("", [])
    return Capture(
        url=url,
        text=unpack(body),
        title=title,
        known_by=None if known_by is None else from_micros(known_by),
        basis=Basis(basis),
        source=source,
        published_at=published_at,
        surroundings=surroundings,
        page_dates=tuple(PageDate(*pair) for pair in page_dates),
        provenance=json.loads(provenance),
    )


def unpack(body: bytes) -> str:
    return _codecs.decompressor.decompress(body).decode()


def to_micros(instant: datetime) -> int:
    return (instant - _EPOCH) // _MICROSECOND


def from_micros(micros: int) -> datetime:
    return _EPOCH + micros * _MICROSECOND


@lru_cache(maxsize=1)  # versions of one URL come together, and mostly share their text
def prepare_text(title: str, text: str) -> PreparedText:
    title_terms, text_terms = terms(title), terms(text)
    weighted = np.concatenate([text_terms, *[title_terms] * TITLE_WEIGHT])
    distinct, counts = np.unique(weighted, return_counts=True)
    counted = distinct << TERM_SHIFT | np.minimum(counts, 255).astype(np.uint64)
    body = text.encode()
    return PreparedText(
        digest=hashlib.sha256(json.dumps(title).encode() + body).digest(),
        title=title,
        body=_pack(body),
        sequence=sequence_code(np.concatenate([title_terms, text_terms])),
        counted_terms=counted.astype("<u8").tobytes(),
        length=len(weighted),
    )


def _pack(data: bytes) -> bytes:
    return _codecs.compressor.compress(data)


def _provenance(capture: Capture) -> str:
    # Python would write NaN, which is not JSON and which SQLite refuses to parse.
    fields = {
        name: str(value) if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in capture.provenance.items()
    }
    return json.dumps(fields, sort_keys=True)


def _markup(capture: Capture) -> bytes:
    if not (capture.surroundings or capture.page_dates):
        return b""
    fields = [capture.surroundings, capture.page_dates]
    return well_formed(json.dumps(fields, ensure_ascii=False)).encode()
