"""mdpsolver on the nominal model."""

from functools import partial
from time import perf_counter

import mdpsolver
import numpy as np

from .race import Run, in_child, race
from .task import Model, Task

Options = dict[str, str | float]

# The usual winner comes first, since it sets the time limit for the rest.
SETTINGS: dict[str, Options] = {
    "mpi, standard, 10 steps": {"parIterLim": 10},
    "mpi, standard, 100 steps": {"parIterLim": 100},
    "mpi, gs, 10 steps": {"update": "gs", "parIterLim": 10},
    "mpi, sor 1.1, 10 steps": {"update": "sor", "SORrelaxation": 1.1, "parIterLim": 10},
    "vi, standard": {"algorithm": "vi"},
    "vi, gs": {"algorithm": "vi", "update": "gs"},
    "pi, standard": {"algorithm": "pi"},
}


def build(model: Model, discount: float) -> mdpsolver.model:
    """The model in mdpsolver's sparse form."""
    # It needs the same number of actions in every state, so a state with fewer repeats its own.
    actions = np.diff(model.pair_starts).max()
    pairs = [np.resize(model.pairs(state), actions) for state in range(model.states)]
    rows = [[model.row(pair) for pair in state] for state in pairs]
    solver = mdpsolver.model()
    solver.mdp(
        discount=discount,
        rewards=[(-model.costs[state]).tolist() for state in pairs],
        tranMatProbs=[[model.probabilities[r].tolist() for r in s] for s in rows],
        tranMatColumns=[[model.targets[r].tolist() for r in s] for s in rows],
    )
    return solver


def solve(solver: mdpsolver.model, options: Options) -> Run:
    began = perf_counter()
    solver.solve(parallel=False, makeFinalCheck=False, **options)
    return perf_counter() - began, -np.array(solver.getValueVector())


def main() -> None:
    task = Task()
    solver = build(task.model(), task.parameters["discount"])
    accuracy: Options = {"tolerance": task.parameters["tolerance"]}
    settings = {
        name: partial(in_child, partial(solve, solver, options | accuracy))
        for name, options in SETTINGS.items()
    }
    race("mdpsolver", task, settings)


if __name__ == "__main__":
    main()
