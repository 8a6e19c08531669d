"""The HTTP message inside an archive record: status, headers and the decoded body."""

import io
import re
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
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,8}) *(?:;.*|\r?)\n")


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


class _Decoded(NamedTuple):
    body: bytes
    is_whole: bool


def decoded_body(response: Response, may_be_cut: bool = False) -> bytes:
    """Undo chunking and compression. warcio would pass on what it cannot decode as if it had.

    A body that ends early is refused, unless the crawler said that it cut it.
    """
    names = ("content-encoding", "transfer-encoding")
    listed = ",".join(response.headers.get(name, "") for name in names).lower().split(",")
    codings = [name for name in map(str.strip, listed) if name]
    steps = [_DECODERS[name] for name in reversed(codings) if name in _DECODERS][:_MOST_CODINGS]
    body = response.payload
    for decoder in steps:
        body = _decoded(body, decoder, may_be_cut)
    if body.startswith(GZIP_MAGIC):
        body = _decoded(body, _gunzip, may_be_cut)
    # Servers also put "none" or a charset in the header.
    if set(codings) - {"identity", *_DECODERS} and not _is_already_decoded(body):
        raise Unreadable("unknown_encoding")
    return body


def _decoded(body: bytes, decoder: Callable[[bytes], _Decoded], may_be_cut: bool) -> bytes:
    try:
        result, is_whole = decoder(body)
    except (zlib.error, brotlicffi.error, zstandard.ZstdError):
        result, is_whole = b"", False
    if len(result) > MAX_PAGE_BYTES:
        raise Unreadable("too_large")
    if not result and not is_whole:
        if _is_already_decoded(body):
            return body  # some crawlers store the body decoded and leave the header
        raise Unreadable("damaged_body")
    if not is_whole and not may_be_cut:
        raise Unreadable("truncated")
    return result


def _dechunk(body: bytes) -> _Decoded:
    stream, joined = io.BytesIO(body), bytearray()
    while size_line := _CHUNK_SIZE.fullmatch(stream.readline(256)):
        size = int(size_line[1], 16)
        chunk = stream.read(size)
        joined += chunk
        stream.readline(2)
        if not size or stream.tell() == len(body):
            return _Decoded(bytes(joined), len(chunk) == size)
    return _Decoded(bytes(joined), False) if joined else _Decoded(body, True)


def _is_already_decoded(body: bytes) -> bool:
    start = body[:512].decode(errors="replace")
    unprintable = sum(not (char.isprintable() or char.isspace()) or char == "�" for char in start)
    return start.startswith("%PDF-") or unprintable <= len(start) // 20


def _gunzip(body: bytes) -> _Decoded:
    return _unzlib(body, 16 + zlib.MAX_WBITS)


def _inflate(body: bytes) -> _Decoded:
    has_zlib_header = body[:1] == b"\x78"  # servers disagree on what "deflate" means
    return _unzlib(body, zlib.MAX_WBITS if has_zlib_header else -zlib.MAX_WBITS)


def _unzlib(body: bytes, bits: int) -> _Decoded:
    inflater = zlib.decompressobj(bits)
    return _Decoded(inflater.decompress(body, _LIMIT), inflater.eof)


def _unbrotli(body: bytes) -> _Decoded:
    decoder = brotlicffi.Decompressor()
    return _Decoded(decoder.process(body, output_buffer_limit=_LIMIT), decoder.is_finished())


def _unzstd(body: bytes) -> _Decoded:
    reader = zstandard.ZstdDecompressor().stream_reader(body, read_across_frames=True)
    result = reader.read(_LIMIT)
    return _Decoded(result, len(result) >= max(1, zstandard.frame_content_size(body)))


_DECODERS = {
    "chunked": _dechunk,
    "gzip": _gunzip,
    "x-gzip": _gunzip,
    "deflate": _inflate,
    "br": _unbrotli,
    "zstd": _unzstd,
}
