"""What a query asks for. Any text is a valid query."""

import re
from dataclasses import dataclass

from snapshot.captures import well_formed
from snapshot.errors import LimitError
from snapshot.limits import MAX_QUERY_CHARS
from snapshot.search.terms import terms

_QUOTE = re.compile('["“”„]')
_SITE = re.compile(r"(?<!\S)(-?)site:(\S*\w\S*)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Query:
    terms: tuple[int, ...]  # distinct and sorted, so that scores are always summed in one order
    phrases: tuple[bytes, ...]  # the bytes of each one's array of terms
    sites: tuple[str, ...]
    excluded_sites: tuple[str, ...]


def parse_query(text: str) -> Query:
    """Split a query into terms, quoted phrases and ``site:`` filters. An odd quote is ignored.

    >>> query = parse_query('acme "raised guidance" site:sec.gov')
    >>> len(query.terms), len(query.phrases), query.sites
    (3, 1, ('sec.gov',))
    """
    if len(text) > MAX_QUERY_CHARS:
        raise LimitError(f"The query is longer than {MAX_QUERY_CHARS} characters. Shorten it.")
    text = well_formed(text)
    sites = _SITE.findall(text)
    parts = [terms(part) for part in _QUOTE.split(_SITE.sub(" ", text))]
    return Query(
        terms=tuple(sorted({term for part in parts for term in part.tolist()})),
        phrases=tuple(sorted({part.tobytes() for part in parts[1:-1:2] if len(part)})),
        sites=tuple(site for minus, site in sites if not minus),
        excluded_sites=tuple(site for minus, site in sites if minus),
    )
