"""Text to index terms. The index stores these, so a change here needs a migration."""

import re
import threading
import unicodedata
import zlib
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

import Stemmer

MAX_TERM_CHARS = 64
_CACHED_WORDS = 200_000
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and Han: each character is a term
_TOKEN = re.compile(
    rf"\d++(?:,\d{{3}}(?!\d)|\.\d++)++|[{_UNSPACED}]|[^\W_{_UNSPACED}]++(?:'s\b)?",
)
_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


class _WordCache(dict[str, tuple[str, ...]]):
    """Most words of a page have been seen before, so splitting on spaces is most of the work."""

    def __missing__(self, word: str) -> tuple[str, ...]:
        tokens = [
            token.removesuffix("'s").replace(",", "")[:MAX_TERM_CHARS]
            for token in _TOKEN.findall(_fold(word))
        ]
        with _stemmer_lock:
            found = tuple(_stemmer.stemWords(tokens))
        if len(word) <= MAX_TERM_CHARS:
            if len(self) >= _CACHED_WORDS:
                self.clear()
            self[word] = found
        return found


word_terms = _WordCache().__getitem__


def terms(text: str) -> list[str]:
    """The stems of a text, in order, without case or accents. A figure is one term.

    >>> terms("Nestlé’s Q2 revenues rose to $1,204.5 million.")
    ['nestl', 'q2', 'revenu', 'rose', 'to', '1204.5', 'million']
    """
    return list(chain.from_iterable(map(word_terms, text.split())))


def sequence_code(stems: Iterable[str]) -> bytes:
    """Two bytes a term. A page can hold a phrase only if its code holds the phrase's code."""
    return b"".join(map(_term_code, stems))


@lru_cache(maxsize=_CACHED_WORDS)
def _term_code(term: str) -> bytes:
    return (zlib.crc32(term.encode()) & 0xFFFF).to_bytes(2, "little")


def _fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    # NFKD would spell these out as letters and glue them to the name before them.
    plain = word.replace("™", " ").replace("℠", " ").replace("’", "'")
    letters = unicodedata.normalize("NFKD", plain).casefold()
    return "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))
