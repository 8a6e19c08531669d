"""An attempt's pages in live mode: the starting corpus, and what passed of its own fetches."""

import logging
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from audit.engine.withholding import is_withheld
from audit.live.fetches import Fetches
from audit.screen import Screen
from snapshot.captures import Capture, Skip
from snapshot.cases import Case
from snapshot.corpus import Corpus
from snapshot.fetch.provider import Provider
from snapshot.search.view import View
from snapshot.store.writer import CorpusWriter, prepare

_MAX_UPSTREAM_RESULTS = 10  # more is refused on a trial, and the refusal ends the run
_logger = logging.getLogger(__name__)

PageLists = Callable[[Collection[int]], Mapping[Case, Collection[int]]]


class LiveCorpus:
    """What the attempts on one server share.

    ``page_lists`` screens the starting corpus: of some captures, those that each case may see.
    """

    def __init__(
        self,
        corpus: Corpus,
        provider: Provider,
        screen: Screen,
        page_lists: PageLists,
        strict: bool = False,
    ) -> None:
        self.corpus = corpus
        self.provider = provider
        self._screen = screen
        self._strict = strict
        # In this order, since another server records a capture before it stores it.
        self._ids = {entry.key: entry.id for entry in corpus.entries()}
        self._fetches = Fetches(corpus.path)
        self._starting_keys = self._ids.keys() - self._fetches.added
        listed = page_lists([self._ids[key] for key in self._starting_keys])
        self._starting = {case.case_id: np.fromiter(ids, np.int32) for case, ids in listed.items()}

    def pages_for(self, case_id: str, attempt_id: str) -> "LivePages":
        """An attempt that an earlier server began gets its fetches back, screened afresh."""
        case = self._screen.cases[case_id]
        keys = self._fetches.by_attempt[case_id, attempt_id] & self._ids.keys()
        earlier = self.corpus.captures(self._ids[key] for key in keys)
        passed = {capture_id for capture_id, capture in earlier if self._passes(capture, case)}
        return LivePages(self, case, attempt_id, passed)

    def view(self, case: Case, own: Collection[int]) -> View:
        return self.corpus.view(case, only=[*self._starting[case.case_id].tolist(), *own])

    def admit(self, found: Sequence[Capture | Skip], case: Case, attempt_id: str) -> set[int]:
        """Store all that a provider gave, and return the ids of what the case may see."""
        if not found:
            return set()
        captures = [(item, prepare(item)) for item in found if isinstance(item, Capture)]
        if keys := {prepared.key for _, prepared in captures}:
            self._fetches.record(case.case_id, attempt_id, keys, keys - self._starting_keys)
        with CorpusWriter(self.corpus.path) as writer:
            stored = {writer.add(prepared): capture for capture, prepared in captures}
            for skip in (item for item in found if isinstance(item, Skip)):
                writer.skip(skip)
        return {id_ for id_, capture in stored.items() if self._passes(capture, case)}

    def _passes(self, capture: Capture, case: Case) -> bool:
        try:
            assessment = self._screen.check(capture, {case.case_id}).get(case.case_id)
        except Exception:
            # An error reply would tell the agent that the page exists.
            _logger.exception("A page could not be screened, so it is withheld: %r", capture.url)
            return False
        findings = assessment.findings if assessment else ()
        return not is_withheld(findings, capture.basis, self._strict)


class LivePages:
    """Asks the provider on every call, whatever is stored, so a withheld URL is like any other."""

    def __init__(self, live: LiveCorpus, case: Case, attempt_id: str, passed: set[int]) -> None:
        self.cutoff_iso = case.cutoff_iso
        self._live = live
        self._case = case
        self._attempt_id = attempt_id
        self._passed = passed

    def current(self) -> View:
        return self._live.view(self._case, self._passed)

    def for_search(self, query: str) -> View:
        # Always the same number: withheld pages then leave fewer gaps in a short list of hits.
        return self._with(self._live.provider.search(query, self._case, _MAX_UPSTREAM_RESULTS))

    def for_read(self, url: str) -> View:
        return self._with(self._live.provider.read(url, self._case))

    def _with(self, found: Sequence[Capture | Skip]) -> View:
        self._passed |= self._live.admit(found, self._case, self._attempt_id)
        return self.current()
