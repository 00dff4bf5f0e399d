"""Storm's robust reachability, at the loosest precision that gives the task's true error.

Value iteration is Storm's method for interval models. Its precision limits the last
change and not the error, so it is tuned here against the certified answer.
"""

import json
import sys
from importlib.metadata import version
from time import perf_counter

import numpy as np
import stormpy

from .task import Task

ATTEMPTS = 8

BUDGET = 90.0
"""No run starts that is expected to end after this many seconds."""


def main() -> None:
    task, began = Task(), perf_counter()
    tolerance = task.parameters["tolerance"]
    model = stormpy.build_model_from_drn[stormpy.Interval](task.folder / "model.drn")
    formula = stormpy.parse_property('Pmax=? [F "goal"]')

    def solve(precision: float) -> tuple[float, float]:
        """The seconds taken, and the true error."""
        environment = stormpy.Environment()
        minmax = environment.solver().min_max()
        minmax.method = stormpy.environments.MinMaxMethod.VALUE_ITERATION
        minmax.precision = stormpy.Rational(precision)
        minmax.relative_termination_criterion = False
        start = perf_counter()
        result = stormpy.model_checking(
            model,
            formula,
            uncertainty_resolution_mode=stormpy.UncertaintyResolutionMode.ROBUST,
            environment=environment,
        )
        seconds = perf_counter() - start
        values = np.array([result.get_value(s) for s in range(len(task.answer))])
        return seconds, float(np.abs(values - task.answer).max())

    runs, precision = [], tolerance / 100
    for _ in range(ATTEMPTS):
        seconds, error = solve(precision)
        runs.append((seconds, error, precision))
        is_settled = tolerance / 2 < error <= tolerance
        if is_settled and len(runs) >= task.parameters["rounds"]:
            break
        if perf_counter() - began + 1.5 * seconds > BUDGET:
            break
        if not is_settled:
            # The error is roughly proportional to the precision.
            precision *= 0.8 * tolerance / max(error, tolerance / 100)

    accurate = [run for run in runs if run[1] <= tolerance]
    if not accurate:
        sys.exit(f"Storm never came within {tolerance}; seconds, error, precision: {runs}")
    seconds, error, precision = min(accurate)
    report = {
        "program": f"stormpy {version('stormpy')}",
        "setting": f"robust value iteration, precision {precision:.1e}",
        "seconds": seconds,
        "difference": error,
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
