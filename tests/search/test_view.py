import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snapshot.corpus import Corpus
from snapshot.errors import InputError, LimitError, NotAvailable
from snapshot.limits import MAX_QUERY_CHARS
from snapshot.search import phrases
from snapshot.search.snippets import _best_window, best_passage, snippet
from snapshot.search.terms import terms
from tests.builders import ACME, make_capture
from tests.store.corpora import build

FILLER = "Nothing much happened on the day. " * 60


@pytest.fixture
def view_of(tmp_path):
    def make(*captures):
        return Corpus.open(build(tmp_path / "c.db", captures)).view(ACME)

    return make


def page(name, text, *arguments, **fields):
    return make_capture(f"https://{name}", text, *arguments, **fields)


def found(view, query, **options):
    return [hit.doc_id.removeprefix("https://") for hit in view.search(query, **options)]


def test_the_cutoff_is_inclusive_and_a_page_without_a_time_is_never_served(view_of):
    view = view_of(
        page("at", "acme", ACME.cutoff),
        page("after", "acme", ACME.cutoff + timedelta(microseconds=1)),
        page("claims", "acme", None, published_at="2020-01-01"),
    )
    assert found(view, "acme") == ["at"]
    for name in ("after", "claims", "unknown"):
        with pytest.raises(NotAvailable, match=r"^This page is not available\.$"):
            view.read(f"https://{name}")


def test_only_the_newest_admitted_version_is_searched_and_withholding_uncovers_an_older(tmp_path):
    days = {"first": "07-01", "second": "07-02", "third": "09-01"}
    captures = [page("a", text, f"2026-{day}T00:00Z") for text, day in days.items()]
    with Corpus.open(build(tmp_path / "c.db", captures)) as corpus:
        assert [hit.snippet for hit in corpus.view(ACME).search("first second third")] == ["second"]
        assert corpus.view(ACME, only=[1, 3]).read("https://a").text == "first"
        assert corpus.view(ACME, only=[]).capture_ids == []


def test_narrowing_never_widens(view_of):
    view = view_of(*(page("a", f"v{month}", f"2026-0{month}-01T00:00Z") for month in (6, 7, 9)))
    earlier = view.narrowed(datetime(2026, 6, 15, tzinfo=UTC))
    assert (earlier.read("a").text, earlier.cutoff_iso) == ("v6", "2026-06-15T00:00:00Z")
    assert earlier.narrowed(ACME.cutoff).read("a").text == "v6"
    later = view.narrowed(datetime(2030, 1, 1, tzinfo=UTC))
    assert (later.read("a").text, later.cutoff_iso) == ("v7", ACME.cutoff_iso)


def test_a_title_outweighs_the_text_and_ties_go_by_url(view_of):
    view = view_of(
        page("z", "acme news", title="other"),
        page("titled", "other news", title="acme"),
        page("b", "acme news", title="other"),
    )
    assert found(view, "acme") == ["titled", "b", "z"]


def test_a_result_acts_like_a_list_and_has_the_agreed_json(view_of):
    result = view_of(page("a", "acme", title="T", published_at="2026-07-01")).search("acme")
    assert list(result) == result.hits == [result[0]]
    assert len(result) == 1
    hit = {"doc_id": "https://a", "title": "T", "source_url": "https://a", "snippet": "acme"}
    hit |= {"published_at": "2026-07-01", "score": result[0].score, "offset": 0}
    assert result.to_json() == {"cutoff_iso": ACME.cutoff_iso, "hits": [hit]}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"raised guidance"', {"phrase", "titled"}),
        ("“raises guidance” unrelated", {"phrase", "titled"}),
        ('"raised guidance" "acme"', {"phrase"}),
        ('"guidance raised"', {"reversed"}),
        ('"raised guidance', {"phrase", "titled", "reversed", "split"}),
        ('"never seen" acme', set()),
        ('""', set()),
    ],
)
@pytest.mark.parametrize("codes_collide", [False, True])
def test_phrases(view_of, monkeypatch, query, expected, codes_collide):
    if codes_collide:
        monkeypatch.setattr(phrases, "sequence_code", lambda _: b"")
    view = view_of(
        page("phrase", "Acme raised\nguidance."),
        page("titled", "x", title="Raised guidance"),
        page("reversed", "Acme: guidance raised."),
        page("split", "guidance is here", title="Prices raised"),
    )
    assert set(found(view, query)) == expected


def test_a_phrase_is_found_below_many_better_pages_that_lack_it(view_of):
    decoys = [page(f"decoy{n}", f"guidance raised x{n}") for n in range(300)]
    view = view_of(*decoys, page("long", FILLER + "raised guidance"))
    assert found(view, '"raised guidance"', limit=1) == ["long"]


@pytest.mark.parametrize(
    ("query", "options", "expected"),
    [
        ("", {"include_domains": ["sec.gov"]}, ["efts.sec.gov/a", "www.sec.gov/Archives/1"]),
        (
            "",
            {"include_domains": "https://*.SEC.gov/"},
            ["efts.sec.gov/a", "www.sec.gov/Archives/1"],
        ),
        ("", {"include_domains": ["sec.gov/Archives"]}, ["www.sec.gov/Archives/1"]),
        ("", {"exclude_domains": ["sec.gov"]}, ["notsec.gov", "sec.gov.evil.example"]),
        ("site:sec.gov -site:efts.sec.gov", {}, ["www.sec.gov/Archives/1"]),
        ("site:notsec.gov", {"include_domains": ["sec.gov"]}, []),
    ],
)
def test_domain_filters(view_of, query, options, expected):
    names = ["www.sec.gov/Archives/1", "efts.sec.gov/a", "notsec.gov", "sec.gov.evil.example"]
    view = view_of(*(page(name, "acme") for name in names))
    assert found(view, f"acme {query}", **options) == expected


def test_date_filters_go_by_the_claimed_date_or_else_the_capture_time(view_of):
    view = view_of(
        page("day", "acme", published_at="2026-07-10"),
        page("instant", "acme", published_at="2026-07-10T08:00:00Z"),
        page("undated", "acme", "2026-07-20T00:00Z"),
    )
    noon = datetime(2026, 7, 10, 12, tzinfo=UTC)
    assert found(view, "acme", published_after=noon) == ["day", "undated"]
    assert found(view, "acme", published_before=noon) == ["day", "instant"]
    assert found(view, "acme", published_after=noon + timedelta(hours=12)) == ["undated"]


def test_the_snippet_is_centred_on_the_query_and_its_offset_reads_on(view_of):
    text = f"Acme. {FILLER}Acme raised its guidance today. {FILLER}Guidance."
    view = view_of(page("a", text))
    (hit,) = view.search("acme guidance")
    assert 200 < hit.snippet.index("Acme raised its guidance") < 280
    assert view.read(hit.doc_id, hit.offset).text.startswith(hit.snippet)
    assert text[hit.offset - 1] == text[hit.offset + len(hit.snippet)] == " "


def test_the_snippet_prefers_a_whole_phrase_and_copes_without_spaces():
    text = f"guidance was raised. {FILLER}They raised guidance. {FILLER}"
    assert "raised guidance" in snippet(text, '"raised guidance"', 80)
    assert "決算" in snippet("本社" * 900 + "決算" + "本社" * 900, "決算", 60)


@given(st.text("ab \n.é", max_size=200), st.integers(1, 60))
def test_a_snippet_is_an_exact_slice_within_its_size(text, size):
    offset, passage = best_passage(text, {int(terms("a")[0]): 1}, [terms("a b").tobytes()], size)
    assert len(passage) <= size
    assert text[offset:].startswith(passage)


@given(st.lists(st.sampled_from("abcxxxxx"), min_size=1, max_size=40), st.integers(1, 6))
def test_the_best_window_is_the_first_with_the_most_weight_of_distinct_terms(words, width):
    worth = {"a": 1, "b": 2, "c": 4}
    weights = {int(terms(word)[0]): weight for word, weight in worth.items()}
    window = _best_window(terms(" ".join(words)), weights, [], width)
    expected = max(
        (at for at, word in enumerate(words) if word in worth),
        key=lambda at: sum(worth.get(word, 0) for word in set(words[at : at + width])),
        default=None,
    )
    assert (window and window[0]) == expected


@pytest.mark.parametrize("unit", ["plain words ", '"\\\n', "決算", "😀 ", "| 1 | 2 |\n"])
def test_default_reads_fit_16_kb_of_json_and_join_to_the_whole_text(view_of, unit):
    text = unit * (40_000 // len(unit))
    view = view_of(page("a/" + "p" * 900, text, title="😀" * 5000))
    pieces, offset = [], 0
    while offset is not None:
        result = view.read("a/" + "p" * 900, offset)
        size = len(json.dumps(result.to_json(), indent=2)) + 1
        pieces.append(result.text)
        offset = result.next_offset
        assert size <= 16_384
        assert offset is None or size > 12_000
    assert "".join(pieces) == text


def test_reading_at_and_past_the_end(view_of):
    view = view_of(page("a", "12345"))
    assert (view.read("a", 0, 4).next_offset, view.read("a", 0, 5).next_offset) == (4, None)
    assert (view.read("a", 10**30).text, view.read("a", 99).next_offset) == ("", None)


@pytest.mark.parametrize(
    "spelling",
    [
        "http://news.example/Café?a=1&b=2",
        "https://WWW.NEWS.example:443/Caf%C3%A9/?b=2&a=1#top",
        " news.example/Café?a=1&utm_source=chat&b=2\n",
    ],
)
def test_url_variants_resolve(view_of, spelling):
    view = view_of(page("news.example/Café?a=1&b=2", "x"))
    assert view.read(spelling).doc_id == "https://news.example/Café?a=1&b=2"


@pytest.mark.parametrize("other", ["n.example/A?id=1", "n.example/a?id=2", "n.example:81/a?id=1"])
def test_other_pages_are_not_variants(view_of, other):
    with pytest.raises(NotAvailable):
        view_of(page("n.example/a?id=1", "x")).read(other)


def test_the_exact_url_wins_then_the_newest_visible_variant(view_of):
    view = view_of(
        page("a.example/p", "old", "2026-07-01T00:00Z"),
        page("a.example/p/", "new", "2026-07-02T00:00Z"),
        page("www.a.example/p", "later", "2026-09-01T00:00Z"),
    )
    assert view.read("https://a.example/p").text == "old"
    assert view.read("https://www.a.example/p").text == "new"


def test_any_text_is_a_safe_query_or_url(view_of):
    view = view_of(page("a", "acme AND x"))
    pieces = [
        '"',
        "site:",
        "-site:*",
        "http://[",
        "'; DROP TABLE texts",
        "\0",
        "\ud800",
        " ",
        "%",
        ":",
    ]

    @given(st.lists(st.sampled_from(pieces) | st.text(max_size=5)).map("".join))
    def check(text):
        assert found(view, text) in ([], ["a"])
        with pytest.raises(NotAvailable):
            view.read(f"{text}/missing" if "#" not in text else "missing")

    check()
    assert found(view, "NEAR(acme* OR -x) ^ col:{") == ["a"]


def test_bad_arguments_say_what_is_wrong(view_of):
    view = view_of(page("a", "acme"))
    assert found(view, "acme".ljust(MAX_QUERY_CHARS), limit=10**30) == ["a"]
    with pytest.raises(LimitError, match="4000 characters"):
        view.search("a" * (MAX_QUERY_CHARS + 1))
    with pytest.raises(InputError, match="at least 1"):
        view.search("acme", 0)
    with pytest.raises(InputError, match="at least 0"):
        view.read("a", -1)
    with pytest.raises(InputError, match="time zone"):
        view.narrowed(ACME.cutoff.replace(tzinfo=None))


def test_an_empty_corpus_and_an_empty_page(view_of):
    assert found(view_of(), 'acme "a b" site:a.example') == []
    assert view_of(page("a", "")).read("a").text == ""


def test_threads_share_a_view(view_of):
    view = view_of(*(page(f"p{n}", f"{FILLER} w{n % 9} x{n}") for n in range(40)))
    queries = [f'"w{n % 9} x{n}" day' for n in range(40)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda q: found(view, q), queries)) == [[f"p{n}"] for n in range(40)]


def test_a_long_text_is_tokenised_in_pieces_without_cutting_a_word():
    assert terms("earnings " * 30_000).tolist() == terms("earnings").tolist() * 30_000


def test_best_pages_are_the_hits_in_full(view_of):
    view = view_of(
        page("a.example", f"{FILLER} acme"), page("b.example", "acme"), page("c.example", "acme up")
    )
    hits = view.search("acme", exclude_domains=["c.example"])
    whole = [(view.read(hit.doc_id), hit.score) for hit in hits]
    assert len(whole) == 2 and view.best_pages("acme", exclude_domains=["c.example"]) == whole


def test_one_text_at_variants_of_a_url_is_one_hit(view_of):
    same = [page(name, "acme") for name in ("a.example/?utm_id=1", "a.example/", "b.example/")]
    view = view_of(*same, page("www.a.example/", "acme, revised"))
    assert found(view, "acme", limit=3) == ["a.example/", "b.example/", "www.a.example/"]
