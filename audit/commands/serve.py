"""audit serve"""

from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from audit.commands.screening import Screening, decisions_option, default_report, screening_options
from snapshot.commands.serving import launch_options
from snapshot.console import say

_COUNT = click.IntRange(min=0)


@click.command("serve")
@click.argument("path", metavar="CORPUS", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--upstream", type=click.Choice(["exa"]), required=True, help="The provider.")
@click.option("--base-url", metavar="URL", help="Ask this server in the provider's place.")
@click.option("--max-requests", type=_COUNT, help="Most provider requests, retries included.")
@click.option("--max-case-requests", type=_COUNT, help="Most provider requests for one case.")
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    default=15,
    help="Seconds of the provider's silence to allow. [default: 15]",
)
@click.option("--retries", type=_COUNT, default=2, help="Tries after a fault. [default: 2]")
@click.option("--strict", is_flag=True, help="Withhold suspect pages whatever their basis.")
@decisions_option(
    "A review's decisions, or its report folder. [default: those in the corpus's report]"
)
@launch_options
@screening_options
def command(path: Path, strict: bool, decisions: Path | None, **options: Any) -> None:
    """Be an agent's search tool, fetching and screening pages as it asks.

    Each call goes to the provider as of the case's cutoff. Its pages are stored in CORPUS, which
    is made if missing, and only those that pass the detectors are shown. This process holds the
    answers: run it out of the agent's reach. Needs EXA_API_KEY.

    \b
    Example:
      audit serve corpus.db --upstream exa --cases cases.jsonl --answers answers.csv \\
        --http --log logs
    """
    from audit.engine.run import NO_ANSWERS
    from audit.live.pages import LiveCorpus
    from snapshot.cases import select_cases
    from snapshot.corpus import Corpus
    from snapshot.fetch.exa import ExaProvider
    from snapshot.fetch.pacing import Budget
    from snapshot.fetch.responses import responses_folder
    from snapshot.fetch.service import Access
    from snapshot.serve.launch import Launch
    from snapshot.serve.service import Service
    from snapshot.serve.session import Mode
    from snapshot.store.writer import CorpusWriter

    launch, screening = Launch(**_own(Launch, options)), Screening(**_own(Screening, options))
    access = Access(
        base_url=options["base_url"],
        responses=responses_folder(path),
        budget=Budget(options["max_requests"], options["max_case_requests"]),
        timeout=options["timeout"],
        retries=options["retries"],
    )
    with (
        ExaProvider(access) as provider,
        screening.auditor(path, decisions or default_report(path)) as auditor,
    ):
        served = launch.cases_among(auditor.screen.cases)
        for case_id in served:  # a task may name a case that the detectors do not know
            select_cases(auditor.screen.cases, case_id)
        for warning in [*screening.warnings, *([] if screening.answers else [NO_ANSWERS])]:
            say(warning, err=True)
        with CorpusWriter(path) as writer:
            writer.remember_cases(served)
        with Corpus.open(path) as corpus:
            live = LiveCorpus(corpus, served, provider, auditor, strict)
            launch.serve(Service(live.pages_for, Mode.LIVE, launch.rules), path, served)


def _own(record: type, options: dict[str, Any]) -> dict[str, Any]:
    return {field.name: options[field.name] for field in fields(record) if field.name in options}
