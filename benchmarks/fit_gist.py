"""Fits the `gist` detector to the written pages that the rules do not call leaks."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from audit.answers import load_answers
from audit.detectors.gist import NAME, gist_of
from audit.engine.pages import page_lines
from audit.evaluation.labels import load_labels
from audit.findings import Verdict, verdict_of
from audit.reading.dossier import Dossier, Question
from audit.reading.gist import BIAS, scale
from audit.reading.page import Page
from audit.results import Unread
from audit.screen import Screen
from benchmarks.pages import WRITTEN
from snapshot.cases import load_cases
from snapshot.companies import CompanyIndex

WEIGHTS = Path(__file__).parents[1] / "audit/reading/gist.json"
FEWEST_CASES = 6  # a trait must turn up for so many, so that no company's words are learnt


class Example(NamedTuple):
    case_id: str
    traits: set[str]
    leaks: bool
    verdict: Verdict  # by the rules


def examples(folder: Path) -> Iterator[Example]:
    cases = load_cases(folder / "cases.jsonl")
    answers = load_answers(folder / "answers.jsonl", cases)[0]
    labels = {label.page_id: label for label in load_labels(folder / "labels.jsonl")}
    rules, index = Screen(cases, answers, without=[NAME]), CompanyIndex(cases)
    for line in page_lines(next(folder.glob("pages.*"))):
        assert not isinstance(line, Unread)
        label, capture = labels[line.page_id], line.parse().capture
        case_id, page = label.case_id, Page(capture)
        found = rules.check(capture, [case_id]).get(case_id)
        if found and found.names_company and verdict_of(found.findings) is not Verdict.LEAK:
            question = Question(cases[case_id], answers.get(case_id))
            if gist := gist_of(Dossier(page, question, page.mentions(index)[1][case_id])):
                yield Example(case_id, gist.traits, label.leaks, verdict_of(found.findings))


def fit(rows: list[Example]) -> dict[str, float]:
    cases_with = Counter(
        trait for trait, _ in {(t, row.case_id) for row in rows for t in row.traits}
    )
    kept = [[trait for trait in row.traits if cases_with[trait] >= FEWEST_CASES] for row in rows]
    columns = DictVectorizer()
    matrix = columns.fit_transform(dict.fromkeys(traits, scale(len(traits))) for traits in kept)
    model = LogisticRegression(C=0.1, max_iter=1000).fit(matrix, [row.leaks for row in rows])
    weights = {
        BIAS: model.intercept_[0],
        **dict(zip(columns.feature_names_, model.coef_[0], strict=True)),
    }
    return {trait: round(float(weight), 3) for trait, weight in weights.items()}


if __name__ == "__main__":
    fitted = fit(list(examples(WRITTEN / "tuning")))
    WEIGHTS.write_text(json.dumps(fitted, indent=0) + "\n")
    print(f"Wrote {len(fitted):,} weights.")
