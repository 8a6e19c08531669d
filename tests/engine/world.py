"""Two invented companies, and a way to run the audit commands on them."""

import json
from types import SimpleNamespace

from tests.builders import ACME, make_case, write_jsonl

BOLT = make_case(
    case_id="BOLT-2026-06-30",
    company="Boltzmann Fasteners Corp.",
    ticker="BLTZ",
    cutoff_iso="2026-08-10T16:00:00-04:00",
)
RESULT = "Acme Widgets reported second-quarter 2026 adjusted earnings of $0.47 per share."
PREVIEW = "Analysts expect Acme Widgets to report second-quarter earnings of $0.47 per share."
WEATHER = "A wet week is on the way for the coast, with the heaviest of the rain in the north."


def tables(folder, cases=(ACME, BOLT)):
    answers = [
        {"case_id": ACME.case_id, "eps": 0.47, "revenue": 731_900_000, "consensus_eps": 0.4321},
        {"case_id": BOLT.case_id, "eps": 1.93},
    ]
    return (
        "--cases",
        write_jsonl(folder / "cases.jsonl", [case.to_json() for case in cases]),
        "--answers",
        write_jsonl(folder / "answers.jsonl", answers[: len(cases)]),
    )


def page(page_id, text, case_id=ACME.case_id, **fields):
    url = f"https://news.example/{page_id}"
    return {"page_id": page_id, "case_id": case_id, "url": url, "text": text, **fields}


def read_rows(report):
    return [json.loads(line) for line in (report / "verdicts.jsonl").read_text().splitlines()]


def audit(run, folder, source, *options, **settings):
    """Run `audit run` on a path, or on a list of pages."""
    if isinstance(source, list):
        source = write_jsonl(folder / "pages.jsonl", source)
    out = folder / "report"
    arguments = (source, *tables(folder), "--out", out, "--workers", 1, *options)
    result = run("audit", "run", *arguments, **settings)
    rows = read_rows(out) if result.exit_code != 2 else []
    return SimpleNamespace(
        code=result.exit_code,
        output=result.output,
        rows=rows,
        verdicts={row["page_id"]: row["verdict"] for row in rows},
        out=out,
    )
