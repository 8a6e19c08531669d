"""The texts of an attempt, each as a Capture that the detectors can read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC

from audit.attempts.pieces import Piece, is_url
from audit.attempts.splitting import split
from audit.inputs.attempt import Attempt, Call, Channel, Step
from audit.inputs.values import encodable, fields, strings
from snapshot.captures import Basis, Capture, PageDate
from snapshot.times import claimed_time, latest_instant

_QUERY_KEYS = ("query", "queries", "q", "search_query", "objective")
_HTML_START = re.compile(r"\s{0,200}<(?:!doctype html|html)", re.IGNORECASE)
_SCRIPT = re.compile(r"<script[^<>]*+>([^<]*+)", re.IGNORECASE)
_REFUSAL = re.compile(
    r"not (?:available|found|cached)|unavailable|NOT_CACHED|\b40[34]\b|\berror\b|\bfailed\b",
    re.IGNORECASE,
)
_LONGEST_REFUSAL = 400


@dataclass(frozen=True, slots=True)
class Page:
    """A hit, a fetched page, or the loose text of a step.

    ``capture`` is what the model was sent and ``whole`` what the run retrieved. They are the same
    object unless the harness cut the page.
    """

    step: Step
    capture: Capture
    whole: Capture
    is_hit: bool = False  # one of a list, so not about the company just because the query was


def pages_of(attempt: Attempt) -> Iterator[Page]:
    """What the model was shown or the run retrieved, in order; not the model's own words."""
    for step in attempt.steps:
        if step.channel is not Channel.MODEL:
            yield from pages_in(step, attempt.format)


def pages_in(step: Step, source: str) -> Iterator[Page]:
    asked_url = _only_url(step.call)
    try:
        pieces = split(step.content, _queries(step.call), one_page=bool(asked_url))
    except RecursionError:
        pieces = [Piece("\n".join(str(value) for _, value in fields(step.content)), is_hit=False)]
    for piece in pieces:
        if asked_url and not piece.url and step.call and _is_refusal(piece, step.call):
            # The model may have made the address up, so its words are no evidence.
            piece.text = piece.text.replace(asked_url, "")
        elif asked_url and not piece.url and not any(other.url for other in pieces[:1]):
            piece.url, piece.is_hit = asked_url, False
        whole = _capture(piece, source)
        is_cut = step.shown_chars is not None and len(whole.text) > step.shown_chars
        shown = replace(whole, text=whole.text[: step.shown_chars]) if is_cut else whole
        yield Page(step, shown, whole, piece.is_hit)


def _only_url(call: Call | None) -> str:
    """The page that a call asked for, where it asked for exactly one."""
    if call is None or any(key in _QUERY_KEYS for key, _ in fields(call.arguments)):
        return ""
    texts = strings(call.arguments)
    words = (word.strip("'\"") for text in texts if len(text) < 2000 for word in text.split())
    urls = set(filter(is_url, texts)) or (set(filter(is_url, words)) if _fetches(texts) else set())
    return urls.pop() if len(urls) == 1 else ""


def _fetches(texts: list[str]) -> bool:
    return any(command in text for text in texts for command in ("curl ", "wget "))


def _queries(call: Call | None) -> set[str]:
    arguments = fields(call.arguments if call else None)
    return {text for key, text in arguments if key in _QUERY_KEYS and isinstance(text, str)} - {""}


def _is_refusal(piece: Piece, call: Call) -> bool:
    return call.failed or (len(piece.text) < _LONGEST_REFUSAL and bool(_REFUSAL.search(piece.text)))


def _capture(piece: Piece, source: str) -> Capture:
    known_by = latest_instant(piece.captured, zone=UTC) if piece.captured else None
    capture = Capture(
        url=encodable(piece.url),
        text=encodable(piece.text),
        title=encodable(piece.title),
        known_by=known_by,
        basis=Basis.VENDOR if known_by else Basis.NONE,
        source=source,
        published_at=claimed_time(piece.published) if piece.published else None,
        page_dates=(PageDate("dateModified", piece.modified),) if piece.modified else (),
    )
    return _rendered(capture) if _HTML_START.match(capture.text) else capture


def _rendered(capture: Capture) -> Capture:
    """A model that is sent raw HTML can read its scripts too."""
    from snapshot.extract import Unreadable, extract

    try:
        page = extract(capture.text, "text/html", capture.url)
    except Unreadable:
        return capture
    return replace(
        capture,
        text=page.text,
        title=capture.title or page.title,
        surroundings="\n".join([page.surroundings, *_SCRIPT.findall(capture.text)]),
        published_at=capture.published_at or page.published_at,
        page_dates=(*capture.page_dates, *page.page_dates),
    )
