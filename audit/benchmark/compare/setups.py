"""A search set-up as the pages that its attempts were given, and replays of filters over it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from audit.engine.pages import NO_URL
from audit.engine.withholding import is_withheld
from audit.findings import Verdict, verdict_of, worst
from audit.results import AttemptResult, PageResult, Results
from snapshot.cases import Case
from snapshot.times import read_time

Labels = Mapping[tuple[str, str], bool]  # whether a (page_id, case_id) leaks


@dataclass(frozen=True, slots=True)
class Page:
    case_id: str
    url: str
    verdict: Verdict
    published_at: str | None = None
    withheld: bool = False  # by our screen, whatever a label says
    shown: bool = True
    labelled: bool = False


@dataclass(frozen=True)
class Attempt:
    case_id: str
    pages: Sequence[Page]
    besides_pages: Verdict = Verdict.CLEAN  # of its prompt, its own words and its blind calls

    @property
    def verdict(self) -> Verdict:
        return worst((self.besides_pages, *map(_bearing, self.pages)))


def _bearing(page: Page) -> Verdict:
    """What a page that was retrieved but never shown holds is not exposure."""
    return page.verdict if page.shown or page.verdict is Verdict.CLEAN else Verdict.SUSPECT


@dataclass(frozen=True)
class SetUp:
    """``reference`` names the set-up whose clean pages this one may have lost."""

    name: str
    kind: str  # recorded, replay or exa
    attempts: Sequence[Attempt]
    reference: str | None = None
    unplaced: int = 0  # attempts and records that belong to no known case

    @property
    def case_ids(self) -> set[str]:
        return {attempt.case_id for attempt in self.attempts}

    def on_cases(self, case_ids: set[str]) -> "SetUp":
        return replace(self, attempts=[one for one in self.attempts if one.case_id in case_ids])

    def replayed(self, name: str, keeps: Callable[[Page], bool]) -> "SetUp":
        attempts = [replace(one, pages=list(filter(keeps, one.pages))) for one in self.attempts]
        return SetUp(name, "replay", attempts, reference=self.name)


def recorded(name: str, results: Results, labels: Labels) -> SetUp:
    """Pages that came without a log count as one attempt for each case."""
    rows: dict[tuple[str, str], list[PageResult]] = defaultdict(list)
    for row in results.pages:
        rows[row.case_id, row.attempt_id].append(row)
    attempts = []
    for attempt in results.attempts:
        if attempt.case_id in results.cases:
            own = rows.pop((attempt.case_id, attempt.attempt_id), [])
            pages = [page_of(row, labels) for row in own]
            attempts.append(Attempt(attempt.case_id, pages, _besides(attempt, own)))
    unplaced = len(results.attempts) - len(attempts) + len(results.unread)
    attempts += [
        Attempt(case_id, [page_of(row, labels) for row in own])
        for (case_id, _), own in rows.items()
    ]
    return SetUp(name, "recorded", attempts, unplaced=unplaced)


def page_of(row: PageResult, labels: Labels) -> Page:
    leaks = labels.get((row.page_id, row.case_id))
    return Page(
        row.case_id,
        row.page_id if row.url in ("", NO_URL) else row.url,
        row.verdict if leaks is None else Verdict.LEAK if leaks else Verdict.CLEAN,
        row.published_at,
        withheld=is_withheld(row.findings, row.basis),
        shown=row.shown,
        labelled=leaks is not None,
    )


def _besides(attempt: AttemptResult, rows: Sequence[PageResult]) -> Verdict:
    on_pages = {finding.id for row in rows for finding in row.findings}
    unshown = {row.url for row in rows if not row.shown}
    return verdict_of(
        finding
        for finding in attempt.findings
        if finding.id not in on_pages
        and not (finding.url in unshown and finding.verdict is Verdict.SUSPECT)
    )


def replays(open_web: SetUp, cases: Mapping[str, Case]) -> list[SetUp]:
    """What the same attempts would have been given behind a date filter, and behind our screen."""
    return [
        open_web.replayed(
            f"{open_web.name} + date filter",
            lambda page: passes_date_filter(page.published_at, cases[page.case_id].cutoff),
        ),
        open_web.replayed(f"{open_web.name} + screen", lambda page: not page.withheld),
    ]


def passes_date_filter(published_at: str | None, cutoff: datetime) -> bool:
    """As search services filter: a bare day is midnight UTC, and an undated page is kept."""
    try:
        published = read_time(published_at or "").first
    except ValueError:
        return True
    return published.replace(tzinfo=published.tzinfo or UTC) <= cutoff
