"""The parts of a sentence that its stance turns on: asides, questions and benchmarks."""

import re

from audit.reading.sentence import Sentence
from audit.reading.vocabulary import COMPARISONS, FORECASTS, Mark, cues

_BENCHMARK_REACH = 48  # from "beat" to "the Zacks consensus"
_LINK_REACH = 30
STRONG = cues("reported", "headline", "beat", "outcome", "out")
_ASKS = re.compile(r"\W*(?:did|has|have|had|was|were|is|are|what|how|who|which)\b")
_STATES_THEN_ASKS = re.compile(
    r"(?:;| -) (?:is|are|can|will|should|what|which|why|how|where|time to|now what)\b"
)
_BEFORE_OUTLOOK = re.compile(
    r"(?:[,;]|, but| and) (?:(?:raises|lifts|cuts|lowers|trims|ups|keeps|holds) (?:its )?"
    r"(?:(?:full[ -])?year |annual |fy ?\d* |20\d\d )?|(?:full[ -])?year )$"
)
_REVISED = re.compile(
    r" (?:raised|lifted|boosted|cut|lowered|trimmed|narrowed|kept|held|maintained|reaffirmed"
    r"|unchanged|up|down)\b"
)
_ASKS_IN_SLUG = re.compile(r"\bis (?:a|another) (?:beat|miss)\b")  # it has lost its question mark
OUTLOOKS = ("outlook", "guidance", "forecast", "view")


def is_revised_outlook(sentence: Sentence, mark: Mark) -> bool:
    """A clause of its own at the end of a headline: "EPS $0.47, outlook raised"."""
    text, at = sentence.lower, mark.start
    if not text.startswith(OUTLOOKS, at):
        return False
    is_revised = _BEFORE_OUTLOOK.search(text, max(0, at - 32), at) or (
        text.endswith((", ", "; "), 0, at) and _REVISED.match(text, mark.end)
    )
    return bool(is_revised) and any(p.quarters == 1 and p.end < at for p in sentence.periods)


def looks_back_on_quarter(sentence: Sentence, link: Mark) -> bool:
    """ "Forecasts cut after Q2 results", "outlook lifted on a strong second quarter"."""
    if link.end - link.start <= 2 and not sentence.find(cues("verdict"), link.end, link.end + 4):
        return False
    is_ahead = sentence.has(cues("expect", "schedule", "awaiting", "soon"))
    return not is_ahead and any(
        period.quarters == 1 and 0 < period.start - link.end <= _LINK_REACH
        for period in sentence.periods
    )


def only_asks(sentence: Sentence) -> bool:
    """A question may take a result as given: "Is it a buy after the beat?"."""
    text = sentence.lower
    if sentence.part.where == "url":
        return _ASKS_IN_SLUG.search(text) is not None
    if not text.rstrip("\"')*").endswith("?"):
        return False
    if _STATES_THEN_ASKS.search(text):
        return False
    return not any(
        "after " in text[: mark.end]
        or ("reported" in mark.cues and ", " in text[mark.end :] and not _ASKS.match(text))
        for mark in sentence.find(STRONG)
    )


def is_time_of_day(sentence: Sentence, mark: Mark) -> bool:
    """ "Before the bell" and "before items" schedule nothing."""
    following = sentence.lower[mark.end : mark.end + 24]
    return bool(
        re.match(r" (?:the )?(?:bell|open|market|tax|interest|income|items|cert)", following)
    )


def find_asides(sentence: Sentence) -> list[tuple[int, int]]:
    """Relative clauses set off by commas."""
    spans = []
    for mark in sentence.find(cues("aside")):
        if sentence.lower[: mark.start].endswith((", ", "(")):
            end = sentence.lower.find(", ", mark.end)
            while end > 0 and sentence.lower[end + 2 : end + 4] in ("20", "or"):
                end = sentence.lower.find(", ", end + 2)
            spans.append((mark.start, end if end > 0 else len(sentence.lower)))
    return spans


def find_benchmarks(sentence: Sentence) -> dict[Mark, Mark]:
    """Each estimate that something is compared with, and the word that compares."""
    found: dict[Mark, Mark] = {}
    if not (sentence.has(COMPARISONS) and sentence.has(FORECASTS)):
        return found
    comparison: Mark | None = None
    reach_from = 0
    for mark in sentence.marks:
        if mark.cues & COMPARISONS:
            goes_on = comparison and (
                "beat" in comparison.cues or sentence.lower.startswith("than", mark.start)
            )
            is_than = sentence.lower[mark.start : mark.end] == "than"
            if not goes_on or mark.start > reach_from + (_BENCHMARK_REACH if is_than else 12):
                comparison = mark
            reach_from = mark.end
        elif comparison and mark.cues & FORECASTS:
            between = sentence.lower[reach_from : mark.start]
            is_noun = "estimate" in mark.cues or sentence.lower[mark.end - 2 : mark.end] == "ed"
            is_near = len(between) <= _BENCHMARK_REACH and not re.search(
                r"[,;:] | and (?:the|its) \w+[ -]\w", between
            )
            if is_near and (is_noun or found):
                found[mark], reach_from = comparison, mark.end
        elif mark.cues & cues("break", "headline"):
            comparison = None
    return found
