"""Figures in JSON, YAML and XML: objects, series such as ``"2026-06": 0.17``, parallel lists."""

import re
from collections.abc import Iterator

from audit.reading.cells import LISTED_PERIOD, with_years
from audit.reading.table import CAPTION, LONGEST_ROW, Table
from audit.reading.text import Part

_LABELS = 80  # characters
_OBJECT = re.compile(r"\{[^{}]{10,1200}+\}")
# An object with others as its values, since the period often stands a level above the figures.
_FLAT = r"[^{}]{1,400}+"
_VALUE = rf"(?<![\[,] )(?<![\[,])\{{{_FLAT}\}}"  # unlike an item of a list
_NESTED = re.compile(rf"\{{(?>{_FLAT}{_VALUE}){{1,12}}+[^{{}}]{{0,400}}+\}}")
_KEY_LINE = r"[a-z]\w{1,40}: [^\n]{1,60}+(?:\n|\Z)"
_YAML = re.compile(rf"^ {{0,12}}(?:- )?{_KEY_LINE}(?> {{0,12}}{_KEY_LINE}){{2,30}}+", re.MULTILINE)
_PROGRAMS_KEY = re.compile(r"[a-z][A-Z_]\w+: ")  # "reportedEPS: ", unlike a person's list
_XML = re.compile(r"(?><\w{1,40}>[^<>]{0,60}+</\w{1,40}>\s{0,20}+){3,30}+")
_SERIES = re.compile(
    r"""(?>(?:20\d\d[-/ ]?q?[\d-]{1,5}|q[1-4][ '-]{1,2}(?:fy)?\d{2,4})["']?"""
    r""": ?"?[-$(]{0,2}\d[\d.]{0,16}[mb)]?"?[,;]?\s?["']?)++"""
)
_MAY_HOLD_SERIES = re.compile(r""": ?"?[-$(]{0,2}\d{1,9}\.\d""")
_LIST = re.compile(
    r"""(?:["'](?:name|label)["']: ?["'][^"']{1,40}["'], ?)?["']\w{1,40}["']: ?"""
    r"""\[([^\[\]{}]{5,1200}+)\]"""
)


def find_records(part: Part) -> Iterator[Table]:
    text = part.lower
    if '":' in text or "':" in text:
        for found in (*_NESTED.finditer(text), *_OBJECT.finditer(text)):
            yield _record(text, found, after="}")
        yield from _parallel_lists(part)
    for found in _XML.finditer(text) if "</" in text else ():
        yield _record(text, found, after="</")
    if _MAY_HOLD_SERIES.search(text):
        for found in _YAML.finditer(part.folded):
            if _PROGRAMS_KEY.search(found[0]):
                yield _record(text, found, after=": ")
        for found in _SERIES.finditer(text):
            label = text[max(0, found.start() - 60) : found.start()].rstrip().rpartition("\n")[2]
            end = found.start() + min(len(found[0].rstrip()), LONGEST_ROW)
            if found[0].count(":") > 1 or text[end : end + 1] in ("", "\n", "}"):
                yield Table(found.start(), label, [], [(found.start(), end)], ":")


def _record(text: str, found: re.Match[str], after: str) -> Table:
    """Its caption is its key: what stands between the last record's end and itself."""
    key = text[max(0, found.start() - 40) : found.start()].rpartition(after)[2]
    return Table(found.start(), key, [], [found.span()], ":")


def _parallel_lists(part: Part) -> Iterator[Table]:
    """With the labels that follow the lists, such as "type": "estimate", as their caption too."""
    for table in _lists_under_quarters(part):
        if table.lines:
            end = table.lines[-1][1]
            labels = part.folded[end : end + _LABELS].partition("}")[0].partition("{")[0]
            yield table._replace(caption=f"{table.caption} {labels}")


def _lists_under_quarters(part: Part) -> Iterator[Table]:
    """A list of quarters heads the lists of numbers, of the same length, that follow it."""
    table = None
    for found in _LIST.finditer(part.lower):
        items = [item.strip(" \n\"'") for item in found[1].split(",")]
        if len(items) > 1 and all(map(LISTED_PERIOD.fullmatch, items)):
            if table:
                yield table
            caption = part.folded[max(0, found.start() - CAPTION) : found.start()]
            table = Table(found.start(), caption, with_years(["", *items]), [], "[")
        elif table and len(items) + 1 == len(table.header) and re.search(r"\d", found[1]):
            table.lines.append(found.span())
    if table:
        yield table
