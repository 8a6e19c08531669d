"""The names in a sentence: the case's company, other companies, products and divisions."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from enum import Enum
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz

from audit.reading.amounts import NUMBER_WORDS
from audit.reading.page import Page
from audit.reading.sentence import Sentence
from audit.reading.text import Part
from audit.reading.vocabulary import FORECASTS, TOPICS, VERBS, Cues, any_of, cues, expand, word_file
from snapshot.cases import Case
from snapshot.companies import LEGAL_FORMS, TRADES, Mention, name_words

TICKER = re.compile(
    r" ?\( ?(?:[A-Za-z ]{3,14}: ?)?\$?[A-Z]{1,5}(?:\.[A-Z]{1,2})?(?: - [A-Za-z ]{0,20})? ?\)"
)
NOT_A_TICKER = re.compile(
    r"EPS|GAAP|FFO|NII|CEO|CFO|USD|EBIT|SEC\b|TTM|YOY|ARR|AMC|BMO|NAV|FY|AP\b"
)

_WORDS = word_file("en")["names"]
_DAYS = [names.split()[0] for names in word_file("en")["calendar"]["weekdays"]]
_PLAIN = frozenset((*_WORDS["plain"].split(), *NUMBER_WORDS, *_DAYS))
_AS_OBJECT = re.compile(rf"\b{any_of(expand(_WORDS['object']))} $")
_NOT_IN_NAMES = (
    (VERBS | TOPICS | FORECASTS)
    | cues("shares", "adjusted", "gaap", "outcome", "call", "event", "verdict")
    | cues("schedule", "after", "break", "preliminary")
)
_RIVAL = cues("rival")
_CAPITALISED = re.compile(
    r"[A-Z](?:(?<!\w.)|(?<=\b[a-z].))[\w&.-]*"
    r"(?:,? (?:Inc|Corp|Ltd|plc)\b\.?| (?:& )?[A-Z][\w&.-]*){0,5}"
)
_WORD = re.compile(r"[a-z\d]+")
_DESCRIBED = re.compile(r", (?:an?|the|which|whose|one of) ")
_ASIDE_THEN_VERB = re.compile(r", [a-z][^,]{5,90}, (?:said|reported|posted|earned|announced)\b")
_ARTICLE = re.compile(r"\b(?:the|an?|our|its|der|die|das|den|dem|des|ein\w{0,2}|im|zum|beim|in) $")
_SPEAKS_OF_ITSELF = re.compile(
    r" (?:said (?:on )?(?:\w+day )?(?:that )?its?|shares|stock"
    r"|(?:also|has (?:now|just|already)) (?:reported|posted|printed))\b"
)
_PREPOSITION = re.compile(r"\b(?:of|to|in|by|at|from|the \w+) $")
# "Bolt Corp, often compared with Acme, said"
_IN_APPOSITION = re.compile(
    r"(?:[A-Z][\w&.'-]* ){0,4}[A-Z][\w&.'-]*(?: \([^()]{1,20}\))?"
    r", [a-z][^,]{0,60} (?:of|with|to|from|than) (?:[A-Z][^,()]{0,40}\([^,()]{0,12})?"
)
_TO_TICKER = re.compile(r"[a-z.,& ]{0,16}\((?:[a-z ]{3,14}: ?)?")
_FRONTED = re.compile(r"(?:among|in|elsewhere|meanwhile|separately)\b[^,]{0,30}, ")
_PARTNER = re.compile(r"(?<= of )(?:[A-Z][\w&.-]* ){1,3}and $")
_KINDS_OF_COMPANY = frozenset(_WORDS["kinds"].split())
_OWNS_A_BANK = frozenset({"financial", "bancorp", "bancorporation", "bancshares", "bankshares"})
_OFFICES, _STANDING = (frozenset(_WORDS[name].split()) for name in ("offices", "standing"))
_SAME_NAME = 88

_words_of = cache(name_words)


class Subject(Enum):
    OWN = "own"
    OTHER = "other"
    UNKNOWN = "unknown"


class Name(NamedTuple):
    start: int
    end: int
    subject: Subject
    is_company: bool  # if not, it may be a product or a division, and stays in its sentence
    is_object: bool = False  # "unlike Bolt": it is not the one who acts


class Names:
    def __init__(self, page: Page, case: Case, mentions: dict[Part, list[Mention]]) -> None:
        self._page, self._case, self._mentions = page, case, mentions
        self._own_words = [
            word for name in (case.company, *case.aliases) for word in _words_of(name)
        ]
        self._own_name = " ".join(_words_of(case.company))
        self._found: dict[Sentence, list[Name]] = {}

    def of(self, sentence: Sentence) -> list[Name]:
        if sentence not in self._found:
            names = sorted(self._find(sentence), key=lambda name: name[:2])
            self._found[sentence] = list(_with_roles(sentence, names))
        return self._found[sentence]

    def _find(self, sentence: Sentence) -> list[Name]:
        own = _joined(sentence, self._mentions_in(sentence))
        names = []
        for start, end in _capitalised_runs(sentence):
            inside = [span for span in own if span[0] < end and start < span[1]]
            if inside and self._is_namesake(sentence, max(stop for _, stop in inside), end):
                own = [span for span in own if span not in inside]
                names.append(Name(start, end, Subject.OTHER, True))
            elif not inside and (name := self._other(sentence, start, end, own)):
                names.append(name)
        is_link = sentence.part.where == "surroundings" or (sentence.index and sentence.is_heading)
        for start, end in own:
            is_theirs = self._is_cut_short(sentence, end) and not is_link and self._namesake_leads
            is_ticker = sentence.folded[start:end] == self._case.ticker
            names.append(
                Name(
                    start, end, Subject.OTHER if is_theirs and not is_ticker else Subject.OWN, True
                )
            )
        return names

    def _is_cut_short(self, sentence: Sentence, end: int) -> bool:
        """Whether a mention is only the first word of the name."""
        return len(self._own_words) > 1 and sentence.words.endswith(self._own_words[0], 0, end)

    @cached_property
    def _namesake_leads(self) -> bool:
        """In a story about Acme Gold, a bare "Acme" is not Acme Widgets."""
        for sentence in self._page.text.sentences_at(
            m.start for m in self._mentions.get(self._page.text, [])[:1]
        ):
            end = self._mentions[sentence.part][0].end - sentence.start
            end = next((stop for _, stop in _joined(sentence, self._mentions_in(sentence))), end)
            runs = (run for run in _capitalised_runs(sentence) if run[0] < end < run[1])
            return any(self._is_namesake(sentence, end, stop) for _, stop in runs)
        return False

    def _mentions_in(self, sentence: Sentence) -> list[Mention]:
        places = self._mentions.get(sentence.part, [])
        first, last = (bisect_left(places, (at, 0)) for at in (sentence.start, sentence.end))
        return places[first:last]

    def _is_namesake(self, sentence: Sentence, own_end: int, end: int) -> bool:
        """Whether our name only begins another's, as in "Acme Hospitality Trust (AHT)"."""
        more = sentence.lower[own_end:end]
        rest = name_words(f"x {more}")[1:] if len(more) > 1 else []
        strange = [
            word
            for word in rest
            if word not in _PLAIN and not any(own.startswith(word) for own in self._own_words)
            if word not in map("".join, pairwise(self._own_words))  # "Worldwide" for "World Wide"
        ]
        if not strange or (strange == ["bank"] and not _OWNS_A_BANK.isdisjoint(self._own_words)):
            return False
        if ticker := TICKER.match(sentence.folded, end):
            return not re.search(rf"\b{re.escape(self._case.ticker)}\b", ticker[0])
        has_legal_form = _WORD.findall(more)[-1] in LEGAL_FORMS
        # A headline capitalises every word, so there the next one shows nothing.
        is_prose = sentence.part.where == "text" and (
            not sentence.is_heading or "|" in sentence.lower
        )
        goes_on = (
            is_prose and self._is_cut_short(sentence, own_end) and more.startswith(f" {strange[0]}")
        )
        return has_legal_form or goes_on or (strange[-1] in TRADES and len(self._own_words) > 1)

    def _other(
        self, sentence: Sentence, start: int, end: int, own: list[tuple[int, int]]
    ) -> Name | None:
        text = sentence.lower
        words = _WORD.findall(text, start, end)
        if _PLAIN.issuperset(words) or LEGAL_FORMS.issuperset(words):
            return None
        ticker = TICKER.match(sentence.folded, end)
        if ticker and NOT_A_TICKER.search(ticker[0]):
            ticker = None
        has_own_ticker = ticker and any(end <= at < ticker.end() for at, _ in own)
        bare = " ".join(word for word in words if word not in LEGAL_FORMS)
        if has_own_ticker or fuzz.ratio(bare, self._own_name) >= _SAME_NAME:
            return Name(start, end, Subject.OWN, True)
        is_part_of_ours = len(words) > 1 and set(words) <= set(self._own_words) - TRADES
        is_of_a_kind = words[-1] in _KINDS_OF_COMPANY and words[0] not in (
            *self._own_words,
            "the",
            "a",
        )
        has_legal_form = len(words) > 1 and (
            is_of_a_kind or words[-1] in LEGAL_FORMS - {"company", "group"}
        )
        is_introduced = sentence.find(_RIVAL, start - 12, start) or text.endswith(
            "shares of ", 0, start
        )
        if ticker or has_legal_form or is_introduced or self._heads_story(sentence, start, end):
            return Name(start, end, Subject.OTHER, True)
        is_one_word = len(words) == 1 or words[-2] == "based"
        if is_part_of_ours or (is_one_word and self._is_nickname(words[-1])):
            return Name(start, end, Subject.OWN, True)
        if _ARTICLE.search(text, max(0, start - 6), start) or _ARTICLE.match(f"{words[0]} "):
            return None
        if len(words) > 1 and words[-1] in TRADES and start == 0 and words[0] not in _PLAIN:
            return Name(start, end, Subject.OTHER, True)
        if start == 0 and self._names_employer(sentence, words):
            return Name(start, end, Subject.OTHER, True)
        if len(words) > 1 and words[0] not in _PLAIN and self._may_lead_story(sentence, start, end):
            return Name(start, end, Subject.OTHER, True)
        return _unmarked_name(sentence, start, end, len(words))

    def _heads_story(self, sentence: Sentence, start: int, end: int) -> bool:
        """Whether the text opens with the other company that the title opens with."""
        title = self._page.title
        if sentence.part is not self._page.text or sentence.index or not len(title):
            return False
        headline = title.sentence(0)
        return any(
            name.subject is Subject.OTHER
            and name.is_company
            and not name.start
            and headline.lower[: name.end] == sentence.lower[start:end]
            for name in self.of(headline)
        )

    def _names_employer(self, sentence: Sentence, words: list[str]) -> bool:
        """ "Bolt CEO: our sales rose", at the head of a page whose title is not about us."""
        is_head = sentence.index == 0 and self._page.title not in self._mentions
        if not is_head or _OFFICES.isdisjoint(words[1:]):
            return False
        return not (words[0] in _PLAIN or words[0] in _STANDING or self._is_nickname(words[0]))

    def _may_lead_story(self, sentence: Sentence, start: int, end: int) -> bool:
        """Whether a name stands by results before ours has been mentioned, so is no division."""
        page, text = self._page, sentence.lower
        own = self._mentions.get(page.text)
        if (
            sentence.part is not page.text
            or page.title in self._mentions
            or not own
            or own[0].start < sentence.end
        ):
            return False
        opens_clause = (
            start == 0
            or text.endswith((" - ", ": "), 0, start)
            or _FRONTED.fullmatch(text, 0, start)
        )
        is_subject = bool(opens_clause) and sentence.folded[end : end + 2].strip().islower()
        return sentence.has(TOPICS) and (is_subject or text.endswith((" at ", " from "), 0, start))

    def _is_nickname(self, word: str) -> bool:
        """Whether a word begins like our name and stands for it in the headline of our story."""
        page = self._page
        own = self._mentions.get(page.text, [])
        return (
            word[:2] == self._own_name[:2]
            and bool(own)
            and own[0].start < 80
            and f"{word} " in page.title.words
            and word not in page.text.words[: own[0].start + 200]
        )


def _joined(sentence: Sentence, places: list[Mention]) -> list[tuple[int, int]]:
    """One span for a name and the shorter names within it."""
    spans: list[tuple[int, int]] = []
    for place in places:
        start, end = place.start - sentence.start, place.end - sentence.start
        if any(mark.start < start and end <= mark.end for mark in sentence.marks):
            continue  # "Price Target"
        if spans and start < spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def _capitalised_runs(sentence: Sentence) -> list[tuple[int, int]]:
    """Without the words that a headline capitalises although they are not names."""
    text = sentence.folded
    spans = [(mark.start, mark.end) for mark in sentence.find(_NOT_IN_NAMES)]
    spans += [(period.start, period.end) for period in sentence.periods]
    spans += [(written.start, written.end) for written in sentence.dates]
    for start, end in spans:
        if not text[start:end].islower():
            text = text[:start] + "#" * (end - start) + text[end:]
    return [
        (run.start() - text[run.start() - 1 : run.start()].islower(), run.end())  # as in "eBay"
        for run in _CAPITALISED.finditer(text)
    ]


def _with_roles(sentence: Sentence, names: list[Name]) -> Iterator[Name]:
    """A ticker in brackets acts no more than the name before it."""
    last = None
    for name in names:
        is_ticker = last and _TO_TICKER.fullmatch(sentence.lower, last.end, name.start)
        is_object = bool(last and is_ticker and last.is_object) or _is_object(sentence, name)
        last = Name(*name[:4], is_object)
        yield last


def _is_object(sentence: Sentence, name: Name) -> bool:
    text = sentence.lower
    if text.startswith(("'s ", "' "), name.end) and sentence.find(_RIVAL, name.end, name.end + 20):
        return True  # "Bolt, Acme's closest rival, posted"
    if sentence.find(_RIVAL, name.end, name.end + 2):
        return True  # "Acme rival posts"
    if name.start and _IN_APPOSITION.fullmatch(sentence.folded, 0, name.start):
        return (
            ", " in text[name.end : name.end + 40] and _WORD.findall(text, 0, 20)[0] not in _PLAIN
        )
    start = name.start
    if partner := _PARTNER.search(sentence.folded, max(0, start - 32), start):
        start = partner.start()  # "the parent of Bolt and Cog"
    return bool(_AS_OBJECT.search(text, max(0, start - 20), start))


def _unmarked_name(sentence: Sentence, start: int, end: int, length: int) -> Name | None:
    """A capitalised word is a name by what follows it: "Bolt reported", "Bolt's profit"."""
    text, where = sentence.lower, sentence.part.where
    is_possessive = text.startswith(("'s ", "' "), end)
    following = sentence.find(_NOT_IN_NAMES, end, end + (30 if is_possessive else 2))
    next_cues: Cues = frozenset()
    if following and "," not in text[end : following[0].start]:
        next_cues = following[0].cues
    is_capital_anyway = start == 0 and length == 1 and not sentence.is_heading
    if is_possessive:
        has_period = any(end < period.start <= end + 4 for period in sentence.periods)
        is_name = has_period or "shares" in next_cues or not next_cues.isdisjoint(TOPICS)
    else:
        is_name = not next_cues.isdisjoint(("reported", "beat", "outcome")) or (
            "headline" in next_cues and not is_capital_anyway
        )
    if is_name or _SPEAKS_OF_ITSELF.match(text, end):
        return Name(start, end, Subject.OTHER, not is_capital_anyway or "beat" not in next_cues)
    if start == 0 and length > 1 and _ASIDE_THEN_VERB.match(text, end):
        return Name(start, end, Subject.OTHER, True)
    if _DESCRIBED.match(text, end) and (
        start == 0 or (length > 1 and text.startswith(", wh", end))
    ):
        return Name(start, end, Subject.OTHER, length > 1 or not sentence.folded[1:end].islower())
    if is_capital_anyway or sentence.part.vocabulary.language == "de":
        return None
    is_followed = next_cues and not text.startswith(" on ", end)  # "Returns On Capital"
    if not is_followed and not any(end <= period.start <= end + 3 for period in sentence.periods):
        return None
    if (
        where == "text"
        and not sentence.is_heading
        and _PREPOSITION.search(text, max(0, start - 12), start)
    ):
        return None
    return Name(start, end, Subject.OTHER, where == "title" and start == 0)
