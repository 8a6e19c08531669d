"""WARC, WET and ARC: the pages in an archive's records, timed by WARC-Date."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import IO, NamedTuple

from snapshot.captures import Basis, Capture, Skip
from snapshot.extract import Unreadable, extract, is_readable_type
from snapshot.files import parse_json
from snapshot.sources.pages import LONGEST_URL, parse_page
from snapshot.sources.warc_http import Response, decoded_body, parse_response
from snapshot.sources.warc_records import Record, decompressed, read_records
from snapshot.sources.warc_revisits import Revisit, payload_keys, revisit_of
from snapshot.times import latest_instant

# Our exports carry these, so that a vendor's word does not come back as an archive's.
BASIS_HEADER = "Snapshot-Basis"
DETAILS_HEADER = "Snapshot-Details"

_CONTENT_TYPES = ("response", "resource", "conversion", "revisit")
_COARSE_CLOCK = re.compile(r"(\d{4}-\d\d-\d\dT\d\d)(:\d\d)?(Z|[+-]\d\d:?\d\d|)")
_FIRST_WEB_YEAR = 1991  # anything earlier is an unset clock, and would pass every cutoff


class Original(NamedTuple):
    """A capture, with the keys by which revisit records may refer to it."""

    capture: Capture
    keys: tuple[str, ...]


def read_warc(stream: IO[bytes], where: str) -> Iterator[Capture | Skip]:
    """Read an archive, gzipped or not, from start to end. ``stream`` needs only ``read``.

    Revisits are skipped, since only a corpus can resolve them.
    """
    for record in read_records(decompressed(stream)):
        item = read_record(record, f"{where}, byte {record.offset}")
        if isinstance(item, Revisit):
            yield Skip("unresolved_revisit", item.where)
        else:
            yield item.capture if isinstance(item, Original) else item


def read_record(record: Record, where: str) -> Original | Revisit | Skip:
    try:
        return _read(record, where)
    except Unreadable as error:
        return Skip(error.reason, where)


def _read(record: Record, where: str) -> Original | Revisit:
    headers, kind = record.headers, record.headers.get("warc-type", "").lower()
    url = headers.get("warc-target-uri", "")
    if record.problem:
        raise Unreadable(record.problem)
    if kind not in _CONTENT_TYPES:
        raise Unreadable("not_a_page")
    if BASIS_HEADER.lower() in headers:
        return Original(_exported_capture(record), ())
    if not url.lower().startswith(("http://", "https://")) or len(url) > LONGEST_URL:
        raise Unreadable("not_a_web_url")
    known_by = _capture_time(headers.get("warc-date", ""))
    if kind == "revisit":
        if record.block.startswith(b"HTTP/"):
            _check_is_page(parse_response(record.block), also_fine=304)
        return revisit_of(headers, where, url, known_by)
    response = _response(record, kind)
    _check_is_page(response)
    provenance = _provenance(headers)
    body = decoded_body(response, may_be_cut="truncated" in provenance)
    page = extract(body, response.headers.get("content-type"), url)
    is_conversion = kind == "conversion"
    capture = Capture(
        url=url,
        text=page.text,
        title=page.title,
        known_by=known_by,
        basis=Basis.ARCHIVE,
        source="wet" if is_conversion else "warc",
        published_at=page.published_at,
        surroundings=page.surroundings,
        page_dates=page.page_dates,
        provenance=provenance,
    )
    # A conversion is other bytes than those that a revisit of its URL saw.
    return Original(capture, () if is_conversion else payload_keys(headers, url, response.payload))


def _response(record: Record, kind: str) -> Response:
    media_type = record.headers.get("content-type", "")
    if kind == "response" or media_type.startswith("application/http"):
        return parse_response(record.block)
    return Response(200, {"content-type": media_type}, record.block)


def _check_is_page(response: Response, also_fine: int = 200) -> None:
    if response.status not in (200, 203, also_fine):
        raise Unreadable("redirect" if 300 <= response.status < 400 else "http_error")
    if not is_readable_type(response.headers.get("content-type")):
        raise Unreadable("unsupported_type")


def _capture_time(written: str) -> datetime:
    """A coarse WARC-Date, such as a day or a minute, counts from the end of that period."""
    if coarse := _COARSE_CLOCK.fullmatch(written):
        written = f"{coarse[1]}{coarse[2] or ':59'}:59.999999{coarse[3]}"
    try:
        moment = latest_instant(written, UTC)
    except ValueError:
        raise Unreadable("no_capture_time") from None
    if moment.year < _FIRST_WEB_YEAR:
        raise Unreadable("no_capture_time")
    return moment


def _exported_capture(record: Record) -> Capture:
    headers = record.headers
    try:
        details = dict(parse_json(headers.get(DETAILS_HEADER.lower(), "{}")))
    except (ValueError, TypeError):
        raise Unreadable("damaged_record") from None
    row = {
        "url": headers.get("warc-target-uri"),
        **details,
        "text": record.block.decode(errors="replace"),
        "captured_at": headers.get("warc-date"),
        "basis": headers[BASIS_HEADER.lower()],
    }
    return parse_page(row).capture


def _provenance(headers: Mapping[str, str]) -> dict[str, str | float]:
    found: dict[str, str | float] = {"record_id": headers.get("warc-record-id", "").strip("<>")}
    if "warc-truncated" in headers or "warc-segment-number" in headers:
        found["truncated"] = headers.get("warc-truncated", "segment")
    return found
