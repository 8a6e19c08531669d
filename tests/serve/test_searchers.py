import multiprocessing
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from snapshot.connect.harnesses import serve_command
from snapshot.corpus import Corpus
from snapshot.serve import asof, exa
from snapshot.serve.calls import Outcome, Rules, Tool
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


def test_arguments_too_deep_to_send_are_a_bad_request(corpus):
    with Searchers(corpus, 1) as searchers:
        session = session_on(corpus, searchers)
        deep = []
        for _ in range(50_000):
            deep = [deep]
        assert session.call(asof.SEARCH, {"query": deep}, "test").outcome is Outcome.BAD_REQUEST
        assert session.call(*SEARCH, "test").has_pages


def test_a_file_sealed_again_is_not_served_in_place_of_the_first(corpus, unsealed, tmp_path):
    Path(seal(unsealed, tmp_path / "again.db", [Q2], lambda _: False)).replace(corpus.path)
    before = multiprocessing.active_children()
    with Searchers(corpus, 1) as searchers:
        assert session_on(corpus, searchers).call(*SEARCH, "test").text == FAILED
    assert set(multiprocessing.active_children()) <= set(before)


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
