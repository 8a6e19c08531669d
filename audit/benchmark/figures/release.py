"""Choosing a quarter's figures among the claims that its earnings release makes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from audit.answers import FIGURES
from audit.benchmark.figures.readings import MAX_EPS, Reading, Stated, agree, precision, quoted
from audit.benchmark.figures.statements import read_tables
from audit.reading.claim import Claim
from audit.reading.release import reported_claims
from snapshot.captures import Capture
from snapshot.cases import Case

_LEAD_CHARS = 200
# The claim reader must miss no leak, so it also gives segments and subtotals. These are the words
# that stand before the company's own figure.
_WHOLE = r"(?:^|[^a-z ] ?|\b(?:total|consolidated|gaap|record|reported|achieved|announced|quarter|"
_WHOLE += r"quarterly|company|and|of|on) )"
_LEADS = {
    "revenue": re.compile(rf"{_WHOLE}(?:net )?(?:revenues?|sales)\b(?:(?!segment|includ)[^$])*$"),
    "net_income": re.compile(r"\bnet (?:income|earnings|profit|loss)\b(?:(?!includ)[^$])*$"),
    "eps": re.compile(r"\b(?:eps|earnings|net (?:income|profit|loss)|loss per)\b"),
}


def read_release(documents: Iterable[Capture], case: Case) -> dict[str, Stated]:
    """Each figure comes from the first document that states it, since later ones are slides."""
    stated: dict[str, Stated] = {}
    for document in documents:
        tabled, prose = read_tables(document, case), defaultdict(list)
        for claim in reported_claims(document, case):
            if figure := _headline_figure(claim):
                prose[figure].append(quoted(claim.value, document, claim.quote))
        for figure in FIGURES:
            rows = tabled.get(figure, [])
            if rows and figure != "eps":
                stated.setdefault(figure, Stated(rows[0], [*rows, *prose[figure]]))
            elif mentions := [*rows, *prose[figure]]:
                stated.setdefault(figure, _choose(figure, mentions))
    return stated


def _headline_figure(claim: Claim) -> str | None:
    if claim.span or claim.metric not in _LEADS:
        return None
    lead = claim.sentence.lower[max(0, claim.at - _LEAD_CHARS) : claim.at].rstrip("$( ")
    if not _LEADS[claim.metric].search(lead):
        return None
    if claim.metric == "eps":
        return None if abs(claim.value) >= MAX_EPS else "eps" if claim.adjusted else "eps_gaap"
    return None if claim.adjusted else claim.metric


def _choose(figure: str, mentions: Sequence[Reading]) -> Stated:
    """A release leads with its headline figure and repeats it. Where those differ, it is open."""
    groups: list[list[Reading]] = []
    for mention in mentions:
        same = (g for g in groups if all(agree(figure, one.value, mention.value) for one in g))
        if (group := next(same, None)) is None:
            groups.append(group := [])
        group.append(mention)
    exact = [min(group, key=lambda one: precision(one.value)) for group in groups]
    leads = all(len(groups[0]) > len(other) for other in groups[1:])
    return Stated(exact[0] if leads else None, exact)
