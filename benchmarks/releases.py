"""How often the release reader of `audit figures` is right, wrong or silent on real releases.

A third of the companies are held out by a hash of the ticker. Only the others list their faults.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from audit.answers import FIGURES, load_answers
from audit.benchmark.figures.readings import Stated, agree
from audit.benchmark.figures.release import read_release
from audit.evaluation.labels import load_labels
from benchmarks.accuracy import is_held_out
from benchmarks.pages import LEAKSET, leakset_pages
from snapshot.cases import load_cases
from snapshot.sources.pages import parse_page

OUTCOMES = ("right", "wrong", "no answer")


class Trial(NamedTuple):
    case_id: str
    figure: str
    expected: float
    stated: Stated

    @property
    def outcome(self) -> str:
        if self.stated.chosen is None:
            return "no answer"
        return "right" if agree(self.figure, self.expected, self.stated.chosen.value) else "wrong"


def trials(held_out: bool, most: int | None) -> Iterator[Trial]:
    pages = leakset_pages()
    cases = load_cases(LEAKSET / "cases.jsonl")
    answers, _ = load_answers(LEAKSET / "answers.jsonl")
    releases = {
        one.page_id for one in load_labels(LEAKSET / "labels.jsonl") if one.kind == "release"
    }
    chosen = [
        page
        for page in pages
        if page["page_id"] in releases and is_held_out(cases[page["case_id"]].ticker) == held_out
    ]
    for page in chosen[:most]:
        case = cases[page["case_id"]]
        stated = read_release([parse_page(page).capture], case)
        expected = dict(answers[case.case_id].figures)
        # The set's eps is on the consensus's basis. Where that is GAAP, silence is right.
        is_silent = not stated.get("eps", Stated()).chosen
        if is_silent and expected.get("eps") == expected.get("eps_gaap"):
            expected.pop("eps", None)
        for figure, value in expected.items():
            yield Trial(case.case_id, figure, value, stated.get(figure, Stated()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--releases", type=int, help="read no more than this many of each part")
    parser.add_argument(
        "--faults", action="store_true", help="only the tuning part, with its faults"
    )
    options = parser.parse_args()
    print("| Part | Releases | Figure | Right | Wrong | No answer |\n" + "| --- " * 6 + "|")
    for part in ("tuning",) if options.faults else ("tuning", "held out"):
        made = list(trials(part == "held out", options.releases))
        releases = len({trial.case_id for trial in made})
        for figure in FIGURES:
            counts = Counter(trial.outcome for trial in made if trial.figure == figure)
            print(
                f"| {part} | {releases} | {figure} |", *(f"{counts[name]} |" for name in OUTCOMES)
            )
        for trial in made if options.faults else ():
            if trial.outcome != "right":
                print(
                    f"\n{trial.case_id} {trial.figure}: {trial.outcome}, expected {trial.expected}"
                )
                print(*(f"  {one.value}: {one.source}" for one in trial.stated.readings), sep="\n")


if __name__ == "__main__":
    main()
