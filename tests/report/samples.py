"""Invented results for the report's tests."""

import json
from datetime import UTC, date, datetime

from audit.answers import Answer
from audit.findings import Finding, Severity, Verdict, finding_id
from audit.results import AttemptResult, InputRecord, PageResult, Results, Unread
from audit.sections import Bar, BarChart, Section, Table
from snapshot.captures import Basis
from tests.builders import ACME, make_case

BOLT = make_case(case_id="BOLT-2026-06-30", company="Bolt Freight Corp.", ticker="BOLT")
CORK = make_case(case_id="CORK-2026-06-30", company="Cork Foods", ticker="CORK")
DUNE = make_case(case_id="DUNE-2026-06-30", company="Dune Energy", ticker="DUNE")
STORY = "https://news.example/acme-earns-0-47-a-share"


def finding(verdict="leak", quote="earnings of $0.47 a share", url=STORY, **fields):
    defaults = {
        "detector": "figures",
        "severity": Severity.ANSWER if verdict == "leak" else Severity.NOTHING,
        "reason": "States the reported EPS of 0.47.",
        "before": "Acme Widgets on Wednesday posted second-quarter ",
        "after": ", helped by sprocket demand.",
        "id": finding_id(ACME.case_id, url, "figures", quote),
    }
    return Finding(verdict=Verdict(verdict), quote=quote, url=url, **defaults | fields)


def warning():
    reason = "The company pre-announced 81.5."
    return finding("clean", "preliminary revenue", detector="preannouncement", reason=reason)


def page(*findings, page_id="p1", case=ACME, url=STORY, **fields):
    return PageResult(page_id, case.case_id, url, findings, **{"names_company": True} | fields)


def attempt(*findings, attempt_id="run1", case_id=ACME.case_id):
    return AttemptResult(attempt_id, case_id, "logs/run.jsonl", "codex", findings, 3, 3)


def results_of(*rows, cases=(ACME,), **fields):
    return Results(
        cases={case.case_id: case for case in cases},
        pages=[row for row in rows if isinstance(row, PageResult)],
        attempts=[row for row in rows if isinstance(row, AttemptResult)],
        **fields,
    )


def mixed_results():
    """One of everything: Acme leaks, Bolt is suspect, Cork has a warning, Dune has no pages."""
    seen = finding(step="step 4: asof_read")
    doubt = finding("suspect", "shares jumped", detector="reaction", reason="Describes a move.")
    early = warning()
    blind = finding("unchecked", "", url="", detector="log", reason="A call has no result.")
    captured = {"known_by": datetime(2026, 7, 20, tzinfo=UTC), "basis": Basis.ARCHIVE}
    answer = Answer(ACME.case_id, {"eps": 0.47, "revenue": 913e6}, 0.44, date(2026, 8, 5))
    return results_of(
        page(seen, title="Acme trounces forecasts", published_at="2026-08-05", attempt_id="run1"),
        page(page_id="p2", url="https://news.example/preview", published_at="2026-07-28"),
        page(doubt, page_id="p3", case=BOLT, url="https://blog.example/bolt", **captured),
        page(early, page_id="p4", case=CORK, url="https://wire.example/cork"),
        attempt(seen),
        attempt(attempt_id="run2"),
        attempt(blind, attempt_id="run3", case_id=None),
        cases=(ACME, BOLT, CORK, DUNE),
        answers={ACME.case_id: answer},
        unread=[Unread("pages.jsonl, line 9", "not valid JSON")],
        pages_read=7,
        later_captures={ACME.case_id: 2},
        ranked_today=1,
        notes=["Revenue of 913 looks like millions."],
        inputs=[InputRecord("data/pages.jsonl", "pages", "ab" * 32)],
        detectors={"figures": "1", "reaction": "1"},
        settings={"without": "none"},
    )


def score_section(**fields):
    bars = (Bar("All", 0.12, "12%", (0.05, 0.2)), Bar("Nothing found", -0.03, "-3%", (-0.1, 0.04)))
    defaults = {
        "name": "score",
        "title": "Score",
        "conclusion": "Exposed attempts were closer.",
        "tables": (
            Table("Errors", ("Attempts", "n", "Mean error"), (("All", "3", "5.4%"),)),
            Table("Actuals", ("Case", "EPS"), ((ACME.case_id, "0.47"),), reveals_answers=True),
        ),
        "charts": (BarChart("Error reduction", bars),),
        "notes": ("The largest actual was 0.47.",),
        "uses_verdicts": True,
    }
    return Section(**defaults | fields)


def rows_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}
