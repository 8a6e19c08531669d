"""Reading what looks like JSON but does not parse: cut-off output, or a printed Python dict."""

import json
import re
from contextlib import suppress

_KEY = re.compile(r"""([{,])\s{0,80}+(["'])([A-Za-z_][\w .-]{0,40})\2 ?:""")
_ESCAPED_KEY = re.compile(r'[{,](?>\\{1,4}n| ){0,80}+\\{1,3}"[A-Za-z_]\w{0,40}\\{1,3}":')
_ESCAPE = re.compile(r"""\\(?:u[0-9a-fA-F]{4}|["'\\/nrt])""")
# Where a harness took out the middle of a long result, what follows belongs to another hit.
_CUT = re.compile(r"(?:…|\.\.\.) ?\[?\d{1,9} (?:tokens|chars|characters|bytes|lines) truncated\]?")
_PUNCTUATION = " \t\r\n\"'[]{},"


def loose_records(text: str) -> list[str | dict[str, str]] | None:
    """The flat records in a text, and the text between them; None if it has no such fields.

    >>> loose_records('[{"url": "https://a.example", "text": "One"}, {"url": "https://b.exa')
    [{'url': 'https://a.example', 'text': 'One'}, {'url': 'https://b.exa'}]
    """
    for _ in range(2):
        # JSON inside a JSON string: its keys outnumber those of the wrapper.
        if len(_ESCAPED_KEY.findall(text)) > len(_KEY.findall(text)):
            text = _unescaped(text)
    if not _KEY.search(text):
        return None
    return [item for part in _CUT.split(text) for item in _records(part)]


def _records(text: str) -> list[str | dict[str, str]]:
    keys = list(_KEY.finditer(text))
    opening = text[: keys[0].start() if keys else None].strip(_PUNCTUATION)
    records: list[dict[str, str]] = [{}]
    previous = ""
    for key, following in zip(keys, [*keys[1:], None], strict=False):
        closes = key[1] == "{" and previous.rstrip(" \t\r\n,").endswith("}")
        if closes or key[3] in records[-1]:
            records.append({})
        previous = text[key.end() : following.start() if following else None]
        if value := previous.strip(_PUNCTUATION):
            records[-1][key[3]] = "" if value in ("null", "None") else _unescaped(value)
    return [*filter(None, [_unescaped(opening)]), *filter(None, records)]


def _unescaped(text: str) -> str:
    text = _ESCAPE.sub(lambda match: json.loads(f'"{match[0]}"'.replace("\\'", "'")), text)
    with suppress(UnicodeError):  # join the halves of surrogate pairs
        text = text.encode("utf-16", "surrogatepass").decode("utf-16")
    return text
