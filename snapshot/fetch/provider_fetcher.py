"""A case's pages from a search provider: each query, then each listed URL."""

from collections.abc import Collection
from functools import partial

from snapshot.cases import Case
from snapshot.errors import InputError
from snapshot.fetch.provider import Provider
from snapshot.fetch.queries import fill
from snapshot.fetch.settings import ExaSettings
from snapshot.fetch.steps import Found
from snapshot.fetch.targets import load_queries, load_targets, targets_for


class ProviderFetcher:
    patience = 1  # what fails one query, such as a cutoff out of reach, fails the case's others

    def __init__(
        self, provider: Provider, settings: ExaSettings, case_ids: Collection[str]
    ) -> None:
        self._provider = provider
        self._results = settings.results
        self._queries = load_queries(settings)
        self._targets = load_targets(settings, case_ids)
        if any(target.is_prefix for target in self._targets):
            raise InputError("Exa reads whole URLs. Fetch a prefix from wayback or commoncrawl.")

    def start(self, case: Case) -> Found:
        queries = [fill(template, case) for template in self._queries]
        urls = [target.url for target in targets_for(case, self._targets)]
        return [
            *(partial(self._provider.search, query, case, self._results) for query in queries),
            *(partial(self._provider.read, _with_scheme(url), case) for url in urls),
        ]


def _with_scheme(url: str) -> str:
    return url if "://" in url else f"https://{url}"
