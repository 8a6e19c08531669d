"""``asof_search`` and ``asof_read``: what a model is told about them, and what they answer."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import AliasChoices, Field

from snapshot.search.paging import READ_BYTES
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


class _SearchArguments(Arguments):
    query: Query
    limit: Count | None = None


class _ReadArguments(Arguments):
    doc_id: Url = Field(validation_alias=AliasChoices("doc_id", "url", "source_url"))
    offset: int = Field(0, ge=0)


def _search(pages: Pages, arguments: Mapping[str, Any], rules: Rules) -> Reply:
    asked = _SearchArguments.model_validate(arguments)
    limit = min(asked.limit or rules.limit, MAX_RESULTS)
    found = pages.for_search(asked.query).search(asked.query, limit).to_json()
    room = max(READ_BYTES, rules.max_chars or 0)
    if len((whole := _text(found)).encode()) + len(", ") <= room:
        return Reply(whole, has_pages=bool(found["hits"]))
    room -= _size(found | {"hits": []})
    hits = []
    for hit in found["hits"]:
        if (size := _size(hit) + len(", ")) <= room:
            hits.append(hit)
            room -= size
    return Reply(_text(found | {"hits": hits}), has_pages=bool(hits))


def _read(pages: Pages, arguments: Mapping[str, Any], rules: Rules) -> Reply:
    asked = _ReadArguments.model_validate(arguments)
    page = pages.for_read(asked.doc_id).read(asked.doc_id, asked.offset, rules.max_chars)
    return Reply(_text(page.to_json()), has_pages=True)


def _text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _size(value: object) -> int:
    return len(_text(value).encode())


SEARCH = Tool("asof_search", _search)
READ = Tool("asof_read", _read)
TOOLS = {tool.name: tool for tool in (SEARCH, READ)}
UNKNOWN_TOOL = Reply(f"There is no such tool. Use {' or '.join(TOOLS)}.", Outcome.BAD_REQUEST)


class Definition(NamedTuple):
    name: str
    description: str
    schema: dict[str, Any]


def definitions() -> list[Definition]:
    """Both tools, with JSON schemas in the subset that every model provider accepts."""
    search = Definition(
        SEARCH.name,
        "Search news, filings and web pages. Returns JSON hits, each with a doc_id and a snippet. "
        "Pass a doc_id to asof_read for the whole page.",
        _schema(
            query=("string", "Keywords. Put a phrase in double quotes to match it exactly."),
            limit=("integer", "How many hits to return."),
        ),
    )
    read = Definition(
        READ.name,
        "Read a page. A long one comes in parts: while next_offset is not null, call again with "
        "it as the offset.",
        _schema(
            doc_id=("string", "The doc_id of a hit, or any URL."),
            offset=("integer", "The character to start from: a hit's offset, or a next_offset."),
        ),
    )
    return [search, read]


def _schema(**parameters: tuple[str, str]) -> dict[str, Any]:
    """Only the first parameter is required."""
    return {
        "type": "object",
        "properties": {
            name: {"type": kind, "description": description}
            for name, (kind, description) in parameters.items()
        },
        "required": list(parameters)[:1],
        "additionalProperties": False,
    }
