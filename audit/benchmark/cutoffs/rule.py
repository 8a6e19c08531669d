"""The rule that places a cutoff: a New York time, some NYSE trading days before the report."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache

import holidays

from snapshot.times import NEW_YORK


@dataclass(frozen=True)
class Rule:
    trading_days: int = 2
    at: time = time(16)

    def cutoff_for(self, report_date: date) -> datetime:
        """Count back from the report's day, which need not be a trading day itself.

        >>> Rule().cutoff_for(date(2026, 7, 6)).isoformat()  # 3 July is the holiday
        '2026-07-01T16:00:00-04:00'
        """
        day = report_date
        for _ in range(self.trading_days):
            day -= timedelta(days=1)
            while not is_trading_day(day):
                day -= timedelta(days=1)
        return datetime.combine(day, self.at, NEW_YORK)

    def __str__(self) -> str:
        days = "day" if self.trading_days == 1 else "days"
        return f"{self.at:%H:%M} New York, {self.trading_days} trading {days} before the report"


def is_trading_day(day: date) -> bool:
    return day.weekday() < 5 and day not in _closures()


@cache
def _closures() -> holidays.HolidayBase:
    """Holidays and special closures. A day that closes early is still a trading day."""
    return holidays.financial_holidays("NYSE")
