"""Which quarter a claim is about, drawing on the rest of the page where it does not say."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from audit.reading.awaiting import announces_report
from audit.reading.claim import Claim
from audit.reading.dates import WrittenDate
from audit.reading.fiscal import quarters_ahead
from audit.reading.names import Subject
from audit.reading.page import Page
from audit.reading.periods import FISCAL_WORDS, Period
from audit.reading.quarters import NO_QUARTER, Place, Quarters
from audit.reading.sentence import Sentence
from audit.reading.stance import Stance
from audit.reading.subjects import Subjects, tells_of_holder
from audit.reading.updates import is_update, opens_update
from audit.reading.vocabulary import FORECASTS, TOPICS, VERBS, cues

_OPENING = 900  # characters in which a page says what it is about
_CARRY = 4  # sentences over which a period stays in force
_LIST_CARRY = 10
_ITEM = re.compile(r": ?[-$(]{0,2}\d|(?:guidance|outlook) [a-z]+ed$")
_RESULTS_AND = re.compile(r"results (?:and|&) ")
_AHEAD = FORECASTS | cues("schedule", "next_report")


class Placing:
    def __init__(self, page: Page, quarters: Quarters, subjects: Subjects) -> None:
        self._page, self._quarters, self._subjects = page, quarters, subjects

    def place(self, claim: Claim) -> Place | None:
        if claim.shift is None:
            return NO_QUARTER
        if (
            claim.reported_on
            and not claim.period
            and (claim.span or claim.stance is Stance.UNSTATED)
            and self._quarters.is_an_end(claim.reported_on)
        ):
            place = self._quarters.place_of_end(claim.reported_on)
        elif claim.reported_on and not claim.period:
            place = self._quarters.place_of_report(claim.reported_on)
        elif claim.period and claim.shift == -4 and claim.period.year and not claim.period.ends:
            return self.of_period(replace(claim.period, year=claim.period.year - 1))
        elif claim.period:
            place = self.of_period(claim.period)
        elif (end := self._bare_end(claim)) is not None:
            place = self._quarters.place_of_end(end)
        elif inherited := self._inherited(claim):
            place = inherited._replace(is_inherited=True)
        else:
            return None
        return place.moved(claim.shift)

    def _bare_end(self, claim: Claim) -> WrittenDate | None:
        """The month in "Revenue: $5 million (June 2026)"."""
        if claim.span or claim.stance is not Stance.UNSTATED or not claim.metric:
            return None
        ends = (one for one in claim.sentence.dates if one.year and one.start > claim.at)
        return next(filter(self._quarters.is_an_end, ends), None)

    def of_period(self, period: Period) -> Place:
        place = self._by_label_or_end(period)
        theme = None if place.is_sure else self.theme
        if theme is None or not theme.is_sure or place.is_doubtful != theme.is_doubtful:
            return place
        # "The third quarter" is the one nearest to the quarter that the page is about.
        offset = theme.offset + (place.offset - theme.offset + 2) % 4 - 2
        return theme._replace(offset=offset, quarters=place.quarters, is_inherited=True)

    def _by_label_or_end(self, period: Period) -> Place:
        if not period.naming and self._says_fiscal:
            period = replace(period, naming="fiscal")
        place = self._quarters.place(period)
        if not place.by_label or period.naming == "calendar":
            return place
        error = self._label_error
        if error is None and place.is_sure and place.offset > 0 and self._quarters_ahead:
            error = -self._quarters_ahead  # not for the case's own name, which may be meant
        return place if error is None else place.moved(error)._replace(is_doubtful=False)

    @cached_property
    def _quarters_ahead(self) -> int | None:
        return quarters_ahead(self._page, self._quarters) if self._subjects.owns_page else None

    @property
    def _opening(self) -> Iterator[Sentence]:
        if self._subjects.owns_page:
            yield from self._page.title.opening(_OPENING)
            yield from self._page.text.opening(_OPENING)

    @cached_property
    def _opening_periods(self) -> list[tuple[Period, bool]]:
        """The company's periods at the head of the page, each with whether it lies ahead."""
        page = self._page
        return [
            (period, self._lies_ahead(sentence, period))
            for sentence in self._opening
            if sentence.periods
            and not (tells_of_holder(sentence) or _tells_of_works(sentence))
            and self._subjects.named_at(sentence, len(sentence.lower)) is not Subject.OTHER
            for period in page.read(sentence).times.main_periods()
        ]

    @cached_property
    def _says_fiscal(self) -> bool:
        page = self._page
        head = page.title.lower + page.text.lower[: 2 * _OPENING]
        return any(word in head for word in FISCAL_WORDS) and any(
            period.naming == "fiscal" for period, _ in self._opening_periods
        )

    def _lies_ahead(self, sentence: Sentence, period: Period) -> bool:
        prose = self._page.read(sentence)
        if sentence.has(cues("call", "welcome")) and any(
            claim.kind == "call" and claim.stance is Stance.REPORTED for claim in prose.statements
        ):
            return False
        if prose.stances.at(period.start) is Stance.FORECAST or period.quarters == 4:
            return True
        if sentence.lower.startswith("period ends", period.start):
            return True
        return not sentence.has(cues("reported", "changed")) and announces_report(sentence)

    @cached_property
    def _label_error(self) -> int | None:
        """How far the company's names for quarters are from the case's, where the page shows it."""
        if not any(period.ends for sentence in self._opening for period in sentence.periods):
            return None  # spares reading them in full
        periods = [period for period, ahead in self._opening_periods if period.quarters == 1]
        told = [
            period for period, ahead in self._opening_periods if period.quarters == 1 and not ahead
        ] or periods
        ending = next((period for period in told if period.ends), None)
        if ending is None or ending.ends is None:
            return None
        same = (
            p
            for p in told
            if p.quarter and ending.quarter in (None, p.quarter) and p.naming != "calendar"
        )
        named = max(same, key=lambda period: period.year is not None, default=None)
        if named is None:
            return None
        by_end, by_label = (
            self._quarters.place_of_end(ending.ends),
            self._quarters.place_of_label(named),
        )
        error = by_end.offset - by_label.offset
        if by_end.is_sure and by_label.is_sure:
            return error
        return -(-error % 4) if self._quarters.label_may_be_calendar else (error + 2) % 4 - 2

    @cached_property
    def theme(self) -> Place | None:
        """The quarter that the page tells of, if it is about the company."""
        told = [
            self._by_label_or_end(p)
            for p, ahead in self._opening_periods
            if not ahead and p.quarters == 1
        ]
        return _surest(told) if told else None

    @cached_property
    def previewed(self) -> Place | None:
        """The quarter that the page looks ahead to, if that is the first it names."""
        named = [(p, ahead) for p, ahead in self._opening_periods if p.quarters == 1]
        if not (named and named[0][1]):
            return None
        return _surest([self._by_label_or_end(period) for period, ahead in named if ahead])

    def _inherited(self, claim: Claim) -> Place | None:
        sentence = claim.sentence
        if place := self._carried(sentence, claim.stance is Stance.UNSTATED, bool(claim.shift)):
            return place
        if sentence.part.where == "surroundings" or (
            sentence.is_heading and sentence.start > _OPENING
        ):
            return None
        if self.theme or claim.shift:
            return self.theme or self.previewed
        if claim.stance is Stance.UNSTATED and claim.is_set_against_estimate:
            return self.previewed
        # "The quarter" or a bare beat, after "Acme's June quarter was feared to be weak".
        refers_back = (
            claim.kind == "outcome" and claim.stance is Stance.REPORTED and not self._is_preview
        )
        return self.previewed._replace(is_sure=False) if refers_back and self.previewed else None

    def _carried(self, sentence: Sentence, is_listed: bool, is_shifted: bool) -> Place | None:
        """The period of an earlier sentence, unless another company has been named since."""
        if sentence.part.where != "text" and not is_listed:
            return None
        passed = []
        for earlier in sentence.earlier(_LIST_CARRY if is_listed else _CARRY):
            passed.append(earlier)
            if place := self._set_by(earlier, is_shifted):
                named = (self._subjects.named_at(one, len(one.lower)) for one in passed)
                return None if Subject.OTHER in named else place
        return None

    def _set_by(self, sentence: Sentence, is_shifted: bool) -> Place | None:
        periods = self._page.read(sentence).times.main_periods() if sentence.periods else []
        if periods and tells_of_holder(sentence):
            return None
        if periods and (
            (is_shifted and periods[0].quarters == 1) or not self._lies_ahead(sentence, periods[0])
        ):
            return self.of_period(periods[0])
        return self._report_day(sentence)

    @cached_property
    def _is_preview(self) -> bool:
        page = self._page
        return any(
            s.has(cues("schedule")) or " will " in s.words
            for s in (*page.title.opening(_OPENING), *page.text.opening(_OPENING))
        )

    def _report_day(self, sentence: Sentence) -> Place | None:
        if sentence.dates and sentence.has(TOPICS):
            for claim in self._page.read(sentence).statements:
                if (
                    claim.kind == "release"
                    and claim.stance is Stance.REPORTED
                    and claim.reported_on
                ):
                    return self._quarters.place_of_report(claim.reported_on)
        return None

    def stands_among_forecasts(self, claim: Claim) -> bool:
        """Whether a number with no verb takes after a forecast: one above it, or the whole page."""
        sentence, title = claim.sentence, self._page.title
        if is_update(sentence):
            return False
        is_preview = self.previewed is not None and (
            self.previewed.offset <= 1 or not self.previewed.is_sure
        )
        for earlier in sentence.earlier(_LIST_CARRY):
            stance = self._page.read(earlier).stances.at(len(earlier.lower))
            # "Consensus EPS: $0.44" and "Guidance raised" are items, and head no list.
            is_item = earlier.is_heading and (_ITEM.search(earlier.lower) is not None)
            if is_item:
                continue
            if self._changes_subject(earlier, sentence):
                break
            if (stance is Stance.FORECAST and not _RESULTS_AND.search(earlier.lower)) or (
                stance is Stance.UNSTATED and earlier.has(_AHEAD)
            ):
                return earlier.is_heading or earlier.index + 2 >= sentence.index or is_preview
            has_news = stance is not Stance.UNSTATED and earlier.has(cues("reported", "headline"))
            if has_news or "last_report" in earlier.cues or opens_update(earlier):
                return False
            if stance is Stance.REPORTED and not earlier.is_heading:
                break  # a list does not run on past a sentence of prose
        if sentence.part.where == "surroundings" and self._subjects.acts_in(sentence):
            return False  # a link to another story
        is_titled_so = (
            len(title) > 0 and self._page.read(title.sentence(0)).stances.at(0) is Stance.FORECAST
        )
        return is_preview or (is_titled_so and sentence.part is not title)

    def _changes_subject(self, earlier: Sentence, sentence: Sentence) -> bool:
        """ "Traders expect a rate cut", before a paragraph that opens with the company's name."""
        is_prose = earlier.lower.endswith(".") and sentence.starts_line
        is_related = earlier.periods or earlier.has(TOPICS | cues("estimate", "we", "it"))
        if not is_prose or is_related or " my " in f" {earlier.words}":
            return False
        return self._subjects.acts_in(sentence) and not self._subjects.acts_in(earlier)


def _tells_of_works(sentence: Sentence) -> bool:
    """ "Output starts in the fourth quarter" does not say which quarter a page is about."""
    is_prose = sentence.part.where == "text" and sentence.lower.endswith(".")
    if not is_prose or sentence.has(TOPICS | _AHEAD | VERBS) or sentence.has_past_verb:
        return False
    text = sentence.lower
    return all(text.endswith((" in ", " in the "), 0, one.start) for one in sentence.periods)


def _surest(places: list[Place]) -> Place:
    """The first, or another name for the same quarter that gives its year."""
    same = (place for place in places if (place.offset - places[0].offset) % 4 == 0)
    return max(same, key=lambda place: place.is_sure)
