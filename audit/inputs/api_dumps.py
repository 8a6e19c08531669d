"""Saved requests and responses of OpenAI Chat, OpenAI Responses and Anthropic Messages.

There is no standard file: it may hold one body, a bare list of messages, or a line for each.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from audit.inputs.attempt import Attempt, Channel, Gap
from audit.inputs.messages import NO_SEARCH_TEXT, add_item, add_tools
from audit.inputs.records import read_records, unreadable
from audit.inputs.values import Record, as_list, as_record, as_text, fields, first_text, strings

NAME = "api-messages"
_WRAPPERS = ("request", "body", "kwargs", "response")
_HISTORIES = ("messages", "input")
_BODY_KEYS = (*_WRAPPERS, *_HISTORIES, "output", "choices", "system", "instructions", "tools")
# Beside a history, these hold a grader's fields or the request's settings, never shown text.
_NEVER_SHOWN = frozenset(
    {"metadata", "target", "answer", "expected", "ideal", "label", "score", "scores", "grader"}
    | {"response_format", "text", "tool_choice", "stop", "stop_sequences", "headers", "error"}
    | {"task", "case", "company", "fiscal_period", "usage", "output_config", "output_text"}
    | {"ground_truth", "reference", "actual", "forecast", "prediction", "rationale", "reasoning"}
)


def matches(record: Record) -> bool:
    return any(
        body.get("object") == "response" or _is_item(body) or _history(body) or _reply(body)
        for body in _bodies(record)
    )


def _is_item(record: Record) -> bool:
    kind = as_text(record.get("type"))
    is_message = "role" in record and any(key in record for key in ("content", "tool_calls"))
    return is_message or kind.endswith(("_call", "_call_output")) or kind == "reasoning"


def _bodies(record: Record, depth: int = 0) -> Iterator[Record]:
    yield record
    for key in _WRAPPERS:
        if depth < 2 and isinstance(record.get(key), dict):
            yield from _bodies(record[key], depth + 1)


def _history(body: Record) -> list[Any]:
    for key in _HISTORIES:
        items = as_list(body.get(key))
        is_plain_prompt = key == "input" and isinstance(body.get(key), str) and "model" in body
        if is_plain_prompt or any(_is_item(as_record(item)) for item in items):
            return items
    return []


def _reply(body: Record) -> list[Any]:
    output = as_list(body.get("output"))
    if body.get("object") == "response" or any(_is_item(as_record(item)) for item in output):
        return output
    choices = map(as_record, as_list(body.get("choices")))
    return [choice["message"] for choice in choices if "message" in choice]


@dataclass
class _Conversation:
    attempt: Attempt
    history: list[int] = field(default_factory=list)  # the last request, as hashes of its items
    has_reply: bool = False  # to that request; if not, the same request again is a retry


class _File:
    """Sorts a file's records into conversations. Each request repeats its whole history."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.conversations = [_Conversation(Attempt(path, NAME, part="1"))]
        self.current = self.conversations[0]
        self.by_name: dict[tuple[str, ...], _Conversation] = {}
        self.by_opening: dict[int, _Conversation] = {}
        self.by_response: dict[str, _Conversation] = {}

    def add(self, value: object, place: str) -> None:
        if isinstance(value, list) and any(_is_body(as_record(item)) for item in value):
            for number, item in enumerate(value, 1):
                self.add(item, f"{place}, item {number}")
        elif isinstance(value, list) and any(isinstance(item, list) for item in value):
            for number, item in enumerate(value, 1):
                self._add_record({"messages": item}, f"{place}, item {number}", as_list(item))
        elif isinstance(value, list):
            self._add_record({"messages": value}, place, value)
        elif isinstance(value, dict):
            history = next(filter(None, map(_history, _bodies(value))), [])
            self._add_record(value, place, history)
        else:
            unreadable(self.current.attempt, place, value)

    def _add_record(self, record: Record, place: str, history: list[Any]) -> None:
        bodies = list(_bodies(record))
        self.current = self._conversation_of(bodies, history, place)
        attempt = self.current.attempt
        known = len(self.current.history)
        hashes = _hashes(history)
        # Only what is new is read, since items without ids would otherwise count again.
        fresh = history[known:] if hashes[:known] == self.current.history else history
        if history:
            self.current.history = hashes
            self.current.has_reply = as_record(history[-1]).get("role") == "assistant"
        for body in bodies:
            _describe(attempt, body)
        for item in fresh:
            add_item(attempt, item, place)
        for body in bodies:
            self.by_response[first_text(body, "id")] = self.current
            for item in [body] if _is_item(body) else _reply(body):
                self.current.has_reply = True
                add_item(attempt, item, place)
            if not _is_item(body):
                _add_extras(attempt, body, place, is_known=bool(history) or matches(record))

    def _conversation_of(
        self, bodies: list[Record], history: list[Any], place: str
    ) -> _Conversation:
        sources = [part for body in bodies for part in (body, as_record(body.get("metadata")))]
        name = tuple(
            next(filter(None, (first_text(source, key) for source in sources)), "")
            for key in ("case_id", "run_id", "attempt_id", "custom_id", "previous_response_id")
        )
        name, previous = name[:-1], name[-1]
        if previous and previous in self.by_response:
            return self.by_response[previous]
        opening = next((item for item in history if _is_prompt(item)), None)
        key = hash((name, *strings(opening)))
        if name[2] or name[3] or opening is None:
            found = self.by_name.get(name) if any(name) else self.current
            if found is None and not self.by_name and opening is None:
                found = self.current
        else:
            found = self.by_opening.get(key)
            found = found if found and _continues(found, history) else None
        conversation = found or self._begin()
        self.by_opening[key] = conversation
        if any(name):
            self.by_name[name] = conversation
            conversation.attempt.part = ":".join(filter(None, name))
            conversation.attempt.labels += name[2:]
        if previous and not conversation.attempt.calls:
            reason = "This request continues a response that is not in the file. Save every turn."
            conversation.attempt.gaps.append(Gap(place, reason, previous))
        return conversation

    def _begin(self) -> _Conversation:
        last = self.conversations[-1].attempt
        if last.calls or any(step.channel is not Channel.RETRIEVED for step in last.steps):
            part = str(len(self.conversations) + 1)
            self.conversations.append(_Conversation(Attempt(self.path, NAME, part=part)))
        return self.conversations[-1]


def _is_body(record: Record) -> bool:
    return not _is_item(record) and matches(record)


def _is_prompt(item: object) -> bool:
    if isinstance(item, str):
        return True
    is_result = any(key == "tool_use_id" for key, _ in fields(item))
    return as_record(item).get("role") == "user" and not is_result


def _hashes(history: list[Any]) -> list[int]:
    """Clients move their cache marks from turn to turn, so those are left out."""
    return [
        hash(tuple(value for key, value in fields(item) if key not in ("type", "ttl")))
        for item in history
    ]


def _continues(conversation: _Conversation, history: list[Any]) -> bool:
    """Whether a request goes on with a conversation, or starts the same question afresh."""
    known = conversation.history
    if _hashes(history[: len(known)]) == known:
        return len(history) > len(known) or not conversation.has_reply
    ids = (value for key, value in fields(history) if key.endswith(("call_id", "tool_use_id")))
    calls = map(conversation.attempt.find_call, ids)
    return any(call and not call.answered for call in calls)


def _describe(attempt: Attempt, body: Record) -> None:
    metadata = body.get("metadata")
    for source in (body, metadata, body.get("task"), body.get("case")):
        attempt.describe(source)
    attempt.labels += [*strings(metadata), first_text(body, "id")]
    for key in ("system", "instructions"):
        attempt.prompt(body.get(key), "system prompt")
    attempt.prompt(as_record(body.get("prompt")).get("variables"))
    add_tools(attempt, body.get("tools"))


def _add_extras(attempt: Attempt, body: Record, place: str, is_known: bool) -> None:
    """A pipeline may save its search results beside the messages, under any name."""
    if not is_known:
        attempt.unknown(place, as_text(body.get("type")), body)
        return
    if body.get("citations") and body.get("choices"):  # a search model, such as Perplexity's
        call = attempt.call("", "web_search")
        call.remedy = NO_SEARCH_TEXT
        attempt.beside(call, body.get("search_results") or body["citations"])
    extras = {
        key: value
        for key, value in body.items()
        if key not in _BODY_KEYS and key not in _NEVER_SHOWN and isinstance(value, list)
    }
    if any(key in ("url", "source_url") for key, _ in fields(extras)):
        attempt.add(Channel.RETRIEVED, place, extras)
    attempt.sweep(place, body, but=_NEVER_SHOWN.union(_BODY_KEYS))


def read(path: Path) -> Iterator[Attempt]:
    file = _File(path)
    for place, value in read_records(path):
        file.add(value, place)
    yield from (conversation.attempt for conversation in file.conversations)
