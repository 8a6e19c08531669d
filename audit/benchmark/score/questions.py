"""What scoring needs to know of a case, gathered from whichever files say it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from audit.answers import Answer
from audit.benchmark.cutoffs.rule import Rule
from audit.benchmark.drafts import Span, span_in
from snapshot.cases import Case
from snapshot.rows import Row

# ACME-2026-06-30, BRK-B_2026Q2, ACME-Q2-FY26
_COMPANY_AND_PERIOD = re.compile(
    r"(?P<company>.{1,100}?)[-_ :/]"
    r"(?:(?P<day>\d{4}-\d\d-\d\d)|\d{8}"
    r"|(?:FY)?\d{2,4}[-_ ]?Q[1-4]|Q[1-4](?:[-_ ]?(?:FY)?\d{2,4})?)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Question:
    """``horizon`` is the last instant that a baseline may know of: the cutoff, or a stand-in."""

    company: str
    consensus: float | None
    horizon: datetime | None
    stand_in: str | None  # what the horizon is, where it is not the cutoff


def question_for(
    answer: Answer, rows: Sequence[Row], audited: Case | None, task: Row | None
) -> Question:
    """``rows`` are the case's rows in any file, the most trusted first."""
    named = _COMPANY_AND_PERIOD.fullmatch(answer.case_id)
    companies = [row.text("ticker") for row in rows] + [row.text("company") for row in rows]
    companies += [audited.ticker, audited.company] if audited else []
    companies += [named["company"]] if named else []
    company = next(filter(None, companies), answer.case_id).casefold()
    consensus = answer.consensus_eps
    if consensus is None and task:
        consensus = task.number("consensus_eps")

    if cutoff := next(filter(None, (span_in(row, "cutoff_iso") for row in rows)), None):
        return Question(company, consensus, cutoff.first, None)
    if audited:
        return Question(company, consensus, audited.cutoff, None)
    if answer.report_date:
        return Question(company, consensus, Rule().cutoff_for(answer.report_date), str(Rule()))
    if day := _day(named and named["day"]):
        return Question(company, consensus, Span.of_day(day).last, "the day in the case's id")
    return Question(company, consensus, None, None)


def _day(text: str | None) -> date | None:
    try:
        return date.fromisoformat(text or "")
    except ValueError:
        return None
