"""The detectors on labelled sets, beside string matching and dates alone."""

import argparse
import hashlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from audit.answers import load_answers
from audit.engine.auditor import Auditor
from audit.engine.pages import page_lines
from audit.evaluation.labels import load_labels
from audit.evaluation.run import evaluate
from audit.evaluation.scores import Outcome, by_method
from audit.results import Unread
from audit.screen import Screen
from benchmarks.pages import LEAKSET, SHARED, WRITTEN
from snapshot.cases import load_cases
from snapshot.files import write_jsonl
from snapshot.workers import Workers


class Setting(NamedTuple):
    name: str
    folder: Path
    targets: tuple[float, float, float, float] = (0, 0, 1, 1)  # floors for leaks, then ceilings
    content_only: bool = False
    with_answers: bool = True
    without: tuple[str, ...] = ()
    only_openings: bool = False


OPENING = 900  # characters
HARDSET = SHARED / "hardset"
SETTINGS = (
    Setting("`leakset`", LEAKSET, (0.96, 0.85, 0.04, 0.007)),
    Setting("`leakset`, content only", LEAKSET, (0.95, 0.85, 0.04, 0.007), True),
    Setting("the same, no answers", LEAKSET, (0.60, 0.40, 0.06, 0.01), True, False),
    Setting("`leakset`, time detectors off", LEAKSET, (0.82, 0, 0.17, 1), without=("time",)),
    Setting("`hardset`", HARDSET, (0.90, 0.70, 0.10, 0.02)),
    Setting("`leakset`, openings only", LEAKSET, content_only=True, only_openings=True),
)
BLIND = (
    Setting("written, short", WRITTEN / "blind", (0.90, 0.70, 0.10, 0.02)),
    Setting("written, devious", WRITTEN / "devious"),
    Setting("written, twins", WRITTEN / "twins"),
    Setting("written, long", WRITTEN / "long"),
    Setting("written, tool results", WRITTEN / "tools"),
)
TUNING = Setting("written", WRITTEN / "tuning")


def is_held_out(ticker: str, folder: Path = LEAKSET) -> bool:
    """About a third of each set's companies."""
    return (
        int(hashlib.sha256(ticker.encode()).hexdigest(), 16) % (12 if folder == HARDSET else 3) == 0
    )


def outcomes_of(setting: Setting, held_out: bool, workers: Workers) -> list[Outcome]:
    folder, is_split = setting.folder, setting.folder.parent != WRITTEN
    cases = load_cases(folder / "cases.jsonl")
    answers = load_answers(folder / "answers.jsonl", cases)[0] if setting.with_answers else {}
    labels = [
        label
        for label in load_labels(folder / "labels.jsonl")
        if (not is_split or is_held_out(cases[label.case_id].ticker, folder) == held_out)
        and not (setting.content_only and label.kind == "reaction")
    ]
    auditor = Auditor(Screen(cases, answers, setting.without), workers)
    pages = next(folder.glob("pages.*"))
    with tempfile.TemporaryDirectory() as scratch:
        if setting.only_openings:
            write_jsonl(Path(scratch, "pages.jsonl"), openings(pages))
            pages = Path(scratch, "pages.jsonl")
        return evaluate(pages, labels, auditor, setting.content_only)


def openings(path: Path) -> Iterator[dict[str, str]]:
    """Each page cut after its first sentences, as a search result shows it."""
    for line in page_lines(path):
        assert not isinstance(line, Unread)
        page = line.parse().capture
        cut = page.text.rfind(". ", 0, OPENING) + 1 if len(page.text) > OPENING else 0
        text = page.text[: cut or OPENING]
        yield {"page_id": line.page_id, "url": page.url, "title": page.title, "text": text}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="score the part not tuned on")
    held_out = parser.parse_args().held_out
    print(
        "| Pages | Method | Leaks flagged | Leaks called `leak` | Clean flagged "
        "| Clean called `leak` |\n" + "| --- " * 6 + "|"
    )
    with Workers() as workers:
        for setting in (*SETTINGS, *(BLIND if held_out else [TUNING])):
            for method, scores in by_method(outcomes_of(setting, held_out, workers)).items():
                shares = list(scores.values())[:4]
                cells = [str(share) for share in shares]
                for index, (share, target) in enumerate(zip(shares, setting.targets, strict=True)):
                    value = share.hits / share.n
                    if method == "detectors" and (value < target if index < 2 else value > target):
                        cells[index] += f" **misses {target:.1%}**"
                print(f"| {setting.name} | {method} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
