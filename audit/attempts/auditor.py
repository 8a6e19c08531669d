"""A verdict for each attempt in a set of run logs."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from audit.attempts import conduct
from audit.attempts.case_finder import CaseFinder, Match
from audit.attempts.channels import Channels, SecondLook
from audit.attempts.exposure import Exposure, page_row
from audit.attempts.pages import pages_of
from audit.findings import Finding, Verdict
from audit.inputs import Input, exa, read_attempts
from audit.inputs.attempt import Attempt, Channel
from audit.results import AttemptResult, PageResult
from audit.screen import Screen
from snapshot.cases import Case

_WITH_PROMPTS = ("codex-exec", "codex-rollout", "claude-session", "claude-stream", "api-messages")
_NO_PROMPT = "The log does not hold the prompt, so that was not checked."


def audit_logs(
    inputs: Iterable[Input],
    cases: Mapping[str, Case],
    screen: Screen,
    *,
    case_id: str | None = None,
    only_tools: Collection[str] = (),
    second_look: SecondLook | None = None,
) -> tuple[list[AttemptResult], list[PageResult], list[str]]:
    """Audit the logs among ``inputs``, giving their attempts, their pages and notes for a reader.

    With ``case_id``, attempts that name no case get that one, and those that name another are
    left out. If that would leave nothing, the option is taken to correct what they name.
    """
    logs = [item for item in inputs if item.is_log]
    if not logs:
        return [], [], []
    finder = CaseFinder(cases)
    audit = _Audit(cases, Channels(cases, screen, second_look), only_tools)
    left_out = 0
    for attempt in read_attempts(logs):
        match = finder.find(attempt)
        if case_id is None:
            audit.add(attempt, match)
        elif (attempt.stated_case or match.case_id) in (None, case_id):
            audit.add(attempt, Match(case_id))
        else:
            left_out += 1
    if case_id and left_out and not audit.attempts:
        left_out = 0
        for attempt in read_attempts(logs):
            audit.add(attempt, _corrected(attempt, case_id))
    notes = [f"{_attempts(count)}: {note}" for note, count in sorted(audit.notes.items())]
    if left_out:
        notes.append(
            f"Left out, because they belong to cases other than {case_id}: {_attempts(left_out)}."
        )
    return audit.attempts, audit.pages, notes


def _corrected(attempt: Attempt, case_id: str) -> Match:
    """An option outranks a prompt or a file name, but not the log's own record of its case."""
    if not attempt.stated_case:
        return Match(case_id)
    problem = f"Its log says that its case is {attempt.stated_case[:100]}, not {case_id}."
    return Match(None, f"{problem} Leave out --case, or give that case.")


def _attempts(count: int) -> str:
    return "1 attempt" if count == 1 else f"{count:,} attempts"


@dataclass
class _Audit:
    cases: Mapping[str, Case]
    channels: Channels
    only_tools: Collection[str]
    attempts: list[AttemptResult] = field(default_factory=list)
    pages: list[PageResult] = field(default_factory=list)
    notes: Counter[str] = field(default_factory=Counter)

    def add(self, attempt: Attempt, match: Match) -> None:
        findings = [
            *self._case_findings(attempt, match),
            *conduct.blind_spots(attempt),
            *conduct.other_tools(attempt, self.only_tools),
        ]
        calls, results, blind_calls = attempt.counts
        self.attempts.append(
            AttemptResult(
                attempt_id=attempt.attempt_id,
                case_id=match.case_id,
                source=str(attempt.source),
                format=attempt.format,
                findings=tuple(findings),
                calls=calls,
                results=results,
                blind_calls=blind_calls,
                run_id=attempt.run_id,
                epoch=attempt.epoch,
            )
        )
        self.notes.update(attempt.notes)
        has_prompt = any(step.label == "prompt" for step in attempt.steps)
        if attempt.format in _WITH_PROMPTS and not has_prompt:
            self.notes[_NO_PROMPT] += 1

    def _case_findings(self, attempt: Attempt, match: Match) -> list[Finding]:
        if match.case_id is not None:
            exposure = Exposure(attempt, match.case_id, self.channels)
            self.pages += exposure.rows
            return [*exposure.findings, *conduct.late_cutoffs(attempt, self.cases[match.case_id])]
        if attempt.format == exa.NAME and not attempt.stated_case:
            self._add_loose_pages(attempt)
        quote = attempt.source.name
        return [
            conduct.run_finding(attempt, "unknown-case", Verdict.UNCHECKED, quote, match.problem)
        ]

    def _add_loose_pages(self, attempt: Attempt) -> None:
        """Saved search results are pages, which can be checked like those of a pages file."""
        rows = {}
        for page in pages_of(attempt):
            if page.capture.url and page.step.channel is Channel.TOOL:
                for case_id, found in self.channels.assess_for_all(page.capture).items():
                    row = page_row(attempt, page, case_id, found)
                    rows[row.page_id, case_id] = row
        self.pages += rows.values()
