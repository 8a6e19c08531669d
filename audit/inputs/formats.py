"""The log formats, and reading the attempts that a set of inputs holds."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from os.path import abspath, commonpath
from pathlib import Path
from typing import NamedTuple

from audit.inputs import (
    api_dumps,
    claude_code,
    codex_exec,
    codex_rollout,
    evidence,
    exa,
    inspect_log,
    inspect_sample,
    research,
    serve_log,
)
from audit.inputs.attempt import Attempt, Gap
from audit.inputs.values import Record, encodable
from snapshot.sources.evidence import is_evidence


class Format(NamedTuple):
    matches: Callable[[Record], bool]
    read: Callable[[Path], Iterator[Attempt]]


# In the order of recognition: the loosest shapes come last.
FORMATS = {
    serve_log.NAME: Format(serve_log.matches, serve_log.read),
    evidence.NAME: Format(is_evidence, lambda path: evidence.read([path])),
    codex_rollout.NAME: Format(codex_rollout.matches, codex_rollout.read),
    codex_exec.NAME: Format(codex_exec.matches, codex_exec.read),
    claude_code.SESSION: Format(claude_code.matches_session, claude_code.read_session),
    claude_code.STREAM: Format(claude_code.matches_stream, claude_code.read_stream),
    inspect_sample.NAME: Format(inspect_log.matches, inspect_log.read),
    api_dumps.NAME: Format(api_dumps.matches, api_dumps.read),
    exa.NAME: Format(exa.matches, exa.read),
    research.NAME: Format(lambda _: False, research.read),
}
_WITH_SUBAGENT_FILES = (codex_rollout.NAME, claude_code.SESSION)
_NO_SUBAGENT = (
    "The run started this subagent, and the log does not show what it read. "
    "Audit the whole folder of Codex's rollout files or Claude Code's session files."
)
_SUFFIXES = (".gz", ".zst", ".jsonl", ".ndjson", ".json", ".eval", ".log", ".txt")


@dataclass(frozen=True, slots=True)
class Input:
    """A file and what it holds.

    ``kind`` is "corpus", "pages", a log format's name, "aside" (known to hold no run, such as a
    README in a folder of logs) or "unknown". For the last two, ``reason`` says why.
    """

    path: Path
    kind: str
    reason: str = ""

    @property
    def is_log(self) -> bool:
        return self.kind in FORMATS


def read_attempts(inputs: Iterable[Input]) -> Iterator[Attempt]:
    """Every attempt in the inputs, with its subagents joined to it and an id of its own."""
    logs = [item for item in inputs if item.is_log]
    names = _short_names(
        {item.path.parent if item.kind == evidence.NAME else item.path for item in logs}
    )
    taken: Counter[str] = Counter()
    for attempt in _read_all(logs):
        name = names[attempt.source]
        # The serve logs of two runs may use the same attempt names.
        if attempt.name and name.count("/") <= attempt.name.count("/"):
            name = attempt.name
        name = encodable(f"{name}#{attempt.part}" if attempt.part else name)
        while taken[name]:
            taken[name] += 1
            name = f"{name}~{taken[name]}"
        taken[name] = 1
        attempt.attempt_id = name
        for thread in sorted(attempt.spawned - attempt.threads):
            attempt.gaps.append(Gap("subagent", _NO_SUBAGENT, thread))
        yield attempt


def _read_all(logs: list[Input]) -> Iterator[Attempt]:
    yield from _unparted(evidence.read([log.path for log in logs if log.kind == evidence.NAME]))
    threads: list[Attempt] = []
    for log in logs:
        if log.kind in _WITH_SUBAGENT_FILES:
            threads += _read(log)
        elif log.kind == inspect_sample.NAME:
            yield from _read(log)
        elif log.kind != evidence.NAME:
            yield from _unparted(_read(log))
    yield from _joined(threads)


def _read(log: Input) -> Iterator[Attempt]:
    try:
        yield from FORMATS[log.kind].read(log.path)
    except RecursionError:
        yield Attempt(log.path, log.kind, gaps=[Gap("file", "It is nested too deeply to read.")])
    except OSError as error:
        yield Attempt(log.path, log.kind, gaps=[Gap("file", f"It cannot be read: {error}.")])


def _unparted(attempts: Iterable[Attempt]) -> Iterator[Attempt]:
    """The only attempt of a file or folder goes by that name alone."""
    for _, group in groupby(attempts, key=lambda attempt: attempt.source):
        siblings = list(group)
        if len(siblings) == 1:
            siblings[0].part = ""
        yield from siblings


def _joined(attempts: list[Attempt]) -> Iterator[Attempt]:
    """A subagent's file joins its parent's. Without the parent's file, it stands alone."""
    owners: dict[str, list[Attempt]] = {}
    for attempt in attempts:
        for thread in attempt.threads:
            owners.setdefault(thread, []).append(attempt)
    roots = {id(attempt): _root_of(attempt, owners) for attempt in attempts}
    for attempt in attempts:
        if (root := roots[id(attempt)]) is not attempt:
            root.adopt(attempt)
    for attempt in attempts:
        if roots[id(attempt)] is attempt:
            if attempt.parent_thread:
                attempt.notes.add("A subagent's file came without its parent's, and stands alone.")
            yield attempt


def _root_of(attempt: Attempt, owners: dict[str, list[Attempt]]) -> Attempt:
    current, visited = attempt, {id(attempt)}
    while parents := owners.get(current.parent_thread):
        # Of several copies of one session, the nearest in the folder tree.
        here = abspath(current.source)
        current = max(parents, key=lambda parent: len(commonpath([abspath(parent.source), here])))
        if id(current) in visited:
            return attempt
        visited.add(id(current))
    return current


def _short_names(paths: set[Path]) -> dict[Path, str]:
    """Each path's own name, with as many of its folders as tell it from the others."""
    parts = {path: Path(abspath(path)).parts[1:] or ("root",) for path in paths}
    names: dict[Path, str] = {}
    for depth in range(1, max(map(len, parts.values()), default=0) + 1):
        tails = {path: _bare("/".join(parts[path][-depth:])) for path in paths}
        counts = Counter(tails.values())
        names = {path: tail for path, tail in tails.items() if counts[tail] == 1} | names
        if len(names) == len(paths):
            break
    return {path: names.get(path, path.name) for path in paths}


def _bare(name: str) -> str:
    for suffix in _SUFFIXES:
        name = name.removesuffix(suffix)
    return name
