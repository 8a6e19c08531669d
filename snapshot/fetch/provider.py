"""The interface of a search provider that can answer as of a past instant."""

from typing import Protocol

from snapshot.captures import Capture, Skip
from snapshot.cases import Case


class Provider(Protocol):
    """Pages as they stood at a case's cutoff, with a Skip for each one that was refused.

    Both calls raise ServiceError when the provider fails. Neither ever falls back to the live web.
    """

    def search(self, query: str, case: Case, limit: int = 10) -> list[Capture | Skip]: ...

    def read(self, url: str, case: Case) -> list[Capture | Skip]: ...
