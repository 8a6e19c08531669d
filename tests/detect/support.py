"""One invented case, and checking a page for it."""

from dataclasses import replace
from datetime import date

from audit.answers import Answer
from audit.findings import verdict_of
from audit.screen import Screen
from tests.builders import ACME, make_capture

ANSWER = Answer(
    ACME.case_id,
    {"eps": 0.47, "eps_gaap": 0.41, "revenue": 4_655_000_000.0, "net_income": 38_200_000.0},
    consensus_eps=0.44,
    report_date=date(2026, 8, 5),
)


def answer_with(**figures):
    return replace(ANSWER, figures=figures)


def findings(text, case=ACME, answer=ANSWER, without=(), dismissed=(), **fields):
    """The page is undated unless ``fields`` say otherwise."""
    answers = {case.case_id: answer} if answer else {}
    screen = Screen({case.case_id: case}, answers, without, dismissed)
    capture = make_capture(text=text, **{"known_by": None, **fields})
    assessment = screen.check(capture, [case.case_id]).get(case.case_id)
    return assessment.findings if assessment else ()


def verdict(text, **options):
    return verdict_of(findings(text, **options)).value


def flagged_by(text, **options):
    return {one.detector for one in findings(text, **options) if one.verdict != "clean"}
