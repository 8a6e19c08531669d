"""A sentence read in full, the same for every case."""

from functools import cached_property

from audit.reading.claim import Claim
from audit.reading.figures import figure_claims
from audit.reading.sentence import Sentence
from audit.reading.stance import Stances
from audit.reading.statements import statement_claims
from audit.reading.timing import Times


class Prose:
    """Each stage runs when it is first needed."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.stances = Stances(sentence)

    @cached_property
    def times(self) -> Times:
        return Times(self.sentence, self.stances)

    @cached_property
    def figures(self) -> list[Claim]:
        return self._timed(list(figure_claims(self.sentence, self.stances)))

    @cached_property
    def statements(self) -> list[Claim]:
        return self._timed(list(statement_claims(self.sentence, self.stances)))

    def _timed(self, claims: list[Claim]) -> list[Claim]:
        for claim in claims:
            self.times.assign(claim)
        return claims
