import json
import socket
import stat
from base64 import urlsafe_b64encode

import httpx
import pytest
from exa_py import Exa
from hypothesis import given
from hypothesis import strategies as st

from snapshot.serve.keys import Grant, Keyring, default_secret_path
from tests.builders import make_case, write_jsonl
from tests.serve.world import (
    ANSWER,
    LATER,
    PREVIEW,
    Q2,
    Q3,
    UNKNOWN,
    WITHHELD,
    log_lines,
    over_http,
    text_of,
    urls_in,
)

CASES = {case.case_id: case for case in (Q2, Q3)}


@pytest.fixture
def token(run, sealed):
    def issue(case, *options):
        return run("snapshot", "token", sealed, "--case", case.case_id, *options).stdout.strip()

    return issue


@pytest.fixture
def keyring(tmp_path):
    ring = Keyring(tmp_path / "secret", CASES)
    ring.ensure_secret()
    return ring


def post(url, path, body=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    body = body or {"query": "acme"}
    return httpx.post(url + path, json=body, headers=headers, trust_env=False, verify=False)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_key_alone_picks_the_view_over_mcp(serve, sealed, token, mode):
    other = {"case": Q3.case_id, "case_id": Q3.case_id, "as_of": Q3.cutoff_iso}
    calls = [
        ("asof_search", {"query": "acme earnings", **other}),
        *(("asof_read", {"doc_id": page, **other}) for page in (LATER, WITHHELD, UNKNOWN)),
    ]

    def use(url):
        return [over_http(url, *calls, key=token(case), mode=mode) for case in (Q2, Q3)]

    (found, *reads), (found_later, read_later, *_) = serve("snapshot", sealed, use=use)

    assert PREVIEW in urls_in(text_of(found)) and ANSWER not in text_of(found)
    assert reads[0].is_error and reads[0] == reads[1] == reads[2]
    assert LATER in urls_in(text_of(found_later)) and ANSWER in text_of(read_later)


def test_the_key_alone_picks_the_view_over_exas_routes(serve, sealed, token, tmp_path):
    def use(url):
        early, late = token(Q2, "--attempt", "one"), token(Q3, "--attempt", "two")
        assert Exa(late, base_url=url).get_contents(LATER).results
        assert not Exa(early, base_url=url).get_contents(LATER).results
        asked = {"query": "acme", "urls": [LATER], "text": True, "snapshotAsOf": Q3.cutoff_iso}
        asked |= {"case_id": Q3.case_id, "apiKey": late}
        for path in ("/search", "/contents"):
            response = post(
                url, f"{path}?case={Q3.case_id}", asked, authorization=f"Bearer {early}"
            )
            assert response.status_code == 200 and ANSWER not in response.text

    serve("snapshot", sealed, "--log", tmp_path / "log", use=use)

    attempts = [(line["case_id"], line["attempt_id"]) for line in log_lines(tmp_path / "log")]
    assert attempts == [(Q2.case_id, "one")] * 3 + [(Q3.case_id, "two")]


def test_every_route_turns_away_a_missing_or_altered_key(serve, sealed, token, tmp_path):
    prefix, _, signature = token(Q2, "--attempt", "a").split(".")
    turned = ".".join([prefix, token(Q3, "--attempt", "a").split(".")[1], signature])
    foreign = token(Q3, "--secret", tmp_path / "another.secret")

    def use(url):
        return {
            (response.status_code, response.text)
            for path in ("/search", "/contents", "/mcp")
            for key in ("", "anything", Q3.case_id, turned, foreign)
            for response in [post(url, path, x_api_key=key)]
        }

    ((status, body),) = serve("snapshot", sealed, use=use)
    assert status == 401 and json.loads(body)["tag"] == "INVALID_API_KEY"


def test_with_a_case_any_key_works_but_one_for_another_case(serve, sealed, token):
    def use(url):
        keys = ("anything", token(Q3), token(Q2))
        (result,) = over_http(url, ("asof_read", {"doc_id": LATER}))
        return result.is_error, [post(url, "/search", x_api_key=key).status_code for key in keys]

    assert serve("snapshot", sealed, "--case", Q3.case_id, use=use) == (False, [200, 200, 401])


def test_a_key_may_be_required_for_one_case_and_then_works_through_a_proxy(serve, sealed, token):
    def use(url):
        keys = ("anything", token(Q2), token(Q3))
        return [post(url, "/search", x_api_key=key, host="corpus").status_code for key in keys]

    assert serve("snapshot", sealed, "--case", Q2.case_id, "--require-key", use=use) == [
        401,
        200,
        401,
    ]


def test_a_spent_budget_is_exas_402(serve, sealed, token):
    def use(url):
        one, other = token(Q2), token(Q2)
        return [post(url, "/search", x_api_key=key).status_code for key in (one, one, other)]

    assert serve("snapshot", sealed, "--max-calls", 1, use=use) == [200, 402, 200]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "127.0.0.1.example"])
def test_other_addresses_are_refused_without_keys(run, sealed, monkeypatch, host):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it tried to bind"))
    result = run("snapshot", "serve", sealed, "--case", Q2.case_id, "--http", "--host", host)
    assert result.exit_code == 2 and "--require-key" in result.stderr


def test_a_port_in_use_is_explained(run, sealed):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("snapshot", "serve", sealed, "--http", "--port", taken.getsockname()[1])
    assert result.exit_code == 2 and "another --port" in result.stderr


def test_the_secret_is_private_and_outside_the_sealed_file(sealed, token):
    before = sealed.read_bytes()
    assert token(Q2, "--attempt", "a") == token(Q2, "--attempt", "a") != token(Q2)
    assert sealed.read_bytes() == before
    assert stat.S_IMODE(default_secret_path(sealed).stat().st_mode) == 0o600


def test_an_empty_secret_is_refused(run, sealed):
    default_secret_path(sealed).write_text("\n")
    result = run("snapshot", "token", sealed, "--case", Q2.case_id)
    assert result.exit_code == 2 and "at least 32" in result.stderr


def test_keys_for_all_cases(run, sealed):
    printed = run("snapshot", "token", sealed, "--all", "--attempt", "r1").stdout
    ring = Keyring(default_secret_path(sealed), CASES)
    grants = [ring.check(json.loads(line)["key"]) for line in printed.splitlines()]
    assert grants == [Grant(Q2.case_id, "r1"), Grant(Q3.case_id, "r1")]


def test_an_unaudited_corpus_is_served_only_on_request_and_marked(serve, unsealed, tmp_path):
    cases = write_jsonl(tmp_path / "cases.jsonl", [make_case(case_id="NEW").to_json()])

    def use(url):
        return {page["url"] for page in post(url, "/search").json()["results"]}

    for choice in (["--cases", cases, "--case", "NEW"], ["--as-of", "2026-08-01"]):
        found = serve(
            "snapshot", unsealed, "--unaudited", *choice, "--log", tmp_path / "log", use=use
        )
        assert WITHHELD in found and LATER not in found
    assert [line["mode"] for line in log_lines(tmp_path / "log")] == ["unaudited"] * 2


def test_a_key_ends_with_its_cutoff(keyring, tmp_path):
    key = keyring.issue(Grant(Q2.case_id, "a"))
    resealed = Keyring(tmp_path / "secret", {Q2.case_id: make_case(cutoff_iso=Q3.cutoff_iso)})
    assert keyring.check(key) and resealed.check(key) is None


@given(attempt=st.text(), place=st.integers(0), character=st.characters())
def test_a_key_with_any_character_changed_grants_nothing(keyring, attempt, place, character):
    key = keyring.issue(Grant(Q2.case_id, attempt))
    place %= len(key)
    changed = key[:place] + character + key[place + 1 :]
    assert keyring.check(changed) == (Grant(Q2.case_id, attempt) if changed == key else None)


@given(claim=st.binary() | st.sampled_from([b"[" * 5000, b"null", b'[[],""]']))
def test_no_claim_crashes_the_check(keyring, claim):
    assert keyring.check(f"snap1.{urlsafe_b64encode(claim).decode()}.é") is None
