"""When the figures found on a page prove a leak, so that the rest need not be read."""

from collections.abc import Iterable

from audit.answers import Answer
from audit.reading.dating import Dating
from audit.reading.fact import Fact

_AMPLE = 3  # reported figures of the quarter; its EPS alone is ample too


class Proof:
    """Only what no later passage could take back counts."""

    def __init__(self, answer: Answer | None, dating: Dating) -> None:
        self._answer, self._dating = answer, dating
        self._facts: list[Fact] = []
        self.is_enough = False  # for the verdict
        self.is_ample = False  # for the quotes too

    def add(self, fact: Fact) -> None:
        if fact.ends_in_other_month:
            return
        self._facts.append(fact)
        proving = [fact for fact in self._facts if fact.is_of_target]
        if are_beyond_chance(self._facts, self._answer) and not self._dating.is_too_early:
            proving = self._facts
        self.is_enough = bool(proving)
        self.is_ample = len(proving) >= _AMPLE or any(f.match and f.match.is_eps for f in proving)


def are_beyond_chance(facts: Iterable[Fact], answer: Answer | None) -> bool:
    """Whether they give a total and another of the answer's figures, or three figures."""
    given = answer.figures if answer else {}
    matches = [
        fact.match
        for fact in facts
        if fact.match and fact.match.digits > 1
        if (fact.claim.metric or fact.place or fact.claim.is_base) and not fact.ends_in_other_month
    ]
    has_total = any(not match.is_eps and match.digits > 2 for match in matches)
    return len({given[match.figure] for match in matches}) > (1 if has_total else 2)
