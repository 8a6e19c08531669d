"""Asking SEC when a case's Item 2.02 filings were made."""

from audit.benchmark.announcements import announcements_for, day_of
from audit.benchmark.drafts import Span, case_for_sec
from snapshot.fetch.sec import SecClient
from snapshot.rows import Row


def filing_days(sec: SecClient, row: Row) -> list[Span]:
    found = announcements_for(sec, case_for_sec(row))
    return [Span.of_day(day_of(filing)) for filing in found.filings]
