"""Reading files too large to hold, picking up where a broken connection left off."""

import io
import shutil
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import httpx

from snapshot.errors import InputError, ServiceError
from snapshot.fetch.errors import Busy
from snapshot.fetch.responses import Request
from snapshot.fetch.sec import SEC, contact_header
from snapshot.fetch.service import Access, Service
from snapshot.fetch.wire import MAX_REDIRECTS, Wire
from snapshot.files import atomic_path

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class RemoteFile(io.RawIOBase):
    """A file on a service, read front to back. It raises ServiceError rather than end early."""

    def __init__(self, wire: Wire, request: Request) -> None:
        self._wire = wire
        self._request = request
        self._received = 0
        self._chunks: Iterator[bytes] | None = None
        self._unread = memoryview(b"")
        self._cleanup = ExitStack()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if not self._unread:
            # Each chunk gets its own retries, so a long download survives many short breaks.
            self._unread = memoryview(self._wire.retrying(self._next_chunk))
        target = memoryview(buffer)
        size = min(len(target), len(self._unread))
        target[:size], self._unread = self._unread[:size], self._unread[size:]
        return size

    def close(self) -> None:
        self._cleanup.close()
        super().close()

    def _next_chunk(self) -> bytes:
        if self._chunks is None:
            self._chunks = self._cleanup.enter_context(closing(self._remainder()))
        try:
            return next(self._chunks, b"")
        except Busy:
            self._chunks = None
            raise

    def _remainder(self) -> Generator[bytes, None, None]:
        for _ in range(MAX_REDIRECTS):
            # Offsets only mean something in the file's own bytes, so ask for no compression.
            headers = {**self._request.headers, "accept-encoding": "identity"}
            if self._received:
                headers["range"] = f"bytes={self._received}-"
            request = replace(self._request, headers=headers)
            self._wire.take_turn(request)
            with self._wire.open(request) as reply:
                if reply.is_success:
                    yield from self._new_chunks(reply)
                    return
                response = self._wire.read(request, reply)
            if not response.is_redirect:
                raise ServiceError(self._wire.service.describe(response))
            target = self._wire.redirect_target(request.url, response)
            self._request = replace(self._request, url=target)
        raise ServiceError(f"{response.url} redirects in a loop.")

    def _new_chunks(self, reply: httpx.Response) -> Iterator[bytes]:
        # A server without ranges starts again from the first byte.
        repeated = 0 if reply.status_code == 206 else self._received
        for chunk in reply.iter_bytes():
            new, repeated = chunk[repeated:], max(0, repeated - len(chunk))
            if new:
                self._received += len(new)
                yield new


def download(url: str, path: Path, access: Access | None = None) -> None:
    """Save the file at a URL, whole or not at all. Redirects may not leave its host.

    SEC's hosts are sent the contact in ``SEC_USER_AGENT``, and are not retried when they block.
    """
    try:
        host = httpx.URL(url).host
    except httpx.InvalidURL:
        host = ""
    if not host:
        raise InputError(f"Cannot read the URL {url!r}. Write it as https://host/path.")
    service: Service = Service("download", host, (host,), {"": 8})
    headers = {}
    if host in SEC.hosts:
        service, headers = SEC, contact_header(None)
    with (
        closing(Wire(service, access or Access())) as wire,
        RemoteFile(wire, Request(url, headers=headers)) as source,
        atomic_path(path) as draft,
        draft.open("wb") as target,
    ):
        shutil.copyfileobj(source, target)
