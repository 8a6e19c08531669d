"""What a mark beside a figure stands for. An asterisk may mean "estimate", or "adjusted"."""

import re

from audit.reading.sentence import Sentence
from audit.reading.text import Part
from audit.reading.vocabulary import FORECASTS, cues

# Daggers are folded to "^".
MARK = re.compile(r"(?<=[\w%)]) ?(\*|\^|\([a-z1-9]\))(?![*\w])")
_REACH = 1200
_NOTE = r"[ :=.)]{0,3}([a-z][^\n;]{3,100}?)(?:\. |[;\n]|\Z)"
_NO_FORECAST = cues("adjusted", "gaap", "reported")


def marks_estimate(part: Part, mark: str, at: int) -> bool | None:
    """Whether the note to a mark calls its figure a forecast. None if no note follows."""
    opening = re.escape(mark)
    if mark[0] == "(" and mark[1].isdigit():
        opening = rf"(?:{opening}|(?<=\n){mark[1]}[.)] )"
    note = re.compile(rf"(?:\n|[.;:] ){opening}{_NOTE}").search(part.lower, at, at + _REACH)
    if note is None:
        return None
    signs = Sentence(part, 0, *note.span(1)).find(FORECASTS | _NO_FORECAST)
    return bool(signs) and not signs[0].cues.isdisjoint(FORECASTS)
