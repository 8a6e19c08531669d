"""WARC to searchable corpus, beside a plain warcio and trafilatura loop.

Both run as whole processes on the same two cores. The loop uses trafilatura's fast mode and
keeps nothing; `snapshot add` also tokenises, indexes and stores every page. Markup decides the
cost of both, so there is a row for each kind.
"""

import argparse
import html
import io
import os
import random
import subprocess
import sys
from collections.abc import Iterable, Iterator
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from warcio.archiveiterator import ArchiveIterator
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from benchmarks.pages import SHARED, SamplePage, leakset_pages, print_row, sample_pages
from snapshot.corpus import Corpus

PLAIN_LOOP = """
import sys, trafilatura
from warcio.archiveiterator import ArchiveIterator
for path in sys.argv[1:]:
    for record in ArchiveIterator(open(path, "rb")):
        if record.rec_type == "response":
            trafilatura.extract(record.content_stream().read(), fast=True)
"""
TARGET = 2.0


def _paragraphs(page: SamplePage) -> str:
    words = page.text.split()
    texts = (" ".join(words[start : start + 70]) for start in range(0, len(words), 70))
    return "".join(f"<p>{html.escape(text)}</p>" for text in texts)


def real_sites(count: int) -> Iterator[str]:
    """Earnings text set before the first paragraph of each real web page among the samples."""
    frames = {}
    for path in sorted((SHARED / "samples" / "warc").glob("*.warc*")):
        with path.open("rb") as stream:
            for record in ArchiveIterator(stream):
                if record.rec_type == "response":
                    markup = record.content_stream().read().decode(errors="replace")
                    if "<html" in markup[:999] and "<p>" in markup:
                        frames[markup] = None
    for frame, page in zip(cycle(frames), sample_pages(count, 5000)):
        yield frame.replace("<p>", f"{_paragraphs(page)}<p>", 1)


def real_releases(count: int) -> Iterator[str]:
    """Earnings releases as filed, each made distinct by a last line."""
    releases = dict.fromkeys(page["html"] for page in leakset_pages() if page.get("html"))
    for number, markup in zip(range(count), cycle(releases)):
        yield f"{markup}<p>Item {number}."


def bare_template(count: int, labelled: bool) -> Iterator[str]:
    chance = random.Random(0)
    return (web_page(page, chance, labelled) for page in sample_pages(count))


def web_page(page: SamplePage, chance: random.Random, labelled: bool) -> str:
    """A news page with menus and a sidebar, in HTML5 elements or in anonymous divs."""
    words = page.text.split()

    def links(count: int, length: int) -> str:
        labels = (html.escape(" ".join(chance.choices(words, k=length))) for _ in range(count))
        items = (f'<li class="i"><a href="/{i}">{text}</a></li>' for i, text in enumerate(labels))
        return f"<ul>{''.join(items)}</ul>"

    nav, article, aside, footer = ("nav", "article", "aside", "footer") if labelled else ["div"] * 4
    title = html.escape(page.title or " ".join(words[:8]))
    body = _paragraphs(page)
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{title}</title>'
        '<meta property="article:published_time" content="2026-07-01T09:00:00Z">'
        f"<script>{'window.q.push([1, 2]);' * 900}</script></head>"
        f"<body><{nav}>{links(60, 2)}</{nav}><div><{article}><h1>{title}</h1>{body}</{article}>"
        f"<{aside}><h3>More</h3>{links(15, 9)}</{aside}></div><{footer}>{links(40, 2)}</{footer}>"
    )


def write_warc(path: Path, pages: Iterable[str]) -> None:
    http = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], protocol="HTTP/1.1")
    with path.open("wb") as stream:
        writer = WARCWriter(stream)
        for number, markup in enumerate(pages):
            url, body = f"https://news.example/{number}", io.BytesIO(markup.encode())
            dated = {"WARC-Date": "2026-07-02T00:00:00Z"}
            writer.write_record(
                writer.create_warc_record(
                    url, "response", body, http_headers=http, warc_headers_dict=dated
                )
            )


def seconds(program: str, *arguments: object) -> tuple[float, float]:
    """By the clock, and in CPU time of the process and its workers."""
    command = [sys.executable, "-W", "ignore", "-c", program, *map(str, arguments)]
    before = os.times()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    _, _, user, system, elapsed = (now - then for now, then in zip(os.times(), before, strict=True))
    return elapsed, user + system


def compare(work: str, pages: Iterable[str]) -> None:
    with TemporaryDirectory() as folder:
        warc, corpus = Path(folder, "crawl.warc.gz"), Path(folder, "corpus.db")
        write_warc(warc, pages)
        ours, our_cpu = seconds("import cli; cli.snapshot()", "add", corpus, warc)
        plain, plain_cpu = seconds(PLAIN_LOOP, warc)
        with Corpus.open(corpus) as opened:
            count = len(opened.entries())
    print_row(
        f"WARC to searchable corpus, 2 cores, {count:,} {work}",
        f"{count / ours:,.0f} pages/s ({plain / ours:.1f} times); {our_cpu:.1f} CPU s",
        f"warcio and trafilatura: {count / plain:,.0f} pages/s; {plain_cpu:.1f} CPU s",
        "twice its pages a second",
        plain >= TARGET * ours,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=5000)
    pages = parser.parse_args().pages
    leakset_pages()  # stops with a reason where the set is absent
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    compare("pages in real sites' markup", real_sites(max(1, pages // 5)))
    compare("real earnings releases", real_releases(max(1, pages // 40)))
    compare("pages in a bare template of divs", bare_template(pages, labelled=False))
    compare("pages in a bare HTML5 template", bare_template(pages, labelled=True))


if __name__ == "__main__":
    main()
