"""A part is one worker's task: a stretch of a file that it reads itself, or units sent to it."""

import hashlib
import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import IO, cast

from warcio.limitreader import LimitReader

from snapshot.files import DAMAGED_COMPRESSION, json_lines, open_binary
from snapshot.ingest.units import Document, JsonRecord, Refused, Submission, Unit, archive_record
from snapshot.limits import MAX_JSON_BYTES, MAX_PAGE_BYTES, MIB
from snapshot.sources.warc_records import decompressed, read_records

PART_BYTES = 2 * MIB  # before compression; about a quarter of a second of work

MEDIA_TYPES = {
    ".html": "text/html",
    ".htm": "text/html",
    ".xhtml": "text/html",
    ".txt": "text/plain",
    ".md": "text/markdown",
    ".markdown": "text/markdown",
    ".pdf": "application/pdf",
}


class Kind(Enum):
    ARCHIVE = "archive"
    LINES = "lines"
    SUBMISSION = "submission"
    DOCUMENT = "document"


@dataclass(frozen=True, slots=True)
class InputFile:
    path: Path
    name: str  # what messages call it: its full path, or where it was downloaded from
    url: str  # its address, should it be a single page

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix


@dataclass(frozen=True, slots=True)
class Stretch:
    """The bytes ``start`` to ``end`` of a file."""

    file: InputFile
    kind: Kind
    start: int
    end: int
    lines_before: int = 0

    @property
    def size(self) -> int:
        return self.end - self.start

    def digest(self) -> str:
        digest = hashlib.sha256(self.file.url.encode() if self.kind is Kind.DOCUMENT else b"")
        with self.file.path.open("rb") as stream:
            window = self._window(stream)
            while chunk := window.read(MIB):
                digest.update(chunk)
        return digest.hexdigest()

    def units(self) -> Iterator[Unit]:
        name = self.file.name
        if self.kind in (Kind.SUBMISSION, Kind.DOCUMENT):
            yield self._whole_file()
            return
        with self.file.path.open("rb") as stream:
            content = decompressed(self._window(stream))
            if self.kind is Kind.ARCHIVE:
                yield from (archive_record(name, r, self.start) for r in read_records(content))
            else:
                for number, value in json_lines(content):
                    yield JsonRecord(f"{name}, line {self.lines_before + number}", value)

    def _window(self, stream: IO[bytes]) -> IO[bytes]:
        stream.seek(self.start)
        return cast(IO[bytes], LimitReader(stream, self.size))

    def _whole_file(self) -> Unit:
        name = self.file.name
        limit = MAX_JSON_BYTES if self.kind is Kind.SUBMISSION else MAX_PAGE_BYTES
        try:
            with open_binary(self.file.path) as stream:
                data = stream.read(limit + 1) if self.size <= limit else None
        except DAMAGED_COMPRESSION:
            return Refused(name, "truncated", "the compressed file is damaged or cut short")
        if data is None or len(data) > limit:
            return Refused(name, "too_large", f"such a file may hold {limit // MIB} MiB")
        if self.kind is Kind.SUBMISSION:
            return Submission(name, data)
        return Document(name, self.file.url, MEDIA_TYPES.get(self.file.suffix, ""), data)


@dataclass(frozen=True, slots=True)
class Bundle:
    """Units from a stream in which a worker could not seek, such as a file gzipped whole."""

    held: tuple[Unit, ...]
    size: int = 0  # how much of the file on disk it stands for

    def digest(self) -> str:
        return hashlib.sha256(pickle.dumps(self.held, protocol=5)).hexdigest()

    def units(self) -> Iterator[Unit]:
        return iter(self.held)


Part = Stretch | Bundle


def bundles(sized_units: Iterable[tuple[Unit, int]], on_disk: IO[bytes]) -> Iterator[Bundle]:
    """Group units by their sizes. ``on_disk`` is the file being read, for the progress bar."""
    held: list[Unit] = []
    weight, reached = 0, on_disk.tell()
    for unit, size in sized_units:
        held.append(unit)
        weight += size + 1024  # a tiny unit costs something too
        if weight >= PART_BYTES:
            yield Bundle(tuple(held), max(0, on_disk.tell() - reached))
            held, weight, reached = [], 0, on_disk.tell()
    if held:
        yield Bundle(tuple(held), max(0, on_disk.tell() - reached))
