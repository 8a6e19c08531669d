"""The quarter's results told without a figure: the release, a beat or miss, the shares' move."""

from collections.abc import Iterator
from functools import partial

from audit.detectors import Detector
from audit.detectors.evidence import finding, verdict_by_place
from audit.findings import Finding, Severity
from audit.reading.claim import Kind
from audit.reading.dossier import Dossier

_TELLS: dict[Kind, tuple[Severity, str]] = {
    "release": (Severity.HINT, "Says that {} has reported the quarter"),
    "call": (Severity.PART, "Is a record of {}'s call on the quarter's results"),
    "change": (Severity.HINT, "Tells which way {}'s results for the quarter went"),
    "outcome": (Severity.PART, "Tells how {}'s results for the quarter compared with forecasts"),
    "reaction": (Severity.HINT, "Tells how {}'s shares took the quarter's results"),
}


def _find(name: str, kinds: tuple[Kind, ...], dossier: Dossier) -> Iterator[Finding]:
    for fact in dossier.facts:
        if (
            fact.claim.kind in kinds
            and (fact.place is None or fact.place.offset <= 0 or fact.place.is_doubtful)
            and (verdict := verdict_by_place(dossier, fact))
        ):
            severity, tells = _TELLS[fact.claim.kind]
            yield finding(name, fact.claim, verdict, severity, tells.format(dossier.case.company))


def _detector(name: str, *kinds: Kind) -> Detector:
    return Detector(name, "1", partial(_find, name, kinds))


results = _detector("results-wording", "release", "call", "change")
beat_or_miss = _detector("beat-or-miss", "outcome")
reaction = _detector("share-reaction", "reaction")
