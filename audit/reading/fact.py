"""A claim set against a case."""

import re
from dataclasses import dataclass

from audit.reading.claim import Claim
from audit.reading.matching import Match
from audit.reading.names import Subject
from audit.reading.quarters import Place
from audit.reading.stance import Stance
from audit.reading.updates import is_update
from audit.reading.vocabulary import FORECASTS

HEADLINE_METRICS = ("eps", "revenue", "net_income", "ffo", "nii")
_GROWTH = re.compile(r"\b(?:up|down) \d")
_TIMED = re.compile(r"(?:today )?\d\d?:\d\d ?[ap]m ")  # an item in a list of news
_FIRST_PARAGRAPH = 100


@dataclass(frozen=True, slots=True, eq=False)
class Fact:
    """It is no forecast, and of no earlier period. It is another company's only if it matches."""

    claim: Claim
    subject: Subject
    place: Place | None
    match: Match | None

    @property
    def is_own(self) -> bool:
        return self.subject is Subject.OWN

    @property
    def is_reported(self) -> bool:
        claim = self.claim
        if claim.stance is not Stance.UNSTATED or claim.span:
            return claim.stance is Stance.REPORTED
        if claim.sentence.has(FORECASTS):
            return claim.is_set_against_estimate
        if self.is_update:
            return True
        # "Q2 EPS up 9%", or "Revenue: $5m (up 9%)" under a heading that speaks of results
        if not _GROWTH.search(claim.sentence.lower):
            return False
        return bool(claim.sentence.periods) or any(
            " results " in f" {line.words} " and line.periods for line in claim.sentence.earlier(3)
        )

    @property
    def is_result(self) -> bool:
        claim = self.claim
        if claim.amount is None or claim.kind == "outcome":
            return True
        if claim.span:
            return claim.kind == "figure" and claim.metric in HEADLINE_METRICS
        is_measured = claim.amount.is_figure or claim.kind == "difference"
        return is_measured and claim.metric in (*HEADLINE_METRICS, "measure")

    @property
    def gives_answer(self) -> bool:
        """Whether the company is said to report one of the answer's figures, for some quarter."""
        if self.match is None or not (self.claim.metric and self.is_own):
            return False
        return (self.place is None or self.may_be_target) and self.is_reported

    @property
    def is_of_target(self) -> bool:
        return self.place is not None and self.place.is_target and not self.place.is_doubtful

    @property
    def names_its_year(self) -> bool:
        return self.place is not None and self.place.is_sure and not self.place.is_inherited

    @property
    def may_be_target(self) -> bool:
        """Whether it names a quarter that may be the case's."""
        place = self.place
        return (
            place is not None and place.quarters == 1 and (place.may_be_target or place.is_doubtful)
        )

    @property
    def ends_in_other_month(self) -> bool:
        """An end date rules the target out even without a year. A mere name does not."""
        place = self.place
        if place is None or place.is_sure or place.by_label or place.is_inherited:
            return False
        return place.offset % 4 != 0 and not self.claim.is_base

    @property
    def is_update(self) -> bool:
        return is_update(self.claim.sentence)

    @property
    def is_addition(self) -> bool:
        """Whether it stands where text is added to an old article: a sidebar, a link, an update."""
        sentence = self.claim.sentence
        if sentence.part.where == "surroundings" or self.claim.span:
            return True
        is_below = sentence.start > _FIRST_PARAGRAPH or _TIMED.match(sentence.lower) is not None
        is_link = sentence.part.where == "text" and is_below
        return (is_link and sentence.is_heading) or self.is_update
