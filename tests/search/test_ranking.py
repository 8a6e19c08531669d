import random

import bm25s
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from snapshot.corpus import Corpus
from snapshot.search.ranking import K1, B, best_first
from snapshot.search.terms import packed_terms, stems, terms
from snapshot.store.records import TITLE_WEIGHT
from tests.builders import ACME, make_capture
from tests.store.corpora import build


def test_scores_and_order_match_bm25s_on_the_visible_pages(tmp_path):
    chance = random.Random(0)
    vocabulary = [f"word{n}" for n in range(80)]

    def words(most):
        rarity = [1 / (rank + 1) for rank in range(80)]
        return " ".join(chance.choices(vocabulary, rarity, k=chance.randint(1, most)))

    visible = [
        make_capture(f"https://a.example/{n}", words(90), title=words(4)) for n in range(150)
    ]
    later = [
        make_capture(f"https://b.example/{n}", words(9), "2027-01-01T00:00Z") for n in range(90)
    ]
    peer = bm25s.BM25(k1=K1, b=B)
    tokens = [stems(page.text) + stems(page.title) * TITLE_WEIGHT for page in visible]
    peer.index(tokens, show_progress=False)
    with Corpus.open(build(tmp_path / "c.db", later + visible, commit_every=70)) as corpus:
        for _ in range(25):
            query = chance.sample(vocabulary, 4)
            expected = peer.get_scores(query)
            hits = corpus.view(ACME).search(" ".join(query))
            numbers = [int(hit.doc_id.rpartition("/")[2]) for hit in hits]
            assert [hit.score for hit in hits] == pytest.approx(expected[numbers], rel=1e-4)
            assert expected[numbers] == pytest.approx(np.sort(expected)[::-1][:10], rel=1e-4)


@given(st.lists(st.integers(0, 5), max_size=300), st.integers(1, 12))
def test_best_first_is_a_stable_sort_of_the_positive_scores(values, expected):
    in_order = sorted((at for at, value in enumerate(values) if value), key=lambda at: -values[at])
    assert list(best_first(np.array(values, np.float32), expected)) == in_order


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("Revenues", "revenue"),
        ("Nestlé", "NESTLE"),
        ("Adobe’s", "adobe"),
        ("$509,589", "509589"),
        ("$4.66B", "4.66"),
        ("proﬁt", "profits"),
        ("guid\u00adance", "guidance"),
        ("Widget™", "widget"),
        ("２０２６", "2026"),
        ("本社の決算発表", "決"),
    ],
)
def test_spellings_that_match(written, asked):
    assert set(stems(asked)) <= set(stems(written))


@given(st.text(st.sampled_from("aSs10 .,'’_-$\n\x1c\xa0É\u0301™決\ud800") | st.characters()))
def test_indexing_and_snippets_find_the_same_terms(text):
    assert terms(text).tobytes() == b"".join(map(packed_terms, text.split()))


@pytest.mark.parametrize("space", ["\xa0", "\u3000"])
def test_a_page_with_only_other_spaces_is_stemmed_a_word_at_a_time(space, monkeypatch):
    words = ["Net", "sales", "rose", "1,204.5", "Nestlé’s"] * 10_000
    expected = terms(" ".join(words)).tolist()
    stemmed = []
    monkeypatch.setattr(
        "snapshot.search.terms.stems", lambda text: stemmed.append(text) or stems(text)
    )
    assert terms(space.join(words)).tolist() == expected
    assert sum(map(len, stemmed)) < 100


def test_a_figure_does_not_match_its_parts():
    assert stems("2.71 in 2025,2026") == ["2.71", "in", "2025", "2026"]
