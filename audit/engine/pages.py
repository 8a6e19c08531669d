"""Checking a pages file."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from audit.engine.auditor import WORKER_DIED, Auditor, Checker, Row, unchecked_row
from audit.results import Results, Unread
from snapshot.cases import respeller
from snapshot.console import counted, progress
from snapshot.errors import InputError
from snapshot.extract import Unreadable
from snapshot.files import BrokenLine, json_lines
from snapshot.sources.page_tables import read_page_table
from snapshot.sources.pages import PageRow, parse_page, plain_fields

NO_URL = "about:blank"
_BATCH_CHARS = 500_000
_CHARS_PER_RECORD = 1000  # so that a batch of empty pages ends too


class PageLine(NamedTuple):
    where: str
    page_id: str
    case_id: str | None
    fields: dict[str, Any]

    def parse(self) -> PageRow:
        """A URL may be left out here, so that detectors can be tried on content alone."""
        has_url = self.fields.get("url") or self.fields.get("source_url")
        return parse_page(self.fields if has_url else {**self.fields, "url": NO_URL})


def page_lines(path: Path) -> Iterator[PageLine | Unread]:
    for place, record in _records(path):
        where, number = f"{path}, {place}", place.split()[-1]
        if not isinstance(record, dict):
            cause = record.reason if isinstance(record, BrokenLine) else "not a JSON object"
            yield Unread(where, f"{cause}. Write one page a line, as a JSON object.")
            continue
        fields = plain_fields(record)
        page_id = _named(fields, "page_id") or _named(fields, "doc_id") or f"{path.name}:{number}"
        yield PageLine(where, page_id, _named(fields, "case_id"), fields)


def _records(path: Path) -> Iterable[tuple[str, Any]]:
    """JSONL is read a line at a time, so that it may be of any size and have broken lines."""
    _, first = next(json_lines(path), (0, None))
    if not isinstance(first, dict):
        with suppress(InputError):
            return read_page_table(path)
    return ((f"line {number}", record) for number, record in json_lines(path))


def audit_pages(path: Path, auditor: Auditor, selected: Collection[str], results: Results) -> None:
    """A page that names its case is checked for that case alone; any other, for all selected."""
    respell = respeller(auditor.screen.cases)
    left_out = 0

    def wanted() -> Iterator[_Task]:
        nonlocal left_out
        for line in page_lines(path):
            if isinstance(line, Unread):
                results.unread.append(line)
            elif line.case_id is None:
                yield _Task(line, selected)
            elif (case_id := respell(line.case_id)) not in auditor.screen.cases:
                reason = f"its case {line.case_id} is not in the cases file. Add the case."
                results.unread.append(Unread(line.where, reason))
            elif case_id in selected:
                yield _Task(line, (case_id,))
            else:
                left_out += 1

    with progress(f"Checking {path.name}", None) as advance:

        def count(pages: float) -> None:
            results.pages_read += int(pages)
            advance(pages)

        for found in auditor.check(_check_batch, _batches(wanted()), _lost, count):
            if isinstance(found, Unread):
                results.unread.append(found)
            else:
                results.pages.append(found)
    if left_out:
        results.notes.append(
            f"{path.name}: left out, because they belong to other cases: "
            f"{counted(left_out, 'page')}."
        )
    results.unread.sort(key=lambda one: (len(one.where), one.where))  # whatever the pool's pace


class _Task(NamedTuple):
    line: PageLine
    case_ids: Collection[str]


def _named(fields: Mapping[str, Any], name: str) -> str | None:
    value = fields.get(name)
    return None if value is None else str(value).strip() or None


def _batches(tasks: Iterable[_Task]) -> Iterator[list[_Task]]:
    batch, size = [], 0
    for task in tasks:
        batch.append(task)
        texts = (value for value in task.line.fields.values() if isinstance(value, str))
        size += _CHARS_PER_RECORD + sum(map(len, texts))
        if size >= _BATCH_CHARS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _check_batch(checker: Checker, batch: list[_Task]) -> list[Row | Unread]:
    rows: list[Row | Unread] = []
    for task in batch:
        line = task.line
        try:
            capture = line.parse().capture
        except Unreadable as error:
            rows += _unchecked(task, f"This page could not be read ({error}).")
        else:
            rows += checker.rows(line.page_id, capture, task.case_ids, line.case_id is not None)
    return rows


def _lost(task: _Task) -> list[Row | Unread]:
    return _unchecked(task, WORKER_DIED)


def _unchecked(task: _Task, reason: str) -> list[Row | Unread]:
    line = task.line
    if line.case_id is None:
        return [Unread(line.where, reason)]
    url = _named(line.fields, "url") or _named(line.fields, "source_url") or NO_URL
    reason = f"{reason} See {line.where}."
    return [unchecked_row(line.page_id, case_id, url, reason) for case_id in task.case_ids]
