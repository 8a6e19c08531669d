"""What a tool is: the pages that it may use, the rules that it runs under, and its reply."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Protocol

from pydantic import BaseModel, Field, StringConstraints, model_validator

from snapshot.limits import MAX_QUERY_CHARS
from snapshot.search.view import View

MAX_RESULTS = 100  # hits in one search, and URLs in one request

Query = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUERY_CHARS)
]
Url = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=16_384)]
Count = Annotated[int, Field(ge=1)]


class Outcome(StrEnum):
    OK = "ok"
    NOT_AVAILABLE = "not_available"
    BAD_REQUEST = "bad_request"
    OVER_BUDGET = "over_budget"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Reply:
    """``text`` is exactly what the agent is sent."""

    text: str
    outcome: Outcome = Outcome.OK
    has_pages: bool = False

    @property
    def is_error(self) -> bool:
        return self.outcome is not Outcome.OK


@dataclass(frozen=True)
class Rules:
    """What holds for every attempt on a server."""

    log: Path | None = None
    max_calls: int | None = None
    limit: int = 10  # hits, where the agent names no number
    max_chars: int | None = None  # of one read; by default, what Inspect shows uncut


class Pages(Protocol):
    """The pages of one attempt. A live source fetches in ``for_search`` and ``for_read``."""

    @property
    def cutoff_iso(self) -> str: ...

    def current(self) -> View: ...

    def for_search(self, query: str) -> View: ...

    def for_read(self, url: str) -> View: ...


@dataclass(frozen=True)
class FixedPages:
    view: View

    @property
    def cutoff_iso(self) -> str:
        return self.view.cutoff_iso

    def current(self) -> View:
        return self.view

    def for_search(self, query: str) -> View:
        return self.view

    def for_read(self, url: str) -> View:
        return self.view


class Arguments(BaseModel):
    """Unknown arguments are ignored, and null means "not given", as models write it."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            return {name: value for name, value in given.items() if value is not None}
        return given


def _plain(_outcome: Outcome, message: str) -> str:
    return message


@dataclass(frozen=True)
class Tool:
    """``run`` raises when it has no answer; ``word_error`` then puts that in the tool's shape."""

    name: str
    run: Callable[[Pages, Mapping[str, Any], Rules], Reply]
    word_error: Callable[[Outcome, str], str] = _plain

    def error(self, outcome: Outcome, message: str) -> Reply:
        return Reply(self.word_error(outcome, message), outcome)


@dataclass(frozen=True)
class PagesElsewhere:
    """Pages that another process holds. ``run`` has a tool run there, and never raises.

    It returns None if no process can take the call, which must then run on the pages ``here``.
    """

    cutoff_iso: str
    run: Callable[[Tool, Mapping[str, Any], Rules], Reply | None]
    here: Callable[[], Pages]
