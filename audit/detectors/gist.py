"""A short page that no rule catches, but that reads as if the results were out."""

from collections.abc import Iterator

from audit.detectors import Detector
from audit.findings import Finding, Severity, Verdict
from audit.reading.dossier import Dossier
from audit.reading.gist import LONGEST, Gist

NAME = "gist"
_LIKELY = 0.6


def gist_of(dossier: Dossier) -> Gist | None:
    """None where the model has nothing to add, or nothing to quote."""
    page = dossier.page
    if len(page.text.text) > LONGEST or not (dossier.names_company and page.is_readable):
        return None
    if dossier.subjects.is_given:
        return None  # a prompt or a model's own words, which it was not fitted to
    if dossier.dating.predates_report or dossier.dating.predates_period_end:
        return None
    if dossier.is_settled or dossier.contradicts_answer or dossier.announces_early:
        return None
    gist = Gist(dossier)
    return gist if gist.leads else None


def find(dossier: Dossier) -> Iterator[Finding]:
    gist = gist_of(dossier)
    if gist and gist.likelihood > _LIKELY:
        passage = gist.passage
        reason = (
            f"Speaks of {' and '.join(sorted(gist.leads[passage]))} in the way of pages written "
            "after a report. This is a statistical guess."
        )
        where = passage.part.where
        yield Finding(
            NAME, Verdict.SUSPECT, Severity.HINT, passage.quote, reason, where, passage.start
        )


detector = Detector(NAME, "1", find)
