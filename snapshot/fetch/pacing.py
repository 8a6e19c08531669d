"""How fast and how many: rate limits and request budgets. Both are safe to share among threads."""

import threading
import time
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from snapshot.fetch.errors import OverBudget

_charged_cases: ContextVar[tuple[str, ...]] = ContextVar("charged_cases", default=())


class Clock:
    """The passing of time, replaceable so that tests need not wait."""

    def seconds(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


class Pacer:
    """Spaces out the requests of each lane, and holds all lanes when the service asks."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._free_at: dict[str, float] = {}
        self._held_until = clock.seconds()

    def wait_turn(self, lane: str, rate: float) -> None:
        with self._lock:
            now = self._clock.seconds()
            turn = max(now, self._held_until, self._free_at.get(lane, now))
            self._free_at[lane] = turn + 1 / rate
        if turn > now:
            self._clock.sleep(turn - now)

    def hold(self, seconds: float) -> None:
        with self._lock:
            self._held_until = max(self._held_until, self._clock.seconds() + seconds)


class Budget:
    """Caps on the requests of one run. A retry counts; a saved response is free."""

    def __init__(self, total: int | None = None, per_case: int | None = None) -> None:
        self.total = total
        self.per_case = per_case
        self.used = 0
        self._used_by_case: Counter[str] = Counter()
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type["Budget"], tuple[int | None, int | None]]:
        return Budget, (self.left, self.per_case)

    @property
    def left(self) -> int | None:
        return None if self.total is None else max(0, self.total - self.used)

    def spend(self, case_ids: Collection[str] = ()) -> None:
        """Count a request against the run and against each case, or raise OverBudget.

        By default the case is the one being charged.
        """
        case_ids = case_ids or _charged_cases.get()
        with self._lock:
            if self.left == 0:
                raise OverBudget(f"The request budget for this run ({self.total:,}) is used up.")
            if any(self._used_by_case[case_id] == self.per_case for case_id in case_ids):
                raise OverBudget(f"The request budget per case ({self.per_case:,}) is used up.")
            self.used += 1
            self._used_by_case.update(list(case_ids))


@contextmanager
def charging(case_id: str) -> Iterator[None]:
    """Charge the requests that this thread makes inside the block to a case."""
    token = _charged_cases.set((case_id,))
    try:
        yield
    finally:
        _charged_cases.reset(token)
