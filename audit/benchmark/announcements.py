"""The Item 2.02 filings that concern one quarter: its report, and any pre-announcement."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from snapshot.cases import Case
from snapshot.fetch.sec import Filing, SecClient
from snapshot.times import NEW_YORK

# A case may give the nearest month end for a company on a 52/53-week year.
PERIOD_END_SLACK = timedelta(days=16)
_QUARTER = timedelta(days=91)
LATEST_REPORT = timedelta(days=270)
_AFTER_PERIODIC_REPORT = timedelta(days=3)  # some release their results just after the 10-Q
_PERIODIC_FORMS = frozenset(("10-Q", "10-K", "10-QT", "10-KT"))


@dataclass(frozen=True)
class Announcements:
    cik: int
    filings: list[Filing]  # oldest first


def announcements_for(sec: SecClient, case: Case) -> Announcements:
    cik, end = sec.cik_for(case), case.period_end_date
    filings = sec.filings(cik, end - PERIOD_END_SLACK, end + LATEST_REPORT)
    return Announcements(cik, results_filings(filings, end))


def results_filings(filings: Sequence[Filing], period_end: date) -> list[Filing]:
    """Those after the quarter's end and the report before it, up to its own 10-Q or 10-K."""
    periodic = sorted(
        (filing.filing_date, filing.report_date)
        for filing in filings
        if filing.form in _PERIODIC_FORMS and filing.report_date
    )
    own = [(filed, end) for filed, end in periodic if abs(end - period_end) <= PERIOD_END_SLACK]
    end = own[0][1] if own else period_end
    due = own[0][0] + _AFTER_PERIODIC_REPORT if own else date.min
    # A late annual report may come out after the next quarter has ended.
    overdue = [
        filed
        for filed, other in periodic
        if other < period_end - PERIOD_END_SLACK and (not own or filed < own[0][0])
    ]
    after = max([end, *overdue])
    found = [
        filing
        for filing in sorted(filings, key=lambda filing: filing.accepted_latest)
        if filing.form == "8-K"
        and "2.02" in filing.items
        and after < day_of(filing) <= max(end + _QUARTER, due)
    ]
    return [filing for filing in found if day_of(filing) <= due] or found


def day_of(filing: Filing) -> date:
    """The New York day of acceptance, whichever zone the list's time is really in."""
    return filing.accepted_earliest.astimezone(NEW_YORK).date()
