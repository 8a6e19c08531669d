"""Pages and attempts that have findings, worst first, as a reader is shown them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from audit.findings import Finding, Severity, Verdict
from audit.report.summary import RANK, Summary, worst_first
from audit.report.wording import SEVERITY_LABELS, WHERE_LABELS
from audit.results import AttemptResult, PageResult
from snapshot.cases import Case
from snapshot.console import counted
from snapshot.times import claimed_span

WEB_ADDRESS = re.compile(r"https?://[^\s\x00-\x1f\\/@]+(?:/[^\s\x00-\x1f]*)?", re.IGNORECASE)
MAX_QUOTE_CHARS = 2000
MAX_TITLE_CHARS = 200
MAX_URL_CHARS = 2000

_CUT_CONTEXT_CHARS = 100  # a shorter context ends where its page does
_FIRST_WORD = re.compile(r"^\S{0,30}\s+")
_EMPTY_LINES = re.compile(r"\n(?>\s|\|(?> -{3} \|)++)*+")  # with the rule under a table's header


class Passage(NamedTuple):
    """The page's script reads these fields by position."""

    id: str
    verdict: Verdict  # the detector's, before any decision
    decision: str
    note: str
    detector: str
    facts: str
    reason: str
    before: str
    quote: str
    after: str
    url: str
    link: str


class Exhibit(NamedTuple):
    """A page or an attempt with its findings. The page's script reads these by position."""

    case_id: str
    verdict: Verdict
    title: str
    url: str
    link: str
    facts: str
    passages: list[Passage]
    is_attempt: bool = False


def exhibits(summary: Summary, redacted: bool = False) -> list[Exhibit]:
    """Among equally bad ones the cases take turns, so that one case cannot fill the top."""
    turns: Counter[tuple[object, ...]] = Counter()
    ranked: list[tuple[tuple[int, ...], Exhibit]] = []
    for exhibit, severity in _unsorted(summary, redacted):
        is_dismissed = exhibit.passages[0].decision == "dismissed"
        rank = (RANK[exhibit.verdict], is_dismissed, not exhibit.is_attempt, -severity)
        turns[*rank, exhibit.case_id] += 1
        ranked.append(((*rank, turns[*rank, exhibit.case_id], len(ranked)), exhibit))
    return [exhibit for _, exhibit in sorted(ranked)]


def link_to(url: str) -> str:
    """The address to link to, or nothing where following it could do anything but load a page.

    >>> link_to("https://a.example/b"), link_to("javascript:alert(1)"), link_to("http://a@b/")
    ('https://a.example/b', '', '')
    """
    return url if len(url) <= MAX_URL_CHARS and WEB_ADDRESS.fullmatch(url) else ""


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _unsorted(summary: Summary, redacted: bool) -> Iterator[tuple[Exhibit, int]]:
    in_attempts: set[tuple[str, str]] = set()
    for attempt in summary.results.attempts:
        if findings := sorted(attempt.findings, key=worst_first):
            in_attempts.update((attempt.attempt_id, finding.id) for finding in findings)
            passages = _passages(findings, redacted)
            yield _attempt(attempt, passages), findings[0].severity
    for page in summary.results.pages:
        findings = sorted(page.findings, key=worst_first)
        if any((page.attempt_id, one.id) not in in_attempts for one in findings):
            exhibit = Exhibit(
                page.case_id,
                page.verdict,
                shortened(page.title.strip() or f"Page {page.page_id}", MAX_TITLE_CHARS),
                shortened(page.url, MAX_URL_CHARS),
                "" if redacted else link_to(page.url),
                _page_facts(page, summary.cases[page.case_id].case, redacted),
                _passages(findings, redacted, page.url),
            )
            yield exhibit, findings[0].severity


def _attempt(attempt: AttemptResult, passages: list[Passage]) -> Exhibit:
    facts = [attempt.format, counted(attempt.calls, "tool call")]
    if attempt.blind_calls:
        facts.append(f"{attempt.blind_calls:,} with no visible result")
    title = shortened(f"Attempt {attempt.attempt_id}", MAX_TITLE_CHARS)
    case_id = attempt.case_id or ""
    return Exhibit(
        case_id, attempt.verdict, title, attempt.source, "", " · ".join(facts), passages, True
    )


def _page_facts(page: PageResult, case: Case, redacted: bool) -> str:
    facts = ["undated"]
    if page.published_at:
        span = claimed_span(page.published_at) if redacted else None
        late = span and span[0] > case.cutoff
        facts = [f"dated {'after the cutoff' if late else page.published_at[:10]}"]
    if page.known_by:
        day = page.known_by.astimezone(case.cutoff.tzinfo).date()
        when = "after the cutoff" if redacted and page.known_by > case.cutoff else day
        facts.append(f"captured {when} ({page.basis})")
    if page.attempt_id:
        seen = "shown in" if page.shown else "retrieved but not shown in"
        facts.append(f"{seen} attempt {page.attempt_id}")
    return " · ".join(facts)


def _where(finding: Finding) -> str:
    is_about_run = finding.where == "metadata" and finding.severity is Severity.NOTHING
    return "" if is_about_run else WHERE_LABELS.get(finding.where, f"in {finding.where}")


def _in_context(finding: Finding) -> tuple[str, str, str]:
    """The quote and the words around it, without half words at the ends or empty lines."""
    before, quote, after = finding.before, shortened(finding.quote, MAX_QUOTE_CHARS), finding.after
    if finding.offset > len(before) > 0:
        before = "… " + _FIRST_WORD.sub("", before)
    if len(after) >= _CUT_CONTEXT_CHARS:
        after = after.rsplit(maxsplit=1)[0] + " …" if after.strip() else ""
    return _compact(before).lstrip(), _compact(quote), _compact(after).rstrip()


def _compact(text: str) -> str:
    return _EMPTY_LINES.sub("\n", text)


def _passages(findings: Iterable[Finding], redacted: bool, page_url: str = "") -> list[Passage]:
    passages = []
    for one in findings:
        facts = (SEVERITY_LABELS[one.severity], one.step, _where(one))
        words = (one.reason, *_in_context(one))
        url = "" if one.url == page_url else one.url
        passages.append(
            Passage(
                *(one.id, one.verdict, one.decision, one.note, one.detector),
                " · ".join(fact for fact in facts if fact),
                *(("", "", "", "") if redacted else words),
                shortened(url, MAX_URL_CHARS),
                link_to(url) if url and not redacted else "",
            )
        )
    return passages
