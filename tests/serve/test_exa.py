import json
from datetime import UTC, datetime

import anyio
import httpx
import pytest
from exa_py import AsyncExa, Exa

from snapshot.corpus import Corpus
from snapshot.serve.access import Door
from snapshot.serve.calls import Rules
from snapshot.serve.http import MAX_BODY_BYTES
from snapshot.serve.keys import Grant, Keyring
from snapshot.serve.service import frozen_service
from tests.serve.world import (
    ANSWER,
    LATER,
    LONG,
    LONG_TEXT,
    OLD,
    PREVIEW,
    Q2,
    SHORT,
    UNKNOWN,
    WITHHELD,
    running,
)

VISIBLE = {PREVIEW, OLD, LONG, SHORT}


@pytest.fixture(scope="module")
def url(built):
    with Corpus.open(built) as corpus:
        service = frozen_service(corpus, corpus.cases, Rules(), unaudited=False)
        door = Door(Keyring(built.with_name("no.secret"), corpus.cases), Grant(Q2.case_id, "a"))
        with running(service, door) as address:
            yield address


@pytest.fixture(scope="module")
def http(url):
    with httpx.Client(base_url=url, trust_env=False) as client:
        yield client


@pytest.fixture
def exa(url):
    return Exa("any key at all", base_url=url)


def urls(response):
    return {result.url for result in response.results}


def test_search_with_the_sdks_defaults(exa):
    results = {result.url: result for result in exa.search("acme").results}
    assert set(results) == VISIBLE
    assert results[LONG].text == LONG_TEXT[:10_000]
    assert (results[PREVIEW].id, results[PREVIEW].title) == (PREVIEW, "Acme preview")
    assert results[PREVIEW].published_date == "2026-07-19T00:00:00.000Z"
    assert results[OLD].published_date is None


def test_the_async_client(url):
    response = anyio.run(AsyncExa("key", url).search, "zeppelin")
    assert urls(response) == {LONG}


def test_content_options(exa):
    def only(**options):
        (result,) = exa.search("zeppelin", **options).results
        return result

    assert only(contents={"text": True}).text == LONG_TEXT
    assert only(contents=False).text is None
    highlighted = only(contents={"highlights": {"max_characters": 60}, "summary": True})
    assert highlighted.text is None and "zeppelin" in highlighted.summary
    (highlight,) = highlighted.highlights
    assert "zeppelin" in highlight and len(highlight) <= 60
    assert "zeppelin" not in only(contents={"highlights": {"query": "risk"}}).highlights[0]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"include_domains": ["news.example"]}, {PREVIEW, SHORT}),
        ({"include_domains": ["news.example/acme"]}, {PREVIEW}),
        ({"include_domains": ["*.blog.example"]}, {OLD}),
        ({"exclude_domains": ["news.example", "filings.example"]}, {OLD}),
        ({"start_published_date": "2026-07-01"}, {PREVIEW, SHORT}),
        ({"end_published_date": "2026-02-15T00:00:00.000Z"}, {LONG}),
        ({"contents": {"snapshot_as_of": "2026-04-01"}}, {OLD, LONG}),
        ({"contents": {"snapshot_as_of": "2026-12-01T00:00:00Z"}}, VISIBLE),
        ({"contents": {"snapshot_as_of": "9999-01-01T00:00:00Z"}}, VISIBLE),
    ],
)
def test_filters_narrow_and_never_widen(exa, options, expected):
    assert urls(exa.search("acme", **options)) == expected


@pytest.mark.parametrize(
    "narrowing",
    [{"snapshotAsOf": "2026-04-01"}, {"contents": {"crawledBeforeDate": "2026-04-01"}}],
)
def test_a_misplaced_or_old_name_for_the_time_still_narrows(http, narrowing):
    results = http.post("/search", json={"query": "acme", **narrowing}).json()["results"]
    assert {result["url"] for result in results} == {OLD, LONG}


def test_contents_reports_each_url(exa):
    response = exa.get_contents([WITHHELD, PREVIEW, LATER], snapshot_as_of="2027-01-01", text=True)
    assert urls(response) == {PREVIEW} and "August 5" in response.results[0].text
    assert [(status.id, status.status) for status in response.statuses] == [
        (WITHHELD, "error"),
        (PREVIEW, "success"),
        (LATER, "error"),
    ]
    assert not exa.get_contents(PREVIEW, snapshot_as_of="2026-04-01").results


def test_contents_takes_ids_and_echoes_them(http):
    variant = PREVIEW.replace("https", "http") + "/"
    (result,) = http.post("/contents", json={"ids": [variant]}).json()["results"]
    assert (result["id"], result["url"]) == (variant, PREVIEW) and result["text"]


def test_withheld_later_and_unknown_urls_get_the_same_reply(http):
    def reply(page):
        response = http.post("/contents", json={"urls": [page]})
        headers = {k: v for k, v in response.headers.items() if k != "content-length"}
        return response.status_code, headers, response.text.replace(page, "URL")

    assert reply(WITHHELD) == reply(LATER) == reply(UNKNOWN)
    status, _, body = reply(WITHHELD)
    assert status == 200 and json.loads(body)["statuses"][0]["error"]["tag"] == "CONTENT_NOT_CACHED"


def test_options_that_exa_has_and_we_lack_are_tolerated(http):
    extras = {
        "type": "neural",
        "useAutoprompt": False,
        "category": "news",
        "includeText": ["x"],
        "includeDomains": None,
        "userLocation": "US",
        "stream": True,
        "somethingNew": {},
        "contents": {"livecrawl": "always", "maxAgeHours": 0, "subpages": 2, "text": True},
    }
    response = http.post("/search", json={"query": "acme earnings", "numResults": 10**9, **extras})
    assert {result["url"] for result in response.json()["results"]} == VISIBLE
    assert ANSWER not in response.text


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/search", b"{", 400),
        ("/search", b"\xff\xfe\x00", 400),
        ("/search", b"[" * 100_000, 400),
        ("/search", b'["acme"]', 400),
        ("/search", {"query": " "}, 400),
        ("/search", {"query": "a" * 4001}, 400),
        ("/search", {"query": "a", "numResults": 0}, 400),
        ("/search", {"query": "a", "contents": {"snapshotAsOf": "last week"}}, 400),
        ("/search", {"includeDomains": [""], "query": "a"}, 400),
        ("/contents", {"urls": []}, 400),
        ("/contents", {"urls": [PREVIEW] * 101}, 400),
        ("/search", {"query": "a", "pad": "x" * MAX_BODY_BYTES}, 413),
        ("/answer", {"query": "a"}, 404),
        ("/findSimilar", {"url": PREVIEW}, 404),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_come_in_exas_envelope(http, path, body, status):
    response = http.post(path, content=body if isinstance(body, bytes) else json.dumps(body))
    assert response.status_code == status
    assert set(response.json()) == {"requestId", "error", "tag"}


def test_bodies_past_the_limit_are_refused_without_a_length_too(http):
    for path in ("/search", "/mcp"):
        chunks = iter([b" " * MAX_BODY_BYTES, b"{}"])
        assert http.post(path, content=chunks).status_code == 413


def test_a_base_url_may_end_in_a_slash(http, url):
    assert http.post(f"{url}//search", json={"query": "zeppelin"}).json()["results"]


def test_no_reply_tells_the_time(http):
    def replies():
        return [
            http.post("/search", json={"query": "zeppelin"}),
            http.post("/contents", json={"urls": [WITHHELD]}),
            http.post("/search", content=b"{"),
            http.post("/mcp", json={}),
            http.get("/mcp"),
            http.get("/"),
        ]

    for first, second in zip(replies(), replies(), strict=True):
        assert set(first.headers) <= {"content-length", "content-type", "allow"}
        assert first.content == second.content
        assert datetime.now(UTC).date().isoformat() not in first.text


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "site.example"}, 421),
        ({"Origin": "https://site.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:1", "Origin": "http://localhost:6274"}, 200),
    ],
)
def test_without_a_key_only_local_programs_are_served(http, headers, status):
    assert http.post("/search", json={"query": "a"}, headers=headers).status_code == status
