"""Every place where a format can carry shown text, as a function from it to a log's records."""

import json

from tests.logs import support as s
from tests.logs.support import ASK, URL, assistant, blocks, hits, user


def _event(**payload):
    return ("event_msg", payload)


def _mcp_end(result):
    invocation = {"server": "corpus", "tool": "asof_read", "arguments": {"doc_id": URL}}
    return _event(type="mcp_tool_call_end", call_id="c1", invocation=invocation, result=result)


def _response(*output, **fields):
    return [{"object": "response", "id": "resp_1", "output": list(output), **fields}]


def _hosted(name, result):
    use = {"type": "server_tool_use", "id": "srv_1", "name": name, "input": {}}
    answer = {"type": f"{name}_tool_result", "tool_use_id": "srv_1", "content": result}
    return [{"type": "message", **assistant([use, answer])}]


def _document(text):
    return {"type": "document", "source": {"type": "text", "data": text}}


def _progress(message):
    data = {"type": "agent_progress", "message": {"type": message["role"], "message": message}}
    return {"type": "progress", "sessionId": "s1", "parentUuid": None, "data": data}


def inspect_log(**fields):
    return [{"version": 2, "eval": {"task": "eps"}, "samples": [s.sample(**fields)]}]


def _inspect_tool(content, **fields):
    return {
        "role": "tool",
        "tool_call_id": "c1",
        "function": "search",
        "content": content,
        **fields,
    }


def _cite(**fields):
    return assistant([{"type": "text", "text": "0.45", **fields}])


_SEARCH = {"type": "web_search_call", "id": "w1", "action": {"type": "search", "query": "acme"}}

SHOWN = {
    "exec: MCP result": lambda t: s.codex_exec(s.mcp_item(hits(t))),
    "exec: MCP structured content": lambda t: s.codex_exec(
        s.mcp_item(result={"content": [], "structured_content": json.loads(hits(t))})
    ),
    "exec: failed MCP call": lambda t: s.codex_exec(s.mcp_item(t, status="failed")),
    "exec: command": lambda t: s.codex_exec(s.shell_item(t)),
    "exec: search results": lambda t: s.codex_exec(
        {"type": "web_search", "query": "acme", "results": [{"url": URL, "snippet": t}]}
    ),
    "exec: subagent's reply": lambda t: s.codex_exec(
        {"type": "collab_tool_call", "tool": "wait", "agents_states": {"t2": {"message": t}}}
    ),
    "exec: item_type": lambda t: s.codex_exec(
        {"item_type": "command_execution", "command": "cat a", "aggregated_output": t}
    ),
    "exec: oldest events": lambda t: [
        {"id": "0", "msg": {"type": "exec_command_begin", "call_id": "c1", "command": ["cat"]}},
        {"id": "0", "msg": {"type": "exec_command_end", "call_id": "c1", "stdout": t}},
    ],
    "rollout: prompt": lambda t: s.rollout({"type": "message", **user(blocks(t, "input_text"))}),
    "rollout: instructions": lambda t: s.rollout(base_instructions={"text": t}),
    "rollout: user event": lambda t: s.rollout(_event(type="user_message", message=t)),
    "rollout: shell output": lambda t: s.rollout(
        s.function_call(), s.function_output(f"Wall time: 0.47 seconds\nOutput:\n{t}")
    ),
    "rollout: MCP output": lambda t: s.rollout(
        s.function_call(),
        s.function_output(f"Wall time: 0.9 seconds\nOutput:\n{json.dumps(blocks(hits(t)))}"),
    ),
    "rollout: output items": lambda t: s.rollout(
        s.function_call(), s.function_output(blocks(t, "input_text"))
    ),
    "rollout: code mode": lambda t: s.rollout(
        {"type": "custom_tool_call", "call_id": "c1", "name": "exec", "input": "print(search())"},
        {"type": "custom_tool_call_output", "call_id": "c1", "output": t},
    ),
    "rollout: MCP event": lambda t: s.rollout(_mcp_end({"Ok": {"content": blocks(t)}})),
    "rollout: MCP error event": lambda t: s.rollout(_mcp_end({"Err": t})),
    "rollout: paginated item": lambda t: s.rollout(
        _event(type="item_completed", item=s.mcp_item(t, type="McpToolCall", id="c1"))
    ),
    "rollout: search event": lambda t: s.rollout(
        _event(type="web_search_end", call_id="ws_1", results=[{"url": URL, "snippet": t}]),
        {"type": "web_search_call", "action": {"type": "search", "query": "acme"}},
    ),
    "rollout: subagent's reply": lambda t: s.rollout(
        user(f"<subagent_notification>\n{json.dumps({'status': {'completed': t}})}\n")
    ),
    "rollout: agent's message": lambda t: s.rollout(
        _event(type="item_completed", item={"type": "SubAgentActivity", "agent_path": "/root/a"}),
        {"type": "agent_message", "author": "/root/a", "content": blocks(t, "input_text")},
    ),
    "rollout: world state": lambda t: s.rollout(
        ("world_state", {"full": True, "state": {"agents_md": {"text": t}}})
    ),
    "rollout: tool list": lambda t: s.rollout(
        {
            "type": "additional_tools",
            "role": "developer",
            "tools": [{"tools": [{"description": t}]}],
        }
    ),
    "rollout: before compaction": lambda t: s.rollout(
        s.function_call(),
        s.function_output(t),
        ("compacted", {"message": "Nothing yet."}),
        _event(type="thread_rolled_back", num_turns=1),
    ),
    "rollout: replacement history": lambda t: s.rollout(
        ("compacted", {"message": "", "replacement_history": [user(blocks(t, "input_text"))]})
    ),
    "session: prompt": lambda t: s.claude_session(user(t)),
    "session: result": lambda t: s.claude_session(s.tool_use(), s.tool_result(t)),
    "session: result blocks": lambda t: s.claude_session(s.tool_use(), s.tool_result(blocks(t))),
    "session: link title": lambda t: s.claude_session(
        s.tool_use("WebSearch", query="acme"),
        s.tool_result(f"Results\n\nLinks: {json.dumps([{'title': t, 'url': URL}])}\n\nSummary."),
    ),
    "session: search summary": lambda t: s.claude_session(
        s.tool_use("WebSearch", query="acme"),
        s.tool_result(f"Links: {json.dumps([{'title': 'News', 'url': URL}])}\n\n{t}"),
    ),
    "session: spill preview": lambda t: s.claude_session(
        s.tool_use(), s.tool_result(f"<persisted-output>\nPreview (first 2KB):\n{t}\n")
    ),
    "session: sidechain": lambda t: [
        *s.claude_session(user(ASK)),
        *s.claude_session(s.tool_use(), s.tool_result(t), isSidechain=True),
    ],
    "session: progress": lambda t: [_progress(s.tool_use()), _progress(s.tool_result(t))],
    "session: attachment": lambda t: s.claude_session(
        user(ASK), {"type": "attachment", "attachment": {"type": "file", "content": t}}
    ),
    "session: rendered attachment": lambda t: s.claude_session(
        user(ASK),
        {"type": "attachment", "attachment": {"type": "date"}, "rendered": [{"content": t}]},
    ),
    "session: request's message": lambda t: s.claude_session(
        {"type": "api-request-route", "provider": "customEndpoint"},
        user(ASK),
        {"type": "api-request-blob", "hash": "9f" * 32, "message": user(blocks(t))},
    ),
    "session: request's system prompt": lambda t: s.claude_session(
        user(ASK), {"type": "api-request-shape", "shape": {"system": blocks(t), "tools": []}}
    ),
    "session: title of a hit typed as text": lambda t: s.claude_session(
        s.tool_use("search", query="acme"),
        s.tool_result([{"type": "text", "url": URL, "title": t, "text": "Read on."}]),
    ),
    "stream: result": lambda t: s.claude_stream(s.tool_use(), s.tool_result(blocks(hits(t)))),
    "stream: subagent": lambda t: s.claude_stream(
        s.tool_use(), s.tool_result(t), parent_tool_use_id="toolu_0"
    ),
    "stream: hook": lambda t: s.claude_stream(
        {"type": "system", "subtype": "hook_response", "stdout": t}
    ),
    "anthropic: system": lambda t: [{"system": blocks(t), "messages": [user(ASK)]}],
    "anthropic: result": lambda t: [{"messages": [user(ASK), s.tool_use(), s.tool_result(t)]}],
    "anthropic: document": lambda t: [{"messages": [user([_document(t)])]}],
    "anthropic: search result block": lambda t: [
        [user([{"type": "search_result", "source": URL, "title": "News", "content": blocks(t)}])]
    ],
    "anthropic: hosted fetch": lambda t: _hosted(
        "web_fetch",
        {
            "type": "web_fetch_result",
            "url": URL,
            "retrieved_at": s.RUN_TIME,
            "content": _document(t),
        },
    ),
    "anthropic: hosted code": lambda t: _hosted(
        "code_execution", {"type": "code_execution_result", "stdout": t, "content": []}
    ),
    "anthropic: citation": lambda t: [
        [s.tool_use(), s.tool_result("None."), _cite(citations=[{"url": URL, "cited_text": t}])]
    ],
    "chat: bare list": lambda t: [s.chat(hits(t))],
    "chat: a message a line": lambda t: s.chat(blocks(t)),
    "chat: request and response": lambda t: [
        {"request": {"messages": s.chat(t)}, "response": {"choices": [{"message": assistant("1")}]}}
    ],
    "chat: function role": lambda t: [
        [
            assistant(None, function_call={"name": "search", "arguments": "{}"}),
            {"role": "function", "name": "search", "content": t},
        ]
    ],
    "chat: pasted into the prompt": lambda t: [[user(f"{ASK}\n\nResults:\n{hits(t)}")]],
    "chat: system": lambda t: [[{"role": "system", "content": t}, user(ASK)]],
    "chat: tool description": lambda t: [
        {"messages": [user(ASK)], "tools": [{"function": {"name": "a", "description": t}}]}
    ],
    "responses: plain input": lambda t: [{"model": "m", "input": t}],
    "responses: output": lambda t: [
        {"input": [user(ASK), s.function_call(), s.function_output(t)]}
    ],
    "responses: instructions": lambda t: _response(instructions=t),
    "responses: MCP": lambda t: _response({"type": "mcp_call", "id": "m1", "output": t}),
    "responses: search results": lambda t: _response(
        _SEARCH | {"results": [{"type": "text_result", "url": URL, "snippet": t}]}
    ),
    "responses: file search": lambda t: _response(
        {"type": "file_search_call", "id": "f1", "results": [{"filename": "a", "text": t}]}
    ),
    "responses: code interpreter": lambda t: _response(
        {"type": "code_interpreter_call", "id": "i1", "outputs": [{"type": "logs", "logs": t}]}
    ),
    "inspect: input": lambda t: inspect_log(input=t),
    "inspect: tool message": lambda t: inspect_log(messages=[_inspect_tool(hits(t))]),
    "inspect: tool error": lambda t: inspect_log(
        messages=[_inspect_tool("", error={"message": t})]
    ),
    "inspect: tool event": lambda t: inspect_log(events=[s.tool_event(t)]),
    "inspect: nested event": lambda t: inspect_log(
        events=[{"event": "subtask", "events": [s.tool_event(t)]}]
    ),
    "inspect: attachment": lambda t: inspect_log(
        events=[s.tool_event("attachment://ab12")], attachments={"ab12": t}
    ),
    "inspect: pooled message": lambda t: inspect_log(
        events=[{"event": "model", "input": [], "input_refs": [[0, 1]]}],
        events_data={"messages": [user("Notes: attachment://ab12")]},
        attachments={"ab12": t},
    ),
    "inspect: older pool": lambda t: inspect_log(
        events=[{"event": "model", "input_refs": [[0, 1]]}], message_pool=[user(t)]
    ),
    "inspect: cut result": lambda t: inspect_log(
        events=[s.tool_event(f"Too long:\n<START_TOOL_OUTPUT>\n{hits(t)[:-4]}\n<END_TOOL_OUTPUT>")]
    ),
    "inspect: hosted tool": lambda t: inspect_log(
        messages=[assistant([{"type": "tool_use", "tool_type": "web_search", "result": t}])]
    ),
    "evidence: snippet": lambda t: [s.evidence(t)],
    "evidence: title": lambda t: [s.evidence("Read on.", document={"title": t})],
    "evidence: read": lambda t: [s.evidence("Some words. " * 2000 + t, "contents")],
    "exa: text": lambda t: [s.exa(text=t)],
    "exa: title": lambda t: [s.exa(title=t)],
    "exa: highlights": lambda t: [s.exa(highlights=["First.", t])],
    "exa: summary": lambda t: [s.exa(summary=t)],
    "exa: subpage": lambda t: [s.exa(subpages=[{"url": f"{URL}/2", "text": t}])],
    "exa: context": lambda t: [s.exa() | {"context": t}],
    "serve: reply": lambda t: [s.served(hits(t))],
    "serve: Exa reply": lambda t: [s.served(json.dumps(s.exa(text=t)), tool="exa_search")],
}

# Text that is visible although the call's result is not, so that the twin is unchecked.
PARTLY_SHOWN = {
    "exec: MCP error": lambda t: s.codex_exec(s.mcp_item(error={"message": t})),
    "anthropic: hosted search": lambda t: _hosted(
        "web_search",
        [{"type": "web_search_result", "url": URL, "title": t, "encrypted_content": "Eq4M"}],
    ),
    "responses: citation": lambda t: _response(
        _SEARCH, _cite(annotations=[{"url": URL, "title": t}])
    ),
    "responses: links only": lambda t: _response(_SEARCH | {"results": [{"url": URL, "title": t}]}),
    "chat: citation": lambda t: [
        [assistant("0.45", annotations=[{"url_citation": {"url": URL, "title": t}}])]
    ],
    "chat: search model": lambda t: [
        {
            "choices": [{"message": assistant("0.45")}],
            "citations": [URL],
            "search_results": [{"url": URL, "snippet": t}],
        }
    ],
    "session: text beside an image": lambda t: s.claude_session(
        s.tool_use(), s.tool_result([*blocks(t), {"type": "image", "source": {"data": "iVBO"}}])
    ),
}
