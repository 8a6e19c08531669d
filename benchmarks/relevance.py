"""Relevance beside bm25s: find each case's release, call and stories in the labelled set."""

import math
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import bm25s
import click
import Stemmer

from benchmarks.pages import LEAKSET, leakset_pages, print_row
from benchmarks.search_setup import CUTOFF
from snapshot.captures import Basis, Capture
from snapshot.cases import Case, load_cases
from snapshot.corpus import Corpus
from snapshot.extract import extract
from snapshot.files import json_lines
from snapshot.store.writer import CorpusWriter

RELEVANT_KINDS = ("release", "transcript", "recap", "reaction")
QUERIES = (
    "{company} {fiscal_period} earnings results",
    "{company} {ticker} {fiscal_period} earnings",
    "{ticker} {fiscal_period} earnings per share and revenue",
    "what did {company} report for {fiscal_period}",
)

Search = Callable[[str], list[int]]


def documents_and_answers() -> tuple[list[tuple[str, str]], dict[str, set[int]]]:
    """Each distinct (title, text), and the numbers of those that report on each case."""
    kinds = {row["page_id"]: row["kind"] for _, row in json_lines(LEAKSET / "labels.jsonl")}
    numbers: dict[tuple[str, str], int] = {}
    relevant = defaultdict(set)
    for page in leakset_pages():
        text = page.get("text") or extract(page["html"], "text/html").text
        number = numbers.setdefault((page.get("title") or "", text), len(numbers))
        if kinds[page["page_id"]] in RELEVANT_KINDS:
            relevant[page["case_id"]].add(number)
    return list(numbers), relevant


def our_search(documents: list[tuple[str, str]], path: Path) -> Search:
    with CorpusWriter(path) as writer:
        for number, (title, text) in enumerate(documents):
            writer.add(Capture(str(number), text, title, CUTOFF, Basis.DECLARED))
    view = Corpus.open(path).view(as_of=CUTOFF)
    return lambda query: [int(hit.doc_id) for hit in view.search(query)]


def bm25s_search(documents: list[tuple[str, str]]) -> Search:
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    index = bm25s.BM25()
    texts = [f"{title}\n{text}" for title, text in documents]
    index.index(bm25s.tokenize(texts, **options), show_progress=False)

    def search(query: str) -> list[int]:
        found, _ = index.retrieve(bm25s.tokenize(query, **options), k=10, show_progress=False)
        return found[0].tolist()

    return search


def ndcg(found: list[int], relevant: set[int]) -> float:
    gain = sum(1 / math.log2(rank) for rank, number in enumerate(found, 2) if number in relevant)
    return gain / sum(1 / math.log2(rank + 2) for rank in range(min(10, len(relevant))))


def mean_ndcg(search: Search, judged: list[tuple[Case, set[int]]], wording: str) -> float:
    return statistics.mean(
        ndcg(search(wording.format(**case.to_json())), relevant) for case, relevant in judged
    )


@click.command(help=__doc__)
@click.option("--cases", "case_count", type=int, help="Ask about this many. [default: all]")
@click.option("--detail", is_flag=True, help="Also print each wording of the query.")
def main(case_count: int | None, detail: bool) -> None:
    leakset_pages()  # stops with a reason where the set is absent
    documents, relevant = documents_and_answers()
    cases = load_cases(LEAKSET / "cases.jsonl")
    judged = [(cases[case_id], relevant[case_id]) for case_id in sorted(relevant)][:case_count]
    with tempfile.TemporaryDirectory() as scratch:
        searches = our_search(documents, Path(scratch) / "corpus.db"), bm25s_search(documents)
        table = [[mean_ndcg(search, judged, wording) for search in searches] for wording in QUERIES]
    if detail:
        for wording, (ours, theirs) in zip(QUERIES, table, strict=True):
            click.echo(f"{ours:.3f} {theirs:.3f} {wording}", err=True)
    ours, theirs = map(statistics.mean, zip(*table, strict=True))
    work = f"Relevance, {len(judged)} cases in {len(QUERIES)} wordings, {len(documents)} pages"
    print_row(work, f"nDCG@10 {ours:.3f}", f"bm25s {theirs:.3f}", "no lower", ours >= theirs)


if __name__ == "__main__":
    main()
