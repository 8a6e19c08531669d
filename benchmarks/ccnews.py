"""How fast one core sifts CC-NEWS for 200 companies, beside extracting every page.

The file is invented: real earnings text in news-page markup, of which one page in a hundred names
a sought company. It is read from memory, so the network is not in the figure. Times are CPU time.
"""

import argparse
import html
import io
import random
import time
from collections.abc import Callable
from datetime import UTC, date, datetime

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from benchmarks.ingest import web_page
from benchmarks.pages import print_row, sample_pages
from snapshot.captures import Capture
from snapshot.cases import Case
from snapshot.companies import CompanyIndex
from snapshot.fetch.sift import NewsFile, Window, sift
from snapshot.sources.warc import read_warc

CASES = 200
ONE_IN = 100
JULY = Window(datetime(2026, 7, 1, tzinfo=UTC), datetime(2026, 8, 1, tzinfo=UTC))


def invented_cases(chance: random.Random) -> list[Case]:
    names = ["".join(chance.choices("bdgkqvxzaeu", k=8)).title() for _ in range(CASES)]
    quarter = ("Q2 2026", date(2026, 6, 30), "2026-08-01T00:00:00Z")
    return [Case(name, f"{name} Systems, Inc.", name[:5].upper(), *quarter) for name in names]


def news_file(pages: int, cases: list[Case], chance: random.Random) -> tuple[bytes, int]:
    """A gzipped WARC, and the bytes of HTML in it."""
    out, size = io.BytesIO(), 0
    writer = WARCWriter(out)
    http = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], protocol="HTTP/1.1")
    dated = {"WARC-Date": "2026-07-02T00:00:00Z"}
    for number, page in enumerate(sample_pages(pages)):
        if number % ONE_IN == 0:
            page = page._replace(text=f"{chance.choice(cases).company} said so. {page.text}")
        # Real pages are mostly scripts and attributes that compress poorly.
        state = html.escape(repr([chance.randbytes(6).hex() for _ in range(2000)]))
        body = f'{web_page(page, chance, labelled=False)}<div data-state="{state}">'.encode()
        size += len(body)
        writer.write_record(
            writer.create_warc_record(
                page.url, "response", io.BytesIO(body), http_headers=http, warc_headers_dict=dated
            )
        )
    return out.getvalue(), size


def extracted(warc: bytes) -> int:
    return sum(isinstance(item, Capture) for item in read_warc(io.BytesIO(warc), "news"))


def cpu_seconds(work: Callable[[], int], expected: int) -> float:
    started = time.process_time()
    assert work() == expected
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=3000)
    pages = parser.parse_args().pages
    chance = random.Random(0)
    cases = invented_cases(chance)
    warc, html_bytes = news_file(pages, cases, chance)
    file, companies = NewsFile("news", {case.case_id: JULY for case in cases}), CompanyIndex(cases)
    extracted(news_file(1, cases, chance)[0])  # imports are not part of either rate
    wanted = len(range(0, pages, ONE_IN))
    ours = cpu_seconds(lambda: extracted(sift(io.BytesIO(warc), file, companies).kept), wanted)
    plain = cpu_seconds(lambda: extracted(warc), pages)
    print_row(
        f"Sift CC-NEWS for {CASES} companies and extract the 1% kept, one core, {pages:,} pages "
        f"of {html_bytes / pages / 1000:.0f} kB ({len(warc) / pages / 1000:.0f} kB gzipped)",
        f"{pages / ours:,.0f} pages/s; {ours / len(warc) * 1e9:,.0f} CPU-seconds per gzipped GB",
        f"extracting every page: {pages / plain:,.0f} pages/s",
        "faster",
        ours < plain,
    )


if __name__ == "__main__":
    main()
