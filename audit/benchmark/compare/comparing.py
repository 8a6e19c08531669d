"""From audited runs to a comparison."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from audit.benchmark.compare.counting import Comparison, count_setups
from audit.benchmark.compare.setups import Labels, SetUp, recorded, replays
from audit.results import Results
from snapshot.cases import Case
from snapshot.errors import InputError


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
        if len(runs) > 1 or (runs and not others):
            remarks.append(
                "Name the open-web run with --replay to replay filters and count lost pages."
            )
        return count_setups(setups, cases, remarks)

    if (web := next((setup for setup in setups if setup.name == open_web), None)) is None:
        names = ", ".join(setup.name for setup in setups)
        raise InputError(f"There is no set-up '{open_web}' to replay. Choose one of: {names}.")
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
