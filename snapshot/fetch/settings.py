"""What to fetch from each service. A command's flags and a recipe's keys both end up here."""

from dataclasses import dataclass, fields
from datetime import date
from pathlib import Path
from typing import ClassVar

from snapshot.errors import InputError

DEFAULT_FORMS = ("8-K", "6-K", "10-Q", "10-K", "20-F", "40-F", "DEF 14A")
DEFAULT_NEWS_DAYS = 30

_FIRST_NEWS_YEAR = 2016
_DAYS = (1, 36_500)
_RANGES: dict[str, tuple[float, float]] = {
    "max_requests": (0, 10**9),
    "max_case_requests": (0, 10**9),
    "timeout": (0.001, 86_400),
    "retries": (0, 100),
    "rate": (0.001, 10**6),
    "results": (1, 100),
    "lookback_days": _DAYS,
    "news_days": _DAYS,
    "max_pages": (1, 10**9),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    name: ClassVar[str]

    base_url: str | None = None
    max_requests: int | None = None
    max_case_requests: int | None = None
    timeout: float = 60.0
    retries: int = 4
    rate: float | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value, bounds = getattr(self, field.name), _RANGES.get(field.name)
            if bounds and value is not None and not bounds[0] <= value <= bounds[1]:
                raise InputError(
                    f"{field.name} is {value}. Give a number from {bounds[0]:,} to {bounds[1]:,}."
                )


@dataclass(frozen=True, kw_only=True)
class UrlSettings(Settings):
    urls: tuple[str, ...] = ()
    url_file: Path | None = None


@dataclass(frozen=True, kw_only=True)
class ExaSettings(UrlSettings):
    name = "exa"

    queries: tuple[str, ...] = ()
    query_file: Path | None = None
    results: int = 10


@dataclass(frozen=True, kw_only=True)
class SecSettings(Settings):
    name = "sec"

    user_agent: str | None = None
    forms: tuple[str, ...] = DEFAULT_FORMS
    lookback_days: int = 730


@dataclass(frozen=True, kw_only=True)
class ArchiveSettings(UrlSettings):
    prefixes: tuple[str, ...] = ()
    lookback_days: int | None = None
    max_pages: int = 200


@dataclass(frozen=True, kw_only=True)
class WaybackSettings(ArchiveSettings):
    name = "wayback"


@dataclass(frozen=True, kw_only=True)
class CommonCrawlSettings(ArchiveSettings):
    name = "commoncrawl"

    crawls: tuple[str, ...] = ()
    news: bool = False
    news_days: int | None = None
    news_from: date | None = None
    news_to: date | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.news_from and self.news_to and self.news_from > self.news_to:
            raise InputError("news_from is after news_to. Swap them.")
        if any(day and day.year < _FIRST_NEWS_YEAR for day in (self.news_from, self.news_to)):
            raise InputError(f"CC-NEWS begins in {_FIRST_NEWS_YEAR}. Give a later day.")
        if (self.crawls or self.lookback_days) and not self.wants_index:
            raise InputError(
                "crawls and lookback_days apply to URLs and prefixes, and none is given. "
                "For CC-NEWS, set news_days."
            )

    @property
    def wants_index(self) -> bool:
        return bool(self.urls or self.url_file or self.prefixes)

    @property
    def wants_news(self) -> bool:
        is_asked_for = any((self.news, self.news_days, self.news_from, self.news_to))
        return is_asked_for or not self.wants_index


SETTINGS: dict[str, type[Settings]] = {
    kind.name: kind for kind in (SecSettings, WaybackSettings, CommonCrawlSettings, ExaSettings)
}
