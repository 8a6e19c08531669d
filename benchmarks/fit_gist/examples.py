"""Fits the two `gist` models to the written pages, read with their answers and without."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from audit.answers import load_answers
from audit.engine.pages import page_lines
from audit.findings import Finding
from audit.gist.model import BIAS, Evidence, Unit
from audit.gist.page import Gist
from audit.gist.sentences import Passing
from audit.gist.weighing import NAME, RULES, is_long, may_weigh
from audit.reading.dossier import Dossier, Question
from audit.reading.markup import as_read
from audit.reading.page import Page
from audit.reading.sentence import Sentence
from audit.results import Unread
from audit.screen import Screen
from benchmarks.pages import WRITTEN
from snapshot.cases import load_cases
from snapshot.companies import CompanyIndex
from snapshot.files import json_lines

TUNING = WRITTEN / "tuning"
GIST = Path(__file__).parents[1] / "audit/gist"
FEWEST_COMPANIES = 6  # a trait must turn up for so many, so that no company's words are learnt
SHARE_WITH_ANSWERS = 0.7
WORTH_IF_LONG = 3  # long pages are few, and the sentence model is used on nothing else
WORTH_IF_CLEAN = 2  # a real page has many more harmless sentences than a written one
SMALLEST_WEIGHT = 0.005
LOOSENESS: dict[Unit, float] = {"page": 0.5, "sentence": 0.1}


class Example(NamedTuple):
    ticker: str
    evidence: Evidence
    leaks: bool
    weight: float


def of_long_page(
    dossier: Dossier, findings: list[Finding], giveaways: Sequence[str]
) -> dict[Sentence, bool]:
    """The sentences that the model is asked about, each with whether it gives the page away."""
    passing = Passing(dossier)
    asked = (*passing.in_long_page(), *passing.quoted(findings))
    return {sentence: _is_among(sentence, giveaways) for sentence in asked}


def of_short_page(dossier: Dossier, findings: list[Finding], leaks: bool) -> dict[Sentence, bool]:
    """A leak has no marked sentence, so it gives those that the rules quote, or its only one."""
    every = (one for part in dossier.page.parts for one in part.opening(len(part.text)))
    telling = list(filter(Passing(dossier).may_tell, every))
    if leaks and len(telling) > 1:
        telling = [one for one in telling if _is_among(one, [found.quote for found in findings])]
    return dict.fromkeys(telling, leaks)


def _is_among(sentence: Sentence, quotes: Sequence[str]) -> bool:
    return any(quote in sentence.quote or sentence.quote in quote for quote in quotes)


def examples(with_answers: bool) -> dict[Unit, list[Example]]:
    cases = load_cases(TUNING / "cases.jsonl")
    answers = load_answers(TUNING / "answers.jsonl", cases)[0] if with_answers else {}
    labels = {label["page_id"]: label for _, label in json_lines(TUNING / "labels.jsonl")}
    weight = SHARE_WITH_ANSWERS if with_answers else 1 - SHARE_WITH_ANSWERS
    rules = Screen(cases, answers, without=[NAME])
    indexes = {case_id: CompanyIndex([case]) for case_id, case in cases.items()}
    rows: dict[Unit, list[Example]] = {"page": [], "sentence": []}
    for line in page_lines(next(TUNING.glob("pages.*"))):
        assert not isinstance(line, Unread)
        label, capture = labels[line.page_id], line.parse().capture
        case, page, leaks = (
            cases[label["case_id"]],
            Page(as_read(capture)),
            label["label"] == "leak",
        )
        found = rules.check(capture, [case.case_id]).get(case.case_id)
        if not (found and found.names_company):
            continue
        mentions = page.mentions(indexes[case.case_id])[1][case.case_id]
        dossier = Dossier(page, Question(case, answers.get(case.case_id)), mentions)
        findings = list(found.findings)
        if not may_weigh(dossier, findings):
            continue
        flags = [one for one in findings if one.detector in RULES]
        if is_long(dossier):
            marked = of_long_page(dossier, flags, label.get("giveaway", []))
        else:
            marked = of_short_page(dossier, flags, leaks)
            rows["page"].append(
                Example(case.ticker, Gist(dossier, findings).evidence, leaks, weight)
            )
        passing, worth = Passing(dossier), weight * (WORTH_IF_LONG if is_long(dossier) else 1)
        rows["sentence"] += (
            Example(
                case.ticker, passing.evidence(one), gives, worth * (1 if gives else WORTH_IF_CLEAN)
            )
            for one, gives in marked.items()
        )
    return rows


def fit(rows: list[Example], looseness: float) -> dict[str, float]:
    by_company = defaultdict(set)
    for row in rows:
        by_company[row.ticker] |= row.evidence.traits
    seen = Counter(trait for traits in by_company.values() for trait in traits)
    common = {trait for trait, companies in seen.items() if companies >= FEWEST_COMPANIES}
    columns = DictVectorizer()
    matrix = columns.fit_transform(row.evidence.inputs(common) for row in rows)
    leaks = np.array([row.leaks for row in rows])
    # A trait that is lopsided between leaks and clean pages is held back less than the others.
    yes, no = (np.asarray((matrix[side] > 0).sum(0)).ravel() + 1 for side in (leaks, ~leaks))
    scale = 0.6 + 0.5 * np.abs(np.log(yes / yes.sum() / (no / no.sum())))
    model = LogisticRegression(C=looseness, max_iter=1000)
    model.fit(matrix.multiply(scale).tocsr(), leaks, [row.weight for row in rows])
    weights = zip(columns.feature_names_, model.coef_[0] * scale, strict=True)
    return {BIAS: round(float(model.intercept_[0]), 3)} | {
        trait: round(float(weight), 3)
        for trait, weight in weights
        if abs(weight) >= SMALLEST_WEIGHT
    }


def main() -> None:
    with ProcessPoolExecutor(2) as pool:
        informed, blind = pool.map(examples, (True, False))
    for unit, looseness in LOOSENESS.items():
        fitted = fit(informed[unit] + blind[unit], looseness)
        (GIST / f"{unit}.json").write_text(json.dumps(fitted, indent=0) + "\n")
        print(f"Wrote {len(fitted):,} weights for a {unit}.")


if __name__ == "__main__":
    main()
