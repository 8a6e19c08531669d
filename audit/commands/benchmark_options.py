"""Options and output that the four benchmark commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from snapshot.console import print_json, say

if TYPE_CHECKING:
    from audit.sections import Section
    from snapshot.fetch.sec import SecClient

_Command = TypeVar("_Command", bound=Callable[..., Any])
_NO_CONTACT = "snapshot-audit no-contact@example.invalid"

report_option = click.option(
    "--report",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Add a section to the HTML report in this folder, or start one.",
)


def show(section: "Section", record: object, as_json: bool, report: Path | None) -> None:
    from audit.report import add_section, print_section

    if as_json:
        print_json(record)
    else:
        print_section(section)
    if report:
        say(f"Report: {add_section(report, section)}", err=True)


def sec_options(command: _Command) -> _Command:
    """Add ``--base-url`` and ``--user-agent``, the two arguments of ``open_sec``."""
    command = click.option(
        "--user-agent",
        envvar="SEC_USER_AGENT",
        show_envvar=True,
        metavar="'NAME EMAIL'",
        help="Your contact, which SEC requires.",
    )(command)
    return click.option("--base-url", metavar="URL", help="Use this in place of SEC's hosts.")(
        command
    )


def open_sec(base_url: str | None, user_agent: str | None) -> "SecClient":
    from snapshot.fetch.sec import SecClient
    from snapshot.fetch.service import Access

    # SEC's rule on contacts does not bind a mirror.
    if not user_agent and base_url and "sec.gov" not in base_url.lower():
        user_agent = _NO_CONTACT
    return SecClient(Access(base_url), user_agent=user_agent)
