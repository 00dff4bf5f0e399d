"""Storm's robust value iteration on the intervals `p ± radius`.

The discount becomes a chance of 1 − γ to stop at each step, so that the value is the
total cost until stopping.
"""

from collections.abc import Iterator
from time import perf_counter

import numpy as np
import stormpy

from .race import Run, race
from .task import Model, Task


def drn_lines(model: Model, radius: float, discount: float) -> Iterator[str]:
    """The interval model in Storm's explicit format, with a last state for stopping."""
    lower = (discount * np.maximum(model.probabilities - radius, 0)).tolist()
    upper = (discount * np.minimum(model.probabilities + radius, 1)).tolist()
    targets, costs, stopped = model.targets.tolist(), model.costs.tolist(), model.states
    yield "@type: MDP\n@value_type: double-interval\n@parameters\n\n@reward_models\ncost"
    yield f"@nr_states\n{stopped + 1}\n@nr_choices\n{len(costs) + 1}\n@model"
    for state in range(model.states):
        yield f"state {state} [0]" + (" init" if state == 0 else "")
        for action, pair in enumerate(model.pairs(state)):
            row = model.row(pair)
            yield f"\taction {action} [{costs[pair]}]"
            for target, low, high in zip(targets[row], lower[row], upper[row], strict=True):
                yield f"\t\t{target} : [{low}, {high}]"
            yield f"\t\t{stopped} : [{1 - discount}, {1 - discount}]"
    yield f"state {stopped} [0] stopped\n\taction 0 [0]\n\t\t{stopped} : [1, 1]\n"


def main() -> None:
    task = Task()
    model, path = task.model(), task.folder / "model.drn"
    discount, tolerance = task.parameters["discount"], task.parameters["tolerance"]
    path.write_text("\n".join(drn_lines(model, task.parameters["radius"], discount)))
    intervals = stormpy.build_model_from_drn[stormpy.Interval](path)
    total_cost = stormpy.parse_property('Rmin=? [F "stopped"]')

    # A residual of this size bounds the error, without the cost of Storm's sound mode.
    environment = stormpy.Environment()
    minmax = environment.solver().min_max()
    minmax.method = stormpy.environments.MinMaxMethod.VALUE_ITERATION
    minmax.precision = stormpy.Rational(tolerance * (1 - discount) / discount)
    minmax.relative_termination_criterion = False

    def solve(_limit: float) -> Run:
        began = perf_counter()
        result = stormpy.model_checking(
            intervals,
            total_cost,
            uncertainty_resolution_mode=stormpy.UncertaintyResolutionMode.ROBUST,
            environment=environment,
        )
        seconds = perf_counter() - began
        return seconds, np.array([result.get_value(s) for s in range(model.states)])

    race("stormpy", task, {"robust value iteration": solve})


if __name__ == "__main__":
    main()
