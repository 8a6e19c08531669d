"""Following a recipe: local files, then each service, then the exports."""

from collections.abc import Iterator
from pathlib import Path

from snapshot.cases import load_cases, select_cases
from snapshot.corpus import Corpus
from snapshot.errors import InputError
from snapshot.export import export
from snapshot.fetch.coverage import Coverage, coverage
from snapshot.fetch.outcome import Outcome
from snapshot.fetch.pacing import Clock
from snapshot.fetch.recipe import Recipe
from snapshot.fetch.run import Fetch
from snapshot.ingest import add_paths
from snapshot.store.writer import CorpusWriter
from snapshot.workers import Workers


class Build:
    """Creating it checks every source's settings, files and key, so that none fails hours in."""

    def __init__(
        self,
        recipe: Recipe,
        *,
        case_id: str | None = None,
        dry_run: bool = False,
        clock: Clock | None = None,
    ) -> None:
        self._recipe = recipe
        self._dry_run = dry_run
        for name in (str(recipe.cases), *recipe.add):
            if "://" not in name and not Path(name).exists():
                raise InputError(
                    "the recipe names this, but there is no such file or folder.", name
                )
        cases = load_cases(recipe.cases)
        self._cases = select_cases(cases, case_id)
        self._fetches = [
            Fetch(recipe.corpus, cases, settings, case_id=case_id, dry_run=dry_run, clock=clock)
            for settings in recipe.fetches
        ]

    def fill(self, workers: Workers) -> Iterator[Outcome]:
        """One outcome for each source, as it finishes. A failure does not stop the next source."""
        if self._recipe.add:
            yield self._add(workers)
        for fetch in self._fetches:
            yield fetch.run(workers)

    def export(self) -> dict[Path, int]:
        """Write the recipe's exports of what the cases can see. Returns the pages in each."""
        cases = list(self._cases.values())
        with Corpus.open(self._recipe.corpus) as corpus:
            return {
                to.out: export(
                    corpus, to.out, to.format, cases=cases, unaudited=to.unaudited
                ).written
                for to in self._recipe.exports
            }

    def coverage(self) -> list[Coverage]:
        with Corpus.open(self._recipe.corpus) as corpus:
            return coverage(corpus, self._cases)

    def _add(self, workers: Workers) -> Outcome:
        urls = sum("://" in name for name in self._recipe.add)
        outcome = Outcome("add", len(self._cases), self._dry_run, requests=urls)
        if self._dry_run:
            return outcome
        added = add_paths(self._recipe.corpus, self._recipe.add, workers)
        with CorpusWriter(self._recipe.corpus) as writer:
            writer.remember_cases(self._cases)
        outcome.new, outcome.already_present = added.new, added.already_present
        outcome.skipped = added.skipped
        for failure in added.failures:
            outcome.fail(self._cases, failure)
        if added.undated:
            outcome.note(f"Added without a capture time, so never served: {added.undated:,}.")
        return outcome
