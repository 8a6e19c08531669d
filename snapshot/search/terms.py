"""Text to index terms. The index stores these, so a change here needs a migration."""

import hashlib
import re
import threading
import unicodedata
from functools import lru_cache
from typing import AnyStr

import numpy as np
import Stemmer
from numpy.typing import NDArray

TERM_BITS = 40
TERM_BYTES = 8
MAX_TOKEN_CHARS = 64
_CACHED_WORDS = 300_000
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and Han: each character is a token
_TOKEN = re.compile(rf"\d++(?>,\d{{3}}(?!\d)|\.\d++)++|[{_UNSPACED}]|[^\W_{_UNSPACED}]++(?:'s\b)?")
# NFKD would spell the first two out as letters and glue them to the name before them.
_SIGNS = {"™": " ", "℠": " ", "’": "'"}
_PIECE = re.compile(rb".{1,100000}\S*", re.S)  # a list of a huge page's words would fill memory
_TEXT_PIECE = re.compile(_PIECE.pattern.decode(), re.S)
_SPACE = re.compile(r"\s")
# UTF-8 without the capitals and signs that no token depends on, which leaves fewer distinct words.
_PLAIN = re.sub(rb"[^\w.,'\x80-\xff]", b" ", bytes(range(256))).lower()
_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()

Terms = NDArray[np.uint64]
"""A term is a 40-bit hash of a stem, which lets numpy count and sort them."""


def stems(text: str) -> list[str]:
    """The stems of a text, in order, without case or accents. A figure is one stem.

    >>> stems("Nestlé’s Q2 revenues rose to $1,204.5 million.")
    ['nestl', 'q2', 'revenu', 'rose', 'to', '1204.5', 'million']
    """
    tokens = [
        token.removesuffix("'s").replace(",", "")[:MAX_TOKEN_CHARS]
        for token in _TOKEN.findall(_fold(text))
    ]
    with _stemmer_lock:
        return list(_stemmer.stemWords(tokens))


class _WordCache(dict[AnyStr, bytes]):
    """Most words of a page have been seen before, so splitting on spaces is most of the work."""

    def __missing__(self, word: AnyStr) -> bytes:
        text = word if isinstance(word, str) else word.decode(errors="surrogatepass")
        if _SPACE.search(text):  # bytes split on ASCII spaces only, so this may be a whole page
            pieces = (piece[0].split() for piece in _TEXT_PIECE.finditer(text))
            packed = b"".join(b"".join(map(packed_terms, words)) for words in pieces)
        else:
            packed = b"".join(map(_packed_term, stems(text)))
        if len(text) <= MAX_TOKEN_CHARS:
            if len(self) >= _CACHED_WORDS:
                self.clear()
            self[word] = packed
        return packed


packed_terms = _WordCache[str]().__getitem__
"""The terms of one run of characters without spaces, as the bytes of an array."""

_packed_plain_terms = _WordCache[bytes]().__getitem__


def terms(text: str) -> Terms:
    """The terms of a text, in order."""
    plain = text.encode(errors="surrogatepass").translate(_PLAIN)
    packed = (b"".join(map(_packed_plain_terms, piece.split())) for piece in _PIECE.findall(plain))
    return as_terms(b"".join(packed))


def as_terms(packed: bytes) -> Terms:
    return np.frombuffer(packed, "<u8")


def sequence_code(sequence: Terms) -> bytes:
    """Two bytes a term. A page can hold a phrase only if its code holds the phrase's code."""
    return sequence.astype("<u2").tobytes()


@lru_cache(maxsize=2**15)  # text without spaces gets no help from the word cache
def _packed_term(stem: str) -> bytes:
    digest = hashlib.blake2b(stem.encode(), digest_size=TERM_BITS // 8).digest()
    return digest.ljust(TERM_BYTES, b"\0")


def _fold(text: str) -> str:
    # A character at a time, since normalising a long run of accents takes quadratic time.
    return text.lower() if text.isascii() else "".join(map(_fold_character, text))


@lru_cache(maxsize=2**15)
def _fold_character(character: str) -> str:
    letters = unicodedata.normalize("NFKD", _SIGNS.get(character, character)).casefold()
    return "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))
