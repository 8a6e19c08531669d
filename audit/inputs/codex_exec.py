"""The events that ``codex exec --json`` prints."""

from collections.abc import Iterator
from pathlib import Path

from audit.inputs.attempt import Attempt
from audit.inputs.codex_events import add_event
from audit.inputs.records import read_flat, unreadable
from audit.inputs.values import Record, as_record, as_text, first_text

NAME = "codex-exec"
_STARTS = ("thread.started", "session.created")
_ITEM_EVENTS = ("item.started", "item.updated", "item.completed")
_BOOKKEEPING = ("turn.started", "turn.completed", "turn.failed", "error")


def matches(record: Record) -> bool:
    return record.get("type") in (*_STARTS, *_ITEM_EVENTS) or (
        "id" in record and "type" in as_record(record.get("msg"))
    )


def read(path: Path) -> Iterator[Attempt]:
    """One attempt for each thread, since runs are often appended to one file."""
    attempt = Attempt(path, NAME)
    attempts: dict[str, Attempt] = {}
    for place, record in read_flat(path):
        if not isinstance(record, dict):
            unreadable(attempt, place, record)
            continue
        if record.get("type") in _STARTS:
            thread = first_text(record, "thread_id", "session_id")
            attempt = attempts.setdefault(thread, Attempt(path, NAME) if attempts else attempt)
            attempt.part = thread
        else:
            _add_record(attempt, record, place)
        attempt.describe(record)
    yield from attempts.values() or [attempt]


def _add_record(attempt: Attempt, record: Record, place: str) -> None:
    kind = as_text(record.get("type"))
    if kind in _ITEM_EVENTS and "item" in record:
        add_event(attempt, record["item"], place, finished=kind == "item.completed")
    elif "msg" in record:
        add_event(attempt, record["msg"], place)
    elif not kind and "prompt" in record:
        attempt.prompt(record["prompt"])
    elif not (kind in _BOOKKEEPING or (not kind and "workdir" in record)):
        attempt.unknown(place, kind, record)
