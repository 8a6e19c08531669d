"""Whether a text holds the quoted phrases of a query."""

from collections.abc import Sequence

from snapshot.search.terms import TERM_BYTES, as_terms, sequence_code, terms
from snapshot.store.database import Database
from snapshot.store.records import unpack


class PhraseFilter:
    """Checks a text's short sequence code first, so that few texts need tokenising again."""

    def __init__(self, database: Database, phrases: Sequence[bytes]) -> None:
        self._database = database
        # The postings have already settled phrases of one word.
        self._phrases = [phrase for phrase in phrases if len(phrase) > TERM_BYTES]
        self._codes = [sequence_code(as_terms(phrase)) for phrase in self._phrases]

    def passes(self, text_id: int) -> bool:
        if not self._phrases:
            return True
        sequence = self._database.value("SELECT sequence FROM texts WHERE id = ?", (text_id,))
        if not all(code in sequence for code in self._codes):
            return False
        sql = "SELECT title, body FROM texts WHERE id = ?"
        ((title, body),) = self._database.rows(sql, (text_id,))
        with self._database.explained():
            in_title, in_text = terms(title).tobytes(), terms(unpack(body)).tobytes()
        return all(phrase in in_text or phrase in in_title for phrase in self._phrases)
