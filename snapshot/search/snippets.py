"""The stretch of a page that best answers a query."""

from collections.abc import Mapping, Sequence
from itertools import compress, count

from snapshot.search.query import parse_query
from snapshot.search.terms import word_terms

SNIPPET_CHARS = 500
_CHARS_PER_WORD = 12  # twice the usual, which leaves room for context on both sides


def snippet(text: str, query: str, max_chars: int = SNIPPET_CHARS) -> str:
    """The best passage of any text for a query, all of whose words weigh the same."""
    parsed = parse_query(query)
    return best_passage(text, dict.fromkeys(parsed.terms, 1.0), parsed.phrases, max_chars)[1]


def best_passage(
    text: str,
    weights: Mapping[str, float],
    phrases: Sequence[Sequence[str]],
    size: int = SNIPPET_CHARS,
) -> tuple[int, str]:
    """Where the snippet starts, and the snippet: an exact slice of the text.

    It is centred on the first window of words that holds the most weight of distinct query terms.
    A window with a whole quoted phrase beats any without.
    """
    if len(text) <= size:
        return 0, text
    stems = list(map(word_terms, text.split()))
    matching = {word for word in set(stems) if not weights.keys().isdisjoint(word)}
    places = list(compress(count(), map(matching.__contains__, stems)))
    if not places:
        return _around(text, 0, 0, size)
    matches = [(place, term) for place in places for term in stems[place] if term in weights]
    width = size // _CHARS_PER_WORD + 1
    first, last = _best_window(matches, weights, _phrase_starts(stems, matches, phrases), width)
    from_first = text.split(None, first)[-1].lstrip()
    start = len(text) - len(from_first)
    words = from_first.split(None, last - first + 1)
    after = len(words[-1]) if len(words) > last - first + 1 else 0
    end = len(text) - after
    if end - start > size:
        # Text without spaces: the match may be anywhere in one long "word".
        lowered = text[start:end].lower()
        start += max(0, lowered.find(next(term for place, term in matches if place == first)))
        end = start + size // 2
    return _around(text, start, end, size)


def _phrase_starts(
    stems: list[tuple[str, ...]], matches: list[tuple[int, str]], phrases: Sequence[Sequence[str]]
) -> set[int]:
    starts = set()
    for phrase in phrases:
        wanted = f" {' '.join(phrase)} "
        for place in {place for place, term in matches if term == phrase[0]}:
            following = stems[place : place + len(phrase) + 2]
            if wanted in f" {' '.join(term for word in following for term in word)} ":
                starts.add(place)
    return starts


def _best_window(
    matches: list[tuple[int, str]],
    weights: Mapping[str, float],
    phrase_starts: set[int],
    width: int,
) -> tuple[int, int]:
    """The places of the first and last matching word."""
    # Whole numbers, so that adding and removing a term is exact and equal windows tie.
    points = {term: round(weight * 1000) + 1 for term, weight in weights.items()}
    inside = dict.fromkeys(weights, 0)
    best, best_span = (False, -1), (0, 0)
    total = end = 0
    for place, term in matches:
        while end < len(matches) and matches[end][0] < place + width:
            entering = matches[end][1]
            total += 0 if inside[entering] else points[entering]
            inside[entering] += 1
            end += 1
        if (rank := (place in phrase_starts, total)) > best:
            best, best_span = rank, (place, matches[end - 1][0])
        inside[term] -= 1
        total -= 0 if inside[term] else points[term]
    return best_span


def _around(text: str, start: int, end: int, size: int) -> tuple[int, str]:
    """Pad the span evenly to the snippet's size, without cutting a word at either edge."""
    left = max(0, min(start - (size - (end - start)) // 2, len(text) - size))
    right = min(len(text), left + size)
    if left > 0:
        left = next((at for at in range(left, start + 1) if text[at - 1].isspace()), left)
    if right < len(text):
        right = next(
            (at for at in range(right, max(end, left + 1), -1) if text[at].isspace()), right
        )
    piece = text[left:right]
    return left + len(piece) - len(piece.lstrip()), piece.strip()
