"""The sentences of a long page that may tell of the results in passing, each with its setting.

The answers reach these only through numbers that are read as reported.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import combinations

from audit.findings import Finding
from audit.gist.leads import LATER_LEADS, OF_RESULTS, leads_in, looks_ahead
from audit.gist.model import Evidence
from audit.gist.outline import Outline, Outliner
from audit.gist.traits import Traits, page_setting
from audit.reading.dates import WrittenDate
from audit.reading.dating import Era
from audit.reading.dossier import Dossier
from audit.reading.events import later_date_offsets
from audit.reading.periods import Period
from audit.reading.sentence import Sentence
from audit.reading.stance import Stance
from audit.reading.subjects import tells_of_holder
from audit.reading.text import Part
from audit.reading.updates import is_update, opens_update, update_offsets

_LEAD = 2  # sentences that open a story, which the rules read in full
_NEAR_NAME = 5  # sentences after the company's name, on a page about others
_SETTING = 2  # sentences on either side
_NEAR_YEAR = 300  # characters
_EXACT_DIGITS = 3
_CURRENT = frozenset(
    ("<target_quarter>", "<target_span>", "<later_quarter>", "<day_due>", "<day_after>")
)
_MAY_BE_CURRENT = frozenset(("<fiscal_quarter>", "<some_same_quarter>", "<some_next_quarter>"))


class Passing:
    def __init__(self, dossier: Dossier, findings: Iterable[Finding] = ()) -> None:
        self._dossier, self._findings = dossier, list(findings)
        self._traits = Traits(dossier)
        self._named: dict[Part, list[int]] = {}

    def in_long_page(self) -> Iterator[Sentence]:
        dossier, page = self._dossier, self._dossier.page
        for part in (one for one in (page.text, page.surroundings) if one.text):
            days = later_date_offsets(page, part, dossier.quarters.cutoff_day, without_year=True)
            times = (*update_offsets(page, part), *dossier.candidates.period_offsets(part), *days)
            timed = set(map(part.index_at, times))
            if dossier.dating.era is Era.CURRENT:
                timed.update(self._naming(part))
            numbered = set(map(part.index_at, dossier.candidates.figure_offsets(part)))
            for index in sorted(timed | numbered):
                if self._is_within_reach(part, index):
                    sentence = part.sentence(index)
                    is_wanted = index in timed or any(self._figures_in(sentence))
                    if is_wanted and self.may_tell(sentence) and not self._only_plans(sentence):
                        yield sentence

    def _only_plans(self, sentence: Sentence) -> bool:
        """Whether nothing but a forecast ties it to now: "it said that it expects a good Q2"."""
        stances = self._dossier.page.read(sentence).stances
        named: list[Period | WrittenDate] = [*sentence.periods, *sentence.other_dates]
        if not named or any(stances.at(one.start) is not Stance.FORECAST for one in named):
            return False
        return not (is_update(sentence) or any(self._figures_in(sentence)))

    def quoted(self, findings: Iterable[Finding]) -> list[Sentence]:
        parts = {part.where: part for part in self._dossier.page.parts}
        return list(dict.fromkeys(parts[one.where].sentence_at(one.offset) for one in findings))

    def _is_within_reach(self, part: Part, index: int) -> bool:
        dossier = self._dossier
        if not dossier.subjects.owns_page:
            return self._since_name(part, index) <= _NEAR_NAME
        if part is dossier.page.text and index < _LEAD:
            return False
        is_old_story = dossier.dating.is_old_story and part is dossier.page.text
        if is_old_story and dossier.subjects.heads_page and not part.sentence(index).is_heading:
            return opens_update(part.sentence(index - 1)) or opens_update(part.sentence(index))
        # An earlier quarter's report says much of later ones, so there the name must stand by.
        return not (dossier.is_about_earlier_quarter and self._since_name(part, index))

    def _since_name(self, part: Part, index: int) -> int:
        """How many sentences back the company was last named."""
        naming = self._naming(part)
        count = bisect_right(naming, index)
        return index - naming[count - 1] if count else _NEAR_NAME + 1

    def _naming(self, part: Part) -> list[int]:
        """The numbers of the sentences that name the company."""
        if part not in self._named:
            own = self._dossier.subjects.mentions.get(part, [])
            self._named[part] = [part.index_at(mention.start) for mention in own]
        return self._named[part]

    def may_tell(self, sentence: Sentence) -> bool:
        """Whether it is no forecast, and a period, a day, a figure or an update ties it to now."""
        is_tied = self.is_dated(sentence) or (
            self._may_be_current(sentence) and not self._is_of_story(sentence)
        )
        return is_tied and not looks_ahead(self._dossier, sentence)

    def _may_be_current(self, sentence: Sentence) -> bool:
        """On a page dated after the quarter, "its results" need no period."""
        is_of_results = sentence.has(OF_RESULTS) and self._dossier.dating.era is Era.CURRENT
        return self._traits.names_time(sentence, _MAY_BE_CURRENT) or (
            is_of_results and not sentence.periods and self._dossier.subjects.acts_in(sentence)
        )

    def is_dated(self, sentence: Sentence) -> bool:
        """Whether last year's page could not say the same."""
        return (
            self._traits.names_time(sentence, _CURRENT)
            or is_update(sentence)
            or any(self._figures_in(sentence))
        )

    def _is_of_story(self, sentence: Sentence) -> bool:
        """In the company's own earnings story, the rules have judged which year a sum is for."""
        dossier = self._dossier
        is_report = dossier.dating.seems_earlier or dossier.placing.theme is not None
        in_story = sentence.part is dossier.page.text and not sentence.is_heading
        has_sums = any(amount.is_figure for amount in sentence.amounts)
        return in_story and has_sums and is_report and dossier.subjects.heads_page

    def _figures_in(self, sentence: Sentence) -> Iterator[str]:
        dossier = self._dossier
        if not dossier.figures.may_be_in(sentence) or dossier.page.is_row(sentence):
            return
        for claim in dossier.page.read(sentence).figures:
            is_told = claim.stance is Stance.REPORTED and not dossier.is_preliminary(claim)
            if is_told and claim.amount and (match := dossier.figures.match_size(claim.amount)):
                is_exact = match.digits >= _EXACT_DIGITS
                yield "its eps" if match.is_eps else "its total" if is_exact else "about its total"

    def evidence(self, sentence: Sentence) -> Evidence:
        dossier, subjects = self._dossier, self._dossier.subjects
        subject = subjects.at(sentence, len(sentence.lower))
        leads, figures = set(leads_in(dossier, sentence)), set(self._figures_in(sentence))
        holds = {
            "past": sentence.has_past_verb,
            "a holder": tells_of_holder(sentence),
            "a row": dossier.page.is_row(sentence),
            "other figures": dossier.contradicts_answer,
            "a figure": figures,
            "later": leads & LATER_LEADS,
            f"of {subject.value}": True,
            f"named {min(3, self._since_name(sentence.part, sentence.index))} back": True,
        }
        setting = {
            *page_setting(dossier),
            *figures,
            *(f"lead: {lead}" for lead in leads),
            *(name for name, is_so in holds.items() if is_so),
        }
        traits = self._traits.of(sentence)
        times = self._traits.times_in(sentence)
        around = setting | set(self._years_around(sentence))
        traits |= {f"{one} & {time}" for one in around for time in times}
        traits |= {f"{one} & {other}" for one, other in combinations(sorted(around), 2)}
        return Evidence(traits, {f"setting: {one}" for one in setting})

    def excerpt(self, sentence: Sentence) -> Outline:
        """The page cut down to a short one: its title, its lead, and the sentence's setting."""
        page = self._dossier.page
        kept = (*page.title.opening(0), *page.text.opening(0), *sentence.around(_SETTING))
        return Outliner(self._dossier, self._findings).outline(dict.fromkeys(kept))

    def _years_around(self, sentence: Sentence) -> Iterator[str]:
        years = self._dossier.page.years(sentence.part)
        first, last = (
            bisect_right(years, at, key=lambda year: year[1])
            for at in (sentence.start - _NEAR_YEAR, sentence.end + _NEAR_YEAR)
        )
        return (f"near {self._traits.stand_ins.year(year)}" for year, _ in years[first:last])
