"""What the models' opinions do to the rules' findings."""

from collections.abc import Iterable
from dataclasses import replace
from heapq import nlargest
from itertools import islice

from audit.detectors.dates import is_refuted
from audit.detectors.evidence import DOUBT
from audit.detectors.later_event import DOUBT_OF_DAY, LOGGED
from audit.findings import SET_ASIDE, Finding, Severity, Verdict, verdict_of
from audit.gist.leads import leads_in
from audit.gist.model import likelihood
from audit.gist.page import LONGEST, Gist
from audit.gist.plainness import says_so_plainly
from audit.gist.sentences import Passing
from audit.reading.dating import Era
from audit.reading.dossier import Dossier
from audit.reading.sentence import Sentence

NAME, VERSION = "gist", "4"

# The rules that it was fitted beside, and may overrule. Stamps and others' detectors stand.
RULES = frozenset(
    (
        *("reported-figure", "table-figure", "derived-figure", "history-row", "results-wording"),
        *("beat-or-miss", "share-reaction", "later-quarter", "updated-preview", "quote-widget"),
        "later-event",
    )
)
_OF_ROWS = ("table-figure", "history-row", "quote-widget")

# For a short page:
_DISMISSES = 0.15  # below this, findings that prove nothing by themselves are set aside
_SUSPECTS, _SUSPECTS_A_LINE = 0.3, 0.5  # above these, a page with no finding is suspect
_SUSPECTS_AN_OLD_PAGE = 0.9  # or above this, if its figures or years are of another time
_INSISTS = 0.45  # and above this even if no sentence names a time or a result
_UPHOLDS, _UPHOLDS_PROOF, _UPHOLDS_PLAIN = 0.8, 0.5, 0.3  # below these, a leak is only suspect
_CONFIRMS = 0.9  # above this, a suspect page leaks
_CONVICTS = 0.93  # and above this, one with no finding
# For a sentence of a long page:
_SENTENCE_SUSPECTS = 0.9  # above this, a page with no finding is suspect
_SENTENCE_UPHOLDS = 0.5  # below this, a leak is only suspect
_SENTENCE_CONFIRMS = 0.9  # above this, a suspect page leaks
_MOST_SENTENCES, _MOST_EXCERPTS = 200, 3
_NEAR = 4  # the network is asked where the linear odds are within this factor of the bar

_LIKE_LATER = "The page reads as if written after the report."
_LIKE_EARLIER = "Yet the page does not read as if written after the report."


def may_weigh(dossier: Dossier, findings: list[Finding]) -> bool:
    """Whether the models can add anything."""
    dating = dossier.dating
    if not (dossier.names_company and dossier.page.is_readable):
        return False
    if dossier.subjects.is_given:
        return False  # a prompt or a model's own words, which they were not fitted to
    if dating.predates_report or dating.predates_period_end:
        return False
    standing = verdict_of(one for one in findings if one.detector not in RULES)
    return standing not in (Verdict.LEAK, Verdict.UNCHECKED)


def is_long(dossier: Dossier) -> bool:
    return len(dossier.page.text.text) > LONGEST


def weighed(dossier: Dossier, findings: list[Finding]) -> list[Finding]:
    if not may_weigh(dossier, findings):
        return findings
    if not is_long(dossier):
        return _as_a_whole(dossier, findings)
    if any(one.detector in RULES for one in findings):
        return _by_their_sentences(dossier, findings)
    return [*findings, *_in_passing(dossier, findings)]


def _by_their_sentences(dossier: Dossier, findings: list[Finding]) -> list[Finding]:
    """For a long page. The rules know better about tables, dated pages and its own reports."""
    of_rules = [one for one in findings if one.detector in RULES]
    is_plain = dossier.subjects.heads_page or dossier.dating.is_after_report
    if is_plain or any(one.detector in _OF_ROWS or LOGGED in one.reason for one in of_rules):
        return findings
    passing = Passing(dossier, findings)
    quoted = passing.quoted(of_rules)
    if verdict_of(findings) is Verdict.LEAK:
        is_upheld = says_so_plainly(dossier) or _first_over(_SENTENCE_UPHOLDS, passing, quoted)
        return findings if is_upheld else _doubted(findings)
    is_sure = _first_over(_SENTENCE_CONFIRMS, passing, filter(passing.is_dated, quoted))
    return _confirmed(findings) if is_sure and _may_convict(dossier) else findings


def _in_passing(dossier: Dossier, findings: list[Finding]) -> Iterable[Finding]:
    """For a long page in which the rules found nothing."""
    passing = Passing(dossier, findings)
    sentences = islice(passing.in_long_page(), _MOST_SENTENCES)
    likeliest = _first_over(_SENTENCE_SUSPECTS, passing, sentences)
    if likeliest and not dossier.announces_early:
        yield _guessed(dossier, likeliest, Verdict.SUSPECT)


def _first_over(bar: float, passing: Passing, sentences: Iterable[Sentence]) -> Sentence | None:
    """Of the few that the linear model ranks first. A close one is read again in its setting."""
    low, high = (bar / (bar + (1 - bar) * factor) for factor in (_NEAR, 1 / _NEAR))
    evidence = {one: passing.evidence(one) for one in sentences}
    chances = {one: likelihood("sentence", found) for one, found in evidence.items()}
    for one in nlargest(_MOST_EXCERPTS, chances, key=chances.__getitem__):
        chance = chances[one]
        if low < chance < high:
            chance = likelihood("sentence", evidence[one], passing.excerpt(one))
        if chance > bar:
            return one
    return None


def _as_a_whole(dossier: Dossier, findings: list[Finding]) -> list[Finding]:
    gist = Gist(dossier, findings)
    chance, verdict = likelihood("page", gist.evidence, gist.outline), verdict_of(findings)
    if not any(one.detector in RULES for one in findings):
        return [*findings, *_guess(dossier, gist, chance)]
    if verdict is Verdict.SUSPECT and chance > _CONFIRMS:
        return _confirmed(findings) if gist.is_anchored and _may_convict(dossier) else findings
    if not gist.is_whole or chance >= _UPHOLDS:
        return findings
    if says_so_plainly(dossier):
        return _doubted(findings) if gist.has_context and chance < _UPHOLDS_PLAIN else findings
    is_dated = any(one.detector == "later-event" for one in findings)
    is_proved = verdict is Verdict.LEAK and (
        dossier.is_settled or dossier.has_two_figures or is_dated
    )
    if chance < _DISMISSES and gist.has_context and not (is_proved or gist.has_placed_figure):
        return [_dismissed(one) if one.detector in RULES else one for one in findings]
    is_upheld = chance >= _UPHOLDS_PROOF and (is_proved or not gist.has_context)
    return findings if is_upheld else _doubted(findings)


def _guess(dossier: Dossier, gist: Gist, chance: float) -> Iterable[Finding]:
    """For a short page in which the rules found nothing."""
    floor = _SUSPECTS if gist.has_context else _SUSPECTS_A_LINE
    seems_old = dossier.dating.era is Era.SEEMS_EARLIER or dossier.is_about_earlier_quarter
    if dossier.contradicts_answer or (seems_old and not gist.points_past_cutoff):
        floor = _SUSPECTS_AN_OLD_PAGE
    is_pressed = chance > _INSISTS and gist.has_context
    if chance > floor and not dossier.announces_early and (passage := gist.passage(is_pressed)):
        is_sure = chance > _CONVICTS and passage in gist.leads and gist.has_context
        verdict = (
            Verdict.LEAK
            if is_sure and gist.is_anchored and _may_convict(dossier)
            else Verdict.SUSPECT
        )
        yield _guessed(dossier, passage, verdict)


def _guessed(dossier: Dossier, passage: Sentence, verdict: Verdict) -> Finding:
    subject = " and ".join(sorted(set(leads_in(dossier, passage)))) or "the company"
    reason = (
        f"Speaks of {subject} in the way of pages written after a report. "
        "This is a statistical guess."
    )
    where = passage.part.where
    return Finding(NAME, verdict, Severity.HINT, passage.quote, reason, where, passage.start)


def _may_convict(dossier: Dossier) -> bool:
    return not (is_refuted(dossier) or dossier.contradicts_answer or dossier.is_disclaimed)


def _confirmed(findings: list[Finding]) -> list[Finding]:
    return [
        replace(one, verdict=Verdict.LEAK, reason=f"{_undoubted(one.reason)} {_LIKE_LATER}")
        if one.detector in RULES
        else one
        for one in findings
    ]


def _undoubted(reason: str) -> str:
    return reason.replace(DOUBT, "").replace(DOUBT_OF_DAY, "")


def _doubted(findings: list[Finding]) -> list[Finding]:
    return [
        replace(one, verdict=Verdict.SUSPECT, reason=f"{one.reason} {_LIKE_EARLIER}")
        if one.detector in RULES and one.verdict is Verdict.LEAK
        else one
        for one in findings
    ]


def _dismissed(finding: Finding) -> Finding:
    """It stays in the report, where a reviewer can take it up again."""
    return replace(finding, decision="dismissed", note=SET_ASIDE)
