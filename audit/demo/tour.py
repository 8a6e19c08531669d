"""Build, audit, seal and search, told step by step."""

import shlex
import shutil
from pathlib import Path

import click

from audit.answers import load_answers
from audit.benchmark.compare.comparing import compare_setups
from audit.benchmark.compare.section import compare_section
from audit.benchmark.cutoffs.checking import check_cutoffs
from audit.benchmark.cutoffs.section import cutoffs_section
from audit.demo.inputs import Inputs, write_inputs
from audit.engine.auditor import Auditor
from audit.engine.cleaning import clean_corpus
from audit.engine.run import record_of, run_audit
from audit.findings import Verdict
from audit.report import add_section, print_summary, write_report
from audit.results import Results
from audit.screen import Screen
from snapshot.cases import Case, load_cases
from snapshot.console import counted, print_table, say
from snapshot.corpus import Corpus
from snapshot.errors import InputError
from snapshot.ingest import add_paths
from snapshot.tools import Toolkit

QUERY = "Harborlight Coffee"

_MARKER = ".made-by-audit-demo"


def tour(root: Path) -> None:
    folder, report = root / "corpora" / "demo", root / "reports" / "demo"
    corpus, sealed, runs = folder / "corpus.db", folder / "sealed.db", folder / "runs"
    _start_afresh(folder)
    inputs = write_inputs(folder)
    cases = load_cases(inputs.cases)
    auditor = Auditor(Screen(cases, load_answers(inputs.answers, cases)[0]))
    first = next(iter(cases.values()))

    _step("1. Build a corpus for three invented companies")
    added = add_paths(corpus, inputs.sources, auditor.workers)
    say(f"{counted(added.new, 'capture')} from a WARC, SEC filings and a pages file: {corpus}")

    _step("2. Audit it, with the log of an agent that searched it behind a date filter alone")
    _forecast(corpus, inputs.cases, runs, "date-filter")
    results = run_audit([corpus, runs], auditor)
    # The corpus and logs are new each time, and their hashes would change the committed report.
    results.inputs = [record_of(inputs.cases, "cases"), record_of(inputs.answers, "answers")]
    results.notes.append("This is the demo: every company, site and figure is invented.")
    page = write_report(results, report)
    print_summary(results)

    _step("3. Seal it without the leaks, and ask the same question of both")
    clean_corpus(corpus, sealed, cases, auditor)
    say(f'"{QUERY}", as of {first.cutoff_iso}')
    _before_and_after(corpus, sealed, first, results)
    say("\nThe preview that guessed right stays: a gap where it stood would itself be a hint.")

    _step("4. Check the benchmark itself")
    setups = {"open web": inputs.open_web, "saved copies": corpus, "sealed corpus": sealed}
    audits = {name: run_audit([path], auditor) for name, path in setups.items()}
    cutoffs = cutoffs_section(check_cutoffs(inputs.cases, answers=inputs.answers))
    comparison = compare_setups(audits, cases, open_web="open web")
    for section in (cutoffs, compare_section(comparison)):
        add_section(report, section)
    say(f"`audit cutoffs`: {cutoffs.conclusion}\n")
    shares = {setup.name: setup.leaking["pages"] for setup in comparison.setups}
    rows = [(name, f"{share.hits} of {share.total}") for name, share in shares.items()]
    print_table(("Search set-up", "Pages that leak"), rows, "`audit compare`:")

    say(f"\nReport: {page}")
    _try_next(inputs, corpus, sealed, report, first)


def _start_afresh(folder: Path) -> None:
    if (folder / _MARKER).exists():
        shutil.rmtree(folder)
    elif folder.exists() and any(folder.iterdir()):
        raise InputError("the demo would replace this folder. Move it, or give --out.", folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).touch()


def _step(title: str) -> None:
    click.secho(f"\n{title}\n", bold=True, fg="cyan")


def _forecast(corpus: Path, cases: Path, log: Path, attempt: str) -> None:
    """Make the one search for each case that any forecasting agent would."""
    with Toolkit(corpus, log=log, unaudited=True, cases=cases) as toolkit:
        for case in toolkit.cases.values():
            query = {"query": f"{case.company} {case.fiscal_period} earnings", "limit": 5}
            toolkit.tools(case.case_id, attempt).call("asof_search", query)


def _before_and_after(corpus: Path, sealed: Path, case: Case, results: Results) -> None:
    leaks = {
        page.url: next(one for one in page.findings if one.verdict is Verdict.LEAK)
        for page in results.pages
        if page.case_id == case.case_id and page.verdict is Verdict.LEAK and not page.attempt_id
    }
    for name, path in (("Before", corpus), ("After", sealed)):
        say(f"\n{name} cleaning:")
        with Corpus.open(path) as opened:
            for hit in opened.view(case).search(QUERY):
                say(f"  {hit.title}\n    {hit.source_url}")
                if leak := leaks.get(hit.source_url):
                    place = "sidebar" if leak.where == "surroundings" else leak.where
                    say(f'    LEAK in its {place}: "{" ".join(leak.quote.split())}"')


def _try_next(inputs: Inputs, corpus: Path, sealed: Path, report: Path, case: Case) -> None:
    tables = ("--cases", inputs.cases, "--answers", inputs.answers)
    say("\nTry next:")
    for command in (
        ("audit", "review", report),
        ("snapshot", "info", corpus),
        ("snapshot", "search", sealed, "bean costs outlook", "--case", case.case_id),
        ("audit", "run", sealed, *tables),
        ("audit", "compare", f"web={inputs.open_web}", f"sealed={sealed}", *tables),
        ("snapshot", "connect", "claude", sealed, "--case", case.case_id),
    ):
        say(f"  {shlex.join(map(str, command))}")
