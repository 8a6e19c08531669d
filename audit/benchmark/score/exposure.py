"""Which audit verdict belongs to which forecast. In doubt, it is never "nothing found"."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from audit.benchmark.forecasts import Forecast
from audit.benchmark.wording import some
from audit.findings import Verdict, worst
from audit.report import load_results, summarise
from audit.report.saved import DATA_FILE
from audit.results import Results
from snapshot.cases import Case, respeller
from snapshot.rows import read_rows

_NAME_COLUMNS = ("attempt_id", "run_id")
_IDENTITY = ("format", "attempt_id", "run_id", "source")


@dataclass(frozen=True, eq=False)
class Audited:
    """A verdict on one attempt, or with ``whole_case`` on all that any attempt could have seen."""

    verdict: Verdict
    names: frozenset[str] = frozenset()
    whole_case: bool = False


@dataclass
class Audit:
    cases: dict[str, Case] = field(default_factory=dict)
    by_case: dict[str, list[Audited]] = field(default_factory=lambda: defaultdict(list))


def load_audit(folder: Path) -> Audit:
    """Read a report with its review decisions, or an attempts.jsonl that came without one."""
    attempts = folder if folder.is_file() else folder / "attempts.jsonl"
    if (folder / DATA_FILE).exists() or not attempts.exists():
        return audit_of(load_results(folder))
    audit = Audit()
    for row in read_rows(attempts, ("verdict", "attempt_id")):
        if (verdict := row.text("verdict")) not in list(Verdict):
            raise row.error(f"the verdict must be one of: {', '.join(Verdict)}.")
        audited = _attempt(Verdict(verdict), *(row.text(name) or "" for name in _IDENTITY))
        audit.by_case[row.text("case_id") or ""].append(audited)
    return audit


def audit_of(results: Results) -> Audit:
    audit = Audit(results.cases)
    for attempt in results.attempts:
        audited = _attempt(attempt.verdict, *(getattr(attempt, name) for name in _IDENTITY))
        audit.by_case[attempt.case_id or ""].append(audited)
    if not results.attempts:  # an audit of the pages or the corpus that the run drew on
        for case_id, case in summarise(results).cases.items():
            if case.verdict:
                audit.by_case[case_id].append(Audited(case.verdict, whole_case=True))
    return audit


def _attempt(verdict: Verdict, log_format: str, *identities: str) -> Audited:
    """A run's name may be the attempt's id, or a folder or file in it or in its log's path."""
    parts = [part for identity in identities for part in re.split(r"[/\\:#]", identity)]
    names = {*identities, *parts, *(re.sub(r"\.jsonl?$", "", part) for part in parts)}
    # All retries of a case write to one evidence folder.
    return Audited(verdict, frozenset(names), whole_case="evidence" in log_format)


def verdicts_for(
    forecasts: Sequence[Forecast], audit: Audit
) -> tuple[list[Verdict | None], list[str]]:
    """A verdict for each forecast, None where the audit has none, and notes on doubtful matches."""
    by_case: dict[str, list[int]] = defaultdict(list)
    for index, forecast in enumerate(forecasts):
        by_case[forecast.case_id].append(index)
    verdicts: list[Verdict | None] = [None] * len(forecasts)
    mixed = []
    respell = respeller(audit.by_case)
    for case_id, indexes in by_case.items():
        attempts = audit.by_case.get(respell(case_id), [])
        matched = _match([forecasts[index] for index in indexes], attempts)
        for index, candidates in zip(indexes, matched, strict=True):
            verdicts[index] = worst(candidates) if candidates else None
            if len(candidates) > 1 and forecasts[index].eps is not None:
                mixed.append(case_id)
    note = (
        "A forecast that cannot be tied to one attempt takes the worst verdict of its case. "
        f"Add an attempt_id column to tell them apart in: {some(mixed)}."
    )
    return verdicts, [note] if mixed else []


def _match(forecasts: Sequence[Forecast], attempts: Sequence[Audited]) -> list[set[Verdict]]:
    """The verdicts that each forecast of one case may have."""
    named = [_named(forecast, attempts) for forecast in forecasts]
    free = [one for one in attempts if not any(one in claimed for claimed in named)]
    giving = [index for index, forecast in enumerate(forecasts) if forecast.eps is not None]
    matched = []
    for forecast, own in zip(forecasts, named, strict=True):
        candidates = own or free
        verdicts = {attempt.verdict for attempt in candidates}
        rivals = sum(named[index] == own for index in giving)
        # A clean verdict vouches for one forecast, and not for one that names another attempt.
        vouched = rivals <= len(candidates) and (own or not forecast.row.text("attempt_id"))
        if not vouched and not any(attempt.whole_case for attempt in candidates):
            verdicts.discard(Verdict.CLEAN)
        matched.append(verdicts)
    return matched


def _named(forecast: Forecast, attempts: Sequence[Audited]) -> list[Audited]:
    column = next((column for column in _NAME_COLUMNS if forecast.row.text(column)), None)
    name = column and forecast.row.text(column)
    return [attempt for attempt in attempts if name in attempt.names]
