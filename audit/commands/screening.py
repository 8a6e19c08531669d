"""The options of every command that runs the detectors, and the auditor that they describe."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from snapshot.console import FILE, counted, worker_options

if TYPE_CHECKING:
    from audit.answers import Answer
    from audit.engine.auditor import Auditor

_Command = TypeVar("_Command", bound=Callable[..., Any])

REPORTS = Path("reports")

_OPTIONS = (
    click.option("--cases", type=FILE, required=True, help="The cases: JSONL, JSON, CSV or xlsx."),
    click.option("--answers", type=FILE, help="What was reported for each case."),
    click.option(
        "--figure",
        "figures",
        metavar="COLUMN",
        multiple=True,
        help="Another column of the answers to search for. Repeatable.",
    ),
    click.option(
        "--without",
        metavar="DETECTOR",
        multiple=True,
        help="Switch off a detector, or with 'time' all that go by dates. Repeatable.",
    ),
    click.option("--judge", metavar="SPEC", help="Ask a model too: jev[:MODEL] or openai:MODEL."),
    click.option("--judge-url", metavar="URL", help="The judge's base URL."),
    click.option("--judge-all", is_flag=True, help="Send every page, not only doubtful ones."),
    click.option(
        "--judge-max-requests",
        type=click.IntRange(min=0),
        metavar="N",
        default=2000,
        show_default=True,
        help="Send no more than this.",
    ),
    click.option(
        "--judge-max-dollars",
        type=click.FloatRange(min=0),
        metavar="N",
        help="Spend no more than this. [default: 5, where the price is known]",
    ),
    click.option(
        "--judge-price",
        type=click.FloatRange(min=0),
        metavar="N",
        help="Dollars for a million tokens.",
    ),
    click.option("--judge-extra", metavar="JSON", help="More fields for each chat request."),
    click.option(
        "--judge-cache",
        type=click.Path(file_okay=False, path_type=Path),
        metavar="DIR",
        help="Where its replies are kept. [default: .judge-cache, beside the output]",
    ),
    worker_options,
)


def screening_options(command: _Command) -> _Command:
    """The command takes these as ``**options`` and hands them to ``Screening``."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def decisions_option(help: str) -> Callable[[_Command], _Command]:
    kind = click.Path(exists=True, path_type=Path)
    return click.option("--decisions", type=kind, callback=_decisions_source, help=help)


def _decisions_source(_: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    """The wrong folder would pass for a review that confirmed nothing."""
    signs = ("decisions.jsonl", "report.html")
    if path and path.is_dir() and not any((path / name).exists() for name in signs):
        raise click.BadParameter(f"{path} holds no report. Give the folder that you reviewed.")
    return path


def default_report(first_input: Path) -> Path:
    return REPORTS / (first_input.resolve().name.partition(".")[0] or "audit")


@dataclass
class Screening:
    cases: Path
    answers: Path | None
    figures: tuple[str, ...]
    without: tuple[str, ...]
    judge: str | None
    judge_url: str | None
    judge_all: bool
    judge_max_requests: int
    judge_max_dollars: float | None
    judge_price: float | None
    judge_extra: str | None
    judge_cache: Path | None
    workers: int | None
    scheduler: str | None
    warnings: list[str] = field(default_factory=list)  # about the tables; filled by `auditor`

    @contextmanager
    def auditor(self, output: Path, decisions: Path | None = None) -> Iterator[Auditor]:
        from audit.answers import load_answers
        from audit.engine.auditor import Auditor
        from audit.review.decisions import Decisions, load_decisions
        from audit.screen import Screen
        from snapshot.cases import load_cases
        from snapshot.workers import Workers

        if self.figures and not self.answers:
            raise click.UsageError("--figure names a column of --answers. Give that file too.")
        if (self.judge_all or self.judge_url) and not self.judge:
            raise click.UsageError("Name the judge with --judge jev or --judge openai:MODEL.")
        cases = load_cases(self.cases)
        answers: dict[str, Answer] = {}
        if self.answers:
            answers, self.warnings = load_answers(self.answers, cases, self.figures)
        if nameless := [key for key, case in cases.items() if not (case.company or case.aliases)]:
            self.warnings.append(
                f"{self.cases.name}: no company name is given for "
                f"{counted(len(nameless), 'case')}, such as {nameless[0]}, "
                "so a leak is found only where a page has the ticker."
            )
        with ExitStack() as stack:
            workers = stack.enter_context(Workers(self.workers, self.scheduler))
            decided = load_decisions(decisions) if decisions else Decisions()
            screen = Screen(cases, answers, self.without, decided.dismissed, decided.confirmed)
            auditor = Auditor(screen, workers, decided)
            if self.judge:
                from audit.judges.settings import JudgeSettings, make_judge

                auditor.judge = make_judge(
                    JudgeSettings(
                        self.judge,
                        self.judge_cache or output.resolve().parent / ".judge-cache",
                        self.judge_url,
                        self.judge_all,
                        self.judge_max_requests,
                        self.judge_max_dollars,
                        self.judge_price,
                        self.judge_extra,
                    )
                )
                stack.callback(auditor.judge.close)
            yield auditor

    def settings(self) -> dict[str, str]:
        """What a reader needs to repeat the audit. The judge's URL may be private, so is not."""
        given = {
            "extra figures": ", ".join(self.figures),
            "detectors off": ", ".join(self.without),
            "judge": self.judge and self.judge + (" (all pages)" if self.judge_all else ""),
        }
        return {name: value for name, value in given.items() if value}
