"""Choosing a quarter's figures among the claims that its earnings release makes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from audit.benchmark.figures.readings import Reading, Stated, agree, precision
from audit.reading.release import reported_claims
from snapshot.captures import Capture
from snapshot.cases import Case

_QUOTE_CHARS = 160


def read_release(documents: Iterable[Capture], case: Case) -> dict[str, Stated]:
    """Each figure comes from the first document that states it, since later ones are slides."""
    stated: dict[str, Stated] = {}
    for document in documents:
        mentions = defaultdict(list)
        for claim in reported_claims(document, case):
            if figure := _figure(claim.metric, claim.adjusted):
                quote = " ".join(claim.quote.split())[:_QUOTE_CHARS]
                mentions[figure].append(Reading(claim.value, f'{document.url}: "{quote}"'))
        for figure, readings in mentions.items():
            stated.setdefault(figure, _choose(figure, readings))
    return stated


def _figure(metric: str, adjusted: bool | None) -> str | None:
    if metric == "eps":
        return "eps" if adjusted else "eps_gaap"
    return metric if metric in ("revenue", "net_income") and not adjusted else None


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
