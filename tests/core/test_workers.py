import os

import pytest

from snapshot.errors import InputError
from snapshot.workers import Crashed, Workers


def scale(factor, number):
    if number == 13:
        os._exit(1)
    if number < 0:
        raise InputError("negative", "numbers.txt", 3)
    return factor * number


@pytest.mark.parametrize("count", [1, 2])
def test_results_keep_the_order_of_the_tasks(count):
    with Workers(count) as workers:
        assert list(workers.map(scale, range(12), 2)) == [(n, 2 * n) for n in range(12)]


def test_only_the_task_that_kills_its_worker_is_lost():
    with Workers(2) as workers:
        results = dict(workers.map(scale, range(30), 2))
    assert results == {n: Crashed() if n == 13 else 2 * n for n in range(30)}


def test_an_error_in_a_worker_reaches_the_caller():
    with Workers(2) as workers, pytest.raises(InputError, match="txt, line 3: negative"):
        list(workers.map(scale, [1, -1], 2))


def test_a_scheduler_without_a_port_is_refused_at_once():
    with pytest.raises(InputError, match="tcp://HOST:8786"):
        Workers(scheduler="cluster").__enter__()
