"""A company's list of filings, as EDGAR's submissions endpoint gives it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, NamedTuple

from snapshot.times import NEW_YORK

_ACCESSION = re.compile(r"\d{10}-\d\d-\d{6}")
_PAGE_NAME = re.compile(r"[\w-]{1,100}\.json")
_PAGE_RANGE_SLACK = timedelta(days=45)  # a page labelled to 24 July was seen to end on 9 July
_MIDNIGHTS = (time(0), time(4), time(5))  # how the list shows a filing that has no time of day


@dataclass(frozen=True)
class Filing:
    """A row in a company's list of filings.

    The list marks its times as UTC but often means New York, so it only brackets the acceptance.
    The filing's header has the true time.
    """

    cik: int
    accession: str
    form: str
    filing_date: date
    report_date: date | None
    items: tuple[str, ...]
    accepted_earliest: datetime
    accepted_latest: datetime

    @property
    def folder(self) -> str:
        return (
            f"https://www.sec.gov/Archives/edgar/data/{self.cik}/{self.accession.replace('-', '')}"
        )

    @property
    def url(self) -> str:
        return f"{self.folder}/{self.accession}.txt"


class OlderPage(NamedTuple):
    name: str
    first: date
    last: date

    def may_overlap(self, since: date, until: date) -> bool:
        return self.first - _PAGE_RANGE_SLACK <= until and self.last + _PAGE_RANGE_SLACK >= since


class Company(NamedTuple):
    names: list[str]  # today's, then former ones
    recent: list[Filing]
    older_pages: list[OlderPage]
    listed_at: datetime


def read_company(cik: int, company: dict[str, Any], listed_at: datetime) -> Company:
    named = [company, *(company.get("formerNames") or [])]
    return Company(
        names=[str(entry["name"]) for entry in named if entry.get("name")],
        recent=list(read_filings(cik, company["filings"]["recent"])),
        older_pages=[_page(entry) for entry in company["filings"].get("files") or []],
        listed_at=listed_at,
    )


def _page(entry: dict[str, str]) -> OlderPage:
    if not _PAGE_NAME.fullmatch(entry["name"]):
        raise ValueError("a page of the list has no valid name")
    first, last = entry.get("filingFrom") or "1900-01-01", entry.get("filingTo") or "2200-01-01"
    return OlderPage(entry["name"], date.fromisoformat(first), date.fromisoformat(last))


def read_filings(cik: int, columns: dict[str, list[str]]) -> Iterator[Filing]:
    for index, accession in enumerate(columns.get("accessionNumber", ())):
        row = {name: cells[index] for name, cells in columns.items() if index < len(cells)}
        if not _ACCESSION.fullmatch(accession):
            raise ValueError("a row has no valid accession number")
        filed = date.fromisoformat(row["filingDate"])
        period = date.fromisoformat(row["reportDate"]) if row.get("reportDate") else None
        items = tuple((row.get("items") or "").replace(",", " ").split())
        accepted = _acceptance_range(row.get("acceptanceDateTime") or "", filed)
        yield Filing(cik, accession, row["form"], filed, period, items, *accepted)


def _acceptance_range(text: str, filed: date) -> tuple[datetime, datetime]:
    digits = datetime.fromisoformat(text) if text else None
    if digits is None or digits.time() in _MIDNIGHTS:
        first = datetime.combine(filed, time.min, NEW_YORK)
        last = datetime.combine(filed, time.max, NEW_YORK)
    else:
        first, last = digits.replace(tzinfo=UTC), digits.replace(tzinfo=NEW_YORK)
    return first.astimezone(UTC), last.astimezone(UTC)
