"""Cutting a page into reads."""

import json
from bisect import bisect_right
from dataclasses import replace

from snapshot.search.results import ReadResult

READ_BYTES = 16_384  # agent harnesses cut tool results that are much longer
_LAYOUT_BYTES = 128  # indentation, a final newline and the digits of next_offset
_MIN_CHARS = 200  # a read always makes progress, however long its URL


def default_length(page: ReadResult, offset: int) -> int:
    """How many characters from ``offset`` fit in READ_BYTES of JSON, even with ASCII escapes."""
    room = READ_BYTES - _LAYOUT_BYTES - len(json.dumps(replace(page, text="").to_json()))
    text = page.text[offset : offset + max(room, 0) + 1]
    too_long = bisect_right(range(len(text) + 1), room, key=lambda n: len(json.dumps(text[:n])))
    length = max(too_long - 1, _MIN_CHARS)
    if length >= len(text):
        return length
    # End after a line, or failing that a word, so that no table row or figure is cut in two.
    for gap in ("\n", " "):
        if (at := text.rfind(gap, length * 3 // 4, length)) >= 0:
            return at + 1
    return length
