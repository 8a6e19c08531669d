"""A small convolutional network that reads a short page in order, as the linear model cannot.

``benchmarks/fit_gist`` fits it, with the same layers written for batches.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from audit.gist.outline import Outline, Passage

UNKNOWN = "(unknown)"
TABLES = ("words", "on_words", "on_passages", "on_page")

Matrix = NDArray[np.float32]


class Network:
    """``arrays`` holds each layer's weight and bias, and each table's names and vectors."""

    def __init__(self, arrays: Mapping[str, NDArray[np.generic]]) -> None:
        self._rows = {
            table: {name: row for row, name in enumerate(arrays[f"{table}.names"].tolist())}
            for table in TABLES
        }
        self._arrays = {
            key: arrays[key].astype(np.float32) for key in arrays if not key.endswith(".names")
        }

    def log_odds(self, outline: Outline) -> float:
        return self._of_page(*self._read(outline))

    def shares(self, outline: Outline) -> list[float]:
        """By how much the log odds would fall without each passage."""
        passages, page = self._read(outline)
        if len(passages) == 1:
            return [0.0]
        odds = self._of_page(passages, page)
        rest = (np.delete(passages, index, axis=0) for index in range(len(passages)))
        return [odds - self._of_page(others, page) for others in rest]

    def _read(self, outline: Outline) -> tuple[Matrix, Matrix]:
        passages = np.stack([self._passage(one) for one in outline.passages])
        return passages, self._sum("on_page", outline.notes)

    def _of_page(self, passages: Matrix, page: Matrix) -> float:
        whole = np.broadcast_to(passages.max(axis=0), passages.shape)
        in_context = np.hstack([_with_neighbours(passages, 1), whole])
        passages = passages + _positive(self._layer("context", in_context) + page)
        summary = _positive(self._layer("summary", np.hstack([passages.max(axis=0), page])))
        return float(self._layer("odds", summary)[0])

    def _passage(self, passage: Passage) -> Matrix:
        known = self._rows["words"]
        rows = [known.get(word.text, known[UNKNOWN]) for word in passage.words]
        notes = np.stack([self._sum("on_words", word.notes) for word in passage.words])
        words = self._arrays["words.weight"][rows] + notes
        near = _positive(self._layer("near", _with_neighbours(words, 1)))
        far = near + _positive(self._layer("far", _with_neighbours(near, 2)))
        read = self._layer("passage", far.max(axis=0))
        return _positive(read + self._sum("on_passages", passage.notes))

    def _sum(self, table: str, names: Iterable[str]) -> Matrix:
        known = self._rows[table]
        rows = [known[name] for name in names if name in known]
        total: Matrix = self._arrays[f"{table}.weight"][rows].sum(axis=0)
        return total

    def _layer(self, name: str, inputs: Matrix) -> Matrix:
        # Not "@", whose threads would spin beside every worker process.
        product: Matrix = np.einsum("...i,oi->...o", inputs, self._arrays[f"{name}.weight"])
        return product + self._arrays[f"{name}.bias"]


def _with_neighbours(rows: Matrix, distance: int) -> Matrix:
    gap = np.zeros((distance, rows.shape[1]), np.float32)
    padded = np.vstack([gap, rows, gap])
    return np.hstack([padded[: len(rows)], rows, padded[2 * distance :]])


def _positive(values: Matrix) -> Matrix:
    return np.maximum(values, np.float32(0))


@cache
def fitted_network() -> Network:
    with files(__package__).joinpath("network.npz").open("rb") as stored, np.load(stored) as arrays:
        return Network(arrays)
