"""SEC EDGAR: tickers, lists of filings, the filings themselves and company facts."""

import os
import re
from dataclasses import replace
from datetime import date, datetime
from typing import Any, Self

from snapshot.cases import Case
from snapshot.errors import InputError, ServiceError
from snapshot.fetch.client import Client
from snapshot.fetch.errors import Stopped
from snapshot.fetch.responses import Request, Response
from snapshot.fetch.sec_listing import Company, Filing, read_company, read_filings
from snapshot.fetch.service import Access, Service

__all__ = ["SEC", "Filing", "SecClient", "contact_header"]

_WWW, _DATA = "https://www.sec.gov", "https://data.sec.gov"
_TYPICAL_FILINGS = 30  # of the default forms, in the default look-back


def _is_missing(response: Response) -> bool:
    return response.status == 404 or (response.status == 403 and b"AccessDenied" in response.body)


class _Sec(Service):
    def check(self, response: Response) -> None:
        if _is_missing(response):
            return
        if response.status in (403, 429):
            raise Stopped(
                f"{self.describe(response)} SEC has blocked this address, and retrying prolongs "
                "that. Check that the user agent gives a name and an email address, wait ten "
                "minutes, then run again."
            )
        self.check_status(response)


SEC = _Sec("sec", "SEC", ("www.sec.gov", "data.sec.gov", "sec.gov"), {"": 8})


def contact_header(user_agent: str | None) -> dict[str, str]:
    """The header that tells SEC who is asking: the contact given, or SEC_USER_AGENT."""
    contact = " ".join((user_agent or os.environ.get("SEC_USER_AGENT", "")).split())
    if not contact:
        raise InputError(
            "SEC requires your contact. Pass --user-agent 'Name you@example.com', "
            "or set SEC_USER_AGENT."
        )
    if not (contact.isascii() and contact.isprintable()):
        raise InputError("The SEC contact is sent as an HTTP header. Write it in plain ASCII.")
    return {"user-agent": contact}


class SecClient:
    """EDGAR's endpoints. A file that SEC does not have is None.

    Lists change as companies file, so a saved one from before ``complete_to`` is asked for again.
    """

    def __init__(self, access: Access, *, user_agent: str | None = None) -> None:
        self._headers = contact_header(user_agent) if access.may_send else {}
        self.client = Client(SEC, access)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.client.close()

    def cik_for(self, case: Case) -> int:
        """The case's own CIK, or else the one that holds its ticker today."""
        if case.cik is not None:
            return case.cik
        request = self._request(f"{_WWW}/files/company_tickers.json", case.cutoff)
        ciks = self.client.get(replace(request, leads_to=1 + _TYPICAL_FILINGS), _ciks_by_ticker)
        if cik := ciks.get(_sec_ticker(case.ticker)):
            return cik
        raise ServiceError(
            f"SEC's list of today's tickers lacks '{case.ticker}'. Give the case a cik."
        )

    def names(self, cik: int) -> list[str]:
        """The company's name today, then its former ones."""
        return self._company(cik, None).names

    def filings(
        self,
        cik: int,
        since: date = date.min,
        until: date = date.max,
        *,
        complete_to: datetime | None = None,
    ) -> list[Filing]:
        """Every form filed from ``since`` to ``until``, newest first, across the list's pages."""
        company = self._company(cik, complete_to)
        filings = company.recent
        for page in company.older_pages:
            if page.may_overlap(since, until):
                # Rows move between pages as the list grows, so a page must be as new as the list.
                request = self._request(f"{_DATA}/submissions/{page.name}", company.listed_at)
                filings += self.client.get(request, lambda r: list(read_filings(cik, _json(r))))
        wanted = {f.accession: f for f in filings if since <= f.filing_date <= until}
        return sorted(wanted.values(), key=lambda f: (f.accepted_latest, f.accession), reverse=True)

    def header(self, filing: Filing) -> bytes | None:
        """Bytes that hold the filing's header: its small header page, or else the submission."""
        page = self._file(f"{filing.folder}/{filing.accession}-index-headers.html")
        return page.body if page else self.submission(filing)

    def submission(self, filing: Filing) -> bytes | None:
        response = self.submission_response(filing)
        return response.body if response else None

    def submission_response(self, filing: Filing) -> Response | None:
        return self._file(filing.url)

    def company_facts(
        self, cik: int, *, complete_to: datetime | None = None
    ) -> dict[str, Any] | None:
        request = self._request(f"{_DATA}/api/xbrl/companyfacts/CIK{cik:010}.json", complete_to)
        return self.client.get(request, lambda r: None if _is_missing(r) else dict(r.json()))

    def _company(self, cik: int, complete_to: datetime | None) -> Company:
        request = self._request(f"{_DATA}/submissions/CIK{cik:010}.json", complete_to)
        request = replace(request, leads_to=_TYPICAL_FILINGS)
        return self.client.get(request, lambda r: read_company(cik, _json(r), r.retrieved_at))

    def _file(self, url: str) -> Response | None:
        return self.client.get(self._request(url), _filing_or_none)

    def _request(self, url: str, complete_to: datetime | None = None) -> Request:
        return Request(url, headers=self._headers, stale_before=complete_to)


def _sec_ticker(ticker: str) -> str:
    """
    >>> _sec_ticker("brk.b"), _sec_ticker("NYSE: BF/B")
    ('BRK-B', 'BF-B')
    """
    return re.sub("[./ ]", "-", ticker.rpartition(":")[2].strip().upper())


def _json(response: Response) -> Any:
    if _is_missing(response):
        raise ServiceError(f"SEC has nothing at {response.url}. Check the case's cik.")
    return response.json()


def _filing_or_none(response: Response) -> Response | None:
    if _is_missing(response):
        return None
    if not any(tag in response.body for tag in (b"SEC-HEADER", b"SEC-DOCUMENT", b"<SUBMISSION>")):
        raise ValueError("it has no filing header")  # such as a maintenance page sent with 200
    return response


def _ciks_by_ticker(response: Response) -> dict[str, int]:
    return {row["ticker"]: int(row["cik_str"]) for row in _json(response).values()}
