import io

import brotlicffi
import pytest

from snapshot.companies import CompanyIndex
from snapshot.extract import extract
from snapshot.fetch.sift import NewsFile, Window, sift
from tests.builders import ACME, make_case
from tests.fetch.archive_mocks import page, warc_record
from tests.fetch.loopback import Reply

BOLT = make_case(case_id="BOLT", company="Bolt Works", ticker="GO", cutoff_iso="2026-08-10T20:00Z")


def story(name, timestamp, text, **fields):
    return warc_record(f"https://news.example/{name}", timestamp, page(text, **fields))


def names(captures):
    return sorted(url.rpartition("/")[2] for url in captures)


@pytest.fixture
def news(commoncrawl):
    packed = brotlicffi.compress(page("Acme Widgets opens a plant."))
    commoncrawl.add_news("20260601000000", story("june", "20260601010000", "Acme Widgets in June."))
    commoncrawl.add_news(
        "20260731220000",
        story("july", "20260731230000", "Acme Widgets in July."),
        warc_record(
            "https://news.example/br", "20260801010000", packed, [("Content-Encoding", "br")]
        ),
        story("weather", "20260801020000", "GO outside today."),
        story("menu", "20260801030000", "A recipe for soup.", aside="<a>Acme Widgets</a>"),
    )
    commoncrawl.add_news(
        "20260803190000",
        story("preview", "20260803195959", "Acme Widgets will report."),
        story("results", "20260803200001", "Acme Widgets reported."),
        story("bolt", "20260803210000", "Bolt Works hires."),
    )
    commoncrawl.add_news("20260811000000", story("late", "20260811010000", "Bolt Works reported."))
    return commoncrawl


def test_only_pages_that_name_a_company_by_its_cutoff_are_extracted(
    fetch, news, visible, monkeypatch
):
    extracted = []

    def watched(body, media_type, url):
        extracted.append(url)
        return extract(body, media_type, url)

    monkeypatch.setattr("snapshot.sources.warc.extract", watched)
    outcome = fetch("commoncrawl", cases=[ACME, BOLT])
    assert names(visible(ACME)) == ["br", "july", "preview"]
    assert names(visible(BOLT)) == ["bolt", "br", "july", "preview"]
    assert names(extracted) == ["bolt", "br", "july", "menu", "preview"]
    assert outcome.skipped == {"company_not_in_article": 1}
    assert news.news_files_read() == ["20260731220000", "20260803190000"]
    assert {capture.source for capture in visible().values()} == {"cc-news"}


def test_a_date_range_takes_in_the_file_that_was_open_when_it_began(fetch, news, visible):
    fetch("commoncrawl", "--from", "2026-08-01", "--to", "2026-08-02")
    assert (names(visible()), news.news_files_read()) == (["br"], ["20260731220000"])


def test_a_file_is_streamed_once_even_if_the_corpus_is_lost(fetch, news, visible, corpus):
    first, before = fetch("commoncrawl"), visible()
    corpus.unlink()
    assert (first.requests, fetch("commoncrawl").requests) == (4, 0)
    assert visible() == before


def test_a_new_case_has_its_files_sifted_again(fetch, news, visible):
    fetch("commoncrawl")
    fetch("commoncrawl", cases=[ACME, BOLT])
    assert "bolt" in names(visible(BOLT))


def test_streams_survive_slow_downs_and_cuts(fetch, news, visible):
    news.fail(Reply(503), when="-20260731")
    news.cut(at=700, times=2, when="-20260731")
    whole = news.files["/crawl-data/CC-NEWS/2026/08/CC-NEWS-20260803190000-00001.warc.gz"]
    news.fail(Reply(200, whole[:300]), when="-20260803")  # short, with nothing in HTTP to show it
    assert fetch("commoncrawl").exit_code == 0
    assert names(visible()) == ["br", "july", "preview"]


def test_a_failing_file_fails_its_cases_and_leaves_the_rest(fetch, news, visible):
    news.fail(Reply(500), times=5, when="-20260731")
    outcome = fetch("commoncrawl", "--news-days", 7, cases=[ACME, BOLT])
    assert (list(outcome.failed), names(visible())) == ([ACME.case_id], ["preview"])
    assert fetch("commoncrawl", "--news-days", 7, cases=[ACME, BOLT]).requests == 1


@pytest.mark.parametrize("body", [b"", b"<html>Back soon</html>\n"])
def test_an_answer_that_is_no_warc_does_not_count_as_sifted(fetch, news, visible, body):
    news.fail(Reply(200, body), when="-20260731")
    assert [fetch("commoncrawl").exit_code for _ in range(2)] == [1, 0]
    assert names(visible()) == ["br", "july", "preview"]


@pytest.mark.parametrize(
    ("reply", "tried"), [(Reply(429, headers={"Retry-After": "86400"}), 1), (Reply(403), 5)]
)
def test_a_service_that_refuses_is_not_asked_for_every_file(fetch, commoncrawl, reply, tried):
    for hour in range(8):
        commoncrawl.add_news(f"202608010{hour}0000", story("a", "20260801090000", "Soup."))
    commoncrawl.fail(reply, times=8, when=".warc.gz")
    assert (fetch("commoncrawl").exit_code, len(commoncrawl.news_files_read())) == (1, tried)


@pytest.mark.parametrize(
    "flag", ["--crawl=CC-MAIN-2026-26", "--lookback-days=3", "--from=0001-01-01"]
)
def test_a_mistaken_flag_streams_nothing(fetch, news, flag):
    assert (fetch("commoncrawl", flag).exit_code, news.requests) == (2, [])


def test_news_days_beside_urls_asks_for_news_too(fetch, news, visible):
    news.add("CC-MAIN-2026-30", "https://acme.example/ir", "20260720000000", page("Acme Widgets."))
    fetch("commoncrawl", "--url", "https://acme.example/ir", "--news-days", 1)
    assert names(visible()) == ["ir", "preview"]


def test_the_budget_covers_what_workers_send(fetch, news):
    news.fail(Reply(503), when=".warc.gz")
    assert (fetch("commoncrawl", "--max-requests", 3).exit_code, len(news.requests)) == (1, 3)
    assert fetch("commoncrawl", "--max-requests", 2).exit_code == 0


def test_a_dry_run_estimates_files_then_counts_them(fetch, news, corpus):
    planned = fetch("commoncrawl", "--dry-run")
    assert (planned.requests, planned.further_requests) == (2, 31 * 16)
    assert (news.requests, corpus.parent.exists()) == ([], False)
    fetch("commoncrawl", "--max-requests", 2)
    planned = fetch("commoncrawl", "--dry-run")
    assert (planned.requests, planned.further_requests) == (2, 0)


def test_an_empty_range_is_said_to_be_empty(fetch, news):
    assert "no files" in fetch("commoncrawl", "--from", "2026-09-01").said
    assert fetch("commoncrawl", "--from", "2026-08-02", "--to", "2026-08-01").exit_code == 2


def test_a_file_counts_against_the_budget_of_each_case_that_wants_it(fetch, news):
    outcome = fetch("commoncrawl", "--max-case-requests", 3)  # two lists, then one file
    assert (outcome.exit_code, len(news.news_files_read())) == (1, 1)
    assert fetch("commoncrawl", "--max-case-requests", 1).exit_code == 0


@pytest.mark.parametrize(
    ("html", "is_kept"),
    [
        ("<p><b>Bolt</b>\n  <i>Works</i> hires.", True),
        ("<p>The grocer (<a href='/q'>GO</a>) hires.", True),
        ("<p>Bolt&nbsp;Works hires.", True),
        ('<script type="application/ld+json">{"articleBody": "Bolt Works hires."}</script>', True),
        ("<SCRIPT>if (a<b) show('Bolt Works')</SCRIPT><p title='Bolt Works'>Soup.", False),
        ("<script>a</script><style>b</style><p>1 < 2 for Bolt Works.", True),
        ("<script " * 100_000 + "Bolt Works", False),
    ],
    ids=range(7),
)
def test_names_count_in_a_pages_text_and_not_in_its_markup(html, is_kept):
    record = warc_record("https://news.example/", "20260801000000", html.encode())
    file = NewsFile("news", {BOLT.case_id: Window(BOLT.cutoff.replace(month=1), BOLT.cutoff)})
    assert bool(sift(io.BytesIO(record), file, CompanyIndex([BOLT])).kept) == is_kept
