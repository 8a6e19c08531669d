from pathlib import Path
from typing import Any

import click

from snapshot.commands.fetch import EXIT_INCOMPLETE, given, report, run_options
from snapshot.console import FILE, counted, print_json, say


@click.command("build")
@click.argument("recipe_path", metavar="RECIPE.toml", type=FILE)
@click.option("--cases", type=FILE, help="Use these cases instead of the recipe's.")
@click.option(
    "--corpus",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Fill this corpus instead of the recipe's.",
)
@run_options
def command(
    recipe_path: Path,
    cases: Path | None,
    corpus: Path | None,
    case_id: str | None,
    dry_run: bool,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
    **overrides: Any,
) -> None:
    """Build a corpus from every source that a recipe names.

    A flag overrides the recipe for each service. Running it again finishes the build and asks for
    nothing twice. Exits 1 if any case is incomplete.

    \b
    Example:
      snapshot build corpora/sec-only.toml --cases cases.jsonl --dry-run
    """
    from dataclasses import replace

    from snapshot.fetch.build import Build
    from snapshot.fetch.coverage import thin_cases
    from snapshot.fetch.recipe import load_recipe
    from snapshot.workers import Workers

    recipe = load_recipe(recipe_path)
    fetches = tuple(replace(settings, **given(overrides)) for settings in recipe.fetches)
    recipe = replace(recipe, fetches=fetches, **given({"cases": cases, "corpus": corpus}))
    build = Build(recipe, case_id=case_id, dry_run=dry_run)
    outcomes = []
    with Workers(workers, None if dry_run else scheduler) as pool:
        for outcome in build.fill(pool):
            report(outcome, as_json)
            outcomes.append(outcome)
    is_complete = not any(outcome.failed for outcome in outcomes)
    covered = [] if dry_run else build.coverage()
    if covered:
        state = "Built" if is_complete else "Partly built"
        say(f"{state} {recipe.corpus}. {thin_cases(covered)}", err=as_json)
    if is_complete and not dry_run:
        for path, pages in build.export().items():
            say(f"Wrote {counted(pages, 'page')} to {path}.", err=as_json)
    elif recipe.exports and not dry_run:
        say("Nothing is exported until the build is complete.", err=True)
    if as_json:
        sources = [outcome.to_json() for outcome in outcomes]
        coverage = [entry.to_json() for entry in covered]
        print_json({"corpus": str(recipe.corpus), "sources": sources, "coverage": coverage})
    if not is_complete:
        raise click.exceptions.Exit(EXIT_INCOMPLETE)
