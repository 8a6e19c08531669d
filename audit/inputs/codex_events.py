"""Codex's events and thread items, which both its stream and its rollout files hold."""

import re

from audit.inputs.attempt import Attempt, Call, Channel, tool_name
from audit.inputs.messages import has_page_text
from audit.inputs.values import Record, as_list, as_record, as_text, first_text, strings

NO_SEARCH_TEXT = (
    "Codex does not log what its built-in web search returned. "
    "Rerun with that search switched off; `snapshot connect codex` prints the settings."
)
_WORDS = frozenset(
    {"agent_message", "assistant_message", "reasoning", "agent_reasoning", "plan", "todo_list"}
    | {"agent_reasoning_raw_content", "task_complete", "turn_complete", "plan_update"}
)
_WORD_KEYS = ("text", "message", "content", "last_agent_message", "summary_text", "raw_content")
_REPLY_KEYS = ("agents_states", "agent_statuses", "statuses", "status", "result")
# The model's own arguments, which its call already holds.
_REPEATED_KEYS = ("command", "parsed_cmd", "arguments", "action", "query", "prompt", "_meta")
# Progress, settings, the model's own edits, and copies of what another record holds.
_BOOKKEEPING = re.compile(
    r"(?:task|turn)_(?:started|aborted|diff)|token_count|file_change|patch_apply_\w+|\w+_delta"
    r"|error|warning|stream_error|background_event|deprecation_notice|session_configured"
    r"|context_compact\w+|thread_(?:rolled_back|name_updated|settings_applied)|mcp_startup_\w+"
    r"|agent_reasoning_section_break|\w+_approval_request|shutdown_complete|web_search_begin"
    r"|item_started|item_updated|collab_\w+_begin|undo_\w+"
)
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


def add_event(attempt: Attempt, event: object, place: str, *, finished: bool = True) -> None:
    """Record an event or an item. ``finished`` is false for an item that has only begun."""
    record = as_record(event)
    kind = _WORD_START.sub("_", first_text(record, "type", "item_type")).lower()
    if kind == "item_completed":
        add_event(attempt, record.get("item"), place)
        return
    if _BOOKKEEPING.fullmatch(kind):
        return
    if kind == "user_message":
        attempt.prompt(record.get("message") or record.get("content"))
    elif kind in _WORDS:
        for key in _WORD_KEYS:
            attempt.say(record.get(key), "reasoning" if "reasoning" in kind else "model")
        attempt.say("\n".join(strings(record.get("items"))))
    elif kind == "sub_agent_activity":
        attempt.spawned.update(filter(None, [first_text(record, "agent_thread_id")]))
    elif kind.startswith(("mcp_tool_call", "dynamic_tool_call")):
        _add_mcp_call(attempt, record)
    elif kind.startswith(("command_execution", "exec_command_")):
        _add_command(attempt, record, finished and not kind.endswith("_begin"))
    elif kind in ("web_search", "web_search_end"):
        _add_search(attempt, record)
    elif kind.startswith("collab_"):
        _add_collaboration(attempt, record, finished)
    else:
        attempt.unknown(place, kind, event)
    attempt.sweep(place, record, but=_REPEATED_KEYS)


def _call(attempt: Attempt, record: Record, tool: str, arguments: object) -> Call:
    call_id = first_text(record, "call_id", "id")
    known = attempt.find_call(call_id)
    if known and ("call_id" in record or attempt.threads):
        return known
    # A resumed thread numbers its items from zero again, so an item's id alone proves nothing.
    # A search is announced before its query is known.
    is_open = known and known.tool == tool and not known.answered
    if known and is_open and (tool == "web_search" or not strings(arguments)):
        return known
    return attempt.call(call_id, tool, arguments)


def _add_mcp_call(attempt: Attempt, record: Record) -> None:
    invocation = as_record(record.get("invocation")) or record
    tool = tool_name(invocation, "server", "tool")
    call = _call(attempt, record, tool, invocation.get("arguments"))
    result = record.get("result", record.get("content_items"))
    outcome = as_record(result)
    failed = record.get("status") == "failed" or "Err" in outcome
    attempt.result(call, outcome.get("Ok", outcome.get("Err", result)), failed=failed)
    attempt.beside(call, "\n".join(strings(record.get("error"))))


def _add_command(attempt: Attempt, record: Record, finished: bool) -> None:
    command = " ".join(strings(record.get("command")))
    call = _call(attempt, record, "shell", {"command": command})
    streams = [record[key] for key in ("stdout", "stderr") if isinstance(record.get(key), str)]
    output = record.get("aggregated_output")
    if not output and streams:
        output = "\n".join(streams)
    if finished:
        attempt.result(call, output)
    else:
        attempt.beside(call, output)


def _add_search(attempt: Attempt, record: Record) -> None:
    call = _call(attempt, record, "web_search", record.get("action") or record.get("query"))
    call.remedy = NO_SEARCH_TEXT
    if has_page_text(record.get("results")):
        attempt.result(call, record["results"])
    else:
        attempt.beside(call, record.get("results"))


def _add_collaboration(attempt: Attempt, record: Record, finished: bool) -> None:
    """A subagent was started or waited for. Its reply is the call's result."""
    threads = (record.get("new_thread_id"), *as_list(record.get("receiver_thread_ids")))
    attempt.spawned.update(filter(None, map(as_text, threads)))
    call = _call(attempt, record, first_text(record, "tool") or "subagent", record.get("prompt"))
    texts = strings([record.get(key) for key in _REPLY_KEYS])
    for text in texts:
        attempt.add(Channel.TOOL, call.tool, text, call)
    call.has_text |= bool(texts)
    call.answered |= finished
