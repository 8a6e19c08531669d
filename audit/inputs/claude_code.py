"""Claude Code's session files and its ``stream-json`` output, which share their records."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from audit.inputs.attempt import Attempt, Call, Channel, Gap
from audit.inputs.messages import add_item, add_tools
from audit.inputs.records import objects, read_flat, unreadable
from audit.inputs.values import Record, as_list, as_record, as_text, content_strings, first_text
from snapshot.limits import MAX_PAGE_BYTES

SESSION = "claude-session"
STREAM = "claude-stream"
SPILL_FOLDER = "tool-results"

_BOOKKEEPING = frozenset(
    {"file-history-snapshot", "custom-title", "ai-title", "tag", "agent-name", "agent-color"}
    | {"agent-setting", "last-prompt", "permission-mode", "mode", "pr-link", "worktree-state"}
    | {"attribution-snapshot", "rate_limit_event", "stream_event", "tool_progress", "auth_status"}
    | {"tool_use_summary", "control_request", "control_response", "prompt_suggestion"}
    | {"api-request", "api-request-route", "call-started", "tools-used", "cost-state"}
)
_SYSTEM_BOOKKEEPING = frozenset(
    {"init", "stop_hook_summary", "turn_duration", "thinking_tokens", "compact_boundary"}
    | {"microcompact_boundary", "status", "api_error", "api_retry", "hook_started", "task_started"}
    | {"task_progress", "task_updated", "session_state_changed", "files_persisted"}
    | {"background_tasks_changed", "permission_denied"}
)
_SYSTEM_TEXT = ("hook_response", "hook_progress", "task_notification", "local_command")
_PROGRESS = ("hook_progress", "mcp_progress", "query_update", "search_results_received")
_READ_WITH_MESSAGE = ("message", "toolUseResult", "tool_use_result", "mcpMeta", "task_description")
_SPILL_PATH = re.compile(r"Full output saved to: ([^\n]{1,1000})")
_ONLY_RESULT = (
    "The file holds the final answer but not the tool calls. "
    "Run Claude Code with `--output-format stream-json --verbose`."
)


def matches_session(record: Record) -> bool:
    return "sessionId" in record and ("parentUuid" in record or "message" in record)


def matches_stream(record: Record) -> bool:
    kind = record.get("type")
    return (kind == "system" and record.get("subtype") == "init") or (
        "session_id" in record and kind in ("assistant", "user", "result")
    )


def read_session(path: Path) -> Iterator[Attempt]:
    attempt = Attempt(path, SESSION)
    on_sidechain: set[bool] = set()
    agents: set[str] = set()
    for place, record in objects(attempt, path):
        _add_record(attempt, record, place)
        if session := first_text(record, "sessionId"):
            attempt.threads.add(session)
        if record.get("type") in ("user", "assistant"):
            on_sidechain.add(record.get("isSidechain") is True)
        agents |= _agent_in(record) | _agent_in(record.get("data"))
        attempt.spawned |= _agent_in(record.get("toolUseResult"))
    # A subagent's file carries its parent's session id.
    if attempt.threads and (on_sidechain == {True} or path.parent.name == "subagents"):
        attempt.parent_thread, attempt.threads = min(attempt.threads), set()
    attempt.threads |= agents
    yield attempt


def _agent_in(value: object) -> set[str]:
    return {first_text(as_record(value), "agentId")} - {""}


def read_stream(path: Path) -> Iterator[Attempt]:
    """One attempt for each session, since runs are often appended to one file."""
    attempt = Attempt(path, STREAM)
    attempts: dict[str, Attempt] = {}
    with_messages: set[str] = set()
    for place, record in read_flat(path):
        if not isinstance(record, dict):
            unreadable(attempt, place, record)
            continue
        session = first_text(record, "session_id")
        if session in attempts:
            attempt = attempts[session]
        elif session and (not attempts or record.get("subtype") == "init"):
            attempt = attempts[session] = Attempt(path, STREAM) if attempts else attempt
            attempt.part = session
        if record.get("type") in ("system", "assistant", "user"):
            with_messages.add(attempt.part)
        _add_record(attempt, record, place)
    for attempt in attempts.values() or [attempt]:  # noqa: B020
        if attempt.part not in with_messages:
            attempt.gaps.append(Gap("result", _ONLY_RESULT))
        yield attempt


def _add_record(attempt: Attempt, record: Record, place: str) -> None:
    kind = as_text(record.get("type"))
    attempt.describe(record)
    if (folder := first_text(record, "cwd")) and folder not in attempt.labels[-1:]:
        attempt.labels.append(folder)
    if kind in ("user", "assistant") and isinstance(record.get("message"), dict):
        _add_message(attempt, record, place)
        attempt.sweep(place, record, but=_READ_WITH_MESSAGE)
    elif kind == "api-request-blob":  # a message as it was sent, where no other record holds it
        add_item(attempt, record.get("message"), place)
    elif kind == "api-request-shape":
        shape = as_record(record.get("shape"))
        attempt.prompt(shape.get("system"), "system prompt")
        add_tools(attempt, shape.get("tools"))
    elif kind == "progress":
        _add_progress(attempt, record, place)
    elif kind == "system":
        _add_system(attempt, record, place)
    elif kind in ("result", "summary"):
        attempt.say(record.get(kind))
        attempt.say(record.get("structured_output"))
    elif kind == "queue-operation":
        attempt.prompt(record.get("content"))
    elif kind == "attachment":
        for key in ("attachment", "rendered", "content"):
            attempt.prompt("\n".join(content_strings(record.get(key))), kind)
    elif kind not in _BOOKKEEPING:
        attempt.unknown(place, kind, record)


def _add_message(attempt: Attempt, record: Record, place: str) -> None:
    message = {"role": record["type"], **record["message"]}
    if record.get("isCompactSummary"):
        attempt.say(message.get("content"), "summary")
        return
    add_item(attempt, message, place)
    copy = record.get("toolUseResult", record.get("tool_use_result"))
    for block in map(as_record, as_list(message.get("content"))):
        if block.get("type") == "tool_result":
            call = attempt.call_for(block.get("tool_use_id"))
            _add_copy(attempt, call, copy)
            _add_spill(attempt, call, block, first_text(record, "sessionId", "session_id"))
            copy = None
    if copy is not None:
        attempt.add(Channel.RETRIEVED, place, copy)


def _add_copy(attempt: Attempt, call: Call, copy: object) -> None:
    """The structured copy of a result can hold more than the model was sent."""
    if isinstance(copy, dict):
        copy = {key: value for key, value in copy.items() if key not in ("prompt", "usage")}
    attempt.beside(call, copy, Channel.RETRIEVED if call.has_text else Channel.TOOL)


def _add_spill(attempt: Attempt, call: Call, block: Record, session: str) -> None:
    """Look beside the log for the rest of a large result. Only the logged file name is used."""
    text = "\n".join(content_strings(block.get("content")))
    if "<persisted-output>" not in text or not (named := _SPILL_PATH.search(text)):
        return
    log = attempt.source
    homes = [log.with_suffix(""), log.parent / PureWindowsPath(session).name, log.parent]
    if log.parent.name == "subagents":
        homes.append(log.parent.parent)
    for home in homes:
        spill = home / SPILL_FOLDER / PureWindowsPath(named[1].strip()).name
        if home.name != ".." and os.path.isfile(spill) and not spill.is_symlink():
            with spill.open(encoding="utf-8", errors="replace") as stream:
                attempt.beside(call, stream.read(MAX_PAGE_BYTES + 1), Channel.RETRIEVED)
            return
    attempt.notes.add(
        f"A large result is not in a {SPILL_FOLDER} folder beside its log. "
        "Its preview, which is what the model was shown, was checked."
    )


def _add_progress(attempt: Attempt, record: Record, place: str) -> None:
    data = as_record(record.get("data"))
    kind = as_text(data.get("type"))
    if isinstance(data.get("message"), dict):
        attempt.prompt(data.get("prompt"))
        for inner in (data["message"], *as_list(data.get("normalizedMessages"))):
            _add_record(attempt, as_record(inner), place)
    elif kind == "bash_progress":
        attempt.add(Channel.RETRIEVED, place, first_text(data, "fullOutput", "output"))
    elif kind not in (*_PROGRESS, "waiting_for_task"):
        attempt.unknown(place, kind or "progress", record)


def _add_system(attempt: Attempt, record: Record, place: str) -> None:
    kind = as_text(record.get("subtype"))
    if kind == "away_summary":
        attempt.say(record.get("content"), "summary")
    elif kind in _SYSTEM_TEXT or not kind:
        for key in ("content", "output", "stdout", "summary"):
            attempt.prompt(record.get(key), "system prompt")
        attempt.sweep(place, record)
    elif kind not in _SYSTEM_BOOKKEEPING:
        attempt.unknown(place, f"system/{kind}", record)
