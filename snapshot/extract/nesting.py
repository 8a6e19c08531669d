"""Refuse absurd nesting before parsing, since the HTML algorithm is quadratic in depth."""

import re
from collections import Counter

from snapshot.extract.result import Unreadable
from snapshot.limits import MAX_NESTING

_HARMLESS_TAG_COUNT = 8000  # even fully nested, these parse in a fraction of a second
_MOST_TAGS = 3_000_000  # a 30 MB 10-K has about 700,000
_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)[^<>]*+(?<!/)>|<(div)\b")
_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
)
_CLOSED_BY_NEXT = frozenset({"p", "li", "td", "th", "tr", "dd", "dt", "option", "a", "page"})


def too_deep() -> Unreadable:
    return Unreadable("too_deeply_nested", f"HTML may nest {MAX_NESTING} levels")


def check_nesting(markup: str) -> None:
    """Estimate depth from the tags alone, with slack; the exact limit applies after parsing."""
    tags = markup.count("<")
    if tags <= _HARMLESS_TAG_COUNT:
        return
    if tags > _MOST_TAGS:
        raise Unreadable("too_large", f"a page may hold {_MOST_TAGS:,} tags")
    stack: list[str] = []
    open_now: Counter[str] = Counter()
    for closing, name, unclosed in _TAG.findall(markup):
        name = (name or unclosed).lower()
        if (closing or name in _CLOSED_BY_NEXT) and open_now[name]:
            while (top := stack.pop()) != name:
                open_now[top] -= 1
            open_now[name] -= 1
        if not closing and name not in _VOID:
            stack.append(name)
            open_now[name] += 1
            if len(stack) > _HARMLESS_TAG_COUNT:
                raise too_deep()
