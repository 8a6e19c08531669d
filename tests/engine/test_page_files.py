"""`audit run` reads every pages file that `snapshot add` does, and passes none over."""

import csv
import json

import pytest
from openpyxl import Workbook

from tests.builders import ACME, write_jsonl
from tests.engine.world import BOLT, RESULT, WEATHER, audit, page
from tests.logs import support as logs

PAGES = [page("a", RESULT), page("b", WEATHER)]


def as_csv(path, rows):
    with path.open("w", newline="") as stream:
        csv.writer(stream, delimiter=";").writerows([rows[0], *(row.values() for row in rows)])


def as_xlsx(path, rows):
    book = Workbook()
    for cells in (rows[0], *(row.values() for row in rows)):
        book.active.append(list(cells))
    book.save(path)


def in_capitals(path, rows):
    write_jsonl(path, [{name.upper(): cell for name, cell in row.items()} for row in rows])


def in_utf16(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-16")


def with_markdown_first(path, rows):
    as_csv(path, [{"text": "", **row} | {"text": f"# News\n{row['text']}"} for row in rows])


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    write_jsonl(tmp_path / "in/other.jsonl", [page("c", WEATHER)])
    return tmp_path / "in"


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("p.csv", as_csv),
        ("p.csv", with_markdown_first),
        ("p.xlsx", as_xlsx),
        ("p.jsonl", in_capitals),
        ("p.jsonl", in_utf16),
        ("p.json", lambda path, rows: path.write_text(json.dumps(rows))),
        ("p.json", lambda path, rows: path.write_text(json.dumps(rows, indent=1))),
    ],
)
def test_pages_are_checked_however_they_were_saved(run, tmp_path, folder, name, save):
    save(folder / name, [row | {"ticker": "ACME"} for row in PAGES])
    done = audit(run, tmp_path, folder)
    assert (done.code, done.verdicts) == (1, {"a": "leak", "b": "clean", "c": "clean"})


@pytest.mark.parametrize(
    ("name", "save"), [("t.csv", as_csv), ("t.xlsx", as_xlsx), ("t.jsonl", write_jsonl)]
)
@pytest.mark.parametrize(("cells", "code"), [({"eps": 0.47}, 0), ({"snippet": RESULT}, 3)])
def test_a_table_is_passed_over_only_if_it_holds_no_page(
    run, tmp_path, folder, name, save, cells, code
):
    save(folder / name, [{"case_id": ACME.case_id, "ticker": "ACME", **cells}])
    assert audit(run, tmp_path, folder).code == code


@pytest.mark.parametrize("excerpt", [{"snippet": RESULT}, {"highlights": [WEATHER, RESULT]}])
def test_the_excerpts_of_a_saved_hit_are_checked(run, tmp_path, excerpt):
    assert audit(run, tmp_path, [page("a", WEATHER, **excerpt)]).verdicts == {"a": "leak"}


def test_pages_left_out_for_another_case_are_counted(run, tmp_path):
    done = audit(run, tmp_path, PAGES, "--case", BOLT.case_id)
    assert "left out, because they belong to other cases: 2 pages" in done.output


def test_decisions_are_not_looked_for_in_a_folder_that_is_no_report(run, tmp_path, folder):
    done = audit(run, tmp_path, PAGES, "--decisions", folder)
    assert done.code == 2
    assert "holds no report" in done.output


@pytest.mark.parametrize(("quarter", "verdict"), [("Q2 2026", "leak"), ("Q2 2025", "clean")])
def test_an_html_table_amid_text_is_read_as_a_table(run, tmp_path, quarter, verdict):
    text = (
        "# Acme Widgets earnings\n<table><tr><th>Quarter</th><th>Reported EPS</th></tr>"
        f"<tr><td>{quarter}</td><td>0.47</td></tr></table>\nMore to follow."
    )
    assert audit(run, tmp_path, [page("a", text)]).verdicts == {"a": verdict}
    assert logs.only_attempt(logs.save(tmp_path, logs.chat(text))).verdict == verdict


def test_a_broken_link_is_named(run, tmp_path, folder):
    (folder / "run.jsonl").symlink_to(tmp_path / "moved.jsonl")
    done = audit(run, tmp_path, folder)
    assert (done.code, "run.jsonl: It is a link" in done.output) == (3, True)
    added = run("snapshot", "add", tmp_path / "corpus.db", folder, "--workers", 1)
    assert (added.exit_code, "moved.jsonl: a link" in added.output) == (2, True)
    assert "Added 1 capture" in added.output


def test_colour_codes_hide_nothing(run, tmp_path):
    as_grep_prints = RESULT.replace("Acme", "\x1b[01;31m\x1b[KAcme\x1b[m\x1b[K")
    assert audit(run, tmp_path, [page("a", as_grep_prints)]).verdicts == {"a": "leak"}
