"""A logistic regression over traits."""

from collections import Counter, defaultdict

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from audit.gist.model import BIAS
from benchmarks.fit_gist.examples import Example

FEWEST_COMPANIES = 6  # a trait must turn up for so many, so that no company's words are learnt
SMALLEST_WEIGHT = 0.005


def fit_linear(rows: list[Example], looseness: float) -> dict[str, float]:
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
