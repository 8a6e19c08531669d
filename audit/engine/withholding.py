"""The one rule for what an agent may not be shown."""

from collections.abc import Iterable

from audit.findings import Finding, Verdict, is_set_aside, verdict_of, worst
from snapshot.captures import Basis


def verdict_for_serving(findings: Iterable[Finding]) -> Verdict:
    """A guess alone is not enough to show an agent a page that the rules call a leak."""
    findings = list(findings)
    is_disputed = any(is_set_aside(one) and one.verdict is Verdict.LEAK for one in findings)
    return worst((verdict_of(findings), Verdict.SUSPECT if is_disputed else Verdict.CLEAN))


def is_withheld(findings: Iterable[Finding], basis: Basis, strict: bool = False) -> bool:
    """A suspect page stays where an archive or the SEC saw it before the cutoff.

    Such a page is most likely an honest preview, and a gap where it stood would itself be a hint.
    """
    verdict = verdict_for_serving(findings)
    if verdict is Verdict.SUSPECT:
        return strict or not basis.is_witnessed
    return verdict is not Verdict.CLEAN
