"""Text that a tool returned in base64, as file and repository APIs do. A model may read it."""

import base64
import re

PDF_IN_BASE64 = "JVBERi0"
_RUN = re.compile(r"[A-Za-z\d+/]{40,}+(?>(?:\r?\n|\\n)[A-Za-z\d+/]{4,}+)*+")
_LINE_BREAK = re.compile(r"\s|\\n")
_WORDS = re.compile(r"[A-Za-z]{2}[ ,][^\x00-\x08\ufffd]{20}")
_MOST_UNREADABLE = 0.02


def decoded(text: str) -> str:
    """The words in its runs of base64. Tokens, keys, pictures and paths hold none."""
    texts = (_decode(_LINE_BREAK.sub("", run)) for run in _RUN.findall(text))
    return "\n\n".join(
        one
        for one in texts
        if one.count("\ufffd") <= max(1, _MOST_UNREADABLE * len(one)) and _WORDS.search(one)
    )


def _decode(run: str) -> str:
    whole = run[:-1] if len(run) % 4 == 1 else run
    return base64.b64decode(f"{whole}==").decode(errors="replace")
