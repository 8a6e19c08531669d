"""Common Crawl's main crawls: look a URL up in their indexes, then read its one record."""

import io
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from itertools import count
from typing import NamedTuple
from urllib.parse import quote, urlencode

from snapshot.captures import Capture, Skip
from snapshot.cases import Case
from snapshot.errors import ServiceError
from snapshot.fetch import listings
from snapshot.fetch.client import Client
from snapshot.fetch.intake import Parcel, admit
from snapshot.fetch.listings import Listed
from snapshot.fetch.responses import Request, Response
from snapshot.fetch.service import Service
from snapshot.fetch.settings import CommonCrawlSettings
from snapshot.fetch.steps import Found
from snapshot.fetch.targets import Target, load_targets, targets_for
from snapshot.limits import MAX_PAGE_BYTES
from snapshot.sources.warc import read_warc
from snapshot.times import iso

DATA = "https://data.commoncrawl.org"
_INDEX = "https://index.commoncrawl.org"
_CRAWL_NAME = re.compile(r"CC-MAIN-([0-9]{4})(?:-([0-9]{2})$)?")
_CRAWL_SPAN = timedelta(weeks=5)  # how far a crawl's records may lie from the week in its name
_CRAWLS_SEARCHED = 6


class _CommonCrawl(Service):
    def check(self, response: Response) -> None:
        is_past_last_page = response.status == 400 and "&page=" in response.url
        if not is_past_last_page:
            super().check(response)


COMMON_CRAWL = _CommonCrawl(
    "commoncrawl",
    "Common Crawl",
    ("index.commoncrawl.org", "data.commoncrawl.org"),
    {"index": 1, "": 1.8},
)


class _Crawl(NamedTuple):
    week: date
    name: str
    index_url: str


class IndexFetcher:
    patience = 3

    def __init__(
        self, client: Client, settings: CommonCrawlSettings, case_ids: Collection[str]
    ) -> None:
        self._client = client
        self._settings = settings
        self._targets = load_targets(settings, case_ids)

    def start(self, case: Case) -> Found:
        if not (targets := targets_for(case, self._targets)):
            return []
        request = Request(
            f"{_INDEX}/collinfo.json",
            lane="index",
            stale_before=case.cutoff,
            leads_to=sum(2 * _CRAWLS_SEARCHED + self._records(target) for target in targets),
        )
        crawls = self._crawls_for(case, self._client.get(request, _read_crawls))
        return [partial(self._look_up, target, crawls, case) for target in targets]

    def _records(self, target: Target) -> int:
        return self._settings.max_pages if target.is_prefix else 1

    def _crawls_for(self, case: Case, crawls: list[_Crawl]) -> list[_Crawl]:
        """The crawls to search, newest first. One that spans the cutoff is filtered by record."""
        if named := set(self._settings.crawls):
            if unknown := named - {crawl.name for crawl in crawls}:
                raise ServiceError(f"There is no crawl {min(unknown)}. Names are CC-MAIN-YYYY-WW.")
            return [crawl for crawl in crawls if crawl.name in named]
        day = case.cutoff.date()
        begun = [crawl for crawl in crawls if crawl.week <= day + _CRAWL_SPAN]
        if days := self._settings.lookback_days:
            return [crawl for crawl in begun if crawl.week >= day - timedelta(days) - _CRAWL_SPAN]
        return begun[: sum(crawl.week > day for crawl in begun) + _CRAWLS_SEARCHED]

    def _look_up(self, target: Target, crawls: list[_Crawl], case: Case) -> Found:
        bounds = listings.time_bounds(case, self._settings)
        rows: list[Listed] = []
        for crawl in crawls:
            rows += filter(_is_page, listings.within(self._listed(crawl, target, bounds), bounds))
            if rows and not target.is_prefix:
                break  # crawls do not overlap, so the older ones hold nothing newer
        if not (pages := listings.by_page(rows)):
            return [Skip("no_copy_by_cutoff", f"commoncrawl {target.url} as of {iso(case.cutoff)}")]
        return [
            *listings.note_if_capped(target, len(pages), self._settings),
            *(partial(self._read, page[0], case) for page in pages[: self._settings.max_pages]),
        ]

    def _listed(self, crawl: _Crawl, target: Target, bounds: dict[str, str]) -> Iterator[Listed]:
        query = {"url": target.url + "*" * target.is_prefix, "output": "json", **bounds}
        url = f"{crawl.index_url}?{urlencode(query)}"
        first = Request(url, lane="index", leads_to=1 + self._records(target))
        previous = None
        for page in count():
            status, rows = self._client.get(replace(first, url=f"{url}&page={page}"), _read_rows)
            if status == 400 or (rows and rows == previous):
                return
            if not rows and not (target.is_prefix and page + 1 < self._page_count(first)):
                return  # under a prefix, the time bounds can empty a page that is not the last
            yield from rows
            previous = rows

    def _page_count(self, query: Request) -> int:
        return self._client.get(replace(query, url=f"{query.url}&showNumPages=true"), _read_count)

    def _read(self, row: Listed, case: Case) -> Found:
        offset, length = int(row.fields["offset"]), int(row.fields["length"])
        request = Request(
            f"{DATA}/{quote(row.fields['filename'])}",
            byte_range=(offset, offset + length - 1),
            max_bytes=MAX_PAGE_BYTES,
        )
        response = self._client.get(request, partial(_whole_range, length))
        where = f"{row.fields['filename']} at {offset}"
        if response.status == 404:
            return [Skip("listed_but_missing", where)]
        captures = partial(read_pages, response.body, where, "commoncrawl")
        unpack = partial(admit, captures, case.cutoff, response.provenance(provider_id=where))
        return [Parcel(f"{where} as of {iso(case.cutoff)}", unpack)]


def read_pages(records: bytes, where: str, source: str) -> Iterator[Capture | Skip]:
    for item in read_warc(io.BytesIO(records), where):
        yield replace(item, source=source) if isinstance(item, Capture) else item


def _read_crawls(response: Response) -> list[_Crawl]:
    if response.status == 404:
        raise ValueError("there is no list of crawls")
    crawls = []
    for entry in response.json():
        # Only the last part of the listed address is kept, so that no listing can pick the host.
        index = entry["cdx-api"].rstrip("/").rpartition("/")[2]
        name = entry.get("id") or index.removesuffix("-index")
        named = _CRAWL_NAME.match(name)
        year, week = (int(named[1]), int(named[2] or 1)) if named else (2008, 1)
        monday = date.fromisocalendar(year, 1, 1) + timedelta(weeks=week - 1)
        crawls.append(_Crawl(monday, name, f"{_INDEX}/{quote(index)}"))
    return sorted(crawls, reverse=True)


def _read_rows(response: Response) -> tuple[int, list[Listed]]:
    lines = response.body.splitlines() if response.status == 200 else []
    rows = [{k: str(v) for k, v in json.loads(line).items()} for line in lines if line.strip()]
    if not all(row["filename"] and int(row["offset"]) >= 0 < int(row["length"]) for row in rows):
        raise ValueError("a row does not say where its record is")
    return response.status, [Listed(row["url"], row["timestamp"], row) for row in rows]


def _read_count(response: Response) -> int:
    answer = response.json() if response.status == 200 and response.body.strip() else 0
    return int(answer["pages"] if isinstance(answer, dict) else answer)


def _is_page(row: Listed) -> bool:
    media_type = row.fields.get("mime", "")
    return row.fields.get("status") == "200" and listings.may_be_a_page(media_type)


def _whole_range(length: int, response: Response) -> Response:
    if response.status != 404 and len(response.body) != length:
        raise ValueError(f"{len(response.body):,} bytes came instead of {length:,}")
    return response
