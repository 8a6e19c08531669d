"""Results of a later quarter, which come after the target's and are compared with it."""

from collections.abc import Iterator

from audit.detectors import Detector
from audit.detectors.evidence import finding, verdict_by_place
from audit.findings import Finding, Severity
from audit.reading.dossier import Dossier

NAME = "later-quarter"


def find(dossier: Dossier) -> Iterator[Finding]:
    for fact in dossier.facts:
        if (
            fact.place
            and fact.place.offset > 0
            and not fact.place.is_doubtful
            and (verdict := verdict_by_place(dossier, fact))
        ):
            yield finding(
                NAME,
                fact.claim,
                verdict,
                Severity.HINT,
                f"Tells of {dossier.case.company}'s results for a later period than the case's",
            )


detector = Detector(NAME, "1", find)
