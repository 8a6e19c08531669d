"""What a worker does with one CC-NEWS file: stream it and keep the records that name a company.

Nothing is extracted here: names are matched in whatever stands between the tags.
"""

import gzip
import io
import re
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import IO, NamedTuple

from snapshot.captures import Skip
from snapshot.companies import CompanyIndex
from snapshot.errors import ServiceError
from snapshot.extract import Unreadable
from snapshot.extract.formats import decode
from snapshot.fetch.commoncrawl import COMMON_CRAWL, DATA
from snapshot.fetch.errors import Busy, Stopped
from snapshot.fetch.pacing import Budget
from snapshot.fetch.responses import Request
from snapshot.fetch.service import Access
from snapshot.fetch.stream import RemoteFile
from snapshot.fetch.wire import Wire
from snapshot.files import GZIP_MAGIC
from snapshot.limits import MIB
from snapshot.sources.warc_http import decoded_body, parse_response
from snapshot.sources.warc_records import Record, decompressed, read_records
from snapshot.times import latest_instant

# What is left unclosed runs to the end, which keeps the time linear. JSON-LD may hold the article.
_MARKUP = re.compile(
    r"""<(?: script\b (?! [^>]{0,200} ld\+json ) (?> [^<]++ | <(?!/script) )*+
           | style\b [^<]*+
           | [a-z/!] [^>]*+ >? )""",
    re.IGNORECASE | re.VERBOSE,
)


class Window(NamedTuple):
    first: datetime
    last: datetime


@dataclass(frozen=True)
class NewsFile:
    """A file to sift, with the span of time that each case wants from it."""

    path: str
    windows: Mapping[str, Window]
    allowance: int | None = None  # of requests, retries included

    def cases_at(self, moment: datetime) -> set[str]:
        return {name for name, (first, last) in self.windows.items() if first <= moment <= last}


@dataclass
class Sifted:
    """``kept`` is a gzipped WARC. With an ``error``, the file is still to be done."""

    kept: bytes = b""
    pages: int = 0
    unreadable: list[Skip] = field(default_factory=list)
    requests: int = 0
    error: str | None = None
    is_last: bool = False  # the service would refuse the other files too


def sift_remote(shared: tuple[Access, CompanyIndex], file: NewsFile) -> Sifted:
    access, companies = shared
    wire = Wire(COMMON_CRAWL, replace(access, budget=Budget(file.allowance)))

    def attempt() -> Sifted:
        try:
            with io.BufferedReader(RemoteFile(wire, Request(f"{DATA}/{file.path}")), MIB) as stream:
                if not stream.peek().startswith(GZIP_MAGIC):  # such as a maintenance page
                    raise ServiceError(f"What came for {file.path} is not a gzipped WARC.")
                sifted = sift(stream, file, companies)
        except Busy as error:  # already retried, from the byte where it broke off
            raise ServiceError(str(error)) from None
        if any(skip.reason == "truncated" for skip in sifted.unreadable):
            raise Busy(f"{file.path} ends in the middle of a record.")
        return sifted

    with closing(wire):
        try:
            return replace(wire.retrying(attempt), requests=wire.sent)
        except ServiceError as error:
            return Sifted(requests=wire.sent, error=str(error), is_last=isinstance(error, Stopped))


def sift(stream: IO[bytes], file: NewsFile, companies: CompanyIndex) -> Sifted:
    sifted, kept = Sifted(), []
    for record in read_records(decompressed(stream)):
        try:
            if _names_a_company(record, file, companies):
                kept.append(gzip.compress(_as_bytes(record), compresslevel=3, mtime=0))
            sifted.pages += 1
        except Unreadable as error:
            sifted.unreadable.append(Skip(error.reason, f"{file.path}, byte {record.offset}"))
    return replace(sifted, kept=b"".join(kept))


def _names_a_company(record: Record, file: NewsFile, companies: CompanyIndex) -> bool:
    if record.problem:
        raise Unreadable(record.problem)
    try:
        wanted = file.cases_at(latest_instant(record.headers.get("warc-date", ""), UTC))
    except ValueError:
        raise Unreadable("no_capture_time") from None
    if not wanted or record.headers.get("warc-type") != "response":
        return False
    response = parse_response(record.block)
    html = decode(decoded_body(response), response.headers.get("content-type", ""))
    return not wanted.isdisjoint(companies.named_in(_rough_text(html)))


def _rough_text(html: str) -> str:
    """
    >>> _rough_text("<script>Bolt()</script><p title=Bolt><b>Acme</b>\\n Widgets")
    'Acme Widgets'
    """
    return " ".join(_MARKUP.sub(" ", html).split())


def _as_bytes(record: Record) -> bytes:
    headers = "".join(f"{name}: {value}\r\n" for name, value in record.headers.items())
    return b"WARC/1.1\r\n%s\r\n%s\r\n\r\n" % (headers.encode(errors="replace"), record.block)
