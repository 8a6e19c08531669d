"""From the user's files to a status for every case."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from audit.answers import Answer, load_answers, read_answer
from audit.benchmark.cutoffs.checks import Problem, Status, Timeline, problems_of
from audit.benchmark.cutoffs.rule import Rule
from audit.benchmark.drafts import Span, load_drafts, rows_by_case, span_in
from audit.benchmark.forecasts import load_forecasts
from audit.benchmark.history import load_history, quarters_in
from audit.benchmark.tables import UserTable
from audit.benchmark.wording import some
from snapshot.cases import no_match, respeller
from snapshot.console import counted
from snapshot.errors import ServiceError
from snapshot.rows import Row

EARLIER_FILINGS = "sec_earlier_filings"  # the column in which `audit figures` lists their days
_CONSENSUS_DATES = ("consensus_date", "consensus_as_of", "consensus_at", "consensus_time")
_SAVED_AT = ("submitted_at", "saved_at", "created_at", "timestamp")


@dataclass(frozen=True)
class CheckedCase:
    case_id: str
    row: Row
    timeline: Timeline
    rule_cutoff_iso: str | None
    problems: list[Problem]
    filled: bool

    @property
    def status(self) -> Status:
        present = {problem.status for problem in self.problems}
        return next((status for status in Status if status in present), Status.OK)

    def to_json(self) -> dict[str, Any]:
        return {
            "case_id": self.case_id,
            "status": self.status,
            "cutoff_iso": self.timeline.cutoff_text,
            "rule_cutoff_iso": self.rule_cutoff_iso,
            "problems": [problem.message for problem in self.problems],
            "codes": [problem.code for problem in self.problems],
            "filled": self.filled,
        }


@dataclass(frozen=True)
class CutoffCheck:
    rule: Rule
    cases: list[CheckedCase]
    notes: list[str]

    def count(self, status: Status) -> int:
        return sum(case.status is status for case in self.cases)

    def to_json(self) -> dict[str, Any]:
        return {
            "cases": [case.to_json() for case in self.cases],
            "counts": {status.value: self.count(status) for status in Status},
            "rule": str(self.rule),
            "notes": self.notes,
        }


def check_cutoffs(
    cases: Path,
    *,
    answers: Path | None = None,
    history: Path | None = None,
    forecasts: Path | None = None,
    rule: Rule = Rule(),  # noqa: B008
    models: Mapping[str, date] | None = None,
    filings_of: Callable[[Row], Sequence[Span]] | None = None,
    fill: Path | None = None,
) -> CutoffCheck:
    """``filings_of`` gives a case's Item 2.02 filings. ``fill`` names the file to write."""
    drafts, notes = load_drafts(cases), list[str]()
    reported = _load_reported(answers, drafts) if answers else {}
    answer_rows = rows_by_case(answers, drafts) if answers else {}
    quarters = load_history(history, drafts) if history else {}
    saved = _saved_times(forecasts, drafts, notes) if forecasts else {}
    if strangers := quarters.keys() - drafts.keys():
        notes.append(f"This history matches no case: {some(sorted(strangers))}.")

    checked = []
    for case_id, row in drafts.items():
        timeline = replace(
            _timeline(row, answer_rows.get(case_id), reported.get(case_id)),
            history=[
                span_in(quarter, "report_date")
                for quarter in (*quarters_in(row), *quarters.get(case_id, ()))
            ],
            forecasts=saved.get(case_id, ()),
        )
        ruled = rule.cutoff_for(timeline.report_day) if timeline.report_day else None
        ruled_iso = ruled.isoformat() if ruled else None
        if filled := bool(fill and ruled and timeline.cutoff_text is None):
            timeline = replace(timeline, cutoff=ruled, cutoff_text=ruled_iso)
        timeline, unchecked = _with_filings(timeline, row, filings_of)
        problems = problems_of(timeline, rule, models or {}) + unchecked
        checked.append(CheckedCase(case_id, row, timeline, ruled_iso, problems, filled))

    if not filings_of and not any(row.has(EARLIER_FILINGS) for row in answer_rows.values()):
        notes.append(
            "Earlier Item 2.02 filings were not looked for. "
            "Add --sec, or give answers from `audit figures`."
        )
    if fill:
        notes.append(_fill(checked, fill, cases))
    return CutoffCheck(rule, checked, notes)


def _load_reported(path: Path, drafts: Mapping[str, Row]) -> dict[str, Answer]:
    respell = respeller(drafts)
    reported = {respell(case_id): answer for case_id, answer in load_answers(path)[0].items()}
    if reported and not reported.keys() & drafts.keys():
        raise no_match("answer", reported, drafts, path)
    return reported


def _saved_times(
    path: Path, drafts: Mapping[str, Row], notes: list[str]
) -> dict[str, list[Span | None]]:
    saved = defaultdict(list)
    for forecast in load_forecasts(path, drafts):
        if forecast.eps is not None:
            saved[forecast.case_id].append(span_in(forecast.row, *_SAVED_AT))
    if strangers := saved.keys() - drafts.keys():
        notes.append(f"These forecasts match no case: {some(sorted(strangers))}.")
    if missing := drafts.keys() - saved.keys():
        notes.append(f"These cases have no forecast: {some(sorted(missing))}.")
    return saved


def _timeline(row: Row, answer_row: Row | None, answer: Answer | None) -> Timeline:
    rows = [row, answer_row] if answer_row else [row]
    cutoff = span_in(row, "cutoff_iso")
    return Timeline(
        cutoff_text=row.text("cutoff_iso") if cutoff else None,
        cutoff=cutoff.first if cutoff and cutoff.is_exact else None,
        period_end=row.day("period_end_date"),
        report=(answer and _report(answer)) or _report(read_answer(row, "", ())),
        report_is_filing=any("8-K" in (one.text("report_time_source") or "") for one in rows),
        consensus=[dated for one in rows if (dated := span_in(one, *_CONSENSUS_DATES))],
        earlier_filings=[filed for one in rows for filed in _listed_filings(one)],
    )


def _report(answer: Answer) -> Span | None:
    """The release time, unless the report date is earlier: a filing can trail its release."""
    day = Span.of_day(answer.report_date) if answer.report_date else None
    if (moment := answer.report_time) and (day is None or moment <= day.last):
        return Span(moment, moment)
    return day


def _listed_filings(row: Row) -> list[Span]:
    days = re.findall(r"\d{4}-\d\d-\d\d(?!\d)", row.text(EARLIER_FILINGS) or "")
    return list(filter(None, (span_in(row.nested({"day": day}), "day") for day in days)))


def _with_filings(
    timeline: Timeline, row: Row, filings_of: Callable[[Row], Sequence[Span]] | None
) -> tuple[Timeline, list[Problem]]:
    if filings_of is None or timeline.report is None:
        return timeline, []
    try:
        return replace(timeline, earlier_filings=[*timeline.earlier_filings, *filings_of(row)]), []
    except ServiceError as error:
        message = f"Earlier filings were not checked: {error}"
        return timeline, [Problem(Status.WARN, "filings_unchecked", message)]


def _fill(checked: Sequence[CheckedCase], out: Path, cases: Path) -> str:
    table = UserTable(out)
    for case in checked:
        table.absorb(case.case_id, case.row)
        if case.filled:
            table.put(case.case_id, "cutoff_iso", case.rule_cutoff_iso)
    if out.exists() and out.samefile(cases):
        table.keep_original()
    table.write()
    return f"Wrote {out}, with {counted(sum(case.filled for case in checked), 'cutoff')} filled in."
