import json
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from audit.gist.model import Unit
from benchmarks.fit_gist.examples import examples
from benchmarks.fit_gist.linear import fit_linear
from benchmarks.fit_gist.network import fit_network

GIST = Path(__file__).parents[2] / "audit/gist"
LOOSENESS: dict[Unit, float] = {"page": 0.5, "sentence": 0.1}


def main() -> None:
    with ProcessPoolExecutor(2) as pool:
        informed, blind = pool.map(examples, (True, False))
    for unit, looseness in LOOSENESS.items():
        fitted = fit_linear(informed[unit] + blind[unit], looseness)
        (GIST / f"{unit}.json").write_text(json.dumps(fitted, indent=0) + "\n")
        print(f"Wrote {len(fitted):,} weights for a {unit}.")
    arrays = fit_network(informed["page"] + blind["page"])
    np.savez_compressed(GIST / "network.npz", **arrays)
    print(f"Wrote a network that knows {len(arrays['words.names']):,} words.")


if __name__ == "__main__":
    main()
