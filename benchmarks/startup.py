"""How long `--help` takes. A server's start is measured in ``benchmarks.serving``."""

import compileall
from pathlib import Path
from statistics import median

from benchmarks.commands import cost_of
from benchmarks.pages import print_row

_REPEATS = 11


def main() -> None:
    for package in ("snapshot", "audit"):  # as an installer would
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    for program in ("snapshot", "audit"):
        costs = [cost_of(program, "--help") for _ in range(_REPEATS)]
        seconds, cpu_seconds, _ = map(median, zip(*costs, strict=True))
        ours = f"{seconds:.2f} s ({cpu_seconds:.2f} s of CPU)"
        print_row(f"`{program} --help`", ours, "", "0.2 s", seconds <= 0.2)


if __name__ == "__main__":
    main()
