"""What the benchmarks of whole commands share: their tables, and the cost of one process."""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from benchmarks.pages import LEAKSET, leakset_pages
from snapshot.files import json_lines, write_jsonl

CASES = 200


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float


def cost_of(program: str, *arguments: object, exit_codes: tuple[int, ...] = (0,)) -> Cost:
    """Run an installed command from a fresh process, since a child inherits its parent's peak."""
    command = [str(Path(sys.executable).with_name(program)), *map(str, arguments)]
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_measure, command, exit_codes).result()


def _measure(command: list[str], exit_codes: tuple[int, ...]) -> Cost:
    began = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in exit_codes:
        raise subprocess.CalledProcessError(process.returncode, command)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(time.monotonic() - began, usage.ru_utime + usage.ru_stime, megabytes)


def write_tables(folder: Path) -> tuple[list[dict[str, str]], tuple[object, ...]]:
    """The first 200 of the real cases, and the options that name them and their answers."""
    with_pages = {page["case_id"] for page in leakset_pages()}
    cases = [c for _, c in json_lines(LEAKSET / "cases.jsonl") if c["case_id"] in with_pages]
    chosen = {case["case_id"] for case in cases[:CASES]}
    answers = (a for _, a in json_lines(LEAKSET / "answers.jsonl") if a["case_id"] in chosen)
    write_jsonl(folder / "cases.jsonl", cases[:CASES])
    write_jsonl(folder / "answers.jsonl", answers)
    return cases[:CASES], ("--cases", folder / "cases.jsonl", "--answers", folder / "answers.jsonl")
