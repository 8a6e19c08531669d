import json

import pytest

from snapshot.store.records import prepare_text
from tests.builders import ACME, make_capture
from tests.store.corpora import build, numbered, seal, sql

FORGED = f"x'{prepare_text('', 'EPS was 2.71').body.hex()}'"


@pytest.fixture
def corpus(tmp_path):
    return build(tmp_path / "c.db", [*numbered(30), make_capture(text="x", surroundings="side")])


def test_the_fingerprint_names_the_captures_whatever_their_order(run, tmp_path):
    def checked(name, captures):
        result = run("snapshot", "verify", build(tmp_path / name, captures), "--json")
        assert result.exit_code == 0
        return json.loads(result.stdout)["fingerprint"]

    fingerprint = checked("a.db", numbered(9))
    assert fingerprint == checked("b.db", numbered(9)[::-1] * 2) != checked("c.db", numbered(8))
    assert fingerprint in run("snapshot", "verify", tmp_path / "a.db").stdout
    assert fingerprint in run("snapshot", "info", tmp_path / "a.db").stdout


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (f"UPDATE texts SET body = {FORGED} WHERE id = 3", "text of https://news.example/3"),
        ("UPDATE texts SET body = 'plain' WHERE id = 3", "text of https://news.example/3"),
        ("UPDATE texts SET title = 'x' WHERE id = 3", "text of https://news.example/3"),
        ("UPDATE texts SET sequence = x'00' WHERE id = 3", "text of https://news.example/3"),
        ("UPDATE captures SET known_by = 0 WHERE id = 4", "capture of https://news.example/3"),
        ("UPDATE captures SET variant = 'x' WHERE id = 4", "capture of https://news.example/3"),
        ("UPDATE captures SET text_id = 0 WHERE id = 4", "capture of https://news.example/3"),
        (f"UPDATE markup SET body = {FORGED}", "Surroundings 1"),
        ("UPDATE markup SET body = x'00'", "surroundings could not be checked"),
        ("DELETE FROM captures WHERE id = 4", "Captures have been removed"),
        ("DELETE FROM texts", "missing row of texts"),
        ("DELETE FROM postings WHERE rowid = 2", "index does not match"),
        ("UPDATE postings SET data = x'000009' WHERE rowid = 2", "index does not match"),
        ("UPDATE segments SET lengths = zeroblob(length(lengths))", "index does not match"),
        ("DELETE FROM segments", "index lacks"),
        ("DROP TABLE postings", "no such table"),
    ],
)
def test_damage_is_found_and_named(run, corpus, damage, message):
    sql(corpus, damage)
    result = run("snapshot", "verify", corpus)
    assert result.exit_code == 1
    assert message in result.stdout
    assert "sha256" not in result.stdout


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("DELETE FROM captures WHERE id = 31", "not the ones that were sealed"),
        ("INSERT INTO skips VALUES ('a', 'b')", "holds skips"),
        ("UPDATE captures SET known_by = known_by * 2", "after its cutoff"),
    ],
)
def test_changes_to_a_sealed_file_are_found(run, corpus, tmp_path, damage, message):
    sealed = seal(corpus, tmp_path / "s.db", [ACME])
    assert "Seal: sha256:" in run("snapshot", "verify", sealed).stdout
    sql(sealed, damage)
    result = run("snapshot", "verify", sealed)
    assert result.exit_code == 1
    assert message in result.stdout


def test_a_copy_cut_short_fails_and_is_not_searched(run, corpus):
    corpus.write_bytes(corpus.read_bytes()[:20_000])
    assert run("snapshot", "verify", corpus).exit_code == 1
    result = run("snapshot", "search", corpus, "acme", "--as-of", "2027-01-01")
    assert (result.exit_code, "is damaged" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE texts SET body = x'0102'",
        "UPDATE texts SET body = 'plain'",
        "DELETE FROM texts",
        "UPDATE postings SET data = x'0102'",
        "DELETE FROM segments",
        "UPDATE segments SET lengths = x'01'",
        "INSERT INTO cases VALUES ('a', '{', NULL)",
    ],
)
@pytest.mark.parametrize("query", ["acme", '"acme story3"'])
def test_searching_a_damaged_corpus_gives_a_message(run, corpus, damage, query):
    sql(corpus, damage)
    result = run("snapshot", "search", corpus, query, "--as-of", "2027-01-01")
    assert (result.exit_code, "is damaged" in result.stderr) == (2, True)
