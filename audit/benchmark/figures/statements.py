"""A quarter's figures in the tables of its release, which are exact where the prose rounds."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from audit.benchmark.figures.readings import MAX_EPS, Reading, quoted
from audit.reading.labels import read_label
from audit.reading.quarters import Quarters
from audit.reading.vocabulary import vocabulary
from snapshot.captures import Capture
from snapshot.cases import Case
from snapshot.rows.amounts import SCALES, parse_amount

_TABLE = re.compile(r"(?:^\|.*\n?)+", re.MULTILINE)
_CAPTION_CHARS = 300
_LABEL_CHARS = 200
_STATEMENT = re.compile(
    r"statements? of (?:consolidated )?(?:income|operations|earn)|income statem"
)
_UNIT = re.compile(r"\b(thousands|millions|billions|000s)\b")
_UNIT_OF_SHARES = re.compile(r"\bexcept\b[^)\n]*|(?<!and )\bshares? (?:\w+ )?in \w+")
_ADJUSTED = re.compile(r"adjusted|non.?gaap")
_FOOTNOTE = re.compile(r"\((?:\w|\d\d)\)")

_PROFIT = r"net (?:income|earnings|profit|loss)(?: (?:income|earnings|profit|loss))?"
_SALES = r"(?:net |operating )?(?:revenues?|sales)(?: net)?"
# For each total, the labels that it may have, best first.
_TOTALS = {
    "revenue": (re.compile(f"total {_SALES}"), re.compile(_SALES)),
    "net_income": (
        re.compile(f"{_PROFIT} attributable to (?!.*(?:non ?controlling|common|minority|per )).*"),
        re.compile(f"(?:gaap )?{_PROFIT}(?: gaap)?"),
    ),
}
_PER_SHARE = re.compile(r"\beps\b|(?:income|earnings|loss)\b.*\bper (?:\w+ ){0,3}share")
_NOT_EPS = re.compile(
    r"shares|count|dividend|comprehensive|discontinued|impact|effect|adjustments?\b|excluding|book"
)
_SHARE_KIND = re.compile("(?:basic and )?diluted|basic")


class _Row(NamedTuple):
    label: str  # its words, after those of its heading where it is only "Diluted"
    value: float
    text: str


def read_tables(document: Capture, case: Case) -> dict[str, list[Reading]]:
    """GAAP figures come from the income statement alone, and adjusted EPS from every table."""
    adjusted: list[Reading] = []
    statements: list[tuple[tuple[bool, int], dict[str, Reading]]] = []
    quarters, done = Quarters(case), 0
    for table in _TABLE.finditer(document.text):
        lines = table[0].splitlines()
        above = document.text[max(done, table.start() - _CAPTION_CHARS) : table.start()]
        caption, done = f"{above} {lines[0]}".lower(), table.end()
        if title := _STATEMENT.search(caption):  # what stands above its line is other text
            caption = caption[caption.rfind("\n", 0, title.start()) + 1 :]
        rows = list(_quarters_rows(lines, quarters))
        per_share = [row for row in rows if _is_diluted_eps(row)]
        adjusted += [
            quoted(row.value, document, row.text)
            for row in per_share
            if _ADJUSTED.search(row.label)
        ]
        figures = dict(_totals(rows, caption, document))
        gaap = [row for row in per_share if not _ADJUSTED.search(row.label)]
        if whole := [row for row in gaap if "continuing" not in row.label]:
            figures["eps_gaap"] = quoted(whole[-1].value, document, whole[-1].text)
        # A segment's table has revenue alone, and a reconciliation has no revenue.
        if len(figures) >= (1 if title else 2) and not _ADJUSTED.search(caption):
            statements.append(((bool(title), len(figures)), figures))
    found = {"eps": adjusted} if adjusted else {}
    for _, figures in sorted(statements, key=lambda one: one[0], reverse=True):
        for figure, reading in figures.items():
            found.setdefault(figure, [reading])
    return found


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.removeprefix("|").removesuffix("|").split("|")]


def _quarters_rows(lines: list[str], quarters: Quarters) -> Iterator[_Row]:
    """The rows that have a number for the quarter. A table with two such columns has none."""
    columns = [
        index
        for index, header in enumerate(_cells(lines[0]))
        if index and _is_quarters_column(header, quarters)
    ]
    heading = ""
    for cells in map(_cells, lines[1:] if len(columns) == 1 else ()):
        bare = _FOOTNOTE.sub("", cells[0][:_LABEL_CHARS].lower())
        label, cell = " ".join(re.findall("[a-z]+", bare)), "".join(cells[columns[0] :][:1])
        if not cell:
            heading = f"{heading} {label}" if _SHARE_KIND.fullmatch(label) else label
            continue
        try:
            value = parse_amount(cell, ".")
        except ValueError:
            continue
        if _SHARE_KIND.fullmatch(label) or (
            "per " in heading and abs(value) < MAX_EPS and "." in cell and "per " not in label
        ):
            label = f"{heading} {label}"
        yield _Row(label, value, f"{cells[0]} {cell}")


def _is_quarters_column(header: str, quarters: Quarters) -> bool:
    period = read_label(header, vocabulary("en")).period
    is_figure = not re.search(r"(?i)%|change|adjusted|non.?gaap|guidance|outlook", header)
    return is_figure and period is not None and quarters.place(period).is_target


def _is_diluted_eps(row: _Row) -> bool:
    is_basic = row.label.rfind("basic") > row.label.rfind("diluted")
    is_eps = bool(_PER_SHARE.search(row.label)) and not _NOT_EPS.search(row.label)
    return is_eps and not is_basic and abs(row.value) < MAX_EPS


def _totals(rows: list[_Row], caption: str, document: Capture) -> Iterator[tuple[str, Reading]]:
    """Nothing without one clear unit: a total could be a thousand times off."""
    units = set(_UNIT.findall(_UNIT_OF_SHARES.sub("", caption)))
    if len(units) != 1:
        return
    [unit] = units
    for figure, labels in _TOTALS.items():
        matching = (row for label in labels for row in rows if label.fullmatch(row.label))
        if row := next(matching, None):
            dollars = round(row.value * float(SCALES[unit]))
            yield figure, quoted(dollars, document, f"{row.text} (in {unit})")
