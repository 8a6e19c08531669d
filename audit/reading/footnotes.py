"""What a mark beside a figure stands for. An asterisk may mean "estimate", or "adjusted"."""

import re

from audit.reading.text import Part

# Daggers are folded to "^".
MARK = re.compile(r"(?<=[\w%)]) ?(\*|\^|\([a-z1-9]\))(?![*\w])")
_REACH = 1200
_NOTE = r"[ :=.)]{0,3}([a-z][^\n;]{3,100}?)(?:\. |[;\n]|\Z)"
_NAMES_FORECAST = re.compile(
    r"estimat|consensus|forecast|project|guid(?:ance|ed)|guess|whisper|expected|planned|not yet"
    r"|pending|sell-side|analyst|broker|(?:our|my|research) model|factset|lseg|refinitiv"
)
# A note that qualifies the figure, or sets it against another.
_IS_REMARK = re.compile(r"^(?:[ei][nx]clud|adjusted (?:for|to))|\b(?:above|below|beat|miss)|\$ ?\d")


def marks_estimate(part: Part, mark: str, at: int) -> bool | None:
    """Whether the note to a mark calls its figure a forecast. None if no note follows."""
    opening = re.escape(mark)
    if mark[0] == "(" and mark[1].isdigit():
        opening = rf"(?:{opening}|(?<=\n){mark[1]}[.)] )"
    note = re.compile(rf"(?:\n|[.;:] ){opening}{_NOTE}").search(part.lower, at, at + _REACH)
    if note is None:
        return None
    return bool(_NAMES_FORECAST.search(note[1])) and not _IS_REMARK.search(note[1])
