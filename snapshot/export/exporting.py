"""Choose the captures to export, and write them whole or not at all."""

import gzip
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, cast

from snapshot.captures import Capture
from snapshot.cases import Case
from snapshot.corpus import Corpus, is_corpus
from snapshot.errors import InputError, SealError
from snapshot.export.rows import write_document, write_page
from snapshot.export.warc import write_record
from snapshot.files import atomic_path


@dataclass
class ExportSummary:
    written: int = 0
    undated_left_out: int = 0


def export(
    corpus: Corpus,
    out: Path,
    form: str,
    *,
    cases: Sequence[Case] = (),
    as_of: datetime | None = None,
    unaudited: bool = False,
) -> ExportSummary:
    """Write what ``cases`` can see, or what stood at ``as_of``, or else every capture.

    A name that ends in .gz is compressed. The same captures always give the same bytes.
    """
    if out.is_file() and is_corpus(out):
        raise InputError("this is a corpus, so it is not replaced. Choose another name.", out)
    if form == "streetbench":
        _check_faces_agent(corpus, cases, unaudited)
    summary, compress = ExportSummary(), out.suffix.lower() == ".gz"
    with atomic_path(out) as draft, ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(draft.open("wb"))
        if compress and form != "warc":  # a WARC is compressed record by record
            packed = gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0)
            stream = cast(IO[bytes], stack.enter_context(packed))
        for case, capture in _selected(corpus, cases, as_of, once_each=form == "warc"):
            if form == "warc" and capture.known_by is None:
                summary.undated_left_out += 1  # WARC-Date is mandatory, and we invent none
                continue
            if form == "warc":
                write_record(stream, capture, compress)
            else:
                (write_page if form == "pages" else write_document)(stream, capture, case)
            summary.written += 1
    return summary


def _check_faces_agent(corpus: Corpus, cases: Sequence[Case], unaudited: bool) -> None:
    if not corpus.sealed and not unaudited:
        raise SealError(
            f"{corpus.path}: This corpus is not sealed, and StreetBench shows its documents to an "
            "agent. Run `audit clean` and export the sealed file, or give --unaudited."
        )
    if not cases:
        raise InputError("StreetBench's documents are listed by case. Name them with --cases.")


def _selected(
    corpus: Corpus, cases: Sequence[Case], as_of: datetime | None, once_each: bool
) -> Iterator[tuple[Case | None, Capture]]:
    if cases and not once_each:
        for case in cases:
            yield from ((case, c) for _, c in corpus.captures(corpus.view(case).capture_ids))
        return
    ids = [
        number for (number,) in corpus.database.rows("SELECT id FROM captures ORDER BY url, key")
    ]
    if cases or as_of:
        views = (corpus.view(case) for case in cases) if cases else [corpus.view(as_of=as_of)]
        visible = {capture_id for view in views for capture_id in view.capture_ids}
        ids = [capture_id for capture_id in ids if capture_id in visible]
    yield from ((None, capture) for _, capture in corpus.captures(ids))
