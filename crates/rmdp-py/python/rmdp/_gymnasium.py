"""The table of a Gymnasium environment as a list of transitions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ._arrays import floats, indices
from ._layouts import Transitions
from ._native import Error
from ._types import Floats, Integers

_CHANGING_WRAPPERS = {"ActionWrapper", "RewardWrapper", "NormalizeReward"}
"""Gymnasium's classes of wrappers whose steps differ from the table's."""


def read_environment(environment: Any) -> tuple[Transitions, list[int], Floats | None]:
    """The transitions, the terminal states, and any probabilities of starting in each state."""
    inner = getattr(environment, "unwrapped", environment)
    table = getattr(inner, "P", inner)
    if not isinstance(table, Collection) or isinstance(table, str):
        raise Error(f"{inner!r} has no table of transitions, P")
    if getattr(inner, "fickle_passenger", False):
        raise Error("Taxi's table P omits the fickle_passenger, so it is that of another problem")
    layer = environment
    while layer is not inner and hasattr(layer, "env"):
        if _CHANGING_WRAPPERS & {kind.__name__ for kind in type(layer).__mro__}:
            raise Error(
                f"the table P omits the wrapper {type(layer).__name__}, which changes rewards or "
                "actions: give environment.unwrapped for the problem without it"
            )
        layer = layer.env
    start = getattr(inner, "initial_state_distrib", None)
    return *_transitions(table, None if start is None else np.flatnonzero(start)), start


def _transitions(table: Any, starts: Integers | None) -> tuple[Transitions, list[int]]:
    """`P[s][a]` lists `(probability, next, reward, terminated)`; episodes begin in `starts`.

    A flag belongs to a transition, and the state that it enters may have ordinary moves. That
    state becomes terminal if no episode can earn anything there. Otherwise the flagged transition
    goes to an extra terminal state, after Gymnasium's own. A pair's different endings go to
    different ones, so that nature can move mass between them.
    """
    rows = [
        (state, action, *outcome)
        for state, choices in _numbered(table)
        for action, outcomes in _numbered(choices)
        for outcome in outcomes
    ]
    if not rows or any(len(row) != 6 for row in rows):
        raise Error("P[state][action] must list (probability, next_state, reward, terminated)")
    columns = floats("P", rows).T
    state, action, target = (indices("the states and actions of P", columns[i]) for i in (0, 1, 3))
    probability, reward, flagged = columns[2], columns[4], columns[5] != 0
    count = len(table)
    if (last := max(state.max(), target.max())) >= count:
        raise Error(f"P has {count} states, and mentions state {last}")

    def among(states: Integers) -> Any:
        return np.isin(np.arange(count), states)

    terminal = ~among(state[~flagged | (reward != 0) | (target != state)])
    if starts is not None:
        terminal |= among(target[flagged]) & ~among(target[~flagged]) & ~among(starts)
    leaves = flagged & ~terminal[target] & ~terminal[state]
    endings: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
    for row in np.flatnonzero(leaves):
        known = endings[state[row], action[row]]
        target[row] = known.setdefault(target[row], count + len(known))
    shape = (max(count, int(target.max()) + 1), int(action.max()) + 1)
    whole = Transitions(shape, state, action, target, probability, reward)
    ends = [*np.flatnonzero(terminal).tolist(), *range(count, shape[0])]
    return whole.ending_in(ends), ends


def _numbered(items: Mapping[Any, Any] | Iterable[Any]) -> Iterator[tuple[int, Any]]:
    """A table is made of lists or dictionaries, whose keys JSON turns into strings."""
    if isinstance(items, Mapping):
        return ((int(key), item) for key, item in items.items())
    return enumerate(items)
