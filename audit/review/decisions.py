"""Decisions on findings, kept in a plain file so that they outlive every rescan."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from audit.findings import Finding
from audit.results import Results
from snapshot.errors import InputError
from snapshot.files import BrokenLine, atomic_path, json_lines
from snapshot.times import iso

DECISIONS_FILE = "decisions.jsonl"
VERSION = 1
UNDECIDED = "undecided"
CHOICES = ("confirmed", "dismissed", UNDECIDED)


class Decision(NamedTuple):
    """``undecided`` takes back an earlier decision."""

    id: str
    decision: str
    note: str = ""


@dataclass(frozen=True)
class Decisions:
    """The last word on each finding, by the finding's id."""

    by_id: Mapping[str, Decision] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.by_id)

    @property
    def dismissed(self) -> set[str]:
        return {made.id for made in self.by_id.values() if made.decision == "dismissed"}

    @property
    def confirmed(self) -> set[str]:
        return {made.id for made in self.by_id.values() if made.decision == "confirmed"}

    def apply(self, findings: Iterable[Finding]) -> tuple[Finding, ...]:
        return tuple(map(self._decided, findings))

    def apply_to(self, results: Results) -> Results:
        """The same results, with these decisions on every page and attempt."""
        if not self.by_id:
            return results
        return replace(
            results,
            pages=[replace(page, findings=self.apply(page.findings)) for page in results.pages],
            attempts=[replace(one, findings=self.apply(one.findings)) for one in results.attempts],
        )

    def _decided(self, finding: Finding) -> Finding:
        made = self.by_id.get(finding.id)
        if made is None:
            return finding
        decision = "" if made.decision == UNDECIDED else made.decision
        return replace(finding, decision=decision, note=made.note)


def load_decisions(path: str | Path) -> Decisions:
    """Read a decisions file, or a report folder's. A missing file holds no decisions."""
    path = Path(path)
    if path.is_dir():
        path /= DECISIONS_FILE
    if not path.exists():
        return Decisions()
    by_id = {}
    for line, record in json_lines(path):
        try:
            decision = parse_decision(record)
        except ValueError as error:
            raise InputError(str(error), path, line) from None
        by_id[decision.id] = decision
    return Decisions(by_id)


def parse_decision(record: object) -> Decision:
    """Raise ValueError, with the remedy, for anything that is not one whole decision."""
    if isinstance(record, BrokenLine) or not isinstance(record, dict):
        raise ValueError("This is not a JSON object. Mend the line, or delete it.")
    if record.get("version", VERSION) != VERSION:
        raise ValueError("This decision is in a newer format. Upgrade snapshot-audit.")
    finding, note = record.get("id"), record.get("note") or ""
    choice = str(record.get("decision")).strip().lower()
    if not isinstance(finding, str) or not finding.strip():
        raise ValueError('A decision needs the "id" of a finding, as in verdicts.jsonl.')
    if choice not in CHOICES:
        raise ValueError(f'Write "decision" as one of: {", ".join(CHOICES)}.')
    if not isinstance(note, str):
        raise ValueError('Write "note" as text, in quotes.')
    return Decision(finding.strip(), choice, note)


def append_decisions(path: Path, decisions: Iterable[Decision]) -> None:
    """Add to the file by replacing it, since a full disk would tear a line that was appended."""
    earlier = path.read_bytes() if path.exists() else b""
    if earlier and not earlier.endswith(b"\n"):
        earlier += b"\n"
    now = iso(datetime.now(UTC).replace(microsecond=0))
    lines = (json.dumps({**one._asdict(), "at": now, "version": VERSION}) for one in decisions)
    with atomic_path(path) as draft:
        draft.write_bytes(earlier + "".join(f"{line}\n" for line in lines).encode())
