"""Small corpora for tests."""

import sqlite3
from contextlib import closing

from snapshot.corpus import Corpus
from snapshot.store.seal import write_sealed
from snapshot.store.writer import CorpusWriter
from tests.builders import make_capture


def build(path, captures, cases=(), commit_every=None):
    """Write the captures to the corpus at ``path``, and return the path."""
    with CorpusWriter(path) as writer:
        writer.remember_cases(cases)
        for number, capture in enumerate(captures, 1):
            writer.add(capture)
            if commit_every and number % commit_every == 0:
                writer.commit()
    return path


def seal(path, out, cases, withhold=lambda capture: False):
    """Seal the corpus at ``path`` for the cases, and return ``out``."""
    with Corpus.open(path) as corpus:
        kept = [capture_id for capture_id, capture in corpus.captures() if not withhold(capture)]
        write_sealed(corpus, out, dict.fromkeys(cases, kept))
    return out


def numbered(count, start=0, padding=""):
    return [
        make_capture(f"https://news.example/{n}", f"acme story{n} group{n % 7} {padding}")
        for n in range(start, start + count)
    ]


def sql(path, statement):
    """Go behind the library's back."""
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()
