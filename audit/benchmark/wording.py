"""How the benchmark commands write numbers and lists."""

from collections.abc import Iterable

NOTHING = "-"


def percent(fraction: float | None, digits: int = 1) -> str:
    """
    >>> percent(0.0543478, 2), percent(None), percent(-1e-15)
    ('5.43%', '-', '0.0%')
    """
    return NOTHING if fraction is None else f"{fraction:z.{digits}%}"


def with_interval(value: str, low: str, high: str) -> str:
    return f"{value} ({low} to {high})"


def some(names: Iterable[str], most: int = 5) -> str:
    """
    >>> some("abcd", most=2)
    'a, b and 2 more'
    """
    listed = list(dict.fromkeys(names))
    more = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more
