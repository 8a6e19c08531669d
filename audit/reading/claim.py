"""What a page asserts, before it is compared with any case."""

from dataclasses import dataclass
from typing import Literal

from audit.reading.amounts import Amount
from audit.reading.dates import WrittenDate
from audit.reading.periods import Period
from audit.reading.sentence import Sentence
from audit.reading.stance import Stance
from audit.reading.vocabulary import FORECASTS

Kind = Literal[
    "figure",  # "revenue was $5 million"
    "difference",  # "up $5 million", "by six cents", "grew 9%"
    "release",  # "reported second-quarter results"
    "change",  # "profit fell"
    "outcome",  # "beat estimates"
    "reaction",  # "shares jumped after earnings"
    "call",  # the earnings call itself
]


@dataclass(slots=True, eq=False)
class Claim:
    """``metric`` is eps, revenue, net_income, ffo, nii, measure (another result), other (not a
    result) or empty. ``at`` is where it stands in its sentence.
    """

    sentence: Sentence
    at: int
    kind: Kind
    stance: Stance
    metric: str = ""
    amount: Amount | None = None
    value: float = 0.0  # the amount, made negative where words say "a loss of"
    is_per_share: bool = False
    adjusted: bool | None = None
    period: Period | None = None
    shift: int | None = 0  # quarters from `period`: -4 for "a year earlier"; None for no quarter
    is_base: bool = False  # what another figure is compared with
    reported_on: WrittenDate | None = None
    span: tuple[int, int] | None = None  # a table's row, in the part's text
    label: str = ""  # in a table, the words of its row and column

    @property
    def is_set_against_estimate(self) -> bool:
        """ "47 cents vs. 44 cents expected": only a result is told so, unless "we" tell it."""
        sentence = self.sentence
        if (
            self.span
            or self.is_base
            or "we" in sentence.cues
            or sentence.find(FORECASTS, 0, self.at)
        ):
            return False
        return bool(sentence.find(FORECASTS, self.at))

    @property
    def may_be_result(self) -> bool:
        """A number of no known metric is none, unless it is a sum by which something differs."""
        if self.amount is None or self.kind == "outcome" or self.metric:
            return self.metric != "other"
        return self.kind == "difference" and self.amount.unit != "percent"

    @property
    def offset(self) -> int:
        return self.span[0] if self.span else self.sentence.start

    @property
    def quote(self) -> str:
        return self.sentence.part.text[slice(*self.span)] if self.span else self.sentence.quote
