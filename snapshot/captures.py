"""The records that every source yields and every later stage reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple


class Basis(StrEnum):
    """The evidence that a text existed by a given time."""

    ARCHIVE = "archive"
    SEC = "sec"
    VENDOR = "vendor"
    DECLARED = "declared"
    NONE = "none"

    @property
    def is_witnessed(self) -> bool:
        """Whether a third party recorded the time, so that we need not take someone's word."""
        return self in (Basis.ARCHIVE, Basis.SEC)


class PageDate(NamedTuple):
    """A date in a page's markup, as written: ``PageDate("dateModified", "2026-08-06")``."""

    name: str
    value: str


@dataclass(frozen=True, slots=True)
class Capture:
    """One version of one URL.

    ``text`` is the article, which is served. ``surroundings`` is the rest of the page (sidebars,
    descriptions, JSON-LD), which only detectors read. ``published_at`` and ``page_dates`` are
    the page's own claims: they can raise a finding but never admit the page.
    """

    url: str
    text: str
    title: str = ""
    known_by: datetime | None = None
    basis: Basis = Basis.NONE
    source: str = ""
    published_at: str | None = None  # ISO 8601: a day, or an instant in UTC
    surroundings: str = ""
    page_dates: tuple[PageDate, ...] = ()
    provenance: Mapping[str, str | float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if (self.known_by is None) != (self.basis is Basis.NONE):
            raise ValueError("A capture has both a known_by time and a basis for it, or neither.")
        if self.known_by is not None and self.known_by.utcoffset() is None:
            raise ValueError("known_by needs a time zone.")


@dataclass(frozen=True, slots=True)
class Skip:
    """A record that gave no capture. ``where`` names it, so that a second add counts it once."""

    reason: str
    where: str


def well_formed(text: str) -> str:
    """Text that UTF-8 can hold: half a surrogate pair, which JSON allows, becomes U+FFFD."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return text
