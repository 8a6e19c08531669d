"""Walk the records of a WARC or ARC stream in bounded memory, past damage where possible."""

import gzip
import io
import logging
import re
import zlib
from collections.abc import Iterator
from typing import IO, Any, NamedTuple, cast

import zstandard
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader

from snapshot.files import DAMAGED_COMPRESSION, GZIP_MAGIC
from snapshot.limits import MAX_PAGE_BYTES, MIB

ZSTD_MAGIC = zstandard.FRAME_HEADER
RECORD_START = re.compile(
    rb"WARC/[01]\.\d{1,2}\r?\n|[a-z]{2,9}:\S{1,9999}+ \S{1,99} \d{12,17} \S{1,200} \d{1,12}\r?\n"
)
_MOST_HEADER_BYTES = 16 * MIB  # our own exports keep a page's surroundings in a header
_MOST_HEADER_LINES = 1000
_BOOKKEEPING = ("warcinfo", "request", "metadata")

# warcio would print each malformed URL raw, terminal escapes included.
logging.getLogger("warcio").addHandler(logging.NullHandler())


class Record(NamedTuple):
    """A record that may hold a page. With a ``problem``, it has no ``block``."""

    offset: int  # in the stream after decompression
    headers: dict[str, str]  # names in lower case
    block: bytes = b""
    problem: str | None = None


def decompressed(stream: IO[bytes]) -> IO[bytes]:
    """Undo any gzip or zstd, whether it was applied to each record or to the whole."""
    start = stream.read(len(ZSTD_MAGIC))
    whole = io.BufferedReader(_Rejoined(start, stream), 1 << 16)
    if start == ZSTD_MAGIC:
        frames = zstandard.ZstdDecompressor().stream_reader(whole, read_across_frames=True)
        return io.BufferedReader(cast(io.RawIOBase, frames))
    return cast(IO[bytes], gzip.GzipFile(fileobj=whole)) if start[:2] == GZIP_MAGIC else whole


def read_records(stream: IO[bytes]) -> Iterator[Record]:
    """Every record but those that only describe others. ``stream`` is already decompressed."""
    source = _Bounded(stream)
    offset, is_lost = 0, False
    try:
        while True:
            offset = source.start_record()
            line = source.skim_line()
            if not line:
                return
            if RECORD_START.match(line):
                record = _read_record(source, line, offset)
                is_lost = record is not None and record.problem == "damaged_record"
                if record:
                    yield record
            elif line.strip() and not is_lost:
                is_lost = True
                problem = "damaged_record" if line.endswith(b"\n") else "truncated"
                yield Record(offset, {}, problem=problem)
    except EOFError:
        yield Record(offset, {}, problem="truncated")
    except DAMAGED_COMPRESSION:
        yield Record(offset, {}, problem="damaged_record")


def _read_record(source: "_Bounded", line: bytes, offset: int) -> Record | None:
    try:
        loader = ArcWarcRecordLoader(verify_http=False, arc2warc=True)
        record = loader.parse_record_stream(source, line, no_record_parse=True)
    except (ArchiveLoadFailed, ValueError):
        return Record(offset, {}, problem="damaged_record")
    headers = {name.lower(): value for name, value in record.rec_headers.headers}
    if not headers.get("content-length", "").isdecimal():
        return Record(offset, {}, problem="truncated" if source.has_ended else "damaged_record")
    is_bookkeeping = record.rec_type in _BOOKKEEPING
    if is_bookkeeping or record.length > MAX_PAGE_BYTES + MIB:
        source.discard(record.length)
        return None if is_bookkeeping else Record(offset, headers, problem="too_large")
    block = source.read(record.length)
    if len(block) < record.length:
        raise EOFError
    # Reading on also makes gzip check its sum before anything is yielded.
    if not source.ends_record():
        return Record(offset, headers, problem="damaged_record")
    if not line.startswith(b"WARC/"):
        del headers["warc-record-id"]  # warcio makes up a random one for ARC
    return Record(offset, headers, block)


class _Bounded:
    """A stream that counts its bytes and refuses endless headers, which warcio would read."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._offset = self._record_start = self._lines = 0
        self._held = b""
        self._next_error: Exception | None = None
        self.has_ended = False

    def start_record(self) -> int:
        self._record_start, self._lines = self._offset - len(self._held), 0
        return self._record_start

    def skim_line(self, limit: int = MIB) -> bytes:
        if self._next_error:
            raise self._next_error
        if self._held:
            line, self._held = self._held, b""
            return line
        line = self._stream.readline(limit)
        self._offset += len(line)
        self.has_ended = not line
        return line

    def readline(self) -> bytes:
        line = self.skim_line(_MOST_HEADER_BYTES)
        self._lines += 1
        size = self._offset - self._record_start
        if self._lines > _MOST_HEADER_LINES or size > _MOST_HEADER_BYTES:
            raise ValueError("the header does not end")
        return line

    def read(self, size: int) -> bytes:
        data = self._stream.read(size)
        self._offset += len(data)
        return data

    def discard(self, size: int) -> None:
        while size > 0:
            if not (data := self.read(min(size, MIB))):
                raise EOFError
            size -= len(data)

    def ends_record(self) -> bool:
        """Whether blank lines or the next record follow, as they do if the length was right.

        If it was too long, the block has run into a later capture and must not take this date.
        """
        try:
            for _ in range(4):
                if (line := self.skim_line()).strip() or not line:
                    self._held = line
                    return not line or bool(RECORD_START.match(line)) or not line.endswith(b"\n")
        except (EOFError, zlib.error) as error:
            self._next_error = error  # it belongs to the next record
        return True


class _Rejoined(io.RawIOBase):
    """Bytes that were read to see what a stream is, followed by the rest of it."""

    def __init__(self, start: bytes, rest: IO[bytes]) -> None:
        self._start, self._rest = start, rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self._start = self._start or self._rest.read(len(buffer)), b""
        buffer[: len(data)] = data
        return len(data)
