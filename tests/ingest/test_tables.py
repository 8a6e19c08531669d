import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snapshot.extract import extract
from snapshot.extract.tables import Cell, render_table


def table(*rows):
    """Cells are separated by bars; a leading "3>" is a colspan, "2v" a rowspan and "#" a <th>."""

    def cell(text):
        heading, span, way, text = re.fullmatch(r"(#?)(?:(\d+)([>v]))?(.*)", text).groups("")
        return f"<{'th' if heading else 'td'} {'row' if way == 'v' else 'col'}span='{span}'>{text}"

    markup = "".join("<tr>" + "".join(map(cell, row.split("|"))) for row in rows)
    lines = extract(f"<table>{markup}</table>", "text/html").text.split("\n")
    return [line for line in lines if line and not line.startswith("| ---")]


CASES = {
    "two dated fields above the figures": (
        ["Year ends|12/31/2025", "Latest quarter|6/30/2026", "Revenue|391.7M"],
        ["| Year ends | 12/31/2025 |", "| Latest quarter | 6/30/2026 |", "| Revenue | 391.7M |"],
    ),
    "split cells and spacers": (
        [
            "9>(In thousands)",
            "||7>Three Months Ended June 30,",
            "||3>2026||3>2025",
            "Net loss||$|(842|)||$|1,310|",
            "Margin||2>(4.1|)%||2>6.0|%",
        ],
        [
            "(In thousands)",
            "|  | Three Months Ended June 30, 2026 | Three Months Ended June 30, 2025 |",
            "| Net loss | $(842) | $1,310 |",
            "| Margin | (4.1)% | 6.0% |",
        ],
    ),
    "a header that ignores the dollar cells": (
        ["#|#2>Quarter", "#|#2026|#2025", "Sales|$|318|$|305", "EPS||0.39||0.35"],
        ["|  | Quarter 2026 | Quarter 2025 |", "| Sales | $318 | $305 |", "| EPS | 0.39 | 0.35 |"],
    ),
    "rowspans": (
        ["#2vItem|#2>Q2", "#2026|#2025", "2vEPS|0.47|0.40", "0.51|0.44"],
        ["| Item | Q2 2026 | Q2 2025 |", "| EPS | 0.47 | 0.40 |", "| EPS | 0.51 | 0.44 |"],
    ),
    "a second header": (
        ["|Q2 2026", "EPS|0.47", "|Six months 2026", "EPS|0.90"],
        ["|  | Q2 2026 |", "| EPS | 0.47 |", "|  | Six months 2026 |", "| EPS | 0.90 |"],
    ),
    "the period over the labels": (
        ["Six months ended June 30,|2026", "EPS|0.90"],
        ["| Six months ended June 30, | Six months ended June 30, 2026 |", "| EPS | 0.90 |"],
    ),
    "a column that is not filled in yet": (
        ["#Quarter|#Estimate|#Actual|#Date", "Q2 2026|0.44||Aug 5"],
        ["| Quarter | Estimate | Actual | Date |", "| Q2 2026 | 0.44 |  | Aug 5 |"],
    ),
    "an unreported row first": (
        ["Quarter|Estimate|Actual", "Q3 2026|Pending|Pending", "Q2 2026|0.44|0.47"],
        [
            "| Quarter | Estimate | Actual |",
            "| Q3 2026 | Pending | Pending |",
            "| Q2 2026 | 0.44 | 0.47 |",
        ],
    ),
    "labels in th": (
        ["#|#2026", "#EPS|0.47", "#Rating|Buy"],
        ["|  | 2026 |", "| EPS | 0.47 |", "| Rating | Buy |"],
    ),
    "no header": (["EPS|0.47"], ["|  |  |", "| EPS | 0.47 |"]),
    "bullets": (["•|Sales rose.", "(1)|See below."], ["• Sales rose.", "(1) See below."]),
    "lists in cells": (
        ["|2026", "<ul><li>Diluted<li>EPS</ul>|<a href=x>0.47</a>"],
        ["|  | 2026 |", "| Diluted EPS | 0.47 |"],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_figures_keep_their_label_and_header(name):
    rows, expected = CASES[name]
    assert table(*rows) == expected


def test_a_table_inside_a_layout_table():
    inner = "<table><tr><td><td>2026<tr><td>EPS<td>0.47</table>"
    text = extract(f"<table><tr><td>Results<td>{inner}</table>", "text/html").text
    assert text == "Results\n\n|  | 2026 |\n| --- | --- |\n| EPS | 0.47 |"


def test_huge_spans_do_not_inflate_the_text():
    markup = "<table>" + "<tr><td colspan=99999 rowspan=99999>a<td>1" * 300
    assert len(extract(markup, "text/html").text) < len(markup)


TEXTS = st.sampled_from(["", "", "$", ")", "%", "—", "2026", "Sales", "Year ended", "(", "#", "(#"])
CELLS = st.tuples(TEXTS, st.integers(1, 4), st.integers(1, 3), st.booleans())


@given(st.lists(st.lists(CELLS, max_size=7), max_size=16))
def test_any_grid_keeps_every_figure(rows):
    figures = iter(range(500_000, 600_000))
    cells = [
        [Cell(text.replace("#", str(next(figures))), *rest) for text, *rest in row] for row in rows
    ]
    written = re.findall(r"5\d{5}", " ".join(cell.text for row in cells for cell in row))
    assert set(re.findall(r"5\d{5}", render_table(cells))) == set(written)


@given(st.integers(1, 5), st.integers(0, 2), st.data())
def test_each_figure_lands_under_its_own_year(columns, spacers, data):
    gap = [Cell("")] * spacers
    header = [Cell("")]
    rows = [[Cell(label)] for label in ("Sales", "Costs", "Profit")]
    expected = [[row[0].text] for row in rows]
    for column in range(columns):
        header += [*gap, Cell(str(2026 - column), data.draw(st.sampled_from([2, 3])))]
        header += [Cell("")] * (3 - header[-1].colspan)
        for row, wanted in zip(rows, expected, strict=True):
            layouts = [
                ([Cell("$"), Cell("(8"), Cell(")")], "$(8)"),
                ([Cell("7.5", 2), Cell("%")], "7.5%"),
                ([Cell(""), Cell("1,310"), Cell("")], "1,310"),
                ([Cell("", 3)], ""),
            ]
            cells, text = data.draw(st.sampled_from(layouts[:3] if row is rows[0] else layouts))
            row += [*gap, *cells]
            wanted.append(text)
    lines = render_table([header, *rows]).split("\n")
    grid = [[cell.strip() for cell in line[1:-1].split("|")] for line in lines]
    assert grid[0] == ["", *(str(2026 - column) for column in range(columns))]
    assert grid[2:] == expected


def test_a_table_of_divs_is_known_by_its_roles():
    head = "<span role=columnheader>Quarter</span><span role=columnheader>EPS</span>"
    body = "<div role=cell>Q2 2026</div><div role=cell><b>0.47</b></div>"
    rows = f"<div role=row>{head}</div><div role=row>{body}</div>"
    text = extract(f"<div role=table>{rows}</div>", "text/html").text
    assert text == "| Quarter | EPS |\n| --- | --- |\n| Q2 2026 | 0.47 |"
    assert "In dollars" in extract(f"<div role=table>In dollars{rows}</div>", "text/html").text
