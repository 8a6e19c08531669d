"""The text layer of a PDF. Scanned pages have none."""

import re
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from threading import Lock

import pypdfium2

from snapshot.captures import PageDate
from snapshot.extract.dates import published_at
from snapshot.extract.plain import extract_text
from snapshot.extract.result import Extracted, Unreadable
from snapshot.limits import MAX_PAGE_BYTES, MAX_PDF_INFLATED_BYTES, MIB

_PDF_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)(Z|[+-]\d\d'?\d\d)?)?")
_PICTURE = re.compile(rb"/Subtype\s{0,9}/Image\b")
_DATE_NAMES = {"CreationDate": "pdf:created", "ModDate": "pdf:modified"}
_PDFIUM = Lock()  # PDFium crashes when two threads call it, and Dask workers have several


def extract_pdf(body: bytes) -> Extracted:
    _check_inflated_size(body)
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(body)) as document:
            fields = document.get_metadata_dict(skip_empty=True)
            page = extract_text("\n\n".join(_page_texts(document)))
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        raise Unreadable("damaged_pdf", str(error)) from error
    dates = tuple(
        PageDate(name, _iso_date(match))
        for field, name in _DATE_NAMES.items()
        if (match := _PDF_DATE.match(fields.get(field, "")))
    )
    surroundings = "\n".join(fields[name] for name in ("Subject", "Keywords") if name in fields)
    title = fields.get("Title", "").strip() or page.title
    return Extracted(title, page.text, surroundings, published_at(dates), dates)


def _check_inflated_size(body: bytes) -> None:
    """PDFium would inflate up to a gigabyte for each stream. It never opens pictures."""
    room = MAX_PDF_INFLATED_BYTES
    for piece in body.split(b"endstream"):
        before, _, data = piece.partition(b"stream")
        if not _PICTURE.search(before.rpartition(b" obj")[2]):
            with suppress(zlib.error):
                room -= len(zlib.decompressobj().decompress(data.lstrip(b"\r\n"), room + 1))
        if room < 0:
            raise Unreadable(
                "too_large", f"a PDF may inflate to {MAX_PDF_INFLATED_BYTES // MIB} MiB"
            )


def _page_texts(document: pypdfium2.PdfDocument) -> Iterator[str]:
    size = 0
    for page in document:
        with closing(page), closing(page.get_textpage()) as layer:
            # PDFium marks a hyphen at the end of a line with one of these two.
            text = layer.get_text_range().replace("\ufffe", "-").replace("\x02", "-")
        size += len(text)
        if size > MAX_PAGE_BYTES:
            raise Unreadable("too_large")
        yield text


def _iso_date(match: re.Match[str]) -> str:
    year, month, day, hour, minute, second, zone = match.groups("")
    time = f"T{hour}:{minute}:{second}{zone.replace(chr(39), ':')}" if hour else ""
    return f"{year}-{month}-{day}{time}"
