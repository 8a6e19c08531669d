"""What extraction gives, and how it refuses."""

from dataclasses import dataclass

from snapshot.captures import PageDate
from snapshot.errors import SnapshotError


@dataclass(frozen=True, slots=True)
class Extracted:
    """A document as text. ``text`` is the article; ``surroundings`` is the rest, a block a line."""

    title: str
    text: str
    surroundings: str = ""
    published_at: str | None = None
    page_dates: tuple[PageDate, ...] = ()


class Unreadable(SnapshotError):
    """A record gives no text. ``reason`` is a short fixed name, under which it is counted."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        words = self.reason.replace("_", " ")
        return f"{words}: {self.detail}" if self.detail else words
