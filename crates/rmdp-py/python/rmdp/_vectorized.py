"""Models written as a NumPy function of many states and actions."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ._functions import Allowed, Axis, Tabulated, all_states, axes, raised, refusal
from ._layouts import Transitions
from ._native import UsageError
from ._progress import Progress
from ._types import Integers

FIRST_PAIRS = 64
TRANSITIONS = 2**18
"""About as many for each call, so that its arrays stay in the cache."""


def _array(name: str, labels: Sequence[Any]) -> Any:
    """NumPy would turn a mixture of numbers and strings into strings."""
    try:
        array = np.asarray(labels)
        if array.dtype != object and np.array_equal(array, np.asarray(labels, object)):
            return array
    except ValueError:
        pass
    raise UsageError(f"a vectorized function needs {name} that are all numbers or all strings")


class Vectorized:
    """A function of columns of pairs, each of which is known by its place among all pairs."""

    def __init__(
        self,
        function: Callable[[Any, Any], Any],
        allowed: Allowed,
        actions: Sequence[Any],
        states: Axis | tuple[Axis, ...],
        limit: int,
    ) -> None:
        self._function, self._allowed = function, allowed
        found, self._is_tuple = axes(states, limit), isinstance(states, tuple)
        self._states, self._actions = all_states(found, self._is_tuple), actions
        self._axes = [_array("states", axis) for axis in found]
        if any(axis.ndim != 1 for axis in self._axes):
            raise UsageError("for a vectorized function, give states a tuple of their coordinates")
        self._orders = [np.argsort(axis) for axis in self._axes]
        self._action_array = _array("actions", actions)

    def tabulate(self, progress: Progress) -> Tabulated:
        shape = (len(self._states), len(self._actions))
        total, done, size, parts = math.prod(shape), 0, FIRST_PAIRS, []
        while done < total:
            pairs = np.arange(done, min(done + size, total))
            done += len(pairs)
            if self._allowed is not None:
                allowed = np.asarray(self._call(self._allowed, pairs), bool).ravel()
                if len(allowed) not in (1, len(pairs)):
                    raise UsageError("allowed must give one answer for each pair")
                pairs = pairs[np.broadcast_to(allowed, pairs.shape)]
            if len(pairs):
                part, width = self._rows(pairs)
                parts.append(part)
                size = TRANSITIONS // width + 1
            progress.show(done // shape[1], shape[0])
        if not parts:
            raise UsageError("no state allows any action")
        pair, *columns = map(np.concatenate, zip(*parts, strict=True))
        rows = Transitions(shape, *np.divmod(pair, shape[1]), *columns)
        return Tabulated(rows, self._states, self._actions)

    def _place(self, pair: int) -> tuple[Any, Any]:
        state, action = divmod(int(pair), len(self._actions))
        return self._states[state], self._actions[action]

    def _call(self, function: Callable[[Any, Any], Any], pairs: Integers) -> Any:
        """If it raises, the pairs are halved until one is found that it raises for."""
        states, actions = np.divmod(pairs[:, None], len(self._actions))
        places = np.unravel_index(states, [len(axis) for axis in self._axes])
        state = tuple(axis[place] for axis, place in zip(self._axes, places, strict=True))
        action = self._action_array[actions]
        try:
            return function(
                state if self._is_tuple else state[0],
                action if action.ndim == 2 else tuple(np.moveaxis(action, -1, 0)),
            )
        except Exception as error:  # noqa: BLE001
            failure = error
        for half in np.array_split(pairs, 2) if len(pairs) > 1 else ():
            self._call(function, half)
        raise raised(*self._place(pairs[0]), failure) from failure

    def _rows(self, pairs: Integers) -> tuple[tuple[Any, ...], int]:
        """The pair, target, probability and payoff of what can happen, and a row's length."""
        given = self._call(self._function, pairs)
        try:
            probability, following, payoff = given
            numbers = [np.asarray(column, float) for column in (probability, payoff)]
            pair, probability, payoff, *parts = np.broadcast_arrays(
                pairs[:, None], *numbers, *(following if self._is_tuple else [following])
            )
            is_valid = pair.shape[:-1] == pairs.shape and len(parts) == len(self._axes)
            is_valid &= all(part.dtype != object for part in parts)
        except (TypeError, ValueError):
            is_valid = False
        if not is_valid:
            cause = (
                "the function must return probabilities, next states and payoffs that broadcast "
                "to [pair, outcome], with a tuple of next coordinates if states is a tuple"
            )
            raise refusal(*self._place(pairs[0]), cause)
        possible = probability != 0
        for empty in pairs[~possible.any(axis=1)]:
            raise refusal(*self._place(empty), "the probabilities sum to 0, not 1")
        target = self._targets(pair[possible], [part[possible] for part in parts])
        return (pair[possible], target, probability[possible], payoff[possible]), pair.shape[1]

    def _targets(self, pairs: Integers, parts: list[Any]) -> Integers:
        targets = np.zeros(len(pairs), np.int64)
        for axis, order, part in zip(self._axes, self._orders, parts, strict=True):
            places = order[np.searchsorted(axis, part, sorter=order).clip(max=len(axis) - 1)]
            for stray in np.flatnonzero(axis[places] != part):
                state = tuple(np.asarray(part[stray]).item() for part in parts)
                cause = f"the next state '{state if self._is_tuple else state[0]}' is out of range"
                if axis.dtype.kind == part.dtype.kind == "f":
                    cause += (
                        f": it must equal a state, such as {axis[abs(axis - part[stray]).argmin()]}"
                    )
                raise refusal(*self._place(pairs[stray]), cause)
            targets = targets * len(axis) + places
        return targets
