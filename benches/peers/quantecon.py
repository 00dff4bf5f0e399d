"""QuantEcon's modified policy iteration on the nominal model."""

from functools import partial
from time import perf_counter

import numpy as np
from quantecon.markov import DiscreteDP
from scipy.sparse import csr_matrix

from .race import Run, race
from .task import Model, Task, Vector

EVALUATION_STEPS = (5, 10, 20, 40, 80)
LEAST_DENSITY = 0.1


def storages(model: Model, discount: float) -> dict[str, DiscreteDP]:
    """The model in each form that could be the fastest."""
    states, actions, rewards = model.states, model.actions, -model.costs
    pairs = states * actions
    indices = np.divmod(np.arange(pairs), actions)
    rows = (model.probabilities, model.targets, model.row_starts)
    matrix = csr_matrix(rows, shape=(pairs, states))
    forms = {"sparse": DiscreteDP(rewards, matrix, discount, *indices)}
    if matrix.nnz >= LEAST_DENSITY * pairs * states:
        dense = matrix.toarray()
        forms["dense pairs"] = DiscreteDP(rewards, dense, discount, *indices)
        forms["dense product"] = DiscreteDP(
            rewards.reshape(states, actions),
            dense.reshape(states, actions, states),
            discount,
        )
    return forms


def solve(form: DiscreteDP, start: Vector | None, k: int, tolerance: float, _limit: float) -> Run:
    """One solve, whose values are within half of `epsilon` of the optimum."""
    began = perf_counter()
    result = form.modified_policy_iteration(
        v_init=start, epsilon=2 * tolerance, max_iter=10**6, k=k
    )
    return perf_counter() - began, -result.v


def main() -> None:
    task = Task()
    model, tolerance = task.model(), task.parameters["tolerance"]
    forms = storages(model, task.parameters["discount"])
    for form in forms.values():
        form.modified_policy_iteration(max_iter=1)  # Numba compiles on first use.
    starts = {"default start": None, "start at 0": np.zeros(model.states)}
    settings = {
        f"{storage}, k = {k}, {origin}": partial(solve, form, start, k, tolerance)
        for storage, form in forms.items()
        for origin, start in starts.items()
        for k in EVALUATION_STEPS
    }
    race("quantecon", task, settings)


if __name__ == "__main__":
    main()
