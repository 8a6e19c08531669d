"""Text reduced to plain ASCII, one character for one, so that offsets still point into it."""

import unicodedata

_TYPOGRAPHY = {
    **dict.fromkeys("‘’ʼ", "'"),
    **dict.fromkeys("“”„", '"'),
    **dict.fromkeys("‐‑‒–—−", "-"),
    **dict.fromkeys("\u2002\u2003\u2007\u2009\u200a\u202f", " "),
    **dict.fromkeys("\u2028\u2029", "\n"),
    "€": "$",
    "•": "·",
}
_LATIN = {"ß": "s", "ø": "o", "Ø": "O", "æ": "a", "Æ": "A", "£": "$", "¥": "$", "¢": "c", "·": "~"}


def _plain(character: str) -> str:
    base = _LATIN.get(character) or unicodedata.normalize("NFKD", character)[0]
    return base if base.isascii() else " "


_TO_ASCII = "".join(" " if code == 13 else _plain(chr(code)) for code in range(256)).encode()
_TO_WORDS = bytes(code if chr(code).isalnum() and code < 128 else 32 for code in range(256))


def fold(text: str) -> str:
    """Drop accents and typography. Other scripts become "^", currency signs "$", bullets "~".

    >>> fold("Estée’s −€4")
    "Estee's -$4"
    """
    if text.isascii():
        return text.replace("\r", " ")
    for fancy, plain in _TYPOGRAPHY.items():
        if fancy in text:
            text = text.replace(fancy, plain)
    # The encoder writes "?" for what it lacks, so real question marks step aside meanwhile.
    latin = text.replace("?", "\0").encode("latin-1", "replace")
    return latin.replace(b"?", b"^").replace(b"\0", b"?").translate(_TO_ASCII).decode()


def only_words(folded: str) -> str:
    """Blank out everything but letters and digits.

    >>> only_words("Lowe's (LOW)")
    'Lowe s  LOW '
    """
    return folded.encode().translate(_TO_WORDS).decode()
