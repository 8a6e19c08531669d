"""The demo's invented pages, written out in the formats that a builder would have."""

import io
import shutil
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Template
from warcio import StatusAndHeaders, WARCWriter

from snapshot.files import write_jsonl
from snapshot.times import iso

_DATA = Path(__file__).with_name("data")


class Inputs(NamedTuple):
    cases: Path
    answers: Path
    sources: tuple[Path, ...]
    open_web: Path  # what a search with no cutoff would return today


def write_inputs(folder: Path) -> Inputs:
    shutil.copytree(_DATA / "filings", folder / "filings", dirs_exist_ok=True)
    cases, answers = (Path(shutil.copy(_DATA / n, folder)) for n in ("cases.csv", "answers.csv"))
    pages = tomllib.loads((_DATA / "web.toml").read_text("utf-8"))["page"]
    template = Template((_DATA / "page.html").read_text("utf-8"), autoescape=True)
    for page in pages:
        page["html"] = template.render(page)
    archive, scraped, open_web = (
        folder / n for n in ("news.warc.gz", "scraped.jsonl", "web.jsonl")
    )
    _write_warc(archive, [page for page in pages if page["held_by"] == "archive"])
    write_jsonl(
        scraped,
        (
            {"url": page["url"], "html": page["html"], "captured_at": iso(page["time"])}
            for page in pages
            if page["held_by"] == "scraper"
        ),
    )
    write_jsonl(
        open_web, ({"case_id": p["case"], "url": p["url"], "html": p["html"]} for p in pages)
    )
    return Inputs(cases, answers, (archive, folder / "filings", scraped), open_web)


def _write_warc(path: Path, pages: list[dict[str, Any]]) -> None:
    with path.open("wb") as stream:
        writer = WARCWriter(stream, gzip=True)
        for page in pages:
            headers = [("Content-Type", "text/html; charset=utf-8")]
            record = writer.create_warc_record(
                page["url"],
                "response",
                payload=io.BytesIO(page["html"].encode()),
                http_headers=StatusAndHeaders("200 OK", headers, protocol="HTTP/1.1"),
                warc_headers_dict={"WARC-Date": iso(page["time"])},
            )
            writer.write_record(record)
