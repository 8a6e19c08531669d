"""Telling what each file is by its content."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from audit.inputs import claude_code, evidence, inspect_log, inspect_sample, research
from audit.inputs.formats import FORMATS, Input
from audit.inputs.records import read_flat
from audit.inputs.values import Record, as_list, as_record, fields
from snapshot.corpus import is_corpus
from snapshot.errors import InputError
from snapshot.files import DAMAGED_COMPRESSION, BrokenLine, open_binary, walk
from snapshot.rows import Row, read_rows
from snapshot.sources.evidence import BOOKKEEPING_FILES
from snapshot.sources.page_tables import read_page_table
from snapshot.sources.pages import is_page

_RECORDS_LOOKED_AT = 500  # sessions can open with many lines of bookkeeping
_NOT_A_LOG = "It is not a corpus, a pages file or a log of a known format."
_DOCUMENTATION = re.compile(r"(?:readme|licen[cs]e|notice|changelog)(?:\.\w+)?", re.IGNORECASE)
_HARNESS_FILES = (*BOOKKEEPING_FILES, research.MANIFEST, "sessions-index.json")
_REPORT_FILES = frozenset(
    {"report.html", "summary.json", "summary.md", "verdicts.jsonl", "attempts.jsonl"}
    | {"attempts.csv", "rerun.txt", "decisions.jsonl", "report-data.json"}
)
_TABLE_COLUMNS = (
    *("cutoff_iso", "ticker", "period_end_date", "actual_eps", "eps", "revenue", "consensus_eps"),
    *("eps_gaap", "net_income", "report_date", "eps_prediction", "forecast_eps", "submitted_at"),
    "label",
)
_PAGE_COLUMNS = ("url", "source_url", "text", "html", "title", "snippet", "content", "body")
_LONGEST_CELL = 300  # a table of cases or forecasts holds no prose


def discover(paths: Iterable[Path]) -> list[Input]:
    """Every file named or under a folder named, with what it holds. None is left out."""
    named = [Path(path) for path in paths]
    # A shell pattern such as logs/* names a README too, but one file alone is meant to be read.
    inputs = {path.resolve(): _described(path, named == [path]) for path in walk(named)}
    for session in [item.path for item in inputs.values() if item.kind == claude_code.SESSION]:
        if (subagents := session.with_suffix("") / "subagents").is_dir():
            for path in walk([subagents]):
                inputs.setdefault(path.resolve(), _described(path, is_alone=False))
    folders = {item.path.parent for item in inputs.values() if item.kind == evidence.NAME}
    return [_as_evidence(item, folders) for item in inputs.values()]


def _described(path: Path, is_alone: bool) -> Input:
    try:
        found = _identify(path)
    except OSError as error:
        return Input(path, "unknown", f"It cannot be read ({error.strerror or error}).")
    if is_alone and found.kind == "aside":
        return Input(path, "unknown", f"It is {found.reason}, not something to audit.")
    return found


def _as_evidence(item: Input, folders: set[Path]) -> Input:
    """A damaged record still belongs to its case, which is then unchecked."""
    is_record = evidence.RECORD_FILE.fullmatch(item.path.name) and (
        item.path.parent in folders or item.path.parent.parent in {f.parent for f in folders}
    )
    return Input(item.path, evidence.NAME) if is_record and item.kind == "unknown" else item


def _identify(path: Path) -> Input:
    if not path.exists():
        return Input(path, "unknown", "It is a link to a file that is not there.")
    if not path.is_file():
        return Input(path, "unknown", "It is not a regular file. Save the log to a file first.")
    if is_corpus(path):
        return Input(path, "corpus")
    if reason := _companion(path):
        return Input(path, "aside", reason)
    if path.name == research.FILE and path.with_name(research.MANIFEST).is_file():
        return Input(path, research.NAME)
    try:
        with open_binary(path) as stream:
            head = stream.read(4096)
    except DAMAGED_COMPRESSION:
        head = b""
    if head.startswith(inspect_log.ZIP_MAGIC):
        return _identify_archive(path)
    if head.startswith((b"WARC/", b"filedesc://", b"<SEC-DOCUMENT>")):
        return Input(path, "unknown", "It is an archive: put it in a corpus with `snapshot add`.")
    values = []
    for value in islice(_values(path), _RECORDS_LOOKED_AT):
        if kind := _kind_of(as_record(value)):
            return Input(path, kind)
        values.append(value)
    return _identify_other(path, head, values)


def _values(path: Path) -> Iterator[Any]:
    for _, value in read_flat(path):
        yield from as_list(value)


def _kind_of(record: Record) -> str:
    if is_page(record):
        return "pages"
    return next((name for name, known in FORMATS.items() if known.matches(record)), "")


def _companion(path: Path) -> str:
    """What a file is, where its name and its neighbours say so."""
    if path.name in _HARNESS_FILES or path.name.endswith(".manifest.json"):
        return "a harness's bookkeeping"
    if path.name in _REPORT_FILES and all(
        path.with_name(name).is_file() for name in ("report.html", "summary.json")
    ):
        return "part of an audit report"
    if path.parent.name == claude_code.SPILL_FOLDER and any(
        path.parent.parent.parent.glob("*.jsonl")
    ):
        return "a spilled tool result, which is read with its session"
    if path.parent.name == "subagents" and path.name.endswith(".meta.json"):
        return "a harness's bookkeeping"
    if path.name.endswith(("-wal", "-shm", "-journal")) and is_corpus(str(path).rsplit("-", 1)[0]):
        return "a corpus's journal"
    return ""


def _identify_archive(path: Path) -> Input:
    if inspect_log.is_archive(path):
        return Input(path, inspect_sample.NAME)
    if path.suffix.lower() == ".xlsx":
        return _identify_table(path) or Input(path, "unknown", _NOT_A_LOG)
    return Input(path, "unknown", "It is a ZIP file that is cut short, or is not an Inspect log.")


def _identify_other(path: Path, head: bytes, values: list[Any]) -> Input:
    if _DOCUMENTATION.fullmatch(path.name):
        return Input(path, "aside", "documentation")
    if not values:
        return Input(path, "unknown", "It is empty.")
    broken = [value for value in values if isinstance(value, BrokenLine)]
    if table := _identify_table(path, may_be_pages=bool(broken)):
        return table
    if broken and (head.lstrip().startswith((b"{", b"[")) or not broken[0].text):
        return Input(path, "unknown", f"It is {broken[0].reason}.")
    return Input(path, "unknown", _NOT_A_LOG)


def _identify_table(path: Path, may_be_pages: bool = True) -> Input | None:
    """A table is passed over only if every row shows that it holds no page."""
    with suppress(InputError):
        if may_be_pages and read_page_table(path):
            return Input(path, "pages")
    with suppress(InputError):
        if all(map(_is_table_row, read_rows(path))):
            return Input(path, "aside", "a table of cases, answers or forecasts")
    return None


def _is_table_row(row: Row) -> bool:
    is_terse = all(
        len(str(cell)) <= _LONGEST_CELL for key, cell in fields(row.cells) if key != "error"
    )
    return is_terse and any(map(row.has, _TABLE_COLUMNS)) and not any(map(row.has, _PAGE_COLUMNS))
