import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.faults import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
LOADED_BY_OTHERS = {"tzdata"}  # zoneinfo reads it where the system has no time zones


def names(requirements):
    return {re.match(r"[\w.-]+", line)[0].lower().replace("_", "-") for line in requirements}


def imported_distributions():
    modules = set()
    for path in (*ROOT.glob("snapshot/**/*.py"), *ROOT.glob("audit/**/*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module)
    tops = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names
    homes = packages_distributions()
    return names(
        homes.get(top, [top])[0] for top in tops - {"snapshot", "audit", "cli", "_typeshed"}
    )


def test_what_is_imported_is_declared_and_nothing_else_is():
    from_extras = {"distributed", "inspect-ai"}
    assert (
        imported_distributions() - from_extras == names(PROJECT["dependencies"]) - LOADED_BY_OTHERS
    )


def test_the_lock_pins_every_dependency_and_names_no_registry():
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    wanted = names([*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["dev"]])
    assert wanted - {PROJECT["name"]} <= names(lines)
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+( ;.*)?", line) for line in lines)
