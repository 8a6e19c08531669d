"""The two JSONL formats: our pages file and StreetBench's documents file."""

import json
from datetime import datetime
from typing import IO, Any

from snapshot.captures import Basis, Capture
from snapshot.cases import Case
from snapshot.sources.pages import page_record, text_sha256
from snapshot.times import parse_instant


def write_page(stream: IO[bytes], capture: Capture, case: Case | None) -> None:
    _write_line(stream, {**({"case_id": case.case_id} if case else {}), **page_record(capture)})


def write_document(stream: IO[bytes], capture: Capture, case: Case | None) -> None:
    """StreetBench drops a row unless both its times are exact, so a bound stands in for none."""
    assert case is not None and capture.known_by is not None
    row = page_record(capture)
    # Only what an agent may see: the rest of the page was never meant to be served.
    for name in ("url", "surroundings", "page_dates"):
        del row[name]
    row["captured_at_is_bound"] = capture.basis is Basis.VENDOR
    row["published_at_is_bound"] = not _is_instant_by(capture.published_at, case.cutoff)
    if row["published_at_is_bound"]:
        row["published_at"], row["published_at_claimed"] = row["captured_at"], capture.published_at
    names = {"case_id": case.case_id, "doc_id": capture.url, "source_url": capture.url}
    _write_line(stream, {**names, **row, "text_sha256": text_sha256(capture.text)})


def _is_instant_by(written: str | None, cutoff: datetime) -> bool:
    try:
        return parse_instant(written or "") <= cutoff
    except ValueError:
        return False


def _write_line(stream: IO[bytes], row: dict[str, Any]) -> None:
    # Escaped to ASCII, since StreetBench would split a row at a raw U+2028.
    stream.write(json.dumps(row).encode() + b"\n")
