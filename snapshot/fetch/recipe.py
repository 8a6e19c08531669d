"""A recipe: one TOML file that names a corpus, its cases and every source that fills it."""

import os
import tomllib
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import MISSING, dataclass, fields
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, get_args

from snapshot.errors import InputError
from snapshot.fetch.settings import SETTINGS, Settings
from snapshot.rows.formats import _decode, _read_within_limit

VERSION = 1

T = TypeVar("T")

_EXPORT_FORMATS = ("pages", "streetbench", "warc")
_EXAMPLES: dict[object, str] = {
    int: "a whole number, such as 30",
    float: "a number, such as 2.5",
    bool: "true or false",
    str: 'text in quotes, such as "abc"',
    Path: 'a path in quotes, such as "cases.jsonl"',
    date: "a day, such as 2026-07-01",
    tuple[str, ...]: 'a list of text, such as ["a", "b"]',
}


@dataclass(frozen=True, kw_only=True)
class Export:
    out: Path
    format: str
    unaudited: bool = False

    def __post_init__(self) -> None:
        if self.format not in _EXPORT_FORMATS:
            raise InputError(f"format is '{self.format}'. Use {', '.join(_EXPORT_FORMATS)}.")
        if self.format == "streetbench" and not self.unaudited:
            raise InputError(
                "StreetBench shows its documents to an agent, and a build is not sealed. Export "
                "what `audit clean` writes, or set unaudited = true."
            )


@dataclass(frozen=True, kw_only=True)
class _Head:
    corpus: Path | None = None
    cases: Path
    add: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Recipe:
    corpus: Path
    cases: Path
    add: tuple[str, ...]  # paths and URLs, as for `snapshot add`
    fetches: tuple[Settings, ...]
    exports: tuple[Export, ...]


def load_recipe(path: Path) -> Recipe:
    """Read and check a recipe. Its paths are relative to its own folder."""
    text = _decode(path, _read_within_limit(path))
    try:
        return _recipe(tomllib.loads(text), path)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = " In a path, write / instead of \\." if "\\" in text else ""
        raise InputError(f"not valid TOML: {error}.{hint}", path) from None
    except InputError as error:
        raise InputError(str(error), path) from None


def _recipe(document: dict[str, Any], path: Path) -> Recipe:
    if document.pop("version", VERSION) != VERSION:
        raise InputError(f"only version {VERSION} recipes can be read. Upgrade snapshot-audit.")
    folder = path.parent
    _check_keys(document, [*SETTINGS, "export", *(field.name for field in fields(_Head))])
    fetches = [
        _section(kind, table, folder, f"in [{name}], ")
        for name, kind in SETTINGS.items()
        for table in _tables(document, name)
    ]
    exports = [_section(Export, t, folder, "in [export], ") for t in _tables(document, "export")]
    head = _section(_Head, document, folder, "")
    if not fetches and not head.add:
        sections = ", ".join(f"[{name}]" for name in SETTINGS)
        raise InputError(f"it names no source. Give add = [...], or one of {sections}.")
    return Recipe(
        corpus=head.corpus or path.with_suffix(".db"),
        cases=head.cases,
        add=tuple(name if "://" in name else str(_path(name, folder)) for name in head.add),
        fetches=tuple(fetches),
        exports=tuple(exports),
    )


def _tables(document: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """Take ``[name]``, or each ``[[name]]``, out of the document."""
    found = document.pop(name, [])
    tables = found if isinstance(found, list) else [found]
    if not all(isinstance(table, dict) for table in tables):
        raise InputError(f"{name} must be a section. Write [{name}] on a line of its own.")
    return tables


def _section(kind: type[T], table: Mapping[str, Any], folder: Path, place: str) -> T:
    declared = {field.name: field for field in fields(kind)}  # type: ignore[arg-type]
    table = {key.replace("-", "_"): value for key, value in table.items()}
    try:
        _check_keys(table, declared)
        for name, field in declared.items():
            if field.default is MISSING and name not in table:
                raise InputError(f"{name} is missing. Set it to {_EXAMPLES[field.type]}.")
        return kind(**{k: _typed(k, v, declared[k].type, folder) for k, v in table.items()})
    except InputError as error:
        raise InputError(f"{place}{error}") from None


def _check_keys(table: Mapping[str, Any], known: Collection[str]) -> None:
    for key in table:
        if key in known:
            continue
        if "key" in key.lower():
            hint = "Recipes get shared, so a key is only read from EXA_API_KEY."
        elif any(field.name == key for field in fields(_Head)):
            hint = "Move it above the first section."
        elif close := get_close_matches(key, known, n=1):
            hint = f"Did you mean {close[0]}?"
        else:
            hint = f"The settings here are {', '.join(known)}."
        raise InputError(f"there is no setting {key}. {hint}")


def _typed(key: str, value: Any, declared: object, folder: Path) -> Any:
    wanted = get_args(declared)[0] if isinstance(declared, UnionType) else declared
    if wanted == tuple[str, ...]:
        items = value if isinstance(value, list) else [value]
        if all(isinstance(item, str) for item in items):
            return tuple(items)
    elif type(value) is wanted or (wanted is float and type(value) is int):
        return value
    elif wanted is Path and isinstance(value, str):
        return _path(value, folder)
    elif wanted is date and isinstance(value, str):
        with suppress(ValueError):
            return date.fromisoformat(value)
    raise InputError(f"{key} must be {_EXAMPLES[wanted]}.")


def _path(text: str, folder: Path) -> Path:
    if not text.isprintable():  # as from "data\new.csv"
        raise InputError(f"the path {text!r} holds an escape. Write / instead of \\.")
    return folder / os.path.expanduser(text)
