"""A labelled set: for a page and a case, whether it leaks, and in which way."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from snapshot.cases import respeller
from snapshot.errors import InputError
from snapshot.rows import read_rows

_MEANINGS = {
    **dict.fromkeys(("leak", "true", "yes", "1"), True),
    **dict.fromkeys(("clean", "false", "no", "0"), False),
}


@dataclass(frozen=True)
class Label:
    page_id: str
    case_id: str
    leaks: bool
    kind: str


def load_labels(path: Path, case_ids: Collection[str] = ()) -> list[Label]:
    respell = respeller(case_ids)
    labels: dict[tuple[str, str], Label] = {}
    for row in read_rows(path, ("page_id", "case_id", "label")):
        page_id, case_id, word = row.text("page_id"), row.text("case_id"), row.text("label") or ""
        if page_id is None or case_id is None:
            raise row.error("page_id or case_id is empty. Fill both in.")
        if word.casefold() not in _MEANINGS:
            raise row.error(f"cannot read label '{word[:40]}'. Write leak or clean.")
        kind = (row.text("kind") or "other").lower()
        label = Label(page_id, respell(case_id), _MEANINGS[word.casefold()], kind)
        if labels.setdefault((page_id, label.case_id), label) != label:
            raise row.error(f"page {page_id} has two labels for {case_id}. Keep one.")
    if not labels:
        raise InputError("there are no labels in it. Add a row for each page.", path)
    return list(labels.values())
