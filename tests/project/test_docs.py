import re
import shlex

import pytest

from tests.faults import ROOT
from tests.project.cli_reference import every_command, reference

README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"(?ms)^```(\w*)\n(.*?)^```")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def command_lines(text):
    """Each line of a shell example that runs one of our commands, as a list of words."""
    scripts = (code for language, code in FENCED.findall(text) if language == "sh")
    lines = (line for code in scripts for line in code.replace("\\\n", " ").splitlines())
    ours = (line for line in lines if line.startswith(("snapshot ", "audit ")))
    return [shlex.split(line, comments=True) for line in ours]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", FENCED.sub("", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_command_reference_matches_the_help():
    assert (ROOT / "docs" / "cli.md").read_text() == reference(), "Run `make docs`."


@each_page
def test_links_resolve(page):
    def resolves(target):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        return path.exists() and (not anchor or anchor in anchors(path))

    targets = re.findall(r"\]\((?!https?:)([^)\s]+)\)", FENCED.sub("", page.read_text()))
    assert [target for target in targets if not resolves(target)] == []


@each_page
def test_examples_use_commands_and_options_that_exist(page):
    known = {tuple(context.command_path.split()): context for context in every_command()}
    for words in command_lines(page.read_text()):
        context = known.get(tuple(words[:3])) or known[tuple(words[:2])]
        parameters = context.command.get_params(context)
        options = {name for one in parameters for name in (*one.opts, *one.secondary_opts)}
        own = re.split(r" (?:\||&&|--) ", " ".join(words))[0].split()
        assert {word.split("=")[0] for word in own if word.startswith("--")} <= options, words


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if f"(docs/{page.name})" not in README.read_text()
    ] == []


def test_the_quickstart_runs(run, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    quickstart = README.read_text().split("## Quickstart")[1].split("\n## ")[0]
    results = [run(*words) for words in command_lines(quickstart)]
    assert [result.exit_code for result in results] == [0, 0, 1, 0, 0, 0]
    *_, search, connect = (result.output for result in results)
    assert "previews/harborlight" in search
    assert "stocks/hrbl/earnings" not in search
    assert "sealed.db" in connect

    (python,) = [code for language, code in FENCED.findall(quickstart) if language == "python"]
    exec(python, {})
    assert "previews/harborlight" in capsys.readouterr().out
