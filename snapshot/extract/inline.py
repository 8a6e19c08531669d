"""Join the text of neighbouring inline elements as a reader sees it."""

import re

SEAM = "\0"  # where one text node ends and the next begins; the parser leaves no NUL in text

# Tags split words and numbers at random, so a seam closes up, unless what meets there can only
# be two things that a style sheet keeps apart: "EPS|0.47", "0.47|0.44", "rose|Acme", "12|Next".
_OPEN_SEAM = re.compile(
    r"\0(?:(?<=[a-z]{2}\0)(?=[A-Z\d$€£])|(?<=[A-Z]{3}\0)(?=[\d$€£+-]\d|\d\.|[A-Z][a-z])"
    r"|(?<=[\d%]\0)(?=[A-Z][A-Za-z]{2}|[$€£+])|(?<=%\0)(?=[\d-])"
    r"|(?:(?<=\.\d\0)|(?<=\.\d\d\0))(?=-?\d{1,9}\.\d))"
)
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_FOOTNOTE_MARK = re.compile(r"\d{1,2}(?:, ?\d{1,2}){0,4}")


def join_inline(parts: list[str]) -> str:
    """
    >>> join_inline(["EPS", "$0.", "4", "7", " was\\n up"])
    'EPS $0.47 was up'
    """
    text = parts[0] if len(parts) == 1 else _OPEN_SEAM.sub(" ", SEAM.join(parts)).replace(SEAM, "")
    if text.isprintable() and "  " not in text:  # no line breaks, odd spaces or invisible marks
        return text.strip()
    return " ".join(_INVISIBLE.sub("", text).split())


def superscript(text: str) -> str:
    """Bracket a footnote mark, or 2.71 with note 1 would read as 2.711."""
    return f" ({text.strip()})" if _FOOTNOTE_MARK.fullmatch(text.strip()) else text
