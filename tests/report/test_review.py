"""The decisions file and the review server."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from audit.report import load_results, write_report
from audit.review.decisions import Decision, append_decisions, load_decisions
from snapshot.errors import InputError
from tests.builders import write_jsonl
from tests.report.samples import attempt, contents, finding, page, results_of, rows_in

LEAK = finding()
DISMISS = {"id": LEAK.id, "decision": "dismissed", "note": "another quarter"}


@pytest.fixture
def folder(tmp_path):
    write_report(results_of(page(LEAK, attempt_id="run1"), attempt(LEAK)), tmp_path)
    return tmp_path


@pytest.fixture
def server(folder, serve_review):
    return serve_review(folder)


@pytest.fixture
def client(server):
    address = f"http://127.0.0.1:{server.server_port}"
    with httpx.Client(base_url=address, trust_env=False, verify=False) as client:
        client.headers["X-Review-Token"] = server.token
        yield client


def test_the_last_line_wins_and_other_findings_are_left_alone(tmp_path):
    path, other = tmp_path / "decisions.jsonl", finding(quote="other")
    assert load_decisions(path).apply([LEAK]) == (LEAK,)
    path.write_bytes(b"\xef\xbb\xbf" + json.dumps(DISMISS | {"decision": "Confirmed"}).encode())
    assert load_decisions(tmp_path).apply([LEAK])[0].decision == "confirmed"
    append_decisions(path, [Decision(LEAK.id, "dismissed", "why")])
    decided, untouched = load_decisions(path).apply([LEAK, other])
    assert (decided.decision, decided.note, untouched) == ("dismissed", "why", other)
    append_decisions(path, [Decision(LEAK.id, "undecided")])
    assert load_decisions(path).apply([decided]) == (LEAK,)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"id": "a", "decision": "dism', "not a JSON object"),
        ('{"id": "a", "decision": "maybe"}', "confirmed, dismissed, undecided"),
        ('{"decision": "dismissed"}', 'needs the "id"'),
        ('{"id": "a", "decision": "dismissed", "note": 4}', "as text"),
        ('{"id": "a", "decision": "dismissed", "version": 2}', "newer format"),
    ],
)
def test_a_bad_decision_is_refused_with_its_line(tmp_path, line, message):
    path = tmp_path / "decisions.jsonl"
    path.write_text(f"{json.dumps(DISMISS)}\n{line}\n")
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        load_decisions(path)


def test_every_file_follows_a_decision_and_its_undoing(folder, client):
    before = contents(folder)
    assert client.post("/decisions", json=DISMISS).status_code == 200
    assert rows_in(folder / "verdicts.jsonl")[0]["verdict"] == "clean"
    assert rows_in(folder / "attempts.jsonl")[0]["findings"][0]["note"] == "another quarter"
    assert all(contents(folder)[name] != data for name, data in before.items())
    assert (folder / "rerun.txt").read_text() == ""
    client.post("/decisions", json=[{"id": LEAK.id, "decision": "undecided"}])
    assert contents(folder).items() > before.items()


def test_decisions_written_by_hand_count_at_once(folder, serve_review):
    write_jsonl(folder / "decisions.jsonl", [DISMISS])
    assert load_results(folder).attempts[0].verdict == "clean"
    serve_review(folder)
    assert rows_in(folder / "attempts.jsonl")[0]["verdict"] == "clean"


def test_decisions_posted_together_are_all_kept(folder, client):
    found = [finding(quote=str(number)) for number in range(6)]
    write_report(results_of(page(*found)), folder)  # a rescan while the review is open
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda one: client.post("/decisions", json=DISMISS | {"id": one.id}), found))
    assert len(load_decisions(folder)) == 6
    assert rows_in(folder / "verdicts.jsonl")[0]["verdict"] == "clean"


@pytest.mark.parametrize(
    ("request_parts", "status"),
    [
        ({"headers": {"X-Review-Token": ""}}, 403),
        ({"headers": {"X-Review-Token": "é".encode()}}, 403),
        ({"headers": {"Origin": "https://other.example"}}, 403),
        ({"headers": {"Origin": "http://127.0.0.1:1"}}, 403),
        ({"headers": {"Origin": "null"}}, 403),
        ({"headers": {"Host": "other.example"}}, 403),
        ({"json": {"id": "unknown", "decision": "dismissed"}}, 409),
        ({"json": [DISMISS, "nonsense"]}, 400),
        ({"content": "[" * 10_000}, 400),
    ],
)
def test_other_posts_change_nothing(folder, client, request_parts, status):
    before = contents(folder)
    assert client.post("/decisions", **{"json": DISMISS} | request_parts).status_code == status
    assert contents(folder) == before


def test_only_the_page_is_served_and_only_with_the_token(server, client):
    assert server.server_address[0] == "127.0.0.1"
    reply = client.get(server.url)
    assert LEAK.quote in reply.text
    assert reply.headers["Content-Security-Policy"] == "frame-ancestors 'none'"
    assert client.get("/").status_code == 403
    assert client.get(server.url, headers={"Host": "other.example"}).status_code == 403
    assert client.get(f"/report-data.json?token={server.token}").status_code == 404
    assert "Access-Control-Allow-Origin" not in client.options("/decisions").headers


def test_the_command_names_what_stops_it(folder, server, run, tmp_path_factory):
    busy = run("audit", "review", folder, "--port", server.server_port)
    assert (busy.exit_code, "Leave out --port" in busy.stderr) == (2, True)
    empty = run("audit", "review", tmp_path_factory.mktemp("empty"))
    assert (empty.exit_code, "No report is here" in empty.stderr) == (2, True)


def test_the_command_prints_its_address_and_ends_on_ctrl_c(folder):
    command = [Path(sys.executable).with_name("audit"), "review", folder, "--no-open"]

    def hear_ctrl_c():  # a shell's background jobs inherit an ignored SIGINT
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=hear_ctrl_c) as process:
        try:
            url = process.stdout.readline().decode().strip()
            assert LEAK.quote in httpx.get(url, trust_env=False).text
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
