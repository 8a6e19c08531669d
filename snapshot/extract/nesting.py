"""Refuse absurd markup before parsing: the HTML algorithm is quadratic in depth and attributes."""

import re
from collections import defaultdict

from snapshot.extract.result import Unreadable
from snapshot.limits import MAX_NESTING

# A page within both parses in about a second at worst, and is not examined.
_HARMLESS_TAG_COUNT = 2000
_HARMLESS_CHARS = 100_000
_MOST_OPEN = 8 * MAX_NESTING
_MOST_ATTRIBUTES = 2000
_MOST_REOPENED = 1_000_000
_MOST_TAGS = 3_000_000  # a 30 MB 10-K has about 700,000
# Every branch matches wherever it starts, so no text is scanned twice.
_TOKEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea|title)\b.*?(?:</\1|\Z)"
    r"""|<(/?)([a-z][^\s/>]*+)((?>[^>=]++|=\s*+"[^"]*+"?|=\s*+'[^']*+'?|=)*+)""",
    re.I | re.S,
)
_QUOTED = re.compile(r"""=\s*+(?:"[^"]*+"|'[^']*+')""")
# Left unclosed, these are opened again in every later paragraph.
_STICKY = frozenset({"b", "big", "code", "em", "font", "i", "s", "small", "strong", "tt", "u"})
_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
)
_CLOSED_BY_NEXT = frozenset({"p", "li", "td", "th", "tr", "dd", "dt", "option", "a"})
# An end tag cannot close an element of a higher rank than its own.
_RANKS = {
    **dict.fromkeys(("div", "p", "li", "dd", "dt", "dl", "ul", "ol", "center", "blockquote"), 1),
    **dict.fromkeys(("section", "article", "aside", "nav", "main", "header", "footer", "pre"), 1),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6", "figure", "form", "button"), 1),
    **dict.fromkeys(("td", "th", "caption", "object", "marquee", "applet", "template"), 2),
    **dict.fromkeys(("tr", "tbody", "thead", "tfoot"), 3),
    "table": 4,
}


def too_deep() -> Unreadable:
    return Unreadable("too_deeply_nested", f"HTML may nest {MAX_NESTING} levels")


def check_nesting(markup: str) -> None:
    """Estimate depth from the tags alone, with slack; the exact limit applies after parsing."""
    tags = markup.count("<")
    if tags <= _HARMLESS_TAG_COUNT and len(markup) <= _HARMLESS_CHARS:
        return
    if tags > _MOST_TAGS:
        raise Unreadable("too_large", f"a page may hold {_MOST_TAGS:,} tags")
    elements = _OpenElements()
    for token in _TOKEN.finditer(markup):
        _, closing, name, attributes = token.groups("")
        name = name.lower()
        if len(attributes) > 2 * _MOST_ATTRIBUTES and _count(attributes) > _MOST_ATTRIBUTES:
            raise Unreadable("too_large", f"a tag may have {_MOST_ATTRIBUTES:,} attributes")
        if closing or name in _CLOSED_BY_NEXT:
            elements.close(name)
        is_self_closed = attributes.endswith("/") and elements.has("svg")
        if name and not closing and name not in _VOID and not is_self_closed:
            elements.open(name, attributes)


def _count(attributes: str) -> int:
    return len(_QUOTED.sub(" ", attributes).replace("/", " ").split())


class _OpenElements:
    def __init__(self) -> None:
        self._stack: list[tuple[str, str]] = []
        self._unclosed: dict[tuple[str, str], None] = {}
        self._reopened = 0
        self._by_name: defaultdict[str, list[int]] = defaultdict(list)
        self._by_rank: list[list[int]] = [[] for _ in range(5)]

    def has(self, name: str) -> bool:
        return bool(self._by_name[name])

    def open(self, name: str, attributes: str) -> None:
        depth = len(self._stack)
        self._reopened += len(self._unclosed) if name in _RANKS else 0
        if depth + len(self._unclosed) > _MOST_OPEN or self._reopened > _MOST_REOPENED:
            raise too_deep()
        self._stack.append((name, attributes))
        self._by_name[name].append(depth)
        self._by_rank[_RANKS.get(name, 0)].append(depth)

    def close(self, name: str) -> None:
        if not (depths := self._by_name[name]):
            if name in _STICKY and self._unclosed:
                self._unclosed.popitem()
            return
        depth = depths[-1]
        if depth < len(self._stack) - 1:
            higher = self._by_rank[_RANKS.get(name, 0) + 1 :]
            if any(ranked and ranked[-1] > depth for ranked in higher):
                return
        while len(self._stack) > depth:
            closed, _ = element = self._stack.pop()
            if closed in _STICKY and closed != name:
                self._unclosed[element] = None
            self._by_name[closed].pop()
            self._by_rank[_RANKS.get(closed, 0)].pop()
        if _RANKS.get(name, 0) > 1:
            self._unclosed.clear()  # a table cell ends them
