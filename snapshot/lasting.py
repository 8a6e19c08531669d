"""Sparing the garbage collector needless work. For commands only."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_OF_SEVERAL_PAGES = 20_000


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


def collect_seldom() -> None:
    """Reading one page makes enough objects to set off several searches, which find nothing."""
    gc.set_threshold(_OBJECTS_OF_SEVERAL_PAGES)
