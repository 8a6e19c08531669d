"""One page read for one case: what the detectors are given."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from audit.answers import Answer
from audit.reading.candidates import Candidates
from audit.reading.claim import Claim
from audit.reading.era import Era, era_of
from audit.reading.matching import Figures, Match
from audit.reading.page import Page
from audit.reading.placing import Placing
from audit.reading.quarters import Place, Quarters
from audit.reading.stance import Stance
from audit.reading.subjects import Subject, Subjects
from audit.reading.text import Part
from audit.reading.vocabulary import cues
from snapshot.captures import Capture
from snapshot.cases import Case
from snapshot.companies import Mention

_GROWTH = re.compile(r"\b(?:up|down) \d")
_RESULTS = ("eps", "revenue", "net_income", "ffo", "nii", "measure")


@dataclass(frozen=True, slots=True, eq=False)
class Fact:
    """A claim that is no forecast, set against the case."""

    claim: Claim
    subject: Subject  # another company's only where the number is the answer's
    place: Place | None
    match: Match | None

    @property
    def is_of_other_quarter(self) -> bool:
        """Whether a year or an end date rules the target out. A mere name may be the company's own."""
        place = self.place
        if place is None or place.is_doubtful:
            return False
        is_dated = not place.by_label and not place.is_inherited and not self.claim.is_base
        return place.is_earlier or (is_dated and place.offset % 4 != 0 and not place.is_sure)

    @property
    def is_own(self) -> bool:
        return self.subject is Subject.OWN

    @property
    def is_reported(self) -> bool:
        claim = self.claim
        if (
            claim.stance is Stance.UNSTATED and not claim.span
        ):  # "Results" over "Revenue: $5m (up 9%)"
            is_listed = _GROWTH.search(claim.sentence.lower)
            return bool(is_listed) and any(
                " results " in f" {line.words} " and line.periods
                for line in claim.sentence.earlier(3)
            )
        return claim.stance is Stance.REPORTED

    @property
    def is_result(self) -> bool:
        claim = self.claim
        if claim.amount is None or claim.kind == "outcome":
            return True
        return claim.metric in _RESULTS and (
            claim.amount.is_figure or claim.kind == "difference" or claim.span is not None
        )


class Question:
    """What is worked out once for a case."""

    def __init__(self, case: Case, answer: Answer | None) -> None:
        self.case, self.answer = case, answer
        self.quarters = Quarters(case)
        self.figures = Figures(answer)
        self.report_date = answer.report_date if answer else None


class Dossier:
    """``capture``, ``case``, ``answer`` and ``names_company`` are there for other packages'
    detectors too. The rest may change between releases.
    """

    def __init__(
        self,
        page: Page,
        question: Question,
        mentions: dict[Part, list[Mention]] | None = None,
        is_given: bool = False,
    ) -> None:
        self.capture: Capture = page.capture
        self.case: Case = question.case
        self.answer: Answer | None = question.answer
        self.names_company = mentions is not None
        self.page, self.question, self.quarters = page, question, question.quarters
        self._mentions, self._is_given = mentions or {}, is_given

    @cached_property
    def subjects(self) -> Subjects:
        return Subjects(self.page, self.case, self._mentions, self._is_given)

    @cached_property
    def placing(self) -> Placing:
        return Placing(self.page, self.quarters, self.subjects, self.question.report_date)

    @cached_property
    def claims(self) -> list[Claim]:
        if not self.names_company:
            return []
        candidates = Candidates(self.page, self.quarters, self.question.figures)
        owns_page = self.subjects.owns_page
        return [
            claim
            for part in self.page.parts
            for claim in candidates.claims(part, self._mentions.get(part, []), owns_page)
        ]

    @cached_property
    def facts(self) -> list[Fact]:
        """Forecasts are dropped before any number is compared with the answer."""
        seen = self.witnessed_day
        if seen and seen <= self.case.period_end_date:
            return []  # an archive held this text before the quarter was over
        facts = []
        for claim in self.claims:
            if claim.stance in (Stance.FORECAST, Stance.NEGATED) or self._echoes_forecast(claim):
                continue
            match = self.question.figures.match(claim)
            if claim.metric == "other" and not match:
                continue
            subject = self.subjects.of(claim)
            if subject is not Subject.OTHER or match:
                facts.append(Fact(claim, subject, self.placing.place(claim), match))
        return [fact for fact in facts if not self._is_guidance_table(fact)]

    def _is_guidance_table(self, fact: Fact) -> bool:
        """Whether a release sets out a quarter that had not ended by its dateline."""
        claim, day = fact.claim, self.page.written_on
        if (
            not (claim.span and fact.place and day)
            or self.page.is_dated_by_metadata
            or claim.kind == "outcome"
        ):
            return False
        is_actual = (
            "actual" in claim.label
            or "reported" in claim.label
            or claim.sentence.part is not self.page.text
        )
        return self.quarters.last_ended(day) < fact.place.offset and not is_actual

    @cached_property
    def final_facts(self) -> list[Fact]:
        """The facts, less the company's preliminary figures."""
        return [fact for fact in self.facts if not self.is_preliminary(fact)]

    def is_preliminary(self, fact: Fact) -> bool:
        sentence = fact.claim.sentence
        if sentence.has(cues("final")):
            return False
        if fact.claim.stance is Stance.PRELIMINARY or "preliminary" in sentence.cues:
            return True
        in_article = sentence.part.where != "surroundings" and not sentence.has(
            cues("update", "out")
        )
        return in_article and self.announces_early

    @cached_property
    def announces_early(self) -> bool:
        """Whether the page as a whole gives preliminary figures."""
        page = self.page
        if not self.subjects.owns_page:
            return False
        places = [at for at, _ in page.landmarks(page.text, "preliminary") if at < 700]
        sentences = [*page.title.opening(300), *page.text.sentences_at(places)]
        return any(
            "preliminary" in s.cues
            and "final" not in s.cues
            and s.has(
                cues("results", "eps", "revenue", "profit", "ffo", "nii", "estimate", "expect")
            )
            or ("preliminary" in s.cues and s.part is page.title)
            for s in sentences
        )

    def _echoes_forecast(self, claim: Claim) -> bool:
        if claim.stance is not Stance.UNSTATED or claim.span:
            return False
        return self.placing.stands_among_forecasts(claim) or (
            claim.sentence.part is not self.page.text and claim.value in self._forecast_values
        )

    @cached_property
    def _forecast_values(self) -> set[float]:
        return {
            claim.value for claim in self.claims if claim.amount and claim.stance is Stance.FORECAST
        }

    @cached_property
    def witnessed_day(self) -> date | None:
        """The day by which an archive or the SEC held this very text."""
        known_by = self.capture.known_by
        return known_by.date() if known_by and self.capture.basis.is_witnessed else None

    @property
    def predates_report(self) -> bool:
        """Whether an archive held this text before the day of the report."""
        seen, reported = self.witnessed_day, self.question.report_date
        return seen is not None and reported is not None and seen < reported

    @property
    def is_dated_after_report(self) -> bool:
        day, reported = self.page.written_on, self.question.report_date
        if day is None or self.predates_report:
            return False
        return day > self.quarters.cutoff_day or (reported is not None and day >= reported)

    def is_dated_before(self, place: Place) -> bool:
        """Whether the page dates itself before the results of a place can have been out."""
        day = self.page.written_on
        if day is None or self.is_dated_after_report:
            return False
        return self.question.report_date is not None or self.quarters.last_ended(day) < place.offset

    @property
    def is_about_earlier_quarter(self) -> bool:
        theme = self.placing.theme
        return theme is not None and theme.is_earlier

    @cached_property
    def has_two_figures(self) -> bool:
        """Whether the page gives a total and another of the answer's figures: more than chance."""
        given = self.answer.figures if self.answer else {}
        matches = [
            fact.match
            for fact in self.final_facts
            if fact.match
            and fact.match.digits > 1
            and (fact.claim.metric or fact.place)
            and not fact.is_of_other_quarter
        ]
        has_total = any(not match.is_eps and match.digits > 2 for match in matches)
        return len({given[match.figure] for match in matches}) > (1 if has_total else 2)

    @cached_property
    def contradicts_answer(self) -> bool:
        """Whether the figures that might be the target's are all other than the answer."""
        return bool(self._headline_figures) and not any(
            fact.match for fact in self._headline_figures
        )

    @property
    def has_other_figures(self) -> bool:
        return any(
            fact.match is None and fact.claim.metric != "eps" for fact in self._headline_figures
        )

    @cached_property
    def _headline_figures(self) -> list[Fact]:
        return [
            fact
            for fact in self.final_facts
            if fact.is_own
            and not fact.claim.is_base
            and fact.claim.kind == "figure"
            and fact.is_result
            and (fact.place is None or fact.place.may_be_target or fact.place.is_doubtful)
            and self.question.figures.covers(fact.claim)
        ]

    @cached_property
    def era(self) -> Era:
        return Era.EARLIER if self.predates_report else era_of(self.page, self.quarters)
