import pickle
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from snapshot.captures import PageDate, Skip
from snapshot.corpus import Corpus, is_corpus
from snapshot.errors import InputError
from snapshot.store import postings, schema
from snapshot.store.summary import summarise
from snapshot.store.verify import verify
from snapshot.store.writer import CorpusWriter, prepare
from tests.builders import ACME, make_capture
from tests.store.corpora import build, numbered, sql

FULL = make_capture(
    text="Acme\0 text é",
    title="Title",
    known_by="2026-07-20T12:00:00.000001-04:00",
    published_at="2026-07-19",
    surroundings="A sidebar",
    page_dates=(PageDate("dateModified", "2026-07-20"),),
    provenance={"file": "a.warc", "cost": 0.5},
)


def summary(path):
    with Corpus.open(path) as corpus:
        return summarise(corpus)


def test_a_capture_comes_back_whole(tmp_path):
    prepared = pickle.loads(pickle.dumps(prepare(FULL)))
    with Corpus.open(build(tmp_path / "new folder" / "c ?#%.db", [prepared])) as corpus:
        assert list(corpus.captures()) == [(1, FULL)]
        assert corpus.entries() == [(1, prepared.key, FULL.url, FULL.known_by, "archive", "pages")]
        with pytest.raises(InputError, match="no capture 2"):
            list(corpus.captures([2]))


def test_stored_hashes_stay_the_same_from_release_to_release(tmp_path):
    assert verify(build(tmp_path / "c.db", [FULL])).fingerprint == (
        "sha256:2c108ef9a198e2e612906d900efb3cb100641169531cbd26d1cd41030381b838"
    )
    assert sql(tmp_path / "c.db", "SELECT min(term), count(*) FROM postings") == [(137835301524, 4)]


def test_half_a_surrogate_pair_is_stored_as_a_replacement(tmp_path):
    broken = make_capture("https://a/\ud800", "x \ud83d", title="\udc00", surroundings="\ud800")
    with Corpus.open(build(tmp_path / "c.db", [broken])) as corpus:
        assert corpus.view(ACME).read("https://a/\ud800").text == "x \ufffd"


def test_adding_twice_changes_no_byte(tmp_path):
    path = build(tmp_path / "c.db", [FULL, *numbered(5)])
    before = path.read_bytes()
    with CorpusWriter(path) as writer:
        assert writer.add(FULL) == 1
    assert (writer.new, writer.already_present) == (0, 1)
    assert path.read_bytes() == before


def test_order_and_commits_change_neither_the_summary_nor_the_provenance(tmp_path):
    captures = [FULL, replace(FULL, provenance={"ranking": "today"}), *numbered(30)]
    one = build(tmp_path / "one.db", captures)
    other = build(tmp_path / "other.db", captures[::-1], commit_every=4)
    assert summary(one) == summary(other)
    assert summary(one)["ranked_today"] == {"captures": 1, "share": 1 / 31}


@pytest.mark.parametrize(
    "change",
    [
        {"text": "x"},
        {"title": "x"},
        {"url": "x"},
        {"surroundings": "x"},
        {"page_dates": ()},
        {"published_at": None},
        {"known_by": ACME.cutoff},
    ],
)
def test_any_change_of_content_makes_another_capture(change):
    assert prepare(replace(FULL, **change)).key != prepare(FULL).key


def test_a_page_fetched_for_many_cutoffs_is_stored_and_indexed_once(tmp_path):
    copies = [replace(FULL, known_by=FULL.known_by.replace(day=day)) for day in range(1, 21)]
    path = build(tmp_path / "c.db", copies, commit_every=3)
    counts = "SELECT (SELECT count(*) FROM texts), (SELECT count(*) FROM markup), sum(size)"
    assert sql(path, f"{counts} FROM segments") == [(1, 1, 1)]
    assert summary(path)["captures"] == 20


def test_small_commits_leave_few_segments_and_full_ones_are_left_alone(tmp_path, monkeypatch):
    path = build(tmp_path / "small.db", numbered(64), commit_every=1)
    assert len(sql(path, "SELECT size FROM segments")) <= 6
    monkeypatch.setattr(postings, "MAX_SEGMENT_TEXTS", 8)
    monkeypatch.setattr(postings, "_SLICE", 3)
    capped = build(tmp_path / "capped.db", numbered(20))
    assert sql(capped, "SELECT size FROM segments") == [(8,), (8,), (4,)]
    assert verify(path).ok and verify(capped).ok


def test_skips_are_counted_once_and_can_be_withdrawn(tmp_path):
    with CorpusWriter(tmp_path / "c.db") as writer:
        for where in ("a", "a", "b\udcff", "c"):
            writer.skip(Skip("error page", where))
        writer.forget_skip("c")
    assert summary(writer.path)["skipped"] == {"error page": 2}


def test_what_revisits_need_outlives_the_writer(tmp_path):
    with CorpusWriter(tmp_path / "c.db") as writer:
        writer.remember_payload(writer.add(FULL), ["sha1:AB", "sha1:AB"])
        assert writer.captures_with_payload("sha1:AB") == [FULL]
        writer.remember_revisit("a.warc#3", "{}")
        writer.mark_finished("a.warc")
    with CorpusWriter(tmp_path / "c.db") as writer:
        assert writer.captures_with_payload("sha1:AB") == [FULL]
        assert writer.revisits() == [("a.warc#3", "{}")]
        assert writer.is_finished("a.warc") and not writer.is_finished("b.warc")


def foreign_database(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE captures (x)")


def newer_corpus(path):
    sql(build(path, [FULL]), "PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_text("case_id,company\n"), "not a corpus"),
        (lambda path: path.write_text("x"), "not a corpus"),
        (foreign_database, "not a corpus"),
        (newer_corpus, "format version 99.*Upgrade"),
    ],
)
@pytest.mark.parametrize("use", [Corpus.open, CorpusWriter, verify])
def test_a_foreign_or_newer_file_is_refused_untouched(tmp_path, make, message, use):
    make(path := tmp_path / "c.db")
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        use(path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_reading_never_creates_a_file_and_writing_takes_over_an_empty_one(tmp_path):
    path = tmp_path / "c.db"
    with pytest.raises(InputError, match="no such corpus"):
        Corpus.open(path)
    assert not path.exists() and not is_corpus(path) and not is_corpus(tmp_path)
    path.touch()
    assert not is_corpus(path)
    assert is_corpus(build(path, []))


def test_a_migration_runs_once_and_is_all_or_nothing(tmp_path, monkeypatch):
    path = build(tmp_path / "c.db", [FULL])

    def add_table(connection):
        connection.execute("CREATE TABLE notes (x)")

    def fail(_connection):
        raise KeyboardInterrupt

    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, add_table, fail])
    with pytest.raises(KeyboardInterrupt):
        Corpus.open(path)
    assert sql(path, "PRAGMA user_version") == [(1,)]
    schema.MIGRATIONS.pop()
    assert summary(path)["format_version"] == summary(path)["format_version"] == 2
    assert sql(path, "SELECT * FROM notes") == []


def test_a_corpus_is_made_where_the_file_system_has_no_links(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    assert verify(build(tmp_path / "c.db", [FULL])).captures == 1
    assert [path.name for path in tmp_path.iterdir()] == ["c.db"]
