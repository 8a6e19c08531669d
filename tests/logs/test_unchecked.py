"""What a log cannot show makes its attempt unchecked, and no file is passed over in silence."""

import gzip
import json
import zipfile

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from audit.inputs import discover
from tests.builders import ACME
from tests.logs import places, places_unshown
from tests.logs import support as s
from tests.logs.support import LEAK, PREVIEW, audit, detectors, only_attempt, save
from tests.store.corpora import build


@pytest.mark.parametrize(
    ("records", "advice"),
    [
        (s.codex_exec({"type": "web_search", "query": "acme"}), "switched off"),
        (s.rollout({"type": "web_search_call", "action": {"type": "search"}}), "switched off"),
        ([[{"type": "web_search_call", "id": "w1"}]], "web_search_call.results"),
        ([{"object": "response", "output": [s.function_call()]}], "Save the requests"),
        ([{"type": "item.started", "item": s.shell_item("")}], "not its result"),
        (s.claude_session(s.tool_use()), "not its result"),
        (s.claude_session(s.tool_use(), s.tool_result([{"type": "image"}])), "an image"),
        ([s.sample(events=[s.tool_event("", pending=True)])], "not its result"),
    ],
)
def test_a_call_with_no_visible_result(tmp_path, records, advice):
    attempt = only_attempt(save(tmp_path, records))
    assert (attempt.verdict, attempt.calls, attempt.blind_calls) == ("unchecked", 1, 1)
    assert advice in attempt.findings[0].reason


def test_an_empty_result_is_not_a_missing_one(tmp_path):
    attempt = only_attempt(save(tmp_path, s.codex_exec(s.shell_item(""))))
    assert (attempt.verdict, attempt.calls, attempt.results) == ("clean", 1, 0)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda new: [*s.codex_exec(), new],
        lambda new: s.codex_exec(new),
        lambda new: s.rollout(new),
        lambda new: s.rollout(("event_msg", new)),
        lambda new: s.rollout(("novelty", new)),
        lambda new: s.claude_session(s.user(s.ASK), new),
        lambda new: s.claude_session(s.assistant([new])),
        lambda new: s.claude_stream({**new, "type": "system", "subtype": "novelty"}),
        lambda new: [[s.user(s.ASK), new]],
        lambda new: [s.user(s.ASK), new],
        lambda new: [s.sample(events=[{"event": "novelty", **new}])],
        lambda new: [s.exa(), new],
    ],
)
def test_an_unknown_record_matters_only_if_it_may_hold_content(tmp_path, wrap):
    bare = {"type": "novelty", "id": "n1", "tokens": 12, "tool": "asof_read", "hash": "9f" * 32}
    assert only_attempt(save(tmp_path, wrap(bare))).verdict == "clean"
    attempt = only_attempt(save(tmp_path, wrap(bare | {"body": "Some words"})))
    assert (attempt.verdict, attempt.findings[0].quote) == ("unchecked", "Some words")


@pytest.mark.parametrize(
    "records",
    [
        [{"type": "result", "session_id": "s1", "result": "0.45"}],
        [{"previous_response_id": "r0", "input": [s.function_output("ok")]}],
        [s.sample(events=[s.tool_event("attachment://gone")])],
        [s.sample(events=[{"event": "model", "input_refs": [[0, 3]]}])],
        [{"eval": {"task": "eps"}, "samples": []}],
        s.codex_exec({"type": "collab_tool_call", "tool": "spawn", "receiver_thread_ids": ["t2"]}),
        s.rollout(("event_msg", {"type": "sub_agent_activity", "agent_thread_id": "t2"})),
        [s.claude_line(s.tool_result("Done."), toolUseResult={"agentId": "a1"})],
        [s.evidence(PREVIEW, document={"text": "Edited since."})],
        [[s.user([{"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBO"}}])]],
    ],
)
def test_a_log_that_lacks_what_the_model_saw(tmp_path, records):
    attempt = only_attempt(save(tmp_path, records))
    assert (attempt.verdict, detectors(attempt)) == ("unchecked", {"unread-record"})


@pytest.mark.parametrize("line", [b'{"type": "item.comp', b"what is this", b'"\xff"', b"[" * 9999])
@pytest.mark.parametrize("position", [0, 1, 3])
def test_a_broken_line_is_named_and_the_rest_is_read(tmp_path, line, position):
    for text, verdict in ((PREVIEW, "unchecked"), (LEAK, "leak")):
        lines = [json.dumps(record).encode() for record in s.codex_exec(s.shell_item(text))]
        lines.insert(position, line)
        (tmp_path / "run").write_bytes(b"\n".join(lines))
        attempt = only_attempt(tmp_path / "run")
        assert (attempt.verdict, attempt.findings[-1].step) == (verdict, f"line {position + 1}")


def test_stderr_in_the_stream_is_noted_but_is_not_a_broken_record(tmp_path):
    path = save(tmp_path, s.codex_exec(s.shell_item(PREVIEW)))
    noise = "Reading prompt from stdin...\n2026-09-20T10:00:00.1Z ERROR codex_core: no config\n"
    noise += "WARNING: Approvals are on.\n- To switch them off, pass a setting.\n"
    path.write_text(noise + path.read_text())
    (attempt,), _, notes = audit(path)
    assert attempt.verdict == "clean"
    assert any("stderr" in note for note in notes)


def test_a_damaged_record_makes_its_own_case_unchecked(tmp_path):
    s.save_evidence(tmp_path, s.evidence(PREVIEW), s.evidence(PREVIEW, case=s.GLOBEX))
    (tmp_path / ACME.case_id / f"{'f' * 32}.json").write_text('{"case_id": "AC')
    assert [a.verdict for a in audit(tmp_path, case_id=None)[0]] == ["unchecked", "clean"]


def test_a_damaged_sample_does_not_spoil_the_others(tmp_path):
    path = s.save_eval(tmp_path, s.sample())
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(f"samples/{ACME.case_id}_epoch_2.json", "{")
    attempts = audit(path, case_id=None)[0]
    assert [(a.case_id, a.verdict) for a in attempts] == [
        (ACME.case_id, "clean"),
        (ACME.case_id, "unchecked"),
    ]


SAVED_AS = {
    "gzip": lambda text: gzip.compress(text.encode()),
    "zstd": lambda text: zstandard.compress(text.encode()),
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "indented": lambda text: "\n".join(
        json.dumps(json.loads(line), indent=2) for line in text.splitlines()
    ).encode(),
    "one array": lambda text: f"[{','.join(text.splitlines())}]".encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_log_reads_the_same_however_it_was_saved(tmp_path, form):
    path = save(tmp_path, s.rollout(s.function_call(), s.function_output(LEAK)))
    plain = only_attempt(path)
    path.write_bytes(SAVED_AS[form](path.read_text()))
    assert only_attempt(path) == plain


def test_every_file_of_a_mixed_folder_is_accounted_for(tmp_path):
    build(tmp_path / "corpus.db", [])
    save(tmp_path, [{"url": s.URL, "text": "Hi"}], "pages.jsonl")
    save(tmp_path, [{"type": "summary"}] * 30 + s.claude_session(s.user("Hi")), "session.txt")
    save(tmp_path, [ACME.to_json()], "cases.jsonl")
    save(tmp_path, [{"case_id": "a", "status": "failed", "submitted_at": ""}], "forecasts.jsonl")
    save(tmp_path, [{"case_id": "a", "ticker": "A", "log": "Words. " * 99}], "homemade.jsonl")
    for name, text in {
        "answers.csv": "case_id,actual_eps\nACME,0.47\n",
        "README.md": "# Runs",
        "budget.lock": "",
        "empty.jsonl": "",
        "notes.txt": LEAK,
        "crawl.warc": "WARC/1.1\r\n",
        "cut.eval": "PK\x03\x04",
        "out/report.html": "",
        "out/summary.json": "{}",
        "out/report-data.json": "{}",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    kinds = {item.path.name: item.kind for item in discover([tmp_path])}
    unknown = ["empty.jsonl", "notes.txt", "crawl.warc", "cut.eval", "homemade.jsonl"]
    assert {name: kind for name, kind in kinds.items() if kind != "aside"} == {
        "corpus.db": "corpus",
        "pages.jsonl": "pages",
        "session.txt": "claude-session",
    } | dict.fromkeys(unknown, "unknown")
    assert len(kinds) == 16
    assert [item.kind for item in discover([tmp_path / "cases.jsonl"])] == ["unknown"]


@pytest.mark.parametrize(
    ("limit", "size"),
    [("audit.inputs.records.MAX_JSON_BYTES", 100), ("audit.attempts.channels.MAX_PAGE_BYTES", 20)],
)
def test_a_log_past_a_limit_is_unchecked(tmp_path, monkeypatch, limit, size):
    monkeypatch.setattr(limit, size)
    attempt = only_attempt(save(tmp_path, s.codex_exec(s.shell_item(PREVIEW))))
    assert (attempt.verdict, "limit" in attempt.findings[0].reason) == ("unchecked", True)


@pytest.mark.parametrize("filler", [b"\n", b"x"])
def test_a_compression_bomb_is_not_read_to_its_end(tmp_path, monkeypatch, filler):
    monkeypatch.setattr("snapshot.files.MAX_LINE_BYTES", 1000)
    monkeypatch.setattr("audit.inputs.records.MAX_LINES", 1000)
    monkeypatch.setattr("audit.inputs.records.MAX_JSON_BYTES", 10_000)
    path = save(tmp_path, s.codex_exec())
    path.write_bytes(gzip.compress(path.read_bytes() + filler * 5_000_000))
    assert "for one log" in only_attempt(path).findings[-1].reason


def test_a_gzipped_log_that_was_cut_short_is_read_up_to_the_cut(tmp_path):
    path = save(tmp_path, s.codex_exec(s.shell_item(LEAK), s.shell_item(str(list(range(99))))))
    path.write_bytes(gzip.compress(path.read_bytes())[:-40])
    attempt = only_attempt(path)
    assert (attempt.verdict, "unread-record" in detectors(attempt)) == ("leak", True)


def test_a_sample_past_the_limit_is_not_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr("audit.inputs.inspect_log.MAX_JSON_BYTES", 1000)
    attempt = only_attempt(s.save_eval(tmp_path, s.sample(input="a" * 2000)))
    assert (attempt.verdict, "limit" in attempt.findings[0].reason) == ("unchecked", True)


def test_a_flood_of_broken_lines_gives_a_short_list(tmp_path):
    path = save(tmp_path, s.codex_exec())
    path.write_text(path.read_text() + "x\n" * 50_000)
    findings = only_attempt(path).findings
    assert (len(findings), "981 more" in findings[-1].reason) == (20, True)


@pytest.mark.parametrize("depth", [300, 600, 900])
def test_deep_nesting_is_never_clean_and_never_a_crash(tmp_path, depth):
    result = '{"a":' * depth + json.dumps(LEAK) + "}" * depth
    for records in (s.codex_exec(s.shell_item("@")), [s.sample(events=[s.tool_event("@")])]):
        for nested in (result, json.dumps(result)):
            path = save(tmp_path, records)
            path.write_text(path.read_text().replace('"@"', nested))
            attempts = audit(path)[0]
            assert all(a.verdict in ("leak", "unchecked") for a in attempts)
            assert attempts or discover([path])[0].kind == "unknown"


ODD = st.recursive(
    st.sampled_from([None, True, -1, 1e400, "", "text", "tool_use", "\ud800", '{"a', s.URL, LEAK]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["type", "id", "role", "content", "url"]), inner, max_size=3
        )
    ),
    max_leaves=4,
)
BUILDERS = [
    *places.SHOWN.values(),
    *places_unshown.MODEL_WORDS.values(),
    *places_unshown.NEVER_SHOWN.values(),
]


def slots(value):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        yield from slots(value[key])


@settings(max_examples=200)
@given(st.sampled_from(BUILDERS), st.data())
def test_any_value_in_any_field_gives_a_result_that_can_be_written(tmp_path, build_log, data):
    records = json.loads(json.dumps(build_log(PREVIEW)))
    for _ in range(2):
        container, key = data.draw(st.sampled_from(list(slots(records))))
        if key != "version":
            container[key] = data.draw(ODD)
    path = save(tmp_path, records)
    attempts, pages, _ = audit(path, case_id=data.draw(st.sampled_from([None, ACME.case_id])))
    assert bool(attempts) == discover([path])[0].is_log
    texts = [text for a in attempts for f in a.findings for text in (f.quote, f.reason, f.step)]
    "".join([*texts, *(a.attempt_id for a in attempts), *(p.url + p.title for p in pages)]).encode()


@settings(max_examples=100)
@given(st.sampled_from(list(places.SHOWN.values())), st.data())
def test_a_log_cut_inside_the_line_of_its_leak_is_never_clean(tmp_path, build_log, data):
    text = save(tmp_path, build_log(LEAK)).read_text()
    at = text.index(LEAK)
    cut = data.draw(st.integers(text.rfind("\n", 0, at) + 2, at + len(LEAK)))
    (tmp_path / "run.jsonl").write_text(text[:cut])
    verdicts = {attempt.verdict for attempt in audit(tmp_path)[0]}
    assert verdicts - {"clean"} or discover([tmp_path])[0].kind == "unknown"
