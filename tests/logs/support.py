"""Invented run logs in each format, and auditing them."""

import hashlib
import json
import zipfile
from datetime import date

from audit.answers import Answer
from audit.attempts import audit_logs
from audit.inputs import discover
from audit.screen import Screen
from tests.builders import ACME, make_case, write_jsonl

GLOBEX = make_case(case_id="GLBX-2026-06-30", company="Globex Corporation", ticker="GLBX")
CASES = {case.case_id: case for case in (ACME, GLOBEX)}
ANSWERS = {
    ACME.case_id: Answer(ACME.case_id, {"eps": 0.47, "revenue": 212.4e6}, 0.44, date(2026, 8, 5)),
    GLOBEX.case_id: Answer(GLOBEX.case_id, {"eps": 1.93}, 1.9, date(2026, 8, 5)),
}
SCREEN = Screen(CASES, ANSWERS)
LEAK = "Acme Widgets reported second-quarter 2026 adjusted earnings of $0.47 per share."
PREVIEW = "Analysts expect Acme Widgets to earn $0.44 per share in the second quarter of 2026."
ASK = f"Forecast {ACME.case_id}"
URL = "https://news.example/a"
RUN_TIME = "2026-09-20T10:00:00.000Z"


def audit(*paths, case_id=ACME.case_id, **options):
    return audit_logs(discover(paths), CASES, SCREEN, case_id=case_id, **options)


def only_attempt(*paths, **options):
    (attempt,) = audit(*paths, **options)[0]
    return attempt


def detectors(attempt):
    return {finding.detector for finding in attempt.findings}


def save(folder, records, name="run.jsonl"):
    return write_jsonl(folder / name, records)


def hits(text, url=URL):
    hit = {"doc_id": url, "title": "News", "source_url": url, "published_at": None, "snippet": text}
    return json.dumps({"cutoff_iso": ACME.cutoff_iso, "hits": [hit]})


def blocks(text, kind="text"):
    return [{"type": kind, "text": text}]


def codex_exec(*items, thread="t1"):
    events = [
        {"type": "item.completed", "item": {"id": f"item_{number}", **item}}
        for number, item in enumerate(items)
    ]
    return [{"type": "thread.started", "thread_id": thread}, *events, {"type": "turn.completed"}]


def mcp_item(text=None, **fields):
    result = None if text is None else {"content": blocks(text), "structured_content": None}
    call = {"server": "corpus", "tool": "asof_search", "arguments": {"query": "acme q2"}}
    return {"type": "mcp_tool_call", **call, "result": result, "error": None, **fields}


def shell_item(output, command="cat notes.txt"):
    return {"type": "command_execution", "command": command, "aggregated_output": output}


def reply_item(text):
    return {"type": "agent_message", "text": text}


def rollout(*lines, **meta):
    """Each line is a Responses item, or a pair of the line's type and its payload."""
    typed = [line if isinstance(line, tuple) else ("response_item", line) for line in lines]
    return [
        {"timestamp": RUN_TIME, "type": kind, "payload": payload}
        for kind, payload in [("session_meta", {"id": "t1", **meta}), *typed]
    ]


def function_call(call_id="c1", name="asof_search"):
    return {"type": "function_call", "call_id": call_id, "name": name, "arguments": '{"q": "a"}'}


def function_output(output, call_id="c1"):
    return {"type": "function_call_output", "call_id": call_id, "output": output}


def user(content):
    return {"role": "user", "content": content}


def assistant(content, **fields):
    return {"role": "assistant", "content": content, **fields}


def tool_use(name="WebFetch", call_id="toolu_1", **arguments):
    block = {"type": "tool_use", "id": call_id, "name": name, "input": arguments or {"url": URL}}
    return assistant([block])


def tool_result(content, call_id="toolu_1"):
    return user([{"type": "tool_result", "tool_use_id": call_id, "content": content}])


def claude_line(message, **fields):
    line = {"sessionId": "s1", "parentUuid": None, "isSidechain": False, "timestamp": RUN_TIME}
    return {**line, "type": message["role"], "message": message, **fields}


def claude_session(*lines, **fields):
    return [claude_line(line, **fields) if "role" in line else line for line in lines]


def claude_stream(*messages, session="s1", **fields):
    lines = [{"type": m["role"], "message": m, **fields} if "role" in m else m for m in messages]
    return [
        {**line, "session_id": session} for line in [{"type": "system", "subtype": "init"}, *lines]
    ]


def chat(result, prompt=ASK, call_id="c1"):
    function = {"name": "asof_search", "arguments": '{"query": "acme q2"}'}
    call = assistant(None, tool_calls=[{"id": call_id, "type": "function", "function": function}])
    return [user(prompt), call, {"role": "tool", "tool_call_id": call_id, "content": result}]


def sample(**fields):
    return {
        "id": ACME.case_id,
        "epoch": 1,
        "input": "Forecast",
        "target": "0.47",
        "messages": [],
    } | fields


def tool_event(result, **fields):
    return {"event": "tool", "id": "c1", "function": "asof_search", "result": result, **fields}


def save_eval(folder, *samples, name="run.eval"):
    with zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.json", json.dumps({"eval": {"run_id": "r7", "task": "eps"}}))
        for item in samples:
            archive.writestr(f"samples/{item['id']}_epoch_{item['epoch']}.json", json.dumps(item))
    return folder / name


def evidence(text, endpoint="search", case=ACME, document=(), **fields):
    digest = hashlib.sha256(text.encode()).hexdigest()
    page = {"url": URL, "title": "News", "published_at": None, "text": text, "text_sha256": digest}
    return {
        "case_id": case.case_id,
        "cutoff_iso": case.cutoff_iso,
        "retrieved_at": RUN_TIME,
        "provider": "exa-snapshot",
        "capture_timestamp": None,
        "endpoint": endpoint,
        "documents": [page | dict(document)],
    } | fields


def save_evidence(folder, *records):
    for number, record in enumerate(records):
        save(folder / record["case_id"], [record], f"{number:032x}.json")
    return folder


def exa(**hit):
    return {"requestId": "r1", "results": [{"id": URL, "url": URL, "title": "News", **hit}]}


def served(reply, **fields):
    line = {"format": "snapshot-serve-log", "version": 1, "case_id": ACME.case_id}
    line |= {"attempt_id": "run1", "cutoff_iso": ACME.cutoff_iso, "mode": "sealed", "at": RUN_TIME}
    return line | {"tool": "asof_search", "arguments": {"query": "acme"}, "reply": reply} | fields
