import json
from types import SimpleNamespace

import pytest

from snapshot.corpus import Corpus
from snapshot.fetch.pacing import Clock
from snapshot.fetch.wire import Wire
from tests.builders import ACME, write_jsonl
from tests.fetch.archive_mocks import CommonCrawlMock, WaybackMock
from tests.fetch.exa_mock import KEY, ExaMock
from tests.fetch.loopback import FakeClock, Loopback
from tests.fetch.sec_mock import CONTACT, SecMock
from tests.fetch.world import make_world


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Waiting takes no time, and a request for anywhere but loopback fails before it is sent."""
    fake, send = FakeClock(), Wire.open

    def send_to_loopback(wire, request):
        assert wire.address(request.url).startswith("http://127.0.0.1:")
        return send(wire, request)

    monkeypatch.setattr(Wire, "open", send_to_loopback)
    monkeypatch.setattr(Clock, "seconds", lambda _: fake.seconds())
    monkeypatch.setattr(Clock, "sleep", lambda _, seconds: fake.sleep(seconds))
    monkeypatch.setenv("EXA_API_KEY", KEY)
    monkeypatch.setenv("SEC_USER_AGENT", CONTACT)
    return fake


def _server(kind):
    @pytest.fixture
    def serving(clock):
        with kind() as mock:
            mock.clock = clock
            yield mock

    return serving


server, elsewhere = _server(Loopback), _server(Loopback)
exa, sec = _server(ExaMock), _server(SecMock)
wayback, commoncrawl = _server(WaybackMock), _server(CommonCrawlMock)


@pytest.fixture
def corpus(tmp_path):
    return tmp_path / "out" / "corpus.db"


@pytest.fixture
def fetch(request, run, tmp_path, corpus):
    """Run `snapshot fetch SERVICE` against that service's mock."""

    def invoke(service, *flags, cases=(ACME,)):
        path = write_jsonl(tmp_path / "cases.jsonl", [case.to_json() for case in cases])
        url = request.getfixturevalue(service).url
        common = ["--cases", path, "--base-url", url, "--workers", 1, "--json"]
        result = run("snapshot", "fetch", service, corpus, *common, *flags)
        outcome = json.loads(result.stdout or "{}")
        return SimpleNamespace(exit_code=result.exit_code, said=result.stderr, **outcome)

    return invoke


@pytest.fixture
def visible(corpus):
    """What a case can see, as captures by URL."""

    def captures(case=ACME):
        with Corpus.open(corpus) as opened:
            return {c.url: c for _, c in opened.captures(opened.view(case).capture_ids)}

    return captures


@pytest.fixture
def world(tmp_path, sec, wayback, commoncrawl, exa):
    return make_world(tmp_path, sec, wayback, commoncrawl, exa)


@pytest.fixture
def build(run, world):
    return lambda *flags: run("snapshot", "build", world.recipe, "--workers", 1, *flags)
