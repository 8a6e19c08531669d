"""An attempt's pages in live mode: the starting corpus, and what passed of its own fetches."""

import logging
from collections.abc import Collection, Mapping, Sequence

from audit.engine.auditor import Auditor
from audit.engine.cleaning import page_lists
from audit.engine.withholding import is_withheld
from audit.live.fetches import Fetches
from snapshot.captures import Capture, Skip
from snapshot.cases import Case
from snapshot.corpus import Corpus
from snapshot.errors import NotAvailable
from snapshot.fetch.provider import Provider
from snapshot.search.view import View
from snapshot.store.writer import CorpusWriter, prepare

# Whatever the agent asks for: a trial refuses more, and after that refusal all other requests.
_UPSTREAM_RESULTS = 10
_logger = logging.getLogger(__name__)


class LiveCorpus:
    """What the attempts on one server share. Making one screens the starting corpus."""

    def __init__(
        self,
        corpus: Corpus,
        cases: Mapping[str, Case],
        provider: Provider,
        auditor: Auditor,
        strict: bool = False,
    ) -> None:
        self.provider = provider
        self._corpus = corpus
        self._cases = cases
        self._auditor = auditor
        self._strict = strict
        # In this order, since another server records a capture before it stores it.
        self._ids = {entry.key: entry.id for entry in corpus.entries()}
        self._fetches = Fetches(corpus.path)
        self._starting_keys = self._ids.keys() - self._fetches.added
        starting_ids = [self._ids[key] for key in self._starting_keys]
        self._starting = page_lists(corpus, cases, auditor, strict, among=starting_ids)

    def pages_for(self, case_id: str, attempt_id: str) -> "LivePages":
        """An attempt that an earlier server began gets its fetches back, screened afresh."""
        case = self._cases[case_id]
        keys = self._fetches.by_attempt[case_id, attempt_id] & self._ids.keys()
        earlier = self._corpus.captures(self._ids[key] for key in keys)
        passed = {capture_id for capture_id, capture in earlier if self._passes(capture, case)}
        return LivePages(self, case, attempt_id, passed)

    def view(self, case: Case, own: Collection[int]) -> View:
        return self._corpus.view(case, only=[*self._starting[case.case_id].kept, *own])

    def holds(self, url: str, case: Case, own: Collection[int]) -> bool:
        try:
            self._corpus.view(case, only=own).read(url, max_chars=1)
        except NotAvailable:
            return False
        return True

    def admit(self, found: Sequence[Capture | Skip], case: Case, attempt_id: str) -> set[int]:
        """Store all that a provider gave, and return the ids of what the case may see."""
        if not found:
            return set()
        captures = [(item, prepare(item)) for item in found if isinstance(item, Capture)]
        if keys := {prepared.key for _, prepared in captures}:
            self._fetches.record(case.case_id, attempt_id, keys, keys - self._starting_keys)
        with CorpusWriter(self._corpus.path) as writer:
            stored = {writer.add(prepared): capture for capture, prepared in captures}
            for skip in (item for item in found if isinstance(item, Skip)):
                writer.skip(skip)
        return {id_ for id_, capture in stored.items() if self._passes(capture, case)}

    def _passes(self, capture: Capture, case: Case) -> bool:
        try:
            assessment = self._auditor.screen.check(capture, {case.case_id}).get(case.case_id)
            if assessment is None:
                return True
            findings = self._auditor.second_look(capture, case, assessment.findings)
        except Exception:
            # An error reply would tell the agent that the page exists.
            _logger.exception("A page could not be screened, so it is withheld: %r", capture.url)
            return False
        return not is_withheld(findings, capture.basis, self._strict)


class LivePages:
    """Only a page that passed saves a request, so a withheld URL is like an unknown one."""

    def __init__(self, live: LiveCorpus, case: Case, attempt_id: str, passed: set[int]) -> None:
        self.cutoff_iso = case.cutoff_iso
        self._live = live
        self._case = case
        self._attempt_id = attempt_id
        self._passed = passed

    def current(self) -> View:
        return self._live.view(self._case, self._passed)

    def for_search(self, query: str) -> View:
        return self._with(self._live.provider.search(query, self._case, _UPSTREAM_RESULTS))

    def for_read(self, url: str) -> View:
        if self._live.holds(url, self._case, self._passed):
            return self.current()  # a search has bought its whole text
        return self._with(self._live.provider.read(url, self._case))

    def _with(self, found: Sequence[Capture | Skip]) -> View:
        self._passed |= self._live.admit(found, self._case, self._attempt_id)
        return self.current()
