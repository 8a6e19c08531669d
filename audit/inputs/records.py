"""The JSON values of a log file, whether it holds one a line or indented documents."""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any, cast

from audit.inputs.attempt import Attempt, Channel, Gap
from audit.inputs.values import fields
from snapshot.files import DAMAGED_COMPRESSION, BrokenLine, json_lines, open_binary
from snapshot.limits import MAX_JSON_BYTES, MIB

MAX_BROKEN_LINES = 1000
MAX_LINES = 5_000_000
DAMAGED = (OSError, *DAMAGED_COMPRESSION)
TOO_LARGE = f"past the limit of {MAX_JSON_BYTES // MIB} MiB for one log"

_SPACE = re.compile(r"\s*")
_STDERR = re.compile(
    r"(?>\x1b\[[\d;]{0,12}m|[\d\[\]:.,TZ+\- ]){0,60}+"
    r"(?:npm )?(?:(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR)\b|[Ww]arning:|\(node:\d"
    r"|Reading (?:prompt|additional input) from stdin|Reconnecting\.\.\.)|- To "
)


class _PastLimit(Exception):
    pass


@dataclass
class _Limited:
    """Counts what is skipped too: a small compressed file can hold endless empty lines."""

    stream: IO[bytes]
    lines: int = 0
    size: int = 0

    def readline(self, size: int) -> bytes:
        self.lines += 1
        if self.lines > MAX_LINES:
            raise _PastLimit(f"past the limit of {MAX_LINES:,} lines for one log")
        self.size += len(line := self.stream.readline(size))
        if self.size > MAX_JSON_BYTES:
            raise _PastLimit(TOO_LARGE)
        return line


def _lines(stream: IO[bytes]) -> Iterator[tuple[int, Any]]:
    return json_lines(cast(IO[bytes], _Limited(stream)))


def read_records(path: Path) -> Iterator[tuple[str, Any]]:
    """Yield (place, value), where a part that cannot be read is a BrokenLine."""
    number = broken = 0
    try:
        with open_binary(path) as stream:
            for number, value in _values(path, stream):
                yield f"line {number}", value
                broken += isinstance(value, BrokenLine) and not is_stderr(value)
                if broken >= MAX_BROKEN_LINES:
                    reason = f"not read from here on, after {MAX_BROKEN_LINES} broken lines"
                    yield f"line {number + 1}", BrokenLine(reason)
                    return
    except _PastLimit as limit:
        yield f"line {number + 1}", BrokenLine(str(limit))
    except DAMAGED as error:
        yield f"line {number + 1}", BrokenLine(f"unreadable from here on ({error})")


def read_flat(path: Path) -> Iterator[tuple[str, Any]]:
    """The same, with a list of records read as if each stood on a line of its own."""
    for place, value in read_records(path):
        if isinstance(value, list):
            yield from ((f"{place}, item {n}", item) for n, item in enumerate(value, 1))
        else:
            yield place, value


def _values(path: Path, stream: IO[bytes]) -> Iterator[tuple[int, Any]]:
    lines = _lines(stream)
    first = next(lines, None)
    if first is None:
        return iter(())
    if isinstance(first[1], BrokenLine) and first[1].text.lstrip("\ufffd\ufeff \t").startswith(
        ("{", "[")
    ):
        return _documents(path)
    return chain([first], lines)


def _documents(path: Path) -> Iterator[tuple[int, Any]]:
    """Values that span lines. From the first that does not parse, the rest is read by line."""
    with open_binary(path) as stream:
        data = stream.read(MAX_JSON_BYTES + 1)
    if len(data) > MAX_JSON_BYTES:
        yield 1, BrokenLine(TOO_LARGE)
        return
    text = data.decode(json.detect_encoding(data), errors="replace")
    del data
    decoder, line, end = json.JSONDecoder(), 1, 0
    while (start := _skip_space(text, end)) < len(text):
        line += text.count("\n", end, start)
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            rest = _lines(io.BytesIO(text[start:].encode(errors="replace")))
            yield from ((line + number - 1, value) for number, value in rest)
            return
        yield line, value
        line += text.count("\n", start, end)


def _skip_space(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    return match.end() if match else position


def is_stderr(line: BrokenLine) -> bool:
    """Whether a line is a harness's diagnostic. One with a record run into it is not."""
    return bool(_STDERR.match(line.text)) and '{"' not in line.text


def objects(attempt: Attempt, path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """The records of a file that holds one attempt. Whatever else is there becomes its gap."""
    for place, value in read_flat(path):
        if isinstance(value, dict):
            yield place, value
        else:
            unreadable(attempt, place, value)


def unreadable(attempt: Attempt, place: str, value: object) -> None:
    """Account for a line that is not a record."""
    if not isinstance(value, BrokenLine):
        if any(fields(value)):
            attempt.gaps.append(Gap(place, "This line is not a record of the log.", str(value)))
        return
    if is_stderr(value):
        attempt.notes.add("Lines of stderr are mixed into the log. The model does not see them.")
    else:
        attempt.gaps.append(Gap(place, f"This part of the log is {value.reason}.", value.text))
    if value.text:
        attempt.add(Channel.RETRIEVED, place, value.text)
