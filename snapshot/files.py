"""Reading files within the limits, and writing them whole or not at all."""

import csv
import gzip
import hashlib
import io
import json
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

import zstandard

from snapshot.errors import InputError
from snapshot.limits import MAX_LINE_BYTES, MIB

GZIP_MAGIC = b"\x1f\x8b"
DAMAGED_COMPRESSION = (EOFError, zlib.error, gzip.BadGzipFile, zstandard.ZstdError)
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True, slots=True)
class BrokenLine:
    """Stands in for a line that holds no JSON value."""

    reason: str
    text: str = ""


def walk(paths: Iterable[Path]) -> Iterator[Path]:
    """Each file named, and each under a folder named, once. Hidden files are passed over."""
    seen: set[Path] = set()
    for path in paths:
        if not path.exists():
            raise InputError("there is no such file or folder. Check the path.", path)
        yield from _files_under(path, seen)


def _files_under(path: Path, seen: set[Path]) -> Iterator[Path]:
    if (real := path.resolve()) in seen:
        return
    seen.add(real)
    if not path.is_dir():
        yield path
        return
    for child in sorted(path.iterdir()):
        is_broken_link = not child.exists()  # for the caller to name as unread
        if not child.name.startswith(".") and (child.is_dir() or child.is_file() or is_broken_link):
            yield from _files_under(child, seen)


def file_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def open_binary(path: Path) -> IO[bytes]:
    """Open a file that may be compressed, whatever its name says."""
    with path.open("rb") as stream:
        magic = stream.read(len(_ZSTD_MAGIC))
    if magic == _ZSTD_MAGIC:
        frames = zstandard.ZstdDecompressor().stream_reader(
            path.open("rb"), read_across_frames=True
        )
        return io.BufferedReader(cast(io.RawIOBase, frames))
    return cast(IO[bytes], gzip.open(path)) if magic.startswith(GZIP_MAGIC) else path.open("rb")


def parse_json(data: str | bytes) -> Any:
    """Like ``json.loads``, but every failure is a ValueError, also nesting that is too deep."""
    try:
        return json.loads(data)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def json_lines(source: Path | IO[bytes]) -> Iterator[tuple[int, Any]]:
    """Yield (line number, value) for each line that is not blank; a bad one is a BrokenLine."""
    if isinstance(source, Path):
        with open_binary(source) as stream:
            yield from json_lines(stream)
        return
    number = 0
    try:
        while line := source.readline(MAX_LINE_BYTES + 1):
            number += 1
            if len(line) > MAX_LINE_BYTES:
                yield number, BrokenLine(f"longer than the limit of {MAX_LINE_BYTES // MIB} MiB")
                while line and not line.endswith(b"\n"):
                    line = source.readline(MIB)
            elif line.strip():
                yield number, parse_line(line)
    except DAMAGED_COMPRESSION:
        yield number + 1, BrokenLine("the compressed file is damaged or cut short here")


def parse_line(line: bytes) -> Any:
    """The JSON value on one line, or a BrokenLine."""
    try:
        return parse_json(line)
    except ValueError as error:
        cause = error.msg if isinstance(error, json.JSONDecodeError) else error
        return BrokenLine(f"not valid JSON ({cause})", line.decode(errors="replace"))


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a hidden path beside ``path``, which takes its place if the block ends well."""
    if path.is_dir():
        raise InputError("this is a folder. Give the name of a file to write.", path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    partial.unlink(missing_ok=True)
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def _atomic_text(path: Path) -> Iterator[IO[str]]:
    with (
        atomic_path(path) as partial,
        partial.open("w", encoding="utf-8", errors="replace", newline="") as stream,
    ):
        yield stream


def write_text(path: Path, text: str) -> None:
    with _atomic_text(path) as stream:
        stream.write(text)


def write_jsonl(path: Path, records: Iterable[object]) -> None:
    """Write ASCII-escaped JSON, since some readers split lines at a raw U+2028."""
    with _atomic_text(path) as stream:
        stream.writelines(json.dumps(record) + "\n" for record in records)


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table in which no text becomes a formula. Pass numbers as numbers."""
    with _atomic_text(path) as stream:
        csv.writer(stream).writerows(map(_inert, row) for row in (columns, *rows))


def _inert(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip(" \n").startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
