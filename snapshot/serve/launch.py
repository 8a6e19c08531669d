"""From the options that `snapshot serve` and `audit serve` share to a running server."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from snapshot.cases import Case, select_cases
from snapshot.console import counted, say
from snapshot.errors import InputError
from snapshot.lasting import lasting
from snapshot.serve.access import Door, is_loopback, listen, url_of
from snapshot.serve.calls import Rules
from snapshot.serve.keys import Grant, Keyring, default_secret_path
from snapshot.serve.service import Service, case_of_task, name_attempt, require_cases

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000
STREETBENCH_HITS = 5


@dataclass(frozen=True)
class Launch:
    """One field for each option in ``snapshot.commands.serving``."""

    case_id: str | None = None
    task: Path | None = None
    attempt: str | None = None
    log: Path | None = None
    max_calls: int | None = None
    limit: int | None = None
    max_chars: int | None = None
    http: bool = False
    host: str | None = None
    port: int | None = None
    require_key: bool = False
    secret: Path | None = None

    def __post_init__(self) -> None:
        if not self.http and (self.host or self.port is not None or self.require_key):
            raise InputError("--host, --port and --require-key need --http.")
        if not (self.http or self.has_one_case):
            raise InputError("Name the case with --case or --task, or serve them all with --http.")
        if not (self.needs_keys or is_loopback(self.host or DEFAULT_HOST)):
            raise InputError(
                f"{self.host} is not a loopback address, so other machines could ask. "
                "Add --require-key, and give each agent a key from `snapshot token`."
            )
        if self.needs_keys and self.attempt is not None:
            raise InputError("Each key names its attempt. Give --attempt to `snapshot token`.")
        name_attempt(self.attempt)

    @property
    def has_one_case(self) -> bool:
        return self.case_id is not None or self.task is not None

    @property
    def needs_keys(self) -> bool:
        return self.require_key or not self.has_one_case

    @property
    def rules(self) -> Rules:
        limit = self.limit or (STREETBENCH_HITS if self.task else Rules.limit)
        return Rules(self.log, self.max_calls, limit, self.max_chars)

    def cases_among(self, known: Mapping[str, Case]) -> dict[str, Case]:
        """The cases to serve."""
        if self.task is not None:
            case = case_of_task(self.task, known, self.case_id)
            return {case.case_id: case}
        return select_cases(require_cases(known), self.case_id)

    def serve(self, service: Service, corpus: Path, served: Mapping[str, Case]) -> None:
        """Answer until the client or a signal ends it."""
        if self.max_calls is not None and self.log is None:
            say("Without --log, a restart refills the budget.", err=True)
        own = None
        if not self.needs_keys:
            own = Grant(next(iter(served)), name_attempt(self.attempt, service.rules))
        if own and not self.http:
            with lasting():
                from snapshot.serve.stdio import serve_stdio

            if sys.stdin.isatty():
                say("Waiting for MCP on stdin. `snapshot connect` sets up a client.", err=True)
            return serve_stdio(service.session(*own))
        with lasting():
            from snapshot.serve.http import serve_http

        keyring = Keyring(self.secret or default_secret_path(corpus), served)
        if own is None:
            keyring.ensure_secret()
        port = DEFAULT_PORT if self.port is None else self.port
        with listen(self.host or DEFAULT_HOST, port) as listener:
            what = own.case_id if own else f"{counted(len(served), 'case')}, by key,"
            say(f"Serving {what} at {url_of(listener)} (/mcp, /search, /contents)", err=True)
            return serve_http(service, Door(keyring, own), listener)
