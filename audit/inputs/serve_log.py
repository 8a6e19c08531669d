"""The record that ``snapshot serve --log`` keeps of every call and its exact reply."""

from collections.abc import Iterator
from pathlib import Path

from audit.inputs.attempt import Attempt
from audit.inputs.records import read_records, unreadable
from audit.inputs.values import Record, as_record, first_text
from snapshot.errors import InputError
from snapshot.serve.log import FORMAT, VERSION

NAME = "serve-log"
_NO_CASE = "as-of"  # logged by a server that was started with --as-of
_MODE_NOTES = {
    "live": "Served by `audit serve`: the provider chose pages with today's ranking, so the run "
    "is outside the promise that later pages have no influence.",
    "unaudited": "Served with --unaudited, from a corpus that was not sealed.",
}
_ONLY_OURS = "A server's log holds what it showed, not the prompt or what other tools returned."


def matches(record: Record) -> bool:
    return record.get("format") == FORMAT


def read(path: Path) -> Iterator[Attempt]:
    attempts: dict[tuple[str, str], Attempt] = {}
    broken = []
    for place, value in read_records(path):
        if not matches(record := as_record(value)):
            broken.append((place, value))
            continue
        if record.get("version") not in range(1, VERSION + 1):
            message = f"this log has format version {record.get('version')}, and this release "
            raise InputError(f"{message}reads up to {VERSION}. Upgrade snapshot-audit.", path)
        key = (first_text(record, "case_id"), first_text(record, "attempt_id"))
        if key not in attempts:
            attempts[key] = Attempt(path, NAME, name="/".join(key), run_id=key[1])
        _add_call(attempts[key], record)
    for attempt in attempts.values():
        # A line cut by a crash was never sent, but one cut in a later copy looks the same.
        for place, value in broken:
            unreadable(attempt, place, value)
        yield attempt


def _add_call(attempt: Attempt, record: Record) -> None:
    attempt.describe(record | {"case_id": ""} if record.get("case_id") == _NO_CASE else record)
    if record.get("warning"):
        attempt.notes.add("The provider failed on some calls, which the corpus alone answered.")
    attempt.notes.add(_ONLY_OURS)
    if note := _MODE_NOTES.get(first_text(record, "mode")):
        attempt.notes.add(note)
    call = attempt.call("", first_text(record, "tool"), record.get("arguments"))
    attempt.result(call, record.get("reply"), failed=record.get("outcome", "ok") != "ok")
