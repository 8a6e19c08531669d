"""Tell from a file's content what it is, and cut it into parts."""

import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import IO

from snapshot.errors import InputError
from snapshot.files import (
    DAMAGED_COMPRESSION,
    GZIP_MAGIC,
    BrokenLine,
    json_lines,
    open_binary,
    parse_line,
)
from snapshot.ingest import parts
from snapshot.ingest.archives import archive_members, archive_parts, has_sound_record, wacz_parts
from snapshot.ingest.parts import MEDIA_TYPES, Bundle, InputFile, Kind, Part, Stretch, bundles
from snapshot.ingest.units import JsonRecord, Refused, Unit
from snapshot.limits import MAX_LINE_BYTES, MIB
from snapshot.sources.edgar import is_submission
from snapshot.sources.evidence import is_evidence
from snapshot.sources.page_tables import read_page_table
from snapshot.sources.pages import is_page
from snapshot.sources.warc_records import RECORD_START, ZSTD_MAGIC, decompressed

UNRECOGNISED = "unrecognised_file"
_FORMATS = (
    "give WARC, WET, ARC, WACZ, an EDGAR submission, a pages file (url, and text or html), "
    "StreetBench evidence, HTML, text, Markdown or PDF"
)
_LINES_SUFFIXES = (".jsonl", ".ndjson")
_TABLE_SUFFIXES = (".json", ".csv", ".tsv", ".xlsx", *_LINES_SUFFIXES)
_DOCUMENT_STARTS = (b"%pdf-", b"<!doctype html", b"<html", b"<document>")
_SNIFFED_BYTES = 8192
_SNIFFED_LINES = 20


def parts_of(file: InputFile) -> Iterator[Part]:
    size = file.path.stat().st_size
    start = _first_bytes(file)
    opening = (start or b"").removeprefix(b"\xef\xbb\xbf").lstrip()
    if RECORD_START.match(opening) or (start is None and has_sound_record(file)):
        yield from archive_parts(file)
    elif start is None:
        yield _refusal(file, "damaged_file", "the compressed file is damaged; copy it again")
    elif opening.startswith(b"PK\x03\x04") and file.suffix != ".xlsx":
        yield from _package_parts(file)
    elif opening.startswith(b"SQLite format 3"):
        yield _refusal(file, UNRECOGNISED, "to merge a corpus, add what `snapshot export` writes")
    elif is_submission(start):
        yield Stretch(file, Kind.SUBMISSION, 0, size)
    elif (opening.startswith(b"{") or file.suffix in _LINES_SUFFIXES) and _has_page_lines(file):
        yield from _line_parts(file)
    elif file.suffix in MEDIA_TYPES or opening[:20].lower().startswith(_DOCUMENT_STARTS):
        yield Stretch(file, Kind.DOCUMENT, 0, size)
    elif not opening:
        yield _refusal(file, "empty_file")
    elif opening.startswith((b"{", b"[")) or file.suffix in _TABLE_SUFFIXES:
        yield from _table_parts(file)
    else:
        yield _refusal(file, UNRECOGNISED, _FORMATS)


def _first_bytes(file: InputFile) -> bytes | None:
    """As much of the start as can be decompressed; None if nothing can."""
    lines: list[bytes] = []
    try:
        with open_binary(file.path) as stream:
            while len(lines) < _SNIFFED_LINES and (line := stream.readline(_SNIFFED_BYTES)):
                lines.append(line)
    except DAMAGED_COMPRESSION:
        return b"".join(lines) or None
    return b"".join(lines)


def _refusal(file: InputFile, reason: str, detail: str = "") -> Bundle:
    return Bundle((Refused(file.name, reason, detail),), file.path.stat().st_size)


def _package_parts(file: InputFile) -> Iterator[Part]:
    try:
        with zipfile.ZipFile(file.path) as package:
            has_archives = bool(archive_members(package))
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        yield _refusal(file, "damaged_file", "the ZIP file is damaged or cut short; copy it again")
        return
    if has_archives:
        yield from wacz_parts(file)
    else:
        yield _refusal(file, UNRECOGNISED, "this ZIP file holds no WARC; unpack it first")


def _has_page_lines(file: InputFile) -> bool:
    for _, value in islice(json_lines(file.path), _SNIFFED_LINES):
        is_too_long = isinstance(value, BrokenLine) and "longer than" in value.reason
        if is_too_long or is_page(value) or is_evidence(value):
            return not _is_one_document(file)
    return False


def _is_one_document(file: InputFile) -> bool:
    """A JSON array may also have an object on each line."""
    with open_binary(file.path) as stream:
        return stream.readline(_SNIFFED_BYTES).strip() in (b"[", b"{")


def _line_parts(file: InputFile) -> Iterator[Part]:
    with file.path.open("rb") as stream:
        if stream.peek().startswith((GZIP_MAGIC, ZSTD_MAGIC)):
            yield from bundles(_line_units(file, decompressed(stream)), stream)
        else:
            yield from _cut(file, stream)


def _cut(file: InputFile, stream: IO[bytes]) -> Iterator[Stretch]:
    start = lines_before = 0
    while chunk := stream.read(parts.PART_BYTES):
        lines = chunk.count(b"\n")
        while chunk and not chunk.endswith(b"\n"):
            chunk = stream.readline(MIB)
            lines += chunk.endswith(b"\n")
        yield Stretch(file, Kind.LINES, start, stream.tell(), lines_before)
        start, lines_before = stream.tell(), lines_before + lines


def _line_units(file: InputFile, content: IO[bytes]) -> Iterator[tuple[Unit, int]]:
    reached = 0
    for number, value in json_lines(content):
        position = content.tell()
        yield JsonRecord(f"{file.name}, line {number}", value), position - reached
        reached = position


def _table_parts(file: InputFile) -> Iterator[Part]:
    """An indented evidence record, or pages saved as a JSON array or from a spreadsheet."""
    with open_binary(file.path) as stream:
        try:
            whole = parse_line(stream.read(MAX_LINE_BYTES))
        except DAMAGED_COMPRESSION:
            whole = None
    if is_evidence(whole):
        yield Bundle((JsonRecord(file.name, whole),), file.path.stat().st_size)
        return
    try:
        pages = read_page_table(file.path)
    except InputError as error:
        problem = str(error).removeprefix(str(file.path)).lstrip(":, ")
        yield _refusal(file, UNRECOGNISED, f"read as pages, {problem}")
        return
    units = [(JsonRecord(f"{file.name}, {place}", page), len(str(page))) for place, page in pages]
    with file.path.open("rb") as stream:
        yield from bundles(units, stream)
