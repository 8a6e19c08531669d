"""Revisit records, which have no body and say only "the same as that other capture"."""

import base64
import binascii
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Self

from snapshot.captures import Capture
from snapshot.times import iso, latest_instant


@dataclass(frozen=True, slots=True)
class Revisit:
    where: str
    url: str
    at: datetime
    references: tuple[str, ...]  # keys that name one particular record
    digest: str | None

    def to_json(self) -> str:
        return json.dumps([self.url, iso(self.at), self.references, self.digest])

    @classmethod
    def from_json(cls, where: str, text: str) -> Self:
        url, at, references, digest = json.loads(text)
        return cls(where, url, datetime.fromisoformat(at), tuple(references), digest)

    def captures(self, originals: Callable[[str], Iterable[Capture]]) -> Iterator[Capture]:
        """What this revisit saw, given a look-up of captures by key.

        The time is the later of the two records'. A digest matches only earlier captures, so
        that the outcome does not depend on which files happen to be added first.
        """
        matches = [original for key in self.references for original in originals(key)]
        if self.digest:
            matches += [c for c in originals(self.digest) if c.known_by and c.known_by <= self.at]
        for original in matches:
            known_by = max(self.at, original.known_by or self.at)
            yield replace(original, url=self.url, known_by=known_by, provenance={"revisit": "yes"})


def revisit_of(headers: Mapping[str, str], where: str, url: str, at: datetime) -> Revisit:
    target = headers.get("warc-refers-to-target-uri", "").strip("<>") or url
    references = (
        _id_key(headers.get("warc-refers-to")),
        _time_key(target, headers.get("warc-refers-to-date")),
    )
    digest = _digest_key(headers.get("warc-payload-digest"))
    return Revisit(where, url, at, tuple(filter(None, references)), digest)


def payload_keys(headers: Mapping[str, str], url: str, payload: bytes) -> tuple[str, ...]:
    """Each name by which a revisit may refer to this record."""
    keys = (
        _id_key(headers.get("warc-record-id")),
        _time_key(url, headers.get("warc-date")),
        _digest_key(headers.get("warc-payload-digest")),
        _digest_key(f"sha1:{hashlib.sha1(payload, usedforsecurity=False).hexdigest()}"),
    )
    return tuple(dict.fromkeys(filter(None, keys)))


def _id_key(record_id: str | None) -> str | None:
    return _key("id", record_id.strip("<>")) if record_id else None


def _time_key(url: str, written: str | None) -> str | None:
    try:
        moment = latest_instant(written or "", UTC)
    except ValueError:
        return None
    return _key("at", url, iso(moment.replace(microsecond=0)))


def _digest_key(digest: str | None) -> str | None:
    """Labels vary within one file (sha256, sha-256), and values come in hex or base32."""
    algorithm, _, value = (digest or "").lower().partition(":")
    algorithm, value = algorithm.replace("-", ""), value.rstrip("=")
    is_base32 = (algorithm, len(value)) in (("sha1", 32), ("sha256", 52), ("md5", 26))
    try:
        if is_base32:
            value = base64.b32decode(value + "=" * (-len(value) % 8), casefold=True).hex()
    except (binascii.Error, ValueError):
        return None
    return _key(algorithm, value) if value else None


def _key(*parts: str) -> str:
    return hashlib.blake2b(" ".join(parts).encode(errors="replace"), digest_size=16).hexdigest()
