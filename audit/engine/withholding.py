"""The one rule for what an agent may not be shown."""

from collections.abc import Iterable

from audit.findings import Finding, Verdict, verdict_of
from snapshot.captures import Basis


def is_withheld(findings: Iterable[Finding], basis: Basis, strict: bool = False) -> bool:
    """A suspect page stays where an archive or the SEC saw it before the cutoff.

    Such a page is most likely an honest preview, and a gap where it stood would itself be a hint.
    """
    verdict = verdict_of(findings)
    if verdict is Verdict.SUSPECT:
        return strict or not basis.is_witnessed
    return verdict is not Verdict.CLEAN
