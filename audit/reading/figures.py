"""Claims with a number: which metric it measures, and in what role."""

import re
from collections.abc import Iterator
from itertools import pairwise

from audit.reading.amounts import Amount
from audit.reading.claim import Claim
from audit.reading.footnotes import MARK, marks_estimate
from audit.reading.periods import Period
from audit.reading.sentence import Sentence
from audit.reading.stance import Stance, Stances
from audit.reading.timing import is_compared
from audit.reading.vocabulary import FORECASTS, METRICS, TOPICS, VERBS, Cues, Mark, cues

_NAMING = METRICS | cues("other_money")
_QUALIFIERS = METRICS | cues("per_share", "loss", "adjusted", "gaap")
_BASES = cues("adjusted", "gaap")
_RANGE_GAP = re.compile(r" ?(?:-|to|and|bis|a|et|y|e|tot|till)? ?")
_QUARTER_NAME = re.compile(r"^ (?:\w+-quarter|q[1-4])\b")
_TRAILS = re.compile(r"(?: (?:per|a) [a-z ]{5,13})?,? (?:on an? |\()?")
_LINK = re.compile(
    r"\W*(?:(?:of|for|at|was|is|von|de|di|van|om|pa)\W+)?(?:(?:an?|about|around) )?"
    r"(?:(?:net )?(?:loss|profit) of )?"
)
_EARNED = cues("eps", "ffo", "nii", "profit")
_PER_SOMETHING = re.compile(r" per (?!(?:[\w-]+ ){0,3}(?:share|shr|ad[sr]|unit))")
_BY_MEASURE = re.compile(r" (?:an?|per) (?:barrel|ounce|gallon|bushel|pound|ton|tonne)\b")
_COUNT = 3000  # above any year
_HAS_OWN_NUMBER = re.compile(r"[.:]? ?-?\$?\d+\.\d+[a-z]{0,3}\)")  # "$0.47 (est. $0.44)"
_NO_BASE = re.compile(r" (?:better|worse|higher|lower)\b(?! than)")
_SHARE_OF = re.compile(r" of our ")  # "Acme was 9% of our sales" tells of no change
_ITS_YEAR = re.compile(r" \((?:fy ?)?(20\d\d)\)")  # as encyclopedias give a year's figures
_AS_ACTUAL = re.compile(r"(?:^|[|~]|\d,(?= actual))\W{0,3}(?:reported|actual)\W{1,3}$")
_BY_SO_MUCH = (" less ", " more ", " light", " short", " shy")
_WE_REVISE = re.compile(
    r"\b(?:we|i) (?:cut|trim|raise|lift|lower|nudge|bump|(?:have )?moved? (?:our|my))"
    r" [^,.;$]{0,40} to $"
)
_BY_GAP = re.compile(r" (?:above|below|ahead of) (?:our|my) ")
_OF_RESULTS = TOPICS | FORECASTS | cues("per_share", "beat", "difference", "compare", "base")
_OF_QUARTER = re.compile(
    r"(?: [\w-]+){0,2}?[ -](?:quarter|q[1-4]|period|year|half|season|total|gain|surplus|haul)"
)
_NOUN = re.compile(r" [a-z-]{4}")
_UNIT = re.compile(
    r"(?: [a-z]+)? (?:miles|acres|hours|tons|barrels|gallons|units|people|passengers|users)\b"
)
_PAYOUT = re.compile("dividend|distribution|payout")
_ROUGHLY = re.compile(r" ?(?:(?:about|around|roughly|nearly|almost|approximately|some|just) )?")


def metric_of(named: Cues, is_per_share: bool) -> str:
    for cue in ("ffo", "nii", "eps", "measure", "revenue"):
        if cue in named:
            return "eps" if cue in ("revenue", "measure") and is_per_share else cue
    if "profit" in named:
        return "eps" if is_per_share else "net_income"
    if "other_money" in named:
        return "other"
    return "eps" if is_per_share else ""


def figure_claims(sentence: Sentence, stances: Stances) -> Iterator[Claim]:
    amounts = [
        a for a in sentence.amounts if a.is_figure or a.unit == "percent" or a.value >= _COUNT
    ]
    in_range = _ranges(sentence, amounts)
    previous: Claim | None = None
    for amount in amounts:
        claim = Claim(sentence, amount.start, "figure", stances.at(amount.start), amount=amount)
        following = _marks_after(sentence, amount)
        _name_metric(claim, amount, following, previous)
        if amount.unit == "percent" and _SHARE_OF.match(sentence.lower, amount.end):
            continue
        if amount.unit == "percent" or _is_difference(sentence, amount, following):
            claim.kind = "difference"
        elif amount in in_range or _is_estimate(claim, amount, following, stances, previous):
            claim.stance = Stance.FORECAST
        elif is_compared(sentence, amount.start):
            claim.is_base = True
        elif claim.stance is Stance.UNSTATED and (
            year := _ITS_YEAR.match(sentence.lower, amount.end)
        ):
            claim.stance, claim.period = Stance.REPORTED, Period(*year.span(), 4, 4, int(year[1]))
        if amount.unit != "percent":
            previous = claim
        yield claim


def _marks_after(sentence: Sentence, amount: Amount) -> list[Mark]:
    """The marks in the same breath as the amount: "$0.55 per share loss analysts expected"."""
    marks: list[Mark] = []
    end = amount.end
    for mark in sentence.marks:
        if mark.start >= amount.end:
            gap = sentence.lower[end : mark.start]
            gap = _QUARTER_NAME.sub("", gap)
            if len(gap) > 14 or re.search(r"[,;:|\d]|\b(?:and|on|with|to|et|und|[ye]|och)\b", gap):
                break
            marks.append(mark)
            end = mark.end
            if not mark.cues <= _QUALIFIERS | cues("results"):
                break
    return marks


def _name_metric(
    claim: Claim, amount: Amount, following: list[Mark], previous: Claim | None
) -> None:
    sentence = claim.sentence
    after: Cues = frozenset().union(*[mark.cues for mark in following])
    named = _named_after(sentence, amount, following) or _named_before(sentence, amount)
    is_small = not amount.is_scaled and abs(amount.value) < 500 and amount.unit != "percent"
    says_per_share = "per_share" in after or sentence.lower[amount.end :].startswith("/sh")
    implies_per_share = amount.unit == "cents" or bool(
        named and named.cues & cues("eps", "ffo", "nii", "profit")
    )
    label = sentence.lower[max(0, amount.start - 16) : amount.start]
    if amount.step == 0.01 and _AS_ACTUAL.search(label):
        implies_per_share = True
    claim.is_per_share = is_small and (says_per_share or implies_per_share)
    claim.metric = metric_of(named.cues if named else frozenset(), claim.is_per_share)
    if (
        claim.metric == "net_income"
        and amount.unit == "percent"
        and sentence.has(cues("shares"))
        and sentence.find(cues("shares"))[0].start < amount.start
        and not (named and amount.start - named.end < 30)
    ):
        claim.metric = "other"
    if amount.unit == "percent" and sentence.lower.endswith(" lost ", 0, amount.start):
        claim.metric = "other"  # said of a price
    if claim.metric == "eps" and amount.is_scaled:
        claim.metric = "net_income"  # "net loss and loss per share were $1.5 million, or $0.03"
    if previous and not named and is_small and previous.is_per_share:
        claim.metric, claim.is_per_share = previous.metric, True
    if not named and not sentence.has(_EARNED) and _PAYOUT.search(sentence.lower):
        claim.metric = "other"
    find = _BY_MEASURE.match if named and named.cues & _EARNED else _BY_MEASURE.search
    is_commodity = amount.unit == "cents" and find(sentence.lower, amount.end)
    if not says_per_share and (is_commodity or _PER_SOMETHING.match(sentence.lower, amount.end)):
        claim.metric = "other"
    if not claim.metric and _sizes_something_else(sentence, amount):
        claim.metric = "other"
    if not (amount.is_figure or amount.unit):
        claim.metric = "other"  # a count, which only a column of the user's own can match
    if "price" in sentence.cues and not sentence.has(cues("eps", "results", "revenue")):
        claim.metric = "other"
    is_loss = "loss" in after or bool(named and "loss" in named.cues and claim.metric != "revenue")
    is_loss = is_loss or bool(sentence.find(cues("loss"), amount.start - 10, amount.start))
    claim.value = -abs(amount.value) if is_loss else amount.value
    floor = previous.amount.end if previous and previous.amount and not says_per_share else 0
    claim.adjusted = _is_adjusted(sentence, amount, floor)


def _sizes_something_else(sentence: Sentence, amount: Amount) -> bool:
    """ "A $5 million plant", "0.68 miles": a noun follows that is no result."""
    text = sentence.lower
    if amount.unit == "percent" or sentence.part.vocabulary.language != "en":
        return False
    is_result = sentence.find(_OF_RESULTS, amount.end, amount.end + 30)
    if is_result or _OF_QUARTER.match(text, amount.end):
        return False
    if amount.unit:
        has_article = text.endswith((" a ", " an "), 0, amount.start)
        return has_article and amount.is_scaled and bool(_NOUN.match(text, amount.end))
    return bool(_UNIT.match(text, amount.end))


def _is_adjusted(sentence: Sentence, amount: Amount, floor: int) -> bool | None:
    """By "on a GAAP basis" straight after the amount, or else by the last such word before it."""
    after = [
        mark
        for mark in sentence.find(_BASES, amount.end, amount.end + 32)
        if _TRAILS.fullmatch(sentence.lower, amount.end, mark.start)
        and not sentence.find(METRICS, mark.end, mark.end + 12)
    ]
    basis = after[:1] or sentence.find(_BASES, floor, amount.start)[-1:]
    return "adjusted" in basis[0].cues if basis else None


def _named_after(sentence: Sentence, amount: Amount, following: list[Mark]) -> Mark | None:
    """The metric in "$1.14 EPS" or "$319 million in revenue"."""
    for mark in following:
        if mark.cues & _NAMING:
            before = sentence.find(_NAMING, amount.start - 12, amount.start)
            gap = sentence.lower[before[-1].end : amount.start] if before else None
            is_labelled = gap is not None and (":" in gap or not gap.strip())
            return None if is_labelled else mark
    return None


def _named_before(sentence: Sentence, amount: Amount) -> Mark | None:
    """The nearest metric before, skipping asides such as ", including a charge, was"."""
    for mark in reversed(sentence.find(_NAMING, 0, amount.start)):
        if mark.cues & METRICS:
            return mark
        between = sentence.lower[mark.end : amount.start]
        has_verb = sentence.find(VERBS, mark.end, amount.start)
        is_excluded = sentence.find(cues("adjusted"), mark.start - 45, mark.start)
        is_fronted = ", " in between and sentence.lower.startswith(("after ", "before "))
        if (
            not (is_fronted or (has_verb and (", " in between or is_excluded)))
            and len(between) < 70
        ):
            return mark
    return None


def _is_difference(sentence: Sentence, amount: Amount, following: list[Mark]) -> bool:
    if sentence.lower.startswith(_BY_SO_MUCH, amount.end):
        return True
    if amount.unit == "cents" and sentence.find(
        cues("beat", "outcome"), amount.end - 6, amount.end + 2
    ):
        return not sentence.find(TOPICS, amount.start - 14, amount.start)  # "a three-cent beat"
    if any("compare" in mark.cues and mark.start <= amount.end + 12 for mark in following):
        named = sentence.find(TOPICS, amount.start - 14, amount.start)
        is_level = named and _LINK.fullmatch(sentence.lower, named[-1].end, amount.start)
        is_bare = _NO_BASE.match(sentence.lower, amount.end) or (  # "EPS five cents better"
            amount.unit == "cents" and _BY_GAP.match(sentence.lower, amount.end)
        )
        return (
            bool(is_bare)
            or not is_level
            or sentence.lower.endswith(("was ", "were "), 0, amount.start)
        )
    before = sentence.find(cues("difference", "changed"), amount.start - 30, amount.start)
    if not before or not _ROUGHLY.fullmatch(sentence.lower, before[-1].end, amount.start):
        return False
    return "level" not in before[-1].cues


def _is_estimate(
    claim: Claim, amount: Amount, following: list[Mark], stances: Stances, previous: Claim | None
) -> bool:
    """Whether a label marks the amount as a forecast, whatever the sentence's stance."""
    sentence = claim.sentence
    if following and following[-1].cues & FORECASTS:
        return not _HAS_OWN_NUMBER.match(sentence.lower, following[-1].end)
    if sentence.lower[amount.end : amount.end + 2].rstrip(" ,.") == "e":
        return True
    if _WE_REVISE.search(sentence.lower, max(0, amount.start - 60), amount.start):
        return True
    ends = (amount.end, *(mark.end for mark in following))
    if sign := next(filter(None, (MARK.match(sentence.lower, end) for end in ends)), None):
        is_estimate = marks_estimate(sentence.part, sign[1], sentence.start + sign.end())
        is_unexplained = is_estimate is None and sign[1] == "*"
        if is_estimate or (is_unexplained and claim.stance is not Stance.REPORTED):
            return True
    before = sentence.find(FORECASTS | VERBS, 0, amount.start)
    if not before or before[-1] not in stances.benchmarks:
        return False
    between = sentence.lower[before[-1].end : amount.start]
    if previous and previous.at > before[-1].start:
        return previous.stance is Stance.FORECAST and ", " not in between
    return not re.search(r"[,;]|\b(?:with|as|by|and|on|to)\b|(?<!stood) at ", between)


def _ranges(sentence: Sentence, amounts: list[Amount]) -> set[Amount]:
    """Both ends of "$0.39 to $0.40". A result is never a range."""
    ends: set[Amount] = set()
    numbers = sentence.amounts
    for low, high in pairwise(numbers):
        gap = sentence.lower[low.end : high.start]
        if high not in amounts or low.unit == "percent" or not _RANGE_GAP.fullmatch(gap):
            continue
        before = sentence.lower[max(0, low.start - 14) : low.start]
        if "and" in gap and "between" not in before:
            continue
        if (not gap.strip() and not sentence.lower.startswith("-", high.start)) or gap == " ":
            continue
        verbs = sentence.find(
            cues("base", "changed", "changes", "difference"), low.start - 16, low.start
        )
        if all("level" in mark.cues for mark in verbs):
            ends |= {low, high}
    return ends
