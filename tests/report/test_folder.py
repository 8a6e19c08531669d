"""The files of a report folder, through reruns and faults."""

import csv
import errno
import json
import os
import signal
from dataclasses import replace
from itertools import count

import pytest

from audit.report import add_section, load_results, write_report
from audit.results import InputRecord
from snapshot.errors import InputError, SnapshotError
from tests.builders import make_case
from tests.report.samples import (
    ACME,
    BOLT,
    attempt,
    contents,
    finding,
    mixed_results,
    page,
    results_of,
    rows_in,
    score_section,
)

FOR_PAGES = {"report.html", "report-data.json", "summary.json", "summary.md", "verdicts.jsonl"}
FOR_LOGS = {"attempts.jsonl", "attempts.csv", "rerun.txt"}


def test_the_files_have_the_fields_that_scripts_rely_on(tmp_path):
    write_report(mixed_results(), tmp_path)
    assert set(contents(tmp_path)) == FOR_PAGES | FOR_LOGS
    verdicts, attempts = rows_in(tmp_path / "verdicts.jsonl"), rows_in(tmp_path / "attempts.jsonl")
    assert [(row["page_id"], row["verdict"]) for row in verdicts] == [
        ("p1", "leak"),
        ("p2", "clean"),
        ("p3", "suspect"),
        ("p4", "clean"),
    ]
    leak = finding()
    expected = {"id": leak.id, "detector": "figures", "quote": leak.quote, "reason": leak.reason}
    assert verdicts[0]["findings"][0].items() >= (expected | {"severity": 4}).items()
    assert [(row["attempt_id"], row["case_id"], row["verdict"]) for row in attempts] == [
        ("run1", ACME.case_id, "leak"),
        ("run2", ACME.case_id, "clean"),
        ("run3", None, "unchecked"),
    ]
    assert (tmp_path / "rerun.txt").read_text() == f"{ACME.case_id}\n"
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["verdict"] == "leak"
    assert summary["pages"] == {"leak": 1, "unchecked": 0, "suspect": 1, "clean": 2, "total": 4}
    assert summary["by_case"][2]["warnings"] == ["The company pre-announced 81.5."]


def test_results_come_back_as_they_were_and_give_the_same_bytes(tmp_path):
    write_report(mixed_results(), tmp_path / "a")
    assert load_results(tmp_path / "a") == mixed_results()
    write_report(load_results(tmp_path / "a"), tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_the_spreadsheet_holds_no_formula(tmp_path):
    bad = finding(quote='=HYPERLINK("x"),\nnext \ud800')
    write_report(results_of(attempt(bad, attempt_id="@run")), tmp_path)
    with (tmp_path / "attempts.csv").open(newline="") as stream:
        (row,) = csv.DictReader(stream)
    assert (row["attempt_id"], row["quote"]) == ("'@run", '\'=HYPERLINK("x"),\nnext ?')


def test_markdown_has_no_page_text_no_answers_and_no_live_markup(tmp_path):
    write_report(mixed_results(), tmp_path)
    text = (tmp_path / "summary.md").read_text()
    assert text.startswith("## Leak audit: 1 of 3 attempts saw a leak.")
    assert not any(secret in text for secret in ("0.47", "913", "81.5", "news.example"))
    case = make_case(case_id="<img>|[a](https://b)\n# c")
    write_report(results_of(page(finding(), case=case), cases=[case]), tmp_path)
    assert r"| \<img\>\|\[a\](https\://b) \# c | Leak |" in (tmp_path / "summary.md").read_text()


def test_a_rerun_drops_old_attempt_files_and_nothing_else(tmp_path):
    write_report(mixed_results(), tmp_path)
    theirs = {"decisions.jsonl": b'{"id": "a", "decision": "dismissed"}\n', "notes.txt": b"mine"}
    for name, data in theirs.items():
        (tmp_path / name).write_bytes(data)
    write_report(results_of(page()), tmp_path)
    assert set(contents(tmp_path)) == FOR_PAGES | set(theirs)
    assert contents(tmp_path).items() >= theirs.items()


def test_the_users_files_with_our_names_are_spared(tmp_path):
    log = tmp_path / "attempts.jsonl"
    log.write_text("mine")
    write_report(results_of(page()), tmp_path)
    with pytest.raises(InputError, match="overwrite this input"):
        write_report(results_of(attempt(), inputs=[InputRecord(str(log), "codex", "")]), tmp_path)
    assert log.read_text() == "mine"
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper" / "summary.md").write_text("mine")
    with pytest.raises(InputError, match="overwrite this file"):
        write_report(results_of(page()), tmp_path / "paper")
    with pytest.raises(InputError, match="a report is a folder"):
        write_report(results_of(page()), log)


def test_a_full_disk_leaves_the_earlier_report_whole(tmp_path, monkeypatch):
    write_report(mixed_results(), tmp_path)
    before = contents(tmp_path)
    for failing in range(len(FOR_PAGES)):
        calls = count()

        def fsync(_handle, calls=calls, failing=failing):
            if next(calls) == failing:
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(os, "fsync", fsync)
        with pytest.raises(SnapshotError, match=r"No space left on device.*the earlier one"):
            write_report(results_of(page()), tmp_path)
        assert contents(tmp_path) == before


def killed_at(step, work):
    """Do the work in a child that gets SIGKILL at its nth change to a folder."""
    if (child := os.fork()) == 0:
        steps = count()

        def fatal(call):
            def wrapped(*args, **kwargs):
                if next(steps) == step:
                    os.kill(os.getpid(), signal.SIGKILL)
                return call(*args, **kwargs)

            return wrapped

        try:
            os.replace, os.unlink = fatal(os.replace), fatal(os.unlink)
            work()
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


def test_a_kill_at_any_step_never_mixes_two_reports(tmp_path):
    first, second = mixed_results(), results_of(page())
    whole = []
    for name, results in (("first", first), ("second", second)):
        write_report(results, tmp_path / name)
        whole.append(contents(tmp_path / name))
    out = tmp_path / "out"
    for step in count():
        write_report(first, out)
        assert contents(out) == whole[0]
        if not killed_at(step, lambda: write_report(second, out)):
            break
        left = {name: data for name, data in contents(out).items() if not name.startswith(".")}
        assert any(left.items() <= report.items() for report in whole)
        assert "report.html" not in left or left in whole
        assert load_results(out) in (first, second)
    assert step > len(FOR_PAGES | FOR_LOGS)
    assert contents(out) == whole[1]


def test_a_section_makes_a_report_and_survives_the_audit(tmp_path):
    html = add_section(tmp_path, score_section(name="cutoffs", title="Cutoffs"))
    assert "No pages or runs have been audited" in html.read_text()
    assert "verdicts.jsonl" not in contents(tmp_path)
    with pytest.raises(InputError, match="holds no audit"):
        load_results(tmp_path)
    write_report(mixed_results(), tmp_path)
    add_section(tmp_path, score_section(name="cutoffs", title="Cutoffs again"))
    assert html.read_text().count("<h2>Cutoffs") == html.read_text().count("<h2>Cutoffs again") == 1
    assert load_results(tmp_path) == mixed_results()


def test_a_section_is_marked_once_the_audit_overtakes_it(tmp_path):
    results = results_of(attempt(finding()))

    def outdated_after(results):
        return write_report(results, tmp_path).read_text().count("Outdated.")

    write_report(results, tmp_path)
    add_section(tmp_path, score_section())
    add_section(tmp_path, score_section(name="cutoffs", uses_verdicts=False))
    assert outdated_after(results) == 0
    assert outdated_after(results_of(attempt())) == 1
    assert outdated_after(replace(results, cases={BOLT.case_id: BOLT})) == 2
    assert add_section(tmp_path, score_section()).read_text().count("Outdated.") == 1


def test_missing_damaged_and_newer_reports_are_named(tmp_path):
    with pytest.raises(InputError, match="No report is here"):
        load_results(tmp_path)
    write_report(mixed_results(), tmp_path)
    data = tmp_path / "report-data.json"
    whole = data.read_text()
    data.write_text(whole.replace('"version":1', '"version":2'))
    for action in (lambda: load_results(tmp_path), lambda: write_report(results_of(), tmp_path)):
        with pytest.raises(InputError, match="newer format"):
            action()
    data.write_text(whole[:200])
    with pytest.raises(InputError, match="damaged"):
        load_results(tmp_path)
    write_report(results_of(page()), tmp_path)
    assert set(contents(tmp_path)) == FOR_PAGES
