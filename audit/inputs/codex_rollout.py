"""Codex's rollout files, which hold the model's own history and events that repeat it."""

from collections.abc import Iterator
from pathlib import Path

from audit.inputs.attempt import NO_RESULT, Attempt
from audit.inputs.codex_events import NO_SEARCH_TEXT, add_event
from audit.inputs.messages import add_item, add_tools
from audit.inputs.records import objects
from audit.inputs.values import (
    Record,
    as_list,
    as_record,
    as_text,
    content_strings,
    fields,
    first_text,
)

NAME = "codex-rollout"
_INSTRUCTIONS = (
    "base_instructions",
    "instructions",
    "user_instructions",
    "developer_instructions",
)
# Codex puts the model's summary of a compacted thread into a user message that starts so.
_SUMMARY_OPENING = "Another language model started to solve this problem"


def matches(record: Record) -> bool:
    kinds = ("session_meta", "response_item", "event_msg", "turn_context")
    return record.get("type") in kinds and "payload" in record


def read(path: Path) -> Iterator[Attempt]:
    attempt = Attempt(path, NAME)
    searches: list[tuple[str, Record]] = []
    for place, record in objects(attempt, path):
        kind, payload = as_text(record.get("type")), record.get("payload")
        if not isinstance(payload, dict):
            attempt.unknown(place, kind, record)
        elif kind == "response_item":
            add_item(attempt, payload, place)
        elif kind == "event_msg" and _is_search(payload):
            searches.append((place, payload))
        elif kind == "event_msg":
            add_event(attempt, payload, place)
        elif kind in ("session_meta", "turn_context"):
            _add_settings(attempt, kind, payload)
            attempt.sweep(place, payload)
        elif kind == "world_state":
            attempt.prompt("\n".join(content_strings(payload)), "context")
        elif kind == "compacted":
            _add_compaction(attempt, payload, place)
        else:
            attempt.unknown(place, kind, record)
    _pair_searches(attempt, searches)
    for call in attempt.calls:
        call.remedy = NO_SEARCH_TEXT if call.tool == "web_search" else NO_RESULT
    yield attempt


def _add_settings(attempt: Attempt, kind: str, payload: Record) -> None:
    if kind == "session_meta" and attempt.threads:
        attempt.is_fork = True  # the parent's record follows the thread's own
    elif kind == "session_meta":
        attempt.threads.add(first_text(payload, "id") or str(attempt.source))
        parents = (value for key, value in fields(payload) if key == "parent_thread_id")
        attempt.parent_thread = as_text(next(parents, ""))
    attempt.describe(payload)
    attempt.labels.append(first_text(payload, "cwd"))
    add_tools(attempt, payload.get("dynamic_tools"))
    settings = as_record(as_record(payload.get("collaboration_mode")).get("settings"))
    for source in (payload, settings):
        for key in _INSTRUCTIONS:
            text = source.get(key)
            attempt.prompt(as_record(text).get("text", text), "system prompt")


def _add_compaction(attempt: Attempt, payload: Record, place: str) -> None:
    summary = first_text(payload, "message")
    attempt.say(summary, "summary")
    for item in as_list(payload.get("replacement_history")):
        texts = [value for key, value in fields(item) if key == "text" and isinstance(value, str)]
        if any(text == summary or text.startswith(_SUMMARY_OPENING) for text in texts):
            attempt.say("\n".join(texts), "summary")
        else:
            add_item(attempt, item, place)


def _is_search(event: Record) -> bool:
    kind = first_text(as_record(event.get("item")) or event, "type").replace("_", "").lower()
    return kind in ("websearch", "websearchend") and event.get("type") != "item_started"


def _pair_searches(attempt: Attempt, events: list[tuple[str, Record]]) -> None:
    """A search's item often has no id, so its event is paired with it by order."""
    calls = [call for call in attempt.calls if call.tool == "web_search"]
    paired = calls if len(calls) == len(events) else []
    for index, (place, event) in enumerate(events):
        search = as_record(event.get("item")) or event
        call_id = first_text(search, "call_id", "id") or place
        if paired and not attempt.find_call(call_id):
            attempt.alias(call_id, paired[index])
        add_event(attempt, {**search, "call_id": call_id}, place)
