"""One attempt at one case. Every front end answers through ``Session.call``."""

import logging
import threading
from collections import Counter
from collections.abc import Mapping
from contextlib import nullcontext
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from pydantic import ValidationError

from snapshot.console import printable
from snapshot.errors import NotAvailable, ServiceError
from snapshot.files import parse_json
from snapshot.search.view import NOT_AVAILABLE
from snapshot.serve.calls import FixedPages, Outcome, Pages, PagesElsewhere, Reply, Rules, Tool
from snapshot.serve.log import AttemptLog, log_path
from snapshot.times import iso

# Fixed words: an exception's own text could name a page, a path or today's date.
OVER_BUDGET = "No calls are left for this attempt. Answer from what you have."
FAILED = "The search service could not answer. Try again."

_CHARGED = (Outcome.OK, Outcome.NOT_AVAILABLE)
_logger = logging.getLogger(__name__)
# Threads that search at once only fight over the GIL. Waits for a disk or provider stay parallel.
_searching = threading.Lock()


class Mode(StrEnum):
    SEALED = "sealed"
    UNAUDITED = "unaudited"
    LIVE = "live"


class Session:
    """Applies the budget, runs a tool on the attempt's pages, and logs the reply.

    An attempt's calls are answered one at a time, so its budget is exact and its log in order.
    """

    def __init__(
        self, case_id: str, attempt_id: str, pages: Pages | PagesElsewhere, mode: Mode, rules: Rules
    ) -> None:
        self.case_id = case_id
        self.attempt_id = attempt_id
        self._pages = pages
        self._mode = mode
        self._rules = rules
        self._log = AttemptLog(log_path(rules.log, case_id, attempt_id)) if rules.log else None
        self._unlogged: Counter[str] = Counter()
        self._lock = threading.Lock()

    def call(self, tool: Tool, arguments: object, via: str) -> Reply:
        """``arguments`` is an object or its JSON text. Every failure is a reply."""
        arguments = _as_object(arguments)
        with self._lock:
            try:
                reply, warning = self._answer(tool, arguments)
                self._record(tool, arguments, via, reply, warning)
            except Exception as error:
                _logger.error("Nothing was shown, as the log cannot be kept: %s", error)
                return tool.error(Outcome.FAILED, FAILED)
        return reply

    def _answer(self, tool: Tool, arguments: Mapping[str, Any]) -> tuple[Reply, str | None]:
        """The reply, and a warning for whoever reads the log."""
        if self._is_over_budget():
            return tool.error(Outcome.OVER_BUDGET, OVER_BUDGET), None
        if isinstance(self._pages, PagesElsewhere):
            sent_back = self._pages.run(tool, arguments, self._rules)
            return sent_back or run_tool(tool, self._pages.here(), arguments, self._rules), None
        try:
            return run_tool(tool, self._pages, arguments, self._rules), None
        except ServiceError as error:
            warning = f"The provider failed: {error}"
            _logger.warning("%s", printable(warning))
        # What was screened earlier is still good, but "nothing found" would now be a guess.
        reply = run_tool(tool, FixedPages(self._pages.current()), arguments, self._rules)
        return reply if reply.has_pages else tool.error(Outcome.FAILED, FAILED), warning

    def _is_over_budget(self) -> bool:
        if self._rules.max_calls is None:
            return False
        outcomes = self._log.outcomes() if self._log else self._unlogged
        return sum(outcomes[outcome] for outcome in _CHARGED) >= self._rules.max_calls

    def _record(
        self, tool: Tool, arguments: Mapping[str, Any], via: str, reply: Reply, warning: str | None
    ) -> None:
        if self._log is None:
            self._unlogged[reply.outcome] += 1
            return
        call = {
            "case_id": self.case_id,
            "attempt_id": self.attempt_id,
            "cutoff_iso": self._pages.cutoff_iso,
            "mode": self._mode,
            "at": iso(datetime.now(UTC)),
            "via": via,
            "tool": tool.name,
            "arguments": arguments,
            "outcome": reply.outcome,
            "reply": reply.text,
        }
        self._log.append(call | {"warning": warning} if warning else call)


def run_tool(tool: Tool, pages: Pages, arguments: Mapping[str, Any], rules: Rules) -> Reply:
    """Every failure but a provider's is a reply."""
    try:
        with _searching if isinstance(pages, FixedPages) else nullcontext():
            return tool.run(pages, arguments, rules)
    except NotAvailable:
        return tool.error(Outcome.NOT_AVAILABLE, NOT_AVAILABLE)
    except ValidationError as error:
        return tool.error(Outcome.BAD_REQUEST, _first_problem(error))
    except ServiceError:
        raise
    except Exception:
        _logger.exception("%s failed", tool.name)
        return tool.error(Outcome.FAILED, FAILED)


def _as_object(arguments: object) -> dict[str, Any]:
    """What is no JSON object is kept for the log, and then lacks the tool's required argument."""
    try:
        parsed = parse_json(arguments) if isinstance(arguments, str | bytes) else arguments
    except ValueError:
        parsed = arguments
    return dict(parsed) if isinstance(parsed, Mapping) else {"unreadable": arguments}


def _first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    name = ".".join(map(str, problem["loc"]))
    if problem["type"] == "missing":
        return f"Send a JSON object that has '{name}'."
    return f"Cannot use '{name}': {problem['msg'].removeprefix('Value error, ')}."
