"""StreetBench's evidence folders: a file for each request that a provider answered."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from audit.inputs.attempt import Attempt, Channel, Gap
from audit.inputs.records import read_flat, unreadable
from audit.inputs.values import Record, as_record, first_text
from snapshot.sources.evidence import is_evidence

NAME = "streetbench-evidence"
RECORD_FILE = re.compile(r"[0-9a-f]{32}\.json")
SNIPPET_CHARS = 500
READ_CHARS = 30_000

_RETRIES = "An evidence folder does not tell a case's retries apart, so they count as one attempt."
_TODAYS_RANKING = (
    "Its provider chose pages with today's ranking, which later events may have shaped."
)


def read(paths: list[Path]) -> Iterator[Attempt]:
    """One attempt for each folder and case."""
    folders: dict[Path, list[Path]] = defaultdict(list)
    for path in paths:
        folders[path.parent].append(path)
    for folder, files in folders.items():
        yield from _read_folder(folder, files)


def _read_folder(folder: Path, files: list[Path]) -> Iterator[Attempt]:
    records: list[Record] = []
    broken: list[tuple[str, object]] = []
    for path in files:
        values = list(read_flat(path))
        if not values:
            broken.append((path.name, None))
        for place, value in values:
            if is_evidence(value):
                records.append(value)
            else:
                broken.append((f"{path.name}, {place}", value))
    attempts: dict[str, Attempt] = {}
    # File names are random.
    for record in sorted(records, key=lambda record: first_text(record, "retrieved_at")):
        case_id = first_text(record, "case_id")
        _add_request(attempts.setdefault(case_id, Attempt(folder, NAME, part=case_id)), record)
    for attempt in attempts.values() or [Attempt(folder, NAME)]:
        for place, value in broken:
            if value:
                unreadable(attempt, place, value)
            else:
                attempt.gaps.append(Gap(place, "This file is empty."))
        yield attempt


def _add_request(attempt: Attempt, record: Record) -> None:
    attempt.describe(record)
    attempt.notes.add(_RETRIES)
    if record.get("historical_search_ranking") is False:
        attempt.notes.add(_TODAYS_RANKING)
    is_search = record.get("endpoint") == "search"
    call = attempt.call("", "asof_search" if is_search else "asof_read")
    call.answered, call.has_text = True, bool(record["documents"])
    for document in record["documents"]:
        if isinstance(document, dict) and record.get("capture_timestamp"):
            document = {"captured_at": record["capture_timestamp"], **document}
        shown = SNIPPET_CHARS if is_search else READ_CHARS
        attempt.add(Channel.TOOL, call.tool, document, call, shown)
        if not _is_intact(as_record(document)):
            reason = "This page's text is missing or does not match its text_sha256."
            place = f"step {call.number}: {call.tool}"
            attempt.gaps.append(Gap(place, reason, first_text(as_record(document), "url")))


def _is_intact(document: Record) -> bool:
    text, digest = document.get("text"), first_text(document, "text_sha256").lower()
    return isinstance(text, str) and digest in (
        "",
        hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest(),
    )
