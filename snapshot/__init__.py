"""Point-in-time search corpora.

The names here and in ``snapshot.tools`` are the public API. Other modules may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from snapshot.errors import InputError, NotAvailable, SealError, SnapshotError

if TYPE_CHECKING:
    from snapshot.captures import Basis, Capture
    from snapshot.cases import Case
    from snapshot.corpus import Corpus
    from snapshot.search.view import View

__all__ = [
    "Basis",
    "Capture",
    "Case",
    "Corpus",
    "InputError",
    "NotAvailable",
    "SealError",
    "SnapshotError",
    "View",
]

# Imported on first use, so that `--help` does not wait for numpy.
_HOMES = {
    "Basis": "captures",
    "Capture": "captures",
    "Case": "cases",
    "Corpus": "corpus",
    "View": "search.view",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'snapshot' has no attribute '{name}'")
    return getattr(import_module(f"snapshot.{_HOMES[name]}"), name)
