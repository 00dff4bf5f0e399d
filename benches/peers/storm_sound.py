"""Storm's sound mode on a DRN file, for the initial state."""

from functools import partial
from time import perf_counter

import numpy as np
import stormpy

from .race import Run, in_child, race
from .task import Task

METHODS = (
    "TOPOLOGICAL",
    "OPTIMISTIC_VALUE_ITERATION",
    "SOUND_VALUE_ITERATION",
    "INTERVAL_ITERATION",
)


def main() -> None:
    task = Task()
    path, text = (task.folder / "problem").read_text().split("\n")
    model, formula = stormpy.build_model_from_drn[float](path), stormpy.parse_property(text)
    # Its precision is relative to each value.
    precision = task.parameters["tolerance"] / abs(task.answer[0])

    def solve(method: str | None) -> Run:
        environment = stormpy.Environment()
        environment.solver().force_soundness = True
        minmax = environment.solver().min_max()
        minmax.precision = stormpy.Rational(precision)
        if method is not None:
            minmax.method = getattr(stormpy.environments.MinMaxMethod, method)
        began = perf_counter()
        result = stormpy.model_checking(model, formula, environment=environment)
        return perf_counter() - began, np.array([result.get_value(model.initial_states[0])])

    settings = {
        (method or "default").lower(): partial(in_child, partial(solve, method))
        for method in (None, *METHODS)
    }
    race("stormpy", task, settings)


if __name__ == "__main__":
    main()
