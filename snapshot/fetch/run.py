"""Fetching from one service into a corpus: what `snapshot fetch` and `snapshot build` call."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path

from dateutil.relativedelta import relativedelta

from snapshot.cases import Case, select_cases
from snapshot.console import counted
from snapshot.fetch.ccnews import NewsFetcher
from snapshot.fetch.client import Client
from snapshot.fetch.commoncrawl import COMMON_CRAWL, IndexFetcher
from snapshot.fetch.intake import Intake
from snapshot.fetch.outcome import Outcome
from snapshot.fetch.pacing import Budget, Clock
from snapshot.fetch.provider_fetcher import ProviderFetcher
from snapshot.fetch.responses import responses_folder
from snapshot.fetch.sec import SecClient
from snapshot.fetch.sec_fetcher import SecFetcher
from snapshot.fetch.service import Access
from snapshot.fetch.settings import (
    CommonCrawlSettings,
    ExaSettings,
    SecSettings,
    Settings,
    WaybackSettings,
)
from snapshot.fetch.steps import Fetcher, take_steps
from snapshot.fetch.wayback import WAYBACK, WaybackFetcher
from snapshot.store.writer import CorpusWriter
from snapshot.workers import Workers

_EXA_TRIAL_REQUESTS = 100
_EXA_REACH_MONTHS = 5


class Fetch:
    """One service's part in a corpus, to be run once.

    Creating it checks the settings, the files that they name and the key, and changes nothing.
    """

    def __init__(
        self,
        corpus: Path,
        cases: Mapping[str, Case],
        settings: Settings,
        *,
        case_id: str | None = None,
        dry_run: bool = False,
        clock: Clock | None = None,
    ) -> None:
        self._corpus = corpus
        self._cases = list(select_cases(cases, case_id).values())
        self._outcome = Outcome(settings.name, len(self._cases), dry_run)
        access = Access(
            base_url=settings.base_url,
            responses=responses_folder(corpus),
            budget=Budget(settings.max_requests, settings.max_case_requests),
            timeout=settings.timeout,
            retries=settings.retries,
            rate=settings.rate,
            dry_run=dry_run,
            clock=clock or Clock(),
        )
        self._client, self._fetcher = _connect(settings, access, cases)
        self._news = None
        if isinstance(settings, CommonCrawlSettings) and settings.wants_news:
            self._news = NewsFetcher(self._client, settings, self._cases)

    def run(self, workers: Workers) -> Outcome:
        """Fetch for every case. What fails is in the outcome; the rest is in the corpus."""
        outcome = self._outcome
        with closing(self._client), ExitStack() as stack:
            writer = None if outcome.dry_run else stack.enter_context(CorpusWriter(self._corpus))
            if writer:
                writer.remember_cases(self._cases)
                writer.commit()
            intake = Intake(writer, outcome)
            take_steps(self._fetcher, self._cases, intake, workers)
            if self._news:
                self._news.fetch(intake, workers)
        outcome.requests += self._client.wire.sent
        outcome.saved_responses_used += self._client.reused
        outcome.cost_usd = self._client.cost_usd
        if outcome.dry_run:
            outcome.notes += self._obstacles(outcome.requests + outcome.further_requests)
        return outcome

    def _obstacles(self, planned: int) -> Iterator[str]:
        """What would keep a real run from making the requests that a dry run has counted."""
        budget = self._client.access.budget.total
        if budget is not None and planned > budget:
            yield f"The budget stops each run after {counted(budget, 'request')}."
        if self._outcome.source != "exa" or not planned:
            return
        if planned > _EXA_TRIAL_REQUESTS:
            yield f"An Exa Snapshot trial allows {_EXA_TRIAL_REQUESTS} requests in all."
        oldest = datetime.now(UTC) - relativedelta(months=_EXA_REACH_MONTHS)
        if too_old := sum(case.cutoff < oldest for case in self._cases):
            yield (
                f"Exa's history reaches back to about {oldest:%Y-%m-%d}, which is after the cutoff "
                f"of {counted(too_old, 'case')}. `snapshot add` reads saved evidence folders."
            )


def _connect(
    settings: Settings, access: Access, cases: Mapping[str, Case]
) -> tuple[Client, Fetcher]:
    match settings:
        case ExaSettings():
            from snapshot.fetch.exa import ExaProvider  # exa-py takes a second to import

            provider = ExaProvider(access)
            return provider.client, ProviderFetcher(provider, settings, cases)
        case SecSettings():
            sec = SecClient(access, user_agent=settings.user_agent)
            return sec.client, SecFetcher(sec, settings)
        case WaybackSettings():
            client = Client(WAYBACK, access)
            return client, WaybackFetcher(client, settings, cases)
        case CommonCrawlSettings():
            client = Client(COMMON_CRAWL, access)
            return client, IndexFetcher(client, settings, cases)
    raise TypeError(f"No fetcher takes {type(settings).__name__}.")
