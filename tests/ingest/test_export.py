import json
from dataclasses import replace
from datetime import datetime

import pytest
from warcio.archiveiterator import ArchiveIterator

from snapshot.captures import Basis, PageDate
from snapshot.sources.pages import text_sha256
from tests.builders import ACME, make_capture, write_jsonl
from tests.ingest.files import captures_in, fingerprint_of
from tests.store.corpora import build, seal

CAPTURES = [
    make_capture("https://a.example/é x\r\nWARC-Date: 2001", " One\u2028line\r\n", title="A\nB"),
    make_capture("https://b.example/", "<html>b", basis=Basis.VENDOR, published_at="2026-07-01"),
    make_capture("https://c.example/", "c", basis=Basis.SEC, published_at="2026-07-01T10:00:00Z"),
    make_capture(
        "urn:d",
        "d",
        "2026-07-20T12:00:00.5Z",
        basis=Basis.DECLARED,
        surroundings="Sidebar " * 9000,
        page_dates=(PageDate("dateModified", "2026-07-02"),),
        provenance={"ranking": "today", "cost_usd": 0.5},
    ),
    make_capture("https://later.example/", "Results", "2026-08-05T20:00:00Z"),
]
UNDATED = make_capture("https://undated.example/", "u", None)


@pytest.fixture
def corpus(tmp_path):
    return build(tmp_path / "c.db", CAPTURES)


def rows(path):
    return [json.loads(line) for line in path.read_text("ascii").splitlines()]


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.warc", "a.warc.gz"])
def test_a_round_trip_changes_nothing(run, corpus, tmp_path, name):
    out, again = tmp_path / name, tmp_path / "again.db"
    run("snapshot", "export", corpus, "--out", out)
    first = out.read_bytes()
    run("snapshot", "add", again, out, "--workers", 1)
    run("snapshot", "export", again, "--out", out)
    assert captures_in(again) == captures_in(corpus)
    assert (fingerprint_of(again), out.read_bytes()) == (fingerprint_of(corpus), first)


def test_other_tools_read_the_warc_and_no_time_is_invented(run, tmp_path):
    corpus = build(tmp_path / "c.db", [*CAPTURES, UNDATED])
    result = run("snapshot", "export", corpus, "--out", tmp_path / "a.warc.gz")
    with (tmp_path / "a.warc.gz").open("rb") as stream:
        found = {
            record.content_stream().read().decode(): record.rec_headers["Snapshot-Basis"]
            for record in ArchiveIterator(stream, check_digests="raise")
        }
    assert found == {capture.text: capture.basis for capture in CAPTURES}
    assert "Left out 1 capture" in result.stderr


def test_streetbench_needs_a_seal_or_consent(run, corpus, tmp_path):
    out, cases = tmp_path / "d.jsonl", write_jsonl(tmp_path / "cases.jsonl", [ACME.to_json()])
    command = ("snapshot", "export", corpus, "--format", "streetbench", "--out", out)
    refused = run(*command, "--cases", cases)
    assert (refused.exit_code, out.exists()) == (2, False) and "--unaudited" in refused.stderr
    assert "--cases" in run(*command, "--unaudited").stderr
    assert run(*command, "--cases", cases, "--unaudited").exit_code == 0
    assert len(rows(out)) == 4


def test_streetbench_serves_every_row_and_the_basis_returns(run, corpus, tmp_path):
    cases = [ACME, replace(ACME, case_id="B")]
    sealed = seal(corpus, tmp_path / "s.db", cases, withhold=lambda capture: capture.text == "d")
    run("snapshot", "export", sealed, "--format", "streetbench", "--out", tmp_path / "d.jsonl")
    documents = rows(tmp_path / "d.jsonl")
    assert len({(row["case_id"], row["doc_id"]) for row in documents}) == len(documents) == 6
    for row in documents:
        assert row["text_sha256"] == text_sha256(row["text"])
        assert datetime.fromisoformat(row["published_at"]) <= ACME.cutoff
        assert datetime.fromisoformat(row["captured_at"]) <= ACME.cutoff
    assert [row["published_at_is_bound"] for row in documents[:3]] == [True, True, False]
    run("snapshot", "add", tmp_path / "again.db", tmp_path / "d.jsonl", "--workers", 1)
    assert captures_in(tmp_path / "again.db") == CAPTURES[:3]


def test_as_of_narrows_but_not_a_seal(run, corpus, tmp_path):
    options = ("--out", tmp_path / "a.jsonl", "--as-of", "2026-08-01")
    run("snapshot", "export", corpus, *options)
    assert len(rows(tmp_path / "a.jsonl")) == 4
    assert run("snapshot", "export", seal(corpus, tmp_path / "s.db", [ACME]), *options).exit_code


def test_a_corpus_is_never_overwritten(run, corpus):
    assert run("snapshot", "export", corpus, "--out", corpus).exit_code == 2
    assert len(captures_in(corpus)) == 5
