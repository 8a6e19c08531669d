"""A stand-in for Exa, written from its documentation and not from recordings."""

from dataclasses import dataclass, field
from datetime import datetime

from tests.fetch.loopback import Loopback, Reply

KEY = "exa-key-5f0c2b7e9d41"
_NOT_WITH_SNAPSHOT = {"livecrawl", "livecrawlTimeout", "maxAgeHours", "subpages", "category"}


def exa_error(status, tag, **headers):
    body = {"requestId": "failed", "error": tag.replace("_", " ").capitalize(), "tag": tag}
    return Reply(status, body, {name.replace("_", "-"): value for name, value in headers.items()})


@dataclass
class Version:
    url: str
    text: str
    crawled: datetime
    fields: dict = field(default_factory=dict)


class ExaMock(Loopback):
    """Without a cutoff in the right place it answers with today's text, as Exa is assumed to.

    A search finds the pages that share a word with the query. Set ``tells_capture_time`` to
    send ``snapshotAt``, and ``extra`` to add fields to every reply.
    """

    def __init__(self):
        super().__init__()
        self.versions = []
        self.tells_capture_time = False
        self.extra = {}

    def add(self, url, text, crawled="2026-07-20T12:00:00Z", **fields):
        """Store a version of a page. ``fields`` go into its result: title, publishedDate, ..."""
        self.versions.append(Version(url, text, datetime.fromisoformat(crawled), fields))

    def answer(self, seen):
        if seen.headers.get("x-api-key") != KEY:
            return exa_error(401, "INVALID_API_KEY")
        body = seen.json
        options = body.get("contents", {}) if seen.path == "/search" else body
        if "snapshotAsOf" in options and _NOT_WITH_SNAPSHOT & {*options, *body}:
            return exa_error(400, "INVALID_REQUEST")
        pages = self._pages(options.get("snapshotAsOf"))
        reply = {"requestId": f"r{len(self.requests)}", "costDollars": {"total": 0.007}}
        if seen.path == "/search":
            found = self._search(pages, body)
        elif seen.path == "/contents":
            urls = body.get("urls") or body["ids"]
            found = [pages[url] for url in urls if url in pages]
            reply["statuses"] = [_status(url, url in pages) for url in urls]
        else:
            return exa_error(404, "NOT_FOUND")
        reply["results"] = [self._result(page, options.get("text")) for page in found]
        return Reply(200, reply | self.extra)

    def _pages(self, as_of):
        versions = sorted(self.versions, key=lambda version: version.crawled)
        return {
            v.url: v for v in versions if not as_of or v.crawled <= datetime.fromisoformat(as_of)
        }

    def _search(self, pages, body):
        words = set(body["query"].lower().split())
        latest = body.get("endPublishedDate", "9999")
        return [
            page
            for page in pages.values()
            if words & set(page.text.lower().split())
            and (page.fields.get("publishedDate") or "") <= latest
        ][: body.get("numResults", 10)]

    def _result(self, page, text):
        result = {"id": page.url, "url": page.url, "title": "", "author": None}
        if text:
            result["text"] = page.text[: None if text is True else text["maxCharacters"]]
        if self.tells_capture_time:
            result["snapshotAt"] = page.crawled.isoformat()
        return result | page.fields


def _status(url, found):
    if found:
        return {"id": url, "status": "success", "source": "cached"}
    error = {"tag": "CONTENT_NOT_CACHED", "httpStatusCode": 404}
    return {"id": url, "status": "error", "error": error}
