"""The report on loopback, with one route that records decisions."""

import secrets
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from audit.review.decisions import Decision, parse_decision
from audit.review.session import begin_review, decide, review_page
from snapshot.errors import InputError, SnapshotError
from snapshot.files import parse_json
from snapshot.limits import MIB

HOST = "127.0.0.1"
MAX_BODY_BYTES = MIB
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class ReviewServer(ThreadingHTTPServer):
    """Reading needs the token too: the report holds answers, and an agent may share the machine."""

    def __init__(self, folder: Path, port: int = 0) -> None:
        begin_review(folder)
        try:
            super().__init__((HOST, port), _Handler)
        except OSError as error:
            raise InputError(
                f"Cannot listen on port {port}: {error.strerror}. Leave out --port for a free one."
            ) from None
        self.folder = folder
        self.token = secrets.token_urlsafe(24)
        self.url = f"http://{HOST}:{self.server_port}/?token={self.token}"


class _Refusal(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 30

    def do_GET(self) -> None:
        self._answer()

    def do_POST(self) -> None:
        self._answer()

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged, since their addresses hold the token."""

    def _answer(self) -> None:
        try:
            self._send(HTTPStatus.OK, self._route(), "text/html")
        except ConnectionError:
            pass  # the tab was closed
        except _Refusal as refusal:
            self._send(refusal.status, str(refusal))
        except (SnapshotError, OSError) as error:
            self._send(HTTPStatus.CONFLICT, str(error))

    def _route(self) -> str:
        # A page whose own name resolves to loopback still sends that name as the Host.
        host = self.headers.get("Host", "")
        if host not in {f"{name}:{self.server.server_port}" for name in (HOST, "localhost")}:
            raise _Refusal(HTTPStatus.FORBIDDEN, "Open the address that `audit review` printed.")
        address = urlsplit(self.path)
        if (self.command, address.path) == ("GET", "/"):
            self._require_token(parse_qs(address.query).get("token", [""])[0])
            return review_page(self.server.folder)
        if (self.command, address.path) == ("POST", "/decisions"):
            self._require_token(self.headers.get("X-Review-Token", ""))
            if self.headers.get("Origin", f"http://{host}") != f"http://{host}":
                raise _Refusal(HTTPStatus.FORBIDDEN, "Only the review page may post decisions.")
            return decide(self.server.folder, self._decisions())
        raise _Refusal(HTTPStatus.NOT_FOUND, "There is nothing at this address.")

    def _require_token(self, token: str) -> None:
        if not secrets.compare_digest(token.encode(), self.server.token.encode()):
            raise _Refusal(
                HTTPStatus.FORBIDDEN, "Open the whole address that `audit review` printed."
            )

    def _decisions(self) -> list[Decision]:
        try:
            length = int(self.headers.get("Content-Length", "0"))
            if not 0 <= length <= MAX_BODY_BYTES:
                raise _Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "Post at most 1 MiB at once.")
            body = parse_json(self.rfile.read(length))
            return [parse_decision(one) for one in (body if isinstance(body, list) else [body])]
        except ValueError as error:
            raise _Refusal(HTTPStatus.BAD_REQUEST, f"Cannot read the decisions: {error}") from None

    def _send(self, status: HTTPStatus, text: str, media_type: str = "text/plain") -> None:
        body = text.encode(errors="replace")
        self.send_response(status)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        for name, value in HEADERS.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
