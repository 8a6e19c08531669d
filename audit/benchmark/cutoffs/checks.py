"""Each way in which a case can be asked too late, as one small check."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from audit.benchmark.cutoffs.rule import Rule
from audit.benchmark.drafts import Span
from snapshot.times import NEW_YORK


class Status(StrEnum):
    """From worst to best."""

    FAIL = "fail"
    WARN = "warn"
    OK = "ok"


class Problem(NamedTuple):
    status: Status
    code: str
    message: str


@dataclass(frozen=True)
class Timeline:
    """Every time that bears on a case. In a sequence, None is a row that gives no time."""

    cutoff_text: str | None
    cutoff: datetime | None  # None also where the text names no zone
    period_end: date | None
    report: Span | None  # the release time, or else its whole day
    report_is_filing: bool = False  # its time is that of the 8-K, which trails the release
    history: Sequence[Span | None] = ()
    consensus: Sequence[Span] = ()
    earlier_filings: Sequence[Span] = ()
    forecasts: Sequence[Span | None] = ()

    @property
    def report_day(self) -> date | None:
        return self.report.first.astimezone(NEW_YORK).date() if self.report else None


def problems_of(timeline: Timeline, rule: Rule, models: Mapping[str, date]) -> list[Problem]:
    found = [
        *_cutoff(timeline, rule),
        *_supplied("history", timeline.history, timeline.cutoff),
        *_supplied("consensus", timeline.consensus, timeline.cutoff),
        *_earlier_filings(timeline),
        *(one for name, day in models.items() for one in _training(timeline, name, day)),
        *_forecasts(timeline),
    ]
    return list(dict.fromkeys(found))


def _cutoff(timeline: Timeline, rule: Rule) -> Iterator[Problem]:
    cutoff, report, report_day = timeline.cutoff, timeline.report, timeline.report_day
    if timeline.cutoff_text is None:
        message = "There is no cutoff; --fill writes one from the report date."
        yield Problem(Status.FAIL, "cutoff_missing", message)
    elif cutoff is None:
        message = f"The cutoff {timeline.cutoff_text} has no time zone."
        yield Problem(Status.FAIL, "cutoff_without_zone", message)
    if report is None or report_day is None:
        message = "The report date is unknown, so nothing was checked against it."
        yield Problem(Status.WARN, "report_date_missing", message)
    elif cutoff is None:
        return
    elif cutoff >= report.first:
        message = f"The cutoff is {_not_before(Span(cutoff, cutoff), report)}."
        yield Problem(Status.FAIL, "cutoff_not_before_report", message)
    elif timeline.report_is_filing and cutoff >= Span.of_day(report_day).first:
        message = (
            f"The cutoff is before the 8-K of {report}, but the release may have gone out "
            "earlier that day. Give its time as report_time."
        )
        yield Problem(Status.WARN, "release_may_be_earlier", message)
    elif cutoff != (ruled := rule.cutoff_for(report_day)):
        side = "later" if cutoff > ruled else "earlier"
        message = f"The cutoff is {side} than the rule's {ruled.isoformat()}."
        yield Problem(Status.WARN, "cutoff_off_rule", message)


def _not_before(moment: Span, report: Span) -> str:
    if moment.first >= report.last:
        return f"{'at or ' if report.is_exact else ''}after the report of {report}"
    return f"on the report's day, {report}, and no times show that it came first"


def _supplied(
    what: str, dates: Sequence[Span | None], cutoff: datetime | None
) -> Iterator[Problem]:
    for dated in dates:
        if dated is None:
            message = f"Some {what} has no report_date, so it was not checked."
            yield Problem(Status.WARN, f"{what}_date_missing", message)
        elif cutoff and dated.first > cutoff:
            message = f"The {what} of {dated} is dated after the cutoff."
            yield Problem(Status.FAIL, f"{what}_after_cutoff", message)
        elif cutoff and dated.last > cutoff:
            message = f"The {what} of {dated} is dated on the cutoff's day, and may be later."
            yield Problem(Status.WARN, f"{what}_on_cutoff_day", message)


def _earlier_filings(timeline: Timeline) -> Iterator[Problem]:
    for filed in timeline.earlier_filings:
        if timeline.report and filed.last < timeline.report.first:
            visible = timeline.cutoff and filed.first <= timeline.cutoff
            message = f"There is an earlier Item 2.02 filing for this quarter, on {filed}"
            message += ", which the forecaster can see." if visible else "."
            yield Problem(Status.WARN, "earlier_filing", message)


def _training(timeline: Timeline, model: str, trained_to: date) -> Iterator[Problem]:
    report_day, end = timeline.report_day, timeline.period_end
    if report_day and report_day <= trained_to:
        message = f"The report is not later than the training cutoff of {model}, {trained_to}."
        yield Problem(Status.FAIL, "report_in_training", message)
    elif end is None:
        message = "There is no period_end_date, so training was not checked against the quarter."
        yield Problem(Status.WARN, "period_end_missing", message)
    elif trained_to >= end + timedelta(days=1) - relativedelta(months=3):
        extent = "the quarter" if trained_to >= end else "part of the quarter"
        message = f"The training of {model}, to {trained_to}, covers {extent}."
        yield Problem(Status.WARN, "quarter_in_training", message)


def _forecasts(timeline: Timeline) -> Iterator[Problem]:
    for saved in timeline.forecasts:
        if saved is None:
            message = "A forecast has no submitted_at, so nothing shows that it came first."
            yield Problem(Status.FAIL, "forecast_time_missing", message)
        elif timeline.report and saved.last >= timeline.report.first:
            message = f"A forecast was saved at {saved}, {_not_before(saved, timeline.report)}."
            yield Problem(Status.FAIL, "forecast_not_before_report", message)
