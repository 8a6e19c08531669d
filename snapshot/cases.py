"""A case: one question of a benchmark. Everything in it is public."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from snapshot.errors import InputError
from snapshot.rows import Row, read_rows
from snapshot.times import parse_instant


@dataclass(frozen=True)
class Case:
    """One company's quarter, and the instant after which nothing may be shown."""

    case_id: str
    company: str
    ticker: str
    fiscal_period: str
    period_end_date: date
    cutoff_iso: str  # echoed to agents as written
    cik: int | None = None
    aliases: tuple[str, ...] = ()

    @cached_property
    def cutoff(self) -> datetime:
        return parse_instant(self.cutoff_iso)

    def to_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "case_id": self.case_id,
            "company": self.company,
            "ticker": self.ticker,
            "fiscal_period": self.fiscal_period,
            "period_end_date": self.period_end_date.isoformat(),
            "cutoff_iso": self.cutoff_iso,
        }
        if self.cik is not None:
            fields["cik"] = self.cik
        if self.aliases:
            fields["aliases"] = list(self.aliases)
        return fields

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        """The inverse of ``to_json``. A user's file goes through ``load_cases`` instead."""
        typed = {
            "period_end_date": date.fromisoformat(fields["period_end_date"]),
            "aliases": tuple(fields.get("aliases", ())),
        }
        return cls(**{**fields, **typed})


def load_cases(path: Path) -> dict[str, Case]:
    """Read a cases file. Other columns are dropped, so an answer among them goes no further."""
    cases: dict[str, Case] = {}
    for row in read_rows(path, ("case_id", "period_end_date", "cutoff_iso")):
        case = case_from_row(row)
        if cases.setdefault(case.case_id, case) != case:
            raise row.error(f"{case.case_id} appears twice with different fields. Keep one row.")
    if not cases:
        raise InputError("there are no cases in it. Add a row for each.", path)
    return cases


def case_from_row(row: Row, cutoff_iso: str | None = None) -> Case:
    """``cutoff_iso`` stands in for the row's own, for commands that can do without one."""
    case_id, period_end = case_id_of(row), row.day("period_end_date")
    company, ticker = (
        _words(row, "company", "company_name", "name"),
        _words(row, "ticker", "symbol"),
    )
    if period_end is None:
        raise row.error(f"{case_id} has no period_end_date. Write it like 2026-06-30.")
    if not (company or ticker):
        raise row.error(f"{case_id} has no company and no ticker. Pages are matched on those.")
    return Case(
        case_id=case_id,
        company=company,
        ticker=ticker.upper(),
        fiscal_period=_words(row, "fiscal_period", "fiscal_quarter"),
        period_end_date=period_end,
        cutoff_iso=cutoff_iso or _cutoff_iso(row, case_id),
        cik=_cik(row),
        aliases=_aliases(row),
    )


def case_id_of(row: Row) -> str:
    if (case_id := row.text("case_id")) is None:
        raise row.error("case_id is empty. Fill it in, or delete the row.")
    return case_id


def respeller(case_ids: Collection[str]) -> Callable[[str], str]:
    """A function that gives an id the letter case that it has in ``case_ids``."""
    folded = {case_id.casefold(): case_id for case_id in case_ids}
    return lambda given: given if given in case_ids else folded.get(given.casefold(), given)


def no_match(
    what: str, given: Collection[str], case_ids: Collection[str], path: Path
) -> InputError:
    """The error for a file whose ids are those of some other benchmark."""
    return InputError(
        f"no {what} matches a case: its ids look like {next(iter(given), 'nothing')}, and the "
        f"cases' like {next(iter(case_ids), 'nothing')}. Use the same ids in both files.",
        path,
    )


def select_cases(cases: Mapping[str, Case], case_id: str | None) -> dict[str, Case]:
    """All the cases, or the one that ``--case`` names."""
    if case_id is None:
        return dict(cases)
    if case_id not in cases:
        examples = ", ".join(list(cases)[:5])
        raise InputError(f"There is no case '{case_id}'. The ids look like: {examples}.")
    return {case_id: cases[case_id]}


def _words(row: Row, *spellings: str) -> str:
    return " ".join(next(filter(None, map(row.text, spellings)), "").split())


def _cutoff_iso(row: Row, case_id: str) -> str:
    cutoff, written = row.instant("cutoff_iso"), row.text("cutoff_iso") or ""
    if cutoff is None:
        raise row.error(f"{case_id} has no cutoff_iso. `audit cutoffs --fill` can write it.")
    is_iso = re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-][\d:]+)", written)
    return written if is_iso else cutoff.isoformat()


def _cik(row: Row) -> int | None:
    if (text := row.filled("cik")) is None:
        return None
    # A spreadsheet may group its digits, or give it decimals.
    digits = re.sub(r"(?i)^cik ?|[.,]00?$|[.,\s](?=\d{3}\b)", "", text)
    if not re.fullmatch("[0-9]{1,10}", digits):
        raise row.error(f"cannot read cik '{text[:60]}'. Write its digits, like 320193.")
    return int(digits)


def _aliases(row: Row) -> tuple[str, ...]:
    cell = row.raw("aliases")
    # Not split at commas: legal names hold them.
    names = cell if isinstance(cell, list) else re.split("[;|\n]", row.filled("aliases") or "")
    return tuple(name for alias in names if alias and (name := " ".join(str(alias).split())))
