"""A preview that was added to once the results were out."""

import re
from collections.abc import Iterator

from audit.detectors import Detector
from audit.detectors.evidence import finding
from audit.findings import Finding, Severity, Verdict
from audit.reading.dating import Era
from audit.reading.dossier import Dossier
from audit.reading.fact import Fact
from audit.reading.names import Subject

NAME = "updated-preview"
_RESOLVED = re.compile(r"(?:resolved|outcome|resolution):\W{0,4}(?:yes|no)\** ?(?:$|[\n~|.])")
_STILL_OPEN = re.compile(r"status:\W{0,4}open|trading (?:is )?open|: yes\n(?:.*\n)?outcome: no")


def _tells_outcome(fact: Fact) -> bool:
    claim = fact.claim
    is_result = fact.is_result or (claim.is_per_share and claim.kind == "difference")
    is_of_quarter = claim.shift == 0 and (fact.place is None or fact.may_be_target)
    return fact.is_own and fact.is_reported and is_result and is_of_quarter and fact.is_update


def _resolved_bets(dossier: Dossier) -> Iterator[Finding]:
    """A prediction market on the quarter, once it has paid out."""
    text = dossier.page.text
    if "resol" not in text.lower or dossier.dating.predates_report:
        return
    previewed = dossier.placing.previewed or dossier.placing.theme
    if not (previewed and previewed.may_be_target) or _STILL_OPEN.search(text.lower):
        return
    for line in text.sentences_at(found.start() for found in _RESOLVED.finditer(text.lower)):
        named = {dossier.subjects.named_at(one, len(one.lower)) for one in (line, *line.earlier(1))}
        is_ours = all(dossier.placing.of_period(one).may_be_target for one in line.periods)
        if is_ours and Subject.OTHER not in named:
            verdict = Verdict.LEAK if previewed.is_sure else Verdict.SUSPECT
            reason = "A bet on the quarter's results has been settled."
            yield Finding(NAME, verdict, Severity.PART, line.quote, reason, "text", line.start)


def find(dossier: Dossier) -> Iterator[Finding]:
    yield from _resolved_bets(dossier)
    news = next(filter(_tells_outcome, dossier.facts), None)
    dating = dossier.dating
    if not news or dossier.contradicts_answer or dating.predates_report:
        return
    previewed, is_current = dossier.placing.previewed, dating.era is Era.CURRENT
    is_dated = bool(previewed and previewed.is_sure)
    if previewed is None:
        is_target = (
            is_current or bool(dossier.awaiting and not dating.seems_earlier)
        ) and not dossier.is_about_earlier_quarter
    else:
        is_target = is_current or (
            previewed.may_be_target and (is_dated or not dating.seems_earlier)
        )
    if is_target:
        verdict = Verdict.LEAK if is_current or is_dated else Verdict.SUSPECT
        reason = "The page looks ahead to the report, then tells how it came out"
        yield finding(NAME, news.claim, verdict, Severity.HINT, reason)


detector = Detector(NAME, "1", find)
