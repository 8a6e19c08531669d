"""The written pages as the models see them, read with their answers or without."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from audit.answers import load_answers
from audit.engine.pages import page_lines
from audit.findings import Finding, Verdict
from audit.gist.model import Evidence, Unit
from audit.gist.outline import Outline
from audit.gist.page import Gist
from audit.gist.sentences import Passing
from audit.gist.weighing import NAME, RULES, is_long, may_weigh
from audit.reading.dossier import Dossier, Question
from audit.reading.markup import as_read
from audit.reading.page import Page
from audit.reading.sentence import Sentence
from audit.results import Unread
from audit.screen import Screen
from benchmarks.pages import WRITTEN
from snapshot.captures import Capture
from snapshot.cases import load_cases
from snapshot.companies import CompanyIndex
from snapshot.files import json_lines

TUNING = WRITTEN / "tuning"
SHARE_WITH_ANSWERS = 0.7
LONGEST_HOST = 1200  # characters, so that a graft is still a short page
WORTH_IF_LONG = 3  # long pages are few, and the sentence model is used on nothing else
WORTH_IF_CLEAN = 2  # a real page has many more harmless sentences than a written one


class Example(NamedTuple):
    ticker: str
    evidence: Evidence
    leaks: bool
    weight: float
    outline: Outline | None = None


def of_long_page(
    dossier: Dossier, findings: list[Finding], giveaways: Sequence[str]
) -> dict[Sentence, bool]:
    """The sentences that the model is asked about, each with whether it gives the page away."""
    passing = Passing(dossier)
    asked = (*passing.in_long_page(), *passing.quoted(findings))
    return {sentence: any(map(sentence.overlaps, giveaways)) for sentence in asked}


def of_short_page(dossier: Dossier, findings: list[Finding], leaks: bool) -> dict[Sentence, bool]:
    """A leak has no marked sentence, so it gives those that the rules quote, or its only one."""
    every = (one for part in dossier.page.parts for one in part.opening(len(part.text)))
    telling = list(filter(Passing(dossier).may_tell, every))
    if leaks and len(telling) > 1:
        telling = [one for one in telling if any(one.overlaps(found.quote) for found in findings)]
    return dict.fromkeys(telling, leaks)


class Labelled(NamedTuple):
    capture: Capture
    case_id: str
    leaks: bool
    giveaways: Sequence[str] = ()


def written_pages(folder: Path) -> Iterator[Labelled]:
    labels = {label["page_id"]: label for _, label in json_lines(folder / "labels.jsonl")}
    for line in page_lines(next(folder.glob("pages.*"))):
        assert not isinstance(line, Unread)
        label = labels[line.page_id]
        leaks, giveaways = label["label"] == "leak", label.get("giveaway", [])
        yield Labelled(line.parse().capture, label["case_id"], leaks, giveaways)


def grafts(pages: list[Labelled], rules: Screen) -> Iterator[Labelled]:
    """Clean pages with a leak's telling sentence put in, so that their tone excuses nothing."""
    by_case, chance = defaultdict(list), random.Random(0)
    for page in pages:
        by_case[page.case_id].append(page)
    for own in by_case.values():
        hosts = [page for page in own if not page.leaks and len(page.capture.text) < LONGEST_HOST]
        donors = [page for page in own if page.leaks]
        chance.shuffle(donors)
        telling = (quote for page in donors for quote in _telling(page, rules)[:1])
        if hosts and (quote := next(telling, None)):
            host = chance.choice(hosts)
            paragraphs = host.capture.text.split("\n\n")
            paragraphs.insert(chance.randint(0, len(paragraphs)), quote)
            capture = replace(host.capture, text="\n\n".join(paragraphs))
            yield Labelled(capture, host.case_id, True, [quote])


def _telling(page: Labelled, rules: Screen) -> list[str]:
    """Its sentences that leak even when they stand alone."""

    def leaking(capture: Capture) -> list[str]:
        found = rules.check(capture, [page.case_id]).get(page.case_id)
        findings = found.findings if found else ()
        return [one.quote for one in findings if one.verdict is Verdict.LEAK]

    title = rules.cases[page.case_id].company
    quotes = (quote for quote in leaking(page.capture) if quote.endswith("."))
    return [quote for quote in quotes if leaking(Capture(page.capture.url, quote, title))]


def examples(with_answers: bool) -> dict[Unit, list[Example]]:
    cases = load_cases(TUNING / "cases.jsonl")
    answers = load_answers(TUNING / "answers.jsonl", cases)[0] if with_answers else {}
    weight = SHARE_WITH_ANSWERS if with_answers else 1 - SHARE_WITH_ANSWERS
    rules = Screen(cases, answers, without=[NAME])
    indexes = {case_id: CompanyIndex([case]) for case_id, case in cases.items()}
    rows: dict[Unit, list[Example]] = {"page": [], "sentence": []}
    pages = list(written_pages(TUNING))
    for capture, case_id, leaks, giveaways in (*pages, *grafts(pages, rules)):
        found = rules.check(capture, [case_id]).get(case_id)
        if not (found and found.names_company):
            continue
        case, page, findings = cases[case_id], Page(as_read(capture)), list(found.findings)
        mentions = page.mentions(indexes[case_id])[1][case_id]
        dossier = Dossier(page, Question(case, answers.get(case_id)), mentions)
        if not may_weigh(dossier, findings):
            continue
        flags = [one for one in findings if one.detector in RULES]
        if is_long(dossier):
            marked = of_long_page(dossier, flags, giveaways)
        else:
            marked, gist = of_short_page(dossier, flags, leaks), Gist(dossier, findings)
            rows["page"].append(Example(case.ticker, gist.evidence, leaks, weight, gist.outline))
        passing, worth = Passing(dossier), weight * (WORTH_IF_LONG if is_long(dossier) else 1)
        rows["sentence"] += (
            Example(
                case.ticker, passing.evidence(one), gives, worth * (1 if gives else WORTH_IF_CLEAN)
            )
            for one, gives in marked.items()
        )
    return rows
