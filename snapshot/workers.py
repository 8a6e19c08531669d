"""Fanning work out to local processes or a Dask cluster, through one code path."""

import multiprocessing
import os
import pickle
import re
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import Any, Self, TypeVar

from snapshot.errors import InputError, SnapshotError

Task = TypeVar("Task")
Result = TypeVar("Result")

_TASKS_AHEAD_PER_WORKER = 3
_CONNECT_SECONDS = 10


@dataclass(frozen=True, slots=True)
class Crashed:
    """Stands in for the result of a task that killed its worker even when run alone."""

    reason: str = "the worker process died"


class Workers:
    """A pool that keeps order, holds few tasks in memory, and outlives a dead worker."""

    def __init__(self, count: int | None = None, scheduler: str | None = None) -> None:
        self.count = count or usable_cores()
        self._scheduler = scheduler
        self._client: Any = None
        self._executor: Executor | None = None
        self._in_process = count == 1 and scheduler is None
        self._crashes: tuple[type[Exception], ...] = (BrokenProcessPool,)

    def __enter__(self) -> Self:
        if self._scheduler:
            self._connect(self._scheduler)
        return self

    def __exit__(self, *_error: object) -> None:
        self._stop_executor()
        if self._client is not None:
            self._client.close()

    def map(
        self, function: Callable[..., Result], tasks: Iterable[Task], shared: object = None
    ) -> Iterator[tuple[Task, Result | Crashed]]:
        """Yield (task, result) in the order of ``tasks``.

        ``function`` is called with the task, or with ``(shared, task)`` where ``shared`` is
        given; each worker unpickles ``shared`` once. Its exceptions are raised here.
        """
        if self._in_process:
            for task in tasks:
                yield task, function(task) if shared is None else function(shared, task)
            return
        packed = None if shared is None else pickle.dumps(shared)
        waiting = iter(tasks)
        running: deque[tuple[Task, Future[Result]]] = deque()
        while True:
            room = self.count * _TASKS_AHEAD_PER_WORKER - len(running)
            running.extend((t, self._submit(function, packed, t)) for t in islice(waiting, room))
            if not running:
                return
            task, future = running.popleft()
            try:
                result = future.result()
            except self._crashes:
                # Any running task may be the killer, so each is tried again alone.
                for again in chain([task], [other for other, _ in running]):
                    yield again, self._run_alone(function, packed, again)
                running.clear()
            else:
                yield task, result

    def _run_alone(
        self, function: Callable[..., Result], packed: bytes | None, task: object
    ) -> Result | Crashed:
        self._stop_executor()
        try:
            return self._submit(function, packed, task).result()
        except self._crashes:
            self._stop_executor()
            return Crashed()

    def _submit(
        self, function: Callable[..., Result], packed: bytes | None, task: object
    ) -> Future[Result]:
        if self._executor is None:
            self._executor = (
                self._client.get_executor(pure=False)
                if self._client is not None
                else ProcessPoolExecutor(self.count, initializer=_follow_parent)
            )
        try:
            return self._executor.submit(_call, function, packed, task)
        except BrokenProcessPool as error:
            failed: Future[Result] = Future()
            failed.set_exception(error)
            return failed

    def _stop_executor(self) -> None:
        executor, self._executor = self._executor, None
        if isinstance(executor, ProcessPoolExecutor):
            # Workers only compute, so ending them loses nothing, and Ctrl-C need not wait.
            for process in list((executor._processes or {}).values()):
                process.kill()
        if executor is not None:
            executor.shutdown(wait=False)

    def _connect(self, address: str) -> None:
        if not re.search(r":\d+/?$", address):  # Dask would hang on it, then print a traceback
            raise InputError(f"--scheduler {address} has no port. Write it like tcp://HOST:8786.")
        try:
            from distributed import Client, KilledWorker
        except ImportError:
            raise SnapshotError(
                "--scheduler needs Dask. Install it with: pip install 'dask[distributed]'"
            ) from None
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(
                f"No Dask scheduler answers at {address}. Check the address, or drop --scheduler."
            ) from None
        self.count = max(1, sum(self._client.nthreads().values()))
        self._crashes = (KilledWorker,)


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@lru_cache(maxsize=2)
def _unpack(packed: bytes) -> object:
    return pickle.loads(packed)


def _call(function: Callable[..., Result], packed: bytes | None, task: object) -> Result:
    return function(task) if packed is None else function(_unpack(packed), task)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it, so that kill -9 leaves no orphan."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait_and_exit() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait_and_exit, daemon=True).start()
