import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
import pytest

from snapshot.connect.harnesses import serve_command
from snapshot.corpus import Corpus
from snapshot.serve import asof, exa
from snapshot.serve.calls import Rules, Tool
from snapshot.serve.searchers import Searchers
from snapshot.serve.service import frozen_service
from snapshot.serve.session import FAILED
from tests.serve.world import LATER, LONG, Q2, Q3, WITHHELD, log_lines
from tests.store.corpora import seal

SEARCH = asof.SEARCH, {"query": "acme earnings"}


class Fatal:
    """Ends the process that unpickles it."""

    def __reduce__(self):
        return os._exit, (1,)


@pytest.fixture
def corpus(sealed):
    with Corpus.open(sealed) as opened:
        yield opened


@pytest.fixture
def started(monkeypatch):
    """Every process that the test starts."""
    processes, start = [], subprocess.Popen

    def recorded(*arguments, **options):
        processes.append(start(*arguments, **options))
        return processes[-1]

    monkeypatch.setattr(subprocess, "Popen", recorded)
    return processes


def session_on(corpus, searchers, case=Q2, **rules):
    elsewhere = searchers and searchers.pages
    service = frozen_service(corpus, corpus.cases, Rules(**rules), False, elsewhere)
    return service.session(case.case_id, "a")


def test_replies_are_those_of_a_server_that_searches_itself(corpus):
    calls = [
        SEARCH,
        (asof.SEARCH, {"limit": 0}),
        *((asof.READ, {"doc_id": url}) for url in (LONG, LATER, WITHHELD)),
        (exa.SEARCH, {"query": "widgets", "highlights": True, "snapshotAsOf": "2026-04-01"}),
        (exa.CONTENTS, {"urls": [LONG, LATER]}),
    ]
    with Searchers(corpus, 2) as searchers:
        for case in (Q2, Q3):
            here, there = session_on(corpus, None, case), session_on(corpus, searchers, case)
            for call in calls:
                assert there.call(*call, "test") == here.call(*call, "test")


def test_the_budget_and_the_log_hold_across_processes(corpus, tmp_path):
    with Searchers(corpus, 2) as searchers, ThreadPoolExecutor(8) as clients:
        session = session_on(corpus, searchers, log=tmp_path / "log", max_calls=5)
        replies = list(clients.map(lambda _: session.call(*SEARCH, "test"), range(12)))
    assert sum(not reply.is_error for reply in replies) == 5
    logged = [line["reply"] for line in log_lines(tmp_path / "log")]
    assert sorted(logged) == sorted(reply.text for reply in replies)


def test_a_process_that_dies_fails_one_call_and_is_replaced(corpus):
    with Searchers(corpus, 1) as searchers:
        session = session_on(corpus, searchers)
        assert session.call(Tool("fatal", Fatal()), {}, "test").text == FAILED
        assert session.call(*SEARCH, "test").has_pages


@pytest.mark.parametrize("size", [1, 5_000_000])  # the larger fills the socket's buffer
def test_a_process_that_stalls_fails_one_call_and_is_replaced(corpus, started, size):
    with Searchers(corpus, 1) as searchers:
        session = session_on(corpus, searchers)
        assert session.call(*SEARCH, "test").has_pages
        started[0].send_signal(signal.SIGSTOP)
        os.waitpid(started[0].pid, os.WUNTRACED)
        line = searchers._all[0]._socket
        assert line.gettimeout() >= 60
        line.settimeout(0.01)
        assert session.call(asof.SEARCH, {"query": "a" * size}, "test").text == FAILED
        assert session.call(*SEARCH, "test").has_pages
        assert [process.poll() for process in started] == [-signal.SIGKILL, None]


@pytest.mark.parametrize("name", ["unknown", "snapshotAsOf"])
def test_deep_arguments_get_the_reply_of_a_server_that_searches_itself(corpus, name):
    with Searchers(corpus, 1) as searchers:
        here, there = session_on(corpus, None), session_on(corpus, searchers)
        for depth in (*range(400, 1000, 50), 50_000):
            body = f'{{"query": "acme", "{name}": {"[" * depth}{"]" * depth}}}'
            assert there.call(exa.SEARCH, body, "test") == here.call(exa.SEARCH, body, "test")


def test_the_first_file_is_served_when_processes_cannot_start_again(
    corpus, unsealed, tmp_path, started
):
    with Searchers(corpus, 2) as searchers, ThreadPoolExecutor(6) as clients:

        def replies():
            sessions = [session_on(corpus, searchers) for _ in range(6)]
            return set(clients.map(lambda session: session.call(*SEARCH, "test"), sessions))

        (first,) = replies()
        assert first.has_pages
        Path(seal(unsealed, tmp_path / "again.db", [Q2], lambda _: False)).replace(corpus.path)
        for process in started[:2]:
            process.kill()
            process.wait()
            assert replies() == replies() == {first}
        assert len(started) == 4 and all(process.poll() is not None for process in started)


def test_the_server_searches_if_no_process_can_be_made(corpus, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    with Searchers(corpus, 2) as searchers:
        assert session_on(corpus, searchers).call(*SEARCH, "test").has_pages


def test_a_launcher_without_a_main_guard_runs_once(sealed, tmp_path):
    script = tmp_path / "launcher.py"
    script.write_text("import os\nos.write(2, b'ran\\n')\nfrom cli import snapshot\nsnapshot()\n")
    options = ["--case", Q2.case_id, "--http", "--port", "0", "--workers", "2"]
    command = [sys.executable, script, "serve", sealed, *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr.readline() == "ran\n"
            url = re.search(r"http://\S+", server.stderr.readline())[0]
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                assert all(client.post("/search", json=SEARCH[1]).is_success for _ in range(2))
        finally:
            server.kill()
        assert server.stderr.read() == ""


def test_ctrl_c_never_reaches_a_process_that_is_starting(corpus, started):
    with Searchers(corpus, 1):
        assert os.getpgid(started[0].pid) != os.getpgrp()  # a terminal signals the whole group


def test_no_process_outlives_a_killed_server(sealed):
    command = serve_command([str(sealed), "--http", "--port", "0", "--workers", "2"])
    with subprocess.Popen(command, stderr=subprocess.PIPE) as server:
        server.stderr.readline()
        started = psutil.Process(server.pid).children()
        server.kill()
        # They share the server's stderr, which therefore ends only when the last of them has.
        assert server.communicate(timeout=60)[1] == b""
    assert len(started) >= 2


def test_workers_need_a_seal(run, unsealed):
    result = run("snapshot", "serve", unsealed, "--unaudited", "--http", "--workers", 2)
    assert result.exit_code == 2 and "--workers needs a sealed corpus" in result.output
