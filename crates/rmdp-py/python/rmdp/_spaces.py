"""An environment's observations and actions, which the learners count from 0."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._native import Error, UsageError


@dataclass(frozen=True)
class Spaces:
    """Gymnasium's spaces. With no space of `observations`, one is a vector as it stands."""

    observations: Any
    action_count: int
    first_action: int = 0

    @classmethod
    def of(cls, environment: Any) -> "Spaces":
        actions: Any = getattr(environment, "action_space", None)
        if not _is_discrete(actions):
            raise UsageError(
                "learn needs a Model, or an environment whose actions are Discrete: "
                "gymnasium.wrappers.DiscretizeAction makes them of a Box"
            )
        return cls(environment.observation_space, int(actions.n), int(actions.start))

    @cached_property
    def _ranges(self) -> list[range]:
        """The values of each whole number in an observation."""
        space = self.observations
        parts = space.spaces if isinstance(getattr(space, "spaces", None), tuple) else [space]
        if np.ndim(getattr(space, "nvec", 0)) == 1:
            parts = [space[place] for place in range(len(space))]
        if not all(map(_is_discrete, parts)):
            raise UsageError(
                f"a table needs Discrete observations, or a Tuple of them: on {space} use deep-q"
            )
        return [range(part.start, part.start + part.n) for part in parts]

    def state_count(self) -> int:
        if (count := math.prod(map(len, self._ranges))) >= 2**32:
            raise UsageError(f"{self.observations} has too many states for a table: use deep-q")
        return count

    def input_count(self) -> int:
        from gymnasium.spaces import flatdim

        if not getattr(self.observations, "is_np_flattenable", False):
            raise UsageError(f"a network needs observations of one size, not {self.observations}")
        return int(flatdim(self.observations))

    def state(self, observation: Any) -> int:
        """Its number. In a tuple, the last part counts fastest."""
        state, is_one = 0, _is_discrete(self.observations)
        try:
            for values, part in zip(
                self._ranges, [observation] if is_one else observation, strict=True
            ):
                state = state * len(values) + values.index(np.asarray(part).item())
        except (TypeError, ValueError):
            raise self._foreign(observation) from None
        return state

    def vector(self, observation: Any, size: int) -> list[float]:
        if _is_discrete(self.observations):
            self.state(observation)
        try:
            if self.observations is not None:
                from gymnasium.spaces import flatten

                if not hasattr(self.observations, "low"):
                    observation = flatten(self.observations, observation)
            numbers: list[float] = np.asarray(observation, float).ravel().tolist()
        except (TypeError, ValueError, LookupError):
            raise self._foreign(observation) from None
        if len(numbers) != size:
            raise self._foreign(observation, size)
        return numbers

    def allowed(self, mask: ArrayLike | None) -> list[bool]:
        if mask is None:
            return [True] * self.action_count
        if np.shape(mask) != (self.action_count,):
            raise Error(
                f"the action mask {mask} needs an entry for each of {self.action_count} actions"
            )
        allowed: list[bool] = np.asarray(mask, bool).tolist()
        return allowed

    def _foreign(self, observation: Any, size: int | None = None) -> Error:
        space = f"{size} numbers" if self.observations is None else self.observations
        return Error(f"the observation {observation} does not fit {space}")


def _is_discrete(space: Any) -> bool:
    return hasattr(space, "n") and hasattr(space, "start")


def is_continuous(space: Any) -> bool:
    """Whether every number in its observations is a real one."""
    parts = getattr(space, "spaces", None)
    if parts is None:
        return bool(np.issubdtype(space.dtype, np.floating))
    return all(map(is_continuous, parts.values() if isinstance(parts, dict) else parts))


def stand_in(action: int, allowed: list[bool]) -> int:
    """The action if it is allowed, and otherwise one that is.

    A table has every action in every state. One that a mask forbids is a copy of its stand-in,
    which changes no optimum.
    """
    if allowed[action] or not any(allowed):
        return action
    others = [other for other, is_allowed in enumerate(allowed) if is_allowed]
    return others[action % len(others)]
