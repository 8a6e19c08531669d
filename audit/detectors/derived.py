"""A figure that can be worked out: a growth rate, "beat by", or a year-to-date total."""

from collections.abc import Iterator

from audit.detectors import Detector
from audit.detectors.evidence import finding, tempered, verdict_by_place
from audit.findings import Finding, Severity, Verdict
from audit.reading.claim import Claim
from audit.reading.dating import Era
from audit.reading.dossier import Dossier
from audit.reading.fact import Fact
from audit.reading.matching import Match
from audit.reading.sentence import Sentence
from audit.reading.stance import Stance
from audit.reading.vocabulary import cues

NAME = "derived-figure"


def _starting_points(dossier: Dossier, fact: Fact) -> Iterator[tuple[float, float, bool]]:
    """What a difference may be counted from: its value, its precision, and whether per share."""
    sentence = fact.claim.sentence
    may_follow = _may_be_next(fact) or (_steps_from_last(sentence) and _is_adrift(fact))
    is_of_target = fact.may_be_target and not may_follow
    for other in dossier.page.read(sentence).figures:
        if (
            other.kind == "figure"
            and not (is_of_target and _is_level_of(fact.claim, other))
            and other.amount
            and other.metric != "other"
            and fact.claim.metric in (other.metric, "", "net_income")
        ):
            yield other.value, other.amount.step, other.is_per_share
    consensus = dossier.answer.consensus_eps if dossier.answer else None
    if (
        consensus is not None
        and (fact.claim.is_per_share or "surprise" in sentence.words)
        and sentence.has(cues("beat", "compare", "outcome", "surprise"))
    ):
        yield consensus, 0.0, True


def _is_level_of(change: Claim, figure: Claim) -> bool:
    """In "revenue was $5 million, up 7%" the change has already been made."""
    is_same_time = figure.period is change.period and figure.shift == change.shift
    return is_same_time and figure.stance is Stance.REPORTED and not figure.is_base


def _works_out_to(dossier: Dossier, fact: Fact) -> Match | None:
    change = fact.claim.amount
    if change is None or not change.value:
        return None
    for start, step, is_per_share in _starting_points(dossier, fact):
        if change.unit != "percent" and is_per_share == change.is_scaled:
            continue
        scale = abs(start) / 100 if change.unit == "percent" else 1.0
        error = (
            0.0 if is_per_share and change.unit != "percent" else (step + change.step * scale) / 2
        )
        for sign in (1, -1):
            values = [start + sign * change.value * scale]
            if change.unit == "percent" and abs(change.value) < 100 and _may_be_next(fact):
                values.append(start / (1 + sign * change.value / 100))  # what it grew from
            for value in values:
                if match := dossier.figures.match_value(value, error, is_per_share):
                    return match
    return None


def _steps_from_last(sentence: Sentence) -> bool:
    return "last_quarter" in sentence.cues or "sequential" in sentence.lower


def _follows_on(sentence: Sentence) -> bool:
    """Whether a quarter is compared with the one before it."""
    return _steps_from_last(sentence) or len(sentence.periods) > 1


def _is_adrift(fact: Fact) -> bool:
    """Whether its sentence names no period, and the page gives it no year."""
    return fact.place is None or (fact.place.is_inherited and not fact.place.is_sure)


def _may_be_next(fact: Fact) -> bool:
    place = fact.place
    is_next = place is not None and (place.offset % 4 == 1 or (place.is_doubtful and place.offset))
    return bool(is_next) and _follows_on(fact.claim.sentence)


def _worked_out(dossier: Dossier, fact: Fact) -> tuple[Match, Verdict] | None:
    claim, place = fact.claim, fact.place
    if (
        claim.span
        or claim.metric in ("other", "measure")
        or dossier.dating.era is Era.EARLIER
        or (place and (place.is_earlier or place.quarters != 1))
    ):
        return None
    if claim.amount and claim.amount.unit == "percent" and not claim.metric:
        return None
    match = _works_out_to(dossier, fact)
    if match is None:
        return None
    if _may_be_next(fact) and (match.is_eps or match.digits >= 2):
        return match, Verdict.LEAK
    is_plain = (
        place is not None
        and (place.may_be_target or place.is_doubtful)
        and not dossier.contradicts_answer
    )
    if match.digits >= 3 and place:
        return match, Verdict.LEAK
    is_step = _steps_from_last(claim.sentence) and not claim.shift
    if _is_adrift(fact) and is_step and (match.is_eps or match.digits >= 3):
        return None if dossier.dating.seems_earlier else (match, Verdict.SUSPECT)
    if is_plain or fact.is_update:
        return (
            match,
            Verdict.LEAK if match.is_eps or dossier.dating.era is Era.CURRENT else Verdict.SUSPECT,
        )
    return (
        (match, Verdict.SUSPECT)
        if match.is_eps
        and place is None
        and not (dossier.contradicts_answer or dossier.dating.seems_earlier)
        else None
    )


def find(dossier: Dossier) -> Iterator[Finding]:
    for fact in dossier.facts:
        claim, place = fact.claim, fact.place
        if claim.amount is None or not (fact.is_own and fact.is_reported):
            continue
        if claim.kind == "difference" and (found := _worked_out(dossier, fact)):
            match, verdict = found[0], tempered(dossier, fact, found[1]) or found[1]
            severity = Severity.ANSWER if match.is_eps else Severity.PART
            yield finding(
                NAME,
                fact.claim,
                verdict,
                severity,
                f"The reported {match.title} can be worked out from this difference",
            )
        if (
            place
            and place.offset < place.quarters
            and (by_place := verdict_by_place(dossier, fact))
        ):
            if place.quarters > 1:
                yield finding(
                    NAME,
                    fact.claim,
                    by_place,
                    Severity.PART,
                    "Gives a total that includes the quarter",
                )
            elif claim.kind == "difference":
                yield finding(
                    NAME,
                    fact.claim,
                    by_place,
                    Severity.PART,
                    "Tells by how much a result of the quarter changed",
                )


detector = Detector(NAME, "1", find)
