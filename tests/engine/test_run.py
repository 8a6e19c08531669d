import json
import os
import subprocess

import pytest

from audit.findings import Finding, Severity, Verdict
from audit.screen import Assessment, Screen
from tests.builders import ACME, make_capture, make_case, write_jsonl
from tests.engine.world import BOLT, PREVIEW, RESULT, WEATHER, audit, page, read_rows, tables
from tests.faults import command_line
from tests.store.corpora import build


@pytest.mark.parametrize(
    ("text", "code", "verdict"),
    [(RESULT, 1, "leak"), (PREVIEW, 0, "clean"), (WEATHER, 0, "clean"), (" ", 3, "unchecked")],
)
def test_a_page_that_names_its_case_always_gets_a_row(run, tmp_path, text, code, verdict):
    done = audit(run, tmp_path, [page("a", text)])
    assert (done.code, done.verdicts) == (code, {"a": verdict})


def test_a_finding_quotes_its_evidence_and_keeps_its_id(run, tmp_path):
    first = audit(run, tmp_path, [page("a", RESULT)])
    finding = first.rows[0]["findings"][0]
    assert finding.keys() >= {"id", "detector", "quote", "reason", "severity"}
    assert "$0.47" in finding["quote"]
    assert "$0.47" in first.output
    again = audit(run, tmp_path, [page("b", WEATHER), page("a", RESULT)])
    assert again.rows[1]["findings"][0]["id"] == finding["id"]


def test_a_page_without_a_case_goes_to_the_companies_that_it_names(run, tmp_path):
    done = audit(run, tmp_path, [page("a", RESULT, None), page("b", WEATHER, None)])
    assert [(row["page_id"], row["case_id"]) for row in done.rows] == [("a", ACME.case_id)]


def test_a_page_needs_no_url(run, tmp_path):
    assert audit(run, tmp_path, [page("a", RESULT, url=None)]).verdicts == {"a": "leak"}


def test_one_case_can_be_chosen(run, tmp_path):
    pages = [page("a", RESULT), page("b", WEATHER, BOLT.case_id.lower())]
    done = audit(run, tmp_path, pages, "--case", BOLT.case_id)
    assert (done.code, done.verdicts) == (0, {"b": "clean"})


def test_a_broken_line_or_unknown_case_is_named_and_never_clean(run, tmp_path):
    path = write_jsonl(tmp_path / "p.jsonl", [page("a", PREVIEW), page("b", RESULT, "NOPE")])
    path.write_text(path.read_text() + '{"url": "https://news.example/c", "text": "Acme rep')
    done = audit(run, tmp_path, path)
    assert done.code == 3
    assert "line 2: its case NOPE" in done.output
    assert "line 3: not valid JSON" in done.output


def test_a_file_of_no_known_kind_is_bad_input(run, tmp_path):
    (tmp_path / "photo.bin").write_bytes(bytes(range(256)))
    done = audit(run, tmp_path, tmp_path / "photo.bin")
    assert done.code == 2
    assert "photo.bin" in done.output


def test_without_answers_it_says_so_and_still_reads_wording(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pages = write_jsonl(tmp_path / "web.jsonl", [page("a", RESULT)])
    result = run("audit", "run", pages, *tables(tmp_path)[:2])
    assert result.exit_code == 1
    assert "No answers were given" in result.output
    assert read_rows(tmp_path / "reports" / "web")[0]["verdict"] == "leak"


def test_a_case_with_a_ticker_alone_is_warned_of(run, tmp_path):
    cases = tables(tmp_path, [make_case(company="")])[:2]
    corpus = build(tmp_path / "corpus.db", [make_capture(text=RESULT)])
    for command in ("run", "clean"):
        output = run("audit", command, corpus, *cases, "--out", tmp_path / command).output
        assert "no company name is given for 1 case" in output


@pytest.mark.parametrize(("options", "code"), [((), 0), (("--fail-on", "suspect"), 1)])
def test_a_suspect_fails_only_when_asked(run, tmp_path, monkeypatch, options, code):
    doubt = Finding("any", Verdict.SUSPECT, Severity.HINT, WEATHER, "A doubt.")
    monkeypatch.setattr(Screen, "check", lambda *_: {ACME.case_id: Assessment((doubt,), True)})
    assert audit(run, tmp_path, [page("a", WEATHER)], *options).code == code


def test_a_corpus_is_checked_through_each_view(run, tmp_path):
    captures = [
        make_capture("https://news.example/story", PREVIEW),
        make_capture("https://news.example/story", RESULT, "2026-08-06T00:00:00Z"),
        make_capture("https://news.example/rain", WEATHER),
        make_capture("https://news.example/undated", RESULT, None),
    ]
    done = audit(run, tmp_path, build(tmp_path / "corpus.db", captures))
    assert done.code == 0
    assert [(row["case_id"], row["verdict"]) for row in done.rows] == [(ACME.case_id, "clean")]
    assert "1 later capture" in done.output
    assert "1 capture with no time" in done.output


def test_a_dismissed_finding_stays_dismissed(run, tmp_path):
    first = audit(run, tmp_path, [page("a", RESULT)])
    decisions = [{"id": one["id"], "decision": "dismissed"} for one in first.rows[0]["findings"]]
    write_jsonl(first.out / "decisions.jsonl", decisions)
    again = audit(run, tmp_path, [page("a", RESULT)])
    assert (again.code, again.verdicts) == (0, {"a": "clean"})


def test_a_page_that_kills_its_worker_is_unchecked_and_costs_no_other(run, tmp_path, monkeypatch):
    check = Screen.check
    monkeypatch.setattr(
        Screen,
        "check",
        lambda self, capture, *a: (
            os._exit(1) if "fatal" in capture.url else check(self, capture, *a)
        ),
    )
    pages = [page("a", RESULT), page("fatal", PREVIEW), page("b", PREVIEW)]
    done = audit(run, tmp_path, pages, "--workers", 2)
    assert done.verdicts == {"a": "leak", "fatal": "unchecked", "b": "clean"}


def test_the_report_records_its_inputs(run, tmp_path):
    done = audit(run, tmp_path, [page("a", PREVIEW)], "--without", "time")
    summary = json.dumps(json.loads((done.out / "summary.json").read_text()))
    for expected in ("pages.jsonl", "cases.jsonl", "answers.jsonl", '"detectors off": "time"'):
        assert expected in summary


def test_a_quote_that_the_terminal_cannot_show_is_no_failure(run, tmp_path):
    pages = write_jsonl(tmp_path / "pages.jsonl", [page("a", RESULT.replace("of $", "→ $"))])
    done = subprocess.run(
        command_line("audit", "run", pages, *tables(tmp_path), "--out", tmp_path / "report"),
        capture_output=True,
        env={**os.environ, "PYTHONIOENCODING": "cp1252"},
    )
    assert (done.returncode, done.stderr) == (1, b"")
    assert b"? $0.47" in done.stdout
