"""WARC to searchable corpus, beside a plain warcio and trafilatura loop.

Both run as whole processes on the same two cores. The loop uses trafilatura's fast mode and
keeps nothing; `snapshot add` also tokenises, indexes and stores every page.
"""

import argparse
import html
import io
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from benchmarks.pages import SamplePage, print_row, sample_pages
from snapshot.corpus import Corpus

PLAIN_LOOP = """
import sys, trafilatura
from warcio.archiveiterator import ArchiveIterator
for path in sys.argv[1:]:
    for record in ArchiveIterator(open(path, "rb")):
        if record.rec_type == "response":
            assert trafilatura.extract(record.content_stream().read(), fast=True)
"""
TARGET = 2.0


def web_page(page: SamplePage, chance: random.Random, labelled: bool) -> str:
    """A news page with menus and a sidebar, in HTML5 elements or in anonymous divs."""
    words = page.text.split()

    def links(count: int, length: int) -> str:
        labels = (html.escape(" ".join(chance.choices(words, k=length))) for _ in range(count))
        items = (f'<li class="i"><a href="/{i}">{text}</a></li>' for i, text in enumerate(labels))
        return f"<ul>{''.join(items)}</ul>"

    nav, article, aside, footer = ("nav", "article", "aside", "footer") if labelled else ["div"] * 4
    title = html.escape(page.title or " ".join(words[:8]))
    paragraphs = (" ".join(words[start : start + 70]) for start in range(0, len(words), 70))
    body = "".join(f"<p>{html.escape(text)}</p>" for text in paragraphs)
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{title}</title>'
        '<meta property="article:published_time" content="2026-07-01T09:00:00Z">'
        f"<script>{'window.q.push([1, 2]);' * 900}</script></head>"
        f"<body><{nav}>{links(60, 2)}</{nav}><div><{article}><h1>{title}</h1>{body}</{article}>"
        f"<{aside}><h3>More</h3>{links(15, 9)}</{aside}></div><{footer}>{links(40, 2)}</{footer}>"
    )


def write_warcs(folder: Path, pages: int, files: int, labelled: bool) -> list[Path]:
    chance = random.Random(0)
    paths = [folder / f"{number}.warc.gz" for number in range(files)]
    http = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], protocol="HTTP/1.1")
    for number, page in enumerate(sample_pages(pages)):
        with paths[number % files].open("ab") as stream:
            writer = WARCWriter(stream)
            body = io.BytesIO(web_page(page, chance, labelled).encode())
            dated = {"WARC-Date": "2026-07-02T00:00:00Z"}
            writer.write_record(
                writer.create_warc_record(
                    page.url, "response", body, http_headers=http, warc_headers_dict=dated
                )
            )
    return paths


def seconds(program: str, *arguments: object) -> float:
    command = [sys.executable, "-W", "ignore", "-c", program, *map(str, arguments)]
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def compare(work: str, pages: int, files: int, labelled: bool) -> None:
    with TemporaryDirectory() as folder:
        paths = write_warcs(Path(folder), pages, files, labelled)
        corpus = Path(folder, "corpus.db")
        ours = pages / seconds("import cli; cli.snapshot()", "add", corpus, *paths)
        plain = pages / seconds(PLAIN_LOOP, *paths)
        with Corpus.open(corpus) as opened:
            assert len(opened.entries()) == pages
    print_row(
        f"WARC to searchable corpus, 2 cores, {pages:,} pages, {work}",
        f"{ours:,.0f} pages/s ({ours / plain:.1f} times)",
        f"warcio and trafilatura: {plain:,.0f} pages/s",
        "twice its pages a second",
        ours >= TARGET * plain,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=2500)
    pages = parser.parse_args().pages
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    compare("one file", pages, files=1, labelled=True)
    compare("20 files", pages, files=min(20, pages), labelled=True)
    compare("one file, markup without labels", pages, files=1, labelled=False)


if __name__ == "__main__":
    main()
