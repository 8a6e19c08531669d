"""Which attempt fetched which capture, kept beside the corpus.

All attempts store their pages in one corpus, so without this record a server that starts later
would take them for the starting corpus, and one attempt's queries would shape another's results.
"""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from snapshot.errors import InputError
from snapshot.files import BrokenLine, json_lines
from snapshot.serve.log import append_line

FORMAT = "snapshot-fetches"
VERSION = 1


class Fetches:
    """The record as it stood when it was opened. Captures are named by their content keys."""

    def __init__(self, corpus: Path) -> None:
        self._path = corpus.with_name(f"{corpus.name}.fetches.jsonl")
        self.added: set[str] = set()  # those that the starting corpus lacked
        self.by_attempt: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for number, line in json_lines(self._path) if self._path.exists() else ():
            match line:
                case BrokenLine():  # cut short by a crash, before its captures were stored
                    continue
                case {"version": 1, "case_id": case, "attempt_id": attempt}:
                    self.by_attempt[case, attempt].update(line["fetched"])
                    self.added.update(line["added"])
                case _:
                    raise InputError(
                        "This release cannot read the line. Upgrade snapshot-audit.",
                        self._path,
                        number,
                    )

    def record(
        self, case_id: str, attempt_id: str, fetched: Collection[str], added: Collection[str]
    ) -> None:
        """Call this before storing the captures."""
        heading = {"format": FORMAT, "version": VERSION}
        attempt = {"case_id": case_id, "attempt_id": attempt_id}
        keys = {"fetched": sorted(fetched), "added": sorted(added)}
        append_line(self._path, heading | attempt | keys)
