"""What a server holds: a session for each attempt at each of its cases."""

import os
import secrets
import threading
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache, partial
from pathlib import Path

from snapshot.cases import Case, case_from_row, load_cases
from snapshot.corpus import Corpus
from snapshot.errors import InputError, SealError
from snapshot.rows import read_rows
from snapshot.serve.calls import FixedPages, Pages, PagesElsewhere, Rules
from snapshot.serve.session import Mode, Session

MAX_ATTEMPT_CHARS = 80  # percent-encoded, it must still fit in a file name


class Service:
    """``pages_for(case_id, attempt_id)`` is asked once for each attempt, at its first call."""

    def __init__(
        self, pages_for: Callable[[str, str], Pages | PagesElsewhere], mode: Mode, rules: Rules
    ) -> None:
        self.rules = rules
        self._pages_for = pages_for
        self._mode = mode
        self._sessions: dict[tuple[str, str], Session] = {}
        self._lock = threading.Lock()
        if rules.log is not None:
            _check_log_folder(rules.log)

    def session(self, case_id: str, attempt_id: str) -> Session:
        with self._lock:
            if (case_id, attempt_id) not in self._sessions:
                pages = self._pages_for(case_id, attempt_id)
                session = Session(case_id, attempt_id, pages, self._mode, self.rules)
                self._sessions[case_id, attempt_id] = session
            return self._sessions[case_id, attempt_id]


def frozen_service(
    corpus: Corpus,
    cases: Mapping[str, Case],
    rules: Rules,
    unaudited: bool,
    elsewhere: Callable[[Case, Callable[[], Pages]], PagesElsewhere] | None = None,
) -> Service:
    """Serve a corpus as it stands. Attempts at a case share one view, here or ``elsewhere``."""

    @cache
    def pages(case_id: str) -> Pages:
        view = corpus.view(cases[case_id])
        view.cutoff_iso = cases[case_id].cutoff_iso  # the same instant, as the task spells it
        return FixedPages(view)

    require_seal(corpus, unaudited)
    for case in cases.values():
        if corpus.sealed and case != corpus.cases.get(case.case_id):
            pages(case.case_id)  # the seal refuses it now, not at the agent's first call
    mode = Mode.SEALED if corpus.sealed else Mode.UNAUDITED
    if elsewhere:
        return Service(
            lambda case_id, _attempt_id: elsewhere(cases[case_id], partial(pages, case_id)),
            mode,
            rules,
        )
    return Service(lambda case_id, _attempt_id: pages(case_id), mode, rules)


def require_seal(corpus: Corpus, unaudited: bool) -> None:
    if not (corpus.sealed or unaudited):
        raise SealError(
            f"{corpus.path}: This corpus is not sealed, so it may show an agent the answer. "
            "Seal it with `audit clean`, or accept that with --unaudited."
        )


def known_cases(corpus: Corpus, cases_path: Path | None) -> dict[str, Case]:
    return load_cases(cases_path) if cases_path else corpus.cases


def case_at(corpus: Corpus, as_of: datetime) -> Case:
    """A stand-in case that has a cutoff and no company. A sealed corpus refuses it."""
    view = corpus.view(as_of=as_of)
    return Case("as-of", "", "", "", view.cutoff.date(), view.cutoff_iso)


def require_cases(cases: Mapping[str, Case]) -> Mapping[str, Case]:
    if not cases:
        raise InputError("This corpus holds no cases. Name a cases file with --cases.")
    return cases


def name_attempt(attempt_id: str | None, rules: Rules | None = None) -> str:
    """An unnamed attempt is a new one, unless a restart would then refill its budget."""
    if attempt_id is None:
        return "default" if rules and rules.max_calls is not None else secrets.token_hex(6)
    if not attempt_id.isprintable() or not 0 < len(attempt_id.encode()) <= MAX_ATTEMPT_CHARS:
        raise InputError(f"Name the attempt with 1 to {MAX_ATTEMPT_CHARS} printable characters.")
    return attempt_id


def case_of_task(path: Path, known: Mapping[str, Case], case_id: str | None) -> Case:
    """The case in a StreetBench task. Its history and consensus are never read."""
    rows = read_rows(path, ("case_id",))
    if len(rows) != 1:
        raise InputError(f"A task is one case, and this file holds {len(rows)}.", path)
    (row,) = rows
    named = row.text("case_id") or ""
    if case_id not in (None, named):
        raise InputError(f"The task is for {named}, but --case names {case_id}.", path)
    if named not in known:
        return case_from_row(row)
    case = known[named]
    if (cutoff := row.instant("cutoff_iso")) is None:
        return case
    if cutoff != case.cutoff:
        raise SealError(
            f"{path}: The task's cutoff is {row.text('cutoff_iso')}, but that of {named} is "
            f"{case.cutoff_iso}. Correct the task, or run `audit clean` with the new cutoff."
        )
    return Case.from_json(case.to_json() | {"cutoff_iso": row.text("cutoff_iso")})


def _check_log_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the log folder ({error.strerror}).", folder) from error
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError("Cannot write to the log folder. Name another.", folder)
