"""A real HTTP server on a loopback port, with faults on demand, and a clock that never waits."""

import json
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from snapshot.fetch.pacing import Clock
from snapshot.fetch.service import Access


class FakeClock(Clock):
    def __init__(self):
        self.now = 0.0

    def seconds(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@dataclass
class Seen:
    """A request as the server received it. ``at`` is the time on the server's fake clock."""

    method: str
    target: str
    headers: dict
    body: bytes
    at: float

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    """A body that is not bytes is sent as JSON. ``cut_at`` closes the connection at that byte."""

    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)
    cut_at: int | None = None


class Loopback:
    """Use as a context manager. Subclasses override ``answer``; this one serves ``files``."""

    def __init__(self):
        self.requests = []
        self.files = {}
        self.clock = FakeClock()
        self.on_request = lambda seen: None
        self._faults = []

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.loopback = self
        self._server.handle_error = _ignore_departed_clients
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def access(self, **settings):
        """Settings that point a client at this server, with waits that take no real time."""
        return Access(**{"base_url": self.url, "clock": self.clock, **settings})

    def fail(self, reply, times=1, when=""):
        """Give ``reply`` to the next requests whose target or body holds ``when``."""
        self._faults.append([when, times, lambda seen: reply])

    def cut(self, at, times=1, when=""):
        """Close the connection after ``at`` bytes of the usual reply."""

        def cut_short(seen):
            usual = self.answer(seen)
            return Reply(usual.status, usual.body, usual.headers, cut_at=at)

        self._faults.append([when, times, cut_short])

    def paths(self):
        return [seen.path for seen in self.requests]

    def answer(self, seen):
        if seen.path not in self.files:
            return Reply(404)
        body = self.files[seen.path]
        if isinstance(body, Reply):
            return body
        if "range" not in seen.headers:
            return Reply(200, body)
        first, _, last = seen.headers["range"].removeprefix("bytes=").partition("-")
        return Reply(206, body[int(first) : int(last) + 1 if last else None])

    def _reply_to(self, seen):
        self.requests.append(seen)
        self.on_request(seen)
        for fault in self._faults:
            when, times, reply = fault
            if times > 0 and (when in seen.target or when.encode() in seen.body):
                fault[1] -= 1
                return reply(seen)
        return self.answer(seen)


def _ignore_departed_clients(_request, _address):
    if not isinstance(sys.exception(), ConnectionError):
        raise sys.exception()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        loopback = self.server.loopback
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = loopback._reply_to(Seen(self.command, self.path, headers, body, loopback.clock.now))
        content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response_only(reply.status)
        for name, values in {"Content-Length": len(content), **reply.headers}.items():
            for value in values if isinstance(values, list) else [values]:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content[: reply.cut_at])
        self.close_connection = reply.cut_at is not None

    do_POST = do_GET
