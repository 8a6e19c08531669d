"""Many clients on one HTTP server over loopback, and a server's start to its first reply."""

import argparse
import json
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from datetime import UTC, date, datetime, timedelta
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import psutil

from benchmarks.pages import print_row, sample_pages
from snapshot.captures import Basis, Capture
from snapshot.cases import Case
from snapshot.connect.harnesses import serve_command
from snapshot.corpus import Corpus
from snapshot.serve.keys import Grant, Keyring, default_secret_path
from snapshot.store.seal import write_sealed
from snapshot.store.writer import CorpusWriter
from snapshot.times import iso

START = datetime(2026, 1, 1, tzinfo=UTC)
YEAR = timedelta(days=365)
CASES = 200
CLIENTS = 32
_MCP_HEADERS = {
    "Accept": "application/json, text/event-stream",
    "Mcp-Protocol-Version": "2025-06-18",
}


def build(sealed: Path, pages: int, size: int) -> None:
    """Pages over a year and cutoffs over its second half, so each case sees at least half."""
    cases = [
        Case(f"C{n}", f"Company {n}", f"C{n}", "Q2", date(2026, 6, 30), iso(START + YEAR * share))
        for n in range(CASES)
        for share in [0.5 + n / CASES / 2]
    ]
    source = sealed.with_name("source.db")
    with CorpusWriter(source) as writer:
        for number, page in enumerate(sample_pages(pages, size)):
            known_by = START + YEAR * (number / pages)
            writer.add(Capture(page.url, page.text, page.title, known_by, Basis.ARCHIVE))
    with Corpus.open(source) as corpus:
        write_sealed(corpus, sealed, dict.fromkeys(cases, range(1, pages + 1)))
    source.unlink()


def queries(count: int = 2000) -> list[str]:
    chance, found = random.Random(0), []
    for page in sample_pages(count, size=2000, seed=1):
        words = re.findall(r"[A-Za-z]{2,}", page.text)
        at = chance.randrange(max(1, len(words) - 12))
        found.append(" ".join(words[at : at + chance.randint(5, 12)]) or "earnings")
    return found


def search_call(query: str) -> dict[str, object]:
    params = {"name": "asof_search", "arguments": {"query": query}}
    return {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": params}


def search(connection: HTTPConnection, key: str, query: str, over_mcp: bool) -> bool:
    """Plain HTTP, so that the clients leave the processor to the server."""
    headers = {"Content-Type": "application/json", "x-api-key": key}
    if over_mcp:
        connection.request("POST", "/mcp", json.dumps(search_call(query)), headers | _MCP_HEADERS)
    else:
        body = {"query": query, "contents": {"text": {"maxCharacters": 10_000}}}  # exa-py's default
        connection.request("POST", "/search", json.dumps(body), headers)
    response = connection.getresponse()
    reply = json.loads(response.read())
    if over_mcp:
        return response.status == 200 and reply.get("result", {}).get("isError") is False
    return response.status == 200 and "results" in reply


def client(number: int, port: int, keys: list[str], asked: list[str], until: float) -> Counter:
    chance, counts = random.Random(number), Counter()
    connection = HTTPConnection("127.0.0.1", port, timeout=30)
    while time.monotonic() < until:
        try:
            counts[
                search(connection, chance.choice(keys), chance.choice(asked), number % 2 == 0)
            ] += 1
        except (OSError, HTTPException, ValueError):
            counts[False] += 1
            connection.close()
    connection.close()
    return counts


def usage(pid: int) -> tuple[float, float]:
    """Resident megabytes and CPU seconds, summed over a process and all that it started."""
    family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    megabytes = sum(process.memory_info().rss for process in family) / 2**20
    return megabytes, sum(sum(process.cpu_times()[:2]) for process in family)


def load(sealed: Path, log: Path, seconds: float, pages: int) -> None:
    with Corpus.open(sealed) as corpus:
        keyring = Keyring(default_secret_path(sealed), corpus.cases)
        keyring.ensure_secret()
        keys = [keyring.issue(Grant(case_id, "load")) for case_id in corpus.cases]
    asked = queries()
    command = serve_command([str(sealed), "--http", "--port", "0", "--log", str(log)])
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r"127\.0\.0\.1:(\d+)", server.stderr.readline())[1])
            began = time.monotonic()
            with ThreadPoolExecutor(CLIENTS) as pool:
                until = began + seconds
                shares = [pool.submit(client, n, port, keys, asked, until) for n in range(CLIENTS)]
                megabytes = 0.0
                while wait(shares, timeout=0.5).not_done:
                    megabytes = max(megabytes, usage(server.pid)[0])
            counts = sum((share.result() for share in shares), Counter())
            rate = counts[True] / (time.monotonic() - began)
            cpu_seconds = usage(server.pid)[1]
        finally:
            server.terminate()
    lost = counts[True] - sum(path.read_bytes().count(b"\n") for path in log.rglob("*.jsonl"))
    each = 1000 * cpu_seconds / max(1, counts[True])
    print_row(
        f"Serving {CLIENTS} clients (half MCP, half Exa), {CASES} cases, {pages:,} pages, "
        f"{seconds:g} s, logged",
        f"{rate:.0f} searches/s ({each:.1f} ms of CPU each), {counts[False]} errors, "
        f"{lost} lost log lines, {megabytes:.0f} MB",
        "",
        "100 searches/s, no errors, no lost lines, under 1 GB",
        rate >= 100 and not counts[False] and not lost and megabytes < 1024,
    )


def first_reply_seconds(sealed: Path) -> float:
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "benchmark", "version": "1"},
    }
    messages = [
        {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello},
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        search_call("quarterly revenue guidance"),
    ]
    began = time.monotonic()
    command = serve_command([str(sealed), "--case", "C0"])
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write("".join(json.dumps(message) + "\n" for message in messages).encode())
        server.stdin.flush()
        server.stdout.readline()
        result = json.loads(server.stdout.readline())["result"]
        seconds = time.monotonic() - began
    assert json.loads(result["content"][0]["text"])["hits"]
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--page-size", type=int, default=3_000, help="characters")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--sealed", type=Path, help="keep the corpus here, and reuse it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sealed = options.sealed or Path(folder, "sealed.db")
        if not sealed.exists():
            # In another process, which gives its memory back afterwards.
            with ProcessPoolExecutor(1) as builder:
                builder.submit(build, sealed, options.pages, options.page_size).result()
        with Corpus.open(sealed) as corpus:
            pages = corpus.catalog().last_id
        load(sealed, Path(folder, "log"), options.seconds, pages)
        seconds = statistics.median(first_reply_seconds(sealed) for _ in range(3))
        work = f"Server start to first search result on stdio, {pages:,} pages"
        print_row(work, f"{seconds:.1f} s", "", "3 s", seconds <= 3)


if __name__ == "__main__":
    main()
