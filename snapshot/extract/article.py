"""Decide which blocks of a page are its article.

The markup settles most pages: filings and fragments are all article, and modern pages label
their parts. trafilatura, which costs several times more, is asked about the rest.
"""

import re
import warnings
from collections.abc import Iterator
from itertools import accumulate, pairwise

from snapshot.extract.blocks import Block, Outline, Stretch
from snapshot.extract.regions import Region

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_SHORT_PAGE_CHARS = 600
_LARGEST_FOR_TRAFILATURA = 1_000_000
_NOT_WORD = re.compile(r"[\W_]+")


def article_indexes(outline: Outline, markup: str) -> list[int]:
    """Positions of the article's blocks; never none while the page has any."""
    blocks = outline.blocks
    content = _without_furniture(outline)
    links = _link_lists(blocks, content)
    prose = [index for index in content if index not in links]
    if marked := _marked_article(outline, prose):
        return marked
    prose_chars = sum(len(blocks[index].text) for index in prose)
    link_chars = sum(len(blocks[index].text) for index in links)
    is_cluttered = prose_chars > _SHORT_PAGE_CHARS and link_chars > prose_chars / 10
    is_cluttered = is_cluttered and _longest_run(blocks, prose) < 0.85 * prose_chars
    if is_cluttered and len(markup) <= _LARGEST_FOR_TRAFILATURA:
        prose = _chosen_by_trafilatura(blocks, prose, markup) or prose
    elif link_chars < prose_chars / 100:
        prose = content  # a stray link in a long document, such as a filing's exhibit
    has_body = any(blocks[index].tag not in _HEADINGS for index in prose)
    return prose if has_body else content or list(range(len(blocks)))


def _without_furniture(outline: Outline) -> list[int]:
    blocks = outline.blocks
    depth_change = [0] * (len(blocks) + 1)
    certain = [stretch for stretch in outline.stretches if stretch.region is Region.FURNITURE]
    for _, start, end in (*certain, *_likely_furniture(outline)):
        depth_change[start] += 1
        depth_change[end] -= 1
    depths = accumulate(depth_change[:-1])
    return [index for index, depth in enumerate(depths) if not depth]


def _likely_furniture(outline: Outline) -> Iterator[Stretch]:
    """What its class calls furniture, unless it holds so much that it must wrap the page."""
    likely = [stretch for stretch in outline.stretches if stretch.region is Region.LIKELY_FURNITURE]
    if not likely:
        return
    blocks = outline.blocks
    before = [0, *accumulate(max(0, len(block.text) - block.link_chars) for block in blocks)]
    headlines = [0, *accumulate(block.tag == "h1" for block in blocks)]
    articles = [stretch for stretch in outline.stretches if stretch.region is Region.ARTICLE]
    main = max(articles, key=lambda s: before[s.end] - before[s.start], default=None)
    for stretch in likely:
        _, start, end = stretch
        share = (before[end] - before[start]) / max(1, before[-1])
        if main and not (start <= main.start and main.end <= end):
            is_wrapper = share > 0.8 and main.start <= start and end <= main.end
        else:
            has_headline = headlines[end] > headlines[start]
            is_wrapper = share > (0.3 if main or has_headline else 0.8)
        if not is_wrapper:
            yield stretch


def _link_lists(blocks: list[Block], content: list[int]) -> set[int]:
    """Blocks that are nearly all link, and the headings that introduce them."""
    found: set[int] = set()
    for index in reversed(content):
        text, tag, link_chars = blocks[index]
        introduces = tag in _HEADINGS and index + 1 in found and len(text) < 40
        if tag != "h1" and (link_chars > 0.7 * len(text) or introduces):
            found.add(index)
    return found


def _longest_run(blocks: list[Block], prose: list[int]) -> int:
    """The most prose that stands together, with no list of links inside it."""
    longest = run = 0
    for previous, index in pairwise([-1, *prose]):
        run = (run if index - previous <= 3 else 0) + len(blocks[index].text)
        longest = max(longest, run)
    return longest


def _marked_article(outline: Outline, prose: list[int]) -> list[int]:
    """The smallest marked article that holds most of the prose, with the headline above it."""
    sizes = [0] * len(outline.blocks)
    for index in prose:
        sizes[index] = len(outline.blocks[index].text)
    before = [0, *accumulate(sizes)]
    marked = [
        (before[end] - before[start], start, end)
        for region, start, end in outline.stretches
        if region is Region.ARTICLE
    ]
    largest = max((size for size, _, _ in marked), default=0)
    if not largest or largest < before[-1] / 2:
        return []
    _, start, end = min(stretch for stretch in marked if stretch[0] >= 0.85 * largest)
    headlines = [index for index in prose if index < end and outline.blocks[index].tag == "h1"]
    if headlines and start - 8 <= headlines[-1] < start:
        start = headlines[-1]  # with the byline and summary between the two
    return [
        index
        for index in prose
        if start <= index < end or (index >= end and outline.blocks[index].tag == "table")
    ]


def _chosen_by_trafilatura(blocks: list[Block], prose: list[int], markup: str) -> list[int]:
    """The run of blocks that trafilatura reads as the article, and the tables that it drops."""
    with warnings.catch_warnings(action="ignore"):  # about SOCKS, for downloads that we never make
        import trafilatura

    chosen = trafilatura.extract(markup, fast=True, include_comments=False, include_tables=False)
    openings = {_opening(line) for line in (chosen or "").split("\n")} - {""}
    matched = [index for index in prose if _opening(blocks[index].text) in openings]
    if not matched:
        return []
    # Lines just above a table give its units.
    tables = {
        index - above for index in prose if blocks[index].tag == "table" for above in range(3)
    }
    return [
        index
        for index in prose
        if matched[0] <= index <= matched[-1] or index in tables or blocks[index].tag == "h1"
    ]


def _opening(text: str) -> str:
    return _NOT_WORD.sub("", text[:200])[:40]
