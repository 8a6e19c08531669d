"""Putting what was fetched into the corpus, and counting it."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from snapshot.captures import Capture, Skip
from snapshot.fetch.outcome import Outcome
from snapshot.store.writer import CorpusWriter, Prepared, prepare
from snapshot.times import iso
from snapshot.workers import Crashed, Workers

_COMMIT_SECONDS = 5


@dataclass(frozen=True)
class Parcel:
    """Saved bytes whose text a worker has yet to extract. ``unpack`` must be picklable."""

    name: str  # the same name always gives the same captures, so it is unpacked once
    unpack: Callable[[], Iterable[Capture | Skip]]


def _open(parcel: Parcel) -> list[Prepared | Skip]:
    return [prepare(item) if isinstance(item, Capture) else item for item in parcel.unpack()]


class Intake:
    """A corpus being filled by one fetch. Without a writer, as in a dry run, it takes nothing."""

    def __init__(self, writer: CorpusWriter | None, outcome: Outcome) -> None:
        self.outcome = outcome
        self._writer = writer
        self._seen: set[str] = set()
        self._committed_at = time.monotonic()

    def wants(self, name: str) -> bool:
        """Whether a named piece of input is neither in the corpus nor on its way there."""
        if self._writer is None or name in self._seen:
            return False
        self._seen.add(name)
        return not self._writer.is_finished(f"fetch {name}")

    def take(self, items: Iterable[Capture | Prepared | Skip], name: str | None = None) -> None:
        if self._writer is None:
            return
        if name is not None:
            self._writer.forget_skip(name)  # left by a worker that crashed in an earlier run
        for item in items:
            if isinstance(item, Skip):
                self._writer.skip(item)
                self.outcome.skipped[item.reason] += 1
            else:
                self._writer.add(item)
        if name is not None:
            self._writer.mark_finished(f"fetch {name}")
        self.outcome.new = self._writer.new
        self.outcome.already_present = self._writer.already_present

    def unpack(self, parcels: Iterable[Parcel], workers: Workers) -> None:
        for parcel, items in workers.map(_open, parcels):
            if isinstance(items, Crashed):
                self.take([Skip("worker_crashed", parcel.name)])
                self.outcome.note("A worker died while reading a page. The next run tries again.")
            else:
                self.take(items, parcel.name)

    def let_others_write(self) -> None:
        """Commit now and then, since the corpus is locked from a change to its commit."""
        if time.monotonic() - self._committed_at > _COMMIT_SECONDS:
            self.commit()

    def commit(self) -> None:
        if self._writer is not None:
            self._writer.commit()
        self._committed_at = time.monotonic()


def admit(
    read: Callable[[], Iterable[Capture | Skip]],
    cutoff: datetime,
    provenance: Mapping[str, str],
) -> Iterator[Capture | Skip]:
    """What ``read`` gives, less any capture whose own time is later than its listing implied."""
    for item in read():
        if isinstance(item, Skip):
            yield item
        elif item.known_by is None or item.known_by > cutoff:
            yield Skip("after_cutoff", f"{item.url} as of {iso(cutoff)}")
        else:
            yield replace(item, provenance={**item.provenance, **provenance})
