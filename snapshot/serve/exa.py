"""Exa's /search and /contents, answered from an attempt's pages."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from snapshot.errors import InputError, NotAvailable
from snapshot.limits import MAX_QUERY_CHARS
from snapshot.search.results import ReadResult
from snapshot.search.snippets import SNIPPET_CHARS, snippet
from snapshot.search.view import View
from snapshot.serve.calls import (
    MAX_RESULTS,
    Arguments,
    Count,
    Outcome,
    Pages,
    Query,
    Reply,
    Rules,
    Tool,
    Url,
)
from snapshot.urls import domain_range

MAX_REPLY_CHARS = 5_000_000  # of page text, shared evenly among the results
MAX_DOMAINS = 1_200

# The same for every reply: a real id could carry a clock or count other agents' calls.
_REQUEST_ID = "snapshot"
_MAX_PASSAGE_CHARS = 10_000
_NOT_CACHED = {"tag": "CONTENT_NOT_CACHED", "httpStatusCode": 404}
_ERRORS = {
    Outcome.BAD_REQUEST: (400, "INVALID_REQUEST_BODY"),
    Outcome.OVER_BUDGET: (402, "API_KEY_BUDGET_EXCEEDED"),
    Outcome.FAILED: (500, "INTERNAL_ERROR"),
}


def _instant(text: object) -> datetime | None:
    """As Exa reads a time: a bare day is its first instant, and no zone means UTC."""
    if text == "":
        return None
    try:
        moment = datetime.fromisoformat(str(text))
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise ValueError("it is not an ISO 8601 date or time") from None


def _domain(text: str) -> str:
    try:
        domain_range(text)
    except InputError:
        raise ValueError("write a domain like sec.gov") from None
    return text


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _switch(value: object) -> object:
    return {} if value is True else None if value is False else value


_Instant = Annotated[datetime | None, BeforeValidator(_instant)]
_Domain = Annotated[str, AfterValidator(_domain)]
_Domains = Annotated[list[_Domain], BeforeValidator(_listed), Field(max_length=MAX_DOMAINS)]


class _Body(Arguments):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True)


class _Part(_Body):
    max_characters: Count | None = None
    query: str = Field(default="", max_length=MAX_QUERY_CHARS)


class _Contents(_Body):
    text: Annotated[_Part | None, BeforeValidator(_switch)] = None
    highlights: Annotated[_Part | None, BeforeValidator(_switch)] = None
    summary: Annotated[_Part | None, BeforeValidator(_switch)] = None
    snapshot_as_of: _Instant = None
    crawled_before_date: _Instant = None  # the old name of snapshotAsOf


class _Request(_Contents):
    """Exa puts content options at the top on one route and in ``contents`` on the other."""

    contents: Annotated[_Contents | None, BeforeValidator(_switch)] = None

    @property
    def wanted(self) -> _Contents:
        return self.contents or self

    def narrow(self, view: View) -> View:
        """A time in either place counts, and ``narrowed`` never widens."""
        for options in (self, self.wanted):
            for as_of in filter(None, (options.snapshot_as_of, options.crawled_before_date)):
                view = view.narrowed(as_of)
        return view


class _SearchRequest(_Request):
    query: Query
    num_results: Count | None = None
    include_domains: _Domains = Field([])
    exclude_domains: _Domains = Field([])
    start_published_date: _Instant = None
    end_published_date: _Instant = None


class _ContentsRequest(_Request):
    urls: Annotated[list[Url], BeforeValidator(_listed)] = Field(
        validation_alias=AliasChoices("urls", "ids"), min_length=1, max_length=MAX_RESULTS
    )


def _search(pages: Pages, arguments: Mapping[str, Any], rules: Rules) -> Reply:
    asked = _SearchRequest.model_validate(arguments)
    limit = min(asked.num_results or rules.limit, MAX_RESULTS)
    view = asked.narrow(pages.for_search(asked.query))
    found = view.best_pages(
        asked.query,
        limit,
        include_domains=asked.include_domains,
        exclude_domains=asked.exclude_domains,
        published_after=asked.start_published_date,
        published_before=asked.end_published_date,
    )
    results = []
    for page, score in found:
        parts = _parts(asked.wanted, page.text[: MAX_REPLY_CHARS // len(found)], asked.query)
        results.append(_heading(page.doc_id, page) | {"score": score} | parts)
    return _reply(results)


def _contents(pages: Pages, arguments: Mapping[str, Any], _rules: Rules) -> Reply:
    asked = _ContentsRequest.model_validate(arguments)
    wanted = asked.wanted
    if not wanted.model_fields_set & {"text", "highlights", "summary"}:
        wanted = _Contents(text=_Part())
    results = []
    statuses: list[dict[str, Any]] = []
    room = MAX_REPLY_CHARS // len(asked.urls)
    for url in dict.fromkeys(asked.urls):
        try:
            page = asked.narrow(pages.for_read(url)).read(url, max_chars=room)
        except NotAvailable:
            statuses.append({"id": url, "status": "error", "error": _NOT_CACHED})
        else:
            statuses.append({"id": url, "status": "success", "source": "cached"})
            results.append(_heading(url, page) | _parts(wanted, page.text))
    return _reply(results, statuses=statuses)


def _heading(asked_id: str, page: ReadResult) -> dict[str, Any]:
    heading = {"id": asked_id, "url": page.source_url, "title": page.title, "author": None}
    if published := page.published_at:
        heading["publishedDate"] = published if "T" in published else f"{published}T00:00:00.000Z"
    return heading


def _parts(wanted: _Contents, text: str, query: str = "") -> dict[str, Any]:
    """A highlight and a summary are both passages of the page. No model writes anything."""

    def passage(part: _Part) -> str:
        length = min(part.max_characters or SNIPPET_CHARS, _MAX_PASSAGE_CHARS)
        return snippet(text, part.query or query, length)

    parts: dict[str, Any] = {}
    if wanted.text:
        parts["text"] = text[: wanted.text.max_characters]
    if wanted.highlights:
        parts["highlights"] = [passage(wanted.highlights)]
    if wanted.summary:
        parts["summary"] = passage(wanted.summary)
    return parts


def _reply(results: list[dict[str, Any]], **more: object) -> Reply:
    body = {"requestId": _REQUEST_ID, "results": results, **more}
    return Reply(json.dumps(body), has_pages=bool(results))


def error_body(message: str, tag: str) -> str:
    return json.dumps({"requestId": _REQUEST_ID, "error": message, "tag": tag})


def http_status(reply: Reply) -> int:
    return _ERRORS[reply.outcome][0] if reply.is_error else 200


def _word_error(outcome: Outcome, message: str) -> str:
    return error_body(message, _ERRORS[outcome][1])


SEARCH = Tool("exa_search", _search, _word_error)
CONTENTS = Tool("exa_contents", _contents, _word_error)
