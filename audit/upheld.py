"""Sentences that a reviewer confirmed. They stay leaks, whatever a later release makes of them."""

from collections.abc import Container, Iterator, Mapping

from audit.findings import Finding, Severity, Verdict, finding_ids
from audit.reading.dossier import Dossier

_REASON = "A reviewer confirmed this passage, though the detector does not flag it now."


def upheld_findings(
    dossier: Dossier, confirmed: Container[str], severities: Mapping[str, Severity]
) -> Iterator[Finding]:
    """``severities`` names the detectors that may have quoted them. An id is only a hash."""
    ids_of = finding_ids(dossier.case.case_id, dossier.capture.url, severities)
    for part in dossier.page.parts:
        for index in range(len(part)):
            quote = part.text_of(index)
            for (name, severity), identity in zip(severities.items(), ids_of(quote), strict=True):
                if identity in confirmed:
                    at = part.sentence(index).start
                    yield Finding(name, Verdict.SUSPECT, severity, quote, _REASON, part.where, at)
