"""One page read for one case: what the detectors are given."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from audit.answers import Answer
from audit.reading.awaiting import awaiting_sentence
from audit.reading.candidates import Candidates
from audit.reading.claim import Claim
from audit.reading.dating import Dating
from audit.reading.disclaimers import disclaims_results
from audit.reading.fact import HEADLINE_METRICS, Fact
from audit.reading.matching import Figures
from audit.reading.names import Subject
from audit.reading.page import Page
from audit.reading.placing import Placing
from audit.reading.preliminary import announces_early, is_preliminary
from audit.reading.proof import Proof, are_beyond_chance
from audit.reading.quarters import Place, Quarters
from audit.reading.sentence import Sentence
from audit.reading.stance import Stance
from audit.reading.subjects import Subjects
from audit.reading.text import Part
from audit.reading.vocabulary import TOPICS, cues
from snapshot.captures import Capture
from snapshot.cases import Case
from snapshot.companies import Mention


class Question:
    """What is worked out once for a case."""

    def __init__(self, case: Case, answer: Answer | None) -> None:
        self.case, self.answer = case, answer
        self.quarters = Quarters(case, answer.report_date if answer else None)
        self.figures = Figures(answer)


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
        reads_on: bool = False,
    ) -> None:
        self.capture: Capture = page.capture
        self.case: Case = question.case
        self.answer: Answer | None = question.answer
        self.names_company = mentions is not None
        self._reads_on = reads_on
        self.page, self.quarters, self.figures = page, question.quarters, question.figures
        self.subjects = Subjects(page, self.case, mentions or {}, is_given)
        self.placing = Placing(page, self.quarters, self.subjects)
        self.dating = Dating(page, self.quarters)
        self.candidates = Candidates(page, self.quarters, self.figures, self.subjects)
        self._proof = Proof(self.answer, self.dating)

    @cached_property
    def facts(self) -> list[Fact]:
        """The likeliest passages are read first. Where they settle the matter, no more are."""
        if not self.names_company or self.dating.predates_period_end:
            return []
        facts: list[Fact] = []
        proof = self._proof
        for fact in self._set_against_case(self.candidates.likeliest()):
            facts.append(fact)
            if fact.gives_answer and not (self._reads_on or self.is_in_doubt(fact)):
                proof.add(fact)
            if proof.is_ample and fact.claim.sentence.part is not self.page.title:
                return facts
        if proof.is_enough:
            return facts + list(self._set_against_case(self.candidates.matching_rows()))
        is_old = self.is_about_earlier_quarter or self.dating.is_old_story
        facts += self._set_against_case(self.candidates.others(only_additions=is_old))
        if any(fact.is_own and fact.is_reported for fact in facts):
            facts += self._set_against_case(self.candidates.first_figures())
        return facts

    def _set_against_case(self, claims: Iterable[Claim]) -> Iterator[Fact]:
        """Every test that drops a forecast is blind to the answer."""
        for claim in claims:
            if claim.stance in (Stance.FORECAST, Stance.NEGATED):
                continue
            match = self.figures.match(claim)
            if not (match or claim.may_be_result) or self.is_preliminary(claim):
                continue
            place = self.placing.place(claim)
            if (
                match
                and place
                and place.is_earlier
                and not claim.shift
                and self.quarters.is_calendar_name(claim.period, place)
            ):
                place = Place(0, is_sure=False, by_label=True)
            if (place and place.is_earlier) or self._is_forecast_after_all(claim, place):
                continue
            subject = self.subjects.of(claim)
            fact = Fact(claim, subject, place, match)
            if (subject is not Subject.OTHER or match) and not self._is_belied(fact):
                yield fact

    @cached_property
    def awaiting(self) -> Sentence | None:
        return awaiting_sentence(self.page, self.quarters, self.subjects)

    @cached_property
    def is_disclaimed(self) -> bool:
        return not self.dating.is_after_report and disclaims_results(
            self.page, self.quarters, self.subjects
        )

    def _is_belied(self, fact: Fact) -> bool:
        """On a page that awaits the report, only plain words or an addition can tell of it."""
        claim, sentence = fact.claim, fact.claim.sentence
        if (
            sentence.part is not self.page.text
            or claim.shift
            or not self.awaiting
            or fact.is_update
        ):
            return False
        if claim.span or fact.is_addition:
            return claim.span is not None and not fact.is_reported and "actual" not in claim.label
        follows = sentence.start > self.awaiting.start
        if follows and (
            claim.is_set_against_estimate or ("beat" in sentence.cues and claim.kind == "outcome")
        ):
            return False
        is_of_results = sentence.has(TOPICS | cues("reported", "outcome")) or claim.amount is None
        if not (sentence.has_past_verb and is_of_results):
            return True
        is_figure = claim.metric in HEADLINE_METRICS and claim.kind == "figure"
        is_plain = (fact.names_its_year or is_figure) and self.subjects.acts_in(sentence)
        return sentence.start <= self.awaiting.start and not is_plain

    def is_in_doubt(self, fact: Fact) -> bool:
        """Whether words around a fact speak against its being this quarter's result."""
        sentence, is_dated = fact.claim.sentence, fact.names_its_year
        if self.is_disclaimed and not (fact.is_update or sentence.part is self.page.surroundings):
            return True
        if sentence.part is self.page.title and fact.claim.kind == "release" and self.awaiting:
            return not (sentence.amounts or self.dating.is_after_report)
        if fact.is_addition or sentence.part is not self.page.text or self.dating.is_after_report:
            return False
        if is_dated and sentence.has(cues("reported", "beat")) and self.subjects.acts_in(sentence):
            return False
        is_awaited = (
            self.awaiting is not None
            and not fact.claim.shift
            and sentence.start <= self.awaiting.start
        )
        return is_awaited or (not is_dated and self.dating.recalls_old_year(sentence))

    @property
    def is_settled(self) -> bool:
        is_proved = any(fact.gives_answer and fact.is_of_target for fact in self.facts)
        return not self._reads_on and (is_proved or self._proof.is_enough)

    def _is_forecast_after_all(self, claim: Claim, place: Place | None) -> bool:
        """Whether a number with no verb is shown to be a forecast by what stands around it."""
        if claim.span:  # a release's table for a quarter that had not ended by its dateline
            is_actual = (
                claim.kind == "outcome" or "actual" in claim.label or "reported" in claim.label
            )
            in_article = claim.sentence.part is self.page.text and not self.page.is_short
            return (
                place is not None
                and in_article
                and not is_actual
                and self.dating.is_surely_before(place)
            )
        if claim.stance is not Stance.UNSTATED or claim.is_set_against_estimate:
            return False
        return self.placing.stands_among_forecasts(claim) or (
            claim.sentence.part is not self.page.text and claim.value in self._forecast_values
        )

    @cached_property
    def _forecast_values(self) -> set[float]:
        """A title or a description often repeats the article's forecast without saying so."""
        page = self.page
        return {
            claim.value
            for sentence in page.text.opening(2000)
            for claim in page.read(sentence).figures
            if claim.stance is Stance.FORECAST
        }

    @cached_property
    def announces_early(self) -> bool:
        return announces_early(self.page) and self.subjects.owns_page

    def is_preliminary(self, claim: Claim) -> bool:
        return is_preliminary(claim, self.announces_early)

    @property
    def is_about_earlier_quarter(self) -> bool:
        theme = self.placing.theme
        return theme is not None and theme.is_earlier

    @cached_property
    def has_two_figures(self) -> bool:
        return are_beyond_chance(self.facts, self.answer)

    @cached_property
    def headline_figures(self) -> list[Fact]:
        """The company's figures that might be the target's, of metrics that the answer holds."""
        return [
            fact
            for fact in self.facts
            if fact.is_own and fact.is_result and fact.claim.kind == "figure"
            if not fact.claim.is_base and (fact.place is None or fact.may_be_target)
            if self.figures.covers(fact.claim) and (fact.place or not fact.claim.span)
        ]

    @cached_property
    def contradicts_answer(self) -> bool:
        """Whether the page gives such figures, and none is the answer's."""
        return bool(self.headline_figures) and not any(
            fact.match or self.figures.rounds_to(fact.claim) for fact in self.headline_figures
        )
