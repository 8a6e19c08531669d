"""When a page was written, relative to a case's quarter and its report."""

from enum import Enum
from functools import cached_property

from audit.reading.page import Page
from audit.reading.quarters import Place, Quarters
from audit.reading.sentence import Sentence
from audit.reading.stance import Stance
from audit.reading.timing import is_compared

_YEARS_READ = 6


class Era(Enum):
    """Tells which year a page means when it says only "the second quarter"."""

    EARLIER = "earlier"  # dated before the target quarter could have been reported
    SEEMS_EARLIER = "seems earlier"  # undated, and the years that it mentions point back
    UNKNOWN = "unknown"
    CURRENT = "current"  # dated after the target quarter


class Dating:
    def __init__(self, page: Page, quarters: Quarters) -> None:
        self._page, self._quarters = page, quarters
        capture, reported = page.capture, quarters.report_date
        seen = capture.known_by.date() if capture.known_by and capture.basis.is_witnessed else None
        # An archive or the SEC held this very text by then.
        self.predates_period_end = seen is not None and seen < quarters.end
        self.predates_report = seen is not None and reported is not None and seen < reported

    @cached_property
    def is_after_report(self) -> bool:
        """Whether the page dates itself after the cutoff, or on the day of the report."""
        day, reported = self._page.written_on, self._quarters.report_date
        if day is None or self.predates_report:
            return False
        return day > self._quarters.cutoff_day or (reported is not None and day >= reported)

    @property
    def is_before_report(self) -> bool:
        """Whether the page dates itself before the results can have been out."""
        if self._page.written_on is None or self.is_after_report:
            return False
        return self._quarters.report_date is not None or self.era is Era.EARLIER

    @property
    def has_early_dateline(self) -> bool:
        """Whether its dateline or URL does so. Metadata often outlives the text it was for."""
        return self.is_before_report and not self._page.is_dated_by_metadata

    @cached_property
    def is_old_story(self) -> bool:
        """Whether a dateline or URL puts it before the case's quarter was over."""
        return self.is_surely_before(Place(0, True))

    def is_surely_before(self, place: Place) -> bool:
        """Whether a dateline or URL puts the article before a quarter was over."""
        day = self._page.written_on
        if day is None or self._page.is_dated_by_metadata:
            return False
        return self._quarters.last_ended(day) < place.offset

    @property
    def is_recent(self) -> bool:
        """Whether it is dated after the same quarter of the year before was reported."""
        day = self._page.written_on
        return day is not None and self._quarters.last_ended(day) >= -3

    @property
    def seems_earlier(self) -> bool:
        return self.era in (Era.EARLIER, Era.SEEMS_EARLIER)

    @property
    def is_too_early(self) -> bool:
        """A long page mentions old years for many reasons, so there only a date counts."""
        return self.era is Era.EARLIER or (self.era is Era.SEEMS_EARLIER and self._page.is_short)

    @cached_property
    def era(self) -> Era:
        if self.predates_report:
            return Era.EARLIER
        if day := self._page.written_on:
            return Era.CURRENT if self._quarters.last_ended(day) >= 0 else Era.EARLIER
        return Era.SEEMS_EARLIER if self._years_point_back() else Era.UNKNOWN

    def recalls_old_year(self, sentence: Sentence) -> bool:
        """Whether the sentence, or all of a short page, is set in an earlier year."""
        page, year = self._page, min(self._quarters.label[0], self._quarters.end.year)
        years = page.years(sentence.part)
        if not page.is_short or any(named >= year for named, _ in years):
            years = [(named, at) for named, at in years if sentence.start <= at < sentence.end]
        return any(
            named < year
            and not is_compared(told, at - told.start)
            and not told.lower.endswith("since ", 0, at - told.start)
            for named, at in years
            for told in [sentence.part.sentence_at(at)]
        )

    def _years_point_back(self) -> bool:
        page, quarters = self._page, self._quarters
        year = min(quarters.label[0], quarters.end.year)
        told, foreseen = [], []
        for part in (page.title, page.text):
            near = [(named, at) for named, at in page.years(part) if abs(named - year) <= 5]
            for named, at in near[:_YEARS_READ]:
                sentence = part.sentence_at(at)
                if page.read(sentence).stances.at(at - sentence.start) is Stance.FORECAST:
                    foreseen.append(named - year)
                elif year - named <= 2:  # older ones are history
                    told.append(named - year + is_compared(sentence, at - sentence.start))
        # A fourth quarter's report looks ahead to the next year; the others, to their own.
        present = 1 if quarters.label[1] == 4 else 0
        return min(foreseen, default=present) < present or max(told + foreseen, default=0) < 0
