"""Reporting periods in text: "Q2 FY27", "three months ended June 30", "the first half"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from audit.reading.dates import YEAR, WrittenDate, full_year
from audit.reading.vocabulary import Vocabulary, any_of, finder

FISCAL_WORDS = ("fiscal", "fy", "fq")
_OF = re.compile(" (?:of|van|de|del|des|av|20\\d\\d)\\b")
_YEAR_OF = re.compile(rf",? (?:of |in )?({YEAR})")
_INTO_YEAR = re.compile(r" (?:into|of) (?:its |the )?(?:20|fiscal)")
_OF_TOTAL = re.compile(r" (?:adjusted |net )?(?:earnings|eps|income|profit|loss|revenue|sales)")
_SECOND_YEAR = re.compile(r"[-/]((?:20)?\d\d)\b(?![-/.]\d)")  # "2025/26"
_OPENS_ROW = re.compile(r":? (?:est|act|eps|rev|cons|exp|beat|miss|met\b)")
_NAMES_RESULTS = re.compile(r",? (?:financial|quarterly) results\b")
# Every period holds one of these, or one of its language's words for a quarter, half or year.
_HINTS = ("week", "month", "period", "year", "ytd", "way ", " 19", " 20", "spring", "summer")
_FOREIGN_HINTS = ("monat", "mois", "mes", "maanden", "manader")
# A day within five weeks of the ends of the quarters that go by a season's name.
SEASON_ENDS = {
    "winter": (3, 1),
    "spring": (6, 1),
    "summer": (9, 1),
    "fall": (11, 1),
    "autumn": (11, 1),
    "holiday": (1, 10),
    "christmas": (1, 10),
}
_AFTER_RESULT = r"(?:(?<=profit for the )|(?<=(?:results|revenue) for the ))"
_BEFORE_HINT, _AFTER_HINT = 32, 24
_QUARTERS_IN = {
    0: "(?:four|five|4|5)[ -]weeks?|month|two months",
    1: "(?:three|3|drei|trois|tres|tre|drie)[ -](?:months?|monate\\w?|mois|meses|mesi|maanden)"
    "|(?:twelve|thirteen|fourteen|sixteen|1[2346])[ -]weeks?|(?<!holiday )period",
    2: "(?:six|6|sechs|seis|sei|zes|sex)[ -]"
    "(?:months?|monate\\w?|mois|meses|mesi|maanden|manader\\w*)"
    "|(?:twenty-six|2[4678])[ -]weeks?|half[ -]year|year[ -]to[ -]date|ytd",
    3: "(?:nine|9|neun|neuf|nueve|nove|negen|nio)[ -](?:months?|monate\\w?|mois|meses|mesi|maanden)"
    "|(?:thirty-nine|3[69]|40)[ -]weeks?",
    4: "(?:twelve|12)[ -]months?|5[23][ -]weeks?|years?",
}


@dataclass(slots=True)
class Period:
    """``quarter`` and ``year`` are the label of its last quarter; ``ends`` outranks them."""

    start: int
    end: int
    quarters: int = 1  # its length; 0 for a month
    quarter: int | None = None
    year: int | None = None
    ends: WrittenDate | None = None
    naming: str = ""  # "fiscal" or "calendar", where the text says which


class _Grammar:
    def __init__(self, words: Vocabulary) -> None:
        quarter, half, fiscal, of, ended = (
            any_of(words.calendar_words(key))
            for key in ("quarter", "half", "fiscal", "of", "ended")
        )
        naming = rf"(?:{fiscal}|calendar(?: year)?|cy)"
        ordinal = rf"(?P<ordinal>{any_of(words.ordinals)}|[1-4](?:\.|o|e|er|eme|:a)?)"
        letter = "q" if words.language == "en" else "[qtk]"
        short_year = r"[0-3]\d(?![\d%]|[.,]\d| ?(?:cents|percent))"
        lengths = "|".join(f"(?P<length{n}>{pattern})" for n, pattern in _QUARTERS_IN.items())
        self.head = re.compile(
            rf"(?<![a-z$])(?=\w)(?:{ordinal}[ -](?:{naming}[ -])?(?:{quarter}|(?P<half>{half}))"
            rf"|(?P<season>{any_of(SEASON_ENDS)})(?: 20\d\d)?[ -]quarter"
            rf"|{_AFTER_RESULT}(?P<bare_season>spring|summer)(?= than\b|[,.])"
            rf"|(?:(?P<opens>opened|began|started|kicked off)"
            rf"|(?P<closes>(?:close[sd]|ends|caps|capped|finishe[sd])(?: out| off)?"
            rf"|(?:wraps|wrapped) up))(?: its)?(?= fiscal| 20\d\d (?:with|on)\b)"
            rf"|(?P<year_end>year-end)(?=(?: 20\d\d)? (?:results|report|numbers|earnings|call))"
            rf"|(?P<halfway>half-?way (?:through|(?:mark|point|stage) (?:of|in|for))|mid-?year)"
            rf"|(?<![\d.,])(?P<year_first>[12]\d)q(?P<number_last>[1-4])(?!\d)"
            rf"|f?{letter}(?P<number>[1-4])|(?<![\d.,])f?(?P<number_first>[1-4]){letter}"
            rf"|(?:h(?P<half_number>[12])|(?<![\d.,])(?P<half_first>[12])h)"
            rf"|(?P<annual>full[ -](?:fiscal )?year|{fiscal}(?= ?'?\d)|(?:in|for|of) (?={YEAR}))"
            rf"|(?P<plain>{quarter})|(?<![\d.,])(?:{lengths}))(?:(?<![a-z])|(?![a-z]))"
        )
        nouns = (
            word for key in ("quarter", "half", "fiscal") for word in words.calendar_words(key)
        )
        short = (pair for n in "1234" for a in "qtkh" for pair in (a + n, n + a))
        hints = _HINTS if words.language == "en" else _HINTS + _FOREIGN_HINTS
        self.hints = finder({*(noun.split()[0] for noun in nouns), *short, *hints})
        self.year_after = re.compile(
            rf"(?: (?:and|&) (?:the )?(?:full[ -]|fiscal |first )*(?:year(?:[ -]end)?|half"
            rf"|\w+ months))?"
            rf"(?:,? {of})?[ ,/:(-]{{0,3}}(?:{naming} ?'?(?P<named>{YEAR}|{short_year})"
            rf"|(?P<year>{YEAR})|'(?P<short>{short_year}))"
        )
        self.glued_year = re.compile(
            rf"[-/]?(?P<year>{YEAR}|{short_year})| (?P<spaced>[12]\d)\b(?![.,%]\d?)"
        )
        self.year_before = re.compile(
            rf"(?:{naming} ?'?(?P<named>{YEAR}|{short_year})?|(?<![\w/-])(?P<year>20\d\d)"
            rf"(?: {fiscal})?)(?:'s)?(?:[ :/-]| \()?$"
        )
        self.ending = re.compile(
            rf"(?: and \w+ months| period)?(?:[ ,(]{{1,2}}(?:just )?{ended}:? | \()"
            r"(?:on |mid-|late |early |the end of |in |this |last |am |le |el |il |op "
            rf"|den |em )?(?:\w+day,? )?"
        )
        self.month_range = re.compile(
            r" ?(?:-|to|through|thru|bis|a|al|tot en met|tot|till) ?|-to-|-through-"
        )
        self.after_month = re.compile(
            rf"[ -](?:(?P<quarter>(?:(?:be|zu )?ende[tn]d?en )?{quarter}|period\b|print\b)|"
            r"(?:net |retail |same-store |comparable )?(?:sales"
            rf"|revenues?)\b)"
        )


_grammar = cache(_Grammar)


def _head(match: re.Match[str], words: Vocabulary) -> Period:
    period = Period(*match.span())
    if ordinal := match["ordinal"]:
        period.quarter = words.ordinals.get(ordinal) or int(ordinal[0])
    elif number := match["number"] or match["number_first"] or match["number_last"]:
        period.quarter = int(number)
        period.year = full_year(match["year_first"]) if match["year_first"] else None
    elif match["halfway"]:
        period.quarters = period.quarter = 2
    elif match["opens"] or match["closes"] or match["year_end"]:
        period.quarter = 1 if match["opens"] else 4
    elif season := match["season"] or match["bare_season"]:
        month, day = SEASON_ENDS[season]
        period.ends = WrittenDate(*match.span(), None, month, day)
    if half := match["half_number"] or match["half_first"] or (match["half"] and period.quarter):
        period.quarters, period.quarter = 2, min(4, 2 * int(half))
    elif match["annual"]:
        period.quarters, period.quarter = 4, 4
    elif (group := match.lastgroup or "").startswith("length"):
        period.quarters = int(group[-1])
        period.quarter = period.quarters if period.quarters in (2, 3) else None
    return period


def _add_year(period: Period, text: str, grammar: _Grammar, floor: int) -> None:
    before = grammar.year_before.search(text, max(floor, period.start - 22), period.start)
    after = grammar.year_after.match(text, period.end)
    if not after and (period.end - period.start <= 3 or period.quarters == 4):
        after = grammar.glued_year.match(text, period.end)
    if after:
        period.year, period.end = full_year(after[after.lastgroup or 0]), after.end()
    second = _SECOND_YEAR.match(text, period.end)
    if second and period.year and full_year(second[1]) == period.year + 1:
        period.year, period.end, period.naming = period.year + 1, second.end(), "fiscal"
    if before and before.lastgroup and not after:
        period.year = full_year(before[before.lastgroup])
    if before and (not after or not before.lastgroup):
        period.start = before.start()
    written = text[period.start : period.end]
    if "calendar" in written or "cy" in written:
        period.naming = "calendar"
    elif any(word in written for word in FISCAL_WORDS) or re.match(r"f\d", written):
        period.naming = "fiscal"


def _first_month(
    text: str, dates: list[WrittenDate], earlier: WrittenDate, last: WrittenDate, grammar: _Grammar
) -> WrittenDate | None:
    """Where a run begins: "April to June", "between April and June", "April, May and June"."""
    if grammar.month_range.fullmatch(text, earlier.end, last.start):
        return earlier
    if not re.fullmatch(r",? (?:and|und|et|[ye]|en|och) ", text[earlier.end : last.start]):
        return None
    if text.endswith(
        ("between ", "zwischen ", "entre ", "tra ", "tussen ", "mellan "), 0, earlier.start
    ):
        return earlier
    return next((written for written in dates if written.end + 2 == earlier.start), None)


def _month_periods(text: str, dates: list[WrittenDate], grammar: _Grammar) -> list[Period]:
    """Periods named by months: "the June quarter", "April through June", "June sales"."""
    periods = []
    for earlier, written in zip([None, *dates], dates, strict=False):
        if earlier and (first := _first_month(text, dates, earlier, written, grammar)):
            earlier = first
            months = (written.month - earlier.month) % 12 + 1
            if months >= 3 and not (written.day and written.day < 20 and months == 3):
                periods.append(Period(earlier.start, written.end, months // 3, ends=written))
        elif _stands_for_quarter(text, written):
            periods.append(Period(written.start, written.end, ends=written))
        elif after := grammar.after_month.match(text, written.end):
            end, quarters = (after.end(), 1) if after["quarter"] else (written.end, 0)
            if quarters and not written.year and (year := _YEAR_OF.match(text, end)):
                written, end = written._replace(year=int(year[1])), year.end()
            if quarters or not written.day:
                periods.append(Period(written.start, end, quarters, ends=written))
    return periods


def _stands_for_quarter(text: str, written: WrittenDate) -> bool:
    """ "Jun 2026 EPS 0.47", "June 30, 2026 financial results"."""
    if not written.year:
        return False
    if not written.day:
        return written.start <= 2 and bool(_OPENS_ROW.match(text, written.end))
    is_end = written.month % 3 == 0 and written.day in (30, 31)
    return is_end and bool(_NAMES_RESULTS.match(text, written.end))


def _heads(text: str, grammar: _Grammar) -> Iterator[re.Match[str]]:
    """The pattern is slow to scan with, so it only looks around the hints."""
    done = 0
    for _, start, end in grammar.hints.find_matches_as_indexes(text.encode()):
        while start >= done:
            match = grammar.head.search(text, max(done, start - _BEFORE_HINT), end + _AFTER_HINT)
            if not match or match.start() > end:
                break
            done = match.end()
            yield match


def find_periods(text: str, dates: list[WrittenDate], words: Vocabulary) -> list[Period]:
    """The periods in folded, lower-case text, given the dates in it."""
    grammar = _grammar(words)
    date_at = {written.start: written for written in dates}
    periods: list[Period] = []
    done = 0
    for match in _heads(text, grammar):
        if match.start() < done:
            continue
        period = _head(match, words)
        if match.lastgroup == "length1" and _OF.match(text, match.end()):
            before = "".join(text[max(0, match.start() - 10) : match.start()].split()[-1:])
            period.quarter = 4 if before == "last" else words.ordinals.get(before)
        if period.quarter and not period.year:
            _add_year(period, text, grammar, done)
        if (
            period.quarters == 1
            and period.quarter
            and not period.year
            and periods
            and periods[-1].quarters == 4
            and period.start - periods[-1].end <= 1
        ):
            year = periods.pop()  # "fiscal 2027 first quarter"
            period.start, period.year, period.naming = year.start, year.year, year.naming
        ending = grammar.ending.match(text, period.end)
        written = date_at.get(ending.end()) if ending else None
        # In brackets a month names the quarter's end, but a day is that of the report.
        if written and not (written.day and text[written.start - 1] == "("):
            period.ends, period.end = written, written.end
        is_vague = match.lastgroup in ("length2", "length3") and not _is_to_date(text, match)
        if period.ends or (period.quarter and not is_vague):
            periods.append(period)
            done = period.end
    for period in _month_periods(text, dates, grammar) if dates else ():
        # "The July 4 quarter" is no fourth quarter.
        periods = [
            other for other in periods if not period.start < other.start < other.end <= period.end
        ]
        if not any(other.start < period.end and period.start < other.end for other in periods):
            periods.append(period)
    return sorted(periods, key=lambda period: period.start)


def _is_to_date(text: str, match: re.Match[str]) -> bool:
    """Whether "six months" means the start of a fiscal year, unlike in "six months ago"."""
    before = text[max(0, match.start() - 12) : match.start()]
    return (
        match[0].startswith(("half", "y"))
        or (match[0].endswith("-month") and bool(_OF_TOTAL.match(text, match.end())))
        or bool(_INTO_YEAR.match(text, match.end()))
        or bool(
            re.search(r"(?:first|for the|through|ersten|premiers|primeros|primi|eerste) $", before)
        )
    )
