"""Real processes to interrupt: our commands, and a Dask cluster on loopback."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

ROOT = Path(__file__).resolve().parents[1]


def command_line(program, *arguments):
    return [sys.executable, "-c", f"import cli; cli.{program}()", *map(str, arguments)]


def interrupted(arguments, after_seconds, how=signal.SIGKILL):
    """Run a command, signal it as a terminal or the system would, and return how it ended."""
    process = subprocess.Popen(
        command_line(*arguments),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    try:
        output = process.communicate(timeout=after_seconds)
    except subprocess.TimeoutExpired:
        (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
        output = process.communicate(timeout=60)  # returns only once no worker holds the pipes
    return subprocess.CompletedProcess(arguments, process.returncode, *output)


@contextmanager
def dask_cluster():
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        pids = list(client.run(os.getpid).values())
        yield SimpleNamespace(
            address=cluster.scheduler_address,
            kill_one=lambda: os.kill(pids.pop(), signal.SIGKILL),
        )
