"""The smallest pieces of input: one archive record, one row or one document, not yet extracted."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from snapshot.captures import Capture, Skip
from snapshot.extract import Unreadable, extract
from snapshot.files import BrokenLine
from snapshot.sources.edgar import read_submission
from snapshot.sources.evidence import is_evidence, read_evidence
from snapshot.sources.pages import parse_page
from snapshot.sources.warc import Original, read_record
from snapshot.sources.warc_records import Record
from snapshot.sources.warc_revisits import Revisit

Item = Capture | Original | Revisit | Skip


class Unit(Protocol):
    @property
    def where(self) -> str: ...

    def read(self) -> Iterator[Item]:
        """What the unit holds. May raise ``Unreadable`` instead of yielding a skip."""


@dataclass(frozen=True, slots=True)
class ArchiveRecord:
    where: str
    record: Record

    def read(self) -> Iterator[Item]:
        yield read_record(self.record, self.where)


@dataclass(frozen=True, slots=True)
class JsonRecord:
    where: str
    value: object

    def read(self) -> Iterator[Item]:
        if isinstance(self.value, BrokenLine):
            is_long = "longer than" in self.value.reason
            raise Unreadable("too_large" if is_long else "broken_line", self.value.reason)
        if isinstance(self.value, dict) and is_evidence(self.value):
            yield from read_evidence(self.value, self.where)
        else:
            yield parse_page(self.value).capture


@dataclass(frozen=True, slots=True)
class Submission:
    where: str
    data: bytes

    def read(self) -> Iterator[Item]:
        return read_submission(self.data, self.where)


@dataclass(frozen=True, slots=True)
class Document:
    """A saved page. A file's own dates prove nothing, so it has no capture time."""

    where: str
    url: str
    media_type: str
    data: bytes

    def read(self) -> Iterator[Item]:
        page = extract(self.data, self.media_type, self.url)
        yield Capture(
            url=self.url,
            text=page.text,
            title=page.title,
            source="file",
            published_at=page.published_at,
            surroundings=page.surroundings,
            page_dates=page.page_dates,
        )


@dataclass(frozen=True, slots=True)
class Refused:
    where: str
    reason: str
    detail: str = ""

    def read(self) -> Iterator[Item]:
        raise Unreadable(self.reason, self.detail)


def archive_record(name: str, record: Record, part_start: int = 0) -> ArchiveRecord:
    url = record.headers.get("warc-target-uri", "")[:200]
    return ArchiveRecord(f"{name}, byte {part_start}+{record.offset} {url}".rstrip(), record)
