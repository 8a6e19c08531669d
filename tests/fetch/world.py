"""A recipe for all sources, and what tests measure of a build."""

from collections import Counter
from types import SimpleNamespace

from snapshot.corpus import Corpus
from snapshot.store.digests import fingerprint
from tests.builders import ACME, make_case, write_jsonl
from tests.fetch.archive_mocks import page, warc_record

NEXT = make_case(case_id="ACME-2026-09-30", cutoff_iso="2026-11-02T16:00:00-05:00")
IR, STORY = "https://acme.example/ir", "https://news.example/acme"
RECIPE = """
corpus = "out/corpus.db"
cases = "cases.jsonl"
add = ["evidence"]

[sec]
base_url = "{sec.url}"

[wayback]
base_url = "{wayback.url}"
urls = ["https://acme.example/ir"]

[commoncrawl]
base_url = "{commoncrawl.url}"
prefixes = ["acme.example/blog/"]
news_from = 2026-08-01
news_to = 2026-08-31

[exa]
base_url = "{exa.url}"
queries = ["{{company}} guidance", "{{company}} call"]

[[export]]
out = "out/pages.jsonl"
format = "pages"
"""


def evidence(case, text):
    document = {"url": "https://saved.example/acme", "title": "", "text": text}
    request = {"provider": "exa-snapshot", "provider_asof_guarantee": True, "endpoint": "search"}
    return {
        "case_id": case.case_id,
        "cutoff_iso": case.cutoff_iso,
        **request,
        "documents": [document],
    }


def make_world(tmp_path, sec, wayback, commoncrawl, exa):
    """Every source has a page from before ACME's cutoff, and one from after with "Results"."""
    before, after = "Preview from Acme Widgets.", "Results from Acme Widgets."
    write_jsonl(tmp_path / "cases.jsonl", [ACME.to_json(), NEXT.to_json()])
    write_jsonl(tmp_path / "evidence" / ACME.case_id / "a.json", [evidence(ACME, before)])
    write_jsonl(tmp_path / "evidence" / NEXT.case_id / "b.json", [evidence(NEXT, after)])
    sec.add_company(1, "ACME", "ACME WIDGETS INC")
    sec.add_filing(1, "2025-11-01T09:00:00", before, form="10-Q", page=1)
    sec.add_filing(1, "2026-08-03T16:06:36", after, items="2.02")
    wayback.add(IR, "20260701000000", page(before))
    wayback.add(IR, "20260803000000", playable=False)
    wayback.add(IR, "20260805000000", page(after))
    for timestamp, text in [("20260802000000", before), ("20260805000000", after)]:
        commoncrawl.add("CC-MAIN-2026-33", "https://acme.example/blog/1", timestamp, page(text))
        commoncrawl.add_news(timestamp, warc_record(f"{STORY}/{timestamp}", timestamp, page(text)))
    exa.add(STORY, before)
    exa.add(STORY, after, crawled="2026-08-05T00:00:00Z")
    mocks = {"sec": sec, "wayback": wayback, "commoncrawl": commoncrawl, "exa": exa}
    recipe = tmp_path / "recipe.toml"
    recipe.write_text(RECIPE.format(**mocks))
    return SimpleNamespace(recipe=recipe, mocks=mocks)


def requests_to(world):
    return Counter(
        (name, seen.target, seen.body, seen.headers.get("range"))
        for name, mock in world.mocks.items()
        for seen in mock.requests
    )


def fingerprint_of(path):
    with Corpus.open(path) as opened:
        return fingerprint(opened.database)
