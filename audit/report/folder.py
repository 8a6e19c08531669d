"""Replacing a report's files so that, wherever we are stopped, all come from one audit."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from audit.report.saved import DATA_FILE

PAGE_FILE = "report.html"
DRAFT_FOLDER = ".report-draft"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait for other writers, such as a review that is open during a rescan."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def replace_files(folder: Path, old_names: Iterable[str], write: Callable[[Path], None]) -> None:
    """Swap the named files for those that ``write`` makes in a draft folder. Hold the lock.

    A failure in ``write`` leaves the old report whole. The data file is never absent, so every
    other file can be made again, and the page is the first to go and the last to come.
    """
    draft = folder / DRAFT_FOLDER
    shutil.rmtree(draft, ignore_errors=True)  # left by a writer that was killed
    draft.mkdir()
    try:
        write(draft)
        names = sorted(os.listdir(draft), key=_arrival)
        for name in sorted({*names, *old_names} - {DATA_FILE}, key=_arrival, reverse=True):
            (folder / name).unlink(missing_ok=True)
        for name in names:
            os.replace(draft / name, folder / name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _arrival(name: str) -> tuple[bool, bool, bool, str]:
    return name != DATA_FILE, name == PAGE_FILE, name.startswith("summary."), name
