"""What a page says about when it was written: metadata, datelines and URLs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from audit.reading.dates import WrittenDate, find_dates
from audit.reading.sentence import Sentence
from audit.reading.text import Part
from audit.reading.vocabulary import PAST, TOPICS, cues, vocabulary
from snapshot.captures import Capture
from snapshot.extract.dates import DateRole, date_role
from snapshot.folding import fold
from snapshot.times import NEW_YORK, claimed_span

_HEAD = 500  # characters of a text in which its dateline stands
_URL_DAY = re.compile(
    r"(?<![\d.])(20[0-4]\d)([-/_]?)(0[1-9]|1[0-2]|(?<=/)[1-9])\2([12]\d|3[01]|0[1-9]|(?<=/)[1-9]"
    r"(?=/))(?=\D|$|(?<=/\d{8})\d{6}/)"
)
_URL_MONTH = re.compile(r"/(20[0-4]\d)/(0[1-9]|1[0-2])/")
_URL_OF_SCHEDULE = re.compile(
    r"calendar|event|schedule|webcast|agenda|expir|option|edgar/data|/(?:day|week|date)/"
)
_PLACE = re.compile(r"[*_ ]*(?:[A-Z][\w.'&-]*,? (?:and |& )?){1,6}[(-]{0,2} ?")
_WIRE = re.compile(r"[,)]? ?(?:/ ?[a-z]|\([a-z]|--?(?: |$)|--)")
_LABEL_GAP = re.compile(
    r"(?: by [a-z .'-]{3,30}?)?[\s:*,|~-]{0,5}(?:(?:on|at|am|le|el|il|op|em) )?"
    r"(?:\d\d?:\d\d[^,|]{0,9},? )?(?:[a-z]+\.?, )?"
)
_CLOCK = re.compile(
    r",? {0,2}(?:at |[-|~] |t)?(\d\d?):(\d\d)(?::\d\d)? ?"
    r"(?:([ap])\.?m\b\.?)? ?(e[sd]?t|utc|gmt|z)\b"
)
_ON_THE_HOUR = re.compile(r"\W{1,4}(?:at )?\d\d?:[03]0\b")
_CALL = re.compile(r"\b(?:call|transcript|results)\W{1,4}$")
_OPERATOR = re.compile(r"\n\W{0,3}operator\b(?! assist)")
_AHEAD = re.compile(
    r"(?i)\b(?:will|webcast|call|meeting|event|due|scheduled|expected|upcoming|until)\b"
)
_BYLINE = re.compile(r"[*_#\s]*(?:by [^|~\d]{3,50}[|~,-] ?|[^|~]{0,40}[|~] ?)?(?:[a-z]+\.?, )?")


class Stamp(NamedTuple):
    """One claim of when a page was written. ``instant`` is set where it gives a time and zone."""

    source: Literal["metadata", "dateline", "url"]
    name: str  # such as "dateModified"
    day: date
    instant: datetime | None
    quote: str
    where: str
    offset: int = 0
    is_sure: bool = True  # if not, the date may be that of something else on the page
    is_revision: bool = False

    @property
    def earliest(self) -> datetime:
        """The instant, or the start of the day in New York."""
        return self.instant or datetime.combine(self.day, time.min, NEW_YORK)

    @property
    def earliest_anywhere(self) -> datetime:
        return self.instant or datetime.combine(self.day, time.min, UTC)


def metadata_stamps(capture: Capture) -> Iterator[Stamp]:
    fields = [(name, value, date_role(name)) for name, value in capture.page_dates]
    if capture.published_at:
        fields.append(("published_at", capture.published_at, DateRole.PUBLISHED))
    if len(fields) == 1 and fields[0][2] is DateRole.UNSTATED and not _AHEAD.search(capture.text):
        yield from (stamp._replace(is_sure=False) for stamp in _ambiguous(*fields[0][:2]))
    for name, value, role in fields:
        span = claimed_span(value) if role in (DateRole.PUBLISHED, DateRole.MODIFIED) else None
        if role is DateRole.PUBLISHED and not span:
            yield from _ambiguous(name, value)
        if span:
            instant = span[0] if span[0] == span[1] else None
            day = (instant.astimezone(NEW_YORK) if instant else span[0]).date()
            is_revision = role is DateRole.MODIFIED
            yield Stamp(
                "metadata", name, day, instant, f"{name}: {value}", "metadata", 0, True, is_revision
            )


def _ambiguous(name: str, value: str) -> Iterator[Stamp]:
    """ "08/06/2026" is surely no earlier than June 8, and may be as late as August 6."""
    readings = {
        written.in_year(written.year).replace(day=written.day or 1)
        for language in ("en", "de")  # month first, and day first
        for written in find_dates(fold(value).lower(), vocabulary(language))
        if written.year and (written.day or 0) <= written.in_year(written.year).day
    }
    for day in sorted(readings):
        yield Stamp(
            "metadata", name, day, None, f"{name}: {value}", "metadata", 0, day == min(readings)
        )


def url_stamps(url: str) -> Iterator[Stamp]:
    """A date in the path, unless it is that of an event or a period: ".../calendar/2026-08-05"."""
    with suppress(ValueError):  # a malformed URL, or the 31st of a short month
        _, host, path, *_ = urlsplit(url)
        if _URL_OF_SCHEDULE.search(path.lower()) or host.startswith("calendar."):
            return
        if match := _URL_DAY.search(path):
            day = date(int(match[1]), int(match[3]), int(match[4]))
            is_folder = path[match.start() - 1] == "/"
            ends_path = path[match.end() :] in ("", "/") and match[2] != ""
            is_sure = is_folder or ends_path
        elif match := _URL_MONTH.search(path):
            day, is_sure = date(int(match[1]), int(match[2]), 1), True
        else:
            return
        yield Stamp("url", "its URL", day, None, match[0], "url", url.find(match[0]), is_sure)


def dateline_stamps(part: Part, labelled: list[int]) -> Iterator[Stamp]:
    """Datelines at the head of a text, and dates after a label such as "Updated" anywhere."""
    years = (match.start() for match in re.finditer(r"20\d\d", part.lower[:_HEAD]))
    for sentence in part.sentences_at((*(years if part.where == "text" else ()), *labelled)):
        for written in sentence.dates:
            if written.year and written.day and (stamp := _dateline(sentence, written)):
                yield stamp


def _dateline(sentence: Sentence, written: WrittenDate) -> Stamp | None:
    text = sentence.lower
    label = _label_before(sentence, written)
    is_head = sentence.start < _HEAD and sentence.part.where == "text"
    clock = _CLOCK.match(text, written.end)
    if (
        is_head
        and _CALL.search(text, 0, written.start)
        and _OPERATOR.search(sentence.part.lower, 0, 6000)
    ):
        is_sure = True  # the head of a transcript
    elif label:
        is_sure = label != "date" and not sentence.has(cues("expect", "due", "schedule"))
        if not is_sure and (not is_head or _announces_event(sentence)):
            return None
    elif (
        is_head
        and _PLACE.fullmatch(sentence.folded, 0, written.start)
        and _WIRE.match(text, written.end)
        and not sentence.find(TOPICS | cues("event", "due"), 0, written.start)
    ) or _opens_story(sentence, written):
        is_sure = True
    elif (
        is_head
        and text[0] != "|"
        and _BYLINE.fullmatch(text, 0, written.start)
        and _stands_alone(sentence, written)
    ):
        if _announces_event(sentence) or _ON_THE_HOUR.match(text, written.end):
            return None
        is_sure = text.lstrip("*_ ").startswith("by ")
    else:
        return None
    end = clock.end() if clock else written.end
    start = max(0, written.start - 60)
    quote = sentence.quote[start:end]
    day = written.in_year(written.year or 0)
    is_revision = bool(
        label
        and re.search("updat|modif|edit|revis|as of|close|trade|aktual|jour|actual|aggiorn", label)
    )
    where, offset = sentence.part.where, sentence.start + start
    return Stamp(
        "dateline",
        "its dateline",
        day,
        _instant(day, clock),
        quote,
        where,
        offset,
        is_sure,
        is_revision,
    )


def _label_before(sentence: Sentence, written: WrittenDate) -> str | None:
    """The word in "Updated: ..." or "Posted on ...", where it is a label and not a verb."""
    for mark in sentence.find(cues("published"), written.start - 45, written.start):
        before = sentence.lower[: mark.start].rstrip(" *_#(")
        opens = not before or before.endswith(("|", "~", "-", ",", "last", "originally", "article"))
        if opens and _LABEL_GAP.fullmatch(sentence.lower, mark.end, written.start):
            return sentence.lower[mark.start : mark.end]
    return None


def _opens_story(sentence: Sentence, written: WrittenDate) -> bool:
    """ "August 5, 2026 - Acme announces", unlike the first entry of a calendar."""
    is_first = sentence.part.where == "text" and sentence.start + written.start == 0
    is_news = sentence.has(PAST | cues("headline")) and not sentence.is_heading
    return is_first and is_news and bool(_WIRE.match(sentence.lower, written.end))


def _stands_alone(sentence: Sentence, written: WrittenDate) -> bool:
    rest = sentence.lower[written.end :]
    if len(sentence.dates) > 1 or re.search(r"\bend(?:ed|ing)?\b", sentence.lower):
        return False  # the head of a table
    others = (one for one in sentence.around(1) if one is not sentence)
    is_worded = len(rest.split()) > 1 and " by " not in rest
    if is_worded and any(one.dates and one.dates[0].start == 0 for one in others):
        return False  # an entry in a timetable
    return len(rest) < 30 and not sentence.has(TOPICS) and not re.search(r"\d\.\d|\$", rest)


def _announces_event(sentence: Sentence) -> bool:
    """Whether a bare date stands near the name of an event, and so is the event's."""
    ahead = cues("event", "schedule", "due", "next_report", "expect")
    is_labelled = any(len(line.lower) < 16 and line.is_heading for line in sentence.earlier(1))
    return is_labelled or any(one.has(ahead) for one in sentence.around(2))


def _instant(day: date, clock: re.Match[str] | None) -> datetime | None:
    if not clock:
        return None
    hour, minute = int(clock[1]), int(clock[2])
    if clock[3]:
        hour = hour % 12 + (12 if clock[3] == "p" else 0)
    zone = NEW_YORK if clock[4].startswith("e") else UTC
    return datetime.combine(day, time(hour, minute), zone) if hour < 24 and minute < 60 else None
