"""The URLs, prefixes and queries that the user asked for, from flags and from files."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from snapshot.cases import Case
from snapshot.errors import InputError
from snapshot.fetch.queries import DEFAULT_QUERIES, check_template, fill
from snapshot.fetch.settings import ArchiveSettings, ExaSettings, UrlSettings
from snapshot.limits import MAX_QUERY_CHARS
from snapshot.rows import read_rows
from snapshot.rows.formats import _decode, _read_within_limit

_TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".xlsx")


class Target(NamedTuple):
    """A URL, or every URL that starts with it. With a ``case_id`` it is for that case alone."""

    url: str
    is_prefix: bool = False
    case_id: str | None = None


def load_targets(settings: UrlSettings, case_ids: Collection[str]) -> list[Target]:
    targets = [_target(url) for url in settings.urls]
    if isinstance(settings, ArchiveSettings):
        targets += [_target(prefix)._replace(is_prefix=True) for prefix in settings.prefixes]
    if path := settings.url_file:
        targets += _file_targets(path, case_ids)
    return targets


def targets_for(case: Case, targets: Iterable[Target]) -> list[Target]:
    filled = (
        Target(fill(target.url, case, quote), target.is_prefix)
        for target in targets
        if target.case_id in (None, case.case_id)
    )
    return list(dict.fromkeys(filled))


def load_queries(settings: ExaSettings) -> list[str]:
    """The user's templates; the default ones if there are neither queries nor URLs."""
    queries = [_query(text) for text in settings.queries]
    if path := settings.query_file:
        for line, text in _lines(path):
            with _at(path, line):
                queries.append(_query(text))
    if queries or settings.urls or settings.url_file:
        return list(dict.fromkeys(queries))
    return list(DEFAULT_QUERIES)


def _query(text: str) -> str:
    if not 0 < len(text.strip()) <= MAX_QUERY_CHARS:
        raise InputError(f"A query needs 1 to {MAX_QUERY_CHARS:,} characters.")
    return check_template(text.strip())


def _target(text: str, case_id: str | None = None) -> Target:
    """
    >>> _target(" <acme.example/news/*> ")
    Target(url='acme.example/news/', is_prefix=True, case_id=None)
    """
    url = check_template(text.strip().strip("<>\"'").partition("#")[0])
    try:
        parts = urlsplit(url if "://" in url else f"https://{url}")
        is_valid = parts.scheme in ("http", "https") and "." in (parts.hostname or "")
    except ValueError:
        is_valid = False
    if not is_valid or len(url.split()) != 1 or not url.isprintable():
        raise InputError(f"'{text[:200]}' is not one web address. Write it like https://host/path.")
    return Target(url.removesuffix("*"), url.endswith("*"), case_id)


def _file_targets(path: Path, case_ids: Collection[str]) -> list[Target]:
    entries: list[tuple[int | None, str, str | None]]
    if path.suffix.lower() in _TABLE_SUFFIXES:
        rows = read_rows(path, ("url",))
        entries = [(row.line, row.text("url") or "", row.text("case_id")) for row in rows]
    else:
        entries = [(line, text, None) for line, text in _lines(path)]
    targets = []
    for line, url, case_id in entries:
        with _at(path, line):
            if case_id is not None and case_id not in case_ids:
                raise InputError(f"the cases file has no case '{case_id}'. Check its spelling.")
            targets.append(_target(url, case_id))
    if not targets:
        raise InputError("there are no URLs in it. Add a row for each.", path)
    return targets


def _lines(path: Path) -> list[tuple[int, str]]:
    numbered = enumerate(_decode(path, _read_within_limit(path)).splitlines(), start=1)
    lines = [(n, text.strip()) for n, text in numbered if text.strip()[:1] not in ("", "#")]
    if not lines:
        raise InputError("it holds only comments. Write one entry a line.", path)
    return lines


@contextmanager
def _at(path: Path, line: int | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(str(error), path, line) from None
