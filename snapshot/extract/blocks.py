"""Flatten a page into blocks of text, noting which regions of the markup hold which."""

from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from snapshot.extract.inline import join_inline, superscript
from snapshot.extract.nesting import too_deep
from snapshot.extract.regions import Region, is_hidden, region_of
from snapshot.extract.tables import Cell, render_table
from snapshot.limits import MAX_NESTING

_BLOCK_TAGS = frozenset(
    """address article aside blockquote body button caption center dd details dialog div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main marquee menu
    nav noscript ol option p pre section select summary svg table td text textarea th tr
    ul""".split()  # noqa: SIM905
)
_UNSEEN_TAGS = frozenset(
    {"script", "style", "title", "iframe", "noembed", "ix:header", "-comment", "-doctype", None}
)
_PAGE_STRUCTURE = "table table, h1, h2, nav, aside, article, pre"
_ARIA_CELL = "[role=cell], [role=gridcell], [role=columnheader], [role=rowheader]"
_NESTED_ARIA = f"[role=row] [role=row], :is({_ARIA_CELL}) :is({_ARIA_CELL})"
_LONGEST_CELL = 2000


class Block(NamedTuple):
    text: str
    tag: str
    link_chars: int = 0


class Stretch(NamedTuple):
    """The blocks ``start`` to ``end`` (exclusive) that one element holds."""

    region: Region
    start: int
    end: int


@dataclass
class Outline:
    blocks: list[Block] = field(default_factory=list)
    stretches: list[Stretch] = field(default_factory=list)  # inner elements come first


def outline_of(root: LexborNode) -> Outline:
    walker = _Walker()
    walker.walk(root, 0)
    walker.end_block()
    return walker.outline


class _Walker:
    def __init__(self) -> None:
        self.outline = Outline()
        self._parts: list[str] = []
        self._tag = "body"
        self._link_chars = 0
        self._last_link_end = -1

    def walk(self, parent: LexborNode, depth: int) -> None:
        # One Python frame for each level, so that the nesting limit fits in the call stack.
        if depth > MAX_NESTING:
            raise too_deep()
        parts = self._parts
        for node in parent.iter(include_text=True):
            tag = node.tag
            if tag == "-text":
                parts.append(node.text_content or "")
            elif tag in _UNSEEN_TAGS or tag is None:
                continue
            elif tag == "li" and not parts and (link := _lone_link(node)):
                self._add_menu_item(node, link)
            elif tag in _BLOCK_TAGS:
                outer, first = self._open_block(tag)
                if not self._add_preformed(tag, node, depth):
                    self.walk(node, depth + 1)
                self._close_block(node, outer, first)
            elif tag == "br":
                self.end_block()
            elif tag == "sup":
                parts.append(superscript(node.text()))
            elif tag == "a" and "href" in node.attrs:
                start = self._open_link(node)
                self.walk(node, depth + 1)
                self._close_link(*start)
            else:
                self.walk(node, depth + 1)

    def end_block(self) -> None:
        if self._parts:
            if text := join_inline(self._parts):
                self.outline.blocks.append(Block(text, self._tag, self._link_chars))
            self._parts.clear()
        self._link_chars = 0
        self._last_link_end = -1

    def _add_menu_item(self, node: LexborNode, label: str) -> None:
        """A short cut for the commonest element of a web page, which gives the same outline."""
        if text := join_inline([label]):
            blocks = self.outline.blocks
            blocks.append(Block(text, "li", len(text)))
            if region := region_of("li", node.attributes):
                self.outline.stretches.append(Stretch(region, len(blocks) - 1, len(blocks)))

    def _open_block(self, tag: str) -> tuple[str, int]:
        self.end_block()
        outer, self._tag = self._tag, tag
        return outer, len(self.outline.blocks)

    def _close_block(self, node: LexborNode, outer: str, first: int) -> None:
        self.end_block()
        blocks, tag, self._tag = self.outline.blocks, self._tag, outer
        if len(blocks) == first:
            return
        if tag == "dd" and self._is_lone_value(first):
            value, term = blocks.pop(), blocks.pop()
            blocks.append(value._replace(text=f"{term.text.rstrip(':')}: {value.text}"))
        elif region := region_of(tag, node.attributes):
            self.outline.stretches.append(Stretch(region, first, len(blocks)))

    def _is_lone_value(self, first: int) -> bool:
        """Whether the blocks from ``first`` are one that follows a term and is in no region."""
        blocks, stretches = self.outline.blocks, self.outline.stretches
        follows_term = first > 0 and len(blocks) == first + 1 and blocks[-2].tag == "dt"
        return follows_term and not (stretches and stretches[-1].end > first)

    def _open_link(self, node: LexborNode) -> tuple[int, int]:
        if self._last_link_end >= 0:
            between = "".join(self._parts[self._last_link_end :])
            if not between.strip(" \t\r\n\xa0|·•"):
                # Headlines set side by side are separate statements.
                if node.text().strip().count(" ") >= 2:
                    self.end_block()
                self._parts.append(" ")
        return len(self.outline.blocks), len(self._parts)

    def _close_link(self, first_block: int, first_part: int) -> None:
        blocks = self.outline.blocks
        for index in range(first_block, len(blocks)):
            blocks[index] = blocks[index]._replace(link_chars=len(blocks[index].text))
        linked = self._parts[first_part if len(blocks) == first_block else 0 :]
        self._link_chars += len(" ".join("".join(linked).split()))
        self._last_link_end = len(self._parts)

    def _add_preformed(self, tag: str, node: LexborNode, depth: int) -> bool:
        """Add an element that has its own layout, and say whether this was one."""
        if tag == "pre":
            for line_break in node.css("br"):
                line_break.replace_with("\n")
            if text := node.text().strip("\n").rstrip():
                self.outline.blocks.append(Block(text, tag))
            return True
        if tag == "div" and node.attrs.get("role") in ("table", "grid"):
            return self._add_aria_table(node, depth)
        if tag != "table" or _lays_out_page(node):
            return False
        blocks = _table_blocks(node, depth)
        self.outline.blocks.extend(blocks or ())
        return blocks is not None

    def _add_aria_table(self, table: LexborNode, depth: int) -> bool:
        """Quote pages build tables of divs. If any text stands outside the cells, this is none."""
        if _lays_out_page(table) or table.css_first(_NESTED_ARIA):
            return False
        rows = [row.css(_ARIA_CELL) for row in table.css("[role=row]")]
        in_cells = "".join(cell.text() for row in rows for cell in row)
        if not rows or "".join(in_cells.split()) != "".join(table.text().split()):
            return False
        grid = [[_aria_cell(cell, depth + 2) for cell in row] for row in rows]
        if text := render_table(grid):
            self.outline.blocks.append(Block(text, "table"))
        return True


def _aria_cell(node: LexborNode, depth: int) -> Cell:
    span, role = _span(node.attrs.get("aria-colspan")), node.attrs.get("role")
    return Cell(_text_within(node, depth)[0], span, is_heading=role == "columnheader")


def _lone_link(node: LexborNode) -> str | None:
    """The text of an element that holds one link of plain text and nothing else."""
    link = node.first_child
    if link is None or link.tag != "a" or link.next is not None or "href" not in link.attrs:
        return None
    label = link.first_child
    return label.text_content if label is not None and label.next is None else None


def _lays_out_page(table: LexborNode) -> bool:
    # A selector also matches the table itself when that is nested in another.
    return any(node.mem_id != table.mem_id for node in table.css(_PAGE_STRUCTURE)[:2])


def _table_blocks(table: LexborNode, depth: int) -> list[Block] | None:
    """None if a cell is so long that the table must be a page's layout."""
    captions: list[Block] = []
    rows: list[list[Cell]] = []
    link_chars = 0
    for section in table.iter():
        if section.tag == "caption":
            captions.append(Block(_text_within(section, depth + 1)[0], "caption"))
            continue
        for row in section.iter():
            rows.append([])
            for node in row.iter():
                cell, linked = _read_cell(node, section.tag == "thead", depth + 3)
                link_chars += linked
                if cell and len(cell.text) > _LONGEST_CELL:
                    return None
                if cell:
                    rows[-1].append(cell)
    text = render_table(rows)
    # Linked figures are still figures; only a table of bare links is a menu.
    is_grid = "| --- |" in text and any(map(str.isdigit, text))
    blocks = [*captions, Block(text, "table", 0 if is_grid else link_chars)]
    return [block for block in blocks if block.text]


def _read_cell(node: LexborNode, in_head: bool, depth: int) -> tuple[Cell | None, int]:
    if node.tag not in ("td", "th"):
        return None, 0
    attributes = node.attributes
    text, link_chars = _text_within(node, depth)
    if not text and is_hidden(attributes):
        return None, 0
    spans = _span(attributes.get("colspan")), _span(attributes.get("rowspan"))
    return Cell(text, *spans, is_heading=in_head or node.tag == "th"), link_chars


def _text_within(node: LexborNode, depth: int) -> tuple[str, int]:
    if not node.text().strip():
        return "", 0
    if (child := node.first_child) and child.next is None and child.tag == "-text":
        return join_inline([child.text_content or ""]), 0
    walker = _Walker()
    walker.walk(node, depth)
    walker.end_block()
    blocks = walker.outline.blocks
    return " ".join([block.text for block in blocks]), sum([block.link_chars for block in blocks])


def _span(value: str | None) -> int:
    digits = (value or "").strip()
    return max(1, int(digits[:4])) if digits.isdecimal() else 1
