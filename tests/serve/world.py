"""Two cases a quarter apart, so that the later one's pages hold the earlier one's answer."""

import json
import threading
import time
from contextlib import contextmanager
from datetime import date

import anyio
import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from snapshot.serve.access import listen, url_of
from snapshot.serve.http import http_app, http_server
from tests.builders import ACME, make_capture, make_case
from tests.store.corpora import build, seal

Q2 = ACME
Q3 = make_case(
    case_id="ACME-2026-09-30",
    fiscal_period="Q3 2026",
    period_end_date=date(2026, 9, 30),
    cutoff_iso="2026-11-02T16:00:00-05:00",
)
ANSWER = "0.47"
RESULTS = f"Acme Widgets reported second-quarter 2026 earnings of ${ANSWER} per diluted share."

PREVIEW = "https://news.example/acme/preview"
OLD = "https://blog.example/acme-factory"
LONG = "https://filings.example/acme/10-k"
SHORT = "https://news.example/brief"
WITHHELD = "https://news.example/acme/withheld"
LATER = "https://news.example/acme/later"
UNKNOWN = "https://news.example/acme/unknown"
LONG_TEXT = 'Acme "risk" factors 风险因素 📉 apply.\n' * 1500 + "The zeppelin unit was sold."

CAPTURES = [
    make_capture(
        PREVIEW,
        "Acme Widgets will report second-quarter earnings on August 5. Analysts expect steady "
        "demand for widgets, and the company has kept its guidance.",
        title="Acme preview",
        published_at="2026-07-19",
    ),
    make_capture(
        OLD,
        "Acme Widgets opened a factory in Ohio. " + "The plant makes widgets and gears. " * 4,
        "2026-03-01T12:00:00Z",
        title="A new factory",
    ),
    make_capture(LONG, LONG_TEXT, "2026-02-01T12:00:00Z", title="Annual report"),
    make_capture(SHORT, "Acme widgets sell."),
    make_capture(WITHHELD, f"{RESULTS} Widgets sold well.", title="Acme results"),
    make_capture(LATER, RESULTS, "2026-08-05T20:10:00Z", title="Acme results"),
]


def build_sealed(folder):
    corpus = build(folder / "corpus.db", CAPTURES, [Q2, Q3])
    return seal(corpus, folder / "sealed.db", [Q2, Q3], lambda capture: capture.url == WITHHELD)


def log_lines(folder):
    files = sorted(folder.rglob("*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]


@contextmanager
def running(service, door, listener=None):
    """The real HTTP server, in a thread on a loopback port. Yields its URL."""
    server = http_server(http_app(service, door))
    with listener or listen("127.0.0.1", 0) as listening:
        thread = threading.Thread(target=server.run, args=([listening],), daemon=True)
        url = url_of(listening)
        thread.start()
        while not server.started and thread.is_alive():
            time.sleep(0.002)
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


async def _calls(server, calls, **options):
    async with Client(server, **options) as client:
        return [await client.call_tool(name, arguments) for name, arguments in calls]


def over_stdio(parameters, *calls, **options):
    return anyio.run(lambda: _calls(parameters, calls, **options))


def over_http(url, *calls, key=None, **options):
    async def ask():
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        async with httpx2.AsyncClient(headers=headers, verify=False, trust_env=False) as http:
            transport = streamable_http_client(f"{url}/mcp", http_client=http)
            return await _calls(transport, calls, **options)

    return anyio.run(ask)


def text_of(result):
    (block,) = result.content
    return block.text


def urls_in(text):
    return {hit["doc_id"] for hit in json.loads(text)["hits"]}
