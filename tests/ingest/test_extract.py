import re
import zlib
from contextlib import nullcontext

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snapshot.captures import PageDate
from snapshot.extract import DateRole, Unreadable, date_role, extract
from snapshot.files import json_lines
from snapshot.limits import MAX_NESTING, MAX_PAGE_BYTES
from tests.ingest.files import pdf

STORY = "<p>Acme makes widgets in Ohio, and it expects demand for them to hold up this year.</p>"
LATER = "Acme beats with EPS of $0.47"


def read(markup):
    return extract(markup, "text/html")


@pytest.mark.parametrize(
    "rest",
    [
        f"<aside><p>{LATER}</p></aside>",
        f"<nav>{LATER}</nav>",
        f"<footer>{LATER}</footer>",
        f'<div class="rightSidebar">{LATER}</div>',
        f'<div class="ticker-strip"><a href=a>Rates stay on hold</a> <a href=b>{LATER}</a></div>',
        f'<ul><li><a href="/b">{LATER}</a></li></ul>',
        f'<div style="display: none">{LATER}</div>',
        f"<noscript>{LATER}</noscript>",
        f"<aside><svg><text>{LATER}</text></svg></aside>",
        f"<svg><title>{LATER}</title></svg>",
        f"<template><p>{LATER}</p></template>",
        f'<iframe srcdoc="<p>{LATER}</p>"></iframe>',
        f'<img alt="{LATER}">',
        f'<meta name="description" content="{LATER}">',
        f'<meta property="og:title" content="{LATER}">',
        f'<script type="application/ld+json">{{"@graph":[{{"headline":"{LATER}"}}]}}</script>',
        f'<script type="application/ld+json">{{"headline":"{LATER}",}}</script>',
        "<aside>Acme beats with EPS of $<b>0.</b><i>4</i>7</aside>",
    ],
)
def test_what_is_not_served_is_kept_for_detectors(rest):
    page = read(f"<title>Acme</title><h1>Widgets</h1>{STORY * 3}{rest}")
    assert "widgets in Ohio" in page.text
    assert "0.47" not in page.text
    assert LATER in page.surroundings.split("\n")


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("EPS $0.47", "EPS $0.47"),
        ("<a href=x>Only a link</a>", "Only a link"),
        ("<aside>Only an aside</aside>", "Only an aside"),
        ("<title>Only a title</title>", "Only a title"),
        ('<meta name="description" content="Only a description">', "Only a description"),
        ("<div>1</div><div>2</div>", "1\n\n2"),
        ("<span>EPS</span><span>0.47</span><span>0.44</span>", "EPS 0.47 0.44"),
        ("<font>R</font><font>evenue in Q</font><b>2</b> 20<i>26</i>", "Revenue in Q2 2026"),
        ("EPS 2.71<sup>1</sup> on the 1<sup>st</sup>", "EPS 2.71 (1) on the 1st"),
        ("0.\u200b47&nbsp;a&shy;share", "0.47 ashare"),
        ("<dl><dt>EPS</dt><dd>0.47</dd></dl>", "EPS: 0.47"),
        ("<dl><dt>EPS<dd><aside>0.47</aside></dl>", "EPS"),
        ("<pre>EPS   0.47\nSales   12</pre>", "EPS   0.47\nSales   12"),
        ("<DOCUMENT>\n<TYPE>EX-99.1\n<TEXT><p>Results</p></TEXT></DOCUMENT>", "Results"),
        ("<?xml version='1.0'?><title/><ix:header>77</ix:header><p>Results</p>", "Results"),
        (f"{'<div>' * (MAX_NESTING - 5)}Deep", "Deep"),
    ],
)
def test_fragments(markup, text):
    assert read(markup).text == text


def test_a_wrapper_named_like_furniture_keeps_its_article():
    page = read(
        f'<div class="sidebar-layout"><article><h1>Widgets</h1>{STORY}</article>'
        f'<div class="sidebar">{LATER}</div></div>'
    )
    assert (page.text.split("\n")[0], page.surroundings) == ("Widgets", LATER)


def test_unlabelled_clutter_is_left_out_and_the_table_is_kept():
    menu = "".join(f"<li><a href='/{n}'>Section number {n}</a></li>" for n in range(20))
    teaser = f"<div><ul>{menu}</ul><div>Teaser for another story that you may like.</div></div>"
    table = "<table><tr><th><th>2026<tr><td><a href=x>EPS</a><td><a href=y>0.47</a></table>"
    story = "".join(STORY.replace("Ohio", f"plant {n}") for n in range(12))
    page = read(
        f"<body>{teaser * 3}<div class=post-content>{story}{table}</div>{teaser * 3}</body>"
    )
    assert "plant 0" in page.text and "plant 11" in page.text and "| EPS | 0.47 |" in page.text
    assert "Teaser" not in page.text and "Teaser" in page.surroundings


def test_dates_keep_their_names_and_roles():
    page = read(
        '<meta property="article:modified_time" content="2026-08-06T09:00:00Z">'
        '<meta http-equiv="expires" content="Fri, 01 Jan 2027 00:00:00 GMT">'
        '<script type="application/ld+json">[{"datePublished": "2026-07-01T09:00:00-04:00",'
        '"subjectOf": {"@type": "Event", "startDate": "2026-08-05"}}]</script>'
        '<time class="entry updated" datetime="2026-08-07">today</time>'
        f'<time datetime="2026-09-01">soon</time>{STORY}<footer>© 2026</footer>'
    )
    assert page.published_at == "2026-07-01T13:00:00Z"
    assert {date.value[:16]: date_role(date.name) for date in page.page_dates} == {
        "2026-08-06T09:00": DateRole.MODIFIED,
        "Fri, 01 Jan 2027": DateRole.SCHEDULED,
        "2026-07-01T09:00": DateRole.PUBLISHED,
        "2026-08-05": DateRole.SCHEDULED,
        "2026-08-07": DateRole.MODIFIED,
        "2026-09-01": DateRole.UNSTATED,
    }


@pytest.mark.parametrize("written", ["yesterday", "July 2026", "5 August", "2026"])
def test_an_incomplete_date_is_not_completed_from_the_clock(written):
    assert read(f'<meta name="date" content="{written}">{STORY}').published_at is None


@pytest.mark.parametrize(
    ("body", "media_type"),
    [
        ("<p>“Café” – £5</p>".encode("cp1252"), "text/html; charset=ISO-8859-1"),
        ("<p>“Café” – £5</p>".encode("cp1252"), "text/html"),
        ("<p>“Café” – £5</p>".encode("utf-16"), "text/html"),
        ("<p>“Café” – £5</p>".encode("utf-8-sig"), "application/octet-stream"),
        ('<meta charset="macintosh"><p>“Café” – £5'.encode("mac-roman"), "TEXT/HTML"),
        ("“Café” – £5\r\n".encode(), "text/plain; charset=nonsense"),
    ],
)
def test_encodings(body, media_type):
    assert extract(body, media_type).text == "“Café” – £5"


def test_markdown_front_matter():
    page = extract(b"---\r\ntitle: Acme\r\ndate: 2026-07-01\r\n---\r\n# Q2\r\n", "", "a.md")
    assert (page.title, page.text, page.published_at) == ("Acme", "# Q2", "2026-07-01")


def test_pdf_is_known_by_its_content():
    page = extract(pdf("EPS was $0.47"), "text/html")
    assert page.text == "EPS was $0.47"
    assert page.page_dates == (PageDate("pdf:modified", "2026-08-06T09:00:00-04:00"),)


@pytest.mark.parametrize(
    ("make_body", "media_type", "reason"),
    [
        (lambda: b"GIF89a", "image/gif", "unsupported_type"),
        (lambda: bytes(range(256)) * 9, "text/html", "binary_content"),
        (lambda: b"<script>x()</script>", "text/html", "no_text"),
        (lambda: b"%PDF-1.4 broken", "application/pdf", "damaged_pdf"),
        (lambda: pdf(""), "application/pdf", "no_text"),
        (lambda: bytes(MAX_PAGE_BYTES + 1), "text/plain", "too_large"),
        (lambda: "<div>" * (MAX_NESTING + 1) + "x", "text/html", "too_deeply_nested"),
        (lambda: "<div>" * 30_000, "text/html", "too_deeply_nested"),
        (lambda: "<span><div></span>" * 20_000, "text/html", "too_deeply_nested"),
        (lambda: "".join(f"<p><b id={n}>x</p>" for n in range(2000)), "", "too_deeply_nested"),
        (lambda: f"<p {' '.join(f'a{n}' for n in range(20_000))}>", "text/html", "too_large"),
        (lambda: "<table><tr><td>" * 200 + "x", "text/html", "too_deeply_nested"),
    ],
)
def test_refusals(make_body, media_type, reason):
    with pytest.raises(Unreadable) as refusal:
        extract(make_body(), media_type)
    assert refusal.value.reason == reason


TAGS = ["div", "p", "aside", "article", "a href=x", "table", "tr", "td", "th", "td colspan=3"]
TAGS += ["li", "div role=table", "div role=row", "div role=cell"]
TAGS += ["dt", "dd", "pre", "sup", "h1", "nav", "caption", "div class=ad", "td rowspan=2", "br"]


@given(st.lists(st.tuples(st.sampled_from(TAGS), st.booleans()), min_size=1, max_size=60))
def test_no_word_is_lost_whatever_the_markup(tags):
    markup = "".join(
        f"<{'/' * closing}{tag}> word{number} " for number, (tag, closing) in enumerate(tags)
    )
    page = read(markup)
    kept = set(re.findall(r"word\d+", f"{page.text}\n{page.surroundings}"))
    assert len(kept) == len(tags)


def test_real_releases_keep_their_digits_and_join_split_cells(shared):
    from selectolax.lexbor import LexborHTMLParser

    pages = (page for _, page in json_lines(shared / "leakset" / "pages.jsonl.gz"))
    releases = sorted({page["html"] for page in pages if "html" in page}, key=len)[:12]
    for markup in releases:
        text = read(markup).text
        cells = (cell.text().strip() for cell in LexborHTMLParser(markup).css("td"))
        assert all(cell in text for cell in cells if re.fullmatch(r"[\d,.]+", cell))
        assert not re.search(r"\| (\$|\)|\([\d,.]+) \|", text)


@pytest.mark.parametrize(("kind", "is_refused"), [("Form", True), ("Image", False)])
def test_a_pdf_may_inflate_only_so_far_but_for_its_pictures(monkeypatch, kind, is_refused):
    monkeypatch.setattr("snapshot.extract.pdf.MAX_PDF_INFLATED_BYTES", 10_000)
    extra = b"9 0 obj<</Subtype/%s>>stream\n%s\nendstream\nendobj\ntrailer"
    body = pdf("Results").replace(b"trailer", extra % (kind.encode(), zlib.compress(bytes(10_001))))
    with pytest.raises(Unreadable, match="too large") if is_refused else nullcontext():
        assert extract(body, "").text == "Results"


def test_an_empty_shell_serves_the_story_in_its_linked_data():
    story = "Acme will report in August. " * 9
    linked = f'<script type="application/ld+json">{{"articleBody": "{story}"}}</script>'
    page = read(f"{linked}<noscript>Enable JavaScript</noscript>")
    assert (page.text, page.surroundings) == (story.strip(), "Enable JavaScript")
    assert "August" not in read(linked + STORY * 3).text


@pytest.mark.parametrize(
    "markup",
    [
        '<meta property="og:updated_time" content="1784599800">',
        '<script type="application/ld+json">{"dateModified": 1784599800000}</script>',
        '<aside><time datetime="2026-07-21T02:10:00Z">2 hours ago</time></aside>',
        '<relative-time class="updated" datetime="2026-07-21T02:10:00Z">today</relative-time>',
    ],
)
def test_other_spellings_of_a_revision_time(markup):
    [(name, value)] = read(markup + STORY).page_dates
    assert (date_role(name), value) == (DateRole.MODIFIED, "2026-07-21T02:10:00Z")


def test_a_time_in_a_byline_is_the_publication_date():
    time = '<time datetime="2026-07-21">Tuesday</time>'
    assert read(f'<p class="post-byline">{time}</p>{STORY}').published_at == "2026-07-21"
    assert read(f"<p>Webcast on {time}</p>{STORY}").published_at is None
