"""Fits the `gist` model to the written pages, read with their answers and without."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from audit.answers import Answer, load_answers
from audit.engine.pages import page_lines
from audit.evaluation.labels import load_labels
from audit.gist.model import BIAS, inputs
from audit.gist.weighing import NAME, gist_of
from audit.reading.dossier import Dossier, Question
from audit.reading.markup import as_read
from audit.reading.page import Page
from audit.results import Unread
from audit.screen import Screen
from benchmarks.pages import WRITTEN
from snapshot.cases import Case, load_cases
from snapshot.companies import CompanyIndex

WEIGHTS = Path(__file__).parents[1] / "audit/gist/weights.json"
FEWEST_COMPANIES = 6  # a trait must turn up for so many, so that no company's words are learnt
SHARE_WITH_ANSWERS = 0.7


class Example(NamedTuple):
    ticker: str
    traits: set[str]
    of_findings: set[str]
    leaks: bool
    weight: float


def examples(
    folder: Path, cases: Mapping[str, Case], answers: Mapping[str, Answer], weight: float
) -> Iterator[Example]:
    labels = {label.page_id: label for label in load_labels(folder / "labels.jsonl")}
    rules = Screen(cases, answers, without=[NAME])
    for line in page_lines(next(folder.glob("pages.*"))):
        assert not isinstance(line, Unread)
        label, capture = labels[line.page_id], line.parse().capture
        case, page = cases[label.case_id], Page(as_read(capture))
        found = rules.check(capture, [case.case_id]).get(case.case_id)
        if found and found.names_company:
            mentions = page.mentions(CompanyIndex([case]))[1][case.case_id]
            dossier = Dossier(page, Question(case, answers.get(case.case_id)), mentions)
            if gist := gist_of(dossier, list(found.findings)):
                yield Example(case.ticker, gist.traits, gist.of_findings, label.leaks, weight)


def fit(rows: list[Example]) -> dict[str, float]:
    seen = Counter(trait for trait, _ in {(t, row.ticker) for row in rows for t in row.traits})
    common = {trait for trait, companies in seen.items() if companies >= FEWEST_COMPANIES}
    columns = DictVectorizer()
    matrix = columns.fit_transform(inputs(row.traits, row.of_findings, common) for row in rows)
    model = LogisticRegression(C=0.25, max_iter=1000)
    model.fit(matrix, [row.leaks for row in rows], [row.weight for row in rows])
    weights = {
        BIAS: model.intercept_[0],
        **dict(zip(columns.feature_names_, model.coef_[0], strict=True)),
    }
    return {trait: round(float(weight), 3) for trait, weight in weights.items()}


def main() -> None:
    folder = WRITTEN / "tuning"
    cases = load_cases(folder / "cases.jsonl")
    answers = load_answers(folder / "answers.jsonl", cases)[0]
    fitted = fit(
        [
            *examples(folder, cases, answers, SHARE_WITH_ANSWERS),
            *examples(folder, cases, {}, 1 - SHARE_WITH_ANSWERS),
        ]
    )
    WEIGHTS.write_text(json.dumps(fitted, indent=0) + "\n")
    print(f"Wrote {len(fitted):,} weights.")


if __name__ == "__main__":
    main()
