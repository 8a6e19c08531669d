"""A corpus as GPT Researcher's only source."""

import asyncio
import json
from collections.abc import Sequence
from typing import Any

from snapshot.errors import InputError, ServiceError
from snapshot.serve import exa
from snapshot.serve.calls import Outcome, Tool
from snapshot.tools.toolkit import VIA, Tools

# GPT Researcher scrapes the live URL of any result whose text is no longer than this.
_SCRAPED_UP_TO_CHARS = 100
_TEXT = {"maxCharacters": 50_000}


def retriever(tools: Tools) -> type:
    """A class for ``researcher.retrievers`` whose every result brings its own text."""

    class SnapshotRetriever:
        def __init__(self, query: str, query_domains: Sequence[str] | None = None, **_: Any):
            self._request = {"query": query, "includeDomains": query_domains, "text": _TEXT}

        def search(self, max_results: int = 5) -> list[dict[str, str]]:
            results = _ask(tools, exa.SEARCH, self._request | {"numResults": max_results})
            return [
                {"href": page["url"], "title": page["title"], "body": page["text"]}
                for page in results
                if len(page["text"].strip()) > _SCRAPED_UP_TO_CHARS
            ]

    return SnapshotRetriever


def attach(researcher: Any, tools: Tools) -> None:
    """Replace a ``GPTResearcher``'s retrievers, and its scraper, which ``source_urls`` reach."""
    if researcher.report_type == "deep":
        raise InputError(
            "Deep research starts researchers of its own, which would search the live web. "
            "Choose another report_type."
        )
    if researcher.document_urls:
        raise InputError("document_urls are downloaded live. Pass them as source_urls.")

    async def browse_urls(urls: Sequence[str]) -> list[dict[str, Any]]:
        if not urls:
            return []
        request = {"urls": list(urls), "text": _TEXT}
        pages = [
            {"url": page["url"], "title": page["title"], "raw_content": page["text"]}
            for page in await asyncio.to_thread(_ask, tools, exa.CONTENTS, request)
        ]
        researcher.add_research_sources(pages)
        return pages

    researcher.retrievers = [retriever(tools)]
    researcher.scraper_manager.browse_urls = browse_urls


def _ask(tools: Tools, tool: Tool, request: dict[str, Any]) -> list[dict[str, str]]:
    reply = tools.session.call(tool, request, VIA)
    body = json.loads(reply.text)
    if reply.is_error and reply.outcome is not Outcome.OVER_BUDGET:
        raise ServiceError(body["error"])
    return list(body.get("results", ()))
