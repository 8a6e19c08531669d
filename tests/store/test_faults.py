"""Kills, interrupts, a full disk and company at the file, with real processes and real SQLite."""

import itertools
import multiprocessing
import os
import random
import resource
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from snapshot.corpus import Corpus, is_corpus
from snapshot.errors import SnapshotError
from snapshot.store import database, postings
from snapshot.store.verify import verify
from snapshot.store.writer import CorpusWriter
from tests.builders import ACME
from tests.store.corpora import build, numbered, seal

PAGES = numbered(24)
BULKY = numbered(40, padding=random.Random(0).randbytes(6000).hex())


def start(work):
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    return process


def exit_code(process):
    process.join(60)
    return process.exitcode


def killed_at_statement(number, work):
    def doomed():
        connect, statements = database._connect, itertools.count(1)

        def count_down(_statement):
            if next(statements) == number:
                os.kill(os.getpid(), signal.SIGKILL)

        def watched(*arguments):
            connection = connect(*arguments)
            connection.set_trace_callback(count_down)
            return connection

        database._connect = watched
        work()

    return exit_code(start(doomed)) == -signal.SIGKILL


def with_disk_of(size, work, *, fatal=False):
    """Run where no file can grow past a size. If fatal, the process dies inside that write."""

    def limited():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if fatal else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        with pytest.raises(SnapshotError, match=r"disk (is|may be) full"):
            work()

    return exit_code(start(limited))


def fingerprint(path):
    result = verify(path)
    assert result.problems == []
    return result.fingerprint


@pytest.mark.parametrize("statement", [5, 14, 30, *random.Random(0).sample(range(31, 250), 6)])
def test_a_killed_add_leaves_a_sound_corpus_that_the_same_add_finishes(tmp_path, statement):
    path = tmp_path / "c.db"
    assert killed_at_statement(statement, lambda: build(path, PAGES, commit_every=5))
    if path.exists():
        assert verify(path).problems == []
    assert fingerprint(build(path, PAGES)) == fingerprint(build(tmp_path / "whole.db", PAGES))


def test_a_death_in_the_middle_of_a_commit_is_rolled_back_by_the_next_reader(tmp_path):
    path = build(tmp_path / "c.db", PAGES)
    before = fingerprint(path)
    room = path.stat().st_size + 50_000
    assert with_disk_of(room, lambda: build(path, BULKY), fatal=True) == -signal.SIGXFSZ
    assert (tmp_path / "c.db-journal").exists()
    assert fingerprint(path) == before
    assert not (tmp_path / "c.db-journal").exists()


def test_a_killed_seal_leaves_the_old_file_and_no_draft_that_opens(tmp_path):
    source = build(tmp_path / "c.db", PAGES[:4])
    out = seal(build(tmp_path / "old.db", PAGES[:1]), tmp_path / "out" / "s.db", [ACME])
    old, kills = out.read_bytes(), 0
    while killed_at_statement(30 + 9 * kills, lambda: seal(source, out, [ACME])):
        kills += 1
        assert out.read_bytes() == old
        assert [path for path in out.parent.iterdir() if is_corpus(path)] == [out]
    assert kills > 5
    assert out.read_bytes() == seal(source, tmp_path / "whole.db", [ACME]).read_bytes()


def test_a_full_disk_stops_an_add_and_loses_nothing_committed(tmp_path):
    path = build(tmp_path / "c.db", PAGES)
    assert with_disk_of(path.stat().st_size + 90_000, lambda: build(path, BULKY, (), 5)) == 0
    assert len(PAGES) < verify(path).captures < len(PAGES + BULKY)
    assert fingerprint(build(path, BULKY)) == fingerprint(build(tmp_path / "w.db", PAGES + BULKY))


def test_sqlite_reporting_a_full_disk_is_worded_and_ends_the_writer(tmp_path):
    with CorpusWriter(tmp_path / "c.db") as writer:
        writer._database.rows("PRAGMA max_page_count = 30")
        with pytest.raises(SnapshotError, match="The disk is full"):
            for page in BULKY:
                writer.add(page)
        with pytest.raises(SnapshotError, match="an earlier write failed"):
            writer.commit()
    assert verify(writer.path).ok


def test_a_full_disk_leaves_no_sealed_file_and_no_half_made_corpus(tmp_path):
    source = build(tmp_path / "c.db", BULKY)
    assert with_disk_of(100_000, lambda: seal(source, tmp_path / "s.db", [ACME])) == 0
    assert with_disk_of(10_000, lambda: build(tmp_path / "new.db", PAGES)) == 0
    assert list(tmp_path.iterdir()) == [source]


def test_an_interrupt_between_captures_keeps_them_and_one_inside_a_write_does_not(
    tmp_path, monkeypatch
):
    def interrupt(*_):
        raise KeyboardInterrupt

    path = tmp_path / "c.db"
    with pytest.raises(KeyboardInterrupt), CorpusWriter(path) as writer:
        writer.add(PAGES[0])
        interrupt()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(postings.SegmentBuilder, "add", interrupt)
        build(path, PAGES)
    assert (verify(path).ok, verify(path).captures) == (True, 1)


def test_two_processes_create_and_fill_one_corpus(tmp_path):
    path, halves = tmp_path / "c.db", (numbered(40), numbered(40, start=20))
    writers = [start(lambda half=half: build(path, half, commit_every=4)) for half in halves]
    assert list(map(exit_code, writers)) == [0, 0]
    assert fingerprint(path) == fingerprint(build(tmp_path / "whole.db", numbered(60)))


def test_a_writer_waits_for_the_lock_and_in_the_end_says_why(tmp_path, monkeypatch):
    path = tmp_path / "c.db"
    monkeypatch.setattr(database, "_LOCK_POLL_SECONDS", 0.005)
    with ThreadPoolExecutor(1) as pool, CorpusWriter(path) as first:
        first.add(PAGES[0])
        with monkeypatch.context() as patch, pytest.raises(SnapshotError, match="locked"):
            patch.setattr(database, "LOCK_WAIT_SECONDS", 0.02)
            build(path, PAGES)
        second = pool.submit(build, path, PAGES[1:])
        assert not threading.Event().wait(0.05) and not second.done()
    assert second.result() == path
    assert verify(path).captures == len(PAGES)


def test_readers_see_whole_commits_while_another_process_writes(tmp_path):
    path = build(tmp_path / "c.db", numbered(5))
    writer = start(lambda: build(path, numbered(150), commit_every=5))
    with Corpus.open(path) as corpus:
        while True:
            finished = not writer.is_alive()
            view = corpus.view(ACME)
            assert len(view.search("acme", 999)) == len(view.capture_ids)
            assert len(view.capture_ids) % 5 == 0
            assert verify(path).ok
            if finished:
                break
    assert (exit_code(writer), len(view.capture_ids)) == (0, 150)


def test_an_open_transaction_neither_blocks_nor_shows_to_readers(tmp_path):
    path = build(tmp_path / "c.db", PAGES[:1])
    with CorpusWriter(path) as writer:
        writer.add(PAGES[1])
        assert (verify(path).ok, verify(path).captures) == (True, 1)
