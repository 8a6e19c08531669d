"""Paid requests to a judge: saved, never repeated, and kept under a cap."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, TypeVar

from audit.judges.model import TooLong
from snapshot.fetch.client import Client
from snapshot.fetch.errors import OverBudget, Stopped
from snapshot.fetch.responses import Request, Response
from snapshot.fetch.service import Access, Service

T = TypeVar("T")

_REQUESTS_A_SECOND = 16
_BYTES_A_TOKEN = 3  # on the low side, so that the estimate errs high
_MAX_REPLY_BYTES = 4_000_000
_TOO_LONG = (b"max_tokens_exceeded", b"exceed_context_size", b"context_length_exceeded")


class _JudgeService(Service):
    def check(self, response: Response) -> None:
        if response.status in (401, 402, 403, 404):
            raise Stopped(self.describe(response))
        if response.status >= 400 and any(sign in response.body for sign in _TOO_LONG):
            raise TooLong(self.describe(response))
        self.check_status(response)


@dataclass
class Spending:
    """``price`` is in dollars for a million tokens. A saved answer is free."""

    price: float | None = None
    cap: float | None = None
    tokens: int = 0

    @property
    def dollars(self) -> float:
        return self.tokens * (self.price or 0) / 1e6

    def allow(self, tokens: int) -> None:
        if self.cap is not None and replace(self, tokens=self.tokens + tokens).dollars > self.cap:
            raise OverBudget(f"The judge's budget of ${self.cap:g} is used up.")


class Endpoint:
    def __init__(self, model: str, access: Access, key: str, spending: Spending) -> None:
        service = _JudgeService("replies", model, (), {"": _REQUESTS_A_SECOND}, paid=True)
        self.client = Client(service, access, secret=key)
        self.spending = spending
        self._headers = {"content-type": "application/json"}
        if key:
            self._headers["authorization"] = f"Bearer {key}"

    def post(self, path: str, body: Mapping[str, Any], parse: Callable[[Any], T]) -> T:
        """``parse`` raises ValueError on a reply that cannot be used, which is then not reused."""
        payload = json.dumps(body).encode()  # not sorted: a model answers in the schema's order
        # An alias moves from model to model, so its saved answers hold for one run only.
        moves = str(body["model"]).endswith("latest")
        request = Request(
            f"https://judge.invalid{path}",  # only the path counts: the base URL is always set
            payload,
            self._headers,
            max_bytes=_MAX_REPLY_BYTES,
            stale_before=datetime.now(UTC) if moves else None,
        )
        is_saved = self.client.recall(request) is not None
        estimate = 0 if is_saved else len(payload) // _BYTES_A_TOKEN
        if not is_saved:
            self.spending.allow(estimate)
            self.spending.tokens += estimate

        def read(response: Response) -> T:
            reply = response.json()
            if not is_saved and (billed := _billed_tokens(reply)):
                self.spending.tokens += billed - estimate
            return parse(reply)

        return self.client.get(request, read)


def _billed_tokens(reply: Any) -> int:
    usage = reply.get("usage") or {}
    names = ("input_tokens", "prompt_tokens", "completion_tokens")
    return sum(int(usage.get(name) or 0) for name in names)
