"""Table cells: where they stand in the grid and what kind of thing they hold."""

import re
from typing import NamedTuple

WIDEST_GRID = 500  # filings use up to about 100 columns, most of them spacers

_CURRENCY = r"(?:[A-Z]{0,3}[$€£¥₹]|USD|EUR|GBP|RMB|CHF)"
_OPENER = re.compile(rf"\(? ?{_CURRENCY} ?\(?|\(")
_CLOSER = re.compile(r"\)? ?(?:%|pts?\.?|bps?|x|¢) ?\)?|\)")
_LONE_SIGNS = ("$", "%")
_NOTE = re.compile(r"\([a-z]\)|\*{1,3}")
_FIGURE = re.compile(
    rf"[(~<>+\-−–— ]{{0,3}}{_CURRENCY}?[(\-−– ]{{0,3}}\.?\d[\d,. ]{{0,24}}+\)? ?"
    r"(?:[%¢xKMBkmb]|bn|mn|[mb]illion|bps?|pts?|cents)?\)?(?: ?\(\w\)|\*{1,3})?"
    rf"(?: ?(?:to|[-–—]) ?\(?{_CURRENCY}?\(?\d[\d,.]{{0,24}}+[ %)]{{0,3}}(?:[mb]illion)?)?"
)
_BLANK = re.compile(rf"{_CURRENCY}? ?(?:[-−–—]{{1,3}}|n/?[am]|tb[ad]) ?%?", re.I)
_YEAR = re.compile(r"(?:19|20)\d\d(?: ?\(\w\)|\*{1,3}| ?[-–] ?(?:20)?\d\d)?")
_PERIOD = re.compile(
    r"\b(?:(?:19|20)\d\d|[1-4]Q ?\d{0,4}|Q[1-4]|FY ?\d{0,4}|quarters?|months|weeks|years?|ended)\b",
    re.I,
)
_UNITS = re.compile(r"\b(?:in (?:\S{1,9} )?(?:thousands|millions|billions)|unaudited)\b|000s", re.I)
_LOOSE_PUNCTUATION = re.compile(r"(?<=[$€£¥(]) (?=[\d(.$])|(?<=[\d)]) (?=[)%])")


class Cell(NamedTuple):
    """A cell as the markup gives it."""

    text: str
    colspan: int = 1
    rowspan: int = 1
    is_heading: bool = False


class Placed(NamedTuple):
    """A cell with text, over the grid columns ``start`` to ``end`` (exclusive)."""

    text: str
    start: int
    end: int
    is_heading: bool


def is_year(text: str) -> bool:
    return bool(_YEAR.fullmatch(text))


def is_figure(text: str) -> bool:
    """An amount, or the dash that stands for none. A year is not one."""
    return bool(_FIGURE.fullmatch(text) or _BLANK.fullmatch(text)) and not is_year(text)


def names_period(text: str) -> bool:
    return len(text) < 100 and bool(_PERIOD.search(text))


def names_units(text: str) -> bool:
    return bool(_UNITS.search(text))


def place(rows: list[list[Cell]]) -> list[list[Placed]] | None:
    """Lay the rows on a grid, without empty cells and rows. None if it is absurdly wide."""
    placed_rows = []
    covered_until = [0] * WIDEST_GRID  # for each column, the first row that is free of rowspans
    labels: tuple[int, Placed] | None = None  # a row label that spans rows, and where it ends
    for number, row in enumerate(rows):
        placed, column = [], 0
        for text, colspan, rowspan, is_heading in row:
            while column < WIDEST_GRID and covered_until[column] > number:
                column += 1
            if column >= WIDEST_GRID:
                return None
            # A colspan of 100 or so is an idiom for "the whole row".
            end = min(column + colspan, WIDEST_GRID)
            if rowspan > 1:
                covered_until[column:end] = [number + rowspan] * (end - column)
            if text:
                placed.append(Placed(text, column, end, is_heading))
                if column == 0 and rowspan > 1 and len(text) < 200:
                    labels = number + rowspan, placed[0]
            column = end
        placed = _join_split_figures(placed)
        is_continued = labels and number < labels[0] and placed and placed[0].start > 0
        if labels and is_continued and any(is_figure(cell.text) for cell in placed):
            placed.insert(0, labels[1])
        if placed:
            placed_rows.append(placed)
    return placed_rows


def _join_split_figures(row: list[Placed]) -> list[Placed]:
    """Filings align digits by giving ``$``, ``(842`` and ``)`` a cell each."""
    joined: list[Placed] = []
    for cell in row:
        if len(cell.text) < 40:
            cell = cell._replace(text=_LOOSE_PUNCTUATION.sub("", cell.text))
        last = joined[-1] if joined else None
        if last and _OPENER.fullmatch(last.text) and is_figure(last.text + cell.text):
            joined[-1] = cell._replace(text=last.text + cell.text, start=last.start)
        elif last and _CLOSER.fullmatch(cell.text) and _takes_closer(last.text, cell.text):
            gap = " " if cell.text[0] in "pb" else ""
            joined[-1] = last._replace(text=last.text + gap + cell.text)
        elif last and _NOTE.fullmatch(cell.text) and _FIGURE.fullmatch(last.text):
            joined[-1] = last._replace(text=f"{last.text} {cell.text}")
        else:
            joined.append(cell)
    signs = [cell for cell in joined if cell.text in _LONE_SIGNS]
    if signs and any(is_figure(cell.text) for cell in joined):
        return [cell for cell in joined if cell.text not in _LONE_SIGNS]  # around empty cells
    return joined


def _takes_closer(text: str, closer: str) -> bool:
    if len(text) > 40:
        return False
    if closer.startswith(")"):
        return text.count("(") > text.count(")")
    return is_figure(text) and not text.endswith("%")
