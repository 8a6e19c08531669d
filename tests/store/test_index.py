from snapshot.corpus import Corpus
from snapshot.search.terms import terms
from snapshot.store.index import Index
from tests.builders import ACME, make_capture
from tests.store.corpora import build

PAGES = [make_capture(f"https://a.example/{n}", f"common w{n} w{n}") for n in range(30)]


def test_a_full_cache_drops_the_term_that_was_used_longest_ago(tmp_path):
    first, second, third = terms("w1 w2 w3").tolist()
    with Corpus.open(build(tmp_path / "c.db", PAGES)) as corpus:
        size = Index(corpus.database).postings(first, 30).size
        index = Index(corpus.database, cache_bytes=2 * size)
        kept, dropped = index.postings(first, 30), index.postings(second, 30)
        index.postings(first, 30)
        index.postings(third, 30)
        assert index.postings(first, 30) is kept
        again = index.postings(second, 30)
        assert again is not dropped
        assert (again.texts.tolist(), again.counts.tolist()) == ([2], [2])
        assert Index(corpus.database, cache_bytes=0).postings(first, 30).texts.tolist() == [1]


def test_views_from_before_and_after_an_add_each_search_their_own_pages(tmp_path):
    with Corpus.open(build(tmp_path / "c.db", PAGES[:20])) as corpus:
        before = corpus.view(ACME)
        found = before.search("common w25", limit=50)
        build(tmp_path / "c.db", PAGES[20:])
        after = corpus.view(ACME).search("common w25", limit=50)
        assert len(after) == 30 and after[0].doc_id == PAGES[25].url
        assert len(found) == 20 and before.search("common w25", limit=50) == found
