"""Forecast files: StreetBench submissions, and run files with failed rows and retries."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from snapshot.cases import case_id_of, no_match, respeller
from snapshot.errors import InputError
from snapshot.rows import Row, read_rows

VALUE_COLUMNS = ("forecast_eps", "eps_prediction", "eps_forecast", "forecast", "prediction")
_MAX_EPS = 1e12  # far past any blunder worth scoring; sums of larger ones could overflow
_SUMMARY_ROW = re.compile(r"(?i)(?:(?:grand )?totals?|average|mean|median):?")
_WENT_WELL = frozenset(("ok", "success", "succeeded", "complete", "completed", "done"))
_WENT_WRONG = re.compile(
    "fail|err|time.?out|timed|cancel|abort|crash|skip|invalid|refus|incomplete"
)


@dataclass(frozen=True)
class Forecast:
    """One attempt at one case. ``eps`` is None where the attempt failed or gave no number."""

    case_id: str
    eps: float | None
    row: Row


def load_forecasts(path: Path, case_ids: Collection[str]) -> list[Forecast]:
    """Every row, in file order. An id takes the letter case that it has in ``case_ids``."""
    rows = read_rows(path)
    if not rows:
        raise InputError("there are no forecasts in it. Add a row for each.", path)
    if not any(_failed(row) or any(map(row.has, VALUE_COLUMNS)) for row in rows):
        found = ", ".join(rows[0].cells)[:200]
        raise InputError(
            f"there is no forecast_eps or eps_prediction among: {found}. Add or rename it.", path
        )
    respell = respeller(case_ids)
    forecasts = [Forecast(respell(case_id_of(row)), _value(row), row) for row in rows]
    for forecast in forecasts:
        if forecast.case_id in case_ids and _SUMMARY_ROW.fullmatch(forecast.case_id):
            raise forecast.row.error(f"the row '{forecast.case_id}' is not a case. Delete it.")
    if not any(forecast.case_id in case_ids for forecast in forecasts):
        raise no_match("forecast", [forecasts[0].case_id], case_ids, path)
    return forecasts


def _failed(row: Row) -> bool:
    status = (row.text("status") or "ok").casefold()
    if status in _WENT_WELL:
        return False
    if not _WENT_WRONG.search(status) and any(map(row.text, VALUE_COLUMNS)):
        raise row.error(f"cannot tell if the status '{status[:40]}' counts. Write ok or failed.")
    return True


def _value(row: Row) -> float | None:
    if _failed(row):
        return None
    # Passing over it would flatter a model that breaks on the hard cases.
    if any((row.text(name) or "").casefold() == "nan" for name in VALUE_COLUMNS):
        raise row.error("the forecast is NaN. Give a number, or leave it blank if it failed.")
    given = {name: value for name in VALUE_COLUMNS if (value := row.number(name)) is not None}
    if len(set(given.values())) > 1:
        raise row.error(f"{' and '.join(given)} both hold a forecast, and differ. Keep one.")
    if any(abs(value) > _MAX_EPS for value in given.values()):
        raise row.error("the forecast is too large to be earnings per share. Give it in dollars.")
    return next(iter(given.values()), None)
