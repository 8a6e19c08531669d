import pytest
from pytest import approx

from audit.benchmark.compare.comparing import compare_setups
from audit.benchmark.compare.setups import passes_date_filter
from audit.findings import Finding, Severity, Verdict
from audit.results import AttemptResult, PageResult, Results
from tests.benchmark.files import parsed, write_table
from tests.builders import ACME, make_case, write_jsonl
from tests.fetch.exa_mock import KEY, ExaMock, exa_error

BOLT = make_case(case_id="BOLT-2026-06-30", company="Bolt Fasteners Corp.", ticker="BOLT")
CASES = {case.case_id: case for case in (ACME, BOLT)}
RESULT = "Acme Widgets reported second-quarter 2026 adjusted earnings of $0.47 per share."
PREVIEW = "Acme Widgets will report second-quarter results on August 5."
PROFILE = "Bolt Fasteners makes screws in Ohio."


def page(case, name, text, published_at=None):
    url = f"https://news.example/{name}"
    return {
        "page_id": name,
        "case_id": case.case_id,
        "url": url,
        "text": text,
        "published_at": published_at,
    }


WEB = [
    page(ACME, "result", RESULT, "2026-08-05"),
    page(ACME, "updated", RESULT, "2026-07-01"),
    page(ACME, "undated", RESULT),
    page(ACME, "preview", PREVIEW, "2026-07-20"),
    page(BOLT, "profile", PROFILE),
]


@pytest.fixture
def compare(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EXA_API_KEY", KEY)
    monkeypatch.setattr("snapshot.fetch.pacing.Clock.sleep", lambda *_: None)
    cases = write_jsonl(tmp_path / "cases.jsonl", (case.to_json() for case in CASES.values()))
    answers = write_table(
        tmp_path / "a.csv", "case_id,eps", (ACME.case_id, 0.47), (BOLT.case_id, 1.3)
    )

    def invoke(*options, **runs):
        named = [
            f"{name}={write_jsonl(tmp_path / f'{name}.jsonl', rows)}" for name, rows in runs.items()
        ]
        common = ("--cases", cases, "--answers", answers, "--workers", 1)
        return run("audit", "compare", *named, *common, *options)

    return invoke


def counts(found, *path):
    """For each set-up, the (count, total) at this path."""
    shares = {}
    for setup in found["setups"]:
        share = setup[path[0]][path[1]] if path[1:] else setup[path[0]]
        shares[setup["name"]] = share and (share["count"], share["total"])
    return shares


def test_recorded_runs_and_replays(compare):
    asof = [WEB[4], page(ACME, "other", PREVIEW, "2026-07-20")]
    found = parsed(compare("--replay", "web", "--json", web=WEB, asof=asof))
    names = ["web", "web + date filter", "web + screen", "asof"]
    assert [setup["name"] for setup in found["setups"]] == names
    assert [*counts(found, "leaking", "pages").values()] == [(3, 5), (2, 4), (0, 2), (0, 2)]
    assert [*counts(found, "leaking", "cases").values()] == [(1, 2), (1, 2), (0, 2), (0, 2)]
    assert [*counts(found, "undated").values()] == [(2, 5), (2, 4), (1, 2), (1, 2)]
    assert [*counts(found, "clean_pages_lost").values()] == [None, (0, 2), (0, 2), (1, 2)]
    interval = found["setups"][0]["leaking"]["pages"]["interval"]
    assert interval == approx([0.2307, 0.8824], abs=1e-4)  # Wilson's, for 3 of 5
    assert any("same detectors" in note for note in found["notes"])


def test_labels_show_what_the_screen_gets_wrong(compare, tmp_path):
    labels = [("profile", BOLT.case_id, "leak"), ("undated", ACME.case_id, "clean")]
    labels = write_table(tmp_path / "labels.csv", "page_id,case_id,label", *labels)
    found = parsed(compare("--replay", "web", "--labels", labels, "--json", web=WEB))
    assert counts(found, "leaking", "pages")["web + screen"] == (1, 2)
    assert counts(found, "clean_pages_lost")["web + screen"] == (1, 2)


def test_only_cases_in_every_run_are_counted_and_a_url_once(compare):
    again = WEB[0] | {"page_id": "again", "url": WEB[0]["url"] + "?utm_source=feed"}
    found = parsed(compare("--json", web=[*WEB, again], asof=[WEB[3]]))
    assert (found["cases"], found["left_out"]) == ([ACME.case_id], [BOLT.case_id])
    assert counts(found, "leaking", "pages") == {"web": (3, 4), "asof": (0, 1)}


def test_a_replay_removes_pages_but_not_what_else_an_attempt_met():
    def finding(name, verdict, url=""):
        return Finding(name, verdict, Severity.ANSWER, "q", "r", id=name, url=url)

    on_page = finding("page", Verdict.LEAK, "https://news.example/a")
    besides = [(), (finding("prompt", Verdict.LEAK),), (finding("blind", Verdict.UNCHECKED),)]
    results = Results(CASES, attempts=[AttemptResult("lost", None, "x", "messages")])
    for name, others in zip("abc", besides, strict=True):
        results.attempts.append(
            AttemptResult(name, ACME.case_id, "x", "messages", (on_page, *others))
        )
        results.pages.append(
            PageResult(name, ACME.case_id, on_page.url, (on_page,), attempt_id=name)
        )
    found = compare_setups({"web": results}, CASES, open_web="web").to_json()
    assert [*counts(found, "leaking", "attempts").values()] == [(3, 3), (3, 3), (1, 3)]
    assert counts(found, "unresolved", "attempts")["web + screen"] == (1, 3)
    assert any("1 record could not be read or tied" in note for note in found["notes"])


@pytest.mark.parametrize(
    ("published_at", "kept"),
    [
        (None, True),
        ("2026-08-03", True),
        ("2026-08-03T20:00:00Z", True),
        ("2026-08-03T20:01Z", False),
    ],
)
def test_the_date_filter(published_at, kept):
    assert passes_date_filter(published_at, ACME.cutoff) is kept


@pytest.fixture
def exa():
    with ExaMock() as mock:
        late = "2026-08-06T00:00:00Z"
        mock.add("https://news.example/result", RESULT, late, publishedDate="2026-08-05T21:00:00Z")
        mock.add("https://news.example/updated", PREVIEW, publishedDate="2026-07-01T09:00:00Z")
        mock.add("https://news.example/updated", RESULT, late, publishedDate="2026-07-01T09:00:00Z")
        mock.add("https://news.example/profile", PROFILE, late)
        yield mock


def ask(exa):
    return "--exa", "--base-url", exa.url, "--query", "{company}", "--json"


def test_exa_in_three_modes_is_paid_for_once(compare, exa):
    assert parsed(compare(*ask(exa), "--dry-run")) == {"requests": 6}
    assert not exa.requests
    found = parsed(compare(*ask(exa)))
    leaks = {"exa live": (2, 3), "exa date filter": (1, 2), "exa snapshot": (0, 1)}
    assert counts(found, "leaking", "pages") == leaks
    assert counts(found, "leaking", "cases")["exa snapshot"] == (0, 2)
    assert counts(found, "clean_pages_lost")["exa snapshot"] == (1, 1)
    cutoffs = [
        (seen.json["contents"].get("snapshotAsOf"), seen.json.get("endPublishedDate"))
        for seen in exa.requests
    ]
    assert (
        cutoffs
        == [("2026-08-03T20:00:00Z", None), (None, "2026-08-03T20:00:00Z"), (None, None)] * 2
    )
    assert parsed(compare(*ask(exa))) == found
    assert len(exa.requests) == 6


def test_a_case_that_exa_fails_on_is_left_out_of_every_mode(compare, exa):
    found = parsed(compare(*ask(exa), "--max-requests", 4), exit_code=1)
    assert list(found["failures"]) == found["left_out"] == [BOLT.case_id]
    assert set(counts(found, "leaking", "cases").values()) == {(1, 1), (0, 1)}


def test_a_plan_without_snapshot_buys_no_live_search(compare, exa):
    exa.fail(exa_error(403, "SNAPSHOT_NOT_ON_PLAN"))
    result = compare(*ask(exa))
    assert result.exit_code == 2 and "SNAPSHOT_NOT_ON_PLAN" in result.stderr
    assert len(exa.requests) == 1


def test_a_misspelt_name_buys_nothing(compare, exa):
    result = compare(*ask(exa), "--replay", "live")
    assert result.exit_code == 2 and "exa live" in result.stderr
    assert not exa.requests


def test_the_table_and_the_report(compare, tmp_path):
    result = compare("--replay", "web", "--report", "report", web=WEB)
    assert "3/5 = 60.0% (23.1% to 88.2%)" in result.stdout
    assert "Share of cases that leak" in (tmp_path / "report" / "report.html").read_text()


@pytest.mark.parametrize(
    ("options", "runs", "message"),
    [
        ((), {}, "Name the runs"),
        (("web=nowhere",), {}, "Cannot find the run"),
        ((), {"a": WEB[:1], "b": WEB[4:]}, "No case is in every set-up"),
    ],
)
def test_bad_input(compare, options, runs, message):
    result = compare(*options, **runs)
    assert result.exit_code == 2 and message in result.stderr
