"""Telling what each file is by its content."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from audit.inputs import claude_code, evidence, inspect_log, inspect_sample, research
from audit.inputs.formats import FORMATS, Input
from audit.inputs.records import read_flat
from audit.inputs.values import Record, as_list, as_record, fields
from snapshot.corpus import is_corpus
from snapshot.files import DAMAGED_COMPRESSION, BrokenLine, open_binary, walk
from snapshot.sources.evidence import BOOKKEEPING_FILES

_RECORDS_LOOKED_AT = 500  # sessions can open with many lines of bookkeeping
_NOT_A_LOG = "It is not a corpus, a pages file or a log of a known format."
_DOCUMENTATION = re.compile(r"(?:readme|licen[cs]e|notice|changelog)(?:\.\w+)?", re.IGNORECASE)
_HARNESS_FILES = (*BOOKKEEPING_FILES, research.MANIFEST, "sessions-index.json")
_REPORT_FILES = frozenset(
    {"report.html", "summary.json", "summary.md", "verdicts.jsonl", "attempts.jsonl"}
    | {"attempts.csv", "rerun.txt", "decisions.jsonl", "report-data.json"}
)
_TABLE_HEADER = re.compile(rb"(?im)(?:^|[,;\t\xbf])\"?case[ _-]?id\"?[ ]{0,9}(?:[,;\t]|\r?$)")
_TABLE_COLUMNS = frozenset(
    {"cutoff_iso", "ticker", "period_end_date", "actual_eps", "eps", "revenue", "consensus_eps"}
    | {"eps_gaap", "net_income", "report_date", "eps_prediction", "forecast_eps", "submitted_at"}
)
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
    if ("url" in record or "source_url" in record) and ("text" in record or "html" in record):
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
        return Input(path, "aside", "a spreadsheet")
    return Input(path, "unknown", "It is a ZIP file that is cut short, or is not an Inspect log.")


def _identify_other(path: Path, head: bytes, values: list[Any]) -> Input:
    if _DOCUMENTATION.fullmatch(path.name):
        return Input(path, "aside", "documentation")
    broken = [value for value in values if isinstance(value, BrokenLine)]
    is_csv = broken and _TABLE_HEADER.search(head) and _is_terse(line.text for line in broken)
    if is_csv or (values and all(map(_is_table_row, values))):
        return Input(path, "aside", "a table of cases, answers or forecasts")
    if not values:
        return Input(path, "unknown", "It is empty.")
    if broken and (head.lstrip().startswith((b"{", b"[")) or not broken[0].text):
        return Input(path, "unknown", f"It is {broken[0].reason}.")
    return Input(path, "unknown", _NOT_A_LOG)


def _is_table_row(value: object) -> bool:
    record = as_record(value)
    is_row = "case_id" in record and not _TABLE_COLUMNS.isdisjoint(record)
    return is_row and _is_terse(str(cell) for key, cell in fields(record) if key != "error")


def _is_terse(texts: Iterable[str]) -> bool:
    return all(len(text) <= _LONGEST_CELL for text in texts)
