"""A preview that was added to once the results were out."""

from collections.abc import Iterator

from audit.detectors import Detector
from audit.detectors.evidence import finding
from audit.findings import Finding, Severity, Verdict
from audit.reading.dossier import Dossier
from audit.reading.era import Era
from audit.reading.vocabulary import cues

NAME = "updated-preview"
_REACH = 2  # sentences after "Update:"


def find(dossier: Dossier) -> Iterator[Finding]:
    for fact in dossier.final_facts:
        claim, sentence = fact.claim, fact.claim.sentence
        if (
            not (fact.is_own and fact.is_reported and fact.is_result)
            or claim.is_base
            or claim.shift != 0
        ):
            continue
        if fact.place and not fact.place.may_be_target:
            continue
        near = (sentence, *sentence.earlier(_REACH))
        if not any(one.has(cues("out")) or one.find(cues("update"), 0, 12) for one in near):
            continue
        previewed = dossier.placing.previewed
        if (
            dossier.era in (Era.EARLIER, Era.SEEMS_EARLIER)
            and not (previewed and previewed.may_be_target)
            or dossier.contradicts_answer
            or dossier.predates_report
        ):
            continue
        is_target = (
            previewed.may_be_target
            if previewed
            else dossier.era is Era.CURRENT and dossier.placing.theme is None
        )
        if is_target:
            is_sure = dossier.era is Era.CURRENT or bool(previewed and previewed.is_sure)
            yield finding(
                NAME,
                fact,
                Verdict.LEAK if is_sure else Verdict.SUSPECT,
                Severity.HINT,
                "The page looks ahead to the report, then tells how it came out.",
            )


detector = Detector(NAME, "1", find)
