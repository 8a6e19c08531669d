"""Whom a claim is about: the case's company, another, or nobody that we can tell."""

import re
from bisect import bisect_left
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from rapidfuzz import fuzz

from audit.reading.amounts import NUMBER_WORDS
from audit.reading.claim import Claim
from audit.reading.page import Page
from audit.reading.sentence import Sentence
from audit.reading.text import Part
from audit.reading.vocabulary import FORECASTS, TOPICS, VERBS, any_of, cues, expand, word_file
from snapshot.cases import Case
from snapshot.companies import LEGAL_FORMS, TRADES, Mention, name_words

_NAMES = word_file("en")["names"]
_PLAIN = frozenset(_NAMES["plain"].split())
_AS_OBJECT = re.compile(rf"\b{any_of(expand(_NAMES['object']))} $")
_NOT_IN_NAMES = (
    VERBS
    | TOPICS
    | FORECASTS
    | cues(
        "shares",
        "adjusted",
        "gaap",
        "outcome",
        "call",
        "event",
        "verdict",
        "schedule",
        "after",
        "break",
        "preliminary",
    )
)
_CAPITALISED = re.compile(
    r"\b(?:[A-Z]|[a-z][A-Z])[\w&.-]*(?:,? (?:Inc|Corp|Ltd|plc)\b\.?| (?:& )?[A-Z][\w&.-]*){0,5}"
)
_TICKER = re.compile(
    r" ?\( ?(?:[A-Za-z ]{3,14}: ?)?\$?[A-Z]{1,5}(?:\.[A-Z]{1,2})?(?: - [A-Za-z ]{0,20})? ?\)"
)
_SYMBOL_CELL = re.compile(
    r"""(?:^|[|\t,]|(?:ymbol|icker)["']:) *["']?[A-Z]{2,5}["']? *[|\t,-]|\([A-Z]{2,5}\)"""
)
_ABBREVIATIONS = re.compile(
    r"EPS|GAAP|FFO|NII|CEO|CFO|USD|EBIT|SEC\b|TTM|YOY|ARR|AMC|BMO|NAV|FY|AP\b"
)
_DESCRIBED = re.compile(r", (?:an?|the|which|whose|one of) ")
_ARTICLE = re.compile(r"\b(?:the|an?|our|its|der|die|das|den|dem|des|ein\w{0,2}|im|zum|beim|in) $")
_LIST_GAP = re.compile(r"(?:\([^()]{0,30}\)|[A-Z][\w&.'-]*|and|und|et|[ye]|[ ,&.])*+")
_SOURCE = re.compile(r" (?:from|at|by|of|for|von|de|di|van|bei|chez)(?: [a-z-]+){0,4} ")
_SPEAKS_OF_ITSELF = re.compile(
    r" (?:said (?:on )?(?:\w+day )?(?:that )?its?|also (?:reported|posted)|shares|stock)\b"
)
_PREPOSITION = re.compile(r"\b(?:of|to|in|by|at|from|the \w+) $")
_CARRY = 4  # sentences over which "it" and "the company" still mean the last one named
_DIVISION_REACH = 60
_MANY_COMPANIES = 4
_SAME_NAME = 88


class Subject(Enum):
    OWN = "own"
    OTHER = "other"
    UNKNOWN = "unknown"


class _Name(NamedTuple):
    start: int
    end: int
    subject: Subject
    is_company: bool  # if not, it may be a product or a division, and stays in its sentence


class Subjects:
    """``is_given`` says that the text is about the company even where it names nobody."""

    def __init__(
        self, page: Page, case: Case, mentions: dict[Part, list[Mention]], is_given: bool
    ) -> None:
        self._page, self._case, self._is_given = page, case, is_given
        self.mentions = {part: sorted(places) for part, places in mentions.items()}
        self._names: dict[Sentence, list[_Name]] = {}

    @cached_property
    def _own_words(self) -> list[str]:
        return [
            word for name in (self._case.company, *self._case.aliases) for word in name_words(name)
        ]

    @cached_property
    def owns_page(self) -> bool:
        """Whether the page as a whole is about the company."""
        if self._is_given:
            return True
        page = self._page
        for sentence in page.title.opening(300):
            leader = self._leader(sentence)
            if (
                leader is Subject.OWN
                or (self._acts_in(sentence) and not sentence.has(TOPICS))
                or self._is_listed(sentence)
            ):
                return True
            if leader:
                return False
        own = self.mentions.get(page.text, [])
        if len(_TICKER.findall(page.text.folded, 0, 6000)) >= _MANY_COMPANIES + len(own):
            return False
        if self.mentions.get(page.url):
            return True
        if own and own[0].start < 1500:
            leaders = filter(None, map(self._leader, page.text.opening(own[0].start)))
            return next(leaders, None) is Subject.OWN
        return False

    @property
    def heads_page(self) -> bool:
        """Whether the title is about the company alone."""
        titles = list(self._page.title.opening(300))
        is_shared = any("rival" in title.cues or self.names_another(title) for title in titles)
        return self.owns_page and not is_shared and any(map(self._acts_in, titles))

    def names_another(self, sentence: Sentence) -> bool:
        """Whether another company acts in a sentence, or in the one before."""
        return any(self._leader(near) is Subject.OTHER for near in (sentence, *sentence.earlier(1)))

    def _acts_in(self, sentence: Sentence) -> bool:
        return any(
            n.subject is Subject.OWN and not self._is_object(sentence, n)
            for n in self.names(sentence)
        )

    def _is_nickname(self, word: str) -> bool:
        """Whether a word begins like our name and stands for it in the headline of our story."""
        page = self._page
        own = self.mentions.get(page.text, [])
        return (
            word[:2] == self._own_words[0][:2]
            and bool(own)
            and own[0].start < 80
            and f"{word} " in page.title.words
            and word not in page.text.words[: own[0].start + 200]
        )

    def _is_listed(self, sentence: Sentence) -> bool:
        names = self.names(sentence)
        return len(names) > 1 and self._of_list(sentence, names[:2]) is Subject.OWN

    def of(self, claim: Claim) -> Subject:
        sentence = claim.sentence
        if claim.span and (subject := self._of_row(sentence.part, *claim.span)):
            return subject
        return self.named_at(sentence, claim.at) or self.in_context(sentence)

    def _of_row(self, part: Part, start: int, end: int) -> Subject | None:
        own = self.mentions.get(part, [])
        if bisect_left(own, (start, 0)) < bisect_left(own, (end, 0)):
            return Subject.OWN
        symbol = _SYMBOL_CELL.search(part.folded[start:end])
        return Subject.OTHER if symbol and not _ABBREVIATIONS.search(symbol[0]) else None

    def named_at(self, sentence: Sentence, at: int) -> Subject | None:
        """The subject at a point, where the sentence itself names one."""
        names = self.names(sentence)
        if not names:
            return None
        stances = self._page.read(sentence).stances
        aside = stances.aside_at(at)
        after = [name for name in names if name.start >= at]
        word_end = next((mark.end for mark in sentence.marks if mark.start == at), at)
        if after and _SOURCE.fullmatch(sentence.lower, word_end, after[0].start):
            return after[0].subject  # "results from Acme"
        opened = [span for span in stances.asides if span[0] <= at]
        if opened and (aside or not sentence.find(VERBS, opened[-1][1], at + 1)):
            aside = opened[-1]
        if aside and (antecedent := [n for n in names if 0 <= aside[0] - n.end <= 3]):
            return antecedent[-1].subject  # "with Bolt, which posted"
        before = [n for n in names if n.start < at and stances.aside_at(n.start) in (aside, None)]
        # A product or a division is the subject only of what follows it closely.
        acting = [
            n
            for n in before
            if not self._is_object(sentence, n) and (n.is_company or at - n.end < _DIVISION_REACH)
        ]
        if acting:
            return self._of_list(sentence, acting)
        if before and before[-1].subject is Subject.OWN:
            return Subject.UNKNOWN
        companies = [n for n in after if n.is_company and not self._is_object(sentence, n)]
        has_pronoun = sentence.find(cues("it", "we"), 0, at)
        return companies[0].subject if companies and not has_pronoun else None

    def in_context(self, sentence: Sentence) -> Subject:
        """The subject that a sentence inherits from those before it, or from the page."""
        owner = Subject.OWN if self.owns_page else Subject.UNKNOWN
        if sentence.part.where in ("title", "url") or ("we" in sentence.cues and self.owns_page):
            return owner
        if not self.owns_page and not self._is_named_shortly_before(sentence):
            return owner
        reach = _CARRY if self.owns_page or "it" in sentence.cues else 2
        for earlier in sentence.earlier(reach if sentence.part.where == "text" else 1):
            if self.owns_page and self._acts_in(earlier):
                return Subject.OWN
            if leader := self._leader(earlier):
                return (
                    leader
                    if self.owns_page
                    or not self._has_other_owner
                    or "it" in sentence.cues
                    or leader is Subject.OTHER
                    else Subject.UNKNOWN
                )
        return owner

    @cached_property
    def _has_other_owner(self) -> bool:
        return any(
            self._leader(sentence) is Subject.OTHER for sentence in self._page.title.opening(300)
        )

    def _is_named_shortly_before(self, sentence: Sentence) -> bool:
        own = self.mentions.get(sentence.part, [])
        index = bisect_left(own, (sentence.start, 0))
        return index > 0 and sentence.index - sentence.part.index_at(own[index - 1].start) <= _CARRY

    def _leader(self, sentence: Sentence) -> Subject | None:
        names = [n for n in self.names(sentence) if n.is_company]
        acting = [name for name in names if not self._is_object(sentence, name)]
        return acting[0].subject if acting else None

    @staticmethod
    def _is_object(sentence: Sentence, name: _Name) -> bool:
        if sentence.lower.startswith("'s ", name.end) and sentence.find(
            cues("rival"), name.end, name.end + 20
        ):
            return True  # "Bolt, Acme's closest rival, posted"
        return bool(_AS_OBJECT.search(sentence.lower, max(0, name.start - 20), name.start))

    @staticmethod
    def _of_list(sentence: Sentence, names: list[_Name]) -> Subject:
        """The last name's subject, or ours if it shares a list with it: "Acme and Bolt beat"."""
        last = names[-1]
        for name in reversed(names[:-1]):
            gap = sentence.folded[name.end : last.start]
            if name.subject is Subject.OWN and _LIST_GAP.fullmatch(gap):
                is_pair = re.search(r"\b(?:and|und|et|[ye])\b|&", gap)
                if is_pair or sentence.is_heading or not last.is_company:
                    return Subject.OWN
        return last.subject

    def names(self, sentence: Sentence) -> list[_Name]:
        if sentence not in self._names:
            self._names[sentence] = sorted(self._find_names(sentence), key=lambda name: name[:2])
        return self._names[sentence]

    def _find_names(self, sentence: Sentence) -> list[_Name]:
        places = self.mentions.get(sentence.part, [])
        first, last = (bisect_left(places, (at, 0)) for at in (sentence.start, sentence.end))
        own = [(p.start - sentence.start, p.end - sentence.start) for p in places[first:last]]
        names = []
        for run in _CAPITALISED.finditer(_blank_known_words(sentence)):
            inside = [span for span in own if span[0] < run.end() and run.start() < span[1]]
            if inside and self._is_namesake(sentence, run, max(end for _, end in inside)):
                own = [span for span in own if span not in inside]
                names.append(_Name(*run.span(), Subject.OTHER, True))
            elif not inside and (name := self._other_name(sentence, run, own)):
                names.append(name)
        return names + [_Name(start, end, Subject.OWN, True) for start, end in own]

    def _is_namesake(self, sentence: Sentence, run: re.Match[str], end: int) -> bool:
        """Whether our name only begins another's, as in "Acme Hospitality Trust (AHT)"."""
        rest = name_words(f"x {sentence.folded[end : run.end()]}")[1:]
        strange = [word for word in rest if word not in self._own_words and word not in _PLAIN]
        if not strange:
            return False
        if ticker := _TICKER.match(sentence.folded, run.end()):
            return not re.search(rf"\b{re.escape(self._case.ticker)}\b", ticker[0])
        has_legal_form = run[0].lower().rstrip(".").split()[-1] in LEGAL_FORMS
        return has_legal_form or (strange[-1] in TRADES and len(self._own_words) > 1)

    def _other_name(
        self, sentence: Sentence, run: re.Match[str], own: list[tuple[int, int]]
    ) -> _Name | None:
        words = re.findall(r"[a-z\d]+", run[0].lower())
        if _PLAIN.issuperset(
            word for word in words if word not in NUMBER_WORDS
        ) or LEGAL_FORMS.issuperset(words):
            return None
        start, end = run.span()
        ticker = _TICKER.match(sentence.folded, end)
        if ticker and _ABBREVIATIONS.search(ticker[0]):
            ticker = None
        is_ours = ticker and any(end <= at < ticker.end() for at, _ in own)
        if (
            is_ours
            or fuzz.ratio(" ".join(name_words(run[0])), " ".join(name_words(self._case.company)))
            >= _SAME_NAME
        ):
            return _Name(start, end, Subject.OWN, True)
        has_legal_form = len(words) > 1 and words[-1] in LEGAL_FORMS - {"company", "group"}
        is_introduced = sentence.find(cues("rival"), start - 12, start) or sentence.lower.endswith(
            "shares of ", 0, start
        )
        if ticker or has_legal_form or is_introduced:
            return _Name(start, end, Subject.OTHER, True)
        is_part_of_ours = len(words) > 1 and set(words) <= set(self._own_words) - TRADES
        if is_part_of_ours or (
            (len(words) == 1 or words[-2] == "based") and self._is_nickname(words[-1])
        ):
            return _Name(start, end, Subject.OWN, True)
        if _ARTICLE.search(sentence.lower, max(0, start - 6), start) or _ARTICLE.match(
            words[0] + " "
        ):
            return None
        if len(words) > 1 and words[-1] in TRADES and start == 0 and words[0] not in _PLAIN:
            return _Name(start, end, Subject.OTHER, True)
        return _unmarked_name(sentence, start, end, len(words))


def _unmarked_name(sentence: Sentence, start: int, end: int, length: int) -> _Name | None:
    """A capitalised word is a name by what follows it: "Bolt reported", "Bolt's profit"."""
    rest = sentence.lower[end:]
    is_possessive = rest.startswith(("'s ", "' "))
    following = sentence.find(_NOT_IN_NAMES, end, end + (30 if is_possessive else 2))
    next_cues = (
        following[0].cues
        if following and "," not in sentence.lower[end : following[0].start]
        else cues()
    )
    is_capital_anyway = start == 0 and length == 1 and not sentence.is_heading
    if is_possessive:
        is_name = bool(next_cues & (TOPICS | cues("shares")))
    else:
        is_name = bool(next_cues & cues("reported", "beat", "outcome")) or (
            "headline" in next_cues and not is_capital_anyway
        )
    if is_name or _SPEAKS_OF_ITSELF.match(rest):
        return _Name(start, end, Subject.OTHER, not is_capital_anyway or "beat" not in next_cues)
    if _DESCRIBED.match(rest) and (start == 0 or (length > 1 and rest.startswith(", wh"))):
        return _Name(start, end, Subject.OTHER, length > 1)
    is_prose = sentence.part.where == "text" and not sentence.is_heading
    if is_prose and _PREPOSITION.search(sentence.lower, max(0, start - 12), start):
        return None
    has_period = any(end <= period.start <= end + 3 for period in sentence.periods)
    if (
        (next_cues or has_period)
        and not is_capital_anyway
        and sentence.part.vocabulary.language != "de"
    ):
        return _Name(start, end, Subject.OTHER, sentence.part.where == "title" and start == 0)
    return None


def _blank_known_words(sentence: Sentence) -> str:
    """The sentence without the words that a headline capitalises although they are not names."""
    text = sentence.folded
    spans = [(mark.start, mark.end) for mark in sentence.find(_NOT_IN_NAMES)]
    spans += [(period.start, period.end) for period in sentence.periods]
    spans += [(written.start, written.end) for written in sentence.dates]
    for start, end in spans:
        if not text[start:end].islower():
            text = text[:start] + "#" * (end - start) + text[end:]
    return text
