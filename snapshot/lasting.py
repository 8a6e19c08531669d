"""Sparing the garbage collector what stays until the process ends. For commands only."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def lasting() -> Iterator[None]:
    """Never search what exists by the end of the block for garbage.

    Searching takes a quarter of the time of large imports, and pauses a server long afterwards.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
        gc.freeze()
    finally:
        if was_enabled:
            gc.enable()
