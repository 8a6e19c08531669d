import multiprocessing
import os
import random
import signal
import subprocess
import sys

import pytest

from snapshot.ingest import add_paths, adding, parts
from snapshot.sources import warc
from snapshot.workers import Workers
from tests.ingest.files import fingerprint_of, gzipped, record, response, saved, skips_in, stories

# Sends itself the signal at its Nth call, with small parts and frequent commits.
INTERRUPTED_ADD = """
import itertools, os, signal, sys
import cli, snapshot.ingest.parts, snapshot.store.writer
snapshot.ingest.parts.PART_BYTES = 4000
snapshot.store.writer.COMMIT_SECONDS = 0.002
signal.signal(signal.SIGINT, signal.default_int_handler)
main, calls, (number, last, *arguments) = os.getpid(), itertools.count(), sys.argv[1:]
def count(frame, event, _):
    is_ours = event == "call" and frame.f_globals["__name__"].startswith("snapshot.")
    if is_ours and os.getpid() == main and next(calls) == int(last):
        os.kill(main, int(number))
sys.setprofile(count)
cli.snapshot(arguments)
"""


@pytest.fixture
def crawl(tmp_path):
    reference = {"WARC-Refers-To-Date": "2026-07-20T12:00:00Z"}
    revisit = record("revisit", "https://news.example/59", b"", "2026-07-29T00:00:00Z", reference)
    records = [revisit, response("https://news.example/gone", b"", status=404), *stories(60)]
    return saved(tmp_path / "crawl.warc.gz", gzipped(records))


@pytest.fixture
def expected(crawl, tmp_path):
    assert add_paths(tmp_path / "expected.db", [crawl], Workers(1)).new == 61
    return fingerprint_of(tmp_path / "expected.db")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("number", "status"), [(9, -9), (2, 130)], ids=["kill", "ctrl-c"])
@pytest.mark.parametrize("call", random.Random(0).sample(range(300, 2500), 2))
def test_an_interrupted_add_is_finished_by_the_same_command(
    run, crawl, expected, tmp_path, number, status, call
):
    command = ["add", str(tmp_path / "c.db"), str(crawl), "--workers", "2"]
    program = [sys.executable, "-c", INTERRUPTED_ADD, str(number), str(call), *command]
    stopped = subprocess.run(program, capture_output=True, text=True, timeout=120)
    assert stopped.returncode == status and "Traceback" not in stopped.stderr
    assert run("snapshot", "verify", tmp_path / "c.db").exit_code == 0
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parts, "PART_BYTES", 4000)
        assert run("snapshot", *command).exit_code == 0
    assert fingerprint_of(tmp_path / "c.db") == expected
    assert skips_in(run, tmp_path / "c.db") == {"http_error": 1}


@pytest.mark.skipif(
    multiprocessing.get_start_method() != "fork", reason="workers inherit the fault"
)
@pytest.mark.parametrize(
    ("fault", "reason"),
    [(lambda: os._exit(1), "worker_crashed"), (lambda: 1 / 0, "extraction_failed")],
)
def test_a_page_that_crashes_a_worker_costs_only_itself(
    run, crawl, expected, tmp_path, monkeypatch, fault, reason
):
    extract = warc.extract
    monkeypatch.setattr(
        warc, "extract", lambda *page: fault() if page[2].endswith("/7") else extract(*page)
    )
    with Workers(2) as workers:
        summary = add_paths(tmp_path / "c.db", [crawl], workers)
    assert (summary.new, summary.skipped[reason]) == (60, 1)
    monkeypatch.undo()
    add_paths(tmp_path / "c.db", [crawl], Workers(1))
    assert fingerprint_of(tmp_path / "c.db") == expected
    assert skips_in(run, tmp_path / "c.db") == {"http_error": 1}


def test_a_cluster_that_loses_a_worker_gives_the_local_result(
    run, crawl, expected, tmp_path, monkeypatch
):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(parts, "PART_BYTES", 3000)
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        victims, store = [cluster.workers[0].pid], adding._Run._store

        def store_then_kill(self, harvest):
            store(self, harvest)
            if victims:
                os.kill(victims.pop(), signal.SIGKILL)

        monkeypatch.setattr(adding._Run, "_store", store_then_kill)
        options = ("--scheduler", cluster.scheduler_address)
        result = run("snapshot", "add", tmp_path / "c.db", crawl, *options)
    assert (result.exit_code, victims) == (0, [])
    assert fingerprint_of(tmp_path / "c.db") == expected
