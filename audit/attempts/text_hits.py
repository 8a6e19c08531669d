"""Finding the hits in a search result that is plain text or Markdown."""

import re
from typing import NamedTuple

from audit.attempts.pieces import PUBLISHED_KEYS, TITLE_KEYS, Piece, is_machinery, plain_key
from snapshot.times import claimed_time

_MARKER = r"(?:#{1,6} |[-*•] |\[?\d{1,3}[.)\]] )"
_ADDRESS = r"(?P<url>https?://[^\s<>]{1,2000}+)"
_URL_LINE = re.compile(
    rf"{_MARKER}?(?:\*{{0,2}}(?:url|link|source(?: url)?)\*{{0,2}}:\*{{0,2}} ?)?<?{_ADDRESS}>?",
    re.IGNORECASE,
)
_LINK_LINE = re.compile(
    rf"{_MARKER}{{0,2}}\*{{0,2}}\[(?P<title>[^\[\]]{{1,400}})\]"
    r"\((?P<url>https?://(?>[^\s()]|\([^\s()]{0,200}\)){1,2000}+)\)\*{0,2}(?P<rest>.*)"
)
_LISTED_LINE = re.compile(
    rf"{_MARKER}(?P<title>.{{1,300}}?) (?:[-–—|] |\()(?P<url>https?://[^\s()]{{1,2000}}+)\)?"
    r"(?P<rest>.*)"
)
_FIELD_LINE = re.compile(rf"{_MARKER}?\*{{0,2}}([A-Za-z][A-Za-z _]{{1,24}})\*{{0,2}}:\*{{0,2}}(.*)")
_HEADING = re.compile(rf"(?:{_MARKER}|\*\*)(.+)")
_RULE = re.compile(r"[-=_*]{3,}")
_TAGGED_HIT = re.compile(r"<(?:search_)?(?:result|document|doc|hit|item|article|page)\b[^<>]*+>")
_TAGGED_END = re.compile(r"</(?:search_)?(?:result|document|doc|hit|item|article|page)>")
_ATTRIBUTE = re.compile(r"""\b([a-z_]{1,20})=["']([^"'<>]{1,2000})["']""")
_TAGGED_FIELD = re.compile(r"<([a-z_]{1,20})>([^<]*+)</\1>")
_HEADER_LINES = 8


class _Anchor(NamedTuple):
    """A line that gives a hit's URL."""

    line: int
    url: str
    title: str = ""
    rest: str = ""


def split_hits(text: str, *, is_one_page: bool = False) -> tuple[list[Piece], str]:
    """The hits in a text, and all that is left of it.

    ``is_one_page`` says that the call fetched one URL, so that its lists of links are its own.
    """
    if "http" not in text:
        return [], text
    lines = _untagged(text).split("\n") if not is_one_page else text.split("\n")
    anchors = _anchors(lines, is_one_page)
    if not anchors:
        return [], text
    floors = [0, *(anchor.line + 1 for anchor in anchors)]
    if _titles_follow(lines, anchors[0]):
        floors = [anchor.line for anchor in anchors]
    starts = [_start(lines, anchor, floor) for anchor, floor in zip(anchors, floors, strict=False)]
    pieces, rest = [], lines[: starts[0]]
    for anchor, start, limit in zip(anchors, starts, [*starts[1:], len(lines)], strict=True):
        end = _end(lines, anchor, limit)
        pieces.append(_piece(lines[start : anchor.line], anchor, lines[anchor.line + 1 : end]))
        rest += lines[end:limit]
    return pieces, "\n".join(rest)


def _untagged(text: str) -> str:
    """Rewrite hits in XML tags, as prompts often hold them, as blocks of fields."""
    if not _TAGGED_END.search(text):
        return text

    def opening(tag: re.Match[str]) -> str:
        return "\n---\n" + "".join(f"{key}: {value}\n" for key, value in _ATTRIBUTE.findall(tag[0]))

    text = _TAGGED_END.sub("\n---\n", _TAGGED_HIT.sub(opening, text))
    return _TAGGED_FIELD.sub(lambda field: f"{field[1]}: {field[2].strip()}\n", text)


def _anchors(lines: list[str], is_one_page: bool) -> list[_Anchor]:
    fields, links = [], []
    for number, line in enumerate(map(str.strip, lines)):
        if "http" not in line:
            continue
        if match := _URL_LINE.fullmatch(line):
            fields.append(_Anchor(number, match["url"]))
        elif match := _LINK_LINE.match(line) or _LISTED_LINE.match(line):
            links.append(_Anchor(number, match["url"], match["title"], match["rest"]))
    # A page's own text may hold links and addresses. The most explicit kind marks the hits.
    labelled = [anchor for anchor in fields if _field(lines[anchor.line])[0] == "url"]
    if is_one_page:
        return labelled[:1] if labelled and labelled[0].line < _HEADER_LINES else []
    anchors = labelled or (fields if len(fields) >= len(links) else links)
    return anchors if len(anchors) > 1 or labelled or _opens_text(anchors) else []


def _opens_text(anchors: list[_Anchor]) -> bool:
    return bool(anchors) and anchors[0].line < 3


def _field(line: str) -> tuple[str, str]:
    match = _FIELD_LINE.match(line.strip())
    return (plain_key(match[1]), match[2].strip()) if match else ("", "")


def _titles_follow(lines: list[str], first: _Anchor) -> bool:
    """Whether each hit opens with its URL, so that a title above one is the previous hit's."""
    above, below = lines[: first.line][-_HEADER_LINES:], lines[first.line + 1 : first.line + 4]
    return not _has_title(above) and _has_title(below)


def _has_title(lines: list[str]) -> bool:
    return any(_field(line)[0] in TITLE_KEYS for line in lines)


def _start(lines: list[str], anchor: _Anchor, floor: int) -> int:
    """A hit begins at its title, or else at the paragraph that holds its URL."""
    if anchor.title:
        return anchor.line
    above = range(anchor.line - 1, floor - 1, -1)
    for number in above[:_HEADER_LINES]:
        line = lines[number].strip()
        if _RULE.fullmatch(line):
            return number + 1
        if _field(line)[0] in TITLE_KEYS:
            return number
        if not line and number < anchor.line - 1:
            break
    for number in above[:2]:
        if _HEADING.match(lines[number].strip()) and not _field(lines[number])[0]:
            return number
    start = next((number + 1 for number in above if not lines[number].strip()), None)
    return start if start is not None else anchor.line if floor else 0


def _end(lines: list[str], anchor: _Anchor, limit: int) -> int:
    """A list's item ends with its paragraph. Any other hit runs on to the next."""
    if not anchor.title or lines[anchor.line].lstrip().startswith(("#", "[", "**")):
        return limit
    for number in range(anchor.line + 2, limit):
        if not lines[number - 1].strip() and lines[number][:1].strip():
            return number
    return limit


def _piece(above: list[str], anchor: _Anchor, below: list[str]) -> Piece:
    piece = Piece("", anchor.url, anchor.title)
    kept = [anchor.rest.lstrip(" :-–—")]
    for number, line in enumerate([*above, *below]):
        key, value = _field(line) if number < len(above) + _HEADER_LINES else ("", "")
        heading = _HEADING.match(line.strip()) if number < len(above) else None
        if key in TITLE_KEYS and not piece.title:
            piece.title = value
        elif key in PUBLISHED_KEYS and not piece.published and claimed_time(value):
            piece.published = value
        elif heading and not key and not piece.title:
            piece.title = heading[1].strip("* ")
        elif not (_RULE.fullmatch(line.strip()) or (key and is_machinery(key, value))):
            kept.append(line)
    piece.text = "\n".join(kept).strip()
    return piece
