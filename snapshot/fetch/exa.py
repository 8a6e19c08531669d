"""Exa Snapshot as a provider.

exa-py composes each request, body and headers. It cannot also send them: it reports a failure
without its status or Retry-After, carries the key across redirects, and parses a reply before
anyone can save it.
"""

import json
import os
from typing import Any, Literal, NoReturn, Self

from exa_py import Exa

from snapshot.captures import Capture, Skip
from snapshot.cases import Case
from snapshot.errors import InputError, ServiceError
from snapshot.fetch.client import Client
from snapshot.fetch.errors import Stopped
from snapshot.fetch.exa_reply import Asked, read_reply, rejects_the_url, stated_cost
from snapshot.fetch.pacing import charging
from snapshot.fetch.responses import Request, Response
from snapshot.fetch.service import Access, Service
from snapshot.times import iso

Mode = Literal["snapshot", "live", "date-filter"]

_ADDRESS = "https://api.exa.ai"
_REMEDIES = {
    401: "Check EXA_API_KEY.",
    402: "Add credit or raise the key's budget, then run again.",
    403: "Check that the plan includes Snapshot; a trial allows 100 requests of 10 results.",
}


class _Exa(Service):
    def check(self, response: Response) -> None:
        if remedy := _REMEDIES.get(response.status):
            raise Stopped(f"{self.describe(response)} {remedy}")
        if rejects_the_url(response):
            return
        if response.status == 400:
            raise ServiceError(f"{self.describe(response)} Snapshot reaches back five months.")
        self.check_status(response)

    def cost(self, response: Response) -> float:
        return stated_cost(response) or 0.0


EXA = _Exa("exa", "Exa", ("api.exa.ai",), {"": 8}, paid=True)


class _Composed(Exception):
    def __init__(self, endpoint: str, body: dict[str, Any]) -> None:
        self.endpoint = endpoint
        self.body = body


class _Composer(Exa):
    def request(self, endpoint: str, data: Any = None, *args: Any, **kwargs: Any) -> NoReturn:
        raise _Composed(endpoint, data)


def api_key(given: str | None = None) -> str:
    """The key to use: the one given, or EXA_API_KEY."""
    key = (given or os.environ.get("EXA_API_KEY", "")).strip()
    if not key:
        raise InputError("Exa needs a key. Set EXA_API_KEY.")
    if not (key.isascii() and key.isprintable()):
        raise InputError("EXA_API_KEY holds a line break or another character that no key has.")
    return key


class ExaProvider:
    """Exa's /search and /contents as of a case's cutoff.

    The modes ``live`` and ``date-filter`` exist to measure how much those set-ups leak. Their
    pages have basis ``none``, so no view ever serves them.
    """

    def __init__(self, access: Access, *, key: str | None = None, mode: Mode = "snapshot") -> None:
        key = api_key(key) if access.may_send else ""
        self.mode = mode
        self.client = Client(EXA, access, secret=key)
        # Given explicitly, since EXA_BASE_URL may well point at `snapshot serve`.
        self._sdk = _Composer(api_key=key, base_url=_ADDRESS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.client.close()

    def search(self, query: str, case: Case, limit: int = 10) -> list[Capture | Skip]:
        options: dict[str, Any] = {"contents": self._contents(case)}
        if self.mode == "date-filter":
            options["end_published_date"] = iso(case.cutoff)
        try:
            self._sdk.search(query, type="auto", num_results=limit, **options)
        except _Composed as composed:
            return self._ask(composed, Asked(case.cutoff, self.mode, query=query), case, limit)
        raise AssertionError("exa-py composed no request")

    def read(self, url: str, case: Case) -> list[Capture | Skip]:
        try:
            # One URL a request, which is all that a trial allows.
            self._sdk.get_contents([url], **self._contents(case))
        except _Composed as composed:
            return self._ask(composed, Asked(case.cutoff, self.mode, url=url), case, 1)
        raise AssertionError("exa-py composed no request")

    def _contents(self, case: Case) -> dict[str, Any]:
        # Without text=True the SDK asks for no text, or cuts it at 10,000 characters.
        if self.mode == "snapshot":
            return {"text": True, "snapshot_as_of": iso(case.cutoff)}
        return {"text": True}

    def _ask(
        self, composed: _Composed, asked: Asked, case: Case, limit: int
    ) -> list[Capture | Skip]:
        body, cutoff = composed.body, iso(case.cutoff)
        if self.mode == "snapshot" and body.get("contents", body).get("snapshotAsOf") != cutoff:
            raise Stopped("This version of exa-py leaves the cutoff out. Install exa-py 2.30.")
        request = Request(
            _ADDRESS + composed.endpoint,
            json.dumps(body).encode(),
            self._sdk.headers,
            meaning=json.dumps([self.mode, cutoff, asked.query, asked.url, limit]),
        )
        with charging(case.case_id):
            return self.client.get(request, lambda response: read_reply(response, asked))
