"""CC-NEWS, which has no index: every file in a span of time is streamed past the companies' names.

What a file yields is saved in place of the file, so it is streamed once for a given set of cases.
"""

import gzip
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from functools import partial

from snapshot.captures import Capture, Skip
from snapshot.cases import Case
from snapshot.companies import CompanyIndex
from snapshot.console import counted, progress
from snapshot.errors import ServiceError
from snapshot.fetch import listings
from snapshot.fetch.client import Client
from snapshot.fetch.commoncrawl import DATA, read_pages
from snapshot.fetch.errors import NotSaved, OverBudget
from snapshot.fetch.intake import Intake, Parcel
from snapshot.fetch.pacing import charging
from snapshot.fetch.responses import Request, Response
from snapshot.fetch.settings import DEFAULT_NEWS_DAYS, CommonCrawlSettings
from snapshot.fetch.sift import NewsFile, Sifted, Window, sift_remote
from snapshot.files import GZIP_MAGIC
from snapshot.workers import Crashed, Workers

_FILE = re.compile(r"[\w/-]{0,200}CC-NEWS-([0-9]{14})-[0-9]+\.warc\.gz")
_LONGEST_FILE = timedelta(days=1)  # a name gives the file's start; its records come later
_TYPICAL_FILES_A_DAY = 16
_FILES_TO_CALL_IT_DOWN = 5


class NewsFetcher:
    def __init__(
        self, client: Client, settings: CommonCrawlSettings, cases: Sequence[Case]
    ) -> None:
        self._client = client
        self._settings = settings
        self._cases = {case.case_id: case for case in cases}
        self._companies = CompanyIndex(cases)
        self._months: dict[date, dict[str, datetime] | NotSaved] = {}

    def fetch(self, intake: Intake, workers: Workers) -> None:
        files = self._files(intake)
        missing = [file for file in files if not self._client.has(self._request(file))]
        if self._client.access.dry_run:
            intake.outcome.requests += len(missing)
            intake.outcome.saved_responses_used += len(files) - len(missing)
            intake.outcome.note("Each CC-NEWS file is one request for about 1 GB.")
            return
        self._sift(missing, intake, workers)
        intake.unpack(self._parcels(files, intake), workers)

    def _window(self, case: Case) -> Window:
        settings, last = self._settings, case.cutoff.astimezone(UTC)
        if settings.news_to:
            last = min(last, datetime.combine(settings.news_to, time.max, UTC))
        if settings.news_from:
            return Window(datetime.combine(settings.news_from, time.min, UTC), last)
        return Window(last - timedelta(days=settings.news_days or DEFAULT_NEWS_DAYS), last)

    def _files(self, intake: Intake) -> list[NewsFile]:
        windows: dict[str, dict[str, Window]] = defaultdict(dict)
        unlisted_days: set[date] = set()
        for case_id, case in self._cases.items():
            window = self._window(case)
            try:
                with charging(case_id):
                    paths = self._paths(window, unlisted_days)
            except ServiceError as error:
                intake.outcome.fail([case_id], str(error))
                continue
            for path in paths:
                windows[path][case_id] = window
        if not windows and not unlisted_days and not intake.outcome.failed:
            intake.outcome.note("CC-NEWS lists no files in the date range before any cutoff.")
        intake.outcome.requests += sum(isinstance(m, NotSaved) for m in self._months.values())
        intake.outcome.further_requests += len(unlisted_days) * _TYPICAL_FILES_A_DAY
        return [NewsFile(path, windows[path]) for path in sorted(windows)]

    def _paths(self, window: Window, unlisted_days: set[date]) -> list[str]:
        """The files that start inside a window, and the one that was open when it began."""
        if window.first > window.last:
            return []
        earliest = window.first - _LONGEST_FILE
        span = (window.last.date() - earliest.date()).days
        days = [earliest.date() + timedelta(days=offset) for offset in range(span + 1)]
        starts: dict[str, datetime] = {}
        for month in sorted({day.replace(day=1) for day in days}):
            listed = self._listing(month)
            if isinstance(listed, NotSaved):
                unlisted_days.update(day for day in days[1:] if day.replace(day=1) == month)
            else:
                starts |= listed
        before = sorted((t, path) for path, t in starts.items() if earliest <= t < window.first)
        inside = [path for path, t in starts.items() if window.first <= t <= window.last]
        return [path for _, path in before[-1:]] + inside

    def _listing(self, month: date) -> dict[str, datetime] | NotSaved:
        if month not in self._months:
            month_over = datetime.combine(month + timedelta(days=32), time.min, UTC)
            last_wanted = max(self._window(case).last for case in self._cases.values())
            request = Request(
                f"{DATA}/crawl-data/CC-NEWS/{month:%Y/%m}/warc.paths.gz",
                stale_before=min(month_over, last_wanted),
            )
            try:
                self._months[month] = self._client.get(request, _read_paths)
            except NotSaved as missing:
                self._months[month] = missing
        return self._months[month]

    def _request(self, file: NewsFile) -> Request:
        """The name under which a file's yield is saved: the file, and what was sought in it."""
        cases = [(self._cases[case_id], window) for case_id, window in file.windows.items()]
        sought = sorted(
            [c.company, c.ticker, *c.aliases, *map(listings.stamp, w)] for c, w in cases
        )
        return Request(f"{DATA}/{file.path}", meaning=json.dumps(sought))

    def _sift(self, files: list[NewsFile], intake: Intake, workers: Workers) -> None:
        affordable = self._within_budget(files, intake)
        shared = (self._client.access, self._companies)
        pages, failures, is_stopped = 0, 0, False

        def while_it_answers() -> Iterator[NewsFile]:
            for file in affordable:
                if is_stopped:
                    intake.outcome.fail(file.windows, "Not tried, since the service seems down.")
                else:
                    yield file

        intake.commit()  # streaming takes long, and other writers would have to wait it out
        with progress("Sifting CC-NEWS", len(affordable)) as advance:
            for file, sifted in workers.map(sift_remote, while_it_answers(), shared):
                if isinstance(sifted, Crashed):
                    sifted = Sifted(requests=1, error=f"{file.path}: {sifted.reason}.")
                intake.outcome.requests += sifted.requests
                if sifted.error:
                    intake.outcome.fail(file.windows, sifted.error)
                else:
                    self._save(file, sifted)
                    pages += sifted.pages
                failures = failures + 1 if sifted.error else 0
                is_stopped |= sifted.is_last or failures == _FILES_TO_CALL_IT_DOWN
                advance(1)
        if affordable:
            intake.outcome.note(f"Sifted {counted(pages, 'CC-NEWS page')}.")

    def _within_budget(self, files: list[NewsFile], intake: Intake) -> list[NewsFile]:
        """A file counts against every case that wants it.

        Workers cannot share a counter, so each file is given its part of what is left for retries.
        """
        budget, affordable = self._client.access.budget, []
        for file in files:
            try:
                budget.spend(file.windows)
                affordable.append(file)
            except OverBudget as error:
                intake.outcome.fail(file.windows, str(error))
        if (left := budget.left) is None:
            return affordable
        return [replace(file, allowance=1 + left // len(affordable)) for file in affordable]

    def _save(self, file: NewsFile, sifted: Sifted) -> None:
        request = self._request(file)
        facts = {"unreadable": json.dumps([[s.reason, s.where] for s in sifted.unreadable])}
        url = self._client.wire.address(request.url)
        self._client.keep(request, Response(url, 200, facts, sifted.kept, datetime.now(UTC)))

    def _parcels(self, files: list[NewsFile], intake: Intake) -> Iterator[Parcel]:
        for file in files:
            request = self._request(file)
            name = f"{file.path} sifted as {self._client.key(request)[:16]}"
            if intake.wants(name) and (response := self._client.recall(request)):
                cases = [self._cases[case_id] for case_id in file.windows]
                yield Parcel(name, partial(_unpack, file, cases, response))


def _read_paths(response: Response) -> dict[str, datetime]:
    if response.status == 404:
        return {}
    body = response.body
    try:
        lines = (gzip.decompress(body) if body.startswith(GZIP_MAGIC) else body).decode().split()
    except (gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(error) from None
    files = [named for line in lines if (named := _FILE.fullmatch(line))]
    if lines and not files:
        raise ValueError("it names no CC-NEWS file")
    return {named[0]: listings.instant(named[1]) for named in files}


def _unpack(file: NewsFile, cases: list[Case], response: Response) -> Iterator[Capture | Skip]:
    companies = CompanyIndex(cases)
    yield from (Skip(*skip) for skip in json.loads(response.headers["unreadable"]))
    for item in read_pages(response.body, f"{file.path}, kept records", "cc-news"):
        if isinstance(item, Skip):
            yield item
            continue
        wanted = file.cases_at(item.known_by) if item.known_by else set()
        if wanted.isdisjoint(companies.named_in(f"{item.title}\n{item.text}")):
            yield Skip("company_not_in_article", f"{file.path} {item.url}")
        else:
            provenance = {**item.provenance, **response.provenance(provider_id=file.path)}
            yield replace(item, provenance=provenance)
