"""The record of what was shown: one file per case and attempt, one line per call."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from io import FileIO
from pathlib import Path
from typing import Any
from urllib.parse import quote

FORMAT = "snapshot-serve-log"
VERSION = 1


def log_path(folder: Path, case_id: str, attempt_id: str) -> Path:
    """Where an attempt is logged. No id can name a place outside the folder.

    >>> log_path(Path("logs"), "..", "a/b").as_posix()
    'logs/%2E./a%2Fb.jsonl'
    """
    return folder / _file_name(case_id) / f"{_file_name(attempt_id)}.jsonl"


def _file_name(name: str) -> str:
    quoted = quote(name, safe="")
    return f"%2E{quoted[1:]}" if quoted.startswith(".") else quoted


def append_line(path: Path, record: Mapping[str, Any]) -> None:
    """Add one JSON line and return only when it is on disk."""
    line = json.dumps(record, separators=(",", ":"), default=repr).encode() + b"\n"
    with _open_to_append(path) as file:
        size = file.seek(0, os.SEEK_END)
        if size:
            file.seek(size - 1)
            if file.read(1) != b"\n":  # a crash cut the last line short
                line = b"\n" + line
        # One write, so that the lines of two processes cannot interleave.
        if file.write(line) != len(line):
            raise OSError(f"Only part of a line could be written to {path}.")
        os.fsync(file.fileno())
    if not size:
        _sync_folder(path.parent)
        _sync_folder(path.parent.parent)


def _open_to_append(path: Path) -> FileIO:
    try:
        return FileIO(path, "a+")
    except FileNotFoundError:
        path.parent.mkdir(parents=True, exist_ok=True)
        return FileIO(path, "a+")


def _sync_folder(folder: Path) -> None:
    """A new file survives a power cut only once its name does."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class AttemptLog:
    """One attempt's file, which earlier or parallel processes may have written to as well."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._outcomes: Counter[str] = Counter()
        self._read_up_to = 0

    def append(self, call: Mapping[str, Any]) -> None:
        append_line(self.path, {"format": FORMAT, "version": VERSION, **call})

    def outcomes(self) -> Counter[str]:
        """How the logged calls ended. Only lines added since the last count are read."""
        if self.path.exists():
            self._outcomes.update(call["outcome"] for call in self._new_calls())
        return self._outcomes

    def _new_calls(self) -> Iterator[dict[str, Any]]:
        with self.path.open("rb") as file:
            file.seek(self._read_up_to)
            for line in file:
                if not line.endswith(b"\n"):
                    return
                self._read_up_to += len(line)
                try:
                    yield json.loads(line)
                except ValueError:  # cut short by a crash, so never sent
                    continue
