"""Processes that run tools on a sealed corpus, so that one server can use several cores.

They hold nothing but the corpus. Keys, budgets and the log stay with the server.
"""

import logging
import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from io import BufferedReader
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Self

from snapshot.cases import Case
from snapshot.corpus import Corpus
from snapshot.errors import InputError, SealError, SnapshotError
from snapshot.serve.calls import FixedPages, Outcome, Pages, PagesElsewhere, Reply, Rules, Tool
from snapshot.serve.session import FAILED, run_tool
from snapshot.workers import usable_cores

_STALL_SECONDS = 120
# Not multiprocessing: its fork shares SQLite's connection, and its spawn reruns the main script.
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _search; _search()"
_LOST = (EOFError, OSError, pickle.UnpicklingError)  # the other end has ended or stalled
_logger = logging.getLogger(__name__)


def default_count(corpus: Corpus, case_count: int) -> int:
    """Two keep up with a benchmark's agents, and each holds its own views and caches."""
    return min(2, usable_cores()) if corpus.sealed and case_count > 1 else 1


class Searchers:
    """Each call goes to the next free process.

    One that dies or stalls fails its call and is replaced. One that cannot start is retired.
    """

    def __init__(self, corpus: Corpus, count: int) -> None:
        if not corpus.sealed:  # processes that opened it at different times could disagree
            raise InputError("--workers needs a sealed corpus.", corpus.path)
        self._all = [_Searcher(corpus.path.resolve(), corpus.seal) for _ in range(count)]
        self._left = count
        self._retiring = threading.Lock()
        self._free: SimpleQueue[_Searcher | None] = SimpleQueue()  # None once all are retired
        for searcher in self._all:
            searcher.start()
            self._free.put(searcher)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        for searcher in self._all:
            searcher.stop()

    def pages(self, case: Case, here: Callable[[], Pages]) -> PagesElsewhere:
        return PagesElsewhere(case.cutoff_iso, partial(self._run, case), here)

    def _run(
        self, case: Case, tool: Tool, arguments: Mapping[str, Any], rules: Rules
    ) -> Reply | None:
        try:
            call = pickle.dumps((case.case_id, case.cutoff_iso, tool, arguments, rules))
        except RecursionError:  # JSON may nest deeper than pickle can
            return None
        searcher = self._next_ready()
        if searcher is None:
            return None
        try:
            return searcher.ask(call)
        except _LOST:
            _logger.error("%s failed, as the process that ran it ended or stalled", tool.name)
            searcher.stop()
            return tool.error(Outcome.FAILED, FAILED)
        finally:
            self._free.put(searcher)

    def _next_ready(self) -> "_Searcher | None":
        while searcher := self._free.get():
            if searcher.make_ready():
                return searcher
            searcher.stop()
            with self._retiring:
                self._left -= 1
                _logger.warning("A search process could not start, which leaves %d.", self._left)
                if not self._left:
                    _logger.warning("The server now searches by itself.")
                    break
        self._free.put(None)  # for the next caller, who may be waiting already
        return None


class _Searcher:
    def __init__(self, path: Path, seal: str | None) -> None:
        self._corpus = path, seal
        self._process: subprocess.Popen[bytes] | None = None
        self._is_ready = False

    def start(self) -> None:
        """Returns at once. A failure shows in ``make_ready``."""
        self.stop()
        self._is_ready = False
        with suppress(OSError):
            self._socket, theirs = socket.socketpair()
            self._socket.settimeout(_STALL_SECONDS)
            self._replies = self._socket.makefile("rb")
            with theirs:
                self._process = subprocess.Popen(
                    [sys.executable, "-c", _PROGRAM, *sys.path],
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,  # the server's may carry MCP
                    start_new_session=True,  # so that Ctrl-C reaches the server alone
                )
            self._socket.sendall(pickle.dumps(self._corpus))

    def make_ready(self) -> bool:
        """Whether it has the corpus open, after a new start if it had ended."""
        if self._process is None or self._process.poll() is not None:
            self.start()
        if self._process and not self._is_ready:
            with suppress(*_LOST):
                self._is_ready = pickle.load(self._replies)
        return self._is_ready

    def ask(self, call: bytes) -> Reply:
        self._socket.sendall(call)
        reply: Reply = pickle.load(self._replies)
        return reply

    def stop(self) -> None:
        if process := self._process:
            process.kill()
            process.wait()
            self._replies.close()
            self._socket.close()


def _search() -> None:
    """Answer until the server's end of the socket closes, as it does however the server ends."""
    server = socket.socket(fileno=sys.stdin.fileno())
    try:
        with server.makefile("rb") as calls, suppress(*_LOST):
            path, seal = pickle.load(calls)
            with Corpus.open(path) as corpus:
                if corpus.seal != seal:
                    raise SealError(f"{path}: The file has been replaced. Start the server again.")
                corpus.catalog()
                server.sendall(pickle.dumps(True))
                _answer_calls(corpus, calls, server)
    except SnapshotError as error:
        _logger.error("%s", error)


def _answer_calls(corpus: Corpus, calls: BufferedReader, server: socket.socket) -> None:
    pages: dict[str, FixedPages] = {}
    while True:
        case_id, cutoff_iso, tool, arguments, rules = pickle.load(calls)
        if case_id not in pages:
            pages[case_id] = FixedPages(corpus.view(case_id))
            pages[case_id].view.cutoff_iso = cutoff_iso  # as the task spells it
        server.sendall(pickle.dumps(run_tool(tool, pages[case_id], arguments, rules)))
