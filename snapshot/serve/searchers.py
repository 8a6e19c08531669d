"""Processes that run tools on a sealed corpus, so that one server can use several cores.

They hold nothing but the corpus. Keys, budgets and the log stay with the server.
"""

import logging
import multiprocessing
import signal
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Self

from snapshot.cases import Case
from snapshot.corpus import Corpus
from snapshot.errors import InputError, SealError, SnapshotError
from snapshot.serve.calls import FixedPages, Outcome, PagesElsewhere, Reply, Rules, Tool
from snapshot.serve.session import FAILED, run_tool
from snapshot.workers import usable_cores

_logger = logging.getLogger(__name__)


def default_count(corpus: Corpus, case_count: int) -> int:
    """Two keep up with a benchmark's agents, and each holds its own views and caches."""
    return min(2, usable_cores()) if corpus.sealed and case_count > 1 else 1


class Searchers:
    """Each call goes to the next free process. One that dies fails its call and is replaced."""

    def __init__(self, corpus: Corpus, count: int) -> None:
        if not corpus.sealed:  # processes that opened it at different times could disagree
            raise InputError("--workers needs a sealed corpus.", corpus.path)
        self._all = [_Searcher(corpus.path.resolve(), corpus.seal) for _ in range(count)]
        self._free: SimpleQueue[_Searcher] = SimpleQueue()
        for searcher in self._all:
            self._free.put(searcher)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        for searcher in self._all:
            searcher.stop()

    def pages(self, case: Case) -> PagesElsewhere:
        return PagesElsewhere(case.cutoff_iso, partial(self._run, case))

    def _run(self, case: Case, tool: Tool, arguments: Mapping[str, Any], rules: Rules) -> Reply:
        searcher = self._free.get()
        try:
            return searcher.ask(case.case_id, case.cutoff_iso, tool, arguments, rules)
        except (EOFError, OSError):
            _logger.error("%s failed, as the process that ran it ended", tool.name)
            searcher.stop()
            return tool.error(Outcome.FAILED, FAILED)
        except RecursionError:  # from pickle, before anything was sent
            return tool.error(Outcome.BAD_REQUEST, "The arguments are nested too deeply.")
        finally:
            self._free.put(searcher)


class _Searcher:
    def __init__(self, path: Path, seal: str | None) -> None:
        self._corpus = path, seal
        self._start()

    def ask(self, *call: object) -> Reply:
        if not self._process.is_alive():
            self._start()
        self._pipe.send(call)
        reply: Reply = self._pipe.recv()
        return reply

    def stop(self) -> None:
        self._process.kill()
        self._process.join()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would share SQLite's connection
        self._pipe, theirs = context.Pipe()
        with theirs:
            arguments = (*self._corpus, theirs)
            self._process = context.Process(target=_search, args=arguments, daemon=True)
            self._process.start()


def _search(path: Path, seal: str | None, pipe: Connection) -> None:
    """Answer until the server's end of the pipe closes, as it does however the server ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        with Corpus.open(path) as corpus, suppress(EOFError, ConnectionError):
            if corpus.seal != seal:
                raise SealError(f"{path}: The file has been replaced. Start the server again.")
            corpus.catalog()
            _answer_calls(corpus, pipe)
    except SnapshotError as error:
        _logger.error("%s", error)


def _answer_calls(corpus: Corpus, pipe: Connection) -> None:
    pages: dict[str, FixedPages] = {}
    while True:
        case_id, cutoff_iso, tool, arguments, rules = pipe.recv()
        if case_id not in pages:
            pages[case_id] = FixedPages(corpus.view(case_id))
            pages[case_id].view.cutoff_iso = cutoff_iso  # as the task spells it
        pipe.send(run_tool(tool, pages[case_id], arguments, rules))
