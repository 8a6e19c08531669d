"""A preview that was added to once the results were out."""

from collections.abc import Iterator

from audit.detectors import Detector
from audit.detectors.evidence import finding
from audit.findings import Finding, Severity, Verdict
from audit.reading.dating import Era
from audit.reading.dossier import Dossier

NAME = "updated-preview"


def find(dossier: Dossier) -> Iterator[Finding]:
    news = [
        fact
        for fact in dossier.facts
        if fact.is_own
        and fact.is_reported
        and fact.is_result
        and fact.claim.shift == 0
        and fact.is_update
        and (fact.place is None or fact.place.may_be_target or fact.place.is_doubtful)
    ]
    if not news or dossier.contradicts_answer or dossier.dating.predates_report:
        return
    previewed, is_current = dossier.placing.previewed, dossier.dating.era is Era.CURRENT
    if previewed is None:
        is_target = is_current and not dossier.is_about_earlier_quarter
    else:
        is_old = dossier.dating.era in (Era.EARLIER, Era.SEEMS_EARLIER) and not previewed.is_sure
        is_target = is_current or (previewed.may_be_target and not is_old)
    if is_target:
        verdict = (
            Verdict.LEAK if is_current or (previewed and previewed.is_sure) else Verdict.SUSPECT
        )
        yield finding(
            NAME,
            news[0].claim,
            verdict,
            Severity.HINT,
            "The page looks ahead to the report, then tells how it came out",
        )


detector = Detector(NAME, "1", find)
