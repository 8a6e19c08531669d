"""Later pages have no influence: a view answers as a corpus that never held them would."""

import json
import tempfile
from datetime import timedelta
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from snapshot.captures import Basis
from snapshot.corpus import Corpus
from snapshot.errors import SnapshotError
from snapshot.store.verify import verify
from snapshot.store.writer import prepare
from tests.builders import ACME, make_capture, make_case
from tests.store.corpora import build, seal

LATER_CASE = make_case(case_id="LATER", cutoff_iso="2027-01-01T00:00:00Z")
WORDS = ["acme", "beat", "beats", "guidance", "raised", "2.71", "Q2", "the", "miss", "x" * 60]
URLS = [
    "https://a.example/p",
    "http://a.example/p/",
    "https://www.a.example/p?utm_source=x",
    "https://a.example/q",
    "https://news.a.example/p",
    "https://b.example/p",
    "https://b.example/é",
]
words = st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join)
offsets = st.sampled_from([-(10**12), -5, -5, 0, 0, 1, 10**12])
pages = st.builds(
    make_capture,
    url=st.sampled_from(URLS),
    text=st.builds(
        lambda start, gap, end: f"{start} {'and so on ' * gap}{end}",
        words,
        st.sampled_from([0, 0, 70]),
        words,
    ),
    title=words,
    known_by=st.none() | offsets.map(lambda micros: ACME.cutoff + timedelta(microseconds=micros)),
    published_at=st.sampled_from([None, "2026-07-01", "2026-08-01T10:00:00Z"]),
    surroundings=st.sampled_from(["", "sidebar"]),
)
queries = st.builds(lambda plain, quoted: f'{plain} "{quoted[:14]}"', words, words) | words


def attempt(call, *arguments, **options):
    try:
        return call(*arguments, **options).to_json()
    except SnapshotError as error:
        return [type(error).__name__, str(error)]


def transcript(view, asked):
    filters = [
        {},
        {"limit": 2},
        {"include_domains": ["a.example"]},
        {"exclude_domains": ["a.example/p"]},
        {"published_after": ACME.cutoff - timedelta(days=5)},
    ]
    replies = [attempt(view.search, query, **options) for query in asked for options in filters]
    for url in [*URLS, "a.example/p", "b.example/%C3%A9", "https://c.example"]:
        replies += [attempt(view.read, url, offset, 9) for offset in (0, 20, -1)]
    return json.dumps(replies)


@settings(max_examples=30)
@given(
    st.lists(st.tuples(pages, st.booleans()), min_size=4, max_size=24),
    st.lists(queries, min_size=1, max_size=3),
    st.randoms(use_true_random=False),
    st.sampled_from([None, 1, 5]),
)
def test_a_view_equals_a_corpus_of_the_admitted_pages(flagged, asked, chance, commit_every):
    captures = [capture for capture, _ in flagged]
    withheld = {prepare(capture).key for capture, is_withheld in flagged[::2] if is_withheld}
    admitted = [
        capture
        for capture in captures
        if capture.basis is not Basis.NONE
        and capture.known_by <= ACME.cutoff
        and prepare(capture).key not in withheld
    ]
    chance.shuffle(admitted)
    asked = [*asked, "acme beat guidance the", '"and so" raised']
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with Corpus.open(build(folder / "admitted.db", admitted)) as small:
            expected = transcript(small.view(ACME), asked)
        everything = build(folder / "all.db", captures, commit_every=commit_every)
        with Corpus.open(everything) as large:
            kept = [entry.id for entry in large.entries() if entry.key not in withheld]
            assert transcript(large.view(ACME, only=kept), asked) == expected
        sealed = seal(
            everything,
            folder / "sealed.db",
            [ACME, LATER_CASE],
            withhold=lambda capture: prepare(capture).key in withheld,
        )
        with Corpus.open(sealed) as served:
            assert transcript(served.view(ACME.case_id), asked) == expected
        assert verify(everything).problems == verify(sealed).problems == []


def test_it_holds_where_a_term_is_stored_densely_in_one_file_and_sparsely_in_the_other(tmp_path):
    early = [
        make_capture(f"https://a.example/{n}", "acme " * (n % 7 + 1) + f"w{n % 13} " * n)
        for n in range(40)
    ]
    late = [
        make_capture(f"https://b.example/{n}", f"other w{n % 13} n{n}", "2026-09-01T00:00:00Z")
        for n in range(600)
    ]
    asked = ["acme w3 w5", "other", '"acme w7"']
    with (
        Corpus.open(build(tmp_path / "early.db", early)) as small,
        Corpus.open(build(tmp_path / "all.db", late[:300] + early + late[300:], (), 170)) as large,
    ):
        assert len(small.view(ACME).search(asked[0])) == 10
        assert transcript(large.view(ACME), asked) == transcript(small.view(ACME), asked)


def test_an_open_view_is_unmoved_by_pages_added_later(tmp_path):
    def numbered(numbers):
        return [make_capture(f"https://a.example/{n}", f"acme rare{n % 20} n{n}") for n in numbers]

    path = build(tmp_path / "c.db", numbered(range(30)))
    with Corpus.open(path) as corpus:
        view = corpus.view(ACME)
        before = transcript(view, ["acme rare3"])
        build(path, [*numbered(range(30, 90)), make_capture(URLS[0], "acme")])
        assert transcript(view, ["acme rare3"]) == before
        assert len(corpus.view(ACME).capture_ids) == 91
