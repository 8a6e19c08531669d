"""HTML tables left in a page's plain text, as scrapers and `curl` leave them."""

import re
from dataclasses import replace

from snapshot.captures import Capture
from snapshot.extract import Unreadable, extract

_TABLE = re.compile(r"<table[\s>].*?(?:</table>|\Z)", re.IGNORECASE | re.DOTALL)


def with_tables_rendered(capture: Capture) -> Capture:
    """A model reads such a table at a glance, but the detectors need its rows and columns."""
    text, tables = _TABLE.subn(_rendered, capture.text)
    return replace(capture, text=text) if tables else capture


def _rendered(table: re.Match[str]) -> str:
    if "</tr>" not in table[0].lower():
        return table[0]
    try:
        page = extract(table[0], "text/html")
    except Unreadable:
        return table[0]
    return f"\n\n{page.text}\n\n{table[0]}"  # the markup stays, for its comments and scripts
