"""Choosing among the captures that an archive's index lists. Shared by both archives."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from snapshot.cases import Case
from snapshot.extract import is_readable_type
from snapshot.fetch.settings import ArchiveSettings
from snapshot.fetch.steps import Note
from snapshot.fetch.targets import Target
from snapshot.urls import variant_key


class Listed(NamedTuple):
    """One row of an index. ``fields`` is the whole row."""

    url: str
    timestamp: str
    fields: Mapping[str, str]


def stamp(moment: datetime) -> str:
    """An instant in all 14 digits. A shorter form would take in the rest of its day.

    >>> stamp(datetime.fromisoformat("2026-07-01T16:00:00-04:00"))
    '20260701200000'
    """
    return moment.astimezone(UTC).strftime("%Y%m%d%H%M%S")


def instant(timestamp: str) -> datetime:
    return datetime.strptime(timestamp, "%Y%m%d%H%M%S").replace(tzinfo=UTC)


def time_bounds(case: Case, settings: ArchiveSettings) -> dict[str, str]:
    """An index query's ``to``, and its ``from`` if there is a look-back."""
    bounds = {"to": stamp(case.cutoff)}
    if settings.lookback_days:
        bounds["from"] = stamp(case.cutoff - timedelta(days=settings.lookback_days))
    return bounds


def within(rows: Iterable[Listed], bounds: Mapping[str, str]) -> list[Listed]:
    """The rows inside the bounds, whatever the index made of them."""
    return [
        row
        for row in rows
        if re.fullmatch("[0-9]{14}", row.timestamp)
        and bounds.get("from", "") <= row.timestamp <= bounds["to"]
    ]


def may_be_a_page(media_type: str) -> bool:
    return media_type == "warc/revisit" or is_readable_type(media_type.strip("-"))


def by_page(rows: Iterable[Listed]) -> list[list[Listed]]:
    """Each page's captures, newest first and without repeats; the newest page comes first."""
    pages: dict[str, dict[str, Listed]] = defaultdict(dict)
    for row in sorted(rows, key=lambda row: (row.timestamp, row.url), reverse=True):
        pages[variant_key(row.url)].setdefault(row.timestamp, row)
    return [list(captures.values()) for captures in pages.values()]


def note_if_capped(target: Target, found: int, settings: ArchiveSettings) -> list[Note]:
    if found <= settings.max_pages:
        return []
    kept = settings.max_pages
    return [Note(f"Only the newest {kept:,} pages under {target.url} were taken: see max_pages.")]
