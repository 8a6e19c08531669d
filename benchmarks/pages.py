"""Pages of real earnings text in any number, resampled from the labelled set in ../shared."""

import random
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from snapshot.files import json_lines

SHARED = Path(__file__).resolve().parents[2] / "shared"
LEAKSET = SHARED / "leakset"
WRITTEN = Path(__file__).parent / "written"


class SamplePage(NamedTuple):
    url: str
    title: str
    text: str
    case_id: str  # the case that its opening was written about


@cache
def leakset_pages() -> list[dict[str, Any]]:
    if not LEAKSET.is_dir():
        sys.exit("Skipped: this benchmark needs the labelled pages in ../shared/leakset.")
    return [page for _, page in json_lines(LEAKSET / "pages.jsonl.gz")]


@cache
def _passages_by_case() -> dict[str, list[str]]:
    passages = defaultdict(list)
    for page in leakset_pages():
        passages[page["case_id"]] += re.findall(r"(?s).{200,1000}[.?!]\s", page.get("text", ""))
    return {case_id: found for case_id, found in passages.items() if found}


def sample_pages(count: int, size: int = 10_000, seed: int = 0) -> Iterator[SamplePage]:
    """Distinct pages of about ``size`` characters, each mostly about one company."""
    chance = random.Random(seed)
    passages = _passages_by_case()
    everything = [passage for found in passages.values() for passage in found]
    openings = [page for page in leakset_pages() if page["case_id"] in passages and "text" in page]
    for number in range(count):
        page = chance.choice(openings)
        own = passages[page["case_id"]]
        parts = [page["text"][: size // 5], *chance.sample(own, min(len(own), size // 700))]
        while sum(map(len, parts)) < size:
            parts.append(chance.choice(everything))
        text = f"{chr(10).join(parts)[:size]}\nItem {number}."
        url = f"https://site{number % 500}.example/story/{seed}-{number}"
        yield SamplePage(url, page.get("title") or "", text, page["case_id"])


def print_row(work: str, ours: str, beside: str, target: str, met: bool) -> None:
    print(f"| {work} | {ours} | {beside} | {target} | {'met' if met else 'missed'} |")
