"""How much a corpus offers each case: the pages that it can see and that are about its company."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from snapshot.captures import Basis, Capture
from snapshot.cases import Case
from snapshot.companies import CompanyIndex
from snapshot.console import counted, print_table, say
from snapshot.corpus import Corpus
from snapshot.times import claimed_span

FEWEST_PAGES = 5
OLDEST_NEWS_DAYS = 60


@dataclass(frozen=True)
class Coverage:
    """``newest_age_days`` counts back from the cutoff, and is None where no page has a date."""

    case_id: str
    by_source: dict[str, int]
    newest_age_days: float | None

    @property
    def pages(self) -> int:
        return sum(self.by_source.values())

    @property
    def why_thin(self) -> str | None:
        if self.pages < FEWEST_PAGES:
            return counted(self.pages, "page")
        if self.newest_age_days is not None and self.newest_age_days > OLDEST_NEWS_DAYS:
            return f"nothing in the last {OLDEST_NEWS_DAYS} days"
        return None

    def to_json(self) -> dict[str, Any]:
        return {
            "case_id": self.case_id,
            "pages": self.pages,
            "by_source": self.by_source,
            "newest_age_days": self.newest_age_days,
            "thin": self.why_thin is not None,
        }


class _Page(NamedTuple):
    source: str
    dated: datetime | None


def coverage(corpus: Corpus, cases: Mapping[str, Case]) -> list[Coverage]:
    """One entry for each case, in order. The corpus is read once, however many cases there are."""
    about = _pages_about(corpus, cases)
    found = []
    for case_id, case in cases.items():
        visible = corpus.view(case).capture_ids
        pages = [about[case_id][number] for number in about[case_id].keys() & visible]
        newest = max((page.dated for page in pages if page.dated), default=None)
        age = None if newest is None else round((case.cutoff - newest) / timedelta(days=1), 1)
        by_source = dict(sorted(Counter(page.source for page in pages).items()))
        found.append(Coverage(case_id, by_source, age))
    return found


def print_coverage(found: list[Coverage]) -> None:
    sources = sorted({source for entry in found for source in entry.by_source})
    rows = (
        [
            entry.case_id,
            entry.pages,
            *(entry.by_source.get(source, 0) for source in sources),
            "" if entry.newest_age_days is None else entry.newest_age_days,
        ]
        for entry in found
    )
    columns = ["case", "pages", *sources, "newest (days before cutoff)"]
    print_table(columns, rows, "Pages that each case can see and that name its company")
    say(thin_cases(found))


def thin_cases(found: Iterable[Coverage]) -> str:
    thin = [f"{entry.case_id} ({entry.why_thin})" for entry in found if entry.why_thin]
    return f"Thin: {', '.join(thin)}." if thin else "No case is thin."


def _pages_about(corpus: Corpus, cases: Mapping[str, Case]) -> dict[str, dict[int, _Page]]:
    companies = CompanyIndex(cases)
    by_cik = defaultdict(set)
    for case in cases.values():
        by_cik[str(case.cik)].add(case.case_id)
    about: dict[str, dict[int, _Page]] = defaultdict(dict)
    for number, capture in corpus.captures():
        named = companies.named_in(f"{capture.title}\n{capture.text}")
        page = _Page(capture.source, _dated(capture))
        for case_id in named | by_cik[str(capture.provenance.get("cik", ""))]:
            about[case_id][number] = page
    return about


def _dated(capture: Capture) -> datetime | None:
    """When a page is from. A provider's "at or before the cutoff" says nothing about that."""
    known_by = capture.known_by
    if known_by is None:
        return None
    if span := claimed_span(capture.published_at or ""):
        return min(span[1], known_by)
    is_only_a_bound = capture.basis is Basis.VENDOR and "snapshot_at" not in capture.provenance
    return None if is_only_a_bound else known_by
