"""Cutting a row into cells, also where extraction left nothing between them."""

import re

from audit.reading.dates import are_years, find_dates
from audit.reading.periods import find_periods
from audit.reading.vocabulary import Vocabulary

PLAIN_VALUE = (
    r"[-+(]{0,2}(?:\$ {0,12})?[-(]?\.?\d[\d,.]{0,20}(?: ?\))?(?:[mbkx%]|bn|mm)?\)?[*ae]?"
    r"|-{1,3}|n/?a"
)
PAIR = re.compile(
    r"""["']?([^"':,{}\[\]\n]{1,40})["']? ?: {0,4}"""
    r"""(?:"([^"]{0,200})"|'([^']{0,200})'|([^,{}\n]{1,24}))"""
)
LISTED_PERIOD = re.compile(
    r"(?:q[1-4]|[1-4]q|[a-z]{3})[ '-]{0,2}(?:fy ?)?(?:20)?\d\d"
    r"|(?:fy)?20\d\d[ -]?(?:q[1-4]|[\d-]{2,5})"
)
_VALUE_AT_END = re.compile(rf"(?<!\S)(?:{PLAIN_VALUE}) *$", re.IGNORECASE)
_FIRST_CELL = re.compile(
    rf"{PLAIN_VALUE}|f?[1-4]q ?\d\d|f?q[1-4] ?'?\d{{2,4}}|[a-z]{{3}}[ -]'?\d{{2,4}}"
    r"|[a-z.]{3,9} \d\d?, 20\d\d",
    re.IGNORECASE,
)
_OPENS_DATE = re.compile(
    r"(?:q\d|\dq|[a-z]{3}\.? \d\d?,|fy|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov"
    r"|dec)\w*) +$",
    re.IGNORECASE,
)
_MONTH_AND_NUMBER = re.compile(r"^([A-Za-z]{3}) ([12]\d)([*AEae]?)$")
_MARKED_YEAR = re.compile(r"\b20\d\d ?[ae]\b")
_YEARS = re.compile(r"\s*(?:20\d\d\s*){2,}")
_YEAR_OR_DATE = re.compile(r"(?:[A-Za-z.]{3,9} \d\d?, )?20\d\d")
_DAY_OF_YEARS = re.compile(r"(\D{10,80} \d\d?,) +(20\d\d(?:(?: and)? +20\d\d){1,3})\s*")
_ENDED = re.compile(r"\w+ (?:months|weeks) end\w+|quarter end\w+|years? end\w+")
# "Jun 20260.870.826.1" and "Revenue412,903401,266": cents have two digits, and groups three.
_SEAMS = re.compile(
    r"(?:[ /]20\d\d(?=-?\d{1,2}\.\d)|\.\d\d(?=-?\d{1,3}\.\d)|,\d{3}(?=\d)|[%)](?=[-+$(\d])"
    r"|[\dMB](?=[-+]?\$)|\d[MB](?=\d)|[A-Za-z]{3}"
    r"(?=[-$(]{0,2}\d+[.,]\d)|\dQ\d\d(?=\dQ)|20\d\d(?=[A-Z]))"
)


def _parted(line: str) -> str:
    return _SEAMS.sub(r"\g<0> ", line)


def split_cells(line: str, separator: str) -> list[str]:
    """The cells of a row. Without a separator, they are a label and the values at its end.

    >>> split_cells("Jun 20260.870.826.1", "")
    ['Jun 2026', '0.87', '0.82', '6.1']
    """
    if separator == "\n":
        return [cell.strip() for cell in line.split("\n") if cell.strip()]
    if separator == "[":
        label, _, listed = line.partition("[")
        return [label, *(value.strip(" \n]\"'") for value in listed.split(","))]
    if separator:
        cells = line.strip(" ").removeprefix("|").removesuffix("|").split(separator)
        label, colon, first = cells[0].partition(": ")
        if colon and _FIRST_CELL.fullmatch(first.strip()):  # "Actual: 0.51, 0.55"
            cells[:1] = [label, first]
        return [cell.strip(' "') for cell in cells]
    line = _parted(line)
    values: list[str] = []
    end = len(line)
    while value := _VALUE_AT_END.search(line, max(0, end - 60), end):
        is_plain = re.fullmatch(r"\d+,? *", value[0])
        if is_plain and _OPENS_DATE.search(line, max(0, value.start() - 14), value.start()):
            break  # the end of "Q2 2026" or "Jul 30, 2026"
        values.append(value[0].strip())
        end = value.start()
    return [line[:end].strip(" .$"), *reversed(values)]


def with_corner(header: list[str]) -> list[str]:
    """Columns of bare years take the rest of their period from the corner.

    >>> with_corner(["Three months ended March 31", "2025", "2024"])[2]
    'Three months ended March 31 2024'
    """
    corner, *columns = header
    if not re.search(r"(?i)months|weeks|quarter|q[1-4]|^[a-z]{3,9}-[a-z]{3,9}$", corner):
        return header
    return [
        corner,
        *(f"{corner} {one}" if _YEAR_OR_DATE.fullmatch(one) else one for one in columns),
    ]


def with_years(header: list[str]) -> list[str]:
    """Spells out the years after months, where they could pass for days.

    >>> with_years(["", "Dec 25", "Mar 26", "Jun 26"])[1]
    'Dec 2025'
    """
    found = [int(match[2]) for cell in header if (match := _MONTH_AND_NUMBER.fullmatch(cell))]
    if not are_years(found):
        return header
    return [_MONTH_AND_NUMBER.sub(r"\1 20\2\3", cell) for cell in header]


def periods_in(line: str, caption: str, words: Vocabulary) -> list[str]:
    """The columns of a header that is set with spaces."""
    line, caption = _parted(line).lower(), caption.lower()
    if (shared := _DAY_OF_YEARS.fullmatch(line)) and len(_ENDED.findall(line)) == 1:
        return [f"{shared[1]} {year}" for year in _YEAR_OR_DATE.findall(shared[2])]
    dates = find_dates(line, words)
    periods = find_periods(line, dates, words)
    if len(periods) > 1:
        spans = [(period.start, period.end + 1) for period in periods]
        years = [year.span() for year in _MARKED_YEAR.finditer(line)]
        spans += [year for year in years if not any(a <= year[0] < b for a, b in spans)]
        return [line[start:end] for start, end in sorted(spans)]
    columns = [line[written.start : written.end] for written in dates]
    if _YEARS.fullmatch(line) and (days := find_dates(caption, words)):
        columns = [f"{caption[days[-1].start : days[-1].end]}, {year}" for year in line.split()]
    if len(columns) < 2:
        return line.split() if _YEARS.fullmatch(line) else []
    lengths = _ENDED.findall(line) or _ENDED.findall(caption[-160:]) or [""]
    return [f"{lengths[n * len(lengths) // len(columns)]} {text}" for n, text in enumerate(columns)]
