import gzip
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from snapshot.errors import InputError, ServiceError
from snapshot.fetch.client import Client
from snapshot.fetch.errors import Busy, NotSaved, OverBudget, Stopped
from snapshot.fetch.pacing import Budget, charging
from snapshot.fetch.responses import Request, Response
from snapshot.fetch.service import Access, Service
from snapshot.fetch.stream import download
from snapshot.fetch.wire import Wire
from tests.fetch.loopback import Reply

SERVICE = Service("test", "Test", ("a.invalid", "b.invalid"), {"": 2}, paid=True)


@pytest.fixture
def connect(server, tmp_path):
    server.files.update({"/1": b"one", "/2": b"two", "/3": b"three"})
    return lambda **settings: Client(SERVICE, server.access(responses=tmp_path, **settings))


def get(client, path="/1", **fields):
    return client.get(Request(f"https://a.invalid{path}", **fields), lambda reply: reply.body)


def times(server):
    return [seen.at for seen in server.requests]


def test_a_saved_response_is_never_asked_for_again(connect, server):
    assert [get(connect()), get(connect()), get(connect(budget=Budget(0)))] == [b"one"] * 3
    assert server.paths() == ["/1"]


def test_clients_and_threads_that_want_the_same_response_share_one_request(connect, server):
    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(get, [connect(), connect()] * 8)) == {b"one"}
    assert server.paths() == ["/1"]


def test_a_stand_ins_responses_do_not_pass_for_the_services(connect, tmp_path):
    get(connect())
    with pytest.raises(NotSaved):
        get(connect(base_url="http://127.0.0.1:1/mirror", dry_run=True))


def test_naming_the_services_own_address_buys_nothing_again():
    own, named = (Client(SERVICE, Access(url)) for url in (None, "https://a.invalid/"))
    here, there = Request("https://a.invalid/1"), Request("https://b.invalid/1")
    assert own.key(here) == named.key(here) and own.key(there) != named.key(there)


def test_a_proxy_that_cannot_be_used_is_named_without_its_password(connect, server, monkeypatch):
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.setenv("https_proxy", server.url.replace("http://", "ftp://me:hush@"))
    with pytest.raises(Stopped, match="HTTPS_PROXY") as refusal:
        get(connect())
    assert "hush" not in str(refusal.value)


def test_requests_keep_to_the_rate(connect, server):
    client = connect()
    for path in ("/1", "/2", "/3"):
        get(client, path)
    assert times(server) == [0, 0.5, 1]


def test_the_rate_can_only_be_raised_for_another_server(server):
    def gap(**settings):
        wire = Wire(SERVICE, Access(clock=server.clock, **settings))
        wire.take_turn(Request(""))
        start = server.clock.now
        wire.take_turn(Request(""))
        return server.clock.now - start

    assert [gap(rate=8), gap(rate=1), gap(rate=8, base_url=server.url)] == [0.5, 1, 0.125]


@pytest.mark.parametrize(
    "headers",
    [
        {"Retry-After": "90"},
        {"Retry-After": "Wed, 01 Jul 2026 20:01:30 GMT", "Date": "Wed, 01 Jul 2026 20:00:00 GMT"},
    ],
)
def test_retry_after_is_honoured(connect, server, headers):
    server.fail(Reply(429, headers=headers))
    assert get(connect()) == b"one"
    assert times(server) == [0, 90]


def test_retry_after_outlasts_the_request_that_met_it(connect, server):
    server.fail(Reply(503, headers={"Retry-After": "30"}))
    client = connect(retries=0)
    with pytest.raises(Busy):
        get(client)
    get(client, "/2")
    assert times(server) == [0, 30]


def test_a_pause_of_hours_stops_the_run(connect, server):
    server.fail(Reply(429, headers={"Retry-After": "86400"}))
    client = connect()
    for path in ("/1", "/2"):
        with pytest.raises(Stopped, match="86,400 s"):
            get(client, path)
    assert times(server) == [0]


def test_waits_double_until_the_retries_run_out_and_no_error_is_saved(connect, server):
    server.fail(Reply(500, headers={"Retry-After": "soon"}), times=5)
    with pytest.raises(Busy, match="500"):
        get(connect())
    assert times(server) == [0, 0.5, 1.5, 3.5, 7.5]
    assert get(connect()) == b"one"


def test_a_cut_connection_is_retried(connect, server):
    server.cut(at=2)
    assert get(connect(), "/3") == b"three"


def test_a_silent_server_times_out(connect, server):
    released = threading.Event()
    server.on_request = lambda _: released.wait()
    with pytest.raises(Busy, match="Timeout"):
        get(connect(timeout=0.02, retries=0))
    released.set()


def test_budgets_count_retries_and_cases(connect, server):
    server.fail(Reply(500))
    client = connect(budget=Budget(total=3, per_case=2))
    with charging("A"):
        get(client)
        with pytest.raises(OverBudget, match="per case"):
            get(client, "/2")
    with charging("B"):
        get(client, "/2")
        with pytest.raises(OverBudget, match="this run"):
            get(client, "/3")
    assert server.paths() == ["/1", "/1", "/2"]


def test_redirects_are_followed_on_the_same_server_only(connect, server, elsewhere):
    server.files["/near"] = Reply(301, headers={"Location": f"{server.url}/2"})
    server.files["/far"] = Reply(307, headers={"Location": f"{elsewhere.url}/2"})
    server.files["/loop"] = Reply(302, headers={"Location": "loop"})
    assert get(connect(), "/near") == b"two"
    with pytest.raises(ServiceError, match="another host"):
        get(connect(), "/far")
    with pytest.raises(ServiceError, match="loop"):
        get(connect(), "/loop")
    assert elsewhere.requests == []


@pytest.mark.parametrize("location", ["http://b.invalid/x?y=1", "/mirror/x?y=1", "x?y=1"])
def test_one_base_url_stands_for_all_hosts_also_in_redirects(server, location):
    wire = Wire(SERVICE, server.access(base_url=f"{server.url}/mirror/"))
    moved = Response(f"{server.url}/mirror/1", 302, {"location": location}, b"", datetime.now(UTC))
    target = wire.redirect_target("https://a.invalid/1", moved)
    assert wire.address(target) == f"{server.url}/mirror/x?y=1"


@pytest.mark.parametrize("url", ["127.0.0.1:80", "ftp://127.0.0.1", "http://me:hush@127.0.0.1", ""])
def test_a_bad_base_url_is_refused_without_repeating_it(url):
    with pytest.raises(InputError, match="base URL") as refusal:
        Access(base_url=url)
    assert "hush" not in str(refusal.value)


def test_a_response_past_its_limit_is_refused(connect, server):
    server.files["/bomb"] = Reply(200, gzip.compress(bytes(10**6)), {"Content-Encoding": "gzip"})
    with pytest.raises(ServiceError, match="more than 1,000 bytes"):
        get(connect(), "/bomb", max_bytes=1000)


def test_an_unreadable_response_is_kept_aside_and_asked_for_again(connect, server, tmp_path):
    server.files["/json"] = {"fine": True}
    server.fail(Reply(200, b"<html>Back soon</html>"))
    request = Request("https://a.invalid/json")
    with pytest.raises(ServiceError, match="asks again"):
        connect().get(request, Response.json)
    assert connect().get(request, Response.json) == {"fine": True}
    (kept,) = tmp_path.rglob("*.unreadable.gz")
    assert gzip.decompress(kept.read_bytes()).endswith(b"Back soon</html>")


def test_a_listing_saved_before_the_cutoff_is_renewed_once_a_run(connect, server):
    get(connect())
    get(connect(), stale_before=datetime.now(UTC) - timedelta(days=1))
    assert len(server.requests) == 1
    client, tomorrow = connect(), datetime.now(UTC) + timedelta(days=1)
    get(client, stale_before=tomorrow)
    get(client, stale_before=tomorrow)
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda saved: gzip.compress(saved.replace(b'"version": 1', b'"version": 2')), "newer"),
        (lambda saved: gzip.compress(saved)[:-9], "damaged"),
    ],
)
def test_a_newer_or_damaged_file_is_not_bought_again(connect, server, tmp_path, change, message):
    get(connect())
    (path,) = tmp_path.rglob("*.gz")
    path.write_bytes(change(gzip.decompress(path.read_bytes())))
    with pytest.raises(InputError, match=message):
        get(connect())
    assert len(server.requests) == 1


def test_nothing_is_bought_where_it_cannot_be_saved(connect, server, tmp_path):
    (tmp_path / "test").write_text("a file where the folder belongs")
    with pytest.raises(OSError):
        get(connect())
    assert server.requests == []


def test_ctrl_c_waits_for_a_paid_response(connect, server):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    main = threading.main_thread().ident
    server.on_request = lambda _: signal.pthread_kill(main, signal.SIGINT)
    try:
        with pytest.raises(KeyboardInterrupt):
            get(connect())
    finally:
        signal.signal(signal.SIGINT, previous)
    assert get(connect(budget=Budget(0))) == b"one"


@pytest.mark.parametrize("has_ranges", [True, False])
def test_a_download_goes_on_from_where_it_was_cut(server, tmp_path, has_ranges):
    body = bytes(range(256)) * 400
    server.files["/f"] = body if has_ranges else Reply(200, body)
    server.files["/moved"] = Reply(302, headers={"Location": "/f"})
    server.cut(at=30_000, times=2, when="/f")
    download(f"{server.url}/moved", tmp_path / "f")
    assert (tmp_path / "f").read_bytes() == body
    assert server.requests[2].headers["range"] == "bytes=30000-"


def test_a_failed_download_leaves_no_file(server, tmp_path):
    server.files["/f"] = Reply(200, b"x" * 100, cut_at=50)
    for path, message in [("/f", "No complete answer"), ("/none", "404")]:
        with pytest.raises(ServiceError, match=message):
            download(server.url + path, tmp_path / "f")
    assert list(tmp_path.iterdir()) == []
