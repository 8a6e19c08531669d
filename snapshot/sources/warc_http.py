"""The HTTP message inside an archive record: status, headers and the decoded body."""

import io
import zlib
from collections.abc import Callable
from typing import NamedTuple

import brotlicffi
import zstandard
from warcio.statusandheaders import StatusAndHeadersParser

from snapshot.extract import Unreadable
from snapshot.files import GZIP_MAGIC
from snapshot.limits import MAX_PAGE_BYTES

_MOST_HEADER_BYTES = 256 * 1024
_LIMIT = MAX_PAGE_BYTES + 1
_MOST_CODINGS = 3


class Response(NamedTuple):
    status: int
    headers: dict[str, str]  # names in lower case, repeated values joined with commas
    payload: bytes


def parse_response(block: bytes) -> Response:
    start = io.BytesIO(block[:_MOST_HEADER_BYTES])
    if not block.startswith(b"HTTP/"):
        raise Unreadable("damaged_record")
    parsed = StatusAndHeadersParser([], verify=False).parse(start)
    code = parsed.get_statuscode()
    if not (code.isdecimal() and len(code) == 3) or start.tell() == _MOST_HEADER_BYTES:
        raise Unreadable("damaged_record")
    headers: dict[str, str] = {}
    for name, value in parsed.headers:
        headers[name.lower()] = ",".join(filter(None, (headers.get(name.lower()), value)))
    return Response(int(code), headers, block[start.tell() :])


def decoded_body(response: Response) -> bytes:
    """Undo chunking and compression. warcio would pass on what it cannot decode as if it had."""
    body = response.payload
    names = ("content-encoding", "transfer-encoding")
    listed = ",".join(response.headers.get(name, "") for name in names).lower().split(",")
    codings = [name for name in map(str.strip, listed) if name]
    if "chunked" in codings:
        body = _dechunked(body)
    for coding in [name for name in reversed(codings) if name in _DECODERS][:_MOST_CODINGS]:
        body = _decoded(body, _DECODERS[coding])
    if body.startswith(GZIP_MAGIC):
        body = _decoded(body, _gunzip)
    if _UNSUPPORTED.intersection(codings):
        raise Unreadable("unknown_encoding")
    return body


def _dechunked(body: bytes) -> bytes:
    """Some crawlers store the body joined up and leave the header, so that is tolerated."""
    stream, joined = io.BytesIO(body), bytearray()
    while line := stream.readline(256):
        try:
            size = int(line.partition(b";")[0], 16)
        except ValueError:
            return body if not joined else bytes(joined + line + stream.read())
        if size <= 0:
            break
        joined += stream.read(min(size, _LIMIT))
        stream.readline(2)
    return bytes(joined)


def _decoded(body: bytes, decoder: Callable[[bytes], bytes]) -> bytes:
    try:
        result = decoder(body)
    except (zlib.error, brotlicffi.error, zstandard.ZstdError):
        result = b""
    if len(result) > MAX_PAGE_BYTES:
        raise Unreadable("too_large")
    if not result and (body.startswith(GZIP_MAGIC) or not _is_already_decoded(body)):
        raise Unreadable("damaged_body")
    return result or body


def _is_already_decoded(body: bytes) -> bool:
    start = body[:512].decode(errors="replace")
    unprintable = sum(not (char.isprintable() or char.isspace()) or char == "�" for char in start)
    return start.startswith("%PDF-") or unprintable <= len(start) // 20


def _gunzip(body: bytes) -> bytes:
    return zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(body, _LIMIT)


def _inflate(body: bytes) -> bytes:
    has_zlib_header = body[:1] == b"\x78"  # servers disagree on what "deflate" means
    bits = zlib.MAX_WBITS if has_zlib_header else -zlib.MAX_WBITS
    return zlib.decompressobj(bits).decompress(body, _LIMIT)


def _unbrotli(body: bytes) -> bytes:
    return bytes(brotlicffi.Decompressor().process(body, output_buffer_limit=_LIMIT))


def _unzstd(body: bytes) -> bytes:
    return zstandard.ZstdDecompressor().stream_reader(body, read_across_frames=True).read(_LIMIT)


_DECODERS = {
    "gzip": _gunzip,
    "x-gzip": _gunzip,
    "deflate": _inflate,
    "br": _unbrotli,
    "zstd": _unzstd,
}
_UNSUPPORTED = {"compress", "x-compress", "sdch", "dcb", "dcz", "bzip2", "xz", "lzma", "exi"}
