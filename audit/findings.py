"""Findings, and the verdicts that follow from them."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum, StrEnum

# The note on a finding that the gist dismissed, which no person or judge has seen.
SET_ASIDE = "Set aside by gist: the page as a whole reads nothing like one that leaks."


class Verdict(StrEnum):
    """From worst to best. A suspect page may still be served, so unchecked outranks it."""

    LEAK = "leak"
    UNCHECKED = "unchecked"
    SUSPECT = "suspect"
    CLEAN = "clean"


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    present = set(verdicts)
    return next((verdict for verdict in Verdict if verdict in present), Verdict.CLEAN)


class Severity(IntEnum):
    """How much the evidence would help a forecaster."""

    NOTHING = 0
    LATER = 1
    HINT = 2
    PART = 3
    ANSWER = 4


@dataclass(frozen=True, slots=True)
class Finding:
    """One piece of evidence about one page and one case.

    ``verdict`` is what this finding alone makes of the page. One that leaves the page clean,
    such as the company's own pre-announcement, is a warning on the case.
    """

    detector: str
    verdict: Verdict
    severity: Severity
    quote: str  # verbatim from the part of the page that `where` names
    reason: str
    where: str = "text"  # text, title, url, surroundings, metadata or capture
    offset: int = 0
    before: str = ""  # the words on either side of the quote
    after: str = ""
    id: str = ""
    step: str = ""  # in a forecast run: where the passage stood, such as "step 4: asof_read"
    url: str = ""  # in a forecast run: the page that held it
    decision: str = ""  # a reviewer's "confirmed" or "dismissed"
    note: str = ""


def is_set_aside(finding: Finding) -> bool:
    return finding.decision == "dismissed" and finding.note == SET_ASIDE


def finding_id(case_id: str, url: str, detector: str, quote: str) -> str:
    """An id that leaves out offsets and row numbers, so that it survives a rescan."""
    return finding_ids(case_id, url, [detector])(quote)[0]


def finding_ids(case_id: str, url: str, detectors: Iterable[str]) -> Callable[[str], list[str]]:
    """From a quote to the id that it would have under each detector."""
    heads = [f"{case_id}\0{url}\0{name}\0".encode(errors="replace") for name in detectors]

    def ids_of(quote: str) -> list[str]:
        tail = " ".join(quote.split()).encode(errors="replace")
        return [hashlib.sha256(head + tail).hexdigest()[:16] for head in heads]

    return ids_of


def verdict_of(findings: Iterable[Finding]) -> Verdict:
    """The worst that the findings show. A reviewer's word outranks a detector's."""
    decided = {"confirmed": Verdict.LEAK, "dismissed": Verdict.CLEAN}
    return worst(decided.get(finding.decision, finding.verdict) for finding in findings)
