"""StreetBench's evidence folders: one JSON file for each answered request to a provider."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from snapshot.captures import Basis, Capture, Skip, well_formed
from snapshot.extract import Unreadable
from snapshot.sources.pages import parse_page
from snapshot.times import latest_instant, parse_instant

BOOKKEEPING_FILES = frozenset({"budget.lock", "http-attempts.jsonl"})
_REWIND = "linkup-rewind"
_PAGE_FIELDS = ("url", "title", "text", "text_sha256", "published_at")
_REQUEST_FIELDS = ("provider", "provider_request_id", "endpoint", "request_sha256", "retrieved_at")


def is_evidence(record: object) -> bool:
    return (
        isinstance(record, dict)
        and isinstance(record.get("documents"), list)
        and "provider" in record
        and ("cutoff_iso" in record or "case_id" in record)
    )


def read_evidence(record: Mapping[str, Any], where: str) -> Iterator[Capture | Skip]:
    """A capture or a skip for each document, in order."""
    for number, document in enumerate(record["documents"], 1):
        try:
            yield _capture(record, document)
        except Unreadable as error:
            yield Skip(error.reason, f"{where}, document {number}")


def _capture(record: Mapping[str, Any], document: object) -> Capture:
    if not isinstance(document, dict):
        raise Unreadable("not_a_page")
    page = parse_page({name: document.get(name) for name in _PAGE_FIELDS}).capture
    try:
        known_by = _vouched_time(record, document)
    except ValueError:
        raise Unreadable("no_capture_time") from None
    return Capture(
        url=page.url,
        text=page.text,
        title=page.title,
        known_by=known_by,
        basis=Basis.VENDOR if known_by else Basis.NONE,
        source=well_formed(str(record["provider"] or "evidence")),
        published_at=page.published_at,
        provenance=_provenance(record),
    )


def _vouched_time(record: Mapping[str, Any], document: Mapping[str, Any]) -> datetime | None:
    """The time by which the provider says that the text existed, if it says so."""
    is_rewind = record["provider"] == _REWIND
    if record.get("provider_asof_guarantee", is_rewind) is not True:
        return None
    asked = parse_instant(str(record.get("cutoff_iso")))
    stated = document.get("valid_from") if is_rewind else record.get("capture_timestamp")
    if is_rewind and record.get("as_of"):
        asked = min(asked, latest_instant(str(record["as_of"]), UTC))
    if not stated and not is_rewind:
        return asked.astimezone(UTC)
    captured = latest_instant(str(stated), UTC)
    if captured > asked:
        raise Unreadable("after_cutoff")
    return captured


def _provenance(record: Mapping[str, Any]) -> dict[str, str | float]:
    found: dict[str, str | float] = {
        name: well_formed(str(record[name])) for name in _REQUEST_FIELDS if record.get(name)
    }
    found["ranking"] = "historical" if record.get("historical_search_ranking") else "today"
    cost = record.get("provider_cost_usd")
    cost = cost.get("total") if isinstance(cost, dict) else cost
    if isinstance(cost, int | float):
        found["cost_usd"] = cost
    return found
