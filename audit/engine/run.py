"""One audit of any mix of corpora, pages files and run logs."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from audit.attempts import audit_logs
from audit.engine.auditor import Auditor
from audit.engine.corpus import audit_corpus
from audit.engine.pages import audit_pages
from audit.inputs import Input, discover
from audit.results import InputRecord, Results, Unread
from snapshot.cases import select_cases
from snapshot.console import counted
from snapshot.errors import InputError
from snapshot.files import file_sha256

NO_ANSWERS = (
    "No answers were given, so only the detectors that need none ran: wording and dates. "
    "A bare figure is found only with --answers."
)


def run_audit(
    paths: Iterable[Path],
    auditor: Auditor,
    case_id: str | None = None,
    only_tools: Sequence[str] = (),
) -> Results:
    screen = auditor.screen
    cases = select_cases(screen.cases, case_id)
    answers = {key: answer for key, answer in screen.answers.items() if key in cases}
    results = Results(cases, answers, detectors=dict(screen.versions))
    if not screen.answers:
        results.notes.append(NO_ANSWERS)
    inputs = _sort_out(discover(paths), results)
    for found in inputs:
        if found.kind == "corpus":
            audit_corpus(found.path, auditor, cases, results)
        elif found.kind == "pages":
            audit_pages(found.path, auditor, frozenset(cases), results)
    if any(found.is_log for found in inputs):
        results.attempts, pages, notes = audit_logs(
            inputs,
            screen.cases,
            screen,
            case_id=case_id,
            only_tools=only_tools,
            second_look=auditor.second_look if auditor.judge else None,
        )
        results.pages += pages
        results.pages_read += len(pages)
        results.notes += notes
    if auditor.judge:
        results.notes.append(auditor.judge.account())
    return auditor.decisions.apply_to(results)


def record_of(path: Path, kind: str) -> InputRecord:
    return InputRecord(str(path), kind, file_sha256(path))


def _sort_out(inputs: Sequence[Input], results: Results) -> list[Input]:
    """The inputs that can be checked. The others are named in the results."""
    unknown = [found for found in inputs if found.kind == "unknown"]
    aside = [found.path.name for found in inputs if found.kind == "aside"]
    usable = [found for found in inputs if found.kind not in ("unknown", "aside")]
    if not usable:
        wanted = "Give a corpus, a pages file, a run log, or a folder of them."
        if unknown:
            raise InputError(f"{unknown[0].reason} {wanted}", unknown[0].path)
        raise InputError(f"There is nothing to audit here. {wanted}")
    results.unread += (Unread(str(found.path), found.reason) for found in unknown)
    results.inputs += (record_of(found.path, found.kind) for found in usable)
    if aside:
        examples = ", ".join(sorted(set(aside))[:5])
        results.notes.append(
            f"Passed over as holding no page or run: {counted(len(aside), 'file')} ({examples})."
        )
    return usable
