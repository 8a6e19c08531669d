"""Numbers as people write them: "17 cents", "(0.42 )", "US$12.1b", "1,19 Milliarden"."""

import re
from functools import lru_cache
from typing import NamedTuple

from audit.reading.vocabulary import any_of

_SCALE_WORDS = {
    1e3: "thousand thousands k tsd tausend mila",
    1e6: "million millions mln mn mm m mil mio millionen millones millon milioni milione milhoes "
    "milhao miljoen miljoner mkr musd",
    1e9: "billion billions bln bn b bil mrd mld md mds milliarde milliarden milliard milliards "
    "miliardi miliardo bilhoes bilhao bi miljard miljarder",
    1e12: "trillion tn",
}
SCALES = {word: scale for scale, words in _SCALE_WORDS.items() for word in words.split()}
SCALES |= {"mil millones": 1e9, "mil milhoes": 1e9}

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
NUMBER_WORDS = {word: value for value, word in enumerate(_SMALL)} | {
    word: 20 + 10 * place for place, word in enumerate(_TENS)
}

_CURRENCY = r"(?:(?:us|[cae])?\$(?: ?us\b)?|(?:usd|eur|gbp|cad|chf|sek)(?![a-z]))"
_CURRENCY_NAME = r"(?:(?:de |di |d')?(?:us[ -])?(?:dollar[si]?|dolares|dolar|euros?)\b)"
_CENTS = (
    r"(?:(?:us[ -])?(?:cents?|cts?|centavos?|centimos|centesimi|centimes|dollarcent|pence"
    r"|c|p(?!\.m))\b)"
)
_PERCENT = r"(?:%|(?:percent|per cent|pct|prozent|pour cent|por ciento|per cento|procent)\b)"
# Extraction splits digits where markup did: "1 .14", "$1. 14".
_DIGITS = (
    r"(?:\d{1,3}(?: \d{3})+,\d{1,2}(?!\d)|(?<=\$)\d{1,3}\. \d\d(?![\d,])"
    r"|\d{1,15}(?:[,']\d{1,4}| ?\.\d{1,6}){0,5}|\.\d{1,4})"
)
_SIGNS = rf"(?P<sign>(?<![%)])-|\( ?|\+)?(?P<currency>{_CURRENCY} ?)?(?P<inner_sign>-|\( ?)?"
_SCALE = rf"(?:[ -]?(?P<scale>{any_of(SCALES)})\b)?"
_SUFFIX = rf"{_CURRENCY}(?! ?[-(.]?\d)|{_CURRENCY_NAME}"
_UNIT = rf"(?:[ -]?(?:(?P<cents>{_CENTS})|(?P<percent>{_PERCENT})|(?P<suffix>{_SUFFIX})))?"
_START = r"(?:(?<![\w.])(?<!\d,)|(?=\$))"
_AMOUNT = re.compile(rf"{_START}{_SIGNS}(?P<digits>{_DIGITS})(?P<close> ?\))?{_SCALE}{_UNIT}")
_NUMERIC = re.compile(r"\d[\d.,]*")
_LONGEST_PREFIX = len("(usd (.")

_UP_TO_99 = rf"(?:{any_of(_TENS)}(?:[ -]{any_of(_SMALL[1:10])})?|{any_of(_SMALL)})"
_UP_TO_999 = rf"(?:(?:a|{_UP_TO_99}) hundred(?: (?:and )?{_UP_TO_99})?|{_UP_TO_99})"
_SPELT = re.compile(
    rf"\b(?:(?P<dollars>a|{_UP_TO_99}) (?:dollars?|bucks?) (?:and )?"
    rf"(?P<and_cents>{_UP_TO_99})(?: cents?)?"
    rf"|(?P<cents>a|{_UP_TO_99})[ -]cents?|(?:a|one) (?P<coin>penny|nickel|dime)"
    rf"|(?P<count>a(?= \w+ dollars)|{_UP_TO_999})[ -](?P<scale>[mb]illion))\b"
)
_MAY_BE_SPELT = re.compile(r"[ -](?<=[a-z].)(?:cents?\b|penny|nickel|dime|dollar|buck|[mb]illion)")
_COINS = {"penny": 1, "nickel": 5, "dime": 10}


class Amount(NamedTuple):
    """A number with its scale applied. ``step`` is the worth of its last written digit."""

    start: int
    end: int
    value: float
    step: float
    unit: str  # "money", "cents", "percent", or "" for a bare number
    is_scaled: bool = False

    @property
    def digits(self) -> int:
        """How many significant digits were written."""
        return len(str(round(abs(self.value) / self.step)))

    @property
    def is_figure(self) -> bool:
        """Whether it could be a sum of money, unlike a count, a year or a percentage."""
        return self.unit != "percent" and bool(self.unit or self.is_scaled or self.step < 1)


@lru_cache(maxsize=4096)
def parse_digits(digits: str, decimal_comma: bool = False) -> tuple[float, float] | None:
    """The value of a run of digits and separators, and the worth of its last digit.

    >>> parse_digits("1,193.4"), parse_digits("0,17"), parse_digits("1.193", decimal_comma=True)
    ((1193.4, 0.1), (0.17, 0.01), (1193.0, 1.0))
    """
    pieces = re.split(r"([.,])", digits.replace(" ", "").replace("'", ""))
    groups, separators = pieces[::2], pieces[1::2]
    fraction = ""
    if separators:
        grouping = "." if decimal_comma else ","
        is_grouped = len(groups[-1]) == 3 and groups[0].strip("0") and len(set(separators)) == 1
        if not (is_grouped and (separators[-1] == grouping or len(separators) > 1)):
            fraction = groups.pop()
    if any(len(group) != 3 for group in groups[1:]):
        return None
    return float(f"{''.join(groups)}.{fraction}0"), 10.0 ** -len(fraction)


def _amount(match: re.Match[str], decimal_comma: bool) -> Amount | None:
    parsed = parse_digits(match["digits"], decimal_comma)
    if parsed is None:
        return None
    value, step = parsed
    signs = (match["sign"] or "") + (match["inner_sign"] or "")
    if "-" in signs or ("(" in signs and match["close"]):
        value = -value
    factor = SCALES[match["scale"].replace("-", " ")] if match["scale"] else 1.0
    unit = "money" if match["currency"] or match["suffix"] else ""
    if match["percent"]:
        unit = "percent"
    elif match["cents"] and not match["scale"]:
        unit, factor = "cents", 1.0 if value and abs(value) < 1 and unit else 0.01
    if step == 1 and abs(value) >= 1e6:  # "$192,100,000" is rounded, whatever it looks like
        step = max(10.0**zeros for zeros in range(6) if value % 10**zeros == 0)
    return Amount(*match.span(), value * factor, step * factor, unit, bool(match["scale"]))


def _spelt(words: str | None) -> int:
    total = 0
    for word in re.findall(r"[a-z]+", words or ""):
        total = total * 100 if word == "hundred" else total + NUMBER_WORDS.get(word, word == "a")
    return total


def _spelt_amount(match: re.Match[str]) -> Amount:
    if match["scale"]:
        scale = SCALES[match["scale"]]
        return Amount(*match.span(), _spelt(match["count"]) * scale, scale, "", True)
    cents = _COINS.get(match["coin"]) or _spelt(match["cents"] or match["and_cents"])
    return Amount(*match.span(), _spelt(match["dollars"]) + cents / 100, 0.01, "cents")


def find_amounts(text: str, decimal_comma: bool = False) -> list[Amount]:
    """Every number in folded, lower-case text.

    >>> [amount.value for amount in find_amounts("($0.42), us$12.1b or forty cents")]
    [-0.42, 12100000000.0, 0.4]
    """
    amounts, done = [], 0
    for number in _NUMERIC.finditer(text):
        # The full pattern is slow to scan with, so it only looks around each run of digits.
        start = max(done, number.start() - _LONGEST_PREFIX)
        if number.start() >= done and (match := _AMOUNT.search(text, start, number.end() + 40)):
            done = match.end()
            if amount := _amount(match, decimal_comma):
                amounts.append(amount)
    if _MAY_BE_SPELT.search(text):
        amounts = sorted(amounts + [_spelt_amount(match) for match in _SPELT.finditer(text)])
    return amounts
