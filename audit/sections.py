"""What a benchmark command found, in a form that both the terminal and the report can show."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    caption: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    reveals_answers: bool = False  # left out of a redacted report


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    text: str  # the value as a reader sees it, such as "12.5%"
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class BarChart:
    caption: str
    bars: tuple[Bar, ...]
    reveals_answers: bool = False  # left out of a redacted report


@dataclass(frozen=True)
class Section:
    name: str  # the command that made it; a later section of the same name replaces it
    title: str
    conclusion: str  # plain words that give away no answer
    tables: tuple[Table, ...] = ()
    charts: tuple[BarChart, ...] = ()
    notes: tuple[str, ...] = ()  # left out of a redacted report, since they may cite figures
    uses_verdicts: bool = False  # the report marks it as outdated once a verdict changes
