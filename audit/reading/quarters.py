"""Where a period lies relative to a case's quarter."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from audit.reading.dates import WrittenDate, find_dates
from audit.reading.periods import Period, find_periods
from audit.reading.vocabulary import vocabulary
from snapshot.cases import Case
from snapshot.folding import fold
from snapshot.times import NEW_YORK

QUARTER_DAYS = 91.3
# A 52/53-week quarter ends within days of a month's end, but a case may give a calendar date
# for a quarter that ends a month away.
_SAME_QUARTER_DAYS = 35
_SAME_REPORT_DAYS = 10
_SOONEST_REPORT = timedelta(days=5)


class Place(NamedTuple):
    """A period's last quarter, counted from the case's: 0 is the target, -4 a year earlier.

    Without ``is_sure`` the year is unknown, so that the count holds only modulo four.
    """

    offset: int
    is_sure: bool
    quarters: int = 1
    by_label: bool = False  # placed by a name such as "Q2", which companies use differently
    is_doubtful: bool = False  # a fiscal name, where the case's label may be the calendar's
    is_inherited: bool = False  # taken from elsewhere on the page

    @property
    def is_target(self) -> bool:
        return self.is_sure and self.offset == 0 and self.quarters == 1

    @property
    def may_be_target(self) -> bool:
        return self.quarters == 1 and (self.offset if self.is_sure else self.offset % 4) == 0

    @property
    def is_earlier(self) -> bool:
        return self.is_sure and self.offset < 0

    def moved(self, quarters: int) -> "Place":
        return self._replace(offset=self.offset + quarters)


EARLIER = Place(-1, True)
NO_QUARTER = Place(-1, True, quarters=0)


class Quarters:
    """One case's calendar."""

    def __init__(self, case: Case, report_date: date | None = None) -> None:
        self.report_date = report_date
        self.end = case.period_end_date
        self.cutoff_day = case.cutoff.astimezone(NEW_YORK).date()
        self._counts_weeks = (self.end + timedelta(days=1)).day != 1 and self.end.day != 30
        self.in_last_month = self.end - timedelta(days=10)  # weeks may run into the next month
        middle = self.end - timedelta(days=45)
        self.calendar_label = (middle.year, (middle.month + 2) // 3)
        self.label = self._read_label(fold(case.fiscal_period).lower()) or self.calendar_label
        says_fiscal = re.search("fy|fiscal", case.fiscal_period.lower())
        # Benchmarks often label by the calendar, whatever the company calls the quarter.
        self.label_may_be_calendar = self.label == self.calendar_label and not says_fiscal
        # Or by the day of its end, so that a quarter to February 3 is the first of its year.
        self.label_is_of_end = self.label == (self.end.year, (self.end.month + 2) // 3)
        # A fiscal name runs up to three quarters ahead; four if the year ends in January.
        self._furthest_ahead = 3 if self.in_last_month.month % 3 == 0 else 4

    def _read_label(self, label: str) -> tuple[int, int] | None:
        words = vocabulary("en")
        for period in find_periods(label, find_dates(label, words), words):
            if period.quarter and period.quarters == 1:
                return period.year or self.end.year, period.quarter
        return None

    def place(self, period: Period) -> Place:
        if period.quarters == 0:
            return NO_QUARTER
        if period.ends:
            place = self.place_of_end(period.ends)._replace(quarters=period.quarters)
            if place.is_sure or not (period.year and period.quarter):
                return place
            by_label = self.place_of_label(period)
            gap = by_label.offset - place.offset
            years = gap // 4 if self.label_may_be_calendar else round(gap / 4)
            return place.moved(4 * years)._replace(is_sure=True)
        return self.place_of_label(period)

    def is_calendar_name(self, period: Period | None, place: Place) -> bool:
        """Whether a bare label, such as "Q2 2026", is what the calendar calls the quarter."""
        if self.label_is_of_end and place.by_label and place.quarters == 1:
            return place.offset == self.offset_of(*self.calendar_label)
        if period is None or period.naming or period.ends or period.quarters != 1:
            return False
        return (period.year, period.quarter) == self.calendar_label

    def offset_of(self, year: int, quarter: int) -> int:
        """How many quarters a name lies after the case's."""
        return 4 * (year - self.label[0]) + quarter - self.label[1]

    def may_be_renamed(self, place: Place) -> bool:
        """Whether it goes by a name, which the company may use otherwise than the case does."""
        return place.by_label and self.label_may_be_calendar

    def may_be_fiscal_past(self, place: Place) -> bool:
        """Where quarters end off the calendar's, a later name is often that of an earlier one."""
        return self._furthest_ahead == 4 and 0 < place.offset < 4

    def place_of_label(self, period: Period) -> Place:
        year, quarter = self.calendar_label if period.naming == "calendar" else self.label
        offset = (period.quarter or 4) - quarter
        offset = offset + 4 * (period.year - year) if period.year else -(-offset % 4)
        is_doubtful = (
            self.label_may_be_calendar
            and period.naming == "fiscal"
            and (period.year is None or 0 <= offset < self._furthest_ahead)
        )
        return Place(offset, period.year is not None, period.quarters, True, is_doubtful)

    def place_of_end(self, written: WrittenDate) -> Place:
        """The place of the quarter that ends on a date."""
        days = (written.nearest(self.end) - self.end).days
        offset = round(days / QUARTER_DAYS)
        if offset == 0 and abs(days) > _SAME_QUARTER_DAYS:
            offset = 1 if days > 0 else -1
        if self._counts_weeks and written.day and not written.year and days in (1, 2):
            return Place(-4, True)  # such a quarter ends a day or two earlier each year
        return Place(offset, True) if written.year else Place(-(-offset % 4), False)

    def is_an_end(self, written: WrittenDate) -> bool:
        """Whether one of the company's quarters ends on a date, give or take its weeks."""
        days = (written.nearest(self.end) - self.end).days
        return abs(days - round(days / QUARTER_DAYS) * QUARTER_DAYS) <= 6

    def last_ended(self, day: date) -> int:
        """The offset of the latest quarter that could have been reported by a day."""
        return int((day - _SOONEST_REPORT - self.end).days // QUARTER_DAYS)

    def place_of_report(self, written: WrittenDate) -> Place:
        """The place of the quarter that a company would report on a date."""
        day, reported = written.first_after(self.end), self.report_date
        offset = self.last_ended(day)
        if reported and offset == 0 and (reported - day).days > _SAME_REPORT_DAYS:
            return EARLIER  # too soon for this quarter's report
        if written.year or (written.day and day == reported and written.weekday is None):
            return Place(offset, True)
        if written.weekday is not None:
            return Place(offset, True) if written.weekday == day.weekday() else EARLIER
        return Place(-(-offset % 4), False)
