"""Choosing the pages that each case may be shown, and sealing them."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from audit.engine.auditor import Auditor
from audit.engine.corpus import check_captures, page_id_of
from audit.engine.withholding import is_withheld, verdict_for_serving
from audit.findings import Verdict
from snapshot.cases import Case
from snapshot.corpus import Corpus
from snapshot.errors import SealError
from snapshot.store.records import to_micros
from snapshot.store.seal import check_destination, write_sealed

_NEVER = np.iinfo(np.int64).max


@dataclass
class Cleaned:
    """One case's share of a corpus."""

    kept: Collection[int] = ()  # capture ids, with older versions that a newer one hides
    withheld: Counter[Verdict] = field(default_factory=Counter)
    suspects_kept: int = 0
    warnings: int = 0
    decided: set[str] = field(default_factory=set)  # the ids of findings that had a decision


def page_lists(
    corpus: Corpus,
    cases: Mapping[str, Case],
    auditor: Auditor,
    strict: bool = False,
    among: Collection[int] | None = None,
) -> dict[str, Cleaned]:
    """Check every version known by each cutoff: withholding the newest uncovers the one before.

    ``among`` limits the choice to those capture ids.
    """
    entries = corpus.entries()
    known_by = [to_micros(entry.known_by) if entry.known_by else _NEVER for entry in entries]
    cutoffs = np.array([to_micros(case.cutoff) for case in cases.values()])
    admitted = np.array([_NEVER, *known_by]) <= cutoffs[:, None]
    if among is not None:
        admitted &= np.isin(np.arange(len(entries) + 1), list(among))
    kept = dict(zip(cases, admitted.copy(), strict=True))
    by_page_id = {page_id_of(entry): entry for entry in entries}
    cleaned = {case_id: Cleaned() for case_id in cases}
    for row in check_captures(corpus, entries, list(cases), admitted, auditor):
        if not row.findings:
            continue
        entry, share = by_page_id[row.page_id], cleaned[row.case_id]
        share.decided.update(finding.id for finding in row.findings if finding.decision)
        verdict = verdict_for_serving(row.findings)
        if is_withheld(row.findings, entry.basis, strict):
            kept[row.case_id][entry.id] = False
            share.withheld[verdict] += 1
        else:
            share.suspects_kept += verdict is Verdict.SUSPECT
            share.warnings += any(
                f.verdict is Verdict.CLEAN and not f.decision for f in row.findings
            )
    for case_id, flags in kept.items():
        cleaned[case_id].kept = np.flatnonzero(flags).astype(np.int32)
    return cleaned


def clean_corpus(
    path: Path, out: Path, cases: Mapping[str, Case], auditor: Auditor, strict: bool = False
) -> dict[str, Cleaned]:
    with Corpus.open(path) as corpus:
        if corpus.sealed:
            raise SealError(
                f"{path} is sealed already, and lacks the sidebars and metadata that detectors "
                "read. Clean the corpus that it was made from."
            )
        check_destination(corpus, out)
        cleaned = page_lists(corpus, cases, auditor, strict)
        write_sealed(corpus, out, {cases[key]: share.kept for key, share in cleaned.items()})
    return cleaned
