"""Markup that scrapers and shells leave in plain text: HTML tables, colour codes, exponents."""

import re
from dataclasses import replace

from snapshot.captures import Capture
from snapshot.extract import Unreadable, extract

_COLOUR = re.compile(r"\x1b\[[\d;]{0,40}[mK]")
_EXPONENT = re.compile(r"(?<![\w.])\d\.\d{1,15}e\+[01]\d\b")  # as data frames print large numbers
_TABLE = re.compile(r"<table[\s>].*?(?:</table>|\Z)", re.IGNORECASE | re.DOTALL)


def as_read(capture: Capture) -> Capture:
    """A model reads through the markup, but the detectors need plain words, rows and columns."""
    text = _TABLE.sub(_rendered, _COLOUR.sub("", capture.text))
    if "e+" in text:
        text = _EXPONENT.sub(lambda number: f"{float(number[0]):.0f}", text)
    return capture if text == capture.text else replace(capture, text=text)


def _rendered(table: re.Match[str]) -> str:
    if "</tr>" not in table[0].lower():
        return table[0]
    try:
        page = extract(table[0], "text/html")
    except Unreadable:
        return table[0]
    return f"\n\n{page.text}\n\n{table[0]}"  # the markup stays, for its comments and scripts
