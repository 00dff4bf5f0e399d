"""A Gymnasium environment as the learners see it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._frames import is_frame
from ._native import Error, UsageError
from ._policy import HasPolicy, rule
from ._types import Floats, Integers

Observation = tuple[list[float], list[int]]
"""The numbers that a network takes, and the actions allowed."""


@dataclass(frozen=True)
class Spaces:
    """An environment's observations and actions, which the learners count from 0."""

    observations: Any
    actions: Any

    @classmethod
    def of(cls, environment: Any) -> "Spaces":
        spaces = [
            getattr(environment, name, None) for name in ("observation_space", "action_space")
        ]
        if not _is_discrete(spaces[1]):
            raise UsageError(
                "learn needs a Model, or an environment whose actions are Discrete: "
                "gymnasium.wrappers.DiscretizeAction makes them of a Box"
            )
        return cls(*spaces)

    def state_count(self) -> int:
        if not _is_discrete(self.observations):
            raise UsageError(
                f"a table needs Discrete observations: on {self.observations} use deep-q"
            )
        return int(self.observations.n)

    def input_count(self) -> int:
        from gymnasium.spaces import flatdim

        if not getattr(self.observations, "is_np_flattenable", False):
            raise UsageError(f"deep-q needs observations of one size, not {self.observations}")
        return int(flatdim(self.observations))

    def state(self, observation: Any) -> int:
        state = int(observation) - int(self.observations.start)
        if not 0 <= state < self.observations.n:
            raise Error(f"the observation {observation} lies outside the observation space")
        return state

    def vector(self, observation: Any, mask: ArrayLike | None) -> Observation:
        from gymnasium.spaces import flatten

        if mask is not None and np.shape(mask) != (self.actions.n,):
            raise Error(
                f"the action mask {mask} needs an entry for each of {self.actions.n} actions"
            )
        allowed = list(range(self.actions.n)) if mask is None else np.flatnonzero(mask).tolist()
        return np.asarray(flatten(self.observations, observation), float).tolist(), allowed


def _is_discrete(space: Any) -> bool:
    return hasattr(space, "n") and hasattr(space, "start")


class Live:
    """An environment whose states are numbers or, for a network, vectors."""

    def __init__(self, environment: Any, seed: int, *, as_vectors: bool) -> None:
        self.spaces = Spaces.of(environment)
        size = self.spaces.input_count() if as_vectors else self.spaces.state_count()
        self.shape = (size, int(self.spaces.actions.n))
        self._environment, self._as_vectors = environment, as_vectors
        self._first_action = int(self.spaces.actions.start)
        self._seed: int | None = int(seed)

    def reset(self) -> int | Observation:
        observation, info = self._environment.reset(seed=self._seed)
        self._seed = None
        return self._state(observation, info)

    def step(self, action: int) -> tuple[int | Observation, float, bool, bool]:
        observation, reward, terminated, truncated, info = self._environment.step(
            action + self._first_action
        )
        return self._state(observation, info), float(reward), bool(terminated), bool(truncated)

    def rule(self, policy: Any) -> Integers | Floats:
        """`policy`, acting everywhere: an environment does not say which states are terminal."""
        if isinstance(policy, str | os.PathLike | Mapping) or is_frame(policy):
            raise UsageError("on an environment, give the policy as a result or an array")
        table: Integers | Floats
        if isinstance(policy, HasPolicy):
            table = self._by_name(policy)
        else:
            # The model of an environment may add terminal states.
            table = rule(policy)[: self.shape[0]].copy()
        if table.ndim == 1:
            table[table < 0] = 0
        else:
            table[~table.any(axis=1), 0] = 1
        return table

    def _by_name(self, result: HasPolicy) -> Floats:
        """The probabilities of a result whose states and actions are named by their numbers."""
        states, actions = ({str(number): number for number in range(count)} for count in self.shape)
        own, table = result.policy, np.zeros(self.shape)
        own = own if own.ndim == 2 else own[:, None] == np.arange(len(result.actions))
        for row, column in zip(*np.nonzero(own), strict=True):
            state, action = str(result.states[row]), str(result.actions[column])
            if state not in states or action not in actions:
                raise Error(f"the environment has no state '{state}' with an action '{action}'")
            table[states[state], actions[action]] = own[row, column]
        return table

    def _state(self, observation: Any, info: Mapping[str, Any]) -> int | Observation:
        if not self._as_vectors:
            return self.spaces.state(observation)
        numbers, allowed = self.spaces.vector(observation, info.get("action_mask"))
        if len(numbers) != self.shape[0]:
            raise Error(f"the observation {observation} does not fit {self.spaces.observations}")
        return numbers, allowed
