"""Builds that are killed, share a corpus, fill the disk or lose a worker."""

import os
import random
import signal
import subprocess
import threading
from itertools import count
from types import SimpleNamespace

import pytest

from snapshot.fetch import intake
from tests.faults import command_line, dask_cluster
from tests.fetch.world import NEXT, fingerprint_of, requests_to

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")


@pytest.fixture
def start(world):
    """Start the build as a process of its own."""

    def process(workers=1, largest_file=None):
        def as_from_a_terminal():
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            if largest_file:
                resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))

        return subprocess.Popen(
            command_line("snapshot", "build", world.recipe, "--workers", workers, "--rate", 1000),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=as_from_a_terminal,
        )

    return process


@pytest.fixture
def finish(build, world, run, corpus, tmp_path):
    """Check that running again gives an undisturbed build's corpus. Returns repeated requests."""

    def repeated():
        assert run("snapshot", "verify", corpus).exit_code == 0
        assert build().exit_code == 0
        twice = [request[1:3] for request, times in requests_to(world).items() if times > 1]
        build("--corpus", tmp_path / "undisturbed.db")
        assert fingerprint_of(corpus) == fingerprint_of(tmp_path / "undisturbed.db")
        return twice

    return repeated


@pytest.mark.parametrize(
    ("how", "service", "part"),
    [
        (signal.SIGKILL, "sec", "/Archives/"),
        (signal.SIGINT, "commoncrawl", "CC-NEWS-20260805"),
        (signal.SIGKILL, "exa", "call"),
        (signal.SIGINT, "exa", "call"),
        (signal.SIGTERM, "exa", "call"),
    ],
)
def test_an_interrupted_build_resumes_and_buys_nothing_twice(
    start, finish, world, how, service, part
):
    waits_for_its_reply = service == "exa" and how != signal.SIGKILL
    unanswered = []

    def interrupt(seen):
        if not unanswered and part in seen.target + seen.body.decode():
            unanswered.append((seen.target, seen.body))
            process.send_signal(how)
            if not waits_for_its_reply:
                ended.wait(60)

    ended = threading.Event()
    world.mocks[service].on_request = interrupt
    with start() as process:
        said = process.communicate(timeout=120)[1]
    ended.set()

    assert process.returncode == (130 if how == signal.SIGINT else -how)
    assert "Traceback" not in said
    assert finish() == ([] if waits_for_its_reply else unanswered)


def test_a_build_that_is_stopped_again_and_again_at_random_still_finishes(start, finish, world):
    chance, signals = random.Random(0), [signal.SIGKILL, signal.SIGINT, signal.SIGKILL]
    for how in signals:
        with start(workers=2) as process:
            timer = threading.Timer(chance.uniform(0, 0.02), process.send_signal, [how])
            numbers, chosen = count(1), chance.randint(2, 7)
            for mock in world.mocks.values():
                mock.on_request = lambda _, n=numbers, c=chosen, t=timer: next(n) == c and t.start()
            process.communicate(timeout=120)
    for mock in world.mocks.values():
        mock.on_request = lambda _: None
    assert len(finish()) <= 2 * len(signals)  # one in flight for each worker


def test_two_builds_at_once_buy_nothing_twice(start, finish, world):
    with start() as one, start() as other:
        said = [process.communicate(timeout=120)[1] for process in (one, other)]
    assert (one.returncode, other.returncode) == (0, 0), said
    assert [target for target, _ in finish() if "CC-NEWS-" not in target] == []


def test_a_corpus_that_fills_the_disk_loses_no_response(start, finish, world, exa):
    words = random.Random(0).randbytes(60_000).hex(" ", 3)
    exa.add("https://news.example/long", f"Acme guidance {words}")
    with start(largest_file=250_000) as process:
        said = process.communicate(timeout=120)[1]
    assert process.returncode == 2 and "full" in said and "Traceback" not in said
    assert exa.requests and finish() == []


def test_nothing_is_bought_on_a_full_disk(fetch, exa, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=4096))
    outcome = fetch("exa")
    assert (outcome.exit_code, exa.requests) == (1, [])
    assert "too full" in outcome.said


def _die(_parcel):
    os._exit(1)


def test_a_page_that_kills_its_worker_is_counted_and_read_next_time(
    fetch, world, run, corpus, monkeypatch
):
    with monkeypatch.context() as deadly:
        deadly.setattr(intake, "_open", _die)
        assert fetch("sec", "--workers", 2).skipped == {"worker_crashed": 2}
    again = fetch("sec")
    assert (again.new, again.requests) == (1, 0)
    assert "worker_crashed" not in run("snapshot", "info", corpus, "--json").stdout


def test_a_cluster_that_loses_a_worker_sifts_what_one_process_does(
    fetch, world, commoncrawl, corpus
):
    pytest.importorskip("distributed")
    flags = ("--from", "2026-08-01", "--to", "2026-08-31")
    assert fetch("commoncrawl", *flags, cases=[NEXT]).new == 2
    expected = fingerprint_of(corpus)
    corpus.parent.rename(corpus.parent.with_name("local"))
    with dask_cluster() as cluster:
        numbers = count(1)  # two requests at once may both see the list at the same length
        commoncrawl.on_request = lambda _: next(numbers) == 4 and cluster.kill_one()
        outcome = fetch("commoncrawl", *flags, "--scheduler", cluster.address, cases=[NEXT])
    assert next(numbers) > 4
    assert (outcome.exit_code, fingerprint_of(corpus)) == (0, expected)
