"""Models written as a function of one state and action."""

import itertools
import math
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ._layouts import Transitions
from ._native import Error, UsageError
from ._progress import Progress
from ._states import plain
from ._types import Tuples

Axis: TypeAlias = int | Iterable[Any]
"""Some labels, or a count of those from 0."""
Allowed: TypeAlias = Callable[[Any, Any], Any] | None

TRANSITIONS_PER_STATE = 30
"""With the limit on states, this bounds the time and memory of an exploration."""
MOST_OUTCOMES = 2**24


@dataclass(frozen=True)
class Tabulated:
    rows: Transitions
    states: Sequence[Any]
    actions: Sequence[Any]

    def spellings(self) -> tuple[dict[str, list[str]], Tuples]:
        """The names of states and actions that are not their numbers, and the label of each."""
        names: dict[str, list[str]] = {}
        labels: dict[str, Any] = {}
        for kind, own in (("actions", self.actions), ("states", self.states)):
            if any(type(one) is not int or one != place for place, one in enumerate(own)):
                names[kind] = list(map(str, own))
                labels |= dict(zip(names[kind], own, strict=True))
        return names, labels


def labels(name: str, axis: Axis) -> Sequence[Any]:
    if isinstance(axis, int | np.integer):
        axis = range(axis)
    elif isinstance(axis, str) or not isinstance(axis, Iterable):
        raise UsageError(f"{name} must be a count or a list, not {axis!r}")
    listed = axis if isinstance(axis, range) else list(map(label, axis))
    if not listed:
        raise UsageError(f"{name} is empty")
    return listed


def axes(states: Axis | tuple[Axis, ...], limit: int) -> list[Sequence[Any]]:
    """The labels along each coordinate of a tuple, or along the only one."""
    name = "each coordinate in a tuple of states" if isinstance(states, tuple) else "states"
    found = [labels(name, axis) for axis in (states if isinstance(states, tuple) else [states])]
    if (count := math.prod(map(len, found))) > limit:
        raise UsageError(f"{count} states are more than the limit of {limit}: raise limit")
    return found


def all_states(found: list[Sequence[Any]], is_tuple: bool) -> Sequence[Any]:
    return list(itertools.product(*found)) if is_tuple else found[0]


def refusal(state: Any, action: Any, cause: str) -> Error:
    return Error(f"state '{plain(state)}', action '{plain(action)}': {cause}")


def raised(state: Any, action: Any, error: Exception) -> Error:
    return refusal(state, action, f"{type(error).__name__}: {error}")


def tabulate(
    function: Callable[[Any, Any], Any],
    allowed: Allowed,
    actions: Sequence[Any],
    states: Sequence[Any],
    limit: int | None,
    progress: Progress,
) -> Tabulated:
    """The rows of `states`, and with a `limit` those of all the states that they lead to."""
    known = list(states)
    index = {state: place for place, state in enumerate(known)}
    pairs, ends, targets = array("q"), array("q"), array("q")
    probabilities, payoffs = array("d"), array("d")
    for place, state in enumerate(known):
        for number, action in enumerate(actions):
            for probability, following, payoff in _outcomes(function, allowed, state, action):
                try:
                    probabilities.append(probability)
                    payoffs.append(payoff)
                    target = index.get(following)
                except (TypeError, OverflowError) as error:
                    cause = f"the outcome {(probability, following, payoff)} is not {_FORM}"
                    raise refusal(state, action, cause) from error
                if target is None:
                    if limit is None or _has_nan(following):
                        cause = f"the next state '{plain(following)}' is out of range"
                        raise refusal(state, action, cause)
                    target = index[following] = len(known)
                    known.append(label(following))
                targets.append(target)
            pairs.append(place * len(actions) + number)
            ends.append(len(targets))
            if limit and max(len(known), len(targets) / TRANSITIONS_PER_STATE) > limit:
                reached = f"{len(known)} states and {len(targets)} transitions"
                most = f"{limit} states or {limit * TRANSITIONS_PER_STATE} transitions"
                cause = f"{reached} pass the limit of {most}: bound them, or raise limit"
                raise refusal(state, action, cause)
        progress.show(place + 1, len(known))
    state_of, action_of = np.divmod(np.repeat(pairs, np.diff(ends, prepend=0)), len(actions))
    columns = (np.asarray(column) for column in (targets, probabilities, payoffs))
    rows = Transitions((len(known), len(actions)), state_of, action_of, *columns)
    return Tabulated(rows, known, actions)


_FORM = "a probability, a hashable next state and a payoff"


def _outcomes(
    function: Callable[[Any, Any], Any], allowed: Allowed, state: Any, action: Any
) -> list[tuple[Any, Any, Any]]:
    """Those that can happen."""
    try:
        if allowed is not None and not allowed(state, action):
            return []
        given = function(state, action)
        outcomes = [] if given is None else list(itertools.islice(given, MOST_OUTCOMES + 1))
    except Exception as error:
        raise raised(state, action, error) from error
    if len(outcomes) > MOST_OUTCOMES:
        raise refusal(state, action, f"there are more outcomes than the limit of {MOST_OUTCOMES}")
    try:
        possible = [(p, following, payoff) for p, following, payoff in outcomes if p != 0]
    except (TypeError, ValueError) as error:
        raise refusal(state, action, f"each outcome must be {_FORM}") from error
    if outcomes and not possible:
        raise refusal(state, action, "the probabilities sum to 0, not 1")
    return possible


def label(state: Any) -> Any:
    """With Python's own numbers. A named tuple keeps its names, which the function may use."""
    return state if hasattr(state, "_fields") else plain(state)


def _has_nan(state: Any) -> bool:
    if isinstance(state, tuple):
        return any(map(_has_nan, state))
    return isinstance(state, float | np.floating) and math.isnan(state)
