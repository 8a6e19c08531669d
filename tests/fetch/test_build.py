"""One recipe, all sources, with the faults that the services are known for."""

import json

from tests.builders import ACME, make_case, write_jsonl
from tests.fetch.exa_mock import exa_error
from tests.fetch.loopback import Reply
from tests.fetch.world import NEXT, fingerprint_of, requests_to


def by_source(captures):
    return {capture.source: capture.text.split()[0] for capture in captures.values()}


def test_one_recipe_builds_from_every_source_through_faults(
    build, world, visible, corpus, sec, wayback, commoncrawl, exa
):
    for mock in (wayback, commoncrawl, exa):
        mock.fail(exa_error(429, "RATE_LIMIT_EXCEEDED", Retry_After=30))
    for mock in world.mocks.values():
        mock.fail(Reply(503))
        mock.cut(at=10)
    sec.cut(at=200, when="/Archives/")
    commoncrawl.cut(at=200, times=2, when=".warc.gz")
    assert build().exit_code == 0
    sources = ["exa-snapshot", "sec", "wayback", "commoncrawl", "cc-news", "exa"]
    assert by_source(visible(ACME)) == dict.fromkeys(sources, "Preview")
    assert not any("Results" in capture.text for capture in visible(ACME).values())
    assert {c.source for c in visible(NEXT).values() if "Results" in c.text} == set(sources)
    assert (corpus.parent / "pages.jsonl").read_text().count("\n") == 6 + 8

    sent, built = requests_to(world), fingerprint_of(corpus)
    again = json.loads(build("--json").stdout)
    assert (requests_to(world), fingerprint_of(corpus)) == (sent, built)
    assert [entry["pages"] for entry in again["coverage"]] == [6, 8]


def test_a_real_release_is_visible_at_ten_past_four_only(build, tmp_path, sec, shared, run, corpus):
    release = (shared / "samples/edgar/filings/0000796343-23-000044.txt").read_bytes()
    sec.add_company(796343, "ADBE", "ADOBE INC.")
    sec.add_filing(796343, "2023-03-15T16:06:36", accession="0000796343-23-000044", body=release)
    adobe = {"company": "Adobe Inc.", "ticker": "ADBE"}
    cases = [
        make_case(case_id=minute, cutoff_iso=f"2023-03-15T16:{minute}:00-04:00", **adobe).to_json()
        for minute in ("00", "10")
    ]
    assert build("--cases", write_jsonl(tmp_path / "adobe.jsonl", cases)).exit_code == 0
    at_four, at_ten_past = (
        run("snapshot", "search", corpus, "revenue billion", "--case", minute, "--json").stdout
        for minute in ("00", "10")
    )
    assert json.loads(at_four)["hits"] == [] and "4.66 billion" in at_ten_past


def test_a_failing_source_leaves_the_others_and_holds_back_exports(build, visible, corpus, sec):
    sec.fail(Reply(429))
    result = build()
    assert (result.exit_code, len(by_source(visible()))) == (1, 5)
    assert "Partly built" in result.stdout and not (corpus.parent / "pages.jsonl").exists()


def test_a_dry_run_or_a_missing_key_sends_and_creates_nothing(build, world, corpus, monkeypatch):
    monkeypatch.delenv("EXA_API_KEY")
    planned, refused = build("--dry-run"), build()
    assert planned.exit_code == 0 and "exa: 2 cases, 4 requests to make" in planned.stdout
    assert refused.exit_code == 2 and "EXA_API_KEY" in refused.stderr
    assert not requests_to(world) and not corpus.parent.exists()
