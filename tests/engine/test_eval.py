import json

import pytest

from tests.builders import ACME, write_jsonl
from tests.engine.world import PREVIEW, RESULT, WEATHER, page, tables

PAGES = {
    "found": (RESULT, "leak", "recap"),
    "missed": (WEATHER, "leak", "oblique"),
    "passed": (PREVIEW, "clean", "preview"),
    "alarm": (RESULT, "clean", "preview"),
}


@pytest.fixture
def labelled(tmp_path):
    tables(tmp_path)
    write_jsonl(tmp_path / "pages.jsonl", [page(key, text) for key, (text, *_) in PAGES.items()])
    labels = [
        {"page_id": key, "case_id": ACME.case_id, "label": label, "kind": kind}
        for key, (_, label, kind) in PAGES.items()
    ]
    write_jsonl(tmp_path / "labels.jsonl", labels)
    return tmp_path


def counts(scores):
    return [(share["hits"], share["n"]) for share in scores.values()]


def test_scores_by_method_and_kind(run, labelled):
    scores = json.loads(run("audit", "eval", labelled, "--json").stdout)
    methods = scores["by_method"]
    assert counts(methods["detectors"]) == [(1, 2)] * 5
    assert counts(methods["string matching"]) == [(1, 2), (1, 2), (2, 2), (2, 2), (1, 3)]
    assert counts(methods["dates alone"])[0] == (0, 2)
    assert methods["detectors"]["precision"]["interval"] == pytest.approx(
        [0.0945, 0.9055], abs=1e-4
    )
    assert counts(scores["by_kind"]["oblique"])[0] == (0, 1)
    assert [miss["page_id"] for miss in scores["misses"]] == ["missed", "alarm"]


def test_misses_are_listed_with_their_evidence(run, labelled):
    arguments = (labelled / "pages.jsonl", "--labels", labelled / "labels.jsonl", *tables(labelled))
    output = run("audit", "eval", *arguments).output
    assert "MISSED  missed" in output
    assert "$0.47" in output.partition("FALSE LEAK  alarm")[2]


def test_a_kind_and_the_answers_can_be_left_out(run, labelled):
    result = run("audit", "eval", labelled, "--json", "--skip-kind", "oblique", "--no-answers")
    methods = json.loads(result.stdout)["by_method"]
    assert counts(methods["detectors"])[0] == (1, 1)
    assert counts(methods["string matching"])[0] == (0, 1)


def test_a_label_without_its_page_is_refused(run, labelled):
    write_jsonl(labelled / "pages.jsonl", [page("found", RESULT)])
    result = run("audit", "eval", labelled)
    assert result.exit_code == 2
    assert "0 pages have the id missed" in result.output


def test_labels_as_a_spreadsheet_saves_them_give_the_same_scores(run, labelled):
    clean = run("audit", "eval", labelled, "--json").stdout
    rows = (
        f"{key};{ACME.case_id.lower()};{label.upper()};{kind.title()}"
        for key, (_, label, kind) in PAGES.items()
    )
    saved = labelled / "saved.csv"
    saved.write_text("\r\n".join(("Page ID;Case ID;Label;Kind", *rows, ";;;")), "utf-8-sig")
    assert run("audit", "eval", labelled, "--labels", saved, "--json").stdout == clean


def test_a_kind_that_no_label_has_is_refused(run, labelled):
    result = run("audit", "eval", labelled, "--skip-kind", "obliqe")
    assert result.exit_code == 2
    assert "oblique, preview, recap" in result.output
