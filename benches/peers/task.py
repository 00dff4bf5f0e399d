"""The files that `benches/src/peers/task.rs` writes."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Model:
    """Compressed rows. Each state owns some pairs, and each pair one row and one cost."""

    states: int
    pair_starts: NDArray[np.int32]
    row_starts: NDArray[np.int32]
    targets: NDArray[np.int32]
    probabilities: Vector
    costs: Vector

    def pairs(self, state: int) -> range:
        """The pairs of `state`."""
        return range(self.pair_starts[state], self.pair_starts[state + 1])

    def row(self, pair: int) -> slice:
        """The transitions of `pair`."""
        return slice(self.row_starts[pair], self.row_starts[pair + 1])


class Task:
    """What to compute, in the folder that the command line names."""

    def __init__(self) -> None:
        self.folder = Path(sys.argv[1])
        self.parameters = json.loads((self.folder / "parameters.json").read_text())
        self.answer: Vector = np.fromfile(self.folder / "answer", "<f8")

    def model(self) -> Model:
        """The model, in which a terminal state is a free self-loop."""
        return Model(
            states=len(self.answer),
            pair_starts=np.fromfile(self.folder / "pair_starts", "<i4"),
            row_starts=np.fromfile(self.folder / "row_starts", "<i4"),
            targets=np.fromfile(self.folder / "targets", "<i4"),
            probabilities=np.fromfile(self.folder / "probabilities", "<f8"),
            costs=np.fromfile(self.folder / "costs", "<f8"),
        )
