"""The places for text that the model wrote itself, or was not sent."""

from tests.logs import support as s
from tests.logs.places import inspect_log
from tests.logs.support import ASK, URL, assistant, blocks, user

MODEL_WORDS = {
    "exec: reply": lambda t: s.codex_exec(s.reply_item(t)),
    "exec: reasoning": lambda t: s.codex_exec({"type": "reasoning", "text": t}),
    "exec: older reply": lambda t: s.codex_exec({"item_type": "assistant_message", "text": t}),
    "exec: query": lambda t: s.codex_exec(s.mcp_item("No hits.", arguments={"query": t})),
    "exec: own note read back": lambda t: s.codex_exec(
        s.shell_item("", f"echo '{t}' > notes.txt"), s.shell_item(t)
    ),
    "rollout: reply": lambda t: s.rollout(assistant(blocks(t, "output_text"))),
    "rollout: reasoning": lambda t: s.rollout(
        {"type": "reasoning", "summary": blocks(t, "summary_text")}
    ),
    "rollout: summary": lambda t: s.rollout(
        ("compacted", {"message": t, "replacement_history": [user(blocks(t, "input_text"))]})
    ),
    "session: thinking": lambda t: s.claude_session(
        assistant([{"type": "thinking", "thinking": t}])
    ),
    "session: summary": lambda t: s.claude_session(user(t), isCompactSummary=True),
    "session: brief to a subagent": lambda t: [
        *s.claude_session(s.tool_use("Task", prompt=t)),
        *s.claude_session(user(t), isSidechain=True),
        *s.claude_session(s.tool_result("Done.")),
    ],
    "stream: result": lambda t: s.claude_stream({"type": "result", "result": t}),
    "chat: reply": lambda t: [{"choices": [{"message": assistant(t)}]}],
    "inspect: output": lambda t: inspect_log(output={"choices": [{"message": assistant(t)}]}),
}

RETRIEVED = {
    "evidence: past the snippet": lambda t: [s.evidence("Some words. " * 42 + t)],
    "evidence: past the read": lambda t: [s.evidence("Some words. " * 2500 + t, "contents")],
    "session: structured copy": lambda t: [
        s.claude_line(s.tool_use()),
        s.claude_line(s.tool_result("A short answer."), toolUseResult={"url": URL, "result": t}),
    ],
    "exec: new field": lambda t: s.codex_exec(s.shell_item("ok") | {"preview": t}),
    "rollout: new setting": lambda t: s.rollout(("turn_context", {"memory": t})),
    "session: new field": lambda t: s.claude_session(user(ASK), hookOutput={"text": t}),
    "chat: new field": lambda t: [[assistant("0.45", executed_tools=[{"output": t}])]],
    "chat: text saved beside": lambda t: [{"messages": [user(ASK)], "context": t}],
    "exa: new field": lambda t: [s.exa() | {"overview": t}],
    "chat: results saved beside": lambda t: [
        {"messages": [user(ASK)], "search_results": [{"url": URL, "text": t}]}
    ],
}


def _scorer(text):
    return [
        {"event": "span_begin", "id": "s1", "type": "scorers"},
        {"event": "span_begin", "id": "s2", "parent_id": "s1", "type": "agent"},
        {"event": "model", "span_id": "s2", "input": [user(text)], "input_refs": [[0, 1]]},
        s.tool_event(text, span_id="s2"),
    ]


NEVER_SHOWN = {
    "inspect: target": lambda t: inspect_log(
        target=t, events=[{"event": "sample_init", "sample": {"target": t}}]
    ),
    "inspect: scores": lambda t: inspect_log(
        scores={"a": {"explanation": t}}, events=[{"event": "score", "target": t}]
    ),
    "inspect: metadata": lambda t: inspect_log(metadata={"answer": t}),
    "inspect: scorer's model": lambda t: inspect_log(
        events=_scorer(t), events_data={"messages": [user(t)]}
    ),
    "inspect: older scorer": lambda t: inspect_log(
        events=[
            {"event": "step", "action": "begin", "type": "scorer"},
            {"event": "model", "input": [user(t)]},
            {"event": "step", "action": "end", "type": "scorer"},
        ]
    ),
    "chat: target": lambda t: [{"messages": [user(ASK)], "target": t, "metadata": {"answer": t}}],
}
