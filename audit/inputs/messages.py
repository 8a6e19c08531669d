"""Messages of OpenAI Chat, Anthropic and Inspect, and the typed items of OpenAI Responses.

Codex rollouts and Claude Code files store these same shapes inside their own records.
"""

from audit.inputs.attempt import Attempt, Channel, tool_name
from audit.inputs.blocks import TEXT_BLOCKS
from audit.inputs.values import (
    Record,
    as_list,
    as_record,
    as_text,
    content_strings,
    decoded,
    fields,
    first_text,
)

NO_SEARCH_TEXT = (
    "The provider ran this search, and the log does not hold the pages' text. With OpenAI "
    'Responses, ask for include: ["web_search_call.action.sources", "web_search_call.results"].'
)
_ONLY_RESPONSES = (
    "The log holds this call but not its result, which is part of the next request. "
    "Save the requests as well as the responses."
)
_THOUGHTS = ("thinking", "reasoning", "reasoning_content", "summary", "refusal")
_THOUGHT_TYPES = ("thinking", "redacted_thinking", "reasoning", "refusal")
_COMPACTIONS = ("compaction", "compaction_summary", "context_compaction")
_BOOKKEEPING = ("mcp_approval_request", "mcp_approval_response", "ghost_snapshot")
_TOOL_LISTS = ("mcp_list_tools", "tool_search_output", "additional_tools")
_NOT_MESSAGES = ("_call", "_output", "_tools")
_ARGUMENT_KEYS = ("arguments", "input", "action", "queries", "code", "operation")
_LINK_KEYS = (
    "url",
    "title",
    "domain",
    "page_age",
    "encrypted_content",
    "sources",
    "query",
    "queries",
)
_RESULT_KEYS = ("output", "results", "outputs", "result", "content", "tools")


def add_item(attempt: Attempt, item: object, place: str) -> None:
    """Record one message or one Responses item."""
    record = as_record(item)
    if isinstance(item, str):
        attempt.prompt(item)
    elif "role" in record and not as_text(record.get("type")).endswith(_NOT_MESSAGES):
        _add_message(attempt, record, place)
    elif not _add_typed(attempt, record):
        attempt.unknown(place, as_text(record.get("type")), item)
    if record.get("type") not in _BOOKKEEPING:
        attempt.sweep(place, record, but=("metadata",))


def add_tools(attempt: Attempt, tools: object) -> None:
    """The model reads its tools' descriptions as it reads a prompt."""
    texts = (as_text(text) for key, text in fields(tools) if key.endswith("description"))
    attempt.prompt("\n\n".join(texts), "tool description")


def _add_message(attempt: Attempt, message: Record, place: str) -> None:
    role = as_text(message["role"])
    if role in ("tool", "function"):
        tool = first_text(message, "function", "name")
        call = attempt.call_for(first_text(message, "tool_call_id", "call_id"), tool)
        error = as_record(message.get("error")).get("message")
        attempt.result(call, message.get("content"), failed=bool(error))
        attempt.result(call, error)
    elif role in ("assistant", "model"):
        _add_reply(attempt, message, place)
    else:
        label = "system prompt" if role in ("system", "developer") else "prompt"
        for block in as_list(message.get("content")):
            if not _add_typed(attempt, as_record(block)):
                attempt.prompt(block, label)
    if "content" not in message:
        known = (*_THOUGHTS, "tool_calls", "function_call", "function", "name", "error")
        attempt.unknown(place, "", {key: message[key] for key in message if key not in known})


def _add_reply(attempt: Attempt, message: Record, place: str) -> None:
    _add_thoughts(attempt, message)
    _add_citations(attempt, message)
    for block in as_list(message.get("content")):
        record = as_record(block)
        kind = as_text(record.get("type"))
        if kind in TEXT_BLOCKS or not kind:
            _add_citations(attempt, record)
            attempt.say(block)
        elif not _add_typed(attempt, record):
            attempt.unknown(place, kind, block)
    for entry in map(as_record, as_list(message.get("tool_calls"))):
        # In Inspect `function` is the name; in OpenAI's format it holds name and arguments.
        body = as_record(entry.get("function") or entry.get("custom")) or entry
        tool = first_text(body, "name", "function")
        attempt.call(entry.get("id"), tool, _first(body, _ARGUMENT_KEYS)).remedy = _ONLY_RESPONSES
    if legacy := as_record(message.get("function_call")):
        attempt.call("", first_text(legacy, "name"), legacy.get("arguments"))


def _add_thoughts(attempt: Attempt, record: Record) -> None:
    if not record.get("redacted"):
        for key in _THOUGHTS:
            attempt.say(record.get(key), "reasoning")
    else:
        attempt.say(record.get("summary"), "reasoning")


def _add_citations(attempt: Attempt, record: Record) -> None:
    """A cited title or passage came from a page that the model was shown."""
    for entry in map(as_record, as_list(record.get("annotations") or record.get("citations"))):
        cited = as_record(entry.get("url_citation")) or entry
        page = {
            "url": first_text(cited, "url", "source"),
            "title": first_text(cited, "title", "document_title"),
            "text": first_text(cited, "cited_text", "content"),
        }
        if page["url"] and not attempt.calls:
            attempt.call("", "web_search").remedy = NO_SEARCH_TEXT
        if any(page.values()):
            attempt.add(Channel.TOOL, "citation", page)


def _add_typed(attempt: Attempt, item: Record) -> bool:
    """Record a block or an item by its type. False if the type is not known."""
    kind = as_text(item.get("type"))
    if kind in _THOUGHT_TYPES:
        _add_thoughts(attempt, item)
        attempt.say(item.get("content"), "reasoning")
    elif kind in _COMPACTIONS:
        attempt.say(item.get("content"), "summary")
    elif kind == "agent_message":
        # What is encrypted here was written by another agent of the run, whose own log is checked.
        texts = (as_text(text) for key, text in fields(item.get("content")) if key in ("", "text"))
        attempt.prompt("\n".join(texts), "agent's message")
    elif kind in _TOOL_LISTS:
        add_tools(attempt, item.get("tools"))
        if kind == "tool_search_output":
            attempt.result(attempt.call_for(item.get("call_id")), "")
    elif kind.endswith(("_call", "tool_use")):
        _add_call(attempt, kind, item)
    elif kind.endswith(("_call_output", "tool_result")):
        call = attempt.call_for(first_text(item, "call_id", "tool_use_id", "id"))
        # Anthropic's API leaves `content` out of an empty result.
        empty = "" if kind == "tool_result" and "content" not in item else None
        output = _first(item, _RESULT_KEYS)
        attempt.result(call, empty if output is None else output, failed=bool(item.get("is_error")))
    else:
        return kind in _BOOKKEEPING
    return True


def _add_call(attempt: Attempt, kind: str, item: Record) -> None:
    server = next((key for key in ("server_label", "server_name") if key in item), "namespace")
    if item.get("tool_type") == "mcp_call":
        server = "context"
    tool = tool_name(item, server, "name") or first_text(item, "tool_type")
    action = dict(as_record(item.get("action")))
    sources = action.pop("sources", None)
    arguments = action or _first(item, _ARGUMENT_KEYS)
    call = attempt.call(
        first_text(item, "call_id", "id"), tool or kind.removesuffix("_call"), arguments
    )
    result = _first(item, _RESULT_KEYS)
    attempt.beside(call, sources)
    attempt.beside(call, item.get("error"))
    if kind == "web_search_call" or item.get("tool_type") == "web_search":
        call.remedy = NO_SEARCH_TEXT
        if not has_page_text(result):
            attempt.beside(call, result)
            return
    elif kind in ("function_call", "custom_tool_call"):
        call.remedy = _ONLY_RESPONSES
    attempt.result(call, result, failed=bool(item.get("error")))


def has_page_text(results: object) -> bool:
    """Whether a hosted search's record holds what the model read, and not just links to it."""
    if results == []:
        return True
    hits = as_list(decoded(results))
    return bool(hits) and all(
        content_strings({key: hit[key] for key in hit if key not in _LINK_KEYS})
        if isinstance(hit, dict)
        else content_strings(hit)
        for hit in hits
    )


def _first(record: Record, keys: tuple[str, ...]) -> object:
    return next((record[key] for key in keys if record.get(key) is not None), None)
