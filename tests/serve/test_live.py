import json

import pytest
from exa_py import Exa

from audit.screen import Screen
from snapshot.corpus import Corpus
from snapshot.tools import Toolkit
from tests.builders import write_jsonl
from tests.fetch.exa_mock import KEY, ExaMock, exa_error
from tests.serve.world import (
    ANSWER,
    LATER,
    OLD,
    PREVIEW,
    Q2,
    Q3,
    RESULTS,
    UNKNOWN,
    WITHHELD,
    log_lines,
    over_http,
    text_of,
    urls_in,
)

FRESH = "https://wire.example/sprockets"
LEAKY = "https://wire.example/early"
SEARCH = ("asof_search", {"query": "sprockets acme"})
# The provider matches whole words, so only a page that is already stored can answer this.
STORED_ONLY = ("asof_search", {"query": "sprocket"})


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setenv("EXA_API_KEY", KEY)
    monkeypatch.setattr("snapshot.fetch.pacing.Clock.sleep", lambda *_: None)
    with ExaMock() as mock:
        mock.add(FRESH, "Acme Widgets now makes sprockets too.", title="Sprockets")
        mock.add(FRESH, f"{RESULTS} It makes sprockets too.", crawled="2026-08-06T00:00:00Z")
        mock.add(LEAKY, f"{RESULTS} Its sprockets sold well.")
        yield mock


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cases = write_jsonl(tmp_path / "cases.jsonl", [Q2.to_json(), Q3.to_json()])
    answers = write_jsonl(tmp_path / "answers.jsonl", [{"case_id": Q2.case_id, "eps": ANSWER}])
    return ["--cases", cases, "--answers", answers, "--workers", 1]


@pytest.fixture
def options(provider, files):
    return ["--upstream", "exa", "--base-url", provider.url, *files]


@pytest.fixture
def ask(serve, unsealed, options, tmp_path):
    """Start a live server for one attempt, make the calls, and stop it."""

    def results(*calls, attempt="a"):
        own = ["--case", Q2.case_id, "--attempt", attempt, "--log", tmp_path / "log"]
        return serve("audit", unsealed, *options, *own, use=lambda url: over_http(url, *calls))

    return results


def read(url):
    return "asof_read", {"doc_id": url}


def test_fetched_and_starting_pages_are_screened_before_they_are_shown(ask, provider, unsealed):
    found, fresh, *missing = ask(SEARCH, *map(read, (FRESH, LEAKY, WITHHELD, LATER, UNKNOWN)))

    assert {FRESH, PREVIEW, OLD} <= urls_in(text_of(found))
    assert not fresh.is_error and f"${ANSWER}" not in text_of(found) + text_of(fresh)
    assert missing[0].is_error and all(result == missing[0] for result in missing)
    bodies = [seen.json.get("contents", seen.json) for seen in provider.requests]
    assert [body["snapshotAsOf"] for body in bodies] == ["2026-08-03T20:00:00Z"] * 5
    with Corpus.open(unsealed) as corpus:
        assert {FRESH, LEAKY} <= {entry.url for entry in corpus.entries()}


def test_reading_a_hit_does_not_buy_it_again(ask, provider):
    _, page = ask(SEARCH, read(FRESH))
    assert "now makes sprockets" in text_of(page) and provider.paths() == ["/search"]


def test_an_attempt_sees_its_own_fetches_and_no_others_across_restarts(ask):
    ask(SEARCH, attempt="a")
    assert urls_in(text_of(*ask(STORED_ONLY, attempt="b"))) == set()
    assert urls_in(text_of(*ask(STORED_ONLY, attempt="a"))) == {FRESH}


def test_attempts_on_one_server_are_apart_and_a_missing_corpus_is_made(
    serve, run, options, tmp_path
):
    corpus = tmp_path / "new.db"

    def use(url):
        one, other = (
            Exa(run("snapshot", "token", corpus, "--case", Q2.case_id).stdout.strip(), base_url=url)
            for _ in range(2)
        )
        searches = [(one, "sprockets"), (other, "sprocket"), (one, "sprocket")]
        return [[page.url for page in exa.search(query).results] for exa, query in searches]

    assert serve("audit", corpus, *options, use=use) == [[FRESH], [], [FRESH]]


@pytest.mark.parametrize("error", [(500, "INTERNAL_ERROR"), (403, "SNAPSHOT_TRIAL_EXHAUSTED")])
def test_when_the_provider_fails_only_screened_pages_get_out(ask, provider, tmp_path, error):
    provider.fail(exa_error(*error), times=100)

    found, withheld, unknown = ask(SEARCH, read(WITHHELD), read(UNKNOWN))

    assert PREVIEW in urls_in(text_of(found)) and WITHHELD not in urls_in(text_of(found))
    assert withheld == unknown and text_of(unknown).startswith("The search service could not")
    assert all(str(error[0]) in line["warning"] for line in log_lines(tmp_path / "log"))


def test_a_page_that_cannot_be_screened_looks_unknown(ask, monkeypatch):
    check = Screen.check

    def crash_on_fetched(self, capture, *rest, **options):
        assert capture.source != "exa"
        return check(self, capture, *rest, **options)

    monkeypatch.setattr(Screen, "check", crash_on_fetched)
    found, fresh, unknown = ask(SEARCH, read(FRESH), read(UNKNOWN))
    assert not {FRESH, LEAKY} & urls_in(text_of(found)) and fresh == unknown


def test_the_report_names_the_mode_and_the_corpus_can_be_sealed(
    ask, run, files, unsealed, tmp_path
):
    ask(SEARCH)

    audited = run("audit", "run", tmp_path / "log", *files, "--out", tmp_path / "report")
    assert audited.exit_code == 0, audited.output
    assert "today's ranking" in json.dumps(
        json.loads((tmp_path / "report/summary.json").read_text())
    )

    assert run("audit", "clean", unsealed, *files, "--out", tmp_path / "s.db").exit_code == 0
    with Toolkit(tmp_path / "s.db") as toolkit:
        assert urls_in(toolkit.tools(Q2.case_id).call(*STORED_ONLY).text) == {FRESH}


def test_what_cannot_be_served_live_is_refused(run, options, sealed, unsealed, tmp_path):
    def refusal(corpus, *choice):
        result = run("audit", "serve", corpus, *options, *choice)
        assert result.exit_code == 2
        return result.stderr

    assert "sealed" in refusal(sealed, "--case", Q2.case_id)
    task = write_jsonl(tmp_path / "task.json", [Q2.to_json() | {"case_id": "OTHER"}])
    assert "no case 'OTHER'" in refusal(unsealed, "--task", task)
    write_jsonl(tmp_path / "corpus.db.fetches.jsonl", [{"version": 2}])
    assert "Upgrade" in refusal(unsealed, "--case", Q2.case_id)
