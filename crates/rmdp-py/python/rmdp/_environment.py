"""A Gymnasium environment as the learners see it."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._frames import is_frame
from ._native import Error, UsageError
from ._policy import HasPolicy, rule
from ._spaces import Spaces, stand_in
from ._types import Floats, Integers


@dataclass
class Record:
    """What one run has seen, which a checkpoint keeps."""

    curve: list[list[float]] = field(default_factory=list)
    returns: list[float] = field(default_factory=list)
    """Of the episodes that have ended since the curve's last point."""
    start: Any = None
    """The first state."""
    masks: dict[str, list[bool]] = field(default_factory=dict)
    """By state, the actions that some mask has allowed a table."""

    def played(self, state: int, action: int) -> int:
        allowed = self.masks.get(str(state))
        return action if allowed is None else stand_in(action, allowed)


class Live:
    """An environment whose states are numbers or, for a network, vectors with their masks."""

    def __init__(self, environment: Any, *, as_vectors: bool) -> None:
        self.spaces = Spaces.of(environment)
        size = self.spaces.input_count() if as_vectors else self.spaces.state_count()
        self.shape = (size, self.spaces.action_count)
        self.seed: int | None = None
        self.record = Record()
        self.policy: Integers | Floats | None = None
        """The policy under evaluation, whose actions are played whatever a mask says."""
        self._environment, self._as_vectors = environment, as_vectors
        self._state: Any = None
        self._allowed: list[bool] | None = None
        self._return = 0.0

    def reset(self) -> Any:
        self._see(*self._environment.reset(seed=self.seed))
        self.seed, self._return = None, 0.0
        if self.record.start is None:
            self.record.start = self._state
        return self._state

    def step(self, action: int) -> tuple[Any, float, bool, bool]:
        if self._allowed is not None and not self._is_evaluated(action):
            action = stand_in(action, self._allowed)
        action += self.spaces.first_action
        observation, reward, terminated, truncated, info = self._environment.step(action)
        if not math.isfinite(reward := float(reward)):
            raise Error(f"the environment gave the reward {reward} for action {action}")
        self._see(observation, info)
        self._return += reward
        if terminated or truncated:
            self.record.returns.append(self._return)
        return self._state, reward, bool(terminated), bool(truncated)

    def _is_evaluated(self, action: int) -> bool:
        if self.policy is None:
            return False
        own = self.policy[self._state]
        return bool(own == action if self.policy.ndim == 1 else own[action] > 0)

    def _see(self, observation: Any, info: Mapping[str, Any]) -> None:
        mask = info.get("action_mask")
        if self._as_vectors:
            self._state = self.spaces.vector(observation, self.shape[0]), self.spaces.allowed(mask)
            return
        self._state = self.spaces.state(observation)
        self._allowed = None if mask is None else self.spaces.allowed(mask)
        if self._allowed is not None:
            earlier = self.record.masks.get(str(self._state), self._allowed)
            self.record.masks[str(self._state)] = list(map(max, earlier, self._allowed))


def live_rule(policy: Any, shape: tuple[int, int]) -> Integers | Floats:
    """`policy`, acting everywhere: an environment does not say which states are terminal."""
    if isinstance(policy, str | os.PathLike | Mapping) or is_frame(policy):
        raise UsageError("on an environment, give the policy as a result or an array")
    table: Integers | Floats
    if isinstance(policy, HasPolicy):
        table = _by_name(policy, shape)
    else:
        # The model of an environment may add terminal states.
        table = rule(policy)[: shape[0]].copy()
    if table.ndim == 1:
        table[table < 0] = 0
    else:
        table[~table.any(axis=1), 0] = 1
    return table


def _by_name(result: HasPolicy, shape: tuple[int, int]) -> Floats:
    """The probabilities of a result whose states and actions are named by their numbers."""
    states, actions = ({str(number): number for number in range(count)} for count in shape)
    own, table = result.policy, np.zeros(shape)
    own = own if own.ndim == 2 else own[:, None] == np.arange(len(result.actions))
    for row, column in zip(*np.nonzero(own), strict=True):
        state, action = str(result.states[row]), str(result.actions[column])
        if state not in states or action not in actions:
            raise Error(f"the environment has no state '{state}' with an action '{action}'")
        table[states[state], actions[action]] = own[row, column]
    return table
