"""The Wayback Machine: each URL's newest capture at or before a cutoff.

Replay redirects to the nearest capture in either direction, so the listing only proposes a time.
What admits a page is Memento-Datetime, on every archived hop and on the page itself.
"""

import re
from collections.abc import Collection, Iterator
from datetime import datetime
from functools import partial
from urllib.parse import urlencode

from snapshot.captures import Basis, Capture, Skip
from snapshot.cases import Case
from snapshot.errors import InputError, ServiceError
from snapshot.extract import Unreadable, extract
from snapshot.fetch import listings
from snapshot.fetch.client import Client
from snapshot.fetch.errors import Busy
from snapshot.fetch.intake import Parcel
from snapshot.fetch.listings import Listed
from snapshot.fetch.responses import Request, Response
from snapshot.fetch.service import Service, http_date, retry_after
from snapshot.fetch.settings import WaybackSettings
from snapshot.fetch.steps import Found
from snapshot.fetch.targets import Target, load_targets, targets_for
from snapshot.fetch.wire import MAX_REDIRECTS
from snapshot.limits import MAX_PAGE_BYTES
from snapshot.sources import warc_http
from snapshot.times import iso

_HOST = "https://web.archive.org"
_REPLAY = re.compile(r"https://[^/]+/web/([0-9]{14})(?:[a-z]{2}_)?/(.+)")
_ROWS_PER_URL = 25
_ROWS_PER_PAGE = 5000
_CAPTURES_TRIED = 5
_REST_AFTER_429 = 60


def _is_blocked(response: Response) -> bool:
    return response.status == 403 and b"AdministrativeAccessControlException" in response.body


class _Wayback(Service):
    def check(self, response: Response) -> None:
        # With Memento-Datetime even a 429 is the site's own, archived for good.
        if "memento-datetime" in response.headers or _is_blocked(response):
            return
        if response.status == 429:
            wait = retry_after(response)
            raise Busy(self.describe(response), _REST_AFTER_429 if wait is None else wait)
        super().check(response)


WAYBACK = _Wayback("wayback", "The Wayback Machine", ("web.archive.org",), {"cdx": 0.4, "": 8})


class WaybackFetcher:
    patience = 3

    def __init__(
        self, client: Client, settings: WaybackSettings, case_ids: Collection[str]
    ) -> None:
        self._client = client
        self._settings = settings
        self._targets = load_targets(settings, case_ids)
        if not self._targets:
            raise InputError("Wayback cannot search. Give it URLs, a file of URLs or prefixes.")

    def start(self, case: Case) -> Found:
        return [partial(self._look_up, target, case) for target in targets_for(case, self._targets)]

    def _look_up(self, target: Target, case: Case) -> Found:
        bounds = listings.time_bounds(case, self._settings)
        try:
            rows = listings.within(self._listed(target, bounds), bounds)
        except Unreadable as refusal:
            return [_skip(refusal.reason, target.url, case)]
        if not (pages := listings.by_page(filter(_is_worth_replaying, rows))):
            return [_skip("no_copy_by_cutoff", target.url, case)]
        taken = pages[: self._settings.max_pages]
        return [
            *listings.note_if_capped(target, len(pages), self._settings),
            *(partial(self._newest, captures[:_CAPTURES_TRIED], case) for captures in taken),
        ]

    def _listed(self, target: Target, bounds: dict[str, str]) -> Iterator[Listed]:
        # No filter, which would hide revisits, and no collapse, which keeps the oldest row.
        query = {"url": target.url, **bounds, "output": "json", "limit": str(-_ROWS_PER_URL)}
        if target.is_prefix:
            query |= {"matchType": "prefix", "limit": str(_ROWS_PER_PAGE), "showResumeKey": "true"}
        resume_keys = set()
        while True:
            request = Request(
                f"{_HOST}/cdx/search/cdx?{urlencode(query)}",
                lane="cdx",
                stale_before=listings.instant(bounds["to"]),
                leads_to=self._settings.max_pages if target.is_prefix else 1,
            )
            rows, resume_key = self._client.get(request, _read_listing)
            yield from rows
            if resume_key is None or resume_key in resume_keys:
                return
            resume_keys.add(resume_key)
            query["resumeKey"] = resume_key

    def _newest(self, captures: list[Listed], case: Case) -> Found:
        """The first of a page's captures that plays back from before the cutoff."""
        reasons = []
        for listed in captures:
            try:
                return [self._replay(listed, case.cutoff)]
            except Unreadable as refusal:
                reasons.append(refusal.reason)
        return [_skip(reasons[0], captures[0].url, case)]

    def _replay(self, listed: Listed, cutoff: datetime) -> Parcel:
        timestamp, original = listed.timestamp, listed.url
        for _ in range(MAX_REDIRECTS):
            # id_ asks for the bytes as they were, with no toolbar or rewritten links.
            request = Request(f"{_HOST}/web/{timestamp}id_/{original}", max_bytes=MAX_PAGE_BYTES)
            response = self._client.hop(request)
            served = http_date(response.headers.get("memento-datetime", ""))
            if served is not None and served > cutoff:
                raise Unreadable("after_cutoff")
            if not response.is_redirect:
                return _parcel(response, original, served, listed.url)
            if served is None and "memento-datetime" in response.headers:
                raise Unreadable("no_capture_time")
            timestamp, original = self._next_hop(request, response)
            if timestamp > listings.stamp(cutoff):
                raise Unreadable("after_cutoff")
        raise Unreadable("redirect_loop")

    def _next_hop(self, request: Request, response: Response) -> tuple[str, str]:
        try:
            target = _REPLAY.fullmatch(self._client.wire.redirect_target(request.url, response))
        except ServiceError:
            target = None
        if target is None:
            raise Unreadable("redirect_out_of_archive")
        return target[1], target[2]


def _skip(reason: str, url: str, case: Case) -> Skip:
    return Skip(reason, f"wayback {url} as of {iso(case.cutoff)}")


def _read_listing(response: Response) -> tuple[list[Listed], str | None]:
    if _is_blocked(response):
        raise Unreadable("blocked_by_archive")
    table = response.json() if response.status == 200 and response.body.strip() else []
    resume_key = None
    if len(table) >= 2 and table[-2] == []:
        table, resume_key = table[:-2], str(table[-1][0])
    rows = [dict(zip(table[0], map(str, row), strict=True)) for row in table[1:] if row]
    return [Listed(row["original"], row["timestamp"], row) for row in rows], resume_key


def _is_worth_replaying(row: Listed) -> bool:
    is_error = row.fields.get("statuscode", "").startswith(("4", "5"))
    return not is_error and listings.may_be_a_page(row.fields.get("mimetype", ""))


def _parcel(response: Response, url: str, served: datetime | None, asked: str) -> Parcel:
    if served is None:  # the archive's own page, whatever its status
        raise Unreadable("blocked_by_archive" if _is_blocked(response) else "not_archived")
    if response.status not in (200, 203):
        raise Unreadable("http_error")
    name = f"wayback {url} at {iso(served)}"
    return Parcel(name, partial(_unpack, response, url, served, asked, name))


def _unpack(
    response: Response, url: str, served: datetime, asked: str, name: str
) -> list[Capture | Skip]:
    try:
        # Bodies arrive gzipped without saying so; this looks at the bytes.
        body = warc_http.decoded_body(warc_http.Response(200, {}, response.body))
        page = extract(body, response.headers.get("content-type"), url)
    except Unreadable as refusal:
        return [Skip(refusal.reason, name)]
    provenance = response.provenance(requested_url=asked, provider_id=listings.stamp(served))
    return [
        Capture(
            url=url,
            text=page.text,
            title=page.title,
            known_by=served,
            basis=Basis.ARCHIVE,
            source="wayback",
            published_at=page.published_at,
            surroundings=page.surroundings,
            page_dates=page.page_dates,
            provenance=provenance,
        )
    ]
