"""QuantEcon's policy iteration, plain and modified, on the nominal model."""

from functools import partial
from time import perf_counter

import numpy as np
from quantecon.markov import DiscreteDP
from scipy.sparse import csr_matrix

from .race import Run, Setting, race
from .task import Model, Task, Vector

EVALUATION_STEPS = (20, 5, 10, 40, 80, 160)
LEAST_DENSITY = 0.1
MOST_BANDWIDTH = 1000
"""Beyond this, a sparse LU of a random chain fills in and takes minutes."""


def storages(model: Model, discount: float) -> dict[str, DiscreteDP]:
    """The model in each form that could be the fastest."""
    states, pairs, rewards = model.states, len(model.costs), -model.costs
    owners = np.repeat(np.arange(states), np.diff(model.pair_starts))
    indices = (owners, np.arange(pairs) - model.pair_starts[owners])
    rows = (model.probabilities, model.targets, model.row_starts)
    matrix = csr_matrix(rows, shape=(pairs, states))
    forms = {"sparse": DiscreteDP(rewards, matrix, discount, *indices)}
    if matrix.nnz >= LEAST_DENSITY * pairs * states:
        dense = matrix.toarray()
        forms["dense pairs"] = DiscreteDP(rewards, dense, discount, *indices)
        if np.ptp(np.diff(model.pair_starts)) == 0:
            product = dense.reshape(states, -1, states)
            forms["dense product"] = DiscreteDP(rewards.reshape(states, -1), product, discount)
    return forms


def factorizes(model: Model) -> bool:
    """Whether most rows keep near their own state, so that plain policy iteration can win."""
    owners = np.repeat(np.arange(model.states), np.diff(model.row_starts[model.pair_starts]))
    return bool(np.median(np.abs(model.targets - owners)) <= MOST_BANDWIDTH)


def plain(form: DiscreteDP, start: Vector | None, limit: float) -> Run | None:
    """One solve by policy iteration, which ties can keep from ending, within about the limit."""
    began = perf_counter()
    form.policy_iteration(v_init=start, max_iter=1)
    rounds = int(2 * limit / (perf_counter() - began))
    if rounds == 0:
        return None
    began = perf_counter()
    result = form.policy_iteration(v_init=start, max_iter=rounds)
    return perf_counter() - began, -result.v


def modified(
    form: DiscreteDP, start: Vector | None, k: int, tolerance: float, _limit: float
) -> Run:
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
    settings: dict[str, Setting] = {
        f"{storage}, k = {k}, {origin}": partial(modified, form, start, k, tolerance)
        for storage, form in forms.items()
        for origin, start in starts.items()
        for k in EVALUATION_STEPS
    }
    if factorizes(model):
        for storage, form in forms.items():
            settings[f"{storage}, policy iteration"] = partial(plain, form, None)
    race("quantecon", task, settings)


if __name__ == "__main__":
    main()
