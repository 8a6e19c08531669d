"""A corpus as one case sees it. Every front end searches and reads through this."""

import operator
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import Any, Literal

import numpy as np

from snapshot.captures import well_formed
from snapshot.cases import Case
from snapshot.errors import InputError, NotAvailable
from snapshot.search.paging import default_length
from snapshot.search.phrases import with_phrases
from snapshot.search.query import Query, parse_query
from snapshot.search.ranking import Ranker, best_first
from snapshot.search.results import Hit, ReadResult, SearchResult
from snapshot.search.snippets import best_passage
from snapshot.store.catalog import Catalog, Mask
from snapshot.store.records import to_micros, unpack
from snapshot.times import iso
from snapshot.urls import domain_range, variant_key

NOT_AVAILABLE = "This page is not available."
_TITLE_CHARS = 300
_PAGES_AT_ONCE = 16


class View:
    """For each URL, the newest capture that was known by the cutoff and is not withheld.

    A capture stamped exactly at the cutoff is visible, and one without a time never is. Nothing
    that a view returns or raises depends on the captures that it hides.
    """

    def __init__(
        self,
        catalog: Catalog,
        cutoff: datetime,
        cutoff_iso: str,
        allowed: Mask | None,
        *,
        case: Case | None,
        sealed: bool,
    ) -> None:
        self.cutoff = cutoff
        self.cutoff_iso = cutoff_iso
        self.case = case
        self.sealed = sealed
        self._catalog = catalog
        self._allowed = allowed
        self._visible = catalog.newest(to_micros(cutoff), allowed)

    @property
    def capture_ids(self) -> list[int]:
        """The visible captures, in URL order."""
        ids: list[int] = self._catalog.ids[self._visible].tolist()
        return ids

    def narrowed(self, as_of: datetime) -> "View":
        """The view at an earlier instant. A later one changes nothing."""
        if to_micros(require_zone(as_of, "as_of")) >= to_micros(self.cutoff):
            return self
        return View(
            self._catalog, as_of, iso(as_of), self._allowed, case=self.case, sealed=self.sealed
        )

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        include_domains: Iterable[str] = (),
        exclude_domains: Iterable[str] = (),
        published_after: datetime | None = None,
        published_before: datetime | None = None,
    ) -> SearchResult:
        """The best pages for any of the query's words that hold all of its quoted phrases.

        Filters remove hits and leave scores alone. The date filters are inclusive and go by the
        page's own claimed date, or by its capture time where it claims none.
        """
        parsed = parse_query(query)
        wanted = self._wanted(
            parsed, include_domains, exclude_domains, published_after, published_before
        )
        ranked, weights = self._rank(parsed, wanted, limit)
        hits = []
        for page, score in self._scored_pages(ranked):
            offset, passage = best_passage(page.text, weights, parsed.phrases)
            url = page.doc_id
            hits.append(Hit(url, page.title, url, page.published_at, passage, score, offset))
        return SearchResult(self.cutoff_iso, hits)

    def best_pages(
        self, query: str, limit: int = 10, **filters: Any
    ) -> list[tuple[ReadResult, float]]:
        """What ``search`` finds with the same arguments, as whole pages with their scores."""
        parsed = parse_query(query)
        ranked, _ = self._rank(parsed, self._wanted(parsed, **filters), limit)
        return list(self._scored_pages(ranked))

    def read(self, url: str, offset: int = 0, max_chars: int | None = None) -> ReadResult:
        """A page's text from ``offset``: ``max_chars`` of it, or what fits in 16,384 bytes of JSON.

        Ordinary variants of the URL find it too. Raises NotAvailable in the same words whether
        the page is unknown, later or withheld.
        """
        if offset < 0 or (max_chars is not None and max_chars < 1):
            raise InputError("The offset must be at least 0, and the length at least 1.")
        (page,) = self._pages([self._resolve(well_formed(url))])
        end = offset + (max_chars or default_length(page, offset))
        next_offset = end if end < len(page.text) else None
        return replace(page, text=page.text[offset:end], next_offset=next_offset)

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self._catalog, self._visible)

    def _wanted(
        self,
        query: Query,
        include_domains: Iterable[str] = (),
        exclude_domains: Iterable[str] = (),
        published_after: datetime | None = None,
        published_before: datetime | None = None,
    ) -> Mask:
        wanted = self._visible
        for domains in (_listed(include_domains), query.sites):
            if domains:
                wanted = wanted & self._in_domains(domains)
        if excluded := (*_listed(exclude_domains), *query.excluded_sites):
            wanted = wanted & ~self._in_domains(excluded)
        if published_after is not None:
            after = to_micros(require_zone(published_after, "published_after"))
            wanted = wanted & (self._catalog.published_spans[1] >= after)
        if published_before is not None:
            before = to_micros(require_zone(published_before, "published_before"))
            wanted = wanted & (self._catalog.published_spans[0] <= before)
        return wanted

    def _rank(
        self, query: Query, wanted: Mask, limit: int
    ) -> tuple[list[tuple[int, float]], dict[int, float]]:
        if operator.index(limit) < 1:
            raise InputError("The limit must be at least 1.")
        database, text_ids = self._catalog.database, self._catalog.text_ids
        with database.decoding("the index"):
            text_scores, weights = self._ranker.score(query)
            scores = text_scores.take(text_ids, mode="clip")  # the catalog has checked the bounds
            scores *= wanted
            limit = min(limit, len(scores) + 1)
            passing = with_phrases(database, query.phrases, best_first(scores, limit), text_ids)
            best = islice(self._once_each(passing), limit)
            return [(at, float(f"{scores[at]:.6g}")) for at in best], weights

    def _once_each(self, positions: Iterator[int]) -> Iterator[int]:
        """Leave out a page that has come already, with the same text, at a variant of its URL."""
        first_with_text: dict[int, int] = {}
        seen = set()
        for position in positions:
            text_id = int(self._catalog.text_ids[position])
            first = first_with_text.setdefault(text_id, position)
            if first != position:  # few texts come twice, so only these cost a look-up
                seen.add((text_id, self._field("variant", first)))
                if (page := (text_id, self._field("variant", position))) in seen:
                    continue
                seen.add(page)
            yield position

    def _in_domains(self, domains: Iterable[str]) -> Mask:
        inside = np.zeros_like(self._visible)
        for domain in set(domains):
            inside[self._catalog.with_variants(*domain_range(well_formed(domain)))] = True
        return inside

    def _resolve(self, url: str) -> int:
        """The visible capture at exactly this URL, or else the newest at a variant of it."""
        key = variant_key(url)
        positions = self._catalog.with_variants(key, key + "\0")
        visible: list[int] = positions[self._visible[positions]].tolist()
        if not visible:
            raise NotAvailable(NOT_AVAILABLE)
        known_by = self._catalog.known_by
        return max(visible, key=lambda at: (self._field("url", at) == url, known_by[at], at))

    def _field(self, column: Literal["url", "variant"], position: int) -> str:
        sql = f"SELECT {column} FROM captures WHERE id = ?"
        return str(self._catalog.database.value(sql, (int(self._catalog.ids[position]),)))

    def _scored_pages(self, ranked: list[tuple[int, float]]) -> Iterator[tuple[ReadResult, float]]:
        for start in range(0, len(ranked), _PAGES_AT_ONCE):
            positions, scores = zip(*ranked[start : start + _PAGES_AT_ONCE], strict=True)
            yield from zip(self._pages(list(positions)), scores, strict=True)

    def _pages(self, positions: list[int]) -> Iterator[ReadResult]:
        database, ids = self._catalog.database, self._catalog.ids[positions].tolist()
        sql = f"""SELECT captures.id, url, title, published_at, body
            FROM captures JOIN texts ON texts.id = text_id
            WHERE captures.id IN ({",".join("?" * len(ids))})"""
        rows = {row[0]: row for row in database.rows(sql, ids)}
        for capture_id in ids:
            with database.decoding("a text"):
                _, url, title, published_at, body = rows[capture_id]
                page = ReadResult(url, title[:_TITLE_CHARS], url, published_at, unpack(body), None)
            yield page


def require_zone(instant: datetime, name: str) -> datetime:
    if not isinstance(instant, datetime) or instant.utcoffset() is None:
        raise InputError(
            f"{name} must be a datetime with a time zone, such as datetime(2026, 8, 3, tzinfo=UTC)."
        )
    return instant


def _listed(domains: Iterable[str]) -> tuple[str, ...]:
    return (domains,) if isinstance(domains, str) else tuple(domains)
