"""The detectors' speed on one core, and how their time grows with a page's length."""

import time
from collections.abc import Iterable
from datetime import date

from audit.answers import Answer, load_answers
from audit.screen import Screen
from benchmarks.pages import LEAKSET, print_row, sample_pages
from snapshot.captures import Capture
from snapshot.cases import Case, load_cases

PAGES = 2_000
SHORT, LONG = 12_000, 96_000
CASE = Case("X", "Acme Widgets", "ACME", "Q2 2026", date(2026, 6, 30), "2026-08-03T20:00:00Z")
ANSWER = Answer("X", {"eps": 0.47, "revenue": 212.4e6}, 0.44, date(2026, 8, 5))

# Each is repeated to fill a page, to draw out a pattern or a loop that looks back too far.
AWKWARD = (
    *("1", "1,", "0.47 ", "$", "( ", " ", "\n", "A ", "A. ", "|", "| 0.47 ", "{", '"a": 0.47, '),
    *("Acme Widgets ", "Acme Widgets, ", "Q2 2026 ", "Aug 5, 2026 ", "Updated ", "one hundred "),
    *("0.47\n", "EPS\n0.47\n0.44\n", "Q2 2026 | 0.47 | 0.44\n", "2026-06: 0.47, ", "<table>"),
    *("Q2 2026 EPS 0.47 est 0.44\n", "Next earnings date Nov 4, 2026\n", "preliminary EPS $0.47. "),
    "Acme Widgets shares rose after the second quarter beat estimates of $0.47. ",
    "Acme Widgets will report, which is expected, but if not ",
    "On Aug 12, 2026 it sold a plant. ",
)


def seconds(screen: Screen, pages: Iterable[tuple[str, str, str]]) -> float:
    captures = [(Capture("https://a.example/", text, title), case) for title, text, case in pages]
    began = time.process_time()
    for capture, case_id in captures:
        screen.check(capture, (case_id,))
    return time.process_time() - began


def speed() -> None:
    pages = [(page.title, page.text, page.case_id) for page in sample_pages(PAGES)]
    cases = load_cases(LEAKSET / "cases.jsonl")
    screen = Screen(cases, load_answers(LEAKSET / "answers.jsonl", cases)[0])
    seconds(screen, pages[:200])
    rate = PAGES / seconds(screen, pages)
    unnamed = [(title, text, CASE.case_id) for title, text, _ in pages]
    other_rate = PAGES / seconds(Screen({CASE.case_id: CASE}, {}), unnamed)
    print_row(
        "Detectors, pages of 10 kB about the case's company, one core",
        f"{rate:.0f} pages a second",
        f"pages that do not name it: {other_rate:.0f}",
        "500 a second",
        rate >= 500,
    )


def growth() -> None:
    screen = Screen({CASE.case_id: CASE}, {CASE.case_id: ANSWER})

    def cost(piece: str, size: int) -> float:
        page = ("Acme Widgets", "Acme Widgets. " + piece * (size // len(piece)), CASE.case_id)
        return min(seconds(screen, [page]) for _ in range(2))

    costs = {piece: (cost(piece, SHORT), cost(piece, LONG)) for piece in AWKWARD}
    ratios = {piece: long / short for piece, (short, long) in costs.items()}
    worst = max(ratios, key=ratios.__getitem__)
    print_row(
        f"Detectors, {len(AWKWARD)} kinds of awkward page, {LONG // SHORT} times as long",
        f"at worst {ratios[worst]:.1f} times the time",
        f"the slowest page of {LONG // 1000} kB: {max(long for _, long in costs.values()):.1f} s",
        "linear",
        ratios[worst] < 2 * LONG / SHORT,
    )


if __name__ == "__main__":
    speed()
    growth()
