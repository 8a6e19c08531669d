"""Small invented records for tests."""

import json
from dataclasses import replace
from datetime import date, datetime

from snapshot.captures import Basis, Capture
from snapshot.cases import Case

ACME = Case(
    case_id="ACME-2026-06-30",
    company="Acme Widgets, Inc.",
    ticker="ACME",
    fiscal_period="Q2 2026",
    period_end_date=date(2026, 6, 30),
    cutoff_iso="2026-08-03T16:00:00-04:00",
)


def make_case(**fields):
    return replace(ACME, **fields)


def make_capture(url="https://news.example/a", text="", known_by="2026-07-20T12:00:00Z", **fields):
    if isinstance(known_by, str):
        known_by = datetime.fromisoformat(known_by)
    fields.setdefault("basis", Basis.ARCHIVE if known_by else Basis.NONE)
    fields.setdefault("source", "pages")
    return Capture(url=url, text=text, known_by=known_by, **fields)


def write_jsonl(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path
