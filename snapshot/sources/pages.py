"""Pages files: one JSON object for each page, as users write them and as we export them."""

import hashlib
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from snapshot.captures import Basis, Capture, PageDate, well_formed
from snapshot.extract import Extracted, Unreadable, extract
from snapshot.extract.dates import spell_unix_time
from snapshot.limits import MAX_PAGE_BYTES
from snapshot.times import claimed_time, iso, latest_instant

FORMAT_KEY = "snapshot_format"  # marks a row that `snapshot export` wrote
FORMAT_VERSION = 1
LONGEST_URL = 16_384
UNREAD_DATE = "published_at"  # the page date that keeps a claim which could not be read

_WORD_GAP = re.compile(r"[\s-]+|(?<=[a-z])(?=[A-Z])")
_SYNONYMS = dict.fromkeys(("published_date", "publish_date", "published"), "published_at")
_EXCERPTS = ("snippet", "description", "summary", "highlights")  # as search services name them
# Spreadsheets and data frames write a bare day like this.
_ZONELESS_MIDNIGHT = re.compile(r"[ T]0?0:00(?::00(?:\.0{1,9})?)?$")


class PageRow(NamedTuple):
    page_id: str | None
    case_id: str | None
    capture: Capture


def is_page(record: object) -> bool:
    if not isinstance(record, dict):
        return False
    names = plain_fields(record).keys()
    return bool(names & {"url", "source_url"}) and bool(names & {"text", "html"})


def parse_page(record: object) -> PageRow:
    """Read one row, or raise ``Unreadable``. Without ``captured_at`` the basis is ``none``."""
    if not isinstance(record, Mapping):
        raise Unreadable("not_a_page", "each line must be a JSON object")
    row = plain_fields(record)
    is_export = _is_export(row)
    url = (_text(row, "url") or _text(row, "source_url")).strip()
    if not url or len(url) > LONGEST_URL:
        raise Unreadable("no_url", "give each page a url or source_url")
    page = _content(row, url)
    known_by, basis = _time_and_basis(row)
    is_bound = row.get("published_at_is_bound") is True  # see snapshot.export.rows
    claimed = _time_text(row, "published_at_claimed" if is_bound else "published_at")
    published_at = claimed_time(claimed) if claimed else None
    unread = [PageDate(UNREAD_DATE, claimed[:80])] if claimed and not published_at else []
    provenance = row.get("provenance") if is_export else None
    capture = Capture(
        url=url,
        text=page.text,
        title=page.title,
        known_by=known_by,
        basis=basis,
        source=(_text(row, "source") if is_export else "") or "pages",
        published_at=published_at or page.published_at,
        surroundings=page.surroundings,
        page_dates=(*page.page_dates, *unread),
        provenance=_provenance(provenance),
    )
    page_id = _text(row, "page_id") or _text(row, "doc_id")
    return PageRow(page_id or None, _text(row, "case_id").strip() or None, capture)


def page_record(capture: Capture) -> dict[str, Any]:
    """The row from which ``parse_page`` gives ``capture`` back."""
    return {
        "url": capture.url,
        "title": capture.title,
        "published_at": capture.published_at,
        "captured_at": iso(capture.known_by) if capture.known_by else None,
        "basis": capture.basis.value,
        "source": capture.source,
        "text": capture.text,
        "surroundings": capture.surroundings,
        "page_dates": [list(date) for date in capture.page_dates],
        "provenance": dict(capture.provenance),
        FORMAT_KEY: FORMAT_VERSION,
    }


def text_sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def check_text_hash(record: Mapping[str, Any]) -> None:
    stated, text = record.get("text_sha256"), record.get("text")
    if stated and isinstance(text, str) and str(stated).lower() != text_sha256(text):
        raise Unreadable("text_hash_mismatch", "the text was changed after it was saved")


def plain_fields(record: Mapping[Any, Any]) -> dict[str, Any]:
    """
    >>> list(plain_fields({"Captured At": 1, "sourceUrl": 2, "publishedDate": "3"}))
    ['captured_at', 'source_url', 'published_at']
    """
    fields = {_WORD_GAP.sub("_", str(name).strip()).lower(): cell for name, cell in record.items()}
    for synonym, name in _SYNONYMS.items():
        if not fields.get(name) and isinstance(fields.get(synonym), str):
            fields[name] = fields.pop(synonym)
    return fields


def _is_export(row: Mapping[str, Any]) -> bool:
    version = row.get(FORMAT_KEY)
    if version not in (None, FORMAT_VERSION):
        raise Unreadable("newer_format", "a later snapshot-audit wrote this; upgrade to read it")
    return version is not None


def _text(row: Mapping[str, Any], name: str) -> str:
    value = row.get(name)
    if isinstance(value, dict | list):
        raise Unreadable("bad_field", f"{name} must be text")
    return "" if value is None else well_formed(str(value))


def _content(row: Mapping[str, Any], url: str) -> Extracted:
    check_text_hash(row)
    text, markup, title = _text(row, "text"), _text(row, "html"), _text(row, "title").strip()
    if len(text) > MAX_PAGE_BYTES:
        raise Unreadable("too_large", f"a page may hold {MAX_PAGE_BYTES >> 20} MiB")
    page = Extracted("", "")
    try:
        page = extract(markup, "text/html", url) if markup.strip() else page
    except Unreadable as error:
        if error.reason != "no_text":
            raise
    rest = [_text(row, "surroundings"), page.surroundings, *_excerpts(row, text)]
    if title and page.title != title:
        rest.append(page.title)
    if text.strip():
        served = set(text.split("\n"))
        rest.extend(line for line in page.text.split("\n") if line not in served)
    else:
        text = page.text or title
    if not text.strip():
        raise Unreadable("no_text", "give each page its text or html")
    dates = (*page.page_dates, *_page_dates(row.get("page_dates")))
    surroundings = "\n".join(filter(None, rest))
    return Extracted(title or page.title, text, surroundings, page.published_at, dates)


def _excerpts(row: Mapping[str, Any], text: str) -> list[str]:
    """What a saved search hit says beside its text. It is not served, but must be checked."""
    cells = (row.get(name) for name in _EXCERPTS)
    parts = (part for cell in cells for part in (cell if isinstance(cell, list) else [cell]))
    return [well_formed(part) for part in parts if isinstance(part, str) and part not in text]


def _page_dates(value: object) -> list[PageDate]:
    pairs = value if isinstance(value, list) else []
    return [
        PageDate(*(well_formed(str(part)) for part in pair))
        for pair in pairs
        if isinstance(pair, list) and len(pair) == 2
    ]


def _provenance(value: object) -> dict[str, str | float]:
    items = value.items() if isinstance(value, dict) else ()
    return {name: item for name, item in items if isinstance(item, str | int | float)}


def _time_text(row: Mapping[str, Any], name: str) -> str:
    text = spell_unix_time(_text(row, name).strip())
    return "" if text.lower() in ("nan", "nat", "null", "none") else text


def _time_and_basis(row: Mapping[str, Any]) -> tuple[datetime | None, Basis]:
    written = _time_text(row, "captured_at")
    stated = _text(row, "basis").strip().lower()
    basis = Basis(stated) if stated in tuple(Basis) else Basis.DECLARED
    if not written or basis is Basis.NONE:
        return None, Basis.NONE
    if basis.is_witnessed and FORMAT_KEY not in row:
        basis = Basis.DECLARED  # in a file of the user's own, "archive" is still the user's word
    try:
        return latest_instant(_ZONELESS_MIDNIGHT.sub("", written)), basis
    except ValueError as error:
        detail = f"cannot read {written[:80]!r}: {error}. Write it as 2026-07-21T02:10:00Z"
        raise Unreadable("bad_captured_at", detail) from None
