"""Whether a stretch of a sentence reports, forecasts or denies."""

import re
from bisect import bisect_right
from enum import Enum

from audit.reading.clauses import (
    OUTLOOKS,
    STRONG,
    find_asides,
    find_benchmarks,
    is_revised_outlook,
    is_time_of_day,
    looks_back_on_quarter,
    only_asks,
)
from audit.reading.sentence import Sentence
from audit.reading.vocabulary import FORECASTS, METRICS, PAST, TOPICS, Mark, cues

_NEGATION_REACH = 40
_WEAK = cues("changed", "changes")
_SIGNALS = STRONG | _WEAK | FORECASTS | cues("schedule", "awaiting", "negation", "break", "when")
_WALKED = _SIGNALS | cues("after")
_AHEAD = FORECASTS | cues("schedule", "awaiting")
_BESIDE_ESTIMATE = re.compile(r"(?:\d[mb)]?|illion|cents|[(\[/|>]|vs\.?) ?$")
_THEN_NUMBER = re.compile(r"(?: eps| at|:){0,2} {0,2}[-$(]{0,3}\d")
_FIGURE_THEN_PAUSE = re.compile(r"\$[\d.]+(?: [a-z]+){0,3}, (?=as |so |with )")
_HAS_IT_AT = re.compile(r" (?:has|have|puts) [^,.;]{3,60} (?:at|earning|losing) \$")
# A forecast word that does not reach back: "EPS $0.47, est. $0.44", "results and outlook".
_STANDS_APART = re.compile(
    r"(?:\d[mbc]?|illion|cents)(?:[,;] | \()(?:[a-z]+ )?$|results (?:and|&) (?:\w+ ){0,3}$"
)
_AND_EXPECTS = re.compile(r"(?:,| and) (?:we |it )?(?:sees|expects?|guides?|guiding|forecasts)$")
_REVISES = re.compile(
    r"\b(?:(?:raised?|lift(?:ed)?|trim(?:med)?|cut|lower(?:ed)?|nudged?|take) (?:our|my) "
    r"[^,.;]{0,50}(?:eps|revenue|sales|number)|(?:raised|lifted|trimmed|cut|lowered) "
    r"(?:its|his|her|their) [^,.;]{0,30}eps for [^,.;]{1,40}"
    r"|which (?:takes|lifts|brings) [^,.;]{0,40}eps) to \$"
)
# These reach back over the whole sentence: "Acme earns $0.47, if the analysts are right".
_IF_RIGHT = re.compile(
    r"\bif [^,.;]{3,70} (?:(?:are|is|proves?) (?:right|correct)|ha(?:ve|s) it right)"
)
_IN_A_MODEL = re.compile(
    r"\b(?:in|under) (?:our|my|his|her|a) (?:(?:revised|new|updated) )?model\b"
)
_ON_OUR_NUMBERS = re.compile(r"(?<!beat )(?<!miss )\bon (?:our|my) (?:numbers|assumptions)\b")
_LIFTS = re.compile(r" (?:push|lift|drive|boost|power|carry|help|hurt|weigh|drag)(?:ed)?\b")
_TELLS = ("reported ", "posted ", "announced ")
_RECALLS = re.compile(
    r"(?: (?:note[sd]|point(?:s|ed) out) that|^analyst \w+ \w+ (?:said|wrote)) [^,;]{2,40}$"
)
_PAUSE = re.compile(r"[,;:]| - | and ")


class Stance(Enum):
    REPORTED = "reported"
    FORECAST = "forecast"  # expected, guided, scheduled or hypothetical
    NEGATED = "negated"
    PRELIMINARY = "preliminary"
    UNSTATED = "unstated"  # a label and a number, with no verb


class Stances:
    """The stance at each point of a sentence, found by walking its cues from left to right.

    A forecast holds until a new clause reports something. An estimate that is only the measure
    of a result ("beat the consensus") is a benchmark, and does not change the stance.
    """

    def __init__(self, sentence: Sentence) -> None:
        self._sentence = sentence
        self.asides = find_asides(sentence)
        self.benchmarks = find_benchmarks(sentence)
        self._is_hedged = only_asks(sentence) or self._is_opinion()
        self._turns = {span: self._walk(span) for span in (None, *self.asides)}

    def _is_opinion(self) -> bool:
        sentence = self._sentence
        if sentence.lower.startswith(("prediction:", "my prediction:")):
            return True
        if "if " in sentence.lower and _IF_RIGHT.search(sentence.lower):
            return not (self.benchmarks or sentence.has(cues("reported", "outcome")))
        if "model" in sentence.lower and _IN_A_MODEL.search(sentence.lower):
            return not (self.benchmarks or sentence.has(PAST | cues("outcome")))
        if "hedge" in sentence.cues and _ON_OUR_NUMBERS.search(sentence.lower):
            return not sentence.has(PAST)
        if " to $" in sentence.lower and _REVISES.search(sentence.lower):
            return not sentence.has(cues("reported", "after", "outcome"))
        if "hedge" in sentence.cues and not self.benchmarks and not sentence.has(STRONG):
            return not self._hedges_later_clause()
        if "hedge" in sentence.cues and any(
            sentence.find(cues("hedge"), m.end, m.end + 2) for m in sentence.find(cues("outcome"))
        ):
            return True  # "earnings beat likely"
        # "We are above consensus", "the broker has EPS at $0.47"
        is_stand = ("we" in sentence.cues and self.benchmarks) or (
            "$" in sentence.lower and _HAS_IT_AT.search(sentence.lower)
        )
        return bool(is_stand) and not (sentence.has(STRONG) or sentence.has_past_verb)

    def _hedges_later_clause(self) -> bool:
        """ "Sales fell, but prices have probably seen their low"."""
        sentence = self._sentence
        turn = sentence.lower.rfind(", but ", 0, sentence.find(cues("hedge"))[0].start)
        return turn > 0 and bool(sentence.find(cues("changed"), 0, turn))

    @property
    def only_forecasts(self) -> bool:
        stances = [stance for turns in self._turns.values() for _, stance in turns]
        return self._is_hedged or (
            bool(self._turns[None]) and all(s is Stance.FORECAST for s in stances)
        )

    def aside_at(self, at: int) -> tuple[int, int] | None:
        for span in self.asides:
            if span[0] <= at < span[1]:
                return span
        return None

    def at(self, at: int) -> Stance:
        if self._is_hedged:
            return Stance.FORECAST
        aside = self.aside_at(at)
        if aside and self._follows_forecast_figure(aside[0]):
            return Stance.FORECAST  # "sees sales of $5 million, which beat estimates"
        turns = self._turns[aside] or self._turns[None]
        if not turns:
            return self._without_cues(len(self._sentence.lower))
        return turns[max(0, bisect_right(turns, at, key=lambda turn: turn[0]) - 1)][1]

    def _without_cues(self, end: int) -> Stance:
        sentence = self._sentence
        is_past = sentence.find(cues("past"), 0, end) or any(
            at <= end for at in sentence.regular_past_forms()
        )
        return Stance.REPORTED if is_past else Stance.UNSTATED

    def _own_clause(self, mark: Mark, stance: Stance) -> int:
        """Where a denial or a forecast begins that does not reach back, or else 0."""
        text = self._sentence.lower
        if stance is Stance.NEGATED:
            return max(0, *(text.rfind(link, 0, mark.start) for link in (", ", " that ", "; ")))
        if "hedge" in mark.cues or stance is Stance.REPORTED:
            return 0
        if link := _AND_EXPECTS.search(text, max(0, mark.start - 12), mark.end):
            return link.start()
        return max(0, text.rfind("; ", 0, mark.start), text.rfind(" | ", 0, mark.start))

    def _follows_forecast_figure(self, at: int) -> bool:
        is_figure = re.search(r"(?:\d|illion|share), $", self._sentence.lower[max(0, at - 9) : at])
        before = [stance for start, stance in self._turns[None] if start < at]
        return bool(is_figure) and before[-1:] == [Stance.FORECAST]

    def _walk(self, aside: tuple[int, int] | None) -> list[tuple[int, Stance]]:
        turns: list[tuple[int, Stance]] = []
        holder: Mark | None = None  # the cue that set a forecast or denial still in force
        clause_start = 0
        for mark in self._sentence.find(_WALKED):
            if mark in self.benchmarks or (self.asides and self.aside_at(mark.start) != aside):
                continue
            if holder and "after" in mark.cues and looks_back_on_quarter(self._sentence, mark):
                holder, clause_start = None, mark.start
                turns.append((mark.start, Stance.REPORTED))
            elif mark.cues.isdisjoint(_SIGNALS):
                continue
            elif is_revised_outlook(self._sentence, mark):
                turns += [] if turns else [(0, Stance.UNSTATED)]
                turns.append((mark.start, Stance.FORECAST))
            elif "break" in mark.cues:
                is_as = self._sentence.lower[mark.start : mark.end] == "as"
                follows_outlook = self._sentence.lower.endswith(OUTLOOKS, 0, mark.start - 1)
                if not is_as or follows_outlook or (holder and "estimate" in holder.cues):
                    holder, clause_start = None, mark.start
            elif stance := self._stance_of(mark, holder):
                holder = None if stance is Stance.REPORTED else _firmer(holder, mark)
                is_first_of_clause = not turns or turns[-1][0] < clause_start
                start = clause_start if is_first_of_clause else mark.start
                if (
                    not turns
                    and stance is not Stance.REPORTED
                    and (pause := self._after_past_clause(mark, clause_start))
                ):
                    turns.append((0, Stance.REPORTED))
                    start = pause
                if not turns and (own_clause := self._own_clause(mark, stance)):
                    turns.append((0, self._without_cues(own_clause)))
                    start = own_clause
                if not turns and "estimate" in mark.cues and self._stands_apart(mark):
                    turns.append((0, Stance.UNSTATED))
                    start = mark.start
                turns.append((start, stance))
        return turns

    def _stands_apart(self, mark: Mark) -> bool:
        text = self._sentence.lower
        link = _STANDS_APART.search(text, max(0, mark.start - 40), mark.start)
        return bool(
            link
            and (
                link[0].startswith("results")
                or _THEN_NUMBER.match(text.replace(". ", "  "), mark.end)
            )
        )

    def _after_past_clause(self, mark: Mark, clause_start: int) -> int | None:
        """Where a clause begins that follows one in the past tense: "shipped $5m, and could"."""
        sentence = self._sentence
        pause = max(
            clause_start,
            *(
                sentence.lower.rfind(link, 0, mark.start)
                for link in (", and ", "; ", " with a ", ", with ")
            ),
        )
        verbs = [
            *sentence.regular_past_forms(),
            *(past.end for past in sentence.find(cues("past"))),
        ]
        if (
            pause == 0
            and "expect" in mark.cues
            and (figure := _FIGURE_THEN_PAUSE.search(sentence.lower, 0, mark.start))
        ):
            pause = figure.end()
        return pause if any(end < pause for end in verbs) else None

    def _stance_of(self, mark: Mark, holder: Mark | None) -> Stance | None:
        if "negation" in mark.cues:
            return Stance.NEGATED if _denies(self._sentence, mark) else None
        if "when" in mark.cues:
            following = self._sentence.find(STRONG, mark.end)
            return Stance.FORECAST if following and "headline" in following[0].cues else None
        if "schedule" in mark.cues and is_time_of_day(self._sentence, mark):
            return None
        if "expect" in mark.cues and self._is_noun(mark):
            return None
        if mark.cues & _AHEAD:
            return Stance.FORECAST
        return Stance.REPORTED if holder is None or self._releases(holder, mark) else None

    def _is_noun(self, mark: Mark) -> bool:
        """ "Two projects slipped", "overseas projects lift Acme's profit"."""
        sentence = self._sentence
        if sentence.lower[mark.start : mark.end] not in ("projects", "models", "guides", "needs"):
            return False
        return bool(sentence.find(cues("changed", "past"), mark.end, mark.end + 2)) or bool(
            _LIFTS.match(sentence.lower, mark.end)
        )

    def _releases(self, holder: Mark, verb: Mark) -> bool:
        """Whether a verb starts a clause of its own, outside the reach of a forecast or denial."""
        between = self._sentence.lower[holder.end : verb.start]
        if (
            "reported" in verb.cues
            and _BESIDE_ESTIMATE.search(between)
            and _THEN_NUMBER.match(self._sentence.lower, verb.end)
        ):
            return True  # "Est 0.84 Act 0.95", "$1.01 expected (came in at $1.07)"
        text = self._sentence.lower
        if text.startswith(("after ", "since ", "despite "), verb.start):
            return True  # "could rally after reporting"
        is_if = text[holder.start : holder.end] == "if"
        if (
            is_if
            and ", " in between
            and text.startswith(_TELLS, verb.start)
            and not between.endswith(("have ", "be "))
        ):
            return True
        if "hedge" in holder.cues or "expect" in holder.cues:
            is_finite = bool(verb.cues & cues("reported", "headline")) and not text.endswith(
                "ing", 0, verb.end
            )
            is_new_clause = between.endswith((", ", ", and ")) or (
                ": " in between and "reported" in verb.cues
            )
            return ";" in between or (is_finite and is_new_clause)
        is_past = "reported" in verb.cues or text.endswith("ed", 0, verb.end)
        if is_past and _RECALLS.search(text, holder.start, verb.start):
            return True  # "the analyst noted that it earned"
        pauses = list(_PAUSE.finditer(between))
        if not pauses:  # unless a whole statement follows: "reported Q2 earnings of $0.47"
            return (
                self._sentence.lower.startswith("reported ", verb.start)
                and not re.search(r"\b(?:the|be|for|of|to|its|and|than|with|last) $", between)
                and len(between) > 12
                and "estimate" in holder.cues
            )
        if verb.cues & STRONG:
            return "negation" not in holder.cues or pauses[-1][0] != " and "
        subject = self._sentence.find(METRICS, holder.end + pauses[-1].start(), verb.start)
        return bool(subject) and (pauses[-1][0] != " and " or ", and " in between)


def _firmer(holder: Mark | None, mark: Mark) -> Mark:
    return holder if holder and "expect" in holder.cues and "expect" not in mark.cues else mark


def _denies(sentence: Sentence, mark: Mark) -> bool:
    """Whether a negation bears on a result, unlike in "No. 2" or "with no debt"."""
    if sentence.lower.endswith(_TELLS, 0, mark.start):
        return False  # "reported no profit"
    following = sentence.find(_SIGNALS | TOPICS, mark.end, mark.end + _NEGATION_REACH)
    return bool(following) and not re.search(
        r"^\. ?\d|[,;]", sentence.lower[mark.end : following[0].start]
    )
