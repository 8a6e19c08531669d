"""Text and Markdown, which are served as they are."""

import re

from snapshot.captures import PageDate
from snapshot.extract.dates import is_date_field, published_at
from snapshot.extract.result import Extracted

_LONGEST_TITLE = 200
_FRONT_MATTER = re.compile(r"---\n(.{0,10000}?)\n---\n", re.S)
_HEADING = re.compile(r"^#{1,2} (.+)", re.M)


def extract_text(text: str) -> Extracted:
    """Plain text. Its first line is the title, if it is short enough to be one."""
    text = _unix_lines(text)
    first_line = text.lstrip().partition("\n")[0].strip()
    return Extracted(first_line if len(first_line) <= _LONGEST_TITLE else "", text)


def extract_markdown(text: str) -> Extracted:
    """Markdown. Front matter gives the title and dates, and is not served."""
    text = _unix_lines(text)
    fields: dict[str, str] = {}
    surroundings = ""
    if front := _FRONT_MATTER.match(text):
        pairs = (line.partition(":") for line in front[1].split("\n"))
        fields = {name.strip(): value.strip(" \"'") for name, _, value in pairs}
        surroundings, text = front[1], text[front.end() :].strip()
    dates = tuple(PageDate(*field) for field in fields.items() if is_date_field(*field))
    heading = _HEADING.search(text)
    title = fields.get("title") or (heading[1].strip(" #") if heading else extract_text(text).title)
    return Extracted(title, text, surroundings, published_at(dates), dates)


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").strip("\n").rstrip()
