"""The write-up that StreetBench's GPT Researcher harness saves and hands to the forecaster."""

from collections.abc import Iterator
from pathlib import Path

from audit.inputs.attempt import Attempt, Channel
from audit.inputs.records import read_records
from snapshot.limits import MAX_PAGE_BYTES

NAME = "streetbench-research"
FILE = "research.txt"
MANIFEST = "research-manifest.json"
SHOWN_CHARS = 60_000


def read(path: Path) -> Iterator[Attempt]:
    attempt = Attempt(path, NAME)
    for _, manifest in read_records(path.with_name(MANIFEST)):
        attempt.describe(manifest)
    with path.open(encoding="utf-8", errors="replace") as stream:
        attempt.add(Channel.PROMPT, "research", stream.read(SHOWN_CHARS))
        if rest := stream.read(MAX_PAGE_BYTES + 1):
            attempt.add(Channel.RETRIEVED, "research", rest)
    yield attempt
