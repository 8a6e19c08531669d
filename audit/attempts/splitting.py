"""Splitting a result into its pages, so that one hit's company never meets another's number.

No words are dropped: what belongs to no hit is gathered into one last piece.
"""

import re
from collections.abc import Collection
from typing import Any

from audit.attempts import pieces as keys
from audit.attempts.loose_json import loose_records
from audit.attempts.pieces import Piece, is_machinery, is_url, plain_key
from audit.attempts.text_hits import split_hits
from audit.inputs.blocks import TEXT_BLOCKS
from audit.inputs.values import DECODER, Record, as_record, as_text, decoded
from snapshot.times import claimed_time

_SHELL_HEADER = re.compile(
    r"(?:(?:Chunk ID|Wall time|Exit code|Original token count|Total output lines): [\w. -]{1,40}\n"
    r"|Process (?:exited with code|running with session ID) -?\d{1,20}\n){1,8}Output:\n?"
)
_LINE_NUMBER = re.compile(r"^ {0,8}\d{1,8}(?:→|\t)", re.MULTILINE)
_NUMBERED = re.compile(r" {0,8}\d{1,8}→| {1,8}\d{1,8}\t|1\t")
_JSON_START = re.compile(r'(?:\[\s{0,80}+)?\{\s{0,80}+"')
_ECHO = re.compile(r'query: "(.{1,500})"')
_WORD_GAP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_")
_LONGEST_CELL = 80


def split(content: object, echoes: Collection[str] = (), *, one_page: bool = False) -> list[Piece]:
    """The hits in a result, then the rest of it.

    ``echoes`` are the call's own arguments: a tool that quotes the query back reveals nothing.
    """
    splitter = _Splitter(echoes, one_page)
    rest: list[str] = []
    splitter.walk(content, rest, in_hit=False)
    text = "\n".join(rest).strip()
    return splitter.hits + ([Piece(text, is_hit=False)] if text else [])


class _Splitter:
    def __init__(self, echoes: Collection[str], one_page: bool) -> None:
        self.echoes, self.one_page = echoes, one_page
        self.hits: list[Piece] = []

    def walk(self, value: object, lines: list[str], in_hit: bool, key: str = "") -> None:
        """Put hits into ``self.hits`` and all other text into ``lines``."""
        value = decoded(value)
        if isinstance(value, dict):
            if in_hit or not self._take_hit(value, is_listed=False):
                self._walk_fields(value, lines, in_hit, key)
        elif isinstance(value, list):
            self._walk_list(value, lines, in_hit, key)
        elif isinstance(value, str) and not in_hit:
            self._walk_text(value, lines, key)
        elif value is not None and value != "":
            lines.append(_labelled(key, value))

    def _walk_fields(self, record: Record, lines: list[str], in_hit: bool, name: str) -> None:
        if name and plain_key(name) not in keys.TEXT_KEYS:
            lines.append(f"{_spaced(name)}:")
        if "case_id" in record and not in_hit:
            # A line of an answers file, whose fields mean something only as one row.
            row = {k: v for k, v in record.items() if _is_cell(v) and not is_machinery(k, v)}
            if table := _table([row]):
                lines += ["", *table, ""]
                record = {key: record[key] for key in record if key not in row}
        for key, value in record.items():
            if is_url(key):
                self._take_hit({"url": key, **(as_record(value) or {"text": value})}, True)
            elif not is_machinery(key, value) and as_text(value) not in self.echoes:
                self.walk(value, lines, in_hit, key)

    def _walk_list(self, items: list[Any], lines: list[str], in_hit: bool, key: str) -> None:
        rest = [
            item
            for item in items
            if not (isinstance(item, dict) and self._take_hit(item, True, in_hit))
        ]
        if table := _table(rest):
            lines += ["", _spaced(key), *table, ""]
            return
        for item in rest:
            own: list[str] = []
            self.walk(item, own, in_hit, key)
            is_passage = isinstance(item, str) and " " in item and not (in_hit or self.one_page)
            if is_passage and len(rest) > 1:
                self.hits += [Piece("\n".join(own))] if own else []
            else:
                lines += [*own, ""]

    def _walk_text(self, text: str, lines: list[str], key: str) -> None:
        if header := _SHELL_HEADER.match(text):
            text = text[header.end() :]
        if _NUMBERED.match(text):
            text = _LINE_NUMBER.sub("", text)
        if text[:1] in ('"', "[") and (inner := _json_value(text)) is not None:
            self.walk(inner, lines, False, key)
            return
        text = _ECHO.sub(lambda echo: "query:" if echo[1] in self.echoes else echo[0], text)
        for part in _json_parts(text):
            if isinstance(part, str):
                self._walk_prose(part, lines, key)
            else:
                self.walk(part, lines, False)

    def _walk_prose(self, text: str, lines: list[str], key: str) -> None:
        hits, rest = split_hits(text, is_one_page=self.one_page)
        self.hits += hits
        records = loose_records(rest)
        for item in [rest] if records is None else records:
            if isinstance(item, str):
                lines += [_labelled(key, item)] if item.strip() else []
            elif not self._take_hit(item, is_listed=True):
                self._walk_fields(item, lines, True, "")
                lines.append("")

    def _take_hit(self, record: Record, is_listed: bool, in_hit: bool = False) -> bool:
        """Make a piece of a record, if it is a page. False if it is not."""
        record = _with_metadata(record)
        names = {plain_key(key): key for key in reversed(record)}
        url = next(
            (record[names[key]] for key in keys.URL_KEYS if _has_url(record, names, key)), ""
        )
        has_title = any(key in names for key in keys.TITLE_KEYS)
        has_text = not keys.TEXT_KEYS.isdisjoint(names)
        is_block = as_text(record.get("type")) in TEXT_BLOCKS or "tooluseid" in names
        if in_hit and not (url and (has_title or has_text)):
            return False
        if not url and not (is_listed and (has_title or has_text) and not is_block):
            return False
        rest = {key: value for key, value in record.items() if not url or value != url}

        def take(candidates: tuple[str, ...], *, is_time: bool = True) -> str:
            for key in candidates:
                value = rest.get(names.get(key, ""))
                if isinstance(value, str) and (claimed_time(value[:99]) if is_time else value):
                    return str(rest.pop(names[key]))
            return ""

        piece = Piece("", url, take(keys.TITLE_KEYS, is_time=False))
        # On a record that is no article, such as a calendar's, `date` is the event's.
        piece.published = take(
            keys.PUBLISHED_KEYS if url and has_text else keys.PUBLISHED_KEYS[:-1]
        )
        piece.modified, piece.captured = take(keys.MODIFIED_KEYS), take(keys.CAPTURED_KEYS)
        self.hits.append(piece)
        lines: list[str] = []
        # The page's text comes first, so that offsets into the piece are offsets into the page.
        for key in sorted(rest, key=lambda key: plain_key(key) not in keys.TEXT_KEYS):
            if not is_machinery(key, rest[key]):
                self.walk(rest[key], lines, True, key)
        piece.text = "\n".join(lines)
        return True


def _has_url(record: Record, names: dict[str, str], key: str) -> bool:
    value = record[names[key]] if key in names else None
    is_address = isinstance(value, str) and key in ("url", "sourceurl") and " " not in value
    return bool(value) and (is_address or is_url(value))


def _with_metadata(record: Record) -> Record:
    """LangChain and Firecrawl keep a page's URL and title one level down."""
    metadata = as_record(record.get("metadata"))
    if not metadata or not metadata.keys().isdisjoint(record):
        return record
    return {key: value for key, value in record.items() if key != "metadata"} | metadata


def _json_parts(text: str) -> list[Any]:
    """A text as its prose and its JSON values. From JSON that does not parse on, all is prose."""
    parts: list[Any] = []
    end = 0
    while start := _JSON_START.search(text, end):
        try:
            value, after = DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            break
        parts += [text[end : start.start()], value]
        end = after
    return [*parts, text[end:]]


def _json_value(text: str) -> object:
    items = decoded(f"[{text}]")
    return items[0] if isinstance(items, list) and len(items) == 1 else None


def _table(items: list[Any]) -> list[str]:
    """Flat records with the same fields, such as an earnings history, as a Markdown table."""
    columns = as_record(items[0]).keys() if items else {}.keys()
    if len(columns) < 2 or any(as_record(item).keys() != columns for item in items):
        return []
    cells = [[item[column] for column in columns] for item in items]
    if not all(_is_cell(cell) for row in cells for cell in row):
        return []
    rows = [list(map(_spaced, columns)), *cells]
    return [f"| {' | '.join('' if cell is None else str(cell) for cell in row)} |" for row in rows]


def _is_cell(value: object) -> bool:
    return not isinstance(value, dict | list) and len(str(value)) <= _LONGEST_CELL


def _spaced(key: str) -> str:
    """
    >>> _spaced("reportedEPS"), _spaced("actual_eps")
    ('reported EPS', 'actual eps')
    """
    return _WORD_GAP.sub(" ", key)


def _labelled(key: str, value: object) -> str:
    return str(value) if not key or plain_key(key) in keys.TEXT_KEYS else f"{_spaced(key)}: {value}"
