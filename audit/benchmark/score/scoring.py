"""From the user's files to every measure, for all forecasts and by what the audit found."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from audit.answers import load_answers
from audit.benchmark.drafts import rows_by_case
from audit.benchmark.forecasts import Forecast, load_forecasts
from audit.benchmark.history import load_history
from audit.benchmark.score.agreement import Agreement, agreement
from audit.benchmark.score.baselines import (
    Baseline,
    BaselineResult,
    flat_raise,
    history_baselines,
    try_baseline,
)
from audit.benchmark.score.errors import Move, Scored
from audit.benchmark.score.exposure import Audit, load_audit, verdicts_for
from audit.benchmark.score.measures import DEFAULT_SEED, Measures, measure
from audit.benchmark.score.questions import Question, question_for
from audit.benchmark.score.surprises import known_surprises
from audit.benchmark.wording import some
from audit.findings import Verdict
from snapshot.console import counted
from snapshot.errors import InputError
from snapshot.rows import Row

GROUP_OF: dict[Verdict | None, str] = {
    Verdict.CLEAN: "nothing_found",
    Verdict.LEAK: "exposed",
    Verdict.SUSPECT: "suspect",
    Verdict.UNCHECKED: "unchecked",
    None: "not_audited",
}


@dataclass(frozen=True)
class Group:
    measures: Measures
    by_move: dict[Move, Measures]
    baselines: list[BaselineResult]
    agreement: Agreement | None

    def to_json(self) -> dict[str, Any]:
        return self.measures.to_json() | {
            "by_move": {move.value: one.to_json() for move, one in self.by_move.items()},
            "baselines": {one.baseline.name: one.to_json() for one in self.baselines},
            "agreement": self.agreement and self.agreement.to_json(),
        }


@dataclass(frozen=True)
class Score:
    """``groups`` has "all", and after an audit one group for each value of ``GROUP_OF``."""

    groups: dict[str, Group]
    left_out: dict[str, int]
    seed: int
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        groups = {name: group.to_json() for name, group in self.groups.items()}
        return groups | {"left_out": self.left_out, "seed": self.seed, "notes": self.notes}


def score_forecasts(
    forecasts: Path,
    answers: Path,
    *,
    audit: Path | None = None,
    cases: Path | None = None,
    history: Path | None = None,
    second: Path | None = None,
    flat_rate: float | None = None,
    seed: int = DEFAULT_SEED,
) -> Score:
    """``audit`` is a report's folder, ``second`` another model's forecasts."""
    audited = load_audit(audit) if audit else None
    questions, actuals, quarters = _read_questions(answers, cases, history, audited)
    attempts = load_forecasts(forecasts, questions)
    verdicts, notes = verdicts_for(attempts, audited or Audit())
    groups: dict[str, list[Scored]] = {"all": []} | {name: [] for name in GROUP_OF.values()}
    for attempt, verdict in zip(attempts, verdicts, strict=True):
        if attempt.eps is not None and (key := attempt.case_id) in actuals:
            asked = questions[key]
            row = Scored(key, asked.company, attempt.eps, actuals[key], asked.consensus)
            groups["all"].append(row)
            groups[GROUP_OF[verdict]].append(row)
    if not (rows := groups["all"]):
        raise InputError(
            f"nothing can be scored: no case has both a forecast here and an eps in {answers}.",
            forecasts,
        )

    baselines = [flat_raise(rows, flat_rate)]
    if history:
        surprises = known_surprises(quarters, questions)
        baselines += history_baselines(surprises)
        notes += surprises.notes
    others = _mean_by_case(load_forecasts(second, questions)) if second else None
    left_out, gaps = _left_out(attempts, actuals, rows)
    shown = groups if audit else {"all": rows}
    measured = {name: _group(part, baselines, others, seed) for name, part in shown.items()}
    return Score(measured, left_out, seed, gaps + notes)


def _read_questions(
    answers: Path, cases: Path | None, history: Path | None, audit: Audit | None
) -> tuple[dict[str, Question], dict[str, float], dict[str, list[Row]]]:
    reported, _ = load_answers(answers)  # its warnings are about searching pages for figures
    tasks = rows_by_case(cases, reported) if cases else {}
    if cases and not tasks.keys() & reported.keys():
        raise InputError(f"no case matches an answer in {answers}. Use the same ids.", cases)
    answer_rows = rows_by_case(answers, reported)
    quarters = load_history(history, reported) if history else {}
    questions = {}
    for key, answer in reported.items():
        rows = [tasks.get(key), answer_rows[key], *quarters.get(key, ())]
        case = audit.cases.get(key) if audit else None
        questions[key] = question_for(answer, list(filter(None, rows)), case, tasks.get(key))
    actuals = {key: one.figures["eps"] for key, one in reported.items() if "eps" in one.figures}
    if not actuals:
        raise InputError("no case has an eps or actual_eps. Fill in what was reported.", answers)
    return questions, actuals, quarters


def _group(
    rows: Sequence[Scored],
    baselines: Sequence[Baseline],
    second: Mapping[str, float] | None,
    seed: int,
) -> Group:
    return Group(
        measure(rows, seed),
        {move: measure([row for row in rows if row.move is move], seed) for move in Move},
        [try_baseline(baseline, rows, seed) for baseline in baselines if rows],
        None if second is None else agreement(rows, second, seed),
    )


def _mean_by_case(forecasts: Sequence[Forecast]) -> dict[str, float]:
    values = defaultdict(list)
    for forecast in forecasts:
        if forecast.eps is not None:
            values[forecast.case_id].append(forecast.eps)
    return {case_id: statistics.fmean(given) for case_id, given in values.items()}


def _left_out(
    attempts: Sequence[Forecast], actuals: Mapping[str, float], rows: Sequence[Scored]
) -> tuple[dict[str, int], list[str]]:
    scored = {row.case_id for row in rows}
    gaps = {
        ("failed", "row", "Left out, having failed or given no forecast"): [
            one.case_id for one in attempts if one.eps is None
        ],
        ("no_answer", "forecast", "Left out, having no answer"): [
            one.case_id for one in attempts if one.eps is not None and one.case_id not in actuals
        ],
        ("no_forecast", "case", "Answered, but never forecast"): [
            case_id for case_id in actuals if case_id not in scored
        ],
        ("no_consensus", "forecast", "Left out of comparisons with the consensus, having none"): [
            row.case_id for row in rows if row.consensus is None
        ],
    }
    notes = [
        f"{what}: {counted(len(ids), noun)} ({some(ids)})."
        for (_, noun, what), ids in gaps.items()
        if ids
    ]
    if len(rows) > len(scored):
        notes.append("Some cases have several forecasts. Each counts once.")
    return {name: len(ids) for (name, _, _), ids in gaps.items()}, notes
