"""Counts, case verdicts and the exit code: what every form of the report agrees on."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from audit.findings import Finding, Verdict, is_set_aside, verdict_of, worst
from audit.results import AttemptResult, PageResult, Results
from snapshot.cases import Case
from snapshot.errors import InputError

FAIL_ON = ("leak", "suspect")
RANK = {verdict: rank for rank, verdict in enumerate(Verdict)}
PREANNOUNCEMENT = "preannouncement"


@dataclass
class CaseSummary:
    """``verdict`` is None where the audit had no page and no attempt for the case."""

    case: Case
    verdict: Verdict | None = None
    pages: Counter[Verdict] = field(default_factory=Counter)
    attempts: Counter[Verdict] = field(default_factory=Counter)
    rows: list[tuple[PageResult, Verdict]] = field(default_factory=list, repr=False)
    warnings: dict[str, Finding] = field(default_factory=dict, repr=False)  # by id


@dataclass
class Summary:
    """A page is counted once for each case that sees it, however many attempts met it."""

    results: Results = field(repr=False)
    cases: dict[str, CaseSummary]
    verdict: Verdict = Verdict.CLEAN
    pages: Counter[Verdict] = field(default_factory=Counter)
    attempts: Counter[Verdict] = field(default_factory=Counter)
    unshown_leaks: int = 0  # leaking pages that a run retrieved but did not send to the model
    rerun: list[str] = field(default_factory=list)  # cases with an attempt that saw a leak

    @property
    def case_counts(self) -> Counter[Verdict | None]:
        return Counter(case.verdict for case in self.cases.values())

    @property
    def decisions(self) -> Counter[str]:
        decided = {
            one.id: one.decision
            for one in all_findings(self.results)
            if one.decision and not is_set_aside(one)
        }
        return Counter(decided.values())

    @property
    def set_aside(self) -> int:
        return len({one.id for one in all_findings(self.results) if is_set_aside(one)})

    def rows(self) -> Iterator[tuple[PageResult, Verdict]]:
        for case in self.cases.values():
            yield from case.rows


def summarise(results: Results) -> Summary:
    summary = Summary(results, {key: CaseSummary(case) for key, case in results.cases.items()})
    for page in results.pages:
        _weigh(summary.cases[page.case_id], _bearing(page), page.findings)
    for page in _distinct(results.pages):
        _count_page(summary, page)
    for attempt in results.attempts:
        _count_attempt(summary, attempt)
    cases = summary.cases.values()
    summary.rerun = sorted(case.case.case_id for case in cases if case.attempts[Verdict.LEAK])
    verdicts = [*summary.attempts, *(case.verdict for case in cases if case.verdict)]
    summary.verdict = worst([*verdicts, Verdict.UNCHECKED] if results.unread else verdicts)
    return summary


def exit_code(results: Results, fail_on: str = "leak") -> int:
    """1 for a leak (or a suspect, if asked), else 3 if something is unchecked, else 0."""
    if fail_on not in FAIL_ON:
        raise InputError(f"Cannot fail on {fail_on!r}. Choose one of: {', '.join(FAIL_ON)}.")
    verdict = summarise(results).verdict
    if verdict is Verdict.LEAK or (fail_on == "suspect" and _has_suspect(results)):
        return 1
    return 3 if verdict is Verdict.UNCHECKED else 0


def standing(finding: Finding) -> Verdict:
    """A finding's verdict once a reviewer has had their say."""
    return verdict_of((finding,)) if finding.decision else finding.verdict


def worst_first(finding: Finding) -> tuple[int, bool, int]:
    """A sort key for findings."""
    return RANK[standing(finding)], finding.decision == "dismissed", -finding.severity


def live_findings(attempt: AttemptResult) -> list[Finding]:
    """Those that neither a reviewer nor a judge has set aside, worst first."""
    live = (one for one in attempt.findings if one.decision != "dismissed")
    return sorted(live, key=worst_first)


def all_findings(results: Results) -> Iterator[Finding]:
    for attempt in results.attempts:
        yield from attempt.findings
    for page in results.pages:
        yield from page.findings


def _has_suspect(results: Results) -> bool:
    # An unchecked verdict outranks a suspect one, so the findings themselves are asked.
    return any(standing(one) in (Verdict.SUSPECT, Verdict.LEAK) for one in all_findings(results))


def _distinct(pages: list[PageResult]) -> Iterable[PageResult]:
    """A page that runs met again, as a hit, a read or in another attempt, counts at its worst."""
    if not any(page.attempt_id for page in pages):
        return pages
    counted: list[PageResult] = []
    places: dict[tuple[str, str], int] = {}
    for page in sorted(pages, key=lambda page: bool(page.attempt_id)):
        place = places.setdefault((page.case_id, page.url), len(counted))
        if place == len(counted) or not page.attempt_id:
            counted.append(page)
        else:
            pair = (counted[place], page)
            counted[place] = min(pair, key=lambda one: (RANK[one.verdict], not one.shown))
    return counted


def _bearing(page: PageResult) -> Verdict:
    """What a page makes of its case."""
    verdict = page.verdict
    if verdict is Verdict.LEAK and not page.shown:
        return Verdict.SUSPECT
    if verdict is Verdict.UNCHECKED and not (page.names_company and page.shown):
        return Verdict.CLEAN
    return verdict


def _count_page(summary: Summary, page: PageResult) -> None:
    case, verdict = summary.cases[page.case_id], page.verdict
    summary.unshown_leaks += verdict is Verdict.LEAK and not page.shown
    summary.pages[verdict] += 1
    case.pages[verdict] += 1
    case.rows.append((page, verdict))


def _count_attempt(summary: Summary, attempt: AttemptResult) -> None:
    verdict = attempt.verdict
    summary.attempts[verdict] += 1
    if case := summary.cases.get(attempt.case_id or ""):
        case.attempts[verdict] += 1
        _weigh(case, verdict, attempt.findings)


def _weigh(case: CaseSummary, verdict: Verdict, findings: Iterable[Finding]) -> None:
    if case.verdict is None or verdict is not Verdict.CLEAN:
        case.verdict = worst((case.verdict or verdict, verdict))
    for finding in findings:
        is_warning = finding.verdict is Verdict.CLEAN and finding.detector == PREANNOUNCEMENT
        if is_warning and not finding.decision:
            case.warnings[finding.id] = finding
