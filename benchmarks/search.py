"""Search beside tantivy and FTS5, all with the same date filter and the same withheld pages."""

import shutil
import sqlite3
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from datetime import timedelta
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import click
import tantivy

from benchmarks.pages import print_row
from benchmarks.search_setup import (
    CUTOFF,
    WITHHELD_EVERY,
    built,
    captures,
    corpus_file,
    half_view,
    median_ms,
    peak_mb,
    queries,
)
from snapshot.corpus import Corpus
from snapshot.search.query import parse_query
from snapshot.store.records import TITLE_WEIGHT

OPEN_VIEWS = 200


def tantivy_search(folder: Path, count: int, size: int) -> Callable[..., object]:
    fields = tantivy.SchemaBuilder()
    fields.add_text_field("title", tokenizer_name="en_stem")
    fields.add_text_field("text", tokenizer_name="en_stem")
    fields.add_integer_field("known_by", indexed=True, fast=True)
    fields.add_integer_field("number", indexed=True)
    schema = fields.build()

    def build(path: Path) -> None:
        shutil.rmtree(path, ignore_errors=True)
        path.mkdir()
        writer = tantivy.Index(schema, str(path)).writer(heap_size=1_000_000_000, num_threads=1)
        for number, page in enumerate(captures(count, size), 1):
            values = {"title": page.title, "text": page.text, "number": number}
            values["known_by"] = int(page.known_by.timestamp())
            writer.add_document(tantivy.Document.from_dict(values, schema))
        writer.commit()
        writer.wait_merging_threads()

    index = tantivy.Index(schema, str(built(folder / f"tantivy-{count}-{size}", build)))
    searcher, query, occur = index.searcher(), tantivy.Query, tantivy.Occur
    cutoff = int(CUTOFF.timestamp())
    early = query.range_query(schema, "known_by", tantivy.FieldType.Integer, 0, cutoff)
    withheld = query.term_set_query(schema, "number", list(range(0, count + 1, WITHHELD_EVERY)))

    def search(text: str, withhold: bool = True) -> object:
        words = index.parse_query(text, ["title", "text"], {"title": float(TITLE_WEIGHT)})
        clauses = [(occur.Must, words), (occur.Must, early)]
        clauses += [(occur.MustNot, withheld)] if withhold else []
        return searcher.search(query.boolean_query(clauses), 10, count=False).hits

    return search


def fts5_search(folder: Path, count: int, size: int) -> Callable[[str], object]:
    def build(path: Path) -> None:
        path.unlink(missing_ok=True)
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("CREATE VIRTUAL TABLE pages USING fts5(title, text, tokenize=porter)")
            database.execute("CREATE TABLE times (id INTEGER PRIMARY KEY, known_by, withheld)")
            for number, page in enumerate(captures(count, size), 1):
                database.execute("INSERT INTO pages VALUES (?, ?)", (page.title, page.text))
                row = (number, page.known_by.timestamp(), number % WITHHELD_EVERY == 0)
                database.execute("INSERT INTO times VALUES (?, ?, ?)", row)
            database.execute("INSERT INTO pages (pages) VALUES ('optimize')")

    database = sqlite3.connect(built(folder / f"fts5-{count}-{size}.db", build))
    ranking = f"""SELECT pages.rowid FROM pages JOIN times ON id = pages.rowid
        WHERE pages MATCH ? AND known_by <= ? AND NOT withheld
        ORDER BY bm25(pages, {TITLE_WEIGHT}, 1) LIMIT 10"""
    passage = (
        "SELECT snippet(pages, 1, '', '', '', 64) FROM pages WHERE pages MATCH ? AND rowid = ?"
    )

    def search(text: str) -> object:
        match = " OR ".join(f'"{word}"' for word in set(text.split()))
        best = database.execute(ranking, (match, CUTOFF.timestamp())).fetchall()
        return [database.execute(passage, (match, number)).fetchone() for (number,) in best]

    return search


def memory_of_many_views(path: Path, count: int, asked: list[str]) -> float:
    with Corpus.open(path) as corpus:
        views = [half_view(corpus, count, CUTOFF + timedelta(hours=n)) for n in range(OPEN_VIEWS)]
        for number, view in enumerate(views):
            view.search(asked[number % len(asked)])
        return peak_mb()


def warm_median_ms(search: Callable[[str], object], asked: list[str]) -> float:
    assert all(search(query) for query in asked[:10])
    return median_ms(search, asked)


@click.command(help=__doc__)
@click.option("--pages", default=100_000, show_default=True)
@click.option("--page-size", default=4000, show_default=True, help="Characters.")
@click.option("--queries", "query_count", default=100, show_default=True)
@click.option("--keep", type=click.Path(path_type=Path), help="Keep and reuse the indexes here.")
def main(pages: int, page_size: int, query_count: int, keep: Path | None) -> None:
    asked = queries(query_count)
    with tempfile.TemporaryDirectory() as scratch:
        folder = keep or Path(scratch)
        # Fresh processes, so that the peak is that of serving and not of building.
        with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool:
            building = pool.submit(corpus_file, folder, pages, page_size)
            peers = tantivy_search(folder, pages, page_size), fts5_search(folder, pages, page_size)
            path = building.result()
            memory = pool.submit(memory_of_many_views, path, pages, asked).result()
        with Corpus.open(path) as corpus:
            view = half_view(corpus, pages)
            ranking = warm_median_ms(
                lambda q: view._rank(parse_query(q), view._visible, 10)[0], asked
            )
            whole = warm_median_ms(view.search, asked)
        by_tantivy, by_fts5 = (warm_median_ms(search, asked) for search in peers)
        by_date_alone = warm_median_ms(partial(peers[0], withhold=False), asked)
    work = f"{pages:,} pages of {page_size:,} characters"
    print_row(
        f"Ranking, {work}",
        f"{ranking:.1f} ms",
        f"tantivy {by_tantivy:.1f} ms ({by_date_alone:.1f} ms with the date filter alone)",
        "no slower",
        ranking <= by_tantivy,
    )
    print_row(
        f"Search with snippets, {work}",
        f"{whole:.1f} ms",
        f"FTS5 {by_fts5:.0f} ms",
        "5 times faster",
        whole * 5 <= by_fts5,
    )
    print_row(
        f"{OPEN_VIEWS} views open, {work}", f"{memory:.0f} MB", "", "under 1 GB", memory < 1000
    )


if __name__ == "__main__":
    main()
