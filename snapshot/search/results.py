"""What a search and a read return."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from typing import Any


@dataclass(frozen=True, slots=True)
class Hit:
    """One page that matched. ``offset`` is where the snippet starts, for ``View.read``."""

    doc_id: str
    title: str
    source_url: str
    published_at: str | None
    snippet: str
    score: float
    offset: int


_HIT_FIELDS = [field.name for field in fields(Hit)]


@dataclass(frozen=True, slots=True)
class SearchResult:
    """The hits, best first. It can be iterated, indexed and measured like a list of them."""

    cutoff_iso: str
    hits: list[Hit]

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, index: int) -> Hit:
        return self.hits[index]

    def to_json(self) -> dict[str, Any]:
        # ``asdict`` would copy every value, which costs as much as finding a snippet.
        hits = [{name: getattr(hit, name) for name in _HIT_FIELDS} for hit in self.hits]
        return {"cutoff_iso": self.cutoff_iso, "hits": hits}


@dataclass(frozen=True, slots=True)
class ReadResult:
    """A stretch of one page. ``next_offset`` continues it, and is None at the end."""

    doc_id: str
    title: str
    source_url: str
    published_at: str | None
    text: str
    next_offset: int | None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
