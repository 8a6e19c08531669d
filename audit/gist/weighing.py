"""What the model's opinion does to the rules' findings. A `leak` never becomes `clean`."""

from collections.abc import Iterable
from dataclasses import replace

from audit.detectors.dates import is_refuted
from audit.detectors.evidence import DOUBT
from audit.findings import SET_ASIDE, Finding, Severity, Verdict, verdict_of
from audit.gist.model import likelihood
from audit.gist.reading import LONGEST, Gist
from audit.reading.dossier import Dossier

NAME, VERSION = "gist", "2"

# The rules that it was fitted beside, and may overrule. Stamps and others' detectors stand.
_RULES = frozenset(
    (
        *("reported-figure", "table-figure", "derived-figure", "history-row", "results-wording"),
        *("beat-or-miss", "share-reaction", "later-quarter", "updated-preview", "quote-widget"),
        "later-event",
    )
)
_DISMISSES = 0.15  # below this, a suspect finding is set aside
_SUSPECTS, _SUSPECTS_A_LINE = 0.3, 0.5  # above these, a page with no finding is suspect
_UPHOLDS, _UPHOLDS_PROOF = 0.8, 0.5  # below these, a leak is only suspect
_CONFIRMS = 0.9  # above this, a suspect page leaks
_CONVICTS = 0.97  # and above this, one with no finding

_LIKE_LATER = "The page as a whole reads as if written after the report."
_LIKE_EARLIER = "Yet the page as a whole does not read as if written after the report."


def gist_of(dossier: Dossier, findings: list[Finding]) -> Gist | None:
    """None where the model has nothing to add."""
    page, dating = dossier.page, dossier.dating
    if len(page.text.text) > LONGEST or not (dossier.names_company and page.is_readable):
        return None
    if dossier.subjects.is_given:
        return None  # a prompt or a model's own words, which it was not fitted to
    if dating.predates_report or dating.predates_period_end:
        return None
    standing = verdict_of(one for one in findings if one.detector not in _RULES)
    return None if standing in (Verdict.LEAK, Verdict.UNCHECKED) else Gist(dossier, findings)


def weighed(dossier: Dossier, findings: list[Finding]) -> list[Finding]:
    gist = gist_of(dossier, findings)
    if gist is None:
        return findings
    chance, verdict = likelihood(gist.traits, gist.of_findings), verdict_of(findings)
    if not any(one.detector in _RULES for one in findings):
        return [*findings, *_guess(dossier, gist, chance)]
    if verdict is Verdict.SUSPECT and chance > _CONFIRMS:
        return _confirmed(findings) if _may_convict(dossier, gist) else findings
    if not gist.is_whole or gist.says_so_plainly:
        return findings
    is_dated = any(one.detector == "later-event" for one in findings)
    is_proved = dossier.is_settled or dossier.has_two_figures or is_dated
    if verdict is Verdict.LEAK and chance < (_UPHOLDS_PROOF if is_proved else _UPHOLDS):
        return [_doubted(one) if one.detector in _RULES else one for one in findings]
    may_dismiss = gist.has_context and not gist.has_dated_figure
    if verdict is Verdict.SUSPECT and chance < _DISMISSES and may_dismiss:
        return [_dismissed(one) if one.detector in _RULES else one for one in findings]
    return findings


def _guess(dossier: Dossier, gist: Gist, chance: float) -> Iterable[Finding]:
    """For a page in which the rules found nothing."""
    floor = _SUSPECTS if gist.has_context else _SUSPECTS_A_LINE
    if dossier.contradicts_answer:
        floor = _CONFIRMS
    if chance > floor and not dossier.announces_early and (passage := gist.passage):
        subject = " and ".join(sorted(gist.leads.get(passage, ["the company"])))
        reason = (
            f"Speaks of {subject} in the way of pages written after a report. "
            "This is a statistical guess."
        )
        is_sure = chance > _CONVICTS and passage in gist.leads and gist.has_context
        verdict = Verdict.LEAK if is_sure and _may_convict(dossier, gist) else Verdict.SUSPECT
        where = passage.part.where
        yield Finding(NAME, verdict, Severity.HINT, passage.quote, reason, where, passage.start)


def _may_convict(dossier: Dossier, gist: Gist) -> bool:
    return gist.is_anchored and not (is_refuted(dossier) or dossier.contradicts_answer)


def _confirmed(findings: list[Finding]) -> list[Finding]:
    return [
        replace(one, verdict=Verdict.LEAK, reason=f"{one.reason.replace(DOUBT, '')} {_LIKE_LATER}")
        if one.detector in _RULES
        else one
        for one in findings
    ]


def _doubted(finding: Finding) -> Finding:
    if finding.verdict is not Verdict.LEAK:
        return finding
    return replace(finding, verdict=Verdict.SUSPECT, reason=f"{finding.reason} {_LIKE_EARLIER}")


def _dismissed(finding: Finding) -> Finding:
    """It stays in the report, where a reviewer can take it up again."""
    return replace(finding, decision="dismissed", note=SET_ASIDE)
