"""The HTTP client of every fetcher: a response is saved before use and never asked for again."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from typing import TypeVar

import httpx

from snapshot.errors import ServiceError
from snapshot.fetch.errors import NotSaved
from snapshot.fetch.responses import Request, Response, SavedResponses, key_for
from snapshot.fetch.service import Access, Service
from snapshot.fetch.wire import MAX_REDIRECTS, Wire

T = TypeVar("T")

# What a parser raises on a body of the wrong kind or shape.
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, EOFError, RecursionError)
_STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class Client:
    """Asks one service, through the saved responses. Safe to share among threads."""

    def __init__(self, service: Service, access: Access, secret: str = "") -> None:
        self.wire = Wire(service, access, secret)
        self.access = access
        self.saved = SavedResponses(access.responses / service.name) if access.responses else None
        self._reused: set[str] = set()
        self.cost_usd = 0.0
        self._started = datetime.now(UTC)
        self._lock = threading.Lock()

    @property
    def reused(self) -> int:
        """How many responses from earlier runs have been used."""
        return len(self._reused)

    def close(self) -> None:
        self.wire.close()

    def get(self, request: Request, parse: Callable[[Response], T]) -> T:
        """Follow redirects on the service's hosts and parse the final response.

        A response that ``parse`` cannot read is set aside, so that the next run asks again.
        """
        for _ in range(MAX_REDIRECTS):
            response = self.hop(request)
            if not response.is_redirect:
                return self._parsed(request, response, parse)
            try:
                request = replace(request, url=self.wire.redirect_target(request.url, response))
            except ServiceError:
                self._set_aside(request)  # it may have come from a network's log-in page
                raise
        self._set_aside(request)
        raise ServiceError(f"{response.url} redirects in a loop.")

    def hop(self, request: Request) -> Response:
        """The response to exactly this request, which may be a redirect."""
        if saved := self.recall(request):
            return saved
        if self.access.dry_run:
            raise NotSaved(self.key(request), request.leads_to)
        with self.saved.claim(self.key(request)) if self.saved else nullcontext():
            return self.recall(request) or self.wire.retrying(lambda: self._send_and_save(request))

    def key(self, request: Request) -> str:
        # The host counts, so that a stand-in's answers never pass for the service's.
        # The port does not: a local mirror or tunnel gets a new one at each start.
        base = httpx.URL(self.access.base_url or "")
        is_own = base.path == "/" and request.url.startswith(f"{base}/")
        server = "" if is_own else base.host + base.path.rstrip("/")
        body = (request.body or b"").decode()
        return key_for(server, request.url, request.byte_range, request.meaning or body)

    def has(self, request: Request) -> bool:
        return self.saved is not None and self.saved.path(self.key(request)).exists()

    def keep(self, request: Request, response: Response) -> None:
        if self.saved:
            self.saved.save(self.key(request), response, request.body)

    def recall(self, request: Request) -> Response | None:
        """The saved response to a request, unless it is too old to be complete."""
        response = self.saved.load(self.key(request)) if self.saved else None
        if response is None:
            return None
        stale_before = request.stale_before
        if stale_before and response.retrieved_at < min(stale_before, self._started):
            return None
        if response.retrieved_at < self._started:
            self._reused.add(self.key(request))
        return response

    def _send_and_save(self, request: Request) -> Response:
        if self.saved and self.wire.service.paid:
            self.saved.require_room()
        self.wire.take_turn(request)
        with _stop_deferred() if self.wire.service.paid else nullcontext():
            with self.wire.open(request) as reply:
                response = self.wire.read(request, reply)
            self.keep(request, response)
        with self._lock:
            self.cost_usd += self.wire.service.cost(response)
        return response

    def _set_aside(self, request: Request) -> None:
        if self.saved and not self.access.dry_run:
            self.saved.set_aside(self.key(request))

    def _parsed(self, request: Request, response: Response, parse: Callable[[Response], T]) -> T:
        try:
            return parse(response)
        except _UNREADABLE as error:
            self._set_aside(request)
            raise ServiceError(
                f"The answer from {response.url} is not what {self.wire.service.title} "
                f"should send ({type(error).__name__}: {error}). The next run asks again."
            ) from None


@contextmanager
def _stop_deferred() -> Iterator[None]:
    """Let a response that is paid for arrive and be saved. A second Ctrl-C stops at once."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    usual = {
        number: handler
        for number in (_STOP_SIGNALS if in_main_thread else ())
        if (handler := signal.getsignal(number)) in (signal.SIG_DFL, signal.default_int_handler)
    }
    received = []

    def defer(number: int, _frame: object) -> None:
        received.append(number)
        if number == signal.SIGINT:
            signal.signal(signal.SIGINT, usual[signal.SIGINT])

    for number in usual:
        signal.signal(number, defer)
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])
