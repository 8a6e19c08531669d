"""Captures as WARC conversion records, like a WET file: the text, not the original bytes."""

import io
import json
import uuid
from string import punctuation
from typing import IO
from urllib.parse import quote

from warcio.warcwriter import WARCWriter

from snapshot.captures import Capture
from snapshot.sources.pages import page_record
from snapshot.sources.warc import BASIS_HEADER, DETAILS_HEADER


def write_record(stream: IO[bytes], capture: Capture, compress: bool) -> None:
    details = page_record(capture)
    text, captured_at = details.pop("text"), details.pop("captured_at")
    described = json.dumps(details, sort_keys=True)
    headers = {
        "WARC-Record-ID": f"<{uuid.uuid5(uuid.NAMESPACE_URL, described + captured_at + text).urn}>",
        "WARC-Date": captured_at,
        BASIS_HEADER: capture.basis.value,
        DETAILS_HEADER: described,
    }
    writer = WARCWriter(stream, gzip=compress, warc_version="1.1")
    body = text.encode()
    record = writer.create_warc_record(
        quote(capture.url, safe=punctuation),  # a line break would start another header
        "conversion",
        payload=io.BytesIO(body),
        length=len(body),
        warc_content_type="text/plain; charset=utf-8",
        warc_headers_dict=headers,
    )
    writer.write_record(record)
