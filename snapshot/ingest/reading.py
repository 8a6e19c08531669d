"""What a worker does with a part: extract it, and return it ready to store."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from snapshot.captures import Basis, Capture, Skip
from snapshot.errors import InputError
from snapshot.extract import Unreadable
from snapshot.ingest.parts import Part
from snapshot.ingest.units import Unit
from snapshot.sources.pages import UNREAD_DATE
from snapshot.sources.warc import Original
from snapshot.sources.warc_revisits import Revisit
from snapshot.store.records import Prepared, prepare

_CHARS_AHEAD = 2_000_000  # a small part may unpack to far more


class Task(NamedTuple):
    part: Part
    key: str  # under which the corpus remembers that the part is done
    captured_at: datetime | None


@dataclass
class Harvest:
    read: list[str] = field(default_factory=list)  # the places that were not refused whole
    captures: list[tuple[Prepared, tuple[str, ...]]] = field(default_factory=list)
    revisits: list[Revisit] = field(default_factory=list)
    unread_dates: list[str] = field(default_factory=list)  # each with its place
    skips: list[tuple[Skip, str]] = field(default_factory=list)  # each with a detail, or ""


def read_part(task: Task) -> Harvest:
    harvest = Harvest()
    try:
        found = (
            (item, unit.where) for unit in task.part.units() for item in _read_unit(unit, harvest)
        )
        for item, where in _read_ahead(found):
            _gather(item, where, task.captured_at, harvest)
    except FileNotFoundError as error:
        raise InputError(
            "a worker cannot find this file. With --scheduler, every worker must see the inputs "
            "at the same paths.",
            error.filename,
        ) from None
    return harvest


def _read_unit(unit: Unit, harvest: Harvest) -> Iterator[Original]:
    """The unit's captures. Its skips and revisits go straight to the harvest."""
    try:
        items = list(unit.read())
    except Unreadable as error:
        harvest.skips.append((Skip(error.reason, unit.where), error.detail))
    except Exception as error:  # one page that trips a parser must not stop a day's work
        harvest.skips.append((Skip("extraction_failed", unit.where), repr(error)[:200]))
    else:
        harvest.read.append(unit.where)
        for item in items:
            if isinstance(item, Skip):
                harvest.skips.append((item, ""))
            elif isinstance(item, Revisit):
                harvest.revisits.append(item)
            else:
                yield item if isinstance(item, Original) else Original(item, ())


def _read_ahead(found: Iterable[tuple[Original, str]]) -> Iterator[tuple[Original, str]]:
    """Extract many pages before any is prepared.

    Taking turns page by page is a fifth slower, as each step drives the other out of the
    processor's cache.
    """
    held, size = [], 0
    for original, where in found:
        held.append((original, where))
        size += len(original.capture.text) + len(original.capture.surroundings)
        if size > _CHARS_AHEAD:
            yield from held
            held, size = [], 0
    yield from held


def _gather(original: Original, where: str, captured_at: datetime | None, harvest: Harvest) -> None:
    capture, keys = original
    harvest.captures.append((prepare(_dated(capture, captured_at)), keys))
    if capture.published_at is None and (claim := dict(capture.page_dates).get(UNREAD_DATE)):
        harvest.unread_dates.append(f"{where}: {claim!r}")


def _dated(capture: Capture, captured_at: datetime | None) -> Capture:
    # An undated page from a provider came from a live search, and is not the user's to vouch for.
    if captured_at and capture.basis is Basis.NONE and capture.source in ("file", "pages"):
        return replace(capture, known_by=captured_at, basis=Basis.DECLARED)
    return capture
