"""Choose the reader for a document from its declared type and its first bytes."""

import re

from w3lib.encoding import html_to_unicode

from snapshot.captures import well_formed
from snapshot.extract.html import extract_html
from snapshot.extract.plain import extract_markdown, extract_text
from snapshot.extract.result import Extracted, Unreadable
from snapshot.limits import MAX_PAGE_BYTES

_HTML_TYPES = {"text/html", "application/xhtml+xml"}
_MARKDOWN_TYPES = {"text/markdown", "text/x-markdown"}
_VAGUE_TYPES = {"", "application/octet-stream", "binary/octet-stream", "unk", "no-type"}
_PDF_TYPES = {"application/pdf", "application/x-pdf"}
_READABLE_TYPES = {"text/plain", *_HTML_TYPES, *_MARKDOWN_TYPES, *_VAGUE_TYPES, *_PDF_TYPES}

_HTML_START = re.compile(r"<(?:!doctype html|html|head|body|div|p|table|h1|article)[\s>]", re.I)
_NOT_CONTROL = b"\t\n\v\f\r\x1b" + bytes(range(32, 256))
_SNIFFED_CHARS = 4096


def is_readable_type(media_type: str | None) -> bool:
    """Whether a body of this Content-Type is worth reading at all."""
    return _essence(media_type) in _READABLE_TYPES


def extract(body: bytes | str, media_type: str | None, url: str = "") -> Extracted:
    """Read HTML, text, Markdown or PDF, or raise ``Unreadable``.

    ``media_type`` is a Content-Type header, charset included; an empty one means "look and see".
    """
    kind = _essence(media_type)
    if kind not in _READABLE_TYPES:
        raise Unreadable("unsupported_type", kind)
    if len(body) > MAX_PAGE_BYTES:
        raise Unreadable("too_large", f"a page may hold {MAX_PAGE_BYTES >> 20} MiB")
    if isinstance(body, bytes) and body[:1024].lstrip().startswith(b"%PDF-"):
        from snapshot.extract.pdf import extract_pdf

        page = extract_pdf(body)
    else:
        text = decode(body, media_type or "") if isinstance(body, bytes) else well_formed(body)
        page = _extract_characters(text, kind, url)
    if not page.text.strip():
        raise Unreadable("no_text")
    return page


def _extract_characters(text: str, kind: str, url: str) -> Extracted:
    start = text[:_SNIFFED_CHARS]
    if len(start.encode(errors="replace").translate(None, _NOT_CONTROL)) > 2 + len(start) // 50:
        raise Unreadable("binary_content")
    looks_like_html = start.lstrip().startswith("<") and _HTML_START.search(start)
    if kind in _HTML_TYPES or looks_like_html:
        return extract_html(text)
    if kind in _PDF_TYPES:
        raise Unreadable("damaged_pdf")
    if kind in _MARKDOWN_TYPES or url.lower().endswith((".md", ".markdown")):
        return extract_markdown(text)
    return extract_text(text)


def decode(body: bytes, media_type: str = "") -> str:
    """Decode as a browser would."""
    return html_to_unicode(media_type, body, default_encoding=None)[1]


def _essence(media_type: str | None) -> str:
    return re.split("[;,]", media_type or "", maxsplit=1)[0].strip().lower()
