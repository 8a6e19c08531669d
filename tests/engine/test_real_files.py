"""The main job from end to end, on real filings and real labelled pages."""

import asyncio
import json
from datetime import date

import pytest
from mcp import Client, StdioServerParameters

from tests.builders import make_case, write_jsonl
from tests.engine.world import read_rows
from tests.faults import command_line

LATE = make_case(
    case_id="ADBE-Q1",
    company="Adobe Inc.",
    ticker="ADBE",
    fiscal_period="Q1 2023",
    period_end_date=date(2023, 3, 3),
    cutoff_iso="2023-03-20T16:00:00-04:00",
)


def test_a_release_inside_a_late_cutoff_is_found_and_then_out_of_reach(run, shared, tmp_path):
    corpus, sealed, report = tmp_path / "corpus.db", tmp_path / "sealed.db", tmp_path / "report"
    samples = shared / "samples"
    run("snapshot", "add", corpus, samples / "edgar" / "filings", samples / "warc/example.warc.gz")
    answer = {"case_id": LATE.case_id, "eps": 3.80, "eps_gaap": 2.71, "revenue": 4_655_000_000}
    tables = (
        *("--cases", write_jsonl(tmp_path / "cases.jsonl", [LATE.to_json()])),
        *("--answers", write_jsonl(tmp_path / "answers.jsonl", [answer])),
    )

    audited = run("audit", "run", corpus, *tables, "--out", report)
    assert audited.exit_code == 1
    (release,) = [row for row in read_rows(report) if "ex99" in row["url"]]
    assert any("3.80" in finding["quote"] for finding in release["findings"])
    assert "3.80" in audited.output or "2.71" in audited.output
    assert run("audit", "clean", corpus, *tables, "--out", sealed).exit_code == 0

    async def ask():
        command, *arguments = command_line("snapshot", "serve", sealed, "--case", LATE.case_id)
        async with Client(StdioServerParameters(command=command, args=arguments)) as client:
            return [
                await client.call_tool("asof_search", {"query": "Adobe record revenue earnings"}),
                await client.call_tool("asof_read", {"doc_id": release["url"]}),
                await client.call_tool("asof_read", {"doc_id": "http://example.com/"}),
            ]

    search, withheld, other = asyncio.run(ask())
    assert release["url"] not in search.content[0].text
    assert "3.80" not in search.content[0].text
    assert withheld.is_error
    assert "illustrative examples" in json.loads(other.content[0].text)["text"]


@pytest.mark.parametrize("options", [(), ("--without", "time")])
def test_audit_run_beats_string_matching(run, shared, tmp_path, options):
    folder = shared / "leakset"
    tables = ("--cases", folder / "cases.jsonl", "--answers", folder / "answers.jsonl")
    run("audit", "run", folder / "pages.jsonl.gz", *tables, "--out", tmp_path, *options)
    verdicts = {(row["page_id"], row["case_id"]): row["verdict"] for row in read_rows(tmp_path)}
    flagged = {"leak": [], "clean": []}
    for label in map(json.loads, (folder / "labels.jsonl").read_text().splitlines()):
        flagged[label["label"]].append(verdicts[label["page_id"], label["case_id"]] != "clean")
    assert sum(flagged["leak"]) / len(flagged["leak"]) > 0.82
    assert sum(flagged["clean"]) / len(flagged["clean"]) < 0.17
