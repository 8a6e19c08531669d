"""Inspect's ``.eval`` archives and ``.json`` logs. Each epoch of each sample is an attempt."""

import copy
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import zstandard

from audit.inputs.attempt import Attempt, Gap
from audit.inputs.inspect_sample import NAME, read_sample
from audit.inputs.records import DAMAGED, TOO_LARGE, read_records, unreadable
from audit.inputs.values import Record, as_list, as_record, first_text
from snapshot.files import parse_json
from snapshot.limits import MAX_JSON_BYTES

ZIP_MAGIC = b"PK\x03\x04"
_ZSTANDARD = 93
_HEADERS = ("header.json", "_journal/start.json")  # an interrupted run has only the second
_UNREADABLE = (*DAMAGED, ValueError, RuntimeError, zipfile.BadZipFile)


def is_archive(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    except _UNREADABLE:
        return False
    return any(name in _HEADERS or _is_sample(name) for name in names)


def matches(record: Record) -> bool:
    is_log = "task" in as_record(record.get("eval")) or ("eval" in record and "samples" in record)
    return is_log or {"epoch", "target", "messages"} <= record.keys()


def _is_sample(name: str) -> bool:
    return name.startswith("samples/") and name.endswith(".json")


def read(path: Path) -> Iterator[Attempt]:
    is_empty = True
    for attempt in _read_archive(path) if is_archive(path) else _read_json(path):
        is_empty = False
        yield attempt
    if is_empty:
        reason = "The log holds no samples. Run Inspect without --no-log-samples."
        yield Attempt(path, NAME, gaps=[Gap("samples", reason)])


def _read_json(path: Path) -> Iterator[Attempt]:
    for place, log in read_records(path):
        record = as_record(log)
        for sample in as_list(record.get("samples") if "eval" in record else log):
            if isinstance(sample, dict):
                yield read_sample(path, sample, _run_id(record))
            else:
                attempt = Attempt(path, NAME, part=place)
                unreadable(attempt, place, sample)
                yield attempt


def _read_archive(path: Path) -> Iterator[Attempt]:
    with zipfile.ZipFile(path) as archive:
        run_id = _archive_run_id(archive)
        # A sample that was run again is appended under the same name, and the last one counts.
        for name in filter(_is_sample, dict.fromkeys(archive.namelist())):
            try:
                sample = _read_member(archive, name)
                if not isinstance(sample, dict):
                    raise ValueError("it is not a JSON object")
            except _UNREADABLE as error:
                gap = Gap(name, f"This sample cannot be read: {error}.")
                yield Attempt(path, NAME, part=Path(name).stem, labels=[name], gaps=[gap])
            else:
                yield read_sample(path, sample, run_id)


def _archive_run_id(archive: zipfile.ZipFile) -> str:
    for name in _HEADERS:
        try:
            return _run_id(as_record(_read_member(archive, name)))
        except (KeyError, *_UNREADABLE):
            continue
    return ""


def _run_id(header: Record) -> str:
    return first_text(as_record(header.get("eval")), "run_id")


def _read_member(archive: zipfile.ZipFile, name: str) -> Any:
    info = archive.getinfo(name)
    if info.file_size > MAX_JSON_BYTES:
        raise ValueError(f"it is {TOO_LARGE}")
    if info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        with archive.open(info) as member:
            return parse_json(member.read(info.file_size))
    if info.compress_type != _ZSTANDARD:
        raise ValueError(f"Inspect does not use its compression method, {info.compress_type}")
    # Before Python 3.14, zipfile can only hand over such a member's compressed bytes.
    stored = copy.copy(info)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, info.compress_size
    del stored.CRC
    with archive.open(stored) as member:
        reader = zstandard.ZstdDecompressor().stream_reader(member, read_across_frames=True)
        data = reader.read(info.file_size)
    if zlib.crc32(data) != info.CRC:
        raise ValueError("its checksum is wrong")
    return parse_json(data)
