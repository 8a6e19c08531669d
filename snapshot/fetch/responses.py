"""Requests, responses, and the folder in which every response is saved before it is used.

A saved response is one gzip file: a line of JSON, then the body as it arrived. Request headers,
where keys and contacts travel, are never written.
"""

import gzip
import hashlib
import json
import shutil
import zlib
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import FileLock

from snapshot.errors import InputError
from snapshot.fetch.errors import Stopped
from snapshot.files import atomic_path, parse_json
from snapshot.limits import MAX_JSON_BYTES, MIB
from snapshot.times import iso

FORMAT = "snapshot-response"
VERSION = 1

_ROOM_FOR_A_RESPONSE = 32 * MIB


@dataclass(frozen=True)
class Request:
    """A GET, or a POST if it has a body. ``url`` is on one of the service's own hosts."""

    url: str
    body: bytes | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    byte_range: tuple[int, int] | None = None  # first and last byte
    lane: str = ""  # which of the service's rate limits applies
    max_bytes: int = MAX_JSON_BYTES
    meaning: str = ""  # what makes two POSTs the same, however an SDK spells them
    stale_before: datetime | None = None  # a listing saved before then is incomplete
    leads_to: int = 0  # requests that typically follow from the reply, for dry runs


@dataclass(frozen=True)
class Response:
    """``url`` is the address that was really asked. Header names are in lower case."""

    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes = field(repr=False)
    retrieved_at: datetime

    @property
    def is_redirect(self) -> bool:
        return 300 <= self.status < 400 and "location" in self.headers

    def json(self) -> Any:
        return parse_json(self.body)

    def provenance(self, **more: str) -> dict[str, str]:
        return {"request": self.url, "retrieved_at": iso(self.retrieved_at), **more}


def responses_folder(corpus: Path) -> Path:
    """Where the responses that filled a corpus are kept: ``news.db.responses``, beside it."""
    return corpus.with_name(f"{corpus.name}.responses")


def key_for(*identity: object) -> str:
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()


class SavedResponses:
    """One service's saved responses, by key. Reading creates nothing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.gz"

    def claim(self, key: str) -> AbstractContextManager[object]:
        """The sole right to ask for a response: other threads and processes wait, then find it.

        In a folder that cannot be written to, this fails before any money is spent.
        """
        locks = self.folder / ".locks"
        locks.mkdir(parents=True, exist_ok=True)
        return FileLock(locks / key[:2])  # keys share 256 files, which are never deleted

    def require_room(self) -> None:
        if shutil.disk_usage(self.folder).free < _ROOM_FOR_A_RESPONSE:
            raise Stopped(
                f"The disk is too full to keep a paid response in {self.folder}. "
                "Free some space and run again."
            )

    def load(self, key: str) -> Response | None:
        path = self.path(key)
        try:
            line, _, body = gzip.decompress(path.read_bytes()).partition(b"\n")
            head = json.loads(line)
            if head["version"] > VERSION:
                raise InputError("A newer snapshot-audit saved this response. Upgrade.", path)
            retrieved_at = datetime.fromisoformat(head["retrieved_at"])
            return Response(head["url"], head["status"], head["headers"], body, retrieved_at)
        except FileNotFoundError:
            return None
        except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, KeyError, TypeError):
            raise InputError(
                "This saved response is damaged. Restore it, or delete it to ask again.", path
            ) from None

    def save(self, key: str, response: Response, sent: bytes | None = None) -> None:
        head = {
            "format": FORMAT,
            "version": VERSION,
            "url": response.url,
            "sent": sent.decode() if sent else None,
            "retrieved_at": response.retrieved_at.isoformat(),
            "status": response.status,
            "headers": response.headers,
        }
        content = json.dumps(head).encode() + b"\n" + response.body
        with atomic_path(self.path(key)) as draft:
            draft.write_bytes(gzip.compress(content, compresslevel=3))

    def set_aside(self, key: str) -> None:
        """Keep a response that cannot be read, under a name that lets the next run ask again."""
        with suppress(FileNotFoundError):  # another thread was first
            self.path(key).replace(self.folder / f"{key}.{uuid4().hex[:8]}.unreadable.gz")
