"""Whether a text holds the quoted phrases of a query."""

from collections.abc import Sequence

from snapshot.search.terms import sequence_code, terms
from snapshot.store.database import Database
from snapshot.store.records import unpack


class PhraseFilter:
    """Checks a text's short sequence code first, so that few texts need tokenising again."""

    def __init__(self, database: Database, phrases: Sequence[Sequence[str]]) -> None:
        self._database = database
        # The postings have already settled phrases of one word.
        self._phrases = [phrase for phrase in phrases if len(phrase) > 1]
        self._codes = [sequence_code(phrase) for phrase in self._phrases]

    def passes(self, text_id: int) -> bool:
        if not self._phrases:
            return True
        sequence = self._database.value("SELECT sequence FROM texts WHERE id = ?", (text_id,))
        if not all(code in sequence for code in self._codes):
            return False
        with self._database.reading() as connection:
            sql = "SELECT title, body FROM texts WHERE id = ?"
            title, body = connection.execute(sql, (text_id,)).fetchone()
            text = unpack(body)
        stems = f" {' '.join(terms(title))} | {' '.join(terms(text))} "
        return all(f" {' '.join(phrase)} " in stems for phrase in self._phrases)
