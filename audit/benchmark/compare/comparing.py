"""From audited runs to a comparison."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from audit.benchmark.compare.counting import Comparison, count_setups
from audit.benchmark.compare.exa import MODES, ExaPlan, ExaTrial, try_exa
from audit.benchmark.compare.setups import Labels, SetUp, recorded, replays
from audit.engine.auditor import Auditor
from audit.engine.run import NO_ANSWERS, run_audit
from audit.evaluation.labels import load_labels
from audit.results import Results
from snapshot.cases import Case
from snapshot.errors import InputError


def run_comparison(
    runs: Mapping[str, Sequence[Path]],
    auditor: Auditor,
    open_web: str | None = None,
    labels: Path | None = None,
    plan: ExaPlan | None = None,
    notes: Iterable[str] = (),
) -> Comparison:
    """Audit each run, then ask Exa: what is free fails first."""
    if open_web is not None:
        _check_name(open_web, [*runs, *(MODES.values() if plan else ())])
    truth = {(one.page_id, one.case_id): one.leaks for one in load_labels(labels)} if labels else {}
    audited = {name: run_audit(paths, auditor) for name, paths in runs.items()}
    trial = try_exa(plan, auditor) if plan else ExaTrial()
    remarks = [*notes, *([] if auditor.screen.answers else [NO_ANSWERS]), *trial.notes]
    if auditor.judge:
        remarks.append(auditor.judge.account())
    comparison = compare_setups(
        audited,
        auditor.screen.cases,
        open_web=open_web,
        labels=truth,
        others=trial.setups,
        notes=remarks,
    )
    return replace(comparison, failures=trial.failures)


def compare_setups(
    runs: Mapping[str, Results],
    cases: Mapping[str, Case],
    *,
    open_web: str | None = None,
    labels: Labels | None = None,
    others: Sequence[SetUp] = (),
    notes: Iterable[str] = (),
) -> Comparison:
    """``open_web`` names the set-up to replay filters over, and to count lost pages against."""
    setups = [recorded(name, results, labels or {}) for name, results in runs.items()]
    setups += others
    remarks = list(notes)
    if labels and not any(page.labelled for s in setups for a in s.attempts for page in a.pages):
        raise InputError("No label matches a page. Use the runs' own page_id and case_id.")
    if open_web is None:
        if runs:
            remarks.append(
                "Name the open-web run with --replay to replay filters and count lost pages."
            )
        return count_setups(setups, cases, remarks)

    _check_name(open_web, [setup.name for setup in setups])
    web = next(setup for setup in setups if setup.name == open_web)
    rest = [
        replace(setup, reference=open_web) if setup.kind == "recorded" else setup
        for setup in setups
        if setup is not web
    ]
    if not all(page.labelled for attempt in web.attempts for page in attempt.pages):
        remarks.append(
            "The screen and the count use the same detectors, so what the screen misses, and any "
            "clean page that it drops, goes uncounted. Only pages in --labels can show either."
        )
    return count_setups([web, *replays(web, cases), *rest], cases, remarks)


def _check_name(open_web: str, names: Sequence[str]) -> None:
    if open_web not in names:
        choices = ", ".join(names)
        raise InputError(f"There is no set-up '{open_web}' to replay. Choose one of: {choices}.")
