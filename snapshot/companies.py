"""Which cases' companies a text names, found in one pass however many cases there are."""

import html
import re
import tomllib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from importlib.resources import files
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation

from snapshot.cases import Case
from snapshot.folding import fold, only_words

_WORDS = tomllib.loads(files("snapshot").joinpath("company_words.toml").read_text("utf-8"))
LEGAL_FORMS = frozenset(_WORDS["legal"].split())
TRADES = frozenset(_WORDS["trades"].split())
_ORDINARY = frozenset(_WORDS["ordinary"].split()) | TRADES

# "(The)", "/DE/", "Class A", and the stops in "L.P."
_REGISTRY_NOTES = re.compile(r"\([^()]*\)|/\w{2,3}/?$|\bclass [abc]\b.*|(?<=\b\w)\.(?=\w\b)")
_INITIALS = re.compile(r"(?:[a-z]\.){2,}")
_BEFORE_TICKER = re.compile(
    r"(?:\$|(?i:nyse|nasdaq\w{0,2}|amex|american|otc\w{0,4}|ticker|symbol|quotes?|stocks?)"
    r" ?[:/=] ?)$"
)
_AFTER_TICKER = re.compile(
    r"\.[A-Z]{1,2}\b|:US\b"
    r"|(?:'s)? (?i:stock|shares|earnings|eps|q[1-4]|reported|posted|(?:\w+ )?quarter(?:ly)?"
    r"|revenue|financials)\b"
)
_BEFORE_WORD = re.compile(
    r"\b(?:(?i:the|an?|our|my|your)|[A-Z]{2,4} (?:IS|ARE|TO|OF|IN|ON|FOR|NOT)) $"
)
_AS_COMPANY = re.compile(
    r"(?:'s)? (?:(?:[a-z]+-quarter|Q[1-4]|quarterly) )?(?:earnings|results|EPS|profit|loss)\b"
    r"|'s (?:[a-z]+[ -]){1,2}quarter\b"
    r"|(?:, [^,.]{3,60})?, (?:has (?:just )?)?(?:reported|posted|earned|missed|topped) "
    r"| (?:reported|reports|posted|posts|earned|beats?|missed|misses|came up|shares|stock"
    r"|tops|topped|swings|swung|delivered)\b",
    re.IGNORECASE,
)
_AFTER_NAME = re.compile(r"(?:[A-Z][\w.]*(?<!Why)(?<!How)|\b(?:the|an?|of)|&) $")
_MOST_FOR_DFA = 10_000  # it is the fastest, at about 2 kB for each phrase
_CELL_EDGES = frozenset({"()", "||", "\n|", "\n\n", "\n\t", "\t\t"})


class Mention(NamedTuple):
    start: int
    end: int


class _Name(NamedTuple):
    case_id: str
    is_sure: bool  # if not, it counts only on a page that also has a sure name
    is_last_word: bool = False  # "Disney", which must not follow another name


def name_words(name: str) -> list[str]:
    """A name's words, without its legal form.

    >>> name_words("The Estée Lauder Companies, Inc.")
    ['estee', 'lauder']
    """
    plain = _REGISTRY_NOTES.sub("", fold(name).lower()).replace("&", " and ")
    words = only_words(plain).split()
    if len(words) > 1 and words[0] == "the":
        del words[0]
    while len(words) > 1 and words[-1] in LEGAL_FORMS:
        words.pop()
    return words


def _spellings(words: list[str]) -> set[str]:
    """The ways in which a name is written once its punctuation is blanked out."""
    spaced = " ".join(words)
    ampersands = {spaced.replace(" and ", gap) for gap in (" ", "   ", " and ")}
    stops = {re.sub(r"\b(\w{1,2}) ", r"\1  ", spaced), spaced.replace(" ", "  ", 1)}
    joined = {spaced.replace(" s ", "s ").removesuffix(" s") + "s"} if "s" in words else set()
    if words[0] == "us":
        stops |= {spaced.replace("us ", gap, 1) for gap in ("u s ", "u s  ")}
    return ampersands | stops | joined | ({"".join(words)} if len(words) == 2 else set())


def _names(name: str) -> Iterator[tuple[str, bool]]:
    """The full name and its short forms, each with whether it identifies the company alone."""
    words = name_words(name)
    if not words:
        return
    yield from ((spelling, True) for spelling in _spellings(words))
    if initials := _INITIALS.match(fold(name).lower()):  # "e.l.f. Beauty"
        yield " ".join([initials[0].replace(".", " "), *words[1:]]), len(words) > 1
    if len(words) > 2 and len(words[0]) == 1 and words[1] not in _ORDINARY | LEGAL_FORMS:
        yield from ((spelling, True) for spelling in _spellings(words[:2]))  # "T. Rowe"
    if len(words) > 2 and words[1] == "and":
        yield f"{words[0][0]} {words[2][0]}", False  # "P&G"
        if len(words[0]) == len(words[2]) == 1:
            yield " ".join([words[0] + words[2], *words[3:]]), len(words) > 3  # as a URL has it
    if len(words) > 2 and words[1] == "s" and words[0] not in _ORDINARY:
        yield from ((spelling, True) for spelling in _spellings(words[:2]))
    while len(words) > 1 and words[-1] in TRADES | LEGAL_FORMS:
        words = words[:-1]
        is_sure = len(words) > 1 or (words[0] not in _ORDINARY and len(words[0]) > 2)
        yield from ((spelling, is_sure) for spelling in _spellings(words))
    if len(words) > 2 and words[1] not in LEGAL_FORMS:
        yield " ".join(words[:2]), not _ORDINARY.issuperset(words[:2]) and len(words[1]) > 2
    if len(words) > 2 and _ORDINARY.isdisjoint(words[-1:]):
        yield " ".join(words[-2:]), False
    if len(words) > 1 and len(words[0]) > 2 and words[1] != "s":
        is_rare = len(words[0]) > 3 and words[0] not in _ORDINARY
        yield words[0], is_rare
        if is_rare and not words[0].endswith("s"):
            yield f"{words[0]}s", False  # a shop goes by its founder's name


def _is_capitalised(name: str) -> bool:
    """Unlike the same words at the start of a sentence: "Simply good foods"."""
    return not name.islower() and not any(
        word.islower() for word in name.split()[1:] if len(word) > 3
    )


def _reports_results(folded: str, start: int, end: int) -> bool:
    """Whether a word stands alone as a name where only a company would: "Delta's earnings"."""
    return bool(_AS_COMPANY.match(folded, end)) and not _follows_name(folded, start)


def _follows_name(folded: str, start: int) -> bool:
    return bool(_AFTER_NAME.search(folded, max(0, start - 16), start))


def _is_marked_as_ticker(folded: str, start: int, end: int) -> bool:
    before, after = folded[max(0, start - 12) : start], folded[end : end + 12]
    edges = (before.rstrip(" ")[-1:] or "\n") + (after.lstrip(" ")[:1] or "\n")
    if _BEFORE_TICKER.search(before):
        return True
    return (end - start > 1 or edges == "()") and (
        edges in _CELL_EDGES or _AFTER_TICKER.match(after) is not None
    )


def _is_word(folded: str, start: int, end: int) -> bool:
    """Whether capitals that spell a ticker follow an article, or stand in a shouted phrase."""
    return bool(_BEFORE_WORD.search(folded, max(0, start - 12), start))


def _finder(phrases: Collection[str]) -> BytesAhoCorasick:
    kind = Implementation.DFA if len(phrases) <= _MOST_FOR_DFA else None
    return BytesAhoCorasick([phrase.encode() for phrase in phrases], implementation=kind)


class CompanyIndex:
    """Finds legal names, short names, aliases and tickers.

    A name must be capitalised. A ticker that is also a word (A, GO, SAFE) must be
    marked as one, as in "(GO)" or "NASDAQ: GO", unless the text names the company otherwise.
    """

    def __init__(self, cases: Mapping[str, Case] | Iterable[Case]) -> None:
        self._cases = list(cases.values() if isinstance(cases, Mapping) else cases)
        names: dict[str, list[_Name]] = defaultdict(list)
        tickers: dict[str, list[_Name]] = defaultdict(list)
        self._other_scripts: list[tuple[str, str]] = []
        for case in self._cases:
            for name in (case.company, *case.aliases):
                if "^" in fold(name):
                    self._other_scripts.append((name, case.case_id))
                for spelling, is_sure in _names(name):
                    names[f" {spelling} "].append(_Name(case.case_id, is_sure))
                words = name_words(name)
                if len(words) == 2 and len(words[1]) > 4 and words[1] not in _ORDINARY:
                    names[f" {words[1]} "].append(_Name(case.case_id, False, True))
            if ticker := only_words(fold(case.ticker)).strip().upper():
                is_sure = len(ticker) > 2 and ticker.isalpha() and ticker.lower() not in _ORDINARY
                tickers[f" {ticker} "].append(_Name(case.case_id, is_sure))
        self._names, self._name_finder = list(names.values()), _finder(names)
        self._tickers, self._ticker_finder = list(tickers.values()), _finder(tickers)

    def __reduce__(self) -> tuple[type["CompanyIndex"], tuple[list[Case]]]:
        return CompanyIndex, (self._cases,)

    def named_in(self, text: str) -> set[str]:
        """The ids of the cases whose company the text, or raw HTML, names."""
        text = html.unescape(text)
        return self.mentions(text, fold(text))[0]

    def mentions(
        self, text: str, folded: str, *, any_case: bool = False
    ) -> tuple[set[str], dict[str, list[Mention]]]:
        """The cases surely named, and every place that may name each case.

        ``any_case`` is for text that has lost its capitals, such as a URL.
        """
        sure: set[str] = set()
        places: dict[str, list[Mention]] = defaultdict(list)
        for name, start, end in self._find(text, folded, any_case):
            places[name.case_id].append(Mention(start, end))
            if name.is_sure:
                sure.add(name.case_id)
        return sure, places

    def _find(self, text: str, folded: str, any_case: bool) -> Iterator[tuple[_Name, int, int]]:
        words = f" {only_words(folded)} "
        lower = words.lower()
        lacks_capitals = any_case or lower == words
        for index, start, end in self._name_finder.find_matches_as_indexes(lower.encode(), True):
            if lacks_capitals or _is_capitalised(words[start + 1 : end - 1]):
                for name in self._names[index]:
                    if not name.is_sure and _reports_results(folded, start, end - 2):
                        yield _Name(name.case_id, True), start, end - 2
                    elif not (name.is_last_word and _follows_name(folded, start)):
                        yield name, start, end - 2
        symbols = (words.upper() if any_case else words).encode()
        for index, start, end in self._ticker_finder.find_matches_as_indexes(symbols, True):
            is_marked = _is_marked_as_ticker(folded, start, end - 2)
            if is_marked or (end - start > 3 and not _is_word(folded, start, end - 2)):
                for name in self._tickers[index]:
                    yield _Name(name.case_id, name.is_sure or is_marked), start, end - 2
        for written, case_id in self._other_scripts:
            if (start := text.find(written)) >= 0:
                yield _Name(case_id, True), start, start + len(written)
