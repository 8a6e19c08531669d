"""Earlier quarters given to a forecaster: rows of their own, or the ``history`` of a task."""

from collections.abc import Collection
from pathlib import Path

from snapshot.cases import case_id_of, respeller
from snapshot.files import parse_json
from snapshot.rows import Row, read_rows


def load_history(path: Path, case_ids: Collection[str]) -> dict[str, list[Row]]:
    """The earlier quarters of each case. Those of a task carry its cutoff and ticker."""
    history: dict[str, list[Row]] = {}
    respell = respeller(case_ids)
    for row in read_rows(path):
        quarters = quarters_in(row) if row.has("history") else [row]
        history.setdefault(respell(case_id_of(row)), []).extend(quarters)
    return history


def quarters_in(task: Row) -> list[Row]:
    quarters = task.raw("history") or []
    if isinstance(quarters, str):  # a task saved as a spreadsheet row
        try:
            quarters = parse_json(quarters.strip() or "[]")
        except ValueError:
            quarters = None
    if not isinstance(quarters, list) or not all(isinstance(one, dict) for one in quarters):
        raise task.error('history must be a list such as [{"report_date": "2026-05-05"}].')
    inherited = {name: task.raw(name) for name in ("cutoff_iso", "ticker") if task.has(name)}
    return [task.nested(quarter | inherited) for quarter in quarters]
