"""Tell from an element's markup whether it holds the article or the furniture around it."""

import re
from enum import Enum
from functools import lru_cache


class Region(Enum):
    ARTICLE = "article"
    FURNITURE = "furniture"
    LIKELY_FURNITURE = "likely furniture"  # by its class, which wrappers of whole pages share


_FURNITURE_TAGS = frozenset(
    {"nav", "aside", "footer", "button", "select", "noscript", "dialog", "marquee", "svg", "menu"}
)
_REGION_TAGS = _FURNITURE_TAGS | {"main", "article"}
_FURNITURE_ROLES = frozenset(
    {"navigation", "complementary", "contentinfo", "banner", "search", "dialog", "marquee", "menu"}
)
_FURNITURE_NAME = re.compile(
    r"(?<![a-z])(?:side-?bar|nav|navbar|navigation|menu|footer|masthead|breadcrumbs?|related"
    r"|recommend(?:ed|ations)|trending|popular|most-?(?:read|viewed)|ticker|widget|promo|advert\w*"
    r"|ads?|sponsored|newsletter|subscribe|cookies?|consent|social|sharing|share-(?:bar|buttons|tools)"
    r"|comments?|modal|popup|rail|outbrain|taboola|read-?(?:more|next)|more-(?:stories|news|from)"
    r"|latest-(?:news|stories|headlines|posts)|breaking|site-header|skip-link)(?![a-z])"
)
# Classes that describe an element's state or topic: "has-sidebar", "tag-social".
_DESCRIPTIVE_CLASS = re.compile(r"(?<!\S)(?:has|with|no|is|tag|category|topic)-\S*")
_NAME_CHARS = 400
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_HIDDEN_STYLE = re.compile(r"display: ?none|visibility: ?hidden", re.I)


def is_hidden(attributes: dict[str, str | None]) -> bool:
    style = attributes.get("style")
    return "hidden" in attributes or (style is not None and _hides(style[:1000]))


@lru_cache(maxsize=1024)
def _hides(style: str) -> bool:
    return bool(_HIDDEN_STYLE.search(style))


def region_of(tag: str, attributes: dict[str, str | None]) -> Region | None:
    if not attributes and tag not in _REGION_TAGS:
        return None
    if len(attributes) == 1 and (classes := attributes.get("class")):
        return _region_by_class(tag, classes[:_NAME_CHARS])
    return _region(tag, attributes)


@lru_cache(maxsize=4096)  # most elements have only a class, which their neighbours share
def _region_by_class(tag: str, classes: str) -> Region | None:
    return _region(tag, {"class": classes})


def _region(tag: str, attributes: dict[str, str | None]) -> Region | None:
    role = attributes.get("role")
    if tag in _FURNITURE_TAGS or role in _FURNITURE_ROLES:
        return Region.FURNITURE
    if tag == "main" or role == "main" or attributes.get("itemprop") == "articleBody":
        return Region.ARTICLE
    names = f"{attributes.get('class') or ''} {attributes.get('id') or ''}"
    if tag != "body" and (is_hidden(attributes) or _names_furniture(names[:_NAME_CHARS])):
        return Region.LIKELY_FURNITURE
    return Region.ARTICLE if tag == "article" else None


@lru_cache(maxsize=4096)
def _names_furniture(names: str) -> bool:
    words = _DESCRIPTIVE_CLASS.sub("", _CAMEL_HUMP.sub("-", names).lower())
    return bool(_FURNITURE_NAME.search(words))
