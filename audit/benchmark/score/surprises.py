"""Past surprises, and which of them a case's baselines may know."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from audit.answers import read_figure
from audit.benchmark.drafts import Span, span_in
from audit.benchmark.score.errors import Floats, surprise
from audit.benchmark.score.questions import Question
from audit.benchmark.wording import some
from snapshot.console import counted
from snapshot.rows import Row


@dataclass
class Surprises:
    """By case: those in its own history, and the mean and median of all known by its cutoff."""

    own: dict[str, list[float]] = field(default_factory=dict)
    mean_of_all: dict[str, float] = field(default_factory=dict)
    median_of_all: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def known_surprises(
    history: Mapping[str, Sequence[Row]], questions: Mapping[str, Question]
) -> Surprises:
    """Raises InputError for a row after its case's cutoff."""
    quarters = {
        case_id: _quarters(case_id, rows, questions[case_id])
        for case_id, rows in history.items()
        if case_id in questions
    }
    # A quarter counts once, though it stands in the history of each later case of its company.
    pool = {
        (questions[case_id].company, span): value
        for case_id, known in sorted(quarters.items())
        for span, value in known.items()
    }
    companies = np.array([company for company, _ in pool], dtype=str)
    times = np.array([span.last.timestamp() for _, span in pool])
    values: Floats = np.array(list(pool.values()))
    found = Surprises(notes=_notes(history, questions))
    for case_id, question in questions.items():
        own = quarters.get(case_id, {})
        found.own[case_id] = list(own.values())
        # Another case's history may hold this very quarter.
        if question.horizon:
            known = values[times <= question.horizon.timestamp()]
        else:
            newest = max((span.last.timestamp() for span in own), default=-np.inf)
            known = values[(companies != question.company) | (times <= newest)]
        if known.size:
            found.mean_of_all[case_id] = float(known.mean())
            found.median_of_all[case_id] = float(np.median(known))
    return found


def _quarters(case_id: str, rows: Sequence[Row], question: Question) -> dict[Span, float]:
    quarters: dict[Span, float] = {}
    for row in rows:
        if (reported := span_in(row, "report_date")) is None:
            raise row.error(f"a quarter of {case_id} has no report_date. Fill it in.")
        if question.horizon and reported.first > question.horizon:
            raise row.error(_too_late(case_id, reported, question))
        if (value := _surprise_in(row)) is not None and quarters.setdefault(
            reported, value
        ) != value:
            raise row.error(f"{case_id} has two different quarters on {reported}. Keep one.")
    return quarters


def _surprise_in(row: Row) -> float | None:
    actual, consensus = read_figure(row, "eps"), read_figure(row, "consensus_eps")
    return None if actual is None or consensus is None else surprise(actual, consensus)


def _too_late(case_id: str, reported: Span, question: Question) -> str:
    assert question.horizon is not None
    late = f"history of {reported} is after the cutoff of {case_id}"
    if question.stand_in:
        return f"{late}, taken to be {question.stand_in}. Delete the row, or give --cases."
    return f"{late}, {question.horizon.isoformat()}. Delete the row."


def _notes(history: Mapping[str, Sequence[Row]], questions: Mapping[str, Question]) -> list[str]:
    asked = {case_id: questions[case_id] for case_id in history if case_id in questions}
    stand_ins = [question.stand_in for question in asked.values() if question.stand_in]
    doubts = {
        "History was left out for cases that have no answer": history.keys() - asked.keys(),
        "History without eps or consensus_eps was left out for": [
            case_id for case_id in asked if None in map(_surprise_in, history[case_id])
        ],
        "No cutoff is known, so history was not checked (give --cases), for": [
            case_id for case_id, question in asked.items() if question.horizon is None
        ],
    }
    notes = [f"{doubt}: {some(sorted(ids))}." for doubt, ids in doubts.items() if ids]
    if stand_ins:
        notes.append(
            f"No cutoff is known for {counted(len(stand_ins), 'case')}, so history was checked "
            f"against {' or '.join(dict.fromkeys(stand_ins))}. Give --cases to use the cutoffs."
        )
    return notes
