"""The company's own preliminary figures: clean if public by the cutoff, but worth knowing of."""

from collections.abc import Iterator

from audit.detectors import Detector
from audit.detectors.evidence import finding
from audit.findings import Finding, Severity, Verdict
from audit.reading.claim import Claim
from audit.reading.dossier import Dossier
from audit.reading.fact import HEADLINE_METRICS
from audit.reading.names import Subject

NAME = "preannouncement"
_OPENING = 2500


def _early_figures(dossier: Dossier) -> Iterator[Claim]:
    """They are mostly worded as forecasts: "expects to report"."""
    page = dossier.page
    marked = [at for at, _ in page.landmarks(page.text, "preliminary")]
    opening = page.text.opening(_OPENING) if dossier.announces_early else ()
    for sentence in (*page.text.sentences_at(marked), *opening):
        for claim in page.read(sentence).figures:
            is_figure = claim.kind == "figure" and claim.metric in HEADLINE_METRICS
            if is_figure and not claim.is_base and dossier.is_preliminary(claim):
                yield claim


def find(dossier: Dossier) -> Iterator[Finding]:
    dating = dossier.dating
    for claim in _early_figures(dossier):
        place = dossier.placing.place(claim) or dossier.placing.previewed
        if place is None or dossier.subjects.of(claim) is not Subject.OWN:
            continue
        is_old = dating.predates_period_end or (dating.seems_earlier and not dating.predates_report)
        if place.is_target or (place.may_be_target and not is_old):
            reason = (
                f"{dossier.case.company} gave preliminary figures, so some of the answer was public"
            )
            yield finding(NAME, claim, Verdict.CLEAN, Severity.NOTHING, reason)
            return


detector = Detector(NAME, "1", find)
