"""Sparse matrices as lists of transitions."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import entries, floats, holds_matrices, indices, is_sparse
from ._native import Error
from ._types import Floats, Integers


class Transitions(NamedTuple):
    """The numbers of states and actions, and equally long columns."""

    shape: tuple[int, int]
    state: Integers
    action: Integers
    next_state: Integers
    probability: Floats
    payoff: Floats

    def ending_in(self, terminal: Collection[int]) -> "Transitions":
        """Drop the rows of the `terminal` states. Every other state must have some."""
        ends = indices("terminal", list(terminal))
        if np.any(ends >= self.shape[0]):
            raise Error(f"terminal: the model has no state {ends.max()}")
        idle = np.setdiff1d(np.arange(self.shape[0]), np.append(self.state, ends))
        if idle.size:
            raise Error(f"state {idle[0]} has no available action")
        kept = ~np.isin(self.state, ends)
        return Transitions(
            self.shape,
            self.state[kept],
            self.action[kept],
            self.next_state[kept],
            self.probability[kept],
            self.payoff[kept],
        )


def per_action(matrices: Any, payoffs: Any, unavailable: float) -> Transitions:
    """pymdptoolbox's layout: a matrix for each action, with `R[s]`, `R[s, a]` or `R[a][s, t]`.

    A pair whose every payoff is `unavailable` is left out.
    """
    matrices = [m if is_sparse(m) else floats("P[a]", m, 2) for m in matrices]
    states, actions = matrices[0].shape[0], len(matrices)
    if any(matrix.shape != (states, states) for matrix in matrices):
        raise Error(f"each matrix of P must have shape {(states, states)}")
    if holds_matrices(payoffs):
        payoffs = [r.tocsr() if is_sparse(r) else floats("R[a]", r, 2) for r in payoffs]
        shape = (len(payoffs), *{r.shape for r in payoffs})
        fits = shape == (actions, (states, states))
    else:
        payoffs = floats("R", payoffs.toarray() if is_sparse(payoffs) else payoffs)
        shape = payoffs.shape
        fits = shape in [(states,), (states, actions), (actions, states, states)]
    if not fits:
        raise Error(f"R has shape {shape}, and this layout needs [s], [s, a] or [a, s, t]")

    def columns(action: int) -> tuple[Integers, Integers, Integers, Floats, Floats]:
        state, target, probability = entries(matrices[action])
        if isinstance(payoffs, list) or payoffs.ndim == 3:
            payoff = floats("R", payoffs[action][state, target]).ravel()
        else:
            payoff = payoffs[state] if payoffs.ndim == 1 else payoffs[state, action]
        kept = np.isin(state, state[payoff != unavailable])
        state = state[kept]
        return state, np.full_like(state, action), target[kept], probability[kept], payoff[kept]

    return Transitions(
        (states, actions), *map(np.concatenate, zip(*map(columns, range(actions)), strict=True))
    )


def per_pair(
    matrix: Any, payoffs: ArrayLike, s_indices: ArrayLike, a_indices: ArrayLike, unavailable: float
) -> Transitions:
    """QuantEcon's layout by pairs. A pair whose payoff is `unavailable` is left out."""
    matrix = matrix if is_sparse(matrix) else floats("Q", matrix, 2)
    state, action = indices("s_indices", s_indices), indices("a_indices", a_indices)
    payoff = floats("R", payoffs, 1)
    if not matrix.shape[0] == len(payoff) == len(state) == len(action):
        raise Error("R, s_indices and a_indices must each have one entry for each row of Q")
    pairs, counts = np.unique([state, action], axis=1, return_counts=True)
    if np.any(counts > 1):
        raise Error("state {}, action {} is given twice".format(*pairs[:, counts.argmax()]))
    pair, target, probability = entries(matrix)
    kept = payoff[pair] != unavailable
    pair, shape = pair[kept], (matrix.shape[1], int(action.max(initial=0)) + 1)
    return Transitions(
        shape, state[pair], action[pair], target[kept], probability[kept], payoff[pair]
    )
