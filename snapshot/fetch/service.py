"""What the client must know about a service, and how the user wants it reached."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path

import httpx

from snapshot.errors import InputError, ServiceError
from snapshot.fetch.errors import Busy
from snapshot.fetch.pacing import Budget, Clock
from snapshot.fetch.responses import Response

_EXCERPT_CHARS = 200


@dataclass(frozen=True)
class Service:
    """A service's hosts, its rate limits and the meaning of its statuses."""

    name: str  # as in ``Capture.source``
    title: str  # as in messages
    hosts: tuple[str, ...]
    rates: Mapping[str, float]  # requests a second, by lane
    paid: bool = False

    def check(self, response: Response) -> None:
        """Raise unless the response is an answer worth saving. "Not found" is one."""
        if response.status != 404:
            self.check_status(response)

    def check_status(self, response: Response) -> None:
        if response.status == 429 or response.status >= 500:
            raise Busy(self.describe(response), retry_after(response))
        if response.status >= 400:
            raise ServiceError(self.describe(response))

    def cost(self, response: Response) -> float:
        """What the service says that a response cost, in dollars."""
        return 0.0

    def describe(self, response: Response) -> str:
        said = " ".join(response.body[:_EXCERPT_CHARS].decode(errors="replace").split())
        answer = f"{self.title} answered {response.status} to {response.url}"
        return f"{answer} ({said})." if said and not said.startswith("<") else f"{answer}."


@dataclass(frozen=True)
class Access:
    """How to reach a service.

    ``base_url`` stands in for all of its hosts. ``responses`` is the folder that keeps what it
    answers; without one nothing is kept. ``rate`` replaces its limits, in requests a second, but
    can only lower them at the service's own address.
    """

    base_url: str | None = None
    responses: Path | None = None
    budget: Budget = field(default_factory=Budget)
    timeout: float = 60.0
    retries: int = 4
    rate: float | None = None
    dry_run: bool = False
    clock: Clock = field(default_factory=Clock)

    def __post_init__(self) -> None:
        if self.base_url is not None:
            object.__setattr__(self, "base_url", _checked_base_url(self.base_url))

    @property
    def may_send(self) -> bool:
        """Whether a request can go out at all. If not, no key or contact is needed."""
        return not self.dry_run and self.budget.total != 0


def _checked_base_url(text: str) -> str:
    try:
        url = httpx.URL(text.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query:
        # Not quoted: a password or a query may hold a key.
        raise InputError(
            "Write the base URL as http://HOST:PORT or https://HOST/PATH, "
            "without a password or a query."
        )
    return str(url).rstrip("/")


def http_date(text: str) -> datetime | None:
    """An HTTP date as an instant, or None.

    >>> http_date("Wed, 01 Jul 2026 20:00:00 GMT").isoformat()
    '2026-07-01T20:00:00+00:00'
    """
    try:
        moment = parsedate_to_datetime(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def retry_after(response: Response) -> float | None:
    """The pause that a response asks for, given in seconds or as a date."""
    text = response.headers.get("retry-after", "").strip()
    if text.replace(".", "", 1).isdecimal():
        return float(text)
    if until := http_date(text):
        # The server's own clock, so that a wrong one here does not shorten the pause.
        now = http_date(response.headers.get("date", "")) or response.retrieved_at
        return max(0.0, (until - now).total_seconds())
    return None
