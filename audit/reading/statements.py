"""Claims without a number: a release, a rise or fall, a beat or miss, the market's reaction."""

import re
from collections.abc import Iterator

from audit.reading.claim import Claim, Kind
from audit.reading.clauses import looks_back_on_quarter
from audit.reading.figures import metric_of
from audit.reading.periods import Period
from audit.reading.sentence import Sentence
from audit.reading.stance import Stance, Stances
from audit.reading.vocabulary import FORECASTS, METRICS, TOPICS, VERBS, Mark, cues

_RELEASING = cues("reported", "headline")
_MOVING = cues("changed", "changes")
_AHEAD = cues("schedule", "expect", "event")
_OBJECT_REACH = 90  # "reported on Tuesday a much better than expected third-quarter profit"
_SUBJECT_REACH = 70
OTHER_NEWS = re.compile(r";| and (?:announces|schedules|sets) ")  # in a headline
_NEW_CLAUSE = re.compile(r"[;:|]| - ")
_GUIDED = re.compile(r" (?:guidance|outlook) (?:of|for|came|was|is)\b")
_RECORDING = re.compile("replay|10-[qk]")
_OTHER_OCCASION = re.compile(r"\b(?:date|time|day|live|meeting|conference(?! call))\b")
_NOT_YET = FORECASTS | cues("schedule", "negation", "due", "soon", "after", "when")
_KEY = re.compile(r"""["']:|></""")
_KEYS_OF_A_RECORD = 3
_HEADS_NOTHING = re.compile(r" (?:eps|revenue|sales)(?: \||: (?:n/?a|tb[ad]|-+) )")
_RATING = re.compile("target|graded?s? ")
_BEAT_OR_MISS = re.compile("beats?|miss(?:e[sd])?")
_SIGNED_PERCENT = re.compile(r"[+-]\d+(?:\.\d+)?%")


def statement_claims(sentence: Sentence, stances: Stances) -> Iterator[Claim]:
    for needed, find in _FINDERS:
        for kind, mark, verb in find(sentence, stances) if sentence.has(needed) else ():
            stance = stances.at(verb.start)
            if stance is Stance.UNSTATED or (kind == "call" and "schedule" not in sentence.cues):
                stance = Stance.REPORTED
            metric = metric_of(mark.cues, False) if kind == "change" else ""
            yield Claim(sentence, mark.start, kind, stance, metric)


_Found = Iterator[tuple[Kind, Mark, Mark]]  # the kind, what it is about, and its verb


def _topics(sentence: Sentence, stances: Stances, start: int, end: int) -> list[Mark]:
    """The results named in a stretch, but not "earnings guidance" or "results date"."""
    return [
        mark
        for mark in sentence.find(TOPICS, start, end)
        if all(
            after in stances.benchmarks
            for after in sentence.find(FORECASTS | _AHEAD, mark.end, mark.end + 2)
        )
    ]


def _outcomes(sentence: Sentence, stances: Stances) -> _Found:
    comparisons = {m for m in stances.benchmarks.values() if m.cues & cues("beat", "compare")}
    for mark in [m for m in sentence.marks if m in comparisons or "outcome" in m.cues]:
        measured = sentence.find(TOPICS | cues("other_money", "shares"), 0, mark.start)
        if (
            measured
            and not measured[-1].cues & TOPICS
            and not sentence.find(TOPICS, mark.start)
            and "beat" not in mark.cues
        ):
            continue  # "the stock trades below analysts' targets"
        if measured and _GUIDED.match(sentence.lower, measured[-1].end):
            continue  # "revenue guidance came in above estimates"
        if (
            "compare" in mark.cues
            and re.search(r"\b(?:the|an?) $", sentence.lower[: mark.start])
            and not sentence.find(VERBS, 0, mark.start)
        ):
            continue  # "the low end of the outlook"
        ahead = sentence.find(TOPICS | FORECASTS, mark.end, mark.end + 34)
        guided = [m for m in ahead if "estimate" in m.cues and m not in stances.benchmarks]
        if (
            "outcome" in mark.cues
            and guided
            and not re.search(r"[,;]| and | but ", sentence.lower[mark.end : guided[0].start])
        ):
            continue  # "better-than-expected guidance"
        is_plain = (
            "beat" in mark.cues
            or "surprise" in sentence.words
            or _BEAT_OR_MISS.match(sentence.lower, mark.start)
        )
        if is_plain or sentence.has(TOPICS) or sentence.periods:
            yield "outcome", mark, mark


def _named_outcomes(sentence: Sentence, stances: Stances) -> _Found:
    """ "A May-quarter beat", "EPS misses"."""
    for mark in sentence.find(cues("beat")):
        is_bare = _BEAT_OR_MISS.fullmatch(sentence.lower, mark.start, mark.end)
        if is_bare and mark not in stances.benchmarks.values():
            named: list[Period | Mark] = [*sentence.periods, *sentence.find(METRICS)]
            if any(one.end == mark.start - 1 for one in named):
                yield "outcome", mark, mark


def _releases(sentence: Sentence, stances: Stances) -> _Found:
    for verb in sentence.find(_RELEASING):
        if _is_only_label(sentence, verb):
            continue
        objects = _topics(sentence, stances, verb.start, verb.end + _OBJECT_REACH)
        subjects = _topics(sentence, stances, verb.start - 30, verb.start)
        topic = objects[0] if objects else subjects[-1] if subjects else None
        if (
            topic
            and (topic is not verb or "results" in verb.cues)
            and not _is_scheduled(sentence, stances, verb, topic)
        ):
            yield "release", topic, verb
    is_of_analysts = sentence.has(FORECASTS) or _RATING.search(sentence.lower)
    for link in sentence.find(cues("after")) if is_of_analysts else ():
        topics = [
            m for m in _topics(sentence, stances, link.end, link.end + 55) if "results" in m.cues
        ]
        if topics and looks_back_on_quarter(sentence, link):
            yield "release", topics[0], link
    for mark in sentence.find(cues("out")):
        yield "release", mark, mark
    if sentence.has(_MOVING | cues("past", "after")) or sentence.is_heading:
        for mark in sentence.find(cues("verdict")):
            topics = _topics(sentence, stances, mark.end, mark.end + 28)
            beside = [period for period in sentence.periods if 0 <= period.start - mark.end <= 2]
            links = sentence.find(cues("after"), mark.start - 10, mark.start)
            is_ahead = sentence.find(_AHEAD | FORECASTS, links[0].start if links else 0)
            if beside and beside[0].quarters == 1 and not is_ahead:
                yield "change", mark, mark  # "a strong second quarter"
            elif (
                topics
                and "results" in topics[0].cues
                and not sentence.words.startswith(" growth", topics[0].end)
                and not sentence.has(_AHEAD | FORECASTS)
            ):
                yield "release", topics[0], mark


def _is_only_label(sentence: Sentence, verb: Mark) -> bool:
    """A heading's "Actuals & Estimates", or a key in JSON or XML."""
    if sentence.lower.startswith("actual", verb.start) and not sentence.amounts:
        return True
    if sentence.lower.endswith("(confirmed", 0, verb.end):
        return True  # said of a date
    if _HEADS_NOTHING.match(sentence.lower, verb.end) and "|" in sentence.lower:
        return not sentence.amounts or sentence.lower.startswith("actual", verb.start)
    is_key = sentence.lower.startswith(('"', "'", ">", "_"), verb.end)
    return is_key and len(_KEY.findall(sentence.lower)) >= _KEYS_OF_A_RECORD


def _is_scheduled(sentence: Sentence, stances: Stances, verb: Mark, topic: Mark) -> bool:
    """Whether words of release only say when the results will come."""
    if stances.at(topic.start) is not Stance.REPORTED:
        return True
    if (
        "awaiting" in sentence.cues
        and not sentence.has(METRICS - cues("profit"))
        and not any(a.is_figure for a in sentence.amounts)
    ):
        return True
    gives_news = bool(stances.benchmarks) or "outcome" in sentence.cues
    if gives_news or any(
        amount.is_figure and (amount.unit or amount.is_scaled) for amount in sentence.amounts
    ):
        return False
    if "headline" not in verb.cues:
        ahead = sentence.find(_AHEAD, min(verb.end, topic.end), topic.end + 30)
        return bool(ahead) and " and " not in sentence.lower[topic.end : ahead[0].start]
    weekdays = sentence.part.vocabulary.weekdays
    names_day = any(word in weekdays for word in sentence.words.split())
    names_date = bool(sentence.other_dates)
    is_prose = not sentence.is_heading and sentence.part.where == "text"
    other_news = OTHER_NEWS.search(sentence.lower, topic.end)
    ahead = sentence.find(
        cues("schedule", "event", "soon"),
        0,
        other_news.start() if other_news else len(sentence.lower),
    )
    return names_day or names_date or is_prose or bool(ahead)


def _changes(sentence: Sentence, stances: Stances) -> _Found:
    for verb in sentence.find(_MOVING):
        before = sentence.find(
            METRICS | VERBS | cues("shares", "other_money"), verb.start - _SUBJECT_REACH, verb.start
        )
        if not before or before[-1] not in _topics(sentence, stances, 0, verb.start):
            continue
        between = sentence.lower[before[-1].end : verb.start]
        is_noun = "changes" in verb.cues and not sentence.is_heading
        if (
            not is_noun
            and not _NEW_CLAUSE.search(between)
            and not sentence.find(cues("break"), before[-1].end, verb.start)
        ):
            following = sentence.find(
                FORECASTS | cues("schedule", "negation"), verb.end, verb.end + 8
            )
            if not following:
                yield "change", before[-1], verb


def _reactions(sentence: Sentence, stances: Stances) -> _Found:
    has_percent = "%" in sentence.lower or "percent" in sentence.lower
    if "|" in sentence.lower and _SIGNED_PERCENT.search(sentence.lower):
        for topic in sentence.find(cues("results"))[:1]:  # a row in a table of movers
            yield "reaction", topic, topic
    if not (has_percent or sentence.has(_MOVING | cues("shares"))):
        return
    for link in sentence.find(cues("after")):
        reach = 26 if link.end - link.start <= 2 else 55
        named = _topics(sentence, stances, link.end, link.end + reach)
        occasions = [
            mark
            for mark in sentence.find(cues("occasion"), link.end, link.end + reach)
            if "event" in mark.cues
            or any(0 <= mark.start - period.end <= 12 for period in sentence.periods)
        ]
        moves = sentence.find(cues("shares"), 0, link.start) or (
            has_percent and not sentence.has(TOPICS)
        )
        if moves and any(
            p.quarters == 1 and 0 <= p.start - link.end <= 5 for p in sentence.periods
        ):
            occasions.append(link)  # "up 13% on the holiday quarter"
        for topic in [mark for mark in named if "results" in mark.cues][:1] or occasions[:1]:
            if not sentence.find(cues("schedule", "expect"), link.start, topic.end + 16):
                yield "reaction", topic, topic


def _calls(sentence: Sentence, stances: Stances) -> _Found:
    for mark in sentence.find(cues("call")):
        if sentence.periods and not sentence.has(cues("expect", "negation")):
            yield "call", mark, mark
    for mark in sentence.find(cues("occasion", "call"))[:1] if _links_to_call(sentence) else ():
        yield "call", mark, mark
    for mark in sentence.find(cues("welcome")):
        if sentence.periods and sentence.find(cues("results", "event"), mark.end):
            yield "call", mark, mark


def _links_to_call(sentence: Sentence) -> bool:
    """A quarter's links on the company's site: "Release | Replay | Transcript"."""
    if not (_RECORDING.search(sentence.lower) and "transcript" in sentence.words.split()):
        return False
    if _OTHER_OCCASION.search(sentence.lower):
        return False
    return not (sentence.has(_NOT_YET) or sentence.has_past_verb or sentence.other_dates)


def _filings(sentence: Sentence, stances: Stances) -> _Found:
    is_cover = sentence.is_heading and not sentence.has(cues("negation", "due", "schedule"))
    if is_cover and any(period.ends for period in sentence.periods):
        mark = sentence.find(cues("filing"))[0]
        yield "release", mark, mark


# Each with the cues of which it needs one.
_FINDERS = (
    (cues("beat", "compare", "outcome"), _outcomes),
    (cues("beat"), _named_outcomes),
    (_RELEASING | cues("after", "out", "verdict"), _releases),
    (_MOVING, _changes),
    (cues("results", "after"), _reactions),
    (cues("call", "welcome", "occasion"), _calls),
    (cues("filing"), _filings),
)
