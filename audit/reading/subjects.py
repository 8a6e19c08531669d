"""Whom a claim is about: the case's company, another, or nobody that we can tell."""

import re
from bisect import bisect_left
from functools import cached_property
from itertools import chain

from audit.reading.claim import Claim
from audit.reading.labels import read_label
from audit.reading.names import NOT_A_TICKER, TICKER, Name, Names, Subject
from audit.reading.page import Page
from audit.reading.sentence import Sentence
from audit.reading.text import Part
from audit.reading.updates import opens_update
from audit.reading.vocabulary import METRICS, TOPICS, VERBS, cues
from snapshot.cases import Case
from snapshot.companies import Mention

_SYMBOL_CELL = re.compile(
    r"""(?:^|[|\t,]|(?:ymbol|icker)["']:) *["']?[A-Z]{2,5}["']? *[|\t,-]|\([A-Z]{2,5}\)"""
)
_SEPARATOR = r" ?[|\t;]| / |  "
_NAME_CELL = re.compile(
    rf"(?:\| ?)?[A-Z][a-z&.']+(?: [A-Z][a-z&.']+){{0,3}}(?: \([A-Z]+\))?(?:{_SEPARATOR})"
)
_LIST_GAP = re.compile(r"(?>\([^()]{0,30}\)|[A-Z][\w&.'-]*|and|und|et|[ye]|[ ,&.])*+")
_AND = re.compile(r"\b(?:and|und|et|[ye])\b|&")
_SOURCE = re.compile(
    r"(?:(?: [\w-]+){0,3} (?:report|results|earnings|numbers)(?= from))?"
    r" (?:from|at|by|of|for|von|de|di|van|bei|chez)(?: [a-z-]+){0,4} "
)
_RIVALS_ACT = re.compile(
    r"(?:(?:some|several|most|many|its|two) (?:of its )?)?(?:peers|rivals|competitors) "
    r"(?:have|had|[a-z]+ed) (?:(?!but |and |while |with |after )[\w-]+ ){0,5}"
)
# After "the fund sold shares of Acme", "the company" is Acme.
_HOLDING = re.compile(r"(?:shares of|(?:stake|position|holdings) in) $")
_HOLDER = re.compile(
    r"\b(?:stakes?|positions?|holdings?) (?:in|by)\b|\d shares of\b"
    r"|\b(?:detract(?:ed|or)|(?:top|largest) contributor|our position)\b"
)
_OF_INVESTORS = cues("shares", "other_money", "estimate")
_OF_FIGURES = TOPICS | cues("reported", "adjusted", "estimate")
_PRONOUNS = cues("it", "we")
_CARRY = 4  # sentences over which "it" and "the company" still mean the last one named
_DIVISION_REACH = 60
_MANY_COMPANIES = 4
_TITLE = 300
_LEAD = 1500


class Subjects:
    """``is_given`` says that the text is about the company even where it names nobody."""

    def __init__(
        self, page: Page, case: Case, mentions: dict[Part, list[Mention]], is_given: bool
    ) -> None:
        self._page, self.is_given = page, is_given
        self.mentions = {part: sorted(places) for part, places in mentions.items()}
        self.names = Names(page, case, self.mentions).of

    @cached_property
    def owns_page(self) -> bool:
        """Whether the page as a whole is about the company."""
        if self.is_given:
            return True
        page = self._page
        for sentence in page.title.opening(_TITLE):
            leader, names = self._leader(sentence), self.names(sentence)
            is_listed = len(names) > 1 and _of_list(sentence, names[:2]) is Subject.OWN
            takes_part = self.acts_in(sentence) and not sentence.has(TOPICS)
            if leader is Subject.OWN or is_listed or takes_part:
                return True
            if leader:
                return False
        own = self.mentions.get(page.text, [])
        if len(TICKER.findall(page.text.folded, 0, 4 * _LEAD)) >= _MANY_COMPANIES + len(own):
            return False
        if self.mentions.get(page.url):
            return True
        if own and own[0].start < _LEAD:
            leaders = filter(None, map(self._leader, page.text.opening(own[0].start)))
            return next(leaders, None) is Subject.OWN
        return False

    @cached_property
    def heads_page(self) -> bool:
        """Whether the title is about the company alone."""
        titles = list(self._page.title.opening(_TITLE))
        is_shared = any("rival" in title.cues or self.names_another(title) for title in titles)
        return self.owns_page and not is_shared and any(map(self.acts_in, titles))

    def names_another(self, sentence: Sentence) -> bool:
        """Whether another company acts in a sentence, or in the one before."""
        return any(self._leader(near) is Subject.OTHER for near in (sentence, *sentence.earlier(1)))

    def takes_part_in(self, sentence: Sentence) -> bool:
        """Whether the sentence names the company, or else is about it."""
        named = [name.subject for name in self.names(sentence) if name.is_company]
        if named:
            return Subject.OWN in named
        refers_to_it = sentence.has(_PRONOUNS) or sentence.find(TOPICS, 0, 16) or not sentence.index
        return bool(refers_to_it) and self.in_context(sentence) is Subject.OWN

    def of(self, claim: Claim) -> Subject:
        sentence = claim.sentence
        if claim.span and (subject := self._of_row(sentence.part, *claim.span)):
            return subject
        return self.named_at(sentence, claim.at) or self.in_context(self._head_of(claim))

    def at(self, sentence: Sentence, at: int) -> Subject:
        """The subject at a point, whether the sentence names it or inherits it."""
        return self.named_at(sentence, at) or self.in_context(sentence)

    def _head_of(self, claim: Claim) -> Sentence:
        """A quarter's row is about whomever its table is, however far down it stands."""
        sentence = claim.sentence
        if claim.span and claim.period and not self.owns_page:
            return sentence.part.sentence_at(self._page.table_start(sentence.part, claim.span))
        return sentence

    def _of_row(self, part: Part, start: int, end: int) -> Subject | None:
        own = self.mentions.get(part, [])
        if bisect_left(own, (start, 0)) < bisect_left(own, (end, 0)):
            named = {name.subject for name in self.names(part.sentence_at(start))}
            return Subject.OTHER if named == {Subject.OTHER} else Subject.OWN
        name = _NAME_CELL.match(part.folded, start, end)
        is_name = name and not read_label(name[0], part.vocabulary).cues & _OF_FIGURES
        if is_name and any(_heads_row(part, mention) for mention in own):
            return Subject.OTHER  # the company has a row of its own
        symbol = _SYMBOL_CELL.search(part.folded[start:end])
        return Subject.OTHER if symbol and not NOT_A_TICKER.search(symbol[0]) else None

    def named_at(self, sentence: Sentence, at: int) -> Subject | None:
        """The subject at a point, where the sentence itself names one."""
        names = self.names(sentence)
        if _RIVALS_ACT.fullmatch(sentence.lower, 0, at):
            return Subject.OTHER
        if not names:
            return None
        stances = self._page.read(sentence).stances
        aside = stances.aside_at(at)
        after = [name for name in names if name.start >= at]
        if after:
            word_end = next((mark.end for mark in sentence.marks if mark.start == at), at)
            if _SOURCE.fullmatch(sentence.lower, word_end, after[0].start):
                return after[0].subject  # "results from Acme"
        opened = [span for span in stances.asides if span[0] <= at]
        if opened and (aside or not sentence.find(VERBS, opened[-1][1], at + 1)):
            aside = opened[-1]
        if aside and (antecedent := [n for n in names if 0 <= aside[0] - n.end <= 3]):
            return antecedent[-1].subject  # "with Bolt, which posted"
        before = [n for n in names if n.start < at and stances.aside_at(n.start) in (aside, None)]
        # A product or a division is the subject only of what follows it closely.
        acting = [
            n for n in before if not n.is_object and (n.is_company or at - n.end < _DIVISION_REACH)
        ]
        if acting:
            return _of_list(sentence, acting)
        if before and before[-1].subject is Subject.OWN:
            return Subject.UNKNOWN
        companies = [name for name in after if name.is_company and not name.is_object]
        return companies[0].subject if companies and not sentence.find(_PRONOUNS, 0, at) else None

    def in_context(self, sentence: Sentence) -> Subject:
        """The subject that a sentence inherits from those before it, or from the page."""
        owner = Subject.OWN if self.owns_page else Subject.UNKNOWN
        if sentence.part.where in ("title", "url") or ("we" in sentence.cues and self.owns_page):
            return owner
        if "we" in sentence.cues and sentence.part.where == "text" and self._is_told_by_other:
            return Subject.OTHER
        if not self.owns_page and not self._is_named_shortly_before(sentence):
            return owner
        refers_back = self.owns_page or "it" in sentence.cues or opens_update(sentence)
        reach = 1 if sentence.part.where != "text" else _CARRY if refers_back else 2
        for earlier in sentence.earlier(reach):
            if self.owns_page and self.acts_in(earlier):
                return Subject.OWN
            if self.owns_page and "|" in earlier.lower:
                continue  # a table's header names nobody, and a row speaks only for itself
            is_of_investors = earlier.has(_OF_INVESTORS) and not earlier.has(TOPICS)
            if self.owns_page and (is_of_investors or tells_of_holder(earlier)):
                continue  # a fund or a broker is not "the company"
            if leader := self._leader(earlier):
                is_aside = not (refers_back or earlier.is_heading)
                is_guest = leader is Subject.OWN and is_aside and self._has_other_owner
                return Subject.UNKNOWN if is_guest else leader
        return owner

    @cached_property
    def _has_other_owner(self) -> bool:
        return Subject.OTHER in map(self._leader, self._page.title.opening(_TITLE))

    @cached_property
    def _is_told_by_other(self) -> bool:
        """Whether "we" are another company, as in its call or letter."""
        title = self._page.title
        return title not in self.mentions and self._has_other_owner

    def _is_named_shortly_before(self, sentence: Sentence) -> bool:
        own = self.mentions.get(sentence.part, [])
        index = bisect_left(own, (sentence.start, 0))
        return index > 0 and sentence.index - sentence.part.index_at(own[index - 1].start) <= _CARRY

    def acts_in(self, sentence: Sentence) -> bool:
        return any(n.subject is Subject.OWN and not n.is_object for n in self.names(sentence))

    def _leader(self, sentence: Sentence) -> Subject | None:
        names = self.names(sentence)
        held = (n for n in names if _HOLDING.search(sentence.lower, max(0, n.start - 14), n.start))
        acting = (n for n in names if n.is_company and not n.is_object)
        return next((name.subject for name in chain(held, acting) if name.is_company), None)


def tells_of_holder(sentence: Sentence) -> bool:
    """Whether its quarter is that of a fund's filing: "raised its stake in the first quarter"."""
    return not sentence.has(METRICS) and _HOLDER.search(sentence.lower) is not None


def _heads_row(part: Part, mention: Mention) -> bool:
    """Whether the name opens a row that has a figure, unlike a table's header."""
    line = part.line_at(mention.start, 300) or ""
    opens_line = part.lower.endswith(("\n| ", "\n"), 0, mention.start)
    return opens_line and bool(re.search(_SEPARATOR, line) and re.search(r"\d\.\d", line))


def _of_list(sentence: Sentence, names: list[Name]) -> Subject:
    """The last name's subject, or ours if it shares a list with it: "Acme and Bolt beat"."""
    last = names[-1]
    for name in reversed(names[:-1]):
        gap = sentence.folded[name.end : last.start]
        is_listed = name.subject is Subject.OWN and _LIST_GAP.fullmatch(gap)
        if is_listed and (_AND.search(gap) or sentence.is_heading or not last.is_company):
            return Subject.OWN
    return last.subject
