"""Sending requests to one service: addresses, pace, budget, retries and the stop after a block."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from typing import TypeVar

import httpx
import tenacity

from snapshot.errors import ServiceError
from snapshot.fetch.errors import Busy, Stopped
from snapshot.fetch.pacing import Pacer
from snapshot.fetch.responses import Request, Response
from snapshot.fetch.service import Access, Service

T = TypeVar("T")

MAX_REDIRECTS = 10
MAX_WAIT_SECONDS = 900
_USER_AGENT = "snapshot-audit"
_KEPT_HEADERS = ("content-type", "date", "location", "memento-datetime", "retry-after")
_SHORTEST_SECRET = 6  # hiding a shorter stand-in, such as "test", would garble pages
_backoff = tenacity.wait_exponential(multiplier=0.5, max=60)
_tls = cache(httpx.create_ssl_context)  # loading certificates is slow


class Wire:
    """The connection to one service. It saves nothing; ``Client`` does."""

    def __init__(self, service: Service, access: Access, secret: str = "") -> None:
        self.service = service
        self.access = access
        self.sent = 0
        self._secret = secret if len(secret) >= _SHORTEST_SECRET else ""
        self._pacer = Pacer(access.clock)
        self._stopped: str | None = None
        self._lock = threading.Lock()
        self._http: httpx.Client | None = None

    def close(self) -> None:
        if self._http is not None:
            self._http.close()

    def address(self, url: str) -> str:
        """Where a request for one of the service's URLs really goes."""
        base = self.access.base_url
        return url if base is None else base + httpx.URL(url).raw_path.decode()

    def redirect_target(self, asked: str, response: Response) -> str:
        """The service's URL that a redirect names. Any other host is refused."""
        location = response.headers["location"]
        try:
            # The saved address is used: a relative target is relative to where we then asked.
            origin, target = httpx.URL(response.url), httpx.URL(response.url).join(location)
        except (httpx.InvalidURL, ValueError):
            raise ServiceError(f"{response.url} redirected to an unreadable address.") from None
        path, own = target.raw_path.decode(), httpx.URL(asked)
        if (target.scheme, target.netloc) == (origin.scheme, origin.netloc):
            prefix = httpx.URL(self.access.base_url or "").path.rstrip("/")
            if path.startswith(f"{prefix}/"):
                return f"{own.scheme}://{own.netloc.decode()}{path.removeprefix(prefix)}"
        elif target.scheme in ("http", "https") and target.host in self.service.hosts:
            return f"https://{target.host}{path}"
        raise ServiceError(f"{response.url} redirected to {target}, which is another host.")

    def retrying(self, attempt: Callable[[], T]) -> T:
        """Call ``attempt`` until it stops raising Busy, or the retries run out."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(Busy),
            stop=tenacity.stop_after_attempt(self.access.retries + 1),
            wait=_backoff,
            sleep=self.access.clock.sleep,
            reraise=True,
        )
        return retrying(attempt)

    def take_turn(self, request: Request) -> None:
        """Wait until the request may be sent, or raise if it may not."""
        if self._stopped:
            raise Stopped(self._stopped)
        self.access.budget.spend()
        self._pacer.wait_turn(request.lane, self._rate(request.lane))
        with self._lock:
            self.sent += 1

    @contextmanager
    def open(self, request: Request) -> Iterator[httpx.Response]:
        """Send a request whose turn has come. A broken connection in the block becomes Busy."""
        headers = httpx.Headers(request.headers)
        if request.byte_range:
            headers["range"] = "bytes={}-{}".format(*request.byte_range)
        method = "GET" if request.body is None else "POST"
        address = request.url
        try:
            address = self.address(request.url)
            with self._connection().stream(
                method, address, content=request.body, headers=headers
            ) as reply:
                yield reply
        except (httpx.InvalidURL, httpx.LocalProtocolError, UnicodeError):
            # The library's own words are left out, since they quote header values.
            raise ServiceError(f"No valid request can be made for {address}.") from None
        except httpx.RequestError as error:
            cause = self._hide(f"{type(error).__name__}: {error}")
            raise Busy(f"No complete answer from {address} ({cause}).") from None

    def read(self, request: Request, reply: httpx.Response) -> Response:
        """The whole of a reply, once the service's rules accept it."""
        if request.byte_range and reply.status_code == 200:
            raise ServiceError(f"{reply.url} sent its whole file instead of the range asked for.")
        body = bytearray()
        for chunk in reply.iter_bytes():
            body += chunk
            if len(body) > request.max_bytes:
                raise ServiceError(f"{reply.url} sent more than {request.max_bytes:,} bytes.")
        if self._secret:
            body = body.replace(self._secret.encode(), b"[key]")
        headers = self._kept(reply.headers)
        response = Response(
            str(reply.url), reply.status_code, headers, bytes(body), datetime.now(UTC)
        )
        self._check(response)
        return response

    def _check(self, response: Response) -> None:
        try:
            self.service.check(response)
        except Stopped as stop:
            self._stopped = str(stop)
            raise
        except Busy as busy:
            if busy.wait and busy.wait > MAX_WAIT_SECONDS:
                self._stopped = (
                    f"{busy} It asks for a pause of {busy.wait:,.0f} s. Run again later."
                )
                raise Stopped(self._stopped) from None
            self._pacer.hold(busy.wait or 0)
            raise

    def _rate(self, lane: str) -> float:
        limit, wanted = self.service.rates[lane], self.access.rate
        if wanted is None:
            return limit
        return wanted if self.access.base_url else min(wanted, limit)

    def _connection(self) -> httpx.Client:
        with self._lock:
            if self._http is None:
                self._http = _http_client(self.access.timeout)
            return self._http

    def _kept(self, headers: Mapping[str, str]) -> dict[str, str]:
        return {name: self._hide(headers[name]) for name in _KEPT_HEADERS if name in headers}

    def _hide(self, text: str) -> str:
        return text.replace(self._secret, "[key]") if self._secret else text


def _http_client(timeout: float) -> httpx.Client:
    try:
        return httpx.Client(timeout=timeout, headers={"user-agent": _USER_AGENT}, verify=_tls())
    except OSError as error:
        raise Stopped(f"Cannot load certificates ({error}). Check SSL_CERT_FILE.") from None
    except (ImportError, ValueError, httpx.InvalidURL):
        # The library's own words are left out, since a proxy's address may hold a password.
        raise Stopped(
            "Cannot use the proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY. Write it as "
            "http://HOST:PORT; a SOCKS proxy needs `pip install socksio`."
        ) from None
