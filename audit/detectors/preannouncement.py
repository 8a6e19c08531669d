"""The company's own preliminary figures: clean if public by the cutoff, but worth knowing of."""

from collections.abc import Iterator

from audit.detectors import Detector
from audit.detectors.evidence import finding
from audit.findings import Finding, Severity, Verdict
from audit.reading.dossier import Dossier, Fact
from audit.reading.era import Era
from audit.reading.stance import Stance
from audit.reading.subjects import Subject

NAME = "preannouncement"


def _early_figures(dossier: Dossier) -> Iterator[Fact]:
    """Preliminary figures are mostly worded as forecasts: "expects to report"."""
    for claim in dossier.claims:
        if claim.kind == "figure" and claim.stance is not Stance.NEGATED and not claim.is_base:
            fact = Fact(claim, Subject.OWN, None, None)
            if (
                fact.is_result
                and dossier.is_preliminary(fact)
                and dossier.subjects.of(claim) is Subject.OWN
            ):
                place = dossier.placing.place(claim) or dossier.placing.previewed
                is_old = (
                    dossier.era in (Era.EARLIER, Era.SEEMS_EARLIER) and not dossier.predates_report
                )
                if place and (place.is_target or (place.may_be_target and not is_old)):
                    yield fact


def find(dossier: Dossier) -> Iterator[Finding]:
    for fact in _early_figures(dossier):
        reason = (
            f"{dossier.case.company} gave preliminary figures, so some of the answer was public."
        )
        yield finding(NAME, fact, Verdict.CLEAN, Severity.NOTHING, reason)
        return


detector = Detector(NAME, "1", find)
