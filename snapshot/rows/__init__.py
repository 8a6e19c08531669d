"""Tables that people supply (cases, answers, forecasts), however they were saved or typed."""

from snapshot.rows.formats import read_rows
from snapshot.rows.row import Row

__all__ = ["Row", "read_rows"]
