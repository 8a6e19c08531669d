"""`audit run` and `audit clean` when they are killed, fill the disk or lose a worker."""

import random
import resource
import signal
import subprocess
import time

import pytest

from audit.engine.auditor import Auditor
from snapshot import Corpus
from tests.builders import make_capture
from tests.engine.world import PREVIEW, RESULT, WEATHER, audit, read_rows, tables
from tests.faults import command_line, dask_cluster, interrupted
from tests.store.corpora import build


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    texts = (RESULT, PREVIEW, WEATHER)
    captures = (
        make_capture(f"https://news.example/{n}", f"{texts[n % 3]} Item {n}.") for n in range(1500)
    )
    return build(tmp_path_factory.mktemp("faults") / "corpus.db", captures)


def seal_of(path):
    with Corpus.open(path) as sealed:
        return sealed.seal


@pytest.mark.parametrize(("command", "outcome"), [("run", read_rows), ("clean", seal_of)])
def test_an_interrupted_command_leaves_all_or_nothing(run, corpus, tmp_path, command, outcome):
    arguments, out = ("audit", command, corpus, *tables(tmp_path), "--out"), tmp_path / "out"
    started = time.monotonic()
    interrupted((*arguments, tmp_path / "whole"), 120)
    whole, seconds = outcome(tmp_path / "whole"), time.monotonic() - started
    chance = random.Random(command)
    for how in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL):
        interrupted((*arguments, out), chance.uniform(0.5, 1) * seconds, how)
        if out.is_file() or (out / "report.html").exists():
            assert outcome(out) == whole
    assert run("snapshot", "verify", corpus).exit_code == 0
    run(*arguments, out)
    assert outcome(out) == whole


def test_a_cluster_that_loses_a_worker_gives_the_local_result(run, corpus, tmp_path, monkeypatch):
    local = audit(run, tmp_path, corpus)
    settled, seen = Auditor._settled, []
    with dask_cluster() as cluster:

        def kill_one_midway(auditor, row):
            seen.append(row)
            if len(seen) == len(local.rows) // 4:
                cluster.kill_one()
            return settled(auditor, row)

        monkeypatch.setattr(Auditor, "_settled", kill_one_midway)
        remote = audit(run, tmp_path, corpus, "--scheduler", cluster.address)
        assert len(seen) == 1000
        for name, options in {"local": (), "remote": ("--scheduler", cluster.address)}.items():
            run("audit", "clean", corpus, *tables(tmp_path), "--out", tmp_path / name, *options)
    assert seal_of(tmp_path / "remote") == seal_of(tmp_path / "local")
    assert (remote.code, remote.rows) == (1, local.rows)


@pytest.mark.parametrize(("command", "outcome"), [("run", read_rows), ("clean", seal_of)])
def test_a_full_disk_is_named_and_spares_the_earlier_output(
    run, corpus, tmp_path, command, outcome
):
    out = tmp_path / "out"
    options = (*tables(tmp_path), "--out", out, "--workers", 1)
    run("audit", command, build(tmp_path / "small.db", [make_capture(text=PREVIEW)]), *options)
    earlier = outcome(out)
    failed = subprocess.run(
        command_line("audit", command, corpus, *options),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert failed.returncode == 2
    assert failed.stderr.startswith("Error: ")
    assert str(out) in failed.stderr
    assert outcome(out) == earlier
    assert not [*tmp_path.rglob("*.partial"), *out.glob(".*")]
