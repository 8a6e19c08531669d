import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.attempts.splitting import split
from tests.logs import support as s

A, B = "https://a.example/1", "https://b.example/2"
FIRST, SECOND = "Acme Widgets will report in August.", "Initech earned $0.47 a share."
HITS = [{"title": "One", "url": A, "text": FIRST}, {"title": "Two", "url": B, "text": SECOND}]
DUMPED = json.dumps({"hits": HITS})


def each(template, between="\n\n"):
    return between.join(template.format(n=n, **hit) for n, hit in enumerate(HITS, 1))


SHAPES = {
    "decoded": {"data": {"web": HITS}},
    "JSON": DUMPED,
    "indented JSON": json.dumps(HITS, indent=2),
    "JSON in a string": json.dumps(DUMPED),
    "JSON in blocks in a string": json.dumps(s.blocks(DUMPED)),
    "JSON lines": "\n".join(map(json.dumps, HITS)),
    "JSON in a fence": f"Found these:\n```json\n{DUMPED}\n```\nThat is all.",
    "cut JSON": DUMPED[:-4],
    "cut JSON in a string": json.dumps(s.blocks(DUMPED))[:-8],
    "JSON without its start": DUMPED[9:],
    "numbered lines": "\n".join(
        f"{n:6}→{line}" for n, line in enumerate(json.dumps(HITS, indent=1).split("\n"), 1)
    ),
    "Python's repr": str(HITS),
    "keyed by URL": {hit["url"]: hit for hit in HITS},
    "LangChain": [
        {"page_content": h["text"], "metadata": {"source": h["url"], "title": h["title"]}}
        for h in HITS
    ],
    "Exa's MCP search": each(
        "Title: {title}\nURL: {url}\nPublished: N/A\nAuthor: N/A\nHighlights:\n{text}",
        "\n\n---\n\n",
    ),
    "Exa's MCP fetch": each("# {title}\nURL: {url}\n\n{text}"),
    "fields with no gap": each("Title: {title}\nURL: {url}\nSnippet: {text}", "\n"),
    "URL first": each("URL: {url}\nTitle: {title}\nContent: {text}"),
    "URL first, no gap": each("URL: {url}\nTitle: {title}\nContent: {text}", "\n"),
    "URL last": each("Title: {title}\nSnippet: {text}\nLink: {url}"),
    "Markdown list": each("{n}. [{title}]({url})\n   {text}", "\n"),
    "Markdown list on one line": each("- **[{title}]({url})**: {text}", "\n"),
    "Markdown headings": each("### [{title}]({url})\n\n{text}"),
    "numbered titles": each("{n}. {title}\n{url}\n{text}"),
    "titles with the URL": each("[{n}] {title} ({url})\n{text}"),
    "XML": each("<result><title>{title}</title><url>{url}</url><text>{text}</text></result>", ""),
    "XML attributes": each('<document url="{url}" title="{title}">\n{text}\n</document>'),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_hit_keeps_its_own_url_title_and_text(shape):
    first, second = [piece for piece in split(SHAPES[shape]) if piece.url]
    assert (first.url, first.title, second.url, second.title) == (A, "One", B, "Two")
    assert FIRST in first.text and "0.47" not in first.text
    assert SECOND in second.text and "Acme" not in second.text


@pytest.mark.parametrize("shape", SHAPES)
def test_one_hits_company_is_not_paired_with_anothers_number(tmp_path, shape):
    assert s.only_attempt(s.save(tmp_path, [s.chat(SHAPES[shape])])).verdict == "clean"


@pytest.mark.parametrize(
    "result",
    [
        [{"title": hit["title"], "snippet": hit["text"]} for hit in HITS],
        [FIRST, SECOND],
        DUMPED.replace('"}, {"title": "Two", "url": "' + B, "…40 tokens truncated…"),
    ],
)
def test_hits_without_urls_stay_apart_too(result):
    texts = [piece.text for piece in split(result)]
    assert not any("Acme" in text and "0.47" in text for text in texts)
    assert all(any(part in text for text in texts) for part in (FIRST, SECOND))


def test_a_fetched_page_is_not_cut_at_its_own_links():
    page = f"# Acme Widgets\n\n- [Home]({A})\n- [News]({B})\n\nIt earned $0.47."
    assert [piece.text for piece in split(page, one_page=True)] == [page]


def test_a_pages_date_is_kept_and_the_runs_clock_is_not():
    hit = {"url": A, "text": "Hi", "publishedDate": "2026-07-01", "retrieved_at": s.RUN_TIME}
    (piece,) = split({"cutoff_iso": s.RUN_TIME, "hits": [hit]})
    assert (piece.text, piece.published) == ("Hi", "2026-07-01")
    (piece,) = split(f"Title: One\nURL: {A}\nPublished: 2026-07-01T00:00:00.000Z\nHi")
    assert (piece.text, piece.published) == ("Hi", "2026-07-01T00:00:00.000Z")


def test_a_calendars_date_is_not_a_date_of_publication():
    (piece,) = split([{"symbol": "ACME", "date": "2026-08-05", "url": A}])
    assert (piece.published, "2026-08-05" in piece.text) == ("", True)


def test_records_of_figures_become_a_table():
    rows = [{"fiscalDateEnding": "2026-06-30", "reportedEPS": 0.47}]
    (piece,) = split({"symbol": "ACME", "quarters": rows})
    assert "| fiscal Date Ending | reported EPS |\n| 2026-06-30 | 0.47 |" in piece.text


def test_the_query_quoted_back_is_not_part_of_the_result():
    query = "Acme beats estimates"
    for result in ({"query": query, "hits": []}, f'Web search results for query: "{query}"'):
        assert not any("Acme" in piece.text for piece in split(result, {query}))


WORDS = st.lists(st.from_regex(r"w[0-9]{3}", fullmatch=True), min_size=3, max_size=5).map(" ".join)
KEYS = st.sampled_from(["text", "title", "url", "score", "type", "hits", "date", "metadata", "x"])
VALUES = st.recursive(
    WORDS | st.just(A),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(KEYS, inner, max_size=4)
        | inner.map(json.dumps)
    ),
    max_leaves=12,
)
LINES = st.one_of(
    WORDS,
    st.sampled_from(["", "---", A, f"URL: {B}", "<result>", "</result>", '{"a": ', "[{"]),
    *(
        WORDS.map(template.format)
        for template in (
            "Title: {}",
            "# {}",
            "Score: {}",
            "Date: {}",
            f"1. [{{}}]({A})",
            "<b>{}</b>",
        )
    ),
)


def words_lost(content, text):
    kept = " ".join(f"{piece.title} {piece.text} {piece.url}" for piece in split(content))
    return set(re.findall(r"w\d{3}", text)) - set(re.findall(r"w\d{3}", kept))


@given(VALUES, st.integers(0, 200), st.integers(0, 60))
def test_no_words_are_lost_from_json_wherever_it_is_cut(value, at, length):
    text = json.dumps(value)
    assert not words_lost(value, text)
    for cut in (text[:at], text[:at] + text[at + length :], str(value)):
        assert not words_lost(cut, cut)


@given(st.lists(LINES, max_size=14).map("\n".join))
def test_no_words_are_lost_from_text(text):
    assert not words_lost(text, text)
