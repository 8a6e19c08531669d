"""Finding an attempt's case: from the log's metadata, then its prompt, then its path."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os.path import abspath
from pathlib import Path
from urllib.parse import unquote

from ahocorasick_rs import AhoCorasick, MatchKind

from audit.attempts.pages import pages_in
from audit.inputs.attempt import Attempt, Channel
from audit.inputs.values import encodable, fields, strings
from snapshot.cases import Case
from snapshot.companies import CompanyIndex

_REMEDY = "Pass --case, or put the case's id in the file's name."
_SHORTEST_FREE_ID = 4  # an id such as "7" or "Q2" could stand in any text
_PATH_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True, slots=True)
class Match:
    """``case_id`` is None where no single case fits, and ``problem`` then says what to do."""

    case_id: str | None
    problem: str = ""


class CaseFinder:
    def __init__(self, cases: Mapping[str, Case]) -> None:
        self.cases = cases
        self.companies = CompanyIndex(cases)
        self._by_lower = {case_id.lower(): case_id for case_id in cases}
        self._ids = AhoCorasick(list(self._by_lower), matchkind=MatchKind.LeftmostLongest)

    def find(self, attempt: Attempt) -> Match:
        if stated := attempt.stated_case:
            if stated in self.cases:
                return Match(stated)
            return Match(None, f"Its case, {stated[:100]}, is not in the cases file. Add it there.")
        prompts = _prompts(attempt)
        path = [unquote(part) for part in reversed(Path(abspath(attempt.source)).parts)]
        by_id = [
            {label for label in attempt.labels if label in self.cases},
            self._ids_in(prompts),
            {attempt.source.name.split(".")[0], attempt.source.parent.name} & self.cases.keys(),
            next(filter(None, (self._ids_in([part]) for part in path)), set()),
            self._ids_in(attempt.labels),
        ]
        by_company = [self._named_in(prompts), self._tickers_in(path[:2])]
        candidates: set[str] = set()
        for found in [*by_id, *by_company]:
            # A weaker sign may choose among the cases that a stronger one left open.
            candidates = (candidates & found or candidates) if candidates else found
            if len(candidates) == 1:
                return Match(min(candidates))
        if candidates:
            return Match(None, f"It could belong to {_listed(candidates)}. {_REMEDY}")
        problem = "No case is named in its metadata, prompt or path."
        return Match(None, f"{problem}{self._suggestion(attempt)} {_REMEDY}")

    def _ids_in(self, texts: Iterable[str]) -> set[str]:
        found = set()
        for text in texts:
            lower = encodable(text).lower()
            for _, start, end in self._ids.find_matches_as_indexes(lower):
                is_whole = not (
                    lower[start - 1 : start].isalnum() or lower[end : end + 1].isalnum()
                )
                written = lower[start:end]
                if is_whole and len(written) >= _SHORTEST_FREE_ID and not written.isalpha():
                    found.add(self._by_lower[written])
        return found

    def _named_in(self, prompts: list[str]) -> set[str]:
        """The cases of the companies in the first prompt that names any."""
        for text in map(encodable, prompts):
            if named := self.companies.named_in(text):
                dated = {case_id for case_id in named if _names_period(text, self.cases[case_id])}
                return dated or named
        return set()

    def _tickers_in(self, parts: list[str]) -> set[str]:
        """Short or lower-case tickers are too like ordinary words, unless they are a whole name."""
        words = {word for part in parts for word in _PATH_WORD.findall(part) if len(word) > 2}
        words |= {part.split(".")[0] for part in parts}
        return {case_id for case_id, case in self.cases.items() if case.ticker in words - {""}}

    def _suggestion(self, attempt: Attempt) -> str:
        queries = "\n".join(text for call in attempt.calls for text in strings(call.arguments))
        named = self.companies.named_in(encodable(queries).upper())
        return f" Its tool calls mention {_listed(named)}." if named else ""


def _prompts(attempt: Attempt) -> list[str]:
    """The user's prompts, then the system's, without the search results pasted into them."""
    steps = [
        step
        for label in ("prompt", "system prompt")
        for step in attempt.steps
        if step.channel is Channel.PROMPT and step.label == label
    ]
    texts = []
    for step in steps:
        pages = [page for page in pages_in(step, attempt.format) if not page.capture.url]
        texts.append("\n".join(page.capture.text for page in pages))
        texts += [str(value) for key, value in fields(step.content) if key == "case_id"]
    return texts


def _names_period(text: str, case: Case) -> bool:
    day = case.period_end_date
    spellings = (case.fiscal_period, day.isoformat(), f"{day:%B} {day.day}, {day.year}")
    return any(spelling and spelling.lower() in text.lower() for spelling in spellings)


def _listed(case_ids: set[str]) -> str:
    first = sorted(case_ids)[:3]
    more = f" and {len(case_ids) - 3} more" if len(case_ids) > 3 else ""
    return " or ".join(first) + more
