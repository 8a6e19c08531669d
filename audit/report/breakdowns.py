"""Where the leaks came from: by mechanism, by domain, and dated against undated pages."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from audit.findings import Finding, Verdict
from audit.report.summary import Summary, standing

# Quicker than urlsplit, and it takes nothing that a host name cannot hold.
HOST = re.compile(r"(?i)https?://(?>[^/?#@]*+@)*+([\w.-]{1,253}+)(?![^:/?#])")


class Share(NamedTuple):
    label: str
    leaks: int
    total: int


def host_of(url: str) -> str:
    """
    >>> host_of("https://ann:secret@WWW.Example.com:8080/a?b"), host_of("javascript:alert(1)")
    ('example.com', '')
    """
    match = HOST.match(url)
    return match[1].lower().removeprefix("www.") if match else ""


def by_mechanism(summary: Summary) -> list[Share]:
    """How many leaks each detector found. A page that several found counts for each."""
    leaks = list(_leaks(summary))
    counts = Counter(
        detector
        for findings in leaks
        for detector in {one.detector for one in findings if standing(one) is Verdict.LEAK}
    )
    return _largest_first([Share(name, count, len(leaks)) for name, count in counts.items()])


def by_domain(summary: Summary) -> list[Share]:
    """The domains with a leak, each against all of its pages."""
    if not summary.pages[Verdict.LEAK]:
        return []
    hosts = [(host_of(page.url) or "(no domain)", verdict) for page, verdict in summary.rows()]
    totals = Counter(host for host, _ in hosts)
    leaks = Counter(host for host, verdict in hosts if verdict is Verdict.LEAK)
    return _largest_first([Share(host, count, totals[host]) for host, count in leaks.items()])


def by_dating(summary: Summary) -> dict[str, Counter[Verdict]]:
    """Verdicts of the pages that state a publication date, and of those that do not."""
    dated = Counter(verdict for page, verdict in summary.rows() if page.published_at)
    return {"dated": dated, "undated": summary.pages - dated}


def _leaks(summary: Summary) -> Iterator[list[Finding]]:
    """The findings of each leaking page, and of each attempt that leaked outside any page."""
    on_pages = {finding.id for page in summary.results.pages for finding in page.findings}
    for page, verdict in summary.rows():
        if verdict is Verdict.LEAK:
            yield list(page.findings)
    for attempt in summary.results.attempts:
        own = [finding for finding in attempt.findings if finding.id not in on_pages]
        if any(standing(finding) is Verdict.LEAK for finding in own):
            yield own


def _largest_first(shares: list[Share]) -> list[Share]:
    return sorted(shares, key=lambda share: (-share.leaks, share.label))
