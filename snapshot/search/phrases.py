"""Which texts hold the quoted phrases of a query."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from snapshot.search.terms import TERM_BYTES, as_terms, sequence_code, terms
from snapshot.store.database import Database
from snapshot.store.records import unpack

_BATCH = 200
_MOST_CODES = 8  # more would not narrow the candidates further


def with_phrases(
    database: Database,
    phrases: Sequence[bytes],
    positions: Iterator[int],
    text_ids: NDArray[np.intp],
) -> Iterator[int]:
    """The positions, in their order, whose text holds every phrase in its title or its article.

    SQLite first looks through each text's short sequence code, so few texts are tokenised again.
    """
    # The postings have already settled phrases of one word.
    phrases = [phrase for phrase in phrases if len(phrase) > TERM_BYTES]
    if not phrases:
        yield from positions
        return
    codes = [sequence_code(as_terms(phrase)) for phrase in phrases[:_MOST_CODES]]
    holds_all = cache(partial(_holds_all, database, phrases))
    while batch := list(islice(positions, _BATCH)):
        candidates = text_ids[batch].tolist()
        sql = f"SELECT id FROM texts WHERE id IN ({','.join('?' * len(candidates))})"
        rows = database.rows(sql + " AND instr(sequence, ?)" * len(codes), candidates + codes)
        likely = {text_id for (text_id,) in rows}
        for position, text_id in zip(batch, candidates, strict=True):
            if text_id in likely and holds_all(text_id):
                yield position


def _holds_all(database: Database, phrases: Sequence[bytes], text_id: int) -> bool:
    ((title, body),) = database.rows("SELECT title, body FROM texts WHERE id = ?", (text_id,))
    in_title, in_text = terms(title).tobytes(), terms(unpack(body)).tobytes()
    return all(phrase in in_text or phrase in in_title for phrase in phrases)
