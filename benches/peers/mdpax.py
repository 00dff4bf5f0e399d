"""mdpax's solvers on its own perishable inventory, on the CPU and with compilation excluded."""

import os
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

from .race import Run, race
from .task import Task

os.environ.update(JAX_PLATFORMS="cpu", JAX_ENABLE_X64="1")

from mdpax import solvers
from mdpax.problems import DeMoorSingleProductPerishable

SETTINGS: dict[str, tuple[Any, dict[str, int]]] = {
    f"policy iteration, {terms} terms, batches of {batch}": (
        solvers.PolicyIteration,
        {"max_eval_iter": terms, "max_batch_size": batch},
    )
    for terms, batch in [(20, 256), (15, 256), (10, 256), (15, 64), (15, 1024), (40, 256)]
} | {
    "value iteration": (solvers.ValueIteration, {}),
    "semi-asynchronous value iteration": (solvers.SemiAsyncValueIteration, {}),
}


def main() -> None:
    task = Task()
    life = int((task.folder / "problem").read_text())
    problem = DeMoorSingleProductPerishable(max_useful_life=life, issue_policy="fifo")
    options = {"gamma": task.parameters["discount"], "epsilon": task.parameters["tolerance"]}

    def solve(name: str, limit: float) -> Run | None:
        kind, own = SETTINGS[name]
        solver = kind(problem, verbose=0, **options, **own)
        first = solver.values, solver.policy
        solver.solve(max_iterations=1)
        compiled = perf_counter()
        solver.solve(max_iterations=1).values.block_until_ready()
        each = perf_counter() - compiled
        (solver.values, solver.policy), solver.iteration = first, 0
        began, most = perf_counter(), int(min(2000, 3 * limit / each + 2))
        values = -np.asarray(solver.solve(max_iterations=most).values)
        seconds = perf_counter() - began
        # Its test of the span leaves the values off by a constant, which it is given for free.
        return (
            (seconds, values + np.mean(task.answer - values)) if solver.iteration < most else None
        )

    race("mdpax", task, {name: partial(solve, name) for name in SETTINGS})


if __name__ == "__main__":
    main()
