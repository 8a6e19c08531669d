"""Saved responses of Exa's ``/search`` and ``/contents``, alone or beside their requests."""

from collections.abc import Iterator
from pathlib import Path

from audit.inputs.attempt import Attempt
from audit.inputs.records import read_flat, unreadable
from audit.inputs.values import Record, as_record, first_text

NAME = "exa"
_SIGNS = ("requestId", "resolvedSearchType", "costDollars", "searchTime", "statuses", "request_id")
_TAKEN_AS_SHOWN = "A saved response does not say what the model was sent, so all of it counts."


def matches(record: Record) -> bool:
    response = _response(record)
    hits = response.get("results")
    return isinstance(hits, list) and (
        any(sign in response for sign in _SIGNS) or any("url" in as_record(hit) for hit in hits)
    )


def _response(record: Record) -> Record:
    return as_record(record.get("response")) or record


def read(path: Path) -> Iterator[Attempt]:
    """One attempt for the file, or for each case that its records name."""
    attempt = Attempt(path, NAME)
    attempts: dict[str, Attempt] = {}
    for place, value in read_flat(path):
        if not isinstance(value, dict):
            unreadable(attempt, place, value)
            continue
        case_id = first_text(value, "case_id") or attempt.part
        attempt = attempts.setdefault(case_id, Attempt(path, NAME) if attempts else attempt)
        attempt.part = case_id
        _add_response(attempt, value, place)
    yield from attempts.values() or [attempt]


def _add_response(attempt: Attempt, record: Record, place: str) -> None:
    response = _response(record)
    attempt.describe(record)
    attempt.notes.add(_TAKEN_AS_SHOWN)
    if not (matches(record) or {"error", "tag"} <= response.keys()):
        attempt.unknown(place, "", record)
        return
    query = first_text(as_record(record.get("request")) or record, "query")
    call = attempt.call("", "exa_contents" if "statuses" in response else "exa_search")
    call.arguments = {"query": query}
    for key in ("results", "context", "output", "answer", "error"):
        attempt.result(call, response.get(key))
    attempt.sweep(place, record, but=("request", "query", "autopromptString", "metadata"))
