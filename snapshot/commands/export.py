from pathlib import Path

import click

from snapshot.commands.viewing import corpus_argument, option_time, view_options
from snapshot.console import counted, say


@click.command("export")
@corpus_argument
@click.option(
    "--out",
    "-o",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write; compressed if its name ends in .gz.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["pages", "streetbench", "warc"]),
    help="[default: warc for a name that ends in .warc or .warc.gz, else pages]",
)
@view_options
@click.option("--unaudited", is_flag=True, help="Write StreetBench documents without a seal.")
def command(
    corpus: Path,
    out: Path,
    form: str | None,
    as_of: str | None,
    case_id: str | None,
    cases_path: Path | None,
    unaudited: bool,
) -> None:
    """Write CORPUS as a pages file, StreetBench's documents file or a WARC.

    A sealed corpus gives what each of its cases can see. Any other gives every capture, unless
    --case, --cases or --as-of narrows it. `snapshot add` reads all three formats back, with each
    capture's basis.

    \b
    Examples:
      snapshot export sealed.db --format streetbench --out documents.jsonl
      snapshot export corpus.db --out corpus.warc.gz
    """
    from snapshot.cases import load_cases, select_cases
    from snapshot.corpus import Corpus
    from snapshot.export import export
    from snapshot.times import parse_as_of

    if as_of and (case_id or cases_path):
        raise click.UsageError("Give either --as-of or cases, not both.")
    form = form or ("warc" if out.name.lower().endswith((".warc", ".warc.gz")) else "pages")
    instant = option_time("--as-of", as_of, parse_as_of) if as_of else None
    with Corpus.open(corpus) as opened:
        cases = []
        if cases_path:
            cases = list(select_cases(load_cases(cases_path), case_id).values())
        elif case_id:
            cases = [case] if (case := opened.view(case_id).case) else []
        elif not as_of and (opened.sealed or form == "streetbench"):
            cases = list(opened.cases.values())
        summary = export(opened, out, form, cases=cases, as_of=instant, unaudited=unaudited)
    written_as = "WARC" if form == "warc" else "JSON lines"
    say(f"Wrote {counted(summary.written, 'page')} to {out} as {written_as}.")
    if summary.undated_left_out:
        left_out = counted(summary.undated_left_out, "capture")
        say(f"Left out {left_out} with no capture time, which WARC cannot hold.", err=True)
