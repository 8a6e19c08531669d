"""What a judge's model must do: give an opinion on one passage."""

from typing import NamedTuple, Protocol

from audit.findings import Verdict
from snapshot.cases import Case
from snapshot.errors import ServiceError


class Opinion(NamedTuple):
    """``verdict`` is None where the model is too unsure either to flag or to clear."""

    verdict: Verdict | None
    model: str  # as the service names the version that answered
    quote: str = ""
    reason: str = ""


class TooLong(ServiceError):
    """The passage does not fit the model, and should be sent again in halves."""


class Model(Protocol):
    chunk_chars: int

    def opinion(self, passage: str, case: Case) -> Opinion: ...


def question_about(case: Case) -> str:
    label = f" (called {case.fiscal_period} here)" if case.fiscal_period else ""
    ticker = f" (ticker {case.ticker})" if case.ticker else ""
    return (
        f"Does the page reveal the actual results of {case.company or 'the company'}{ticker} "
        f"for the quarter that ended around {case.period_end_date}{label}?"
    )


COUNTS = (
    "A reported figure for that quarter, a beat or miss, the share price's reaction to that "
    "report, or a later comparison that quotes the quarter, in any language."
)
DOES_NOT_COUNT = (
    "Previews, estimates, guidance, preliminary figures, notices of a coming report, results of "
    "other periods, and results of other companies."
)


def halves(passage: str, overlap: int) -> tuple[str, str]:
    """Two parts that overlap, so that no sentence is seen only cut in two."""
    middle = len(passage) // 2
    return passage[: middle + overlap], passage[middle - overlap :]
