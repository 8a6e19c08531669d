"""What a company reported for a case. Secret: only ``audit`` reads it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import date, datetime, time
from pathlib import Path

from snapshot.cases import Case
from snapshot.errors import InputError
from snapshot.rows import Row, read_rows
from snapshot.rows.row import column_key
from snapshot.times import NEW_YORK

FIGURES = ("eps", "eps_gaap", "revenue", "net_income")

SPELLINGS = {
    "eps": ("eps", "actual_eps", "eps_actual", "reported_eps", "adjusted_eps"),
    "eps_gaap": ("eps_gaap", "gaap_eps"),
    "revenue": ("revenue", "revenues", "actual_revenue"),
    "consensus_eps": ("consensus_eps", "eps_consensus", "consensus"),
}
_SMALLEST_USUAL_TOTAL = 200_000  # below it, revenue or net income was likely typed in millions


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
    names = list(dict.fromkeys((*FIGURES, *figures)))
    for figure in figures:
        if column_key(figure).startswith("consensus"):
            raise InputError(f"--figure {figure}: a consensus is public, not a result. Drop it.")
        if not any(row.has(figure) for row in rows):
            raise InputError(f"there is no column {figure}. Check --figure.", path)
    known_ids = {case_id.casefold(): case_id for case_id in cases or ()}
    answers: dict[str, Answer] = {}
    repeated = []
    for row in rows:
        if (case_id := row.text("case_id")) is None:
            raise row.error("case_id is empty. Fill it in, or delete the row.")
        if cases and case_id not in cases:
            case_id = known_ids.get(case_id.casefold(), case_id)
        answer = read_answer(row, case_id, names)
        if case_id in answers:
            repeated.append(case_id)
        if answers.setdefault(case_id, answer) != answer:
            raise row.error(f"{case_id} appears twice with different values. Keep one row.")
    if cases and answers and not answers.keys() & cases.keys():
        raise InputError(
            f"no answer matches a case: its ids look like {next(iter(answers))}, "
            f"and the cases' like {next(iter(cases))}. Use the same ids in both files.",
            path,
        )
    doubts = {
        "these answers appear twice, with the same values": repeated,
        "these columns hold numbers that are not searched for (add them with --figure)": (
            _unread_columns(rows, names)
        ),
        **dict(_doubts(answers, cases)),
    }
    warnings = [f"{Path(path).name}: {what}: {_some(ids)}." for what, ids in doubts.items() if ids]
    return {key: a for key, a in answers.items() if cases is None or key in cases}, warnings


def read_answer(row: Row, case_id: str, names: Sequence[str]) -> Answer:
    values = {name: value for name in names if (value := _read_figure(row, name)) is not None}
    day = row.day("report_date")
    moment = row.instant("report_time") or _time_in_report_date(row)
    if moment is not None:
        day = day or moment.astimezone(NEW_YORK).date()
    return Answer(case_id, values, _read_figure(row, "consensus_eps"), day, moment)


def _time_in_report_date(row: Row) -> datetime | None:
    try:
        moment = row.instant("report_date")
    except InputError:
        return None  # a plain day, as it usually is
    return moment if moment and moment.time() != time.min else None


def _read_figure(row: Row, name: str) -> float | None:
    spellings = SPELLINGS.get(name, (name,))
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
    for total in ("revenue", "net_income"):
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


def _some(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
