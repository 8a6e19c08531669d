"""Stand-ins for the Wayback Machine and Common Crawl, written from their documented behaviour."""

import gzip
import io
import json
import re
from dataclasses import dataclass, field
from email.utils import format_datetime

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from snapshot.fetch.listings import instant
from snapshot.times import iso
from tests.fetch.loopback import Loopback, Reply


def page(text, title="A page", aside=""):
    filler = "The paragraph goes on for long enough to be taken for the article itself. " * 4
    return (
        f"<html><head><title>{title}</title></head><body><nav>{aside}</nav>"
        f"<article><p>{text}</p><p>{filler}</p></article></body></html>"
    ).encode()


def warc_record(url, timestamp, body, headers=()):
    """One gzipped response record."""
    out = io.BytesIO()
    writer = WARCWriter(out, gzip=True)
    http = StatusAndHeaders("200 OK", [("Content-Type", "text/html"), *headers], "HTTP/1.1")
    dated = {"WARC-Date": iso(instant(timestamp))}
    writer.write_record(
        writer.create_warc_record(
            url, "response", io.BytesIO(body), len(body), warc_headers_dict=dated, http_headers=http
        )
    )
    return out.getvalue()


def _key(url):
    return re.sub(r"^(https?://)?(www\.)?", "", url).rstrip("/")


@dataclass
class Memento:
    url: str
    timestamp: str
    body: bytes = b""
    status: int = 200
    mimetype: str = "text/html"
    listed_status: str | None = None
    listed: bool = True
    playable: bool = True
    headers: dict = field(default_factory=dict)


class WaybackMock(Loopback):
    """Like the real one, it replays the nearest capture in either direction."""

    def __init__(self):
        super().__init__()
        self.mementos = []
        self.rows_per_page = 1000
        self.ignores_to = False

    def add(self, url, timestamp, body=b"", **fields):
        self.mementos.append(Memento(url, timestamp, body, **fields))

    def replays(self):
        return [seen.target for seen in self.requests if seen.path.startswith("/web/")]

    def answer(self, seen):
        if seen.path == "/cdx/search/cdx":
            return Reply(200, self._listing(seen.query))
        timestamp, url = re.fullmatch(r"/web/(\d{14})id_/(.+)", seen.target).groups()
        playable = [m for m in self.mementos if _key(m.url) == _key(url) and m.playable]
        if not playable:
            return Reply(404)
        nearest = min(playable, key=lambda m: abs(instant(m.timestamp) - instant(timestamp)))
        if nearest.timestamp != timestamp:
            return Reply(302, headers={"Location": f"/web/{nearest.timestamp}id_/{nearest.url}"})
        served = format_datetime(instant(timestamp), usegmt=True)
        headers = {"Content-Type": "text/html", "Memento-Datetime": served, **nearest.headers}
        return Reply(nearest.status, nearest.body, {k: v for k, v in headers.items() if v})

    def _listing(self, query):
        wanted, limit = _key(query["url"]), int(query["limit"])
        last = "9" if self.ignores_to else query["to"].ljust(14, "9")
        matches = str.startswith if query.get("matchType") == "prefix" else str.__eq__
        rows = sorted(
            [_key(m.url), m.timestamp, m.url, m.mimetype, m.listed_status or str(m.status)]
            for m in self.mementos
            if m.listed and matches(_key(m.url), wanted) and m.timestamp <= last
        )
        if limit < 0:
            rows = rows[limit:]
        else:
            start = int(query.get("resumeKey", "row 0").removeprefix("row "))
            end = start + min(limit, self.rows_per_page)
            rows = rows[start:end] + ([[], [f"row {end}"]] if end < len(rows) else [])
        return (
            [["urlkey", "timestamp", "original", "mimetype", "statuscode"], *rows] if rows else []
        )


class CommonCrawlMock(Loopback):
    """Both hosts. ``index_host`` is the address that the list of crawls gives for each index."""

    def __init__(self):
        super().__init__()
        self.crawls = {}
        self.rows_per_page = 1000
        self.index_host = None

    def add(self, crawl, url, timestamp, body=b"", *, record=None, status="200"):
        """Index a page. ``record`` replaces the WARC record that would be made of it."""
        record = record or warc_record(url, timestamp, body)
        name = f"crawl-data/{crawl}/segments/1/warc/part.warc.gz"
        before = self.files.get(f"/{name}", b"")
        self.files[f"/{name}"] = before + record
        place = {"filename": name, "offset": str(len(before)), "length": str(len(record))}
        row = {"url": url, "timestamp": timestamp, "mime": "text/html", "status": status, **place}
        self.crawls.setdefault(crawl, []).append(row)

    def add_news(self, started, *records):
        folder = f"crawl-data/CC-NEWS/{started[:4]}/{started[4:6]}"
        name = f"{folder}/CC-NEWS-{started}-00001.warc.gz"
        self.files[f"/{name}"] = b"".join(records)
        listing = f"/{folder}/warc.paths.gz"
        self.files[listing] = self.files.get(listing, b"") + gzip.compress(f"{name}\n".encode())

    def news_files_read(self):
        return [found[1] for p in self.paths() if (found := re.search(r"CC-NEWS-(\d{14})", p))]

    def answer(self, seen):
        if seen.path == "/collinfo.json":
            host = self.index_host or self.url
            return Reply(200, [{"id": c, "cdx-api": f"{host}/{c}-index"} for c in self.crawls])
        if seen.path.endswith("-index"):
            return self._index(self.crawls[seen.path[1:].removesuffix("-index")], seen.query)
        return super().answer(seen)

    def _index(self, rows, query):
        matches = str.startswith if query["url"].endswith("*") else str.__eq__
        rows = [row for row in rows if matches(_key(row["url"]), _key(query["url"].rstrip("*")))]
        size = self.rows_per_page
        pages = [rows[start : start + size] for start in range(0, len(rows), size)]
        if "showNumPages" in query:
            return Reply(200, {"pages": len(pages)})
        if pages and int(query["page"]) >= len(pages):
            return Reply(400, {"message": "Page is past the end"})
        rows = pages[int(query["page"])] if pages else []
        lines = [json.dumps(row) for row in rows if row["timestamp"] <= query["to"]]
        return Reply(200, "\n".join(lines).encode()) if lines else Reply(404, {"message": "None"})
