"""The package as users get it: outside the checkout, and quick to start."""

import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.faults import ROOT

PACKAGED = ("pyproject.toml", "README.md", ".gitignore", "cli.py", "snapshot", "audit")


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built_wheel(source):
    call(sys.executable, "-m", "build", "--no-isolation", source)  # by way of the sdist
    return next(source.glob("dist/*.whl"))


def git_url(source):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    author = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for step in (("init",), ("add", "."), ("commit", "--no-gpg-sign", "-m", "Test")):
        call("git", *author, *step, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("packaged", [built_wheel, git_url])
def test_the_demo_runs_in_an_empty_folder(tmp_path, packaged):
    source, home, empty = tmp_path / "source", tmp_path / "venv", tmp_path / "empty"
    source.mkdir()
    empty.mkdir()
    for name in PACKAGED:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)

    # Dependencies are borrowed from this environment, whose link to the checkout is not followed.
    venv.create(home, symlinks=os.name == "posix")
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed")
    call(home / "bin/python", "-m", "pip", "install", "--no-compile", *offline, packaged(source))
    shutil.rmtree(source)

    where = call(home / "bin/python", "-c", "import audit; print(audit.__file__)", cwd=empty)
    assert Path(where.strip()).is_relative_to(packages)
    assert "LEAK" in call(home / "bin/audit", "demo", cwd=empty)
    assert (empty / "reports/demo/report.html").is_file()
    call(home / "bin/snapshot", "verify", "corpora/demo/sealed.db", cwd=empty)


def test_help_imports_no_library_but_click():
    script = """
import sys
before = set(sys.modules)
from tests.project.cli_reference import reference
reference()
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    imported = call(sys.executable, "-c", script, cwd=ROOT).split()
    public = {name for name in imported if not name.startswith("_")}
    assert public == {"audit", "cli", "click", "snapshot", "tests"}
