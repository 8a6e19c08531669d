"""A score as tables, a chart and a conclusion."""

from collections.abc import Callable, Iterator, Mapping

from audit.benchmark.score.baselines import Contest
from audit.benchmark.score.errors import Move
from audit.benchmark.score.measures import RESAMPLES, Measures
from audit.benchmark.score.scoring import GROUP_OF, Group, Score
from audit.benchmark.wording import NOTHING, percent, with_interval
from audit.sections import Bar, BarChart, Section, Table
from snapshot.console import counted

GROUP_LABELS = {
    "all": "All",
    "nothing_found": "Nothing found",
    "exposed": "Exposed",
    "suspect": "Suspect",
    "unchecked": "Unchecked",
    "not_audited": "Not audited",
}
_GROUP_COLUMN = "Forecasts"
_ALWAYS_SHOWN = ("all", "nothing_found", "exposed")
_MOVE_LABELS = {Move.NONE: "none", Move.SMALL: "under 5%", Move.BIG: "5% or more"}
_STANCES = {"agree": "agrees", "disagree": "does not agree"}


def _error(fraction: float | None) -> str:
    return percent(fraction, 2)


def _dollars(amount: float | None) -> str:
    return NOTHING if amount is None else f"${amount:.4f}"


_MEASURES: dict[str, tuple[str, Callable[[float | None], str]]] = {
    "closer_share": ("Share closer", percent),
    "mean_capped_error": ("Mean capped error", _error),
    "consensus_mean_capped_error": ("Consensus's mean capped error", _error),
    "error_reduction": ("Error reduction", percent),
    "median_error": ("Median error", _error),
    "consensus_median_error": ("Consensus's median error", _error),
    "mae": ("Mean absolute error", _dollars),
    "consensus_mae": ("Consensus's mean absolute error", _dollars),
    "mae_reduction": ("MAE reduction", percent),
}
_COUNTS = {
    "n": "Forecasts",
    "companies": "Companies",
    "closer": "Closer than the consensus",
    "ties": "Ties",
    "big_moves": "Big moves",
}


def score_section(score: Score) -> Section:
    groups = {
        GROUP_LABELS[name]: group
        for name, group in score.groups.items()
        if group.measures.n or name in _ALWAYS_SHOWN
    }
    tables = [_overview(groups), _moves(groups), *_baselines(groups), _agreement(groups)]
    if len(groups) == 1:
        tables = list(map(_without_group_column, tables))
    method = f"Intervals are 95%, from {RESAMPLES:,} resamples of companies (seed {score.seed})."
    bars = tuple(_bars(groups))
    return Section(
        name="score",
        title="Score",
        conclusion=_conclusion(score),
        tables=tuple(table for table in tables if table.rows),
        charts=(BarChart("Error reduction against the consensus", bars),) if bars else (),
        notes=(*score.notes, method),
        uses_verdicts=len(score.groups) > 1,
    )


def _without_group_column(table: Table) -> Table:
    if table.columns[0] != _GROUP_COLUMN:
        return table
    return Table(table.caption, table.columns[1:], tuple(row[1:] for row in table.rows))


def _conclusion(score: Score) -> str:
    overall = score.groups["all"].measures
    if not overall.counts["with_consensus"]:
        return f"{counted(overall.n, 'forecast')} scored, with no consensus to compare them with."
    text = (
        f"{overall.counts['closer']:,} of {counted(overall.counts['with_consensus'], 'forecast')} "
        f"came closer than the consensus{_reduction(overall)}."
    )
    if len(score.groups) == 1:
        return f"{text} No audit was given, so leaks may account for any of it."
    for name in GROUP_OF.values():
        part = score.groups[name].measures
        if part.n or name in _ALWAYS_SHOWN:
            text += f" {GROUP_LABELS[name]}: {counted(part.n, 'forecast')}{_reduction(part)}."
    return text


def _reduction(measures: Measures) -> str:
    value = measures.values["error_reduction"]
    return "" if value is None else f", with an error reduction of {percent(value)}"


def _cell(measures: Measures, name: str, interval: bool = True) -> str:
    write, value = _MEASURES[name][1], measures.values[name]
    if not interval or name not in measures.intervals:
        return write(value)
    low, high = ("∞" if end is None else write(end) for end in measures.intervals[name])
    return with_interval(write(value), low, high)


def _closer(measures: Measures) -> str:
    counts = measures.counts
    ties = f", {counted(counts['ties'], 'tie')}" if counts["ties"] else ""
    return f"{counts['closer']:,} of {counts['with_consensus']:,}{ties}"


def _overview(groups: Mapping[str, Group]) -> Table:
    parts = [group.measures for group in groups.values()]
    rows = [(label, *(f"{one.counts[name]:,}" for one in parts)) for name, label in _COUNTS.items()]
    rows += [
        (label, *(_cell(one, name, not name.startswith("consensus")) for one in parts))
        for name, (label, _) in _MEASURES.items()
    ]
    return Table("Forecasts against what was reported", ("Measure", *groups), tuple(rows))


def _moves(groups: Mapping[str, Group]) -> Table:
    names = ("mean_capped_error", "error_reduction", "mae_reduction")
    rows = tuple(
        (label, _MOVE_LABELS[move], _closer(part), *(_cell(part, name) for name in names))
        for label, group in groups.items()
        for move, part in group.by_move.items()
        if part.n
    )
    columns = (_GROUP_COLUMN, "Move", "Closer", *(_MEASURES[name][0] for name in names))
    return Table("By size of move from the consensus", columns, rows)


def _baselines(groups: Mapping[str, Group]) -> Iterator[Table]:
    results = [(label, one) for label, group in groups.items() for one in group.baselines]
    errors = ("Consensus's error", "Rule's error", "Forecasts' error")
    columns = ("Left out", *errors, "Closer than rule", "Reduction on rule")
    overall = tuple(
        (label, one.baseline.label, *_contest(one.overall))
        for label, one in results
        if groups[label].measures.counts["with_consensus"]
    )
    yield Table(
        "Against rules that know nothing of the quarter (mean capped error)",
        (_GROUP_COLUMN, "Rule", *columns),
        overall,
    )
    by_move = tuple(
        (one.baseline.label, _MOVE_LABELS[move], *_contest(contest))
        for one in groups[GROUP_LABELS["all"]].baselines
        for move, contest in one.by_move.items()
        if contest.rule.n
    )
    yield Table(
        "All forecasts against the rules, by their move", ("Rule", "Move", *columns), by_move
    )


def _contest(contest: Contest) -> tuple[str, ...]:
    return (
        f"{contest.left_out:,}",
        _cell(contest.rule, "consensus_mean_capped_error", interval=False),
        _cell(contest.rule, "mean_capped_error", interval=False),
        _cell(contest.forecasts, "mean_capped_error"),
        _closer(contest.against_rule),
        _cell(contest.against_rule, "error_reduction"),
    )


def _agreement(groups: Mapping[str, Group]) -> Table:
    rows = tuple(
        (label, side, _STANCES[stance], _closer(cell), _cell(cell, "closer_share"))
        for label, group in groups.items()
        if group.agreement and group.measures.n
        for side, cells in group.agreement.cells.items()
        for stance, cell in cells.items()
    )
    columns = (_GROUP_COLUMN, "Side of consensus", "Second model", "Closer", "Share closer")
    return Table("When a second model moves the same way", columns, rows)


def _bars(groups: Mapping[str, Group]) -> Iterator[Bar]:
    parts = {f"Forecasts: {label.lower()}": group.measures for label, group in groups.items()}
    parts |= {one.baseline.label: one.overall.rule for one in groups[GROUP_LABELS["all"]].baselines}
    for label, part in parts.items():
        if (value := part.values["error_reduction"]) is not None:
            low, high = part.intervals.get("error_reduction", (None, None))
            yield Bar(
                label, value, percent(value), None if low is None or high is None else (low, high)
            )
