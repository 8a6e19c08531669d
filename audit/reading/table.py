"""A table as it stands on a page, and the cells of its rows."""

import re
from typing import NamedTuple

from audit.reading.cells import PAIR, split_cells
from audit.reading.text import Part

LONGEST_ROW = 1200
CAPTION = 240  # characters before a table that may say what it holds
_LONGEST_VALUE = 48  # longer ones are read as prose
_LABEL_AND_FIGURE = re.compile(r"(\D{2,80}) ([-$(]{0,2}\d+[.,][\d.,]+\)?)")
# A value given twice, for programs and for people: {"raw": 0.47, "fmt": "0.47"}
_WRAPPED = re.compile(
    r"""\{ ?["']raw["']: ?([^,{}]{1,24})(?:, ?["']fmt["']: ?(["']20\d\d-[^,{}]{1,24}))?[^{}]*\}"""
)
_INNER = re.compile(r"""["']([^"']{1,40})["']: ?\{([^{}]*)\}""")
_GROUPS_FIGURES = re.compile(
    r"(?i)eps|earnings|revenues?|sales|net.?income|actuals?|reported|estimates?|consensus"
)
_YEAR = re.compile(r"\b20\d\d\b")
_KEY = re.compile(r"""["']([^"']{1,40})["']:""")
_ELEMENT = re.compile(r"<(\w+)>([^<>]*)</\w+>")

Line = tuple[int, int]


class Cell(NamedTuple):
    header: str  # empty where the column cannot be told
    text: str


class Table(NamedTuple):
    """Rows are cut into cells only when they are wanted."""

    start: int
    caption: str
    header: list[str]
    lines: list[Line]
    separator: str  # "" for spaces or nothing, ":" for keys and values, "[" for lists

    def cells(self, part: Part, line: Line) -> list[Cell]:
        text = part.folded[slice(*line)]
        if self.separator == ":":
            text = _WRAPPED.sub(lambda value: value[2] or value[1], text)
            text = _ELEMENT.sub(r"\1: \2,", _INNER.sub(_prefixed, text))
            pairs = (Cell(one[1].strip(), one[one.lastindex or 0]) for one in PAIR.finditer(text))
            return [cell for cell in pairs if len(cell.text) <= _LONGEST_VALUE]
        texts = split_cells(text, self.separator)
        header = self.header
        if len(texts) == len(header) - 1 and text.rstrip().endswith("|") and text[0] != "|":
            texts.append("")  # the last bar is no border, but opens an empty cell
        if len(texts) == len(header) - 1 and (joined := _LABEL_AND_FIGURE.fullmatch(texts[0])):
            texts[:1] = joined.groups()
        if len(header) == len(texts) - 1:  # no heading over the labels
            header = ["", *header]
        if len(header) != len(texts):
            header = [""] * len(texts)
        return [half for cell in map(Cell, header, texts) for half in _halves(cell)]


def _prefixed(inner: re.Match[str]) -> str:
    """ "eps": {"actual": 1} is read as "eps actual": 1. Any other object speaks for itself."""
    if not _GROUPS_FIGURES.fullmatch(inner[1]) or _YEAR.search(inner[2]):
        return ""
    return _KEY.sub(lambda key: f'"{inner[1]} {key[1]}":', inner[2])


def _halves(cell: Cell) -> list[Cell]:
    """ "1.93 / 1.62" under "EPS / Forecast" is two cells."""
    headers, texts = cell.header.split("/"), re.split(r"/|\bvs\b\.?", cell.text)
    if len(headers) == len(texts) == 2:
        both = " ".join(headers)
        named = (both, headers[1]) if "eps" in headers[1].lower() else (headers[0], both)
        return list(map(Cell, named, texts))
    return [cell]
