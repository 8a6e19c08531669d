"""What a page says about itself: titles, descriptions, JSON-LD and dates."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from snapshot.captures import PageDate, well_formed
from snapshot.extract.dates import DateRole, date_role, is_date_field, spell_unix_time

_DESCRIBING = re.compile(
    r"title|descr|headline|keywords|summary|abstract|alt$|data\d|label\d", re.I
)
_JSON_PAIR = re.compile(r'"([\w@:]{1,40})"\s{0,9}:\s{0,9}"((?>[^"\\]|\\.)*+)')
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_CODE = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)", re.I | re.S)
_TIMES = 'time, [datetime], [itemprop^="date"]:not([content]), abbr.published, abbr.updated'
_IN_THE_PAST = re.compile(r"\b(?:ago|yesterday|just now)\b", re.I)
_TIME_CLASS = re.compile(r"updated|modified|published|pubdate", re.I)


@dataclass
class Metadata:
    title: str = ""
    social_title: str = ""
    lines: list[str] = field(default_factory=list)
    dates: list[PageDate] = field(default_factory=list)
    article_body: list[str] = field(default_factory=list)  # the first that JSON-LD gives

    def add_date(self, name: str, value: str) -> None:
        self.dates.append(PageDate(name, spell_unix_time(value)))


def read_metadata(tree: LexborHTMLParser) -> Metadata:
    found = Metadata()
    if title := tree.css_first("title:not(svg title)"):
        found.title = _one_line(title.text())
    for node in tree.css("meta[content], [itemprop][content]:not(meta)"):
        _read_meta(node, found)
    for node in tree.css('script[type*="ld+json" i]'):
        _read_linked_data(node.text(), found)
    for node in tree.css(_TIMES):
        _read_time(node, found)
    for node in tree.css("[alt], [title], [aria-label], input[value]:not([type=hidden])"):
        attributes = node.attributes
        labels = (attributes.get(name) for name in ("alt", "title", "aria-label", "value"))
        found.lines.extend(_one_line(label) for label in labels if label)
    found.lines.extend(_one_line(node.text(deep=False)) for node in tree.css("svg title"))
    for node in tree.css("template, iframe[srcdoc]"):
        found.lines.extend(_lines_in(node.attributes.get("srcdoc") or node.html or ""))
    return found


def _read_meta(node: LexborNode, found: Metadata) -> None:
    attributes = node.attributes
    value = _one_line(attributes.get("content") or "")
    names = (attributes.get(key) for key in ("property", "name", "itemprop", "http-equiv"))
    name = next(filter(None, names), "")
    if name == "og:title":
        found.social_title = value
    if _DESCRIBING.search(name):
        found.lines.append(value)
    elif is_date_field(name, value):
        found.add_date(name, value)


def _read_time(node: LexborNode, found: Metadata) -> None:
    attributes = node.attributes
    value = attributes.get("datetime") or attributes.get("title") or node.text()[:200]
    name = attributes.get("itemprop") or "time"
    if date_role(name) is DateRole.UNSTATED:
        hints = f"{attributes.get('class')} {'pubdate' if 'pubdate' in attributes else ''}"
        found_hints = sorted(hint.lower() for hint in _TIME_CLASS.findall(hints))
        # "published updated" marks a post that was never edited.
        if found_hints:
            name = f"time.{found_hints[0]}"
        elif _IN_THE_PAST.search(node.text()[:200]):
            name = "time.updated"  # even beside another story, it shows when the page was made
        elif node.parent and "byline" in (node.parent.attrs.get("class") or "").lower():
            name = "time.published"
    if is_date_field(name, value := _one_line(value)):
        found.add_date(name, value)


def _read_linked_data(source: str, found: Metadata) -> None:
    try:
        fields = list(_leaves(json.loads(source, strict=False)))
    except (ValueError, RecursionError):
        # Hand-made JSON-LD is often invalid, and its dates count all the same.
        fields = _JSON_PAIR.findall(source)
    for name, value in fields:
        value = well_formed(value)
        if is_date_field(name, value):
            found.add_date(name, value)
        elif not name.startswith("@") and not value.startswith(("http://", "https://", "/")):
            lines = list(_lines_in(html.unescape(value)))
            found.lines.extend(lines)
            if name == "articleBody" and not found.article_body:
                found.article_body = list(filter(None, lines))


def _leaves(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, int) and name.startswith("date"):
        yield name, str(value)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item, name)
    elif isinstance(value, dict):
        if isinstance(value.get("name"), str) and isinstance(value.get("value"), str | int | float):
            yield "property", f"{value['name']}: {value['value']}"
        for key, item in value.items():
            yield from _leaves(item, name if key == "@value" else key)


def _lines_in(markup: str) -> Iterator[str]:
    """The text of markup that is not part of the page's tree."""
    text = _TAG.sub(_tag_gap, _CODE.sub("", markup))
    return map(_one_line, html.unescape(text).splitlines())


def _tag_gap(tag: re.Match[str]) -> str:
    return "\n" if re.match(r"</?(?:p|br|div|li|h\d|tr|td)\b", tag[0], re.I) else ""


def _one_line(text: str) -> str:
    return " ".join(text.split())
