"""Policies: in results, and as arguments."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import floats, indices
from ._frames import DataFrame, is_frame, native_table
from ._result import Result
from ._states import plain, with_tuples
from ._tables import frame, labelled
from ._types import Floats, Integers, Names, Path, Table, Tuples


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

    def policy_frame(self) -> Table:
        """The whole policy: ``state`` and ``action``, with any ``step`` and ``probability``."""
        steps, rows = self._table().steps, []
        for step in range(1 if steps is None else steps):
            own = self.policy_at(step)
            states, *chosen = np.nonzero(own if own.ndim == 2 else own >= 0)
            actions = chosen[0] if chosen else own[states].astype(np.int64)
            shares = own[states, actions] if chosen else np.ones(len(states))
            rows.append((np.full(len(states), step), states, actions, shares))
        at, state, action, share = map(np.concatenate, zip(*rows, strict=True))
        return frame(
            {"step": None if steps is None else at}
            | self._named(state, action)
            | {"probability": share if np.any(share < 1) else None}
        )

    def _named(self, states: Any, actions: Any) -> dict[str, Any]:
        return {
            "state": labelled(states, self._table().states, self._tuples),
            "action": labelled(actions, self._table().actions, self._tuples),
        }

    def _likeliest(self, step: int = 0) -> Integers:
        own = self.policy_at(step)
        likeliest = own if own.ndim == 1 else np.where(own.any(axis=1), own.argmax(axis=1), -1)
        return likeliest.astype(np.int64)

    def _by_state(self, **columns: Any) -> Table:
        """A row for each state. A step or probability shows where this is not the whole policy."""
        own = self.policy
        return frame(
            {"step": None if self._table().steps is None else 0}
            | self._named(np.arange(len(own)), self._likeliest())
            | {"probability": own.max(axis=1) if own.ndim == 2 else None}
            | columns
        )

    def _table(self) -> _native.Policy:
        if self._policy is None:
            raise AttributeError("a simulator with continuous states gives no table of actions")
        return self._policy


PolicyLike: TypeAlias = HasPolicy | Path | DataFrame | Mapping[Any, Any] | Sequence[Any] | ArrayLike
"""A result, a file or a data frame; a dict from states to actions, or to dicts of probabilities; a
list of action names ``[state]``; action indices ``[state]``, or probabilities ``[state, action]``.
A list of any of the last four has one for each step."""


def native_policy(model: _native.Model, policy: Any, horizon: object = None) -> _native.Policy:
    if isinstance(policy, HasPolicy):
        return policy._table()
    if isinstance(policy, str | os.PathLike) or is_frame(policy):
        return _native.Policy.read(model, native_table(policy)[0], has_lines=True)
    if _is_by_name(model, policy):
        return _read(model, [policy], by_step=False)
    if isinstance(policy, list) and policy and all(_is_by_name(model, own) for own in policy):
        return _read(model, policy, by_step=True)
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


def _is_keyed(policy: Any) -> bool:
    """A mapping, or a series whose index is more than the rows' numbers."""
    if not hasattr(policy, "items") or isinstance(policy, Mapping):
        return isinstance(policy, Mapping)
    return policy.index.name is not None or list(policy.index) != list(range(len(policy)))


def _is_by_name(model: _native.Model, policy: Any) -> bool:
    if _is_keyed(policy):
        return True
    if isinstance(policy, str) or not hasattr(policy, "__iter__"):
        return False
    if isinstance(policy, np.ndarray) and policy.dtype.kind in "iufb":
        return False
    first = next((action for action in policy if isinstance(action, tuple)), None)
    if first is not None:
        # It may also be a row of probabilities.
        return str(plain(first)) in model.describe()["actions"]
    has_names = any(action is None or isinstance(action, str) for action in policy)
    return has_names or _are_labels(model.describe()["actions"], policy)


def _are_labels(actions: Names, numbers: Any) -> bool:
    """Whether a list or a series of numbers names actions, such as quantities to order."""
    if isinstance(actions, range) or getattr(numbers, "name", None) == "action":
        return not isinstance(actions, range)
    places = {name: place for place, name in enumerate(actions)}
    given = {number for number in numbers if isinstance(number, int | float | np.number)}
    if not given or not all(str(number) in places for number in given):
        return False
    differ = any(places[str(number)] != number for number in given)
    if differ and all(number in range(-1, len(actions)) for number in given):
        raise _native.UsageError(
            "the policy's numbers may be the actions' names or their indices: "
            "give names in a dict, or indices in a NumPy array"
        )
    return differ


def _read(model: _native.Model, rules: Sequence[Any], *, by_step: bool) -> _native.Policy:
    """Reads `rules` that give their actions by name, as a policy table."""
    columns = _columns(rules, model.describe()["states"], by_step=by_step)
    # The user has seen neither the table nor its lines.
    return _native.Policy.read(model, columns, has_lines=False)


def policy_table(policy: Any) -> tuple[Any, Tuples]:
    """`policy` as a table, where no model names its states. A list or an array numbers them."""
    if isinstance(policy, str | os.PathLike) or is_frame(policy):
        return native_table(policy)
    if isinstance(policy, HasPolicy):
        steps = policy._table().steps
        own = [policy.policy_at(step) for step in range(steps or 1)]
        rules = [_by_name(table, policy.states, policy.actions) for table in own]
        return _columns(rules, (), by_step=steps is not None), policy._tuples or {}
    by_step = isinstance(policy, list) and bool(policy) and all(map(_is_keyed, policy))
    if not (by_step or _is_keyed(policy)):
        if np.asarray(policy).dtype.kind in "iuf":
            table = rule(policy)
            actions = table.shape[1] if table.ndim == 2 else int(table.max(initial=0)) + 1
            policy = _by_name(table, range(len(table)), range(actions))
        else:
            policy = dict(enumerate(policy))
    rules = policy if by_step else [policy]
    states = (plain(state) for own in rules for state, _ in own.items())
    tuples = {str(state): state for state in states if isinstance(state, tuple)}
    return _columns(rules, (), by_step=by_step), tuples


def _by_name(table: Integers | Floats, states: Names, actions: Names) -> dict[Any, Any]:
    """One step's actions, or its table of probabilities, as a dict."""
    if table.ndim == 1:
        return {s: actions[int(a)] for s, a in zip(states, table, strict=True) if a >= 0}
    rows = zip(states, table, strict=True)
    return {state: {actions[int(a)]: row[a] for a in np.flatnonzero(row)} for state, row in rows}


def _columns(rules: Sequence[Any], names: Names, *, by_step: bool) -> list[tuple[str, Any]]:
    """The table of `rules`, each keyed by state or in the order of `names`."""
    rows = []
    for step, own in enumerate(rules):
        if not _is_keyed(own) and len(own) != len(names):
            raise _native.Error(f"the policy has {len(own)} actions for {len(names)} states")
        for state, choice in own.items() if _is_keyed(own) else zip(names, own, strict=True):
            shares = choice if isinstance(choice, Mapping) else {choice: 1.0}
            rows += [
                (step, str(plain(state)), str(plain(action)), share)
                for action, share in shares.items()
                if action is not None and action == action  # noqa: PLR0124
            ]
    steps, states, actions, probabilities = zip(*rows, strict=True) if rows else [()] * 4
    return [
        *([("step", np.array(steps, np.int64))] if by_step else []),
        ("state", (np.arange(len(rows)), states)),
        ("action", (np.arange(len(rows)), actions)),
        ("probability", floats("the policy's probabilities", probabilities)),
    ]


def rule(policy: ArrayLike) -> Integers | Floats:
    """One step's actions, or its table of probabilities."""
    if np.ndim(policy) == 2:
        return floats("the policy", policy)
    return indices("the policy's actions", policy, least=-1)
