"""Unwrapping content, which is a string or a list of typed blocks in nearly every format."""

from dataclasses import dataclass, field
from typing import Any

from audit.inputs.values import Record, as_record, as_text, first_text

TEXT_BLOCKS = frozenset(
    {"text", "Text", "input_text", "output_text", "summary_text", "reasoning_text", "inputText"}
)
_MEDIA_BLOCKS = frozenset(
    {"image", "input_image", "image_url", "inputImage", "computer_screenshot"}
    | {"audio", "input_audio", "video", "file", "input_file", "document", "resource"}
)
_ENVELOPE_KEYS = frozenset(
    {"content", "structuredContent", "structured_content", "isError", "is_error"}
    | {"_meta", "meta", "resultType"}
)
_PAGE_KEYS = frozenset({"url", "source_url", "link", "title"})
_ENCRYPTED = ("encrypted_content", "encrypted_stdout")


@dataclass
class Content:
    """``parts`` are strings or decoded JSON. ``hidden`` names what was there but is not text."""

    parts: list[Any] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    failed: bool = False


def unwrap(value: object) -> Content:
    """Take the wrappers of MCP and the model APIs off a prompt or a tool's result."""
    content = Content()
    _add(content, value)
    return content


def _add(content: Content, value: object) -> None:
    if isinstance(value, list) and any(_is_block(item) for item in value):
        for item in value:
            _add(content, item)
    elif isinstance(value, dict):
        _add_record(content, value)
    elif isinstance(value, str):
        if value.strip():
            content.parts.append(value)
    elif value is not None:
        content.parts.append(value)


def _is_block(value: object) -> bool:
    return isinstance(value, dict) and "type" in value


def _add_record(content: Content, block: Record) -> None:
    kind = as_text(block.get("type"))
    # Some search tools give their hits the type "text".
    if kind in TEXT_BLOCKS and "text" in block and _PAGE_KEYS.isdisjoint(block):
        _add(content, block["text"])
    elif kind in _MEDIA_BLOCKS and not _is_hit(block):
        _add_media(content, kind, block)
    elif kind == "web_fetch_result":
        document = as_record(block.get("content"))
        source = document or {"source": {"data": block.get("content"), "type": "text"}}
        _add_media(content, "document", {"url": block.get("url"), **source})
    elif block and block.keys() <= _ENVELOPE_KEYS:
        content.failed |= bool(block.get("isError") or block.get("is_error"))
        for key in ("content", "structuredContent", "structured_content"):
            _add(content, block.get(key))
    elif any(block.get(key) for key in _ENCRYPTED):
        content.hidden.append("encrypted text")
        content.parts.append({key: block[key] for key in block if key not in _ENCRYPTED})
    else:
        content.parts.append(block)


def _is_hit(block: Record) -> bool:
    """Search tools also type their hits as "video" or "document"."""
    return any(key in block for key in ("text", "snippet", "content", "description"))


def _add_media(content: Content, kind: str, block: Record) -> None:
    source = as_record(block.get("source") or block.get("resource"))
    text = source.get("text") or source.get("content")
    if source.get("type") == "text":
        text = source.get("data")
    if not text:
        content.hidden.append("an image" if "image" in kind.lower() else "an attached file")
    url = first_text(block, "url") or first_text(source, "uri")
    page = {"url": url, "title": block.get("title"), "context": block.get("context"), "text": text}
    if any(page.values()):
        content.parts.append(page)
