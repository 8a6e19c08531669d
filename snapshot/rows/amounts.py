"""Numbers as they stand in spreadsheet cells."""

import re
from decimal import Decimal

SCALES: dict[str, int | Decimal] = {
    **dict.fromkeys(("k", "thousand", "thousands", "000", "000s"), 10**3),
    **dict.fromkeys(("m", "mm", "mn", "mio", "million", "millions"), 10**6),
    **dict.fromkeys(("b", "bn", "mrd", "billion", "billions"), 10**9),
    **dict.fromkeys(("t", "tn", "trillion", "trillions"), 10**12),
    **dict.fromkeys(("c", "¢", "cent", "cents"), Decimal("0.01")),
}
_MAX_CHARS = 60
_DECORATION = re.compile(r"us\$|usd|[$€£\s'’]")
_AMOUNT = re.compile(
    r"(?P<sign>[-+(]?)(?P<digits>[\d.,]*\d[.,]?)(?P<exponent>e[-+]?\d{1,2})?"
    r"(?P<early_close>\)?)(?P<scale>[a-z¢]*)(?P<end>[-)]?)"
)
_MAY_BE_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"\d+|\d{1,3}(?:[.,]\d{2,3})*[.,]\d{3}")
_OTHER_MARK = {".": ",", ",": "."}


def _match(text: str) -> re.Match[str] | None:
    if len(text) > _MAX_CHARS:
        return None
    return _AMOUNT.fullmatch(re.sub("[−–]", "-", _DECORATION.sub("", text.lower())))


def decimal_mark_shown(text: str) -> str | None:
    """The decimal mark that a cell proves its writer uses, if it proves one.

    >>> [decimal_mark_shown(cell) for cell in ("0,47", "1,234,567", "1,234", "05.08.2026")]
    [',', '.', None, None]
    """
    match = _match(text)
    if match is None or _MAY_BE_GROUPED.fullmatch(digits := match["digits"]):
        return None
    marks = re.findall("[.,]", digits)
    if len(marks) > 1 and len(set(marks)) == 1:
        return _OTHER_MARK[marks[0]] if _GROUPED.fullmatch(digits) else None
    return marks[-1] if marks else None


def parse_amount(text: str, decimal_mark: str | None, unit: int | Decimal = 1) -> float:
    """Read a cell. ``decimal_mark`` settles "1,234"; ``unit`` applies where it names no scale.

    >>> [parse_amount(cell, None) for cell in ("$1.2B", "(0.42)", "1.234,5", "17 cents")]
    [1200000000.0, -0.42, 1234.5, 0.17]
    """
    match = _match(text)
    if match is None or (match["scale"] and match["scale"] not in SCALES):
        raise ValueError("it is not a number")
    if (match["sign"] == "(") != (")" in match["early_close"] + match["end"]):
        raise ValueError("it is not a number")
    digits = match["digits"]
    mark = decimal_mark_shown(text) or decimal_mark
    if mark is None and _MAY_BE_GROUPED.fullmatch(digits):
        raise ValueError("its separator could mark decimals or thousands")
    whole, _, fraction = digits.partition(mark or ".")
    if not _GROUPED.fullmatch(whole or "0") or not (fraction or "0").isdigit():
        raise ValueError("it is not a number")
    value = Decimal(f"{re.sub('[.,]', '', whole) or 0}.{fraction or 0}{match['exponent'] or ''}")
    value *= SCALES[match["scale"]] if match["scale"] else unit
    is_negative = match["sign"] in ("-", "(") or match["end"] == "-"
    return float(-value if is_negative else value)
