import json

import pytest

from audit.engine.withholding import is_withheld
from audit.findings import Finding, Severity, Verdict, finding_id
from snapshot import Basis, Corpus, NotAvailable, SealError
from tests.builders import ACME, make_capture, write_jsonl
from tests.engine.world import BOLT, PREVIEW, RESULT, WEATHER, audit, tables
from tests.store.corpora import build

STORY = "https://news.example/story"
LATER = "2026-07-25T00:00:00Z"


def clean(run, folder, captures, *options):
    corpus, sealed = build(folder / "corpus.db", captures), folder / "sealed.db"
    result = run("audit", "clean", corpus, *tables(folder), "--out", sealed, *options)
    assert result.exit_code == 0, result.output
    return sealed, result


def served(sealed, case=ACME):
    with Corpus.open(sealed) as corpus:
        return {page.text for _, page in corpus.captures(corpus.view(case.case_id).capture_ids)}


@pytest.mark.parametrize("basis", list(Basis))
@pytest.mark.parametrize("verdict", list(Verdict))
def test_what_is_withheld(verdict, basis):
    findings = [Finding("any", verdict, Severity.HINT, "quote", "reason")]
    doubted = verdict is Verdict.SUSPECT and basis not in (Basis.ARCHIVE, Basis.SEC)
    always = verdict in (Verdict.LEAK, Verdict.UNCHECKED)
    assert is_withheld(findings, basis) == (always or doubted)
    assert is_withheld(findings, basis, strict=True) == (verdict is not Verdict.CLEAN)


def test_withholding_the_newest_version_uncovers_only_a_checked_one(run, tmp_path):
    versions = [
        make_capture(STORY, PREVIEW, "2026-07-01T00:00:00Z"),
        make_capture(STORY, RESULT + " Shares rose.", "2026-07-10T00:00:00Z"),
        make_capture(STORY, RESULT, LATER),
    ]
    sealed, _ = clean(run, tmp_path, versions)
    assert served(sealed) == {PREVIEW}
    assert served(sealed, BOLT) == {RESULT}
    assert audit(run, tmp_path, sealed).code == 0


def test_a_leaking_sidebar_withholds_the_whole_page(run, tmp_path):
    old = make_capture(STORY, "Acme Widgets opened a new plant in Ohio.", surroundings=RESULT)
    sealed, _ = clean(run, tmp_path, [old, make_capture(text=WEATHER)])
    assert served(sealed) == {WEATHER}
    with Corpus.open(sealed) as corpus, pytest.raises(NotAvailable):
        corpus.view(ACME.case_id).read(STORY)


def test_no_answer_finding_or_unservable_text_is_in_the_sealed_bytes(run, tmp_path):
    captures = [
        make_capture("https://news.example/quokka", RESULT + " Quokka.", title="Quokka"),
        make_capture("https://news.example/wombat", "Wombat.", "2026-09-01T00:00:00Z"),
        make_capture("https://news.example/numbat", "Numbat.", None),
        make_capture(STORY, WEATHER, surroundings="Bilby"),
    ]
    sealed, _ = clean(run, tmp_path, captures, "--case", ACME.case_id)
    content = sealed.read_bytes().lower()
    for secret in ("quokka", "wombat", "numbat", "bilby", "0.47", "7319", "4321", "boltzmann"):
        assert secret.encode() not in content
    with Corpus.open(sealed) as corpus:
        assert [(c.text, c.surroundings) for _, c in corpus.captures()] == [(WEATHER, "")]
        with pytest.raises(SealError):
            corpus.view(BOLT.case_id)


def test_decisions_in_the_corpus_own_report_are_followed(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    captures = [make_capture(STORY, RESULT)]
    findings = audit(run, tmp_path, build(tmp_path / "corpus.db", captures)).rows[0]["findings"]
    decisions = [{"id": finding["id"], "decision": "dismissed"} for finding in findings]
    write_jsonl(tmp_path / "reports" / "corpus" / "decisions.jsonl", decisions)
    sealed, result = clean(run, tmp_path, captures)
    assert served(sealed) == {RESULT}
    assert "Followed" in result.output


def test_json_gives_each_case_counts(run, tmp_path):
    _, result = clean(run, tmp_path, [make_capture(STORY, RESULT)], "--json")
    counts = [(row["kept"], row["withheld_leak"]) for row in json.loads(result.stdout)["cases"]]
    assert counts == [(0, 1), (1, 0)]


def test_a_sealed_corpus_is_not_cleaned_again(run, tmp_path):
    sealed, _ = clean(run, tmp_path, [make_capture(text=WEATHER)])
    result = run("audit", "clean", sealed, *tables(tmp_path), "--out", tmp_path / "again.db")
    assert result.exit_code == 2
    assert "sealed already" in result.output


@pytest.mark.parametrize("detector", ["gist", "results-wording", "later-event"])
def test_a_confirmed_sentence_outlives_a_change_of_the_detectors(run, tmp_path, detector):
    guess = f"{ACME.company} opened a plant."
    page = make_capture(STORY, f"It was a quiet week. {guess}")
    decision = {"id": finding_id(ACME.case_id, STORY, detector, guess), "decision": "confirmed"}
    decisions = write_jsonl(tmp_path / "d.jsonl", [decision])
    kept = make_capture("https://news.example/other", page.text + " Then it rained.")
    sealed, result = clean(run, tmp_path, [page, kept], "--decisions", decisions)
    assert served(sealed) == {kept.text}
    assert "Followed 1 decision " in result.output


def test_a_confirmed_finding_that_does_not_come_up_is_named(run, tmp_path):
    decisions = write_jsonl(tmp_path / "d.jsonl", [{"id": "by-a-judge", "decision": "confirmed"}])
    _, result = clean(run, tmp_path, [make_capture(STORY, PREVIEW)], "--decisions", decisions)
    assert "Followed 0 decisions" in result.output
    assert "1 confirmed finding did not come up, and so withheld nothing: by-a-" in result.output
