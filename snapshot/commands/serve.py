from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from snapshot.commands.serving import cases_option, launch_options, unaudited_option
from snapshot.commands.viewing import option_time
from snapshot.console import FILE
from snapshot.lasting import lasting


@click.command("serve")
@click.argument("path", metavar="SEALED", type=FILE)
@launch_options
@unaudited_option
@cases_option
@click.option("--as-of", metavar="TIME", help="With --unaudited: a cutoff in place of a case.")
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    metavar="N",
    help="Processes that search a sealed corpus. [default: 1; 2 when serving several cases]",
)
def command(
    path: Path,
    unaudited: bool,
    cases_path: Path | None,
    as_of: str | None,
    workers: int | None,
    **options: Any,
) -> None:
    """Be an agent's search tool, over MCP or Exa's API.

    The case is fixed at the start, and nothing that an agent sends moves its cutoff. With --http
    and no --case, all cases are served, and a key from `snapshot token` picks one.

    \b
    snapshot serve sealed.db --case ACME-2026-06-30 --log logs
    snapshot serve sealed.db --case ACME-2026-06-30 --http --port 8000
    snapshot serve sealed.db --http --log logs --max-calls 40
    """
    with lasting():
        from concurrent.futures import ThreadPoolExecutor

        from snapshot.corpus import Corpus
        from snapshot.serve.launch import Launch
        from snapshot.serve.searchers import Searchers, default_count
        from snapshot.serve.service import case_at, frozen_service, known_cases, require_seal
        from snapshot.times import parse_as_of

    if as_of is not None and (options["case_id"] or options["task"]):
        raise click.UsageError("Give either a case or --as-of.")
    with Corpus.open(path) as corpus, ExitStack() as stack:
        require_seal(corpus, unaudited)
        known = known_cases(corpus, cases_path)
        if as_of is not None:
            case = case_at(corpus, option_time("--as-of", as_of, parse_as_of))
            known, options["case_id"] = {case.case_id: case}, case.case_id
        launch = Launch(**options)
        served = launch.cases_among(known)
        elsewhere = None
        if (count := workers or default_count(corpus, len(served))) > 1:
            elsewhere = stack.enter_context(Searchers(corpus, count)).pages
        else:
            # While the server's libraries load. Any error comes again when a view is made.
            stack.enter_context(ThreadPoolExecutor(1)).submit(corpus.catalog)
        service = frozen_service(corpus, served, launch.rules, unaudited, elsewhere)
        launch.serve(service, path, served)
