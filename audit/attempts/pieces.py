"""The parts that a tool's result is split into, and the field names that search tools use."""

import re
from dataclasses import dataclass

URL_KEYS = ("url", "sourceurl", "link", "href", "uri", "pageurl", "docid", "source", "id")
TITLE_KEYS = ("title", "headline")
TEXT_KEYS = frozenset(
    {"text", "content", "snippet", "snippets", "body", "highlights", "summary", "description"}
    | {"markdown", "rawcontent", "pagecontent", "historicaltext", "excerpt", "excerpts", "result"}
    | {"answer", "output", "extrasnippets", "html"}
)
PUBLISHED_KEYS = (
    "publishedat",
    "publisheddate",
    "published",
    "datepublished",
    "publicationdate",
    "publishedtime",
    "publishdate",
    "pubdate",
    "pageage",
    "date",
)
MODIFIED_KEYS = ("datemodified", "modifiedtime", "lastmodified", "lastupdated")
CAPTURED_KEYS = ("capturedat", "snapshotat", "validfrom", "capturedon")

# The run's own clock and a provider's bookkeeping say nothing about a page.
_MACHINERY_KEY = re.compile(
    r"(?:retrieved|fetched|accessed|requested|searched|generated)(?:at|on)?|cutoff(?:iso)?"
    r"|(?:snapshot)?asof|timestamp|now|today|current(?:date|time)|validto|\w*sha256|score"
    r"|highlightscores|(?:next)?offset|favicon|image|thumbnail|requestid|tooluseid|type|provider"
    r"|durationms|searchtime|bytes|code|codetext|rankingishistorical|rank|position"
)
_NOT_LETTERS = re.compile(r"[\W_]")


@dataclass(slots=True)
class Piece:
    """One hit of a result, or (``is_hit`` false) whatever stood around the hits."""

    text: str
    url: str = ""
    title: str = ""
    published: str = ""
    modified: str = ""
    captured: str = ""
    is_hit: bool = True


def plain_key(key: str) -> str:
    """
    >>> plain_key("publishedDate"), plain_key("Source URL")
    ('publisheddate', 'sourceurl')
    """
    return _NOT_LETTERS.sub("", key).lower()


def is_machinery(key: str, value: object) -> bool:
    """Whether a field can be left out. Words never are, whatever they are filed under."""
    has_words = isinstance(value, dict) or (isinstance(value, str) and value.count(" ") > 1)
    is_nested = isinstance(value, list) and not all(isinstance(item, float) for item in value)
    return not (has_words or is_nested) and _MACHINERY_KEY.fullmatch(plain_key(key)) is not None


def is_url(value: object) -> bool:
    return (
        isinstance(value, str)
        and value.startswith(("http://", "https://"))
        and len(value.split(maxsplit=1)) == 1
    )
