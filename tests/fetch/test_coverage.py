import json

from snapshot.captures import Basis
from tests.builders import ACME, make_capture, make_case, write_jsonl
from tests.store.corpora import build


def test_info_counts_what_each_case_can_see_about_its_company(run, tmp_path):
    stale = make_case(case_id="STALE", cutoff_iso="2026-12-01T00:00:00Z", ticker="", company="Bolt")
    by_cik = make_case(case_id="CIK", company="Renamed Holdings", ticker="RNMD", cik=7)
    bound = {"known_by": ACME.cutoff, "basis": Basis.VENDOR, "source": "exa"}
    captures = [
        *(make_capture(f"https://a.example/{n}", "Acme Widgets and Bolt.") for n in range(5)),
        make_capture("https://a.example/undated", "Acme Widgets.", **bound),
        make_capture("https://a.example/late", "Acme Widgets.", "2026-08-06T00:00:00Z"),
        make_capture("https://a.example/other", "Weather.", "2026-08-03T00:00:00Z"),
        make_capture("https://a.example/8k", "We filed.", source="sec", provenance={"cik": "7"}),
    ]
    corpus = build(tmp_path / "c.db", captures)
    cases = write_jsonl(tmp_path / "cases.jsonl", [c.to_json() for c in (ACME, stale, by_cik)])
    found = json.loads(run("snapshot", "info", corpus, "--cases", cases, "--json").stdout)
    assert [(c["by_source"], c["newest_age_days"], c["thin"]) for c in found["coverage"]] == [
        ({"exa": 1, "pages": 5}, 14.3, False),
        ({"pages": 5}, 133.5, True),
        ({"sec": 1}, 14.3, True),
    ]
    printed = run("snapshot", "info", corpus, "--cases", cases).stdout
    assert "Thin: STALE (nothing in the last 60 days), CIK (1 page)." in printed
