"""The stretch of a page that best answers a query."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from snapshot.search.query import parse_query
from snapshot.search.terms import TERM_BITS, TERM_BYTES, Terms, as_terms, packed_terms

SNIPPET_CHARS = 500
_SCANNED_CHARS = 2_000_000  # more than a 10-K holds; a larger page must not stall a server
_CHARS_PER_TERM = 12  # twice the usual, which leaves room for context on both sides
_SPACE_TERM = 1 << TERM_BITS  # no term is this large, so it can mark the gaps between words
_SPACE = _SPACE_TERM.to_bytes(TERM_BYTES, "little")


def snippet(text: str, query: str, max_chars: int = SNIPPET_CHARS) -> str:
    """The best passage of any text for a query, all of whose words weigh the same."""
    parsed = parse_query(query)
    return best_passage(text, dict.fromkeys(parsed.terms, 1.0), parsed.phrases, max_chars)[1]


def best_passage(
    text: str, weights: Mapping[int, float], phrases: Sequence[bytes], size: int = SNIPPET_CHARS
) -> tuple[int, str]:
    """Where the passage starts, and the passage: an exact slice of the text.

    It is centred on the first window that holds the most weight of distinct query terms. A window
    with a whole quoted phrase beats any without.
    """
    if len(text) <= size:
        return 0, text
    text = text[:_SCANNED_CHARS]
    words = text.split()
    marked = as_terms(_SPACE.join(map(packed_terms, words)))
    (term_places,) = (marked != _SPACE_TERM).nonzero()
    window = _best_window(marked[term_places], weights, phrases, size // _CHARS_PER_TERM + 1)
    if window is None:
        return _around(text, 0, 0, size)
    first, last = (int(term_places[term]) - term for term in window)  # the spaces before each
    rest = text.split(None, first)[-1].lstrip()
    start = len(text) - len(rest)
    end = len(text) - len(rest.split(None, last - first)[-1]) + len(words[last])
    if len(words[first]) > size // 2:
        # Text without spaces: go by how far into its "word" the term stands.
        word_of_term = term_places - np.arange(len(term_places))
        low, high = word_of_term.searchsorted([first, first + 1]).tolist()
        start += len(words[first]) * (window[0] - low) // (high - low)
    return _around(text, start, end if end - start <= size else start + size // 2, size)


def _best_window(
    sequence: Terms, weights: Mapping[int, float], phrases: Sequence[bytes], width: int
) -> tuple[int, int] | None:
    """The places, counted in terms, of the window's first and last match."""
    wanted = np.array(sorted(weights), np.uint64)
    if not len(wanted):
        return None
    kinds = wanted[:-1].searchsorted(sequence)
    (places,) = (wanted[kinds] == sequence).nonzero()
    if not len(places):
        return None
    # Whole numbers, so that sums are exact and equal windows tie.
    points = np.array([round(weights[term] * 1000) + 1 for term in wanted.tolist()])
    totals = _window_points(places, kinds[places], points, width)
    for phrase in phrases:
        starts = np.append(_phrase_starts(sequence, phrase, width), len(sequence) + width)
        ends = starts[starts.searchsorted(places)] + min(len(phrase) // TERM_BYTES, width)
        totals += points.sum() * (ends <= places + width)
    first = int(places[totals.argmax()])
    return first, int(places[places.searchsorted(first + width) - 1])


def _window_points(
    places: NDArray[np.intp], kinds: NDArray[np.intp], points: NDArray[np.intp], width: int
) -> NDArray[np.float64]:
    """For a window starting at each match, the points of the distinct terms inside it."""
    # A match counts for the windows that reach it and start after the last match of its kind.
    first_window = places.searchsorted(places - width, side="right")
    by_kind = kinds.argsort(kind="stable")
    repeats = kinds[by_kind[1:]] == kinds[by_kind[:-1]]
    later, earlier = by_kind[1:][repeats], by_kind[:-1][repeats]
    first_window[later] = np.maximum(first_window[later], earlier + 1)
    gained = points[kinds]
    steps = np.bincount(first_window, gained, len(places)).astype(np.float64)
    steps[1:] -= gained[:-1]
    return steps.cumsum()


def _phrase_starts(sequence: Terms, phrase: bytes, width: int) -> NDArray[np.intp]:
    wanted = as_terms(phrase)[:width]
    starts = np.flatnonzero(sequence[: max(0, len(sequence) - len(wanted) + 1)] == wanted[0])
    for step, term in enumerate(wanted[1:], 1):
        starts = starts[sequence[starts + step] == term]
    return starts


def _around(text: str, start: int, end: int, size: int) -> tuple[int, str]:
    """Pad the span evenly to the size, without cutting a word at either edge."""
    left = max(0, min(start - (size - (end - start)) // 2, len(text) - size))
    right = min(len(text), left + size)
    if left > 0:
        left = next((at for at in range(left, start + 1) if text[at - 1].isspace()), left)
    if right < len(text):
        backwards = range(right, max(end, left + size // 2) - 1, -1)
        right = next((at for at in backwards if text[at].isspace()), right)
    piece = text[left:right]
    return left + len(piece) - len(piece.lstrip()), piece.strip()
