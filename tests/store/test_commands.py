import json

import pytest

from snapshot.captures import Basis, Skip
from snapshot.store.writer import CorpusWriter
from tests.builders import ACME, make_capture, make_case, write_jsonl
from tests.store.corpora import build, seal

PREVIEW = make_capture(
    "https://a.example/preview",
    "Acme reports soon. \x1b[2J",
    title="Preview",
    published_at="2026-07-19",
)
RESULTS = make_capture(
    "https://b.example/results",
    "Acme reported.",
    "2026-08-05T20:05:00Z",
    basis=Basis.VENDOR,
    source="exa",
    provenance={"ranking": "today", "cost": float("nan")},
)


@pytest.fixture
def corpus(tmp_path):
    path = build(tmp_path / "c.db", [PREVIEW, RESULTS, make_capture(known_by=None)], [ACME])
    with CorpusWriter(path) as writer:
        writer.skip(Skip("archived error page", "a.warc#1"))
    return path


def urls(result):
    assert result.exit_code == 0, result.output
    return [hit["doc_id"] for hit in json.loads(result.stdout)["hits"]]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--as-of 2026-08-05T16:04-04:00", [PREVIEW]),
        ("--as-of 2026-08-05T16:05-04:00", [RESULTS, PREVIEW]),
        ("--as-of 2026-08-05", [PREVIEW]),
        (f"--case {ACME.case_id}", [PREVIEW]),
        ("--as-of 2027-01-01 --limit 1", [RESULTS]),
        ("--as-of 2027-01-01 --domain a.example", [PREVIEW]),
        ("--as-of 2027-01-01 --exclude-domain a.example", [RESULTS]),
        ("--as-of 2027-01-01 --published-after 2026-07-20", [RESULTS]),
        ("--as-of 2027-01-01 --published-before 2026-08-05", [RESULTS, PREVIEW]),
        ("--as-of 2027-01-01 --published-before 2026-08-04", [PREVIEW]),
    ],
)
def test_search(run, corpus, options, expected):
    result = run("snapshot", "search", corpus, "acme", "--json", *options.split())
    assert urls(result) == [page.url for page in expected]


@pytest.mark.parametrize("query", ["-acme", "-shares acme", "--acme", "acme -h"])
def test_a_query_may_start_with_a_minus(run, corpus, query):
    assert urls(run("snapshot", "search", corpus, query, "--case", ACME.case_id, "--json"))


def test_a_cases_file_comes_before_remembered_cases_but_never_moves_a_seal(run, corpus, tmp_path):
    late = make_case(cutoff_iso="2026-09-01T00:00:00Z")
    options = [
        "--case",
        ACME.case_id,
        "--cases",
        write_jsonl(tmp_path / "l.jsonl", [late.to_json()]),
    ]
    assert len(urls(run("snapshot", "search", corpus, "acme", "--json", *options))) == 2
    result = run("snapshot", "search", seal(corpus, tmp_path / "s.db", [ACME]), "acme", *options)
    assert (result.exit_code, "sealed with the cutoff" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "either --as-of TIME or --case ID"),
        ("--case x --as-of 2026-01-01", "either --as-of TIME or --case ID"),
        ("--as-of 03/04/24", "either way round"),
        ("--as-of 2026-08-03T16:00", "no time zone"),
        ("--case ACME-2026-06-31", "Did you mean ACME-2026-06-30?"),
        ("--case other", "--cases"),
    ],
)
def test_bad_options_exit_2_with_the_cause(run, corpus, options, message):
    result = run("snapshot", "search", corpus, "acme", *options.split())
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_case_in_small_letters_is_not_taken_for_another_company(run, corpus, tmp_path):
    sealed = seal(corpus, tmp_path / "s.db", [ACME, make_case(case_id="ZINC-2026-06-30")])
    result = run("snapshot", "search", sealed, "acme", "--case", "acme-2026-06-30")
    assert "Did you mean ACME-2026-06-30?" in result.stderr


def test_page_text_cannot_drive_the_terminal(run, corpus):
    for arguments in (["search", corpus, "acme"], ["read", corpus, PREVIEW.url]):
        shown = run("snapshot", *arguments, "--case", ACME.case_id, color=True).stdout
        assert "Acme reports soon." in shown and PREVIEW.url in shown
        assert "\x1b" not in shown


def test_read_pages_through_a_text(run, corpus):
    options = ["--case", ACME.case_id, "--offset", 5, "--max-chars", 7, "--json"]
    assert json.loads(run("snapshot", "read", corpus, "a.example/preview/", *options).stdout) == {
        "doc_id": PREVIEW.url,
        "title": "Preview",
        "source_url": PREVIEW.url,
        "published_at": "2026-07-19",
        "text": "reports",
        "next_offset": 12,
    }


@pytest.mark.parametrize("url", [RESULTS.url, "https://news.example/a", "https://nowhere.example"])
def test_read_exits_1_in_the_same_words_for_later_undated_and_unknown_pages(run, corpus, url):
    result = run("snapshot", "read", corpus, url, "--case", ACME.case_id)
    assert (result.exit_code, result.output) == (1, "This page is not available.\n")


def test_info(run, corpus):
    info = json.loads(run("snapshot", "info", corpus, "--json").stdout)
    assert info.pop("fingerprint").startswith("sha256:")
    assert info == {
        "format_version": 1,
        "captures": 3,
        "urls": 3,
        "texts": 3,
        "never_served": 1,
        "earliest": "2026-07-20T12:00:00Z",
        "latest": "2026-08-05T20:05:00Z",
        "by_source": {"exa": 1, "pages": 2},
        "by_basis": {"archive": 1, "none": 1, "vendor": 1},
        "by_month": {"2026-07": 1, "2026-08": 1},
        "skipped": {"archived error page": 1},
        "ranked_today": {"captures": 1, "share": 0.5},
        "sealed": False,
        "seal": None,
        "cases": [{**ACME.to_json(), "pages": 1}],
    }
    shown = run("snapshot", "info", corpus).stdout
    for fact in ("3 captures of 3 URLs, not sealed", "50%", "2026-08", "archived error page"):
        assert fact in shown


def test_info_on_an_empty_and_on_a_sealed_corpus(run, corpus, tmp_path):
    assert "0 captures" in run("snapshot", "info", build(tmp_path / "empty.db", [])).stdout
    shown = run("snapshot", "info", seal(corpus, tmp_path / "s.db", [ACME])).stdout
    assert "sealed for 1 case" in shown and ACME.cutoff_iso in shown


def test_info_with_cases_shows_their_coverage(run, tmp_path):
    corpus = build(tmp_path / "c.db", [make_capture(text="Acme Widgets, Inc. opens a plant.")])
    cases = write_jsonl(tmp_path / "cases.jsonl", [ACME.to_json()])
    (row,) = json.loads(run("snapshot", "info", corpus, "--cases", cases, "--json").stdout)[
        "coverage"
    ]
    assert (row["case_id"], row["pages"], row["thin"]) == (ACME.case_id, 1, True)
    assert ACME.case_id in run("snapshot", "info", corpus, "--cases", cases).stdout


def test_search_still_has_short_help(run):
    assert "Example" in run("snapshot", "search", "-h").stdout
