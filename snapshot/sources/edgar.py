"""EDGAR full submissions: the main form and its EX-99 exhibits, timed by the header."""

import binascii
import html
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from snapshot.captures import Basis, Capture, Skip
from snapshot.extract import Extracted, Unreadable, extract
from snapshot.extract.formats import decode
from snapshot.limits import MAX_PAGE_BYTES
from snapshot.sources.edgar_header import (
    HEADER_SIGNATURE,
    FilingHeader,
    is_submission,
    parse_header,
)
from snapshot.times import iso

__all__ = ["FilingHeader", "is_submission", "parse_header", "read_submission"]

_ARCHIVES = "https://www.sec.gov/Archives/edgar/data"
_DOCUMENT_START = re.compile(rb"<DOCUMENT>(?=\s{0,9}<TYPE>)")
_WRAPPER = re.compile(rb"\s{0,99}<(XBRL|XML|PDF)>")
_HTML_TAG = re.compile(rb"<(?:html|body|div|font|p|br|tr)[\s>]", re.I)
_PAGE_LAYOUT_TAG = re.compile(r"</?(?:PAGE|TABLE|CAPTION|S|C|FN|F\d{1,2})>")
_XML_FIELD = re.compile(r"<([\w:]++)[^<>]*+>(?:\s*+<value>)?([^<>]++)</")


class _Document(NamedTuple):
    type: str
    filename: str
    body: bytes | None  # None where the file ends inside the document
    ends_filing: bool  # another filing's header follows, as when files were joined


def read_submission(data: bytes, where: str) -> Iterator[Capture | Skip]:
    """A capture or a skip for each document, or one skip for a filing that is refused whole."""
    try:
        header = parse_header(data)
    except Unreadable as error:
        yield Skip(error.reason, where)
        return
    if header.refusal or not _DOCUMENT_START.search(data):
        yield Skip(header.refusal or "header_only", where)
        return
    for number, document in enumerate(_documents(data), 1):
        try:
            if number > 1 and not document.type.startswith("EX-99"):
                raise Unreadable("other_exhibit")
            yield _capture(header, document, number)
        except Unreadable as error:
            yield Skip(error.reason, f"{where}, document {number}")
        if document.ends_filing:
            # What follows has another time, and a header this far in could be a quotation.
            yield Skip("several_filings", f"{where}, after document {number}")
            return


def _documents(data: bytes) -> Iterator[_Document]:
    starts = [match.end() for match in _DOCUMENT_START.finditer(data)]
    for start, end in zip(starts, [*starts[1:], len(data)], strict=True):
        opening, closing = data.find(b"<TEXT>", start, end), data.rfind(b"</TEXT>", start, end)
        tags = data[start : opening if opening >= 0 else end][:2000].decode(errors="replace")
        fields = dict(re.findall(r"<(TYPE|FILENAME)>([^\r\n<]*)", tags))
        body = data[opening + len(b"<TEXT>") : closing] if 0 <= opening < closing else None
        kind, filename = fields.get("TYPE", ""), fields.get("FILENAME", "")
        ends_filing = bool(HEADER_SIGNATURE.search(data, max(start, closing), end))
        yield _Document(kind.strip().upper(), filename.strip(), body, ends_filing)


def _capture(header: FilingHeader, document: _Document, number: int) -> Capture:
    if document.body is None:
        raise Unreadable("truncated")
    page = _read_body(document.body)
    label = header.form if number == 1 else f"{header.form} {document.type}"
    filed = f"filed {header.filed}" if header.filed else ""
    title = " ".join(filter(None, (header.company, label, filed)))
    cik = header.ciks[0] if header.ciks else 0
    folder = f"{_ARCHIVES}/{cik}/{quote(header.accession.replace('-', ''))}"
    # Before 2001 documents had no names of their own.
    name = quote(document.filename) or f"{quote(header.accession)}.txt?document={number}"
    provenance = {"accession": header.accession, "form": header.form, "document": document.type}
    return Capture(
        url=f"{folder}/{name}",
        text=page.text,
        title=title,
        known_by=header.known_by,
        basis=Basis.SEC,
        source="sec",
        published_at=iso(header.accepted) if header.accepted else str(header.filed),
        surroundings="\n".join(filter(None, (page.title, page.surroundings))),
        provenance={**provenance, "cik": str(cik), "items": "; ".join(header.items)},
    )


def _read_body(body: bytes) -> Extracted:
    if len(body) > MAX_PAGE_BYTES:
        raise Unreadable("too_large")
    wrapper = _WRAPPER.match(body)
    if wrapper:
        body = body[wrapper.end() :].rstrip().removesuffix(b"</%s>" % wrapper[1])
    if body.lstrip().startswith(b"begin 644"):
        return extract(_uudecode(body), "")
    if _HTML_TAG.search(body, 0, 50_000):
        return extract(body.lstrip(), "text/html")
    text = decode(body)
    if wrapper:
        fields = ((name, value.strip()) for name, value in _XML_FIELD.findall(text))
        text = "\n".join(f"{name}: {html.unescape(value)}" for name, value in fields if value)
    return Extracted("", extract(_PAGE_LAYOUT_TAG.sub("", text), "text/plain").text)


def _uudecode(body: bytes) -> bytes:
    lines = [line for line in body.strip().splitlines()[1:] if line and line != b"end"]
    try:
        # The first character gives a line's length; some encoders pad beyond it.
        return b"".join(
            binascii.a2b_uu(line[: (((line[0] - 32) & 63) * 4 + 5) // 3]) for line in lines
        )
    except binascii.Error:
        raise Unreadable("binary_content") from None
