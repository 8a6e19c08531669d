"""BM25 in which the number of texts, each term's rarity and the mean length are as of the view.

Scores are bit for bit the same in any file with the same visible texts: counts are integers, each
text's score uses only elementwise IEEE operations, and terms are added in sorted order.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from snapshot.search.query import Query
from snapshot.search.terms import as_terms
from snapshot.store.catalog import Catalog, Mask
from snapshot.store.index import Postings

K1 = 1.5
B = 0.75

Scores = NDArray[np.float32]


class Ranker:
    """Scores the texts of the visible captures. A text at several URLs counts once."""

    def __init__(self, catalog: Catalog, visible: Mask) -> None:
        self._index = catalog.index
        lengths = catalog.text_lengths
        self._is_visible = np.zeros(len(lengths), np.bool_)
        self._is_visible[catalog.text_ids[visible]] = True
        self._count = int(np.count_nonzero(self._is_visible))
        total_length = int(lengths[self._is_visible].sum(dtype=np.int64))
        mean_length = total_length / self._count if total_length else 1.0
        self._damping = (K1 * (1 - B + B * (lengths / mean_length))).astype(np.float32)

    def score(self, query: Query) -> tuple[Scores, dict[int, float]]:
        """A score for each text, and the weight of each query term that a visible text holds.

        A text that lacks a word of a quoted phrase scores 0. Scores of hidden texts mean nothing.
        """
        scores = np.zeros(len(self._damping), np.float32)
        weights = {}
        required = set(as_terms(b"".join(query.phrases)).tolist())
        eligible = np.ones(len(scores), np.bool_) if required else None
        for term in query.terms:
            postings = self._index.postings(term, len(scores))
            if holders := self._visible_holders(postings):
                weights[term] = math.log(1 + (self._count - holders + 0.5) / (holders + 0.5))
                self._add(scores, postings, np.float32(weights[term]))
            if eligible is not None and term in required:
                eligible &= _holding(postings, len(scores))
        return (scores if eligible is None else scores * eligible), weights

    def _visible_holders(self, postings: Postings) -> int:
        texts, counts = postings
        if texts is None:
            return int(np.count_nonzero(self._is_visible & (counts != 0)))
        return int(np.count_nonzero(self._is_visible.take(texts)))

    def _add(self, scores: Scores, postings: Postings, weight: np.float32) -> None:
        texts, counts = postings
        gain = counts.astype(np.float32)
        gain /= gain + (self._damping if texts is None else self._damping.take(texts))
        gain *= weight
        if texts is None:
            scores += gain
        else:
            np.add.at(scores, texts, gain)


def best_first(scores: Scores, expected: int) -> Iterator[int]:
    """Indexes of the positive scores, highest first and lowest index first among equals.

    Sorts little more than the ``expected`` best unless the caller asks for more.
    """
    # The expected-th best of a sample is a floor that at least as many scores reach.
    sample = np.sort(scores[:: max(1, math.isqrt(len(scores) // expected))])
    floor = sample[-expected] if len(sample) >= expected else 0
    yield from _in_order(scores, scores > floor)
    if floor > 0:
        yield from _in_order(scores, (scores > 0) & (scores <= floor))


def _in_order(scores: Scores, chosen: NDArray[np.bool_]) -> Iterator[int]:
    indexes = np.flatnonzero(chosen)
    return map(int, indexes[np.argsort(-scores[indexes], kind="stable")])


def _holding(postings: Postings, text_count: int) -> NDArray[np.bool_]:
    holds = np.zeros(text_count, np.bool_)
    holds[slice(None) if postings.texts is None else postings.texts] = postings.counts != 0
    return holds
