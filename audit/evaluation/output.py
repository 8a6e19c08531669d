"""An evaluation as JSON and as tables."""

from collections.abc import Mapping, Sequence
from typing import Any

from audit.evaluation.scores import Outcome, Scores, by_detector, by_kind, by_method, misses
from snapshot.console import counted, print_table, say

_GROUPINGS = {"by_method": by_method, "by_kind": by_kind, "by_detector": by_detector}
_MOST_QUOTES = 2


def to_json(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    tables = {
        name: {
            row: {measure: share.to_json() for measure, share in scores.items()}
            for row, scores in group(outcomes).items()
        }
        for name, group in _GROUPINGS.items()
    }
    return {"pages": len(outcomes), **tables, "misses": [_miss(one) for one in misses(outcomes)]}


def print_evaluation(outcomes: Sequence[Outcome], most_misses: int) -> None:
    say(f"{counted(len(outcomes), 'labelled page')}. Flagged means any verdict but clean.")
    say("Each cell is a share, with its count and its 95% interval.")
    _print_scores("Method", by_method(outcomes), slice(None))
    kinds = by_kind(outcomes)
    leaking = {kind: scores for kind, scores in kinds.items() if scores["leaks_flagged"].n}
    honest = {kind: scores for kind, scores in kinds.items() if scores["clean_flagged"].n}
    _print_scores("Kind of leak", leaking, slice(0, 2))
    _print_scores("Kind of clean page", honest, slice(2, 4))
    _print_scores("Findings of", by_detector(outcomes), slice(None))
    wrong = misses(outcomes)
    for outcome in wrong[:most_misses]:
        _print_miss(outcome)
    if len(wrong) > most_misses:
        say(f"\n... and {len(wrong) - most_misses:,} more misses; --json lists all.")


def _print_scores(heading: str, table: Mapping[str, Scores], shown: slice) -> None:
    if not table:
        return
    measures = list(next(iter(table.values())))[shown]
    say()
    print_table(
        [heading, *(measure.replace("_", " ").capitalize() for measure in measures)],
        [[name, *(scores[measure] for measure in measures)] for name, scores in table.items()],
    )


def _print_miss(outcome: Outcome) -> None:
    label = outcome.label
    what = "MISSED" if label.leaks else f"FALSE {outcome.verdict.upper()}"
    say(f"\n{what}  {label.page_id}  {label.case_id}  {label.kind}")
    if not outcome.findings:
        say(f"  Nothing found in: {outcome.opening}")
    for finding in outcome.findings[:_MOST_QUOTES]:
        say(f'  "{" ".join(finding.quote.split())}"')
        say(f"  {' '.join(finding.reason.split())} [{finding.detector}]")


def _miss(outcome: Outcome) -> dict[str, Any]:
    label = outcome.label
    return {
        "page_id": label.page_id,
        "case_id": label.case_id,
        "label": "leak" if label.leaks else "clean",
        "kind": label.kind,
        "verdict": outcome.verdict,
        "url": outcome.url,
        "opening": outcome.opening,
        "findings": [
            {"detector": one.detector, "quote": one.quote, "reason": one.reason}
            for one in outcome.findings
        ],
    }
