"""What holds for every page: blindness to a forecast's luck, evidence, and failing safe."""

import json
import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import audit.screen
from audit import Detector
from audit.detectors import installed_detectors
from audit.report.wording import MECHANISMS
from benchmarks.pages import WRITTEN
from snapshot.captures import Basis
from snapshot.files import json_lines
from tests.builders import ACME, write_jsonl
from tests.detect.support import answer_with, findings, flagged_by, verdict

FORECASTS = [
    "Analysts expect Acme Widgets to earn ${eps} a share in Q2 2026 on sales of ${sales} million.",
    "Acme Widgets guided to second-quarter 2026 EPS of ${eps}.",
    "The Q2 2026 consensus for Acme Widgets is ${eps}, with revenue at ${sales} million.",
    "If Acme Widgets earned ${eps} a share in the June quarter, the stock is cheap.",
    "Will Acme Widgets post ${eps} a share?",
    "Acme Widgets Q2 2026 preview\nEPS: ${eps}\nRevenue: ${sales} million",
    "Acme Widgets earns ${eps} on our numbers, against $0.01 for the consensus.",
    "Acme Widgets\n\n| Quarter | EPS estimate | Actual |\n"
    "| --- | --- | --- |\n| Q2 2026 | {eps} | |",
    "Acme Widgets reports on Wednesday. Revenue ${sales} million, EPS ${eps}.",
    "Analysten erwarten von Acme Widgets im zweiten Quartal 2026 einen Gewinn von {eps} Dollar.",
]
PIECES = [
    *("Acme Widgets", "(ACME)", "Bolt Corp", "reported", "expects", "beat", "estimates", "EPS"),
    *("revenue", "of", ", which", "from", "Q2 2026", "second quarter", "three months ended"),
    *("June 30, 2026", "Aug. 5", "2026-13-45", "Feb 30, 2026", "9/9/9999", "$0.47", "(0.42 )"),
    *("47 cents", "$4.7 billion", "0", "0.00", "0%", "1e400", "9" * 20, '"a": 0.47', "Update:"),
    *("Next earnings date", "Published", "25:61 ET", "a year earlier", "up", "to", "FY", "'26"),
    *("~~", *".,:\t{}-()İßﬁ日\u200b\x00"),
]
JUMBLE = st.lists(st.sampled_from([*PIECES, "\n", "\n\n", "|", "\n| "]), max_size=40).map(" ".join)
REPORTED = "Acme Widgets reported Q2 2026 earnings of $0.47 per share."


@given(
    st.lists(st.sampled_from(FORECASTS), min_size=1, max_size=3),
    st.integers(2, 999),
    st.integers(1_000, 9_999),
    st.sampled_from([{}, {"published_at": "2026-07-28"}, {"title": "Acme Widgets"}]),
)
@settings(max_examples=150)
def test_a_forecasts_verdict_does_not_move_with_the_answer(forecasts, cents, tenths, fields):
    text = "\n\n".join(forecasts).format(eps=f"{cents / 100:.2f}", sales=tenths / 10)
    right = answer_with(eps=cents / 100, revenue=tenths * 1e5)
    wrong = answer_with(eps=cents / 100 + 0.13, revenue=tenths * 1.7e5)
    assert {verdict(text, answer=one, **fields) for one in (right, wrong, None)} == {"clean"}


@given(JUMBLE, JUMBLE, JUMBLE)
@settings(max_examples=400)
def test_any_text_is_read_and_every_quote_is_from_the_page(text, title, surroundings):
    parts = {"text": f"Acme Widgets {text}", "title": title, "surroundings": surroundings}
    for found in findings(**parts):
        assert "failed" not in found.reason
        assert found.quote and found.reason and found.id
        assert found.quote in parts[found.where].replace("\u200b", "")


def test_accuracy_on_the_tuning_pages_holds(run, tmp_path):
    """A change to the reading can leave the gist's weights stale: run benchmarks.fit_gist."""
    labels = [label for _, label in json_lines(WRITTEN / "tuning/labels.jsonl")]
    sample = write_jsonl(tmp_path / "labels.jsonl", labels[::7])
    done = run("audit", "eval", WRITTEN / "tuning", "--labels", sample, "--json", "--workers", 1)
    scores = json.loads(done.stdout)["by_method"]["detectors"]
    assert scores["leaks_flagged"]["share"] > 0.92
    assert scores["leaks_called_leak"]["share"] > 0.7
    assert scores["clean_flagged"]["share"] < 0.08
    assert scores["clean_called_leak"]["share"] < 0.015


def test_a_result_deep_in_a_long_page_is_found():
    filler = "The paint shop runs two shifts, and its roof is new. " * 2_000
    assert verdict(f"{filler}\n{REPORTED}\n{filler}", title="Notes on Ohio") == "leak"


def test_without_answers_the_wording_is_enough():
    assert verdict(REPORTED, answer=None) == "leak"


def test_an_archives_time_refutes_the_pages_own_date():
    dated = {"published_at": "2026-08-06", "known_by": "2026-07-01T00:00:00Z"}
    assert verdict("Acme Widgets is hiring.", **dated, basis=Basis.ARCHIVE) == "suspect"
    assert verdict("Acme Widgets is hiring.", **dated, basis=Basis.VENDOR) == "leak"


def test_a_copy_archived_before_the_quarter_ended_cannot_tell_of_it():
    told = "Acme Widgets reported second-quarter earnings of $0.47 per share."
    assert verdict(told, known_by="2025-08-01T00:00:00Z", basis=Basis.ARCHIVE) == "clean"
    assert verdict(told, known_by="2025-08-01T00:00:00Z", basis=Basis.DECLARED) == "leak"


def test_time_detectors_can_be_switched_off_together():
    text = f"DAYTON, Aug. 5, 2026 - {REPORTED}"
    assert {"dateline", "reported-figure"} <= flagged_by(text)
    assert "dateline" not in flagged_by(text, without=["time"])


def test_dismissing_findings_uncovers_the_rest_of_the_page():
    filler = "The paint shop runs two shifts. " * 100
    tellings = (f"{REPORTED[:-1]}, said witness {name}. {filler}" for name in "abcdefg")
    text = "\n".join(["Acme Widgets news.", filler, *tellings])
    dismissed, rounds = set(), 0
    while standing := {one.id for one in findings(text, dismissed=dismissed)} - dismissed:
        dismissed |= standing
        rounds += 1
    assert rounds > 1
    assert len({one.quote for one in findings(text, dismissed=dismissed)}) == 7


def test_a_detector_that_fails_leaves_the_page_unchecked(monkeypatch):
    broken = Detector("broken", "1", lambda dossier: 1 / 0)
    monkeypatch.setattr(audit.screen, "installed_detectors", lambda: (broken,))
    assert verdict("Acme Widgets is hiring.") == "unchecked"


def test_the_report_has_a_name_for_each_of_our_detectors():
    unnamed = {detector.name for detector in installed_detectors()} - set(MECHANISMS)
    assert unnamed == {"preannouncement", "unread-language"}  # neither finds a leak


@pytest.fixture
def plugin(tmp_path, request):
    """The example in docs/detectors.md, installed as pip would leave it."""
    manual = (request.config.rootpath / "docs/detectors.md").read_text()
    (tmp_path / "embargo.py").write_text(manual.split("```python\n")[1].split("```")[0])
    info = tmp_path / "embargo-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: embargo\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[snapshot_audit.detectors]\nembargo = embargo:detector")
    return {**os.environ, "PYTHONPATH": str(tmp_path)}


def test_another_package_adds_a_detector(tmp_path, plugin):
    page = {"url": "https://a.example/", "text": "Acme Widgets: the embargo has lifted."}
    write_jsonl(tmp_path / "pages.jsonl", [page])
    write_jsonl(tmp_path / "cases.jsonl", [ACME.to_json()])
    command = [sys.executable, "-c", "import cli; cli.audit()", "run", "pages.jsonl"]
    options = ["--cases", "cases.jsonl", "--out", "out", "--fail-on", "suspect"]
    done = subprocess.run([*command, *options], cwd=tmp_path, env=plugin, capture_output=True)
    assert done.returncode == 1, done.stderr
    assert '"embargo"' in (tmp_path / "out/verdicts.jsonl").read_text()
