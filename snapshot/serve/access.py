"""Who may ask over HTTP, and as which attempt."""

import ipaddress
import socket
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from snapshot.errors import InputError
from snapshot.serve.keys import Grant, Keyring, claim_in


class Refused(Exception):
    """A request that reaches no tool. ``tag`` is from Exa's list."""

    def __init__(self, status: int, tag: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.tag = tag
        self.message = message


@dataclass(frozen=True)
class Door:
    """``keyless`` is what a local client gets without a key; None turns such a client away."""

    keyring: Keyring
    keyless: Grant | None = None

    def admit(self, headers: Mapping[str, str]) -> Grant:
        key = _key_in(headers)
        if grant := self.keyring.check(key):
            return grant
        # exa-py always sends some key. But an agent with one of ours for another case has come
        # to the wrong server, whose pages may hold its answer.
        claimed = claim_in(key)
        if self.keyless is None or (claimed and claimed.case_id != self.keyless.case_id):
            raise Refused(401, "INVALID_API_KEY", "Send a key that was issued for this server.")
        _require_local(headers)
        return self.keyless


def _key_in(headers: Mapping[str, str]) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return (headers.get("x-api-key") or (token if scheme.lower() == "bearer" else "")).strip()


def _require_local(headers: Mapping[str, str]) -> None:
    """Keep out web pages, which a browser on this machine would let reach loopback."""
    if not _names_loopback(f"//{headers.get('host', '')}"):
        raise Refused(421, "INVALID_REQUEST", "Address this server as localhost, or send a key.")
    if "origin" in headers and not _names_loopback(headers["origin"]):
        raise Refused(403, "INVALID_REQUEST", "A web page needs a key to use this server.")


def _names_loopback(url: str) -> bool:
    try:
        return is_loopback(urlsplit(url).hostname or "")
    except ValueError:
        return False


def is_loopback(host: str) -> bool:
    """Names are not looked up, since what they resolve to can change.

    >>> [is_loopback(host) for host in ("localhost", "::1", "127.0.0.1.example", "0.0.0.0", "")]
    [True, True, False, False, False]
    """
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            "Check --host, or choose another --port; 0 picks a free one."
        ) from error
    # Connections inherit this. Without it each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
