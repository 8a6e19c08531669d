"""What one audit found: the record that the engine fills and every report is made from."""

from dataclasses import dataclass, field
from datetime import datetime

from audit.answers import Answer
from audit.findings import Finding, Verdict, verdict_of
from snapshot.captures import Basis
from snapshot.cases import Case


@dataclass(frozen=True, slots=True)
class PageResult:
    """One page, as one case sees it."""

    page_id: str
    case_id: str
    url: str
    findings: tuple[Finding, ...] = ()
    title: str = ""
    published_at: str | None = None
    known_by: datetime | None = None
    basis: Basis = Basis.NONE
    names_company: bool = False
    attempt_id: str = ""  # set where the page came out of a forecast run
    shown: bool = True  # False: the run retrieved it, but the model was not sent it

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.findings) if self.findings else Verdict.CLEAN


@dataclass(frozen=True, slots=True)
class AttemptResult:
    """One try at one case in a forecast run. ``case_id`` is None where it could not be found."""

    attempt_id: str
    case_id: str | None
    source: str  # the file or folder
    format: str
    findings: tuple[Finding, ...] = ()
    calls: int = 0
    results: int = 0  # calls whose result has visible text
    blind_calls: int = 0  # calls with no visible result
    run_id: str = ""  # with the epoch, what joins a forecast to its attempt
    epoch: int | None = None

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.findings)


@dataclass(frozen=True, slots=True)
class InputRecord:
    """A file that the audit read, for whoever wants to repeat it."""

    path: str
    kind: str
    sha256: str


@dataclass(frozen=True, slots=True)
class Unread:
    """Input that belongs to no known case and could not be checked."""

    where: str
    reason: str


@dataclass
class Results:
    cases: dict[str, Case]
    answers: dict[str, Answer] = field(default_factory=dict)
    pages: list[PageResult] = field(default_factory=list)
    attempts: list[AttemptResult] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    pages_read: int = 0  # with those that got no row: they name no company and have no finding
    later_captures: dict[str, int] = field(default_factory=dict)  # by case; outside its view
    ranked_today: int = 0  # pages that a provider chose with today's ranking
    notes: list[str] = field(default_factory=list)  # what a reader must know about this audit
    inputs: list[InputRecord] = field(default_factory=list)
    detectors: dict[str, str] = field(default_factory=dict)  # name to version
    settings: dict[str, str] = field(default_factory=dict)
