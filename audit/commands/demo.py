"""audit demo"""

from pathlib import Path

import click


@click.command()
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default=Path(),
    metavar="DIR",
    help="Where corpora/demo and reports/demo are written. [default: here]",
)
def command(out: Path) -> None:
    """Build, audit, seal and search a small invented corpus. Needs no key or network.

    \b
    Example:
      audit demo
    """
    from audit.demo.tour import tour

    tour(out)
