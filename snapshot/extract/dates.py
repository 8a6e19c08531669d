"""What the dates in a page's markup stand for."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from enum import StrEnum

from snapshot.captures import PageDate
from snapshot.times import claimed_time, iso


class DateRole(StrEnum):
    """Only the first two say when something was written."""

    PUBLISHED = "published"
    MODIFIED = "modified"
    SCHEDULED = "scheduled"  # an event, an expiry or a period covered: it may lie in the future
    UNSTATED = "unstated"  # such as a bare <time>, which may be any of the three


_ROLE_WORDS = (
    (DateRole.SCHEDULED, r"expir|valid|start|end_?(?:date|time)|until|deadline|due|event|next"),
    (DateRole.MODIFIED, r"modif|updat|revis|lastmod|edited|reviewed"),
    (DateRole.PUBLISHED, r"publi|pub.?(?:date|time)|creat|posted|issued|upload|(?:^|[.:])date$"),
)
_ROLES = [(role, re.compile(words, re.I)) for role, words in _ROLE_WORDS]
_DATE_NAME = re.compile(r"date|time", re.I)
_DATE_VALUE = re.compile(r"(?:19|20)\d\d|^\d\d?/\d\d?/\d\d\b")
_UNIX_TIME = re.compile(r"([0-6]\d{9})(\d{3})?(?:\.\d{1,9})?", re.A)
_LONGEST_DATE = 64


def date_role(name: str) -> DateRole:
    """The meaning of a ``PageDate`` name.

    >>> [date_role(name).value for name in ("og:updated_time", "validThrough", "DC.date", "time")]
    ['modified', 'scheduled', 'published', 'unstated']
    """
    return next((role for role, words in _ROLES if words.search(name)), DateRole.UNSTATED)


def spell_unix_time(text: str) -> str:
    """Unix seconds or milliseconds as ISO; any other text as it is.

    >>> spell_unix_time("1784599800000"), spell_unix_time("20260721")
    ('2026-07-21T02:10:00Z', '20260721')
    """
    if match := _UNIX_TIME.fullmatch(text):
        return iso(datetime.fromtimestamp(float(text) / (1000 if match[2] else 1), UTC))
    return text


def is_date_field(name: str, value: str) -> bool:
    """Whether a metadata field holds a date, by its name and the look of its value."""
    if (
        len(value) > _LONGEST_DATE
        or "://" in value
        or not _DATE_VALUE.search(spell_unix_time(value))
    ):
        return False
    if "publisher" in name.lower():
        return False
    return bool(_DATE_NAME.search(name)) or date_role(name) is not DateRole.UNSTATED


def published_at(dates: Iterable[PageDate]) -> str | None:
    """The first publication date that can be read."""
    for name, value in dates:
        if date_role(name) is DateRole.PUBLISHED:
            try:
                if claimed := claimed_time(value):
                    return claimed
            except ValueError:
                continue
    return None
