"""Policies: in results, and as arguments."""

import os
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import floats, indices
from ._result import Result
from ._states import with_tuples
from ._types import Floats, Integers, Names, Path, Tuples


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class HasPolicy(Result):
    """A result with a policy. Whatever takes a policy takes the result itself, with every step."""

    _policy: _native.Policy | None = field(repr=False)
    _tuples: Tuples | None = field(default=None, repr=False)

    @property
    def policy(self) -> Integers | Floats:
        """Each state's action, or -1 if it is terminal. With a horizon, at the first step.

        A randomised policy is a table of probabilities, ``policy[state, action]``.
        """
        return self.policy_at(0)

    def policy_at(self, step: int) -> Integers | Floats:
        """As `policy`, at a later step of a finite horizon."""
        return self._table().rule(step)

    @property
    def states(self) -> Names:
        """The model's states."""
        return with_tuples(self._table().states, self._tuples)

    @property
    def actions(self) -> Names:
        """The model's actions, which `policy` indexes."""
        return with_tuples(self._table().actions, self._tuples)

    def _table(self) -> _native.Policy:
        if self._policy is None:
            raise AttributeError("a simulator with continuous states gives no table of actions")
        return self._policy


PolicyLike: TypeAlias = HasPolicy | Path | ArrayLike
"""A result, a file, actions ``[state]`` or ``[step, state]``, or probabilities
``[state, action]`` or ``[step, state, action]``."""


def native_policy(
    model: _native.Model, policy: PolicyLike, horizon: object = None
) -> _native.Policy:
    if isinstance(policy, HasPolicy):
        return policy._table()
    if isinstance(policy, str | os.PathLike):
        return _native.Policy.read(model, policy)
    table = np.asarray(policy)
    by_step = table.ndim == 2 and table.dtype.kind in "iu" and len(table) == horizon
    if by_step and np.all(table.sum(axis=1) == 1) and len(table) == len(model.describe()["states"]):
        raise _native.UsageError(
            "the policy may be actions [step, state] or probabilities [state, action]: "
            "give probabilities, as floats"
        )
    if by_step or table.ndim == 3:
        return _native.Policy.from_rules(model, [rule(step) for step in table], False)
    return _native.Policy.from_rules(model, [rule(policy)], True)


def rule(policy: ArrayLike) -> Integers | Floats:
    """One step's actions, or its table of probabilities."""
    if np.ndim(policy) == 2:
        return floats("the policy", policy)
    return indices("the policy's actions", policy, least=-1)
