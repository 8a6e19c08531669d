"""Reading JSON of no fixed shape. Logs change between releases, so no field's type is trusted."""

import json
import re
from collections.abc import Iterator
from typing import Any

Record = dict[str, Any]

_BOOKKEEPING_KEY = re.compile(
    r"(?:type|^event|^object|^role|^status|^model|^version|^cwd|^gitBranch|^slug|^entrypoint"
    r"|^id|_id|Id|ID|[uU]uid|^timestamp|^at|_at|At|Type|[mM]ode|signature)$"
)
# A name, a path or a hash. A number, a URL or a long run of base64 is none of these.
_IDENTIFIER = re.compile(r"(?!https?:)[A-Za-z_/][\w/.:-]{0,99}|[\da-f-]{16,64}", re.ASCII)


def _without_repeats(pairs: list[tuple[str, Any]]) -> Record:
    """Cutting the middle out of a result can fuse two hits, and a dict would drop the first."""
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return record


DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_without_repeats)


def as_record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    """A list as it is, nothing for null, and any other value as a list of one."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def as_text(value: object) -> str:
    """A string or a whole number as text, and anything else as the empty string."""
    return str(value) if type(value) in (str, int) else ""


def first_text(record: Record, *keys: str) -> str:
    return next(filter(None, (as_text(record.get(key)) for key in keys)), "")


def decoded(value: Any) -> Any:
    """The object or list that a string holds as JSON, or else the value unchanged."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return DECODER.decode(value)
        except (ValueError, RecursionError):
            return value
    return value


def fields(value: object) -> Iterator[tuple[str, Any]]:
    """Every scalar under a value, in order, with the key that it stands under."""
    stack: list[tuple[str, object]] = [("", value)]
    while stack:
        key, item = stack.pop()
        if isinstance(item, dict):
            stack.extend(reversed(item.items()))
        elif isinstance(item, list):
            stack.extend((key, child) for child in reversed(item))
        elif item is not None:
            yield key, item


def strings(value: object) -> list[str]:
    return [item for _, item in fields(value) if isinstance(item, str) and item.strip()]


def content_strings(value: object) -> list[str]:
    """The strings that could be content, which leaves out ids, times and type names."""
    return [
        item
        for key, item in fields(value)
        if isinstance(item, str) and item.strip() and not _BOOKKEEPING_KEY.search(key)
    ]


def is_identifier(text: str) -> bool:
    """
    >>> [is_identifier(text) for text in ("mcp__corpus__asof_read", "0.47", "Acme beat")]
    [True, False, False]
    """
    return _IDENTIFIER.fullmatch(text) is not None


def encodable(text: str) -> str:
    """JSON can hold half of a surrogate pair, where a tool cut its output. UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()
