"""States as users give them: by name, by index, as tuples, and with a number for each."""

from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import floats
from ._native import UsageError
from ._types import Floats, Names, Path, Tuples

State: TypeAlias = str | SupportsIndex | tuple[Any, ...]
Target: TypeAlias = State | Iterable[State]
"""Labels and states. A number is an index into `Model.states`, unless those are numbers."""
PerState: TypeAlias = Path | Mapping[Any, float] | ArrayLike
"""A file, numbers by state in a mapping or a pandas series, or an array ``[state]``."""
Initial: TypeAlias = Target | PerState
"""States, which are equally likely, or a probability for each."""


def plain(state: Any) -> Any:
    """`state`, with Python's own numbers and strings in place of NumPy's."""
    if isinstance(state, tuple):
        return tuple(map(plain, state))
    return state.item() if isinstance(state, np.generic) else state


def with_tuples(names: Names, tuples: Tuples | None) -> Names:
    """`names`, with each tuple in place of its spelling."""
    if not tuples or isinstance(names, range):
        return names
    return tuple(tuples.get(name, name) for name in names)


def selectors(target: Target, states: Names) -> list[int | str]:
    """`target` as indices of states, and names for the extension to look up."""
    if isinstance(target, str):
        return [target]
    if isinstance(target, tuple):
        for spelling in (str(plain(target)), target):
            if spelling in states:
                return [states.index(spelling)]
        # Where states are tuples, a mistyped one must not pass for a list of indices.
        is_flat = not any(isinstance(part, tuple) for part in target)
        if target and is_flat and any(isinstance(state, tuple) for state in states):
            raise UsageError(f"the model has no state {plain(target)}")
    elif not isinstance(states, range) and not isinstance(target, Iterable):
        # Only a function's states can be numbers, or objects of any other kind.
        if target in states:
            return [states.index(target)]
        if any(isinstance(state, int | float) for state in states):
            raise UsageError(f"the model has no state {plain(target)!r}")
    if isinstance(target, Iterable):
        return [selector for state in target for selector in selectors(state, states)]
    if (
        not isinstance(target, SupportsIndex)
        or isinstance(target, bool)
        or int(target) not in range(len(states))
    ):
        raise UsageError(f"{target!r} is neither a name nor the index of a state")
    return [int(target)]


def per_state(option: str, numbers: Any, states: Names, optional: int = 0) -> Floats:
    """A number for each state, 0 where none is given. An array may lack the `optional` last ones.

    The keys of a mapping are the states' names, so 7 is the state named 7.
    """
    filled = np.zeros(len(states))
    if hasattr(numbers, "columns"):
        if len(numbers.columns) != 2 or "state" not in numbers.columns:
            raise UsageError(f"{option}: a frame needs the column 'state' and one of numbers")
        numbers = numbers.set_index("state").iloc[:, 0]
    if not hasattr(numbers, "items"):
        given = floats(option, numbers, 1)
        if not len(states) - optional <= len(given) <= len(states):
            raise UsageError(f"{option} has {len(given)} numbers for {len(states)} states")
        filled[: len(given)] = given
        return filled
    places = {str(state): place for place, state in enumerate(states)}
    seen = set()
    for state, number in numbers.items():
        place = places.get(str(plain(state)))
        if place is None:
            raise UsageError(f"{option}: the model has no state {plain(state)!r}")
        if place in seen:
            raise UsageError(f"{option}: state {plain(state)!r} is given twice")
        seen.add(place)
        filled[place] = number
    return filled


def is_distribution(initial: Initial, states: Names) -> bool:
    """Whether `initial` gives probabilities, and not states."""
    if hasattr(initial, "items"):
        return True
    if not isinstance(initial, list | np.ndarray):
        return False
    if any(isinstance(entry, float | np.floating) for entry in initial):
        return True
    is_whole = all(isinstance(entry, int | np.integer) for entry in initial)
    if is_whole and len(initial) == len(states) > 1 and np.sum(initial) == 1:
        raise UsageError("initial may be states or probabilities: give probabilities as floats")
    return False
