"""A comparison as tables, charts and a conclusion."""

from audit.benchmark.compare.counting import Comparison, Counted, Share
from audit.benchmark.wording import NOTHING, percent, with_interval
from audit.sections import Bar, BarChart, Section, Table
from snapshot.console import counted

_UNITS = ("pages", "attempts", "cases")
_METHOD = (
    "Intervals are Wilson's, at 95%. Pages of one case are alike, so the interval of cases is the "
    "one to trust. Unresolved means suspect or unchecked."
)


def compare_section(comparison: Comparison) -> Section:
    setups = comparison.setups
    leaks = Table(
        "What leaks",
        ("Set-up", *map(str.capitalize, _UNITS)),
        tuple((one.name, *(_estimate(one.leaking[unit]) for unit in _UNITS)) for one in setups),
    )
    costs = Table(
        "What is left open, and what is lost",
        ("Set-up", "Undated pages", "Unresolved pages", "Unresolved attempts", "Clean pages lost"),
        tuple(map(_costs, setups)),
    )
    tallies = "; ".join(map(_tally, setups))
    return Section(
        name="compare",
        title="Search set-ups",
        conclusion=f"Of {counted(len(comparison.case_ids), 'case')}, there is a leak in {tallies}.",
        tables=(leaks, costs),
        charts=tuple(_chart(setups, unit) for unit in ("cases", "pages")),
        notes=(*comparison.notes, _METHOD),
    )


def _tally(setup: Counted) -> str:
    unresolved = setup.unresolved["cases"].hits
    more = f" (and {unresolved:,} unresolved)" if unresolved else ""
    return f"{setup.leaking['cases'].hits:,} with {setup.name}{more}"


def _costs(setup: Counted) -> tuple[str, ...]:
    shares = (setup.undated, setup.unresolved["pages"], setup.unresolved["attempts"])
    return setup.name, *map(_fraction, (*shares, setup.clean_pages_lost))


def _fraction(share: Share | None) -> str:
    if share is None or not share.total:
        return NOTHING
    return f"{share.hits:,}/{share.total:,} = {percent(share.value)}"


def _estimate(share: Share) -> str:
    if share.interval is None:
        return NOTHING
    return with_interval(_fraction(share), *map(percent, share.interval))


def _chart(setups: list[Counted], unit: str) -> BarChart:
    shares = ((setup.name, setup.leaking[unit]) for setup in setups)
    bars = (Bar(name, one.value or 0, percent(one.value), one.interval) for name, one in shares)
    return BarChart(f"Share of {unit} that leak", tuple(bars))
