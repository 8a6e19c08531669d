"""The server that `snapshot connect` points a harness at, checked before anything is printed."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from snapshot.cases import Case, select_cases
from snapshot.connect.harnesses import Server, serve_command
from snapshot.connect.streetbench import SERVER_NAME
from snapshot.corpus import Corpus
from snapshot.errors import InputError, SealError
from snapshot.serve.service import name_attempt

_NAME = "corpus"


@dataclass(frozen=True)
class Target:
    sealed: Path | None
    case_id: str | None
    url: str | None
    needs_key: bool
    log: Path | None
    attempt: str | None
    max_calls: int | None

    def __post_init__(self) -> None:
        name_attempt(self.attempt)
        if self.url is None:
            if self.needs_key:
                raise InputError("--require-key needs --url: a server on stdio has no keys.")
        elif not self.url.startswith(("http://", "https://")):
            raise InputError("Write --url like http://127.0.0.1:8000.")
        elif self._options(self.log):
            raise InputError("With --url, give --log, --attempt and --max-calls to the server.")

    def server(self) -> Server:
        if self.url is not None:
            url = self.url.rstrip("/").removesuffix("/mcp") + "/mcp"
            return Server(_NAME, url=url, needs_key=self.needs_key)
        case_id = self._case.case_id if self._case else self.case_id or "CASE_ID"
        arguments = [self._corpus, "--case", case_id, *self._options(self.log)]
        return Server(_NAME, serve_command(arguments))

    def task_server(self) -> Server:
        if self.url is not None:
            raise InputError("StreetBench starts a server for each task, so --url does not apply.")
        corpus, *options = self.harness_arguments()
        return Server(
            SERVER_NAME, serve_command([corpus, "--task", "/path/to/task.json", *options])
        )

    def harness_arguments(self) -> list[str]:
        """StreetBench keeps no transcript, so there is always a log."""
        return [self._corpus, *self._options(self.log or Path("logs"))]

    def prompt(self) -> str:
        if (case := self._case) is None:
            return "YOUR QUESTION"
        return (
            f"It is now {case.cutoff_iso}. Forecast the diluted EPS of {case.company} "
            f"({case.ticker}) for the quarter ended {case.period_end_date} (case {case.case_id})."
        )

    @cached_property
    def _cases(self) -> dict[str, Case]:
        if self.sealed is None:
            return {}
        with Corpus.open(self.sealed) as corpus:
            if not corpus.sealed:
                raise SealError(f"{self.sealed}: This corpus is not sealed. Run `audit clean`.")
            return select_cases(corpus.cases, self.case_id)

    @property
    def _case(self) -> Case | None:
        if len(self._cases) > 1:
            raise InputError(f"Name a case with --case, such as {next(iter(self._cases))}.")
        return next(iter(self._cases.values()), None)

    @property
    def _corpus(self) -> str:
        """Absolute, since the harness starts the server in a folder of its own choice."""
        return str(self.sealed.resolve()) if self.sealed and self._cases else "/path/to/sealed.db"

    def _options(self, log: Path | None) -> list[str]:
        given = {
            "--log": log and log.resolve(),
            "--attempt": self.attempt,
            "--max-calls": self.max_calls,
        }
        return [word for flag, v in given.items() if v is not None for word in (flag, str(v))]
