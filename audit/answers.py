"""What a company reported for a case. Secret: only ``audit`` reads it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import date, datetime, time
from pathlib import Path

from audit.benchmark.wording import some
from snapshot.cases import Case, case_id_of, no_match, respeller
from snapshot.errors import InputError
from snapshot.rows import Row, read_rows
from snapshot.rows.row import column_key
from snapshot.times import NEW_YORK

FIGURES = ("eps", "eps_gaap", "revenue", "net_income")
_TOTALS = ("revenue", "net_income")

SPELLINGS = {
    "eps": ("eps", "actual_eps", "eps_actual", "reported_eps", "adjusted_eps"),
    "eps_gaap": ("eps_gaap", "gaap_eps"),
    "revenue": ("revenue", "revenues", "actual_revenue"),
    "consensus_eps": ("consensus_eps", "eps_consensus", "consensus"),
}
_SMALLEST_USUAL_TOTAL = 200_000  # below it, revenue or net income was likely typed in millions
_SCALE_IN_TITLE = re.compile(r"(?i)\b(?:thousands|[mb]illions|000s?)\b|\$ ?(?:k|m[mn]?|bn?)\b")
_NO_EXACT_TIME = re.compile(
    r"(?i)bmo|amc|dmh|tns|(?:before|after|pre|post)\b\D*|(?:pre|post)market"
)


@dataclass(frozen=True)
class Answer:
    """``figures`` holds eps, eps_gaap, revenue, net_income and the user's own, in plain dollars.

    The consensus stands apart because it is never searched for as a result.
    """

    case_id: str
    figures: Mapping[str, float] = field(default_factory=dict)
    consensus_eps: float | None = None
    report_date: date | None = None
    report_time: datetime | None = None


def load_answers(
    path: Path, cases: Mapping[str, Case] | None = None, figures: Sequence[str] = ()
) -> tuple[dict[str, Answer], list[str]]:
    """Read an answers file, and list what looks wrong: a misread answer would hide leaks.

    ``figures`` names further columns to search for. The warnings give away no figure.
    """
    rows = read_rows(path)
    usual = set(map(column_key, FIGURES))
    names = [*FIGURES, *(one for one in dict.fromkeys(figures) if column_key(one) not in usual)]
    for figure in figures:
        if column_key(figure).startswith("consensus"):
            raise InputError(f"--figure {figure}: a consensus is public, not a result. Drop it.")
        if not any(row.has(figure) for row in rows):
            raise InputError(f"there is no column {figure}. Check --figure.", path)
    respell = respeller(cases or ())
    answers: dict[str, Answer] = {}
    repeated = []
    for row in rows:
        case_id = respell(case_id_of(row))
        answer = read_answer(row, case_id, names)
        if case_id in answers:
            repeated.append(case_id)
        if answers.setdefault(case_id, answer) != answer:
            raise row.error(f"{case_id} appears twice with different values. Keep one row.")
    if cases and answers and not answers.keys() & cases.keys():
        raise no_match("answer", answers, cases, path)
    doubts = {
        "these answers appear twice, with the same values": repeated,
        "these columns hold numbers that are not searched for (add them with --figure)": (
            _unread_columns(rows, names)
        ),
        "the title names a unit, but only one in the header counts, as in Revenue ($M), for": [
            total for total in _TOTALS if any(_lacks_titles_unit(row, total) for row in rows)
        ],
        **dict(_doubts(answers, cases)),
    }
    warnings = [f"{Path(path).name}: {what}: {some(ids)}." for what, ids in doubts.items() if ids]
    return {key: a for key, a in answers.items() if cases is None or key in cases}, warnings


def read_answer(row: Row, case_id: str, names: Sequence[str]) -> Answer:
    values = {name: value for name in names if (value := read_figure(row, name, names)) is not None}
    dated = _time_in_report_date(row)
    day = _new_york_day(dated) or row.day("report_date")
    moment = _report_time(row, day) or dated
    consensus = read_figure(row, "consensus_eps")
    return Answer(case_id, values, consensus, day or _new_york_day(moment), moment)


def _new_york_day(moment: datetime | None) -> date | None:
    return moment.astimezone(NEW_YORK).date() if moment else None


def _report_time(row: Row, day: date | None) -> datetime | None:
    text = row.filled("report_time") or ""
    if _NO_EXACT_TIME.fullmatch(text):  # earnings calendars say "after the close"
        return None
    if day and re.match(r"(?i)\d\d?(?::\d\d| ?[ap]m)", text):
        row = row.nested({"report_time": f"{day} {text}"})
    return row.instant("report_time")


def _time_in_report_date(row: Row) -> datetime | None:
    try:
        moment = row.instant("report_date")
    except InputError:
        return None  # a plain day, as it usually is
    return moment if moment and moment.time() != time.min else None


def read_figure(row: Row, name: str, others: Sequence[str] = ()) -> float | None:
    """The figure under any of its spellings, except one that is among the ``others`` asked for."""
    apart = set(map(column_key, others)) - {column_key(name)}
    spellings = [one for one in SPELLINGS.get(name, (name,)) if column_key(one) not in apart]
    given = {column: value for column in spellings if (value := row.number(column)) is not None}
    if len(set(given.values())) > 1:
        raise row.error(f"{' and '.join(given)} are the same figure, yet differ. Keep one.")
    return next(iter(given.values()), None)


def _unread_columns(rows: Sequence[Row], names: Sequence[str]) -> list[str]:
    spelt = [spelling for spellings in SPELLINGS.values() for spelling in spellings]
    others = [f.name for f in (*fields(Answer), *fields(Case))]
    known = set(map(column_key, (*names, *spelt, *others)))
    unread: dict[str, None] = {}
    for row in rows:
        for header in row.cells:
            if column_key(header) not in known and header not in unread and _is_number(row, header):
                unread[header] = None
    return list(unread)


def _is_number(row: Row, column: str) -> bool:
    try:
        return row.number(column) is not None
    except InputError:
        return False


def _doubts(
    answers: Mapping[str, Answer], cases: Mapping[str, Case] | None
) -> Iterator[tuple[str, list[str]]]:
    for total in _TOTALS:
        yield (
            f"{total} is read as plain dollars, but looks like millions or thousands for",
            [key for key, answer in answers.items() if _looks_scaled(answer, total)],
        )
    if cases is None:
        return
    yield "these answers match no case", [key for key in answers if key not in cases]
    yield (
        "these cases have no reported figure, so only wording and dates can show their leaks",
        [key for key in cases if key not in answers or not answers[key].figures],
    )
    yield (
        "report_date is before the period's end for",
        [
            key
            for key, answer in answers.items()
            if key in cases and (answer.report_date or date.max) < cases[key].period_end_date
        ],
    )


def _looks_scaled(answer: Answer, total: str) -> bool:
    return 0 < abs(answer.figures.get(total, 0)) < _SMALLEST_USUAL_TOTAL


def _lacks_titles_unit(row: Row, total: str) -> bool:
    return bool(_SCALE_IN_TITLE.search(row.sheet.title)) and any(
        (row.filled(column) or "").rstrip(")")[-1:].isdigit() and row.unit(column) == 1
        for column in SPELLINGS.get(total, (total,))
    )
