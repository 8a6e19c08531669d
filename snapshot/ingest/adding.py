"""Run inputs through the workers and into the corpus."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from snapshot.captures import Basis, Skip
from snapshot.console import progress
from snapshot.errors import InputError, SnapshotError
from snapshot.files import walk
from snapshot.ingest.parts import Bundle, InputFile, Part
from snapshot.ingest.planning import parts_of
from snapshot.ingest.reading import Harvest, Task, read_part
from snapshot.sources.evidence import BOOKKEEPING_FILES
from snapshot.sources.warc_revisits import Revisit
from snapshot.store.writer import CorpusWriter
from snapshot.workers import Crashed, Workers

_READERS_VERSION = 1  # raise it to have finished inputs read again
_WHOLE_FILE_REASONS = ("unrecognised_file", "damaged_file", "empty_file")
_TRY_AGAIN = (*_WHOLE_FILE_REASONS, "extraction_failed")


@dataclass
class AddSummary:
    new: int = 0
    already_present: int = 0
    undated: int = 0  # of those two; such captures are never served
    unread_dates: int = 0  # captures whose published_at could not be read
    parts_done_before: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)  # the first place for each reason
    failures: list[str] = field(default_factory=list)  # named inputs that could not be used


def add_paths(
    corpus_path: Path,
    paths: Iterable[Path | str],
    workers: Workers | None = None,
    captured_at: datetime | None = None,
) -> AddSummary:
    """Add files, folders and URLs. ``captured_at`` dates the user's pages that have no time.

    Running it again, after an interruption or not, does only what is left.
    """
    named = list(dict.fromkeys(map(str, paths)))
    fetched = [name for name in named if _is_url(name) or Path(name).is_fifo()]
    local = [Path(name) for name in named if name not in fetched]
    files = _input_files(local, Path(corpus_path))
    if not files and not fetched:
        raise InputError("there are no files to add here.", local[0] if local else None)
    with ExitStack() as stack:
        writer = stack.enter_context(CorpusWriter(corpus_path))
        run = _Run(writer, workers or stack.enter_context(Workers()), captured_at)
        run.named.update(str(path.resolve()) for path in local)
        run.add(files)
        for name in fetched:
            writer.commit()  # other writers need not wait for a download
            run.add_fetched(name)
        run.resolve_revisits()
        run.summary.new, run.summary.already_present = writer.new, writer.already_present
        run.summary.already_present -= run.repeated_revisits
    return run.summary


def _is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def _input_files(paths: list[Path], corpus_path: Path) -> list[InputFile]:
    corpus = str(corpus_path.resolve())
    own = (f"{corpus}-", f"{corpus}.responses", f"{corpus}.secret")
    return [
        InputFile(path, str(path), path.as_uri())
        for path in map(Path.resolve, walk(paths))
        if path.name not in BOOKKEEPING_FILES
        and str(path) != corpus
        and not str(path).startswith(own)
    ]


@contextmanager
def _local_copy(name: str) -> Iterator[InputFile]:
    with TemporaryDirectory(prefix="snapshot-add-") as folder:
        path = Path(folder, "input")
        if not _is_url(name):
            with open(name, "rb") as pipe, path.open("wb") as copy:
                shutil.copyfileobj(pipe, copy)
            yield InputFile(path, name, f"file://{name}")
            return
        from snapshot.fetch.stream import download

        download(name, path)
        # A password or a signed query must not end up in the corpus.
        parts = urlsplit(name)
        address = parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="")
        yield InputFile(path, address._replace(query="").geturl(), address.geturl())


class _Run:
    def __init__(self, writer: CorpusWriter, workers: Workers, captured_at: datetime | None):
        self.summary = AddSummary()
        self.named: set[str] = set()
        self.repeated_revisits = 0
        self._writer = writer
        self._workers = workers
        self._captured_at = captured_at
        self._started: set[str] = set()
        self._new_revisits: set[str] = set()

    def add(self, files: list[InputFile], send_content: bool = False) -> None:
        crashed = []
        lost = [file for file in files if not file.path.exists()]
        self.summary.failures += (f"{file.name}: a link leads here, to no file." for file in lost)
        files = [file for file in files if file.path.exists()]
        with progress("Adding", sum(file.path.stat().st_size for file in files)) as advance:
            tasks = self._tasks(files, send_content, advance)
            for task, harvest in self._workers.map(read_part, tasks):
                if isinstance(harvest, Crashed):
                    crashed.append(task)
                else:
                    self._store(harvest)
                    if not any(skip.reason in _TRY_AGAIN for skip, _ in harvest.skips):
                        self._writer.mark_finished(task.key)
                advance(task.part.size)
        for task in crashed:
            self._add_unit_by_unit(task)

    def add_fetched(self, name: str) -> None:
        with ExitStack() as stack:
            try:
                file = stack.enter_context(_local_copy(name))
            except SnapshotError as error:
                self.summary.failures.append(str(error))
                return
            self.named.add(file.name)
            self.add([file], send_content=True)  # a cluster cannot see our temporary folder

    def resolve_revisits(self) -> None:
        """Try every revisit in the corpus, since its original may have come only now."""
        present_before = self._writer.already_present
        for where, stored in self._writer.revisits():
            revisit = Revisit.from_json(where, stored)
            captures = list(revisit.captures(self._writer.captures_with_payload))
            for capture in captures:
                self._writer.add(capture)
            if captures:
                self._writer.forget_skip(where)
            elif where in self._new_revisits:
                self._skip(Skip("unresolved_revisit", where), "add the file with its original")
        self.repeated_revisits = self._writer.already_present - present_before

    def _tasks(
        self, files: list[InputFile], send_content: bool, advance: Callable[[float], None]
    ) -> Iterator[Task]:
        for part in self._parts(files):
            key = f"{_READERS_VERSION} {part.digest()} {self._captured_at or ''}"
            if key in self._started or self._writer.is_finished(key):
                self.summary.parts_done_before += 1
                advance(part.size)
                continue
            self._started.add(key)
            sent = Bundle(tuple(part.units()), part.size) if send_content else part
            yield Task(sent, key, self._captured_at)

    def _parts(self, files: list[InputFile]) -> Iterator[Part]:
        for file in files:
            try:
                yield from parts_of(file)
            except PermissionError as error:
                self.summary.failures.append(f"{file.name}: {error.strerror}.")

    def _add_unit_by_unit(self, task: Task) -> None:
        """Find the record that kills workers, and keep its neighbours. The next add retries it."""
        singles = (task._replace(part=Bundle((unit,))) for unit in task.part.units())
        for single, harvest in self._workers.map(read_part, singles):
            if isinstance(harvest, Crashed):
                self._skip(Skip("worker_crashed", next(single.part.units()).where), harvest.reason)
            else:
                self._store(harvest)

    def _store(self, harvest: Harvest) -> None:
        for where in harvest.read:
            self._writer.forget_skip(where)  # the line may have been mended since the last add
        for prepared, keys in harvest.captures:
            self._writer.remember_payload(self._writer.add(prepared), keys)
            self.summary.undated += prepared.basis is Basis.NONE
        for place in harvest.unread_dates:
            self.summary.unread_dates += 1
            self.summary.examples.setdefault("unread_dates", place)
        for revisit in harvest.revisits:
            self._writer.remember_revisit(revisit.where, revisit.to_json())
            self._writer.skip(Skip("unresolved_revisit", revisit.where))
            self._new_revisits.add(revisit.where)
        for skip, detail in harvest.skips:
            self._skip(skip, detail)

    def _skip(self, skip: Skip, detail: str) -> None:
        self._writer.skip(skip)
        self.summary.skipped[skip.reason] += 1
        self.summary.examples.setdefault(skip.reason, f"{skip.where}: {detail}".removesuffix(": "))
        if skip.where in self.named and skip.reason in _WHOLE_FILE_REASONS:
            problem = skip.reason.replace("_", " ") + (f": {detail}" if detail else "")
            self.summary.failures.append(f"{skip.where}: {problem.rstrip('.')}.")
