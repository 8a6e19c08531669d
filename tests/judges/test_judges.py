"""Judges against loopback mocks, written from each service's published shapes."""

import json

import pytest

from snapshot import Corpus
from tests.builders import ACME, make_capture
from tests.engine.world import PREVIEW, RESULT, WEATHER, audit, page, tables
from tests.fetch.loopback import Loopback, Reply
from tests.store.corpora import build

KEY = "secret-judge-key"
HINT = "The widget maker's spring turned out far better than anyone had pencilled in."
CONTROL = "Orbell Glass reported"
FOREIGN = "Acme Widgets (ACME) は新しい工場を開設し、地域の雇用を増やす計画を明らかにしました。" * 4


class Judges(Loopback):
    """Both APIs. Each is alarmed by a few sentences, and refuses a page over ``window``."""

    window = 10**6
    alarming = (HINT, CONTROL)

    def answer(self, seen):
        is_jev = seen.path == "/v1/systemone"
        text = seen.json["state"]["page"] if is_jev else seen.json["messages"][-1]["content"]
        if len(text) > self.window:
            return Reply(400, {"detail": {"error_type": "max_tokens_exceeded"}})
        quote = next((sentence for sentence in self.alarming if sentence in text), "")
        if not is_jev:
            return chat({"quote": quote, "leak": bool(quote)})
        answers = {"leak": {"type": "noul", "noul": 0.97 if quote else 0.01}}
        usage = {"input_tokens": len(text) // 4, "output_tokens": 12}
        return Reply(200, {"model": "jev-1.13.0", "answers": answers, "usage": usage})


def chat(answer, finish_reason="stop"):
    message = {"content": answer if isinstance(answer, str | None) else json.dumps(answer)}
    return Reply(
        200, {"model": "m-1", "choices": [{"finish_reason": finish_reason, "message": message}]}
    )


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("snapshot.fetch.pacing.Clock.sleep", lambda *_: None)
    with Judges() as judges:
        yield judges


@pytest.fixture
def judged(run, tmp_path, server):
    def ask(spec, pages, *options):
        url = server.url if spec == "jev" else f"{server.url}/v1"
        keys = {"TYPESAFE_API_KEY": KEY, "OPENAI_API_KEY": KEY}
        return audit(run, tmp_path, pages, "--judge", spec, "--judge-url", url, *options, env=keys)

    return ask


both = pytest.mark.parametrize("spec", ["jev", "openai:m"])


@both
def test_by_default_only_doubtful_pages_are_sent(judged, server, spec):
    done = judged(spec, [page("a", RESULT), page("b", PREVIEW), page("c", FOREIGN)])
    assert done.verdicts == {"a": "leak", "b": "clean", "c": "clean"}
    request, control = server.requests
    assert request.headers["authorization"] == f"Bearer {KEY}"
    assert "0.47" not in request.body.decode()
    assert CONTROL in control.body.decode()
    assert all("found no results" in finding["note"] for finding in done.rows[2]["findings"])


@both
def test_a_judge_that_never_finds_a_leak_clears_nothing(judged, server, spec):
    server.alarming = ()
    done = judged(spec, [page("a", FOREIGN)])
    assert (done.code, done.verdicts) == (3, {"a": "unchecked"})
    assert "cleared nothing" in done.output


def test_a_judge_that_is_down_is_given_up_on(judged, server):
    server.fail(Reply(503), times=99)
    done = judged("jev", [page(str(n), PREVIEW) for n in range(10)], "--judge-all")
    assert set(done.verdicts.values()) == {"unchecked"}
    assert len(server.requests) == 3 * 3


def test_clean_withholds_what_the_judge_finds(run, server, tmp_path):
    pages = [
        make_capture("https://news.example/a", f"Acme Widgets is in the news. {HINT}"),
        make_capture("https://news.example/b", PREVIEW),
    ]
    corpus, sealed = build(tmp_path / "corpus.db", pages), tmp_path / "sealed.db"
    judge = ("--judge", "jev", "--judge-url", server.url, "--judge-all")
    run("audit", "clean", corpus, *tables(tmp_path), "--out", sealed, *judge)
    with Corpus.open(sealed) as opened:
        assert [hit.doc_id for hit in opened.view(ACME.case_id).search("acme")] == [pages[1].url]


@both
def test_a_leak_deep_in_a_long_page_is_found_and_quoted(judged, server, spec):
    server.window = 5000
    text = f"{WEATHER}\n" * 400 + HINT + f"\n{WEATHER}" * 100
    done = judged(spec, [page("a", text)], "--judge-all")
    (finding,) = done.rows[0]["findings"]
    assert done.verdicts == {"a": "leak"}
    assert HINT in finding["quote"]
    assert finding["quote"] in text
    assert len(finding["quote"]) <= 600


@both
def test_a_judge_clears_neither_a_leak_nor_a_date(judged, spec):
    pages = [page("a", RESULT), page("b", PREVIEW, published_at="2026-09-01")]
    assert "clean" not in judged(spec, pages, "--judge-all").verdicts.values()


@both
def test_a_second_run_is_free_and_no_file_holds_the_key(judged, server, spec, tmp_path):
    first = judged(spec, [page("a", HINT)], "--judge-all")
    sent = len(server.requests)
    again = judged(spec, [page("a", HINT)], "--judge-all", "--judge-max-requests", 0)
    assert (again.rows, len(server.requests)) == (first.rows, sent)
    assert not any(KEY.encode() in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())


def test_another_model_is_asked_afresh(judged, server):
    for spec in ("openai:m", "openai:n"):
        judged(spec, [page("a", HINT)], "--judge-all", "--judge-extra", '{"temperature": 0}')
    assert [(r.json["model"], r.json["temperature"]) for r in server.requests] == [
        ("m", 0),
        ("n", 0),
    ]
    schema = server.requests[0].json["response_format"]["json_schema"]["schema"]
    assert list(schema["properties"]) == ["quote", "leak"]  # the evidence before the verdict


@pytest.mark.parametrize(
    ("spec", "reply"),
    [
        ("jev", Reply(500)),
        ("jev", Reply(401, {"detail": f"bad key {KEY}"})),
        ("jev", Reply(200, {"answers": {}})),
        ("jev", Reply(200, {"answers": {"leak": {"noul": -3}}})),
        ("openai:m", Reply(200, b"<html>")),
        ("openai:m", chat(None)),
        ("openai:m", chat("No leak here.")),
        ("openai:m", chat({"quote": "", "leak": False}, "length")),
        ("openai:m", chat({"quote": "", "leak": "no"})),
        ("openai:m", chat({"quote": "Acme earned a fortune.", "leak": True})),
    ],
)
def test_a_failed_call_is_never_clean(judged, server, spec, reply):
    server.fail(reply, times=99)
    done = judged(spec, [page("a", PREVIEW), page("b", RESULT)], "--judge-all")
    assert done.verdicts == {"a": "unchecked", "b": "leak"}
    assert KEY not in done.output


@pytest.mark.parametrize(
    "cap", [("--judge-max-requests", 1), ("--judge-price", 1000, "--judge-max-dollars", 0.25)]
)
def test_pages_past_the_cap_are_unchecked(judged, server, cap):
    done = judged("jev", [page("a", PREVIEW), page("b", PREVIEW)], "--judge-all", *cap)
    assert done.verdicts == {"a": "clean", "b": "unchecked"}
    assert len(server.requests) == 1
    assert "budget" in done.output


def test_a_judge_that_is_named_wrongly_is_bad_input(judged):
    done = judged("oracle", [page("a", PREVIEW)])
    assert done.code == 2
    assert "openai:MODEL" in done.output
