"""Which records make one attempt, what it is called, and which case it belongs to."""

import json
from datetime import date

import pytest

from audit.attempts import CaseFinder, read_attempts
from audit.inputs import discover
from snapshot.errors import InputError
from tests.builders import ACME, make_case
from tests.logs import support as s
from tests.logs.support import GLOBEX, LEAK, PREVIEW, audit, only_attempt, save


def verdicts(*paths, **options):
    return {attempt.attempt_id: attempt.verdict for attempt in audit(*paths, **options)[0]}


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("run.json", {"metadata": {"case_id": ACME.case_id}, "messages": [s.user("Globex?")]}),
        ("run.json", [s.user(f"Forecast {ACME.case_id}. Globex is a peer.")]),
        ("run.json", [s.user(json.dumps({"case_id": ACME.case_id, "history": []}))]),
        ("run.json", [s.user("What will Acme Widgets earn?")]),
        ("run.json", [s.user(f"What will Acme Widgets earn?\n{s.hits('Globex is big.')}")]),
        ("r1_acme-2026-06-30_try2.json", [s.user("Forecast")]),
        ("ACME-2026-06-30/logs/run.json", [s.user("Forecast")]),
        ("ACME.json", [s.user("Forecast")]),
        ("ACME-2026-06-30.json", [s.user(f"Choose: {ACME.case_id}, {GLOBEX.case_id}")]),
    ],
)
def test_the_case_is_found_in_metadata_prompt_or_path(tmp_path, name, record):
    assert only_attempt(save(tmp_path, [record], name), case_id=None).case_id == ACME.case_id


@pytest.mark.parametrize(
    ("records", "advice"),
    [
        (s.codex_exec(s.mcp_item(PREVIEW)), "mention ACME-2026-06-30. Pass --case"),
        ([[s.user("Acme Widgets or Globex?")]], "ACME-2026-06-30 or GLBX-2026-06-30. Pass --case"),
        ([[s.user("Forecast XACME-2026-06-301")]], "No case is named"),
        ([s.served("", case_id="INIT-2026")], "INIT-2026, is not in the cases file"),
    ],
)
def test_an_attempt_of_no_single_case_is_unchecked_and_says_what_to_do(tmp_path, records, advice):
    attempt = only_attempt(save(tmp_path, records), case_id=None)
    assert (attempt.case_id, attempt.verdict) == (None, "unchecked")
    assert advice in attempt.findings[0].reason


def test_the_period_tells_apart_two_cases_of_one_company(tmp_path):
    later = make_case(case_id="b", fiscal_period="Q3 2026", period_end_date=date(2026, 9, 30))
    (attempt,) = read_attempts(discover([save(tmp_path, [[s.user("Acme Widgets, Q3 2026?")]])]))
    assert CaseFinder({ACME.case_id: ACME, "b": later}).find(attempt).case_id == "b"


def test_the_case_option_selects_from_a_run_and_never_relabels_its_records(tmp_path):
    s.save_evidence(tmp_path, s.evidence(PREVIEW), s.evidence(LEAK, case=GLOBEX))
    attempts, _, notes = audit(tmp_path)
    assert [(a.case_id, a.verdict) for a in attempts] == [(ACME.case_id, "clean")]
    assert "other than ACME-2026-06-30: 1 attempt." in notes[-1]
    assert only_attempt(tmp_path / GLOBEX.case_id).verdict == "unchecked"


def test_the_case_option_corrects_a_file_name(tmp_path):
    path = save(tmp_path, s.codex_exec(s.shell_item(LEAK)), f"{GLOBEX.case_id}.jsonl")
    assert verdicts(path) == {GLOBEX.case_id: "leak"}


def test_ids_take_as_much_of_the_path_as_makes_them_unique(tmp_path):
    for name in ("r1/a/log.jsonl", "r2/a/log.jsonl", "r2/b.json", "r2/b.jsonl", "r2/c.jsonl"):
        save(tmp_path, s.codex_exec(), name)
    assert list(verdicts(tmp_path)) == ["r1/a/log", "r2/a/log", "b.json", "b.jsonl", "c"]
    assert verdicts(tmp_path / "r2", tmp_path / "r1", tmp_path) == verdicts(tmp_path)


def test_each_epoch_is_an_attempt(tmp_path):
    second = s.sample(epoch=2, events=[s.tool_event(LEAK)])
    attempts = audit(s.save_eval(tmp_path, s.sample(), second), case_id=None)[0]
    assert [(a.attempt_id, a.case_id, a.run_id, a.epoch, a.verdict) for a in attempts] == [
        (f"run#{ACME.case_id}:epoch-1", ACME.case_id, "r7", 1, "clean"),
        (f"run#{ACME.case_id}:epoch-2", ACME.case_id, "r7", 2, "leak"),
    ]


def test_a_servers_log_keeps_its_attempts_names(tmp_path):
    path = save(tmp_path, [s.served(s.hits(LEAK)), s.served("", attempt_id="run2", mode="live")])
    attempts, _, notes = audit(path)
    assert [(a.attempt_id, a.run_id, a.verdict) for a in attempts] == [
        (f"{ACME.case_id}/run1", "run1", "leak"),
        (f"{ACME.case_id}/run2", "run2", "clean"),
    ]
    assert any("today's ranking" in note for note in notes)


def test_a_server_started_without_a_case_takes_it_from_the_option(tmp_path):
    assert only_attempt(save(tmp_path, [s.served(LEAK, case_id="as-of")])).verdict == "leak"


def test_a_newer_server_log_is_refused(tmp_path):
    with pytest.raises(InputError, match="Upgrade"):
        audit(save(tmp_path, [s.served("", version=2)]))


@pytest.mark.parametrize(
    "run",
    [
        lambda text, name: s.codex_exec(s.shell_item(text), thread=name),
        lambda text, name: s.claude_stream(s.tool_use(), s.tool_result(text), session=name),
        lambda text, name: [{"messages": s.chat(text)}],
        lambda text, name: [{"messages": s.chat(text)[:1]}, {"messages": s.chat(text)}],
        lambda text, name: [{"attempt_id": name, **message} for message in s.chat(text)],
        lambda text, name: [s.chat(text)],
    ],
)
def test_runs_appended_to_one_file_are_separate_attempts(tmp_path, run):
    attempts = audit(save(tmp_path, [*run(LEAK, "one"), *run(PREVIEW, "two")]))[0]
    assert [(a.verdict, a.calls) for a in attempts] == [("leak", 1), ("clean", 1)]


def test_requests_that_repeat_their_history_count_each_call_once(tmp_path):
    first, second = s.chat(PREVIEW), s.chat(LEAK, call_id="c2")[1:]
    lines = [
        {"messages": first[:1]},
        {"choices": [{"message": first[1]}]},
        {"messages": first},
        {"choices": [{"message": second[0]}]},
        {"messages": first + second},
        {"messages": first + second},
    ]
    attempt = only_attempt(save(tmp_path, lines))
    assert (attempt.calls, attempt.results, attempt.verdict) == (2, 2, "leak")


def test_interleaved_responses_are_joined_by_their_ids(tmp_path):
    def turn(response_id, request, *output):
        return {"request": request, "response": {"id": response_id, "output": list(output)}}

    def answer(previous, text):
        return {"previous_response_id": previous, "input": [s.function_output(text)]}

    lines = [
        turn("r1", {"input": [s.user(s.ASK)]}, s.function_call()),
        turn("r2", {"input": [s.user(f"Forecast {GLOBEX.case_id}")]}, s.function_call()),
        turn("r3", answer("r1", LEAK)),
        turn("r4", answer("r2", PREVIEW)),
    ]
    attempts = audit(save(tmp_path, lines), case_id=None)[0]
    assert [(a.case_id, a.verdict) for a in attempts] == [
        (ACME.case_id, "leak"),
        (GLOBEX.case_id, "clean"),
    ]


def test_a_resumed_thread_does_not_hide_a_blind_call_behind_a_reused_id(tmp_path):
    lines = [*s.codex_exec({"type": "web_search", "query": "a"}), *s.codex_exec(s.shell_item("ok"))]
    attempt = only_attempt(save(tmp_path, lines))
    assert (attempt.calls, attempt.blind_calls) == (2, 1)


def test_a_codex_subagent_and_its_own_subagent_join_the_parent(tmp_path):
    def spawned_by(parent):
        return {"subagent": {"thread_spawn": {"parent_thread_id": parent}}}

    leak = (s.function_call(), s.function_output(LEAK))
    save(tmp_path, s.rollout(*leak, id="t3", source=spawned_by("t2")), "a.jsonl")
    save(tmp_path, s.rollout(id="t2", source=spawned_by("t1")), "b.jsonl")
    save(tmp_path, s.rollout(s.user(s.ASK), s.function_call(), s.function_output("ok")), "c.jsonl")
    attempt = only_attempt(tmp_path, case_id=None)
    assert (attempt.attempt_id, attempt.verdict, attempt.calls) == ("c", "leak", 2)
    assert "subagent a.jsonl" in attempt.findings[0].step


def test_a_claude_subagent_joins_its_session_even_if_only_that_is_named(tmp_path):
    session = save(tmp_path, s.claude_session(s.user(s.ASK)), "s1.jsonl")
    lines = s.claude_session(s.tool_use(), s.tool_result(LEAK), isSidechain=True)
    save(tmp_path, lines, "s1/subagents/agent-a1.jsonl")
    assert verdicts(tmp_path, case_id=None) == verdicts(session) == {"s1": "leak"}


def test_a_spilled_result_is_looked_for_only_beside_the_log(tmp_path):
    elsewhere = tmp_path / "big.txt"
    elsewhere.write_text(LEAK)
    note = f"<persisted-output>\nFull output saved to: {elsewhere}\n\nPreview (first 2KB):\nHello"
    session = save(tmp_path, s.claude_session(s.tool_use(), s.tool_result(note)), "logs/s1.jsonl")
    assert only_attempt(session).verdict == "clean"
    (tmp_path / "logs/s1/tool-results").mkdir(parents=True)
    elsewhere.rename(tmp_path / "logs/s1/tool-results/big.txt")
    assert s.detectors(only_attempt(session.parent)) == {"retrieved-only"}
    assert {item.kind for item in discover([session.parent])} == {"claude-session", "aside"}
