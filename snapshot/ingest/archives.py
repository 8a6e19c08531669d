"""Cut WARC, WET, ARC and WACZ files into parts, so that one large file uses every core.

Cuts are found by following the file's own framing from its start. Searching for the next thing
that looks like a record would let a page that quotes one choose its own capture time.
"""

import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import pairwise
from typing import IO

from snapshot.files import DAMAGED_COMPRESSION, GZIP_MAGIC
from snapshot.ingest import parts
from snapshot.ingest.parts import Bundle, InputFile, Kind, Part, Stretch, bundles
from snapshot.ingest.units import Refused, archive_record
from snapshot.limits import MIB
from snapshot.sources.warc_records import RECORD_START, ZSTD_MAGIC, decompressed, read_records

_CHUNK = 1 << 14
_MEMBER_START = GZIP_MAGIC + b"\x08"
_ARCHIVE_NAME = re.compile(r"\.(?:w?arc|wet)(?:\.gz)?$", re.I)


def archive_parts(file: InputFile) -> Iterator[Part]:
    size = file.path.stat().st_size
    with file.path.open("rb") as stream:
        is_gzip, is_zstd = map(stream.peek().startswith, (GZIP_MAGIC, ZSTD_MAGIC))
        is_compressed_whole = is_zstd or (is_gzip and _has_long_first_member(stream))
        stream.seek(0)
        if is_compressed_whole:
            yield from _streamed(file.name, stream, stream)
            return
        cuts = _member_cuts(stream, size) if is_gzip else _record_cuts(stream, size)
        for start, end in pairwise(cuts):
            if start < end:
                yield Stretch(file, Kind.ARCHIVE, start, end)


def has_sound_record(file: InputFile) -> bool:
    """Whether a gzip file with a damaged start is an archive that goes on after it."""
    with file.path.open("rb") as stream:
        return _next_record_member(stream, 0, 8 * MIB) < 8 * MIB


def archive_members(package: zipfile.ZipFile) -> list[str]:
    names = package.namelist()
    return sorted(n for n in names if _ARCHIVE_NAME.search(n) and not n.startswith("__MACOSX/"))


def wacz_parts(file: InputFile) -> Iterator[Part]:
    with file.path.open("rb") as on_disk, zipfile.ZipFile(on_disk) as package:
        for member in archive_members(package):
            name = f"{file.name}, {member}"
            try:
                with package.open(member) as stream:
                    yield from _streamed(name, stream, on_disk)
            except (zipfile.BadZipFile, RuntimeError, *DAMAGED_COMPRESSION) as error:
                yield Bundle((Refused(name, "damaged_file", str(error)),))


def _streamed(name: str, stream: IO[bytes], on_disk: IO[bytes]) -> Iterator[Bundle]:
    records = read_records(decompressed(stream))
    return bundles(((archive_record(name, r), len(r.block)) for r in records), on_disk)


def _record_cuts(stream: IO[bytes], size: int) -> Iterator[int]:
    yield (last := 0)
    for record in read_records(stream):
        if record.offset - last >= parts.PART_BYTES and not record.problem:
            yield (last := record.offset)
    yield size


def _member_cuts(stream: IO[bytes], size: int) -> Iterator[int]:
    """Offsets between gzip members. A damaged member gets a part to itself."""
    yield (offset := 0)
    weight = 0
    while offset < size:
        if weight >= parts.PART_BYTES and _starts_record(stream, offset):
            yield offset
            weight = 0
        try:
            offset, length = _pass_member(stream, offset, size)
            weight += length
        except (zlib.error, EOFError):
            yield offset
            yield (offset := _next_record_member(stream, offset + 1, size))
            weight = 0
    yield size


def _pass_member(stream: IO[bytes], start: int, limit: int) -> tuple[int, int]:
    """Where the gzip member at ``start`` ends, and how much it holds."""
    stream.seek(start)
    inflater, length = zlib.decompressobj(16 + zlib.MAX_WBITS), 0
    while not inflater.eof:
        if stream.tell() >= limit or not (chunk := stream.read(_CHUNK)):
            raise EOFError
        length += len(inflater.decompress(chunk))
    return stream.tell() - len(inflater.unused_data), length


def _has_long_first_member(stream: IO[bytes]) -> bool:
    try:
        return _pass_member(stream, 0, MIB)[1] > parts.PART_BYTES
    except EOFError:
        return True  # or it is cut short, and then it is the only one
    except zlib.error:
        return False


def _starts_record(stream: IO[bytes], offset: int) -> bool:
    stream.seek(offset)
    try:
        opening = zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(stream.read(1024), 1024)
    except zlib.error:
        return False
    return bool(RECORD_START.match(opening))


def _next_record_member(stream: IO[bytes], offset: int, size: int) -> int:
    while offset < size:
        stream.seek(offset)
        chunk = stream.read(_CHUNK + len(_MEMBER_START))
        for match in re.finditer(re.escape(_MEMBER_START), chunk):
            if _starts_record(stream, offset + match.start()):
                return offset + match.start()
        offset += _CHUNK
    return size
