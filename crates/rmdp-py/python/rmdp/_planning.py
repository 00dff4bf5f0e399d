"""Solving a known model, and evaluating a policy on it."""

from dataclasses import dataclass, field
from typing import Any, Unpack

from . import _native, _plots
from ._model import Model
from ._policy import HasPolicy, PolicyLike, native_policy
from ._request import PlanOptions, SolveOptions, prepared
from ._sets import UncertaintySet
from ._states import PerState
from ._types import Figure, Floats, Table


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Solution(HasPolicy):
    """A policy and its worst-case value. Stopping early is a result too: see `converged`."""

    value: Floats
    """Each state's value, in the sign of the model's payoffs. Under `average`, its gain."""
    error_bound: float | None
    """No entry of `value` is further than this from the truth. None if nothing is certified."""
    converged: bool
    iterations: int
    initial_value: float | None
    """The mean value under the model's start, if it has one."""
    initial_range: tuple[float, float] | None = None
    """The least and the largest value where play may start, if it may in several states."""
    ignored_columns: tuple[str, ...] = ()
    """The columns of the model's file or data frame that played no part."""
    stop: str = field(repr=False)
    """Why the solver stopped."""
    lower: Floats = field(repr=False)
    """With `upper`, where each state's true value lies."""
    upper: Floats = field(repr=False)
    bias: Floats | None = field(repr=False)
    """Under `average`, each state's total excess over the gain, up to a constant."""
    worst_case: Model | None = field(default=None, repr=False)
    """The model that nature picks, if it was asked for."""
    trace: Floats | None = field(default=None, repr=False)
    """If asked for, rows of iteration, least value, largest value, and error bound or NaN."""
    _plane: Floats | None = field(default=None, repr=False)

    def to_frame(self) -> Table:
        """Each ``state`` with its ``action`` at the first step, its ``value`` and any ``bias``.

        A randomised policy shows its likeliest action. `policy_frame` has all of the policy.
        """
        return self._by_state(value=self.value, bias=self.bias)

    def plot(self) -> Figure:
        """The policy and the values, as a matplotlib figure.

        States with two coordinates, or labelled by pairs, make a heat map. Otherwise a horizon is
        shown state by step.
        """
        return _plots.solution(self, self.value, self.bias, self.error_bound, self._plane)


def solve(
    model: Model, *, set: UncertaintySet | str | None = None, **options: Unpack[SolveOptions]
) -> Solution:
    """Find the policy that is best in the worst case.

    Args:
        set: What nature may do, such as ``KL(0.05)`` or ``"kl:0.05"``. By default the set that
            the model carries, or else none.
        discount: Optimise the discounted total.
        horizon: Optimise the total of this many steps, undiscounted unless `discount` is given.
        terminal_values: What each state pays at the end of the horizon: by name in a mapping or a
            series, as an array ``[state]``, or in a file. 0 by default.
        average: Optimise the long-run payoff per step, or per unit of time if the model has
            durations. The bias is 0 at `offset`, a state or ``"mean"``.
        reach: Optimise the probability of a target, without entering `avoid`, and within
            `horizon` if that is given. `maximize` or `minimize` says which way.
        until: Optimise the total until a target.
        total: Optimise the total until a terminal state.
        initial: Where play starts, as in `Model.with_initial`.
        support, rectangular, order, coordinates: The keywords of a set that is given by name.
        expected_costs: Let every transition pay its row's nominal mean.
        optimistic: Let nature help.
        method, tolerance, max_iterations, threads: How to solve, and when to stop.
        warm_start: An earlier solution, or values like `terminal_values`, to start a discounted
            or average solve from.
        worst_case, trace: Also return the model that nature picks, or the course of the solve.

    Raises:
        UsageError: If an option is missing, out of range, or does not apply.
    """
    return Solution(**solved(model, None, set, options))


def evaluate(
    model: Model,
    policy: PolicyLike,
    *,
    set: UncertaintySet | str | None = None,
    **options: Unpack[SolveOptions],
) -> Solution:
    """Find the worst case of a given policy. The options are those of `solve`.

    `policy` is a result, a file or a data frame; a dict from states to actions, or to dicts of
    probabilities; a list of action names ``[state]``; action indices ``[state]``, or probabilities
    ``[state, action]``. With a horizon, a list may hold one of the last four for each step.
    """
    if policy is None:
        raise _native.UsageError("evaluate needs a policy")
    return Solution(**solved(model, policy, set, options))


def solved(
    model: Model,
    policy: PolicyLike | None,
    set: UncertaintySet | str | None,
    options: SolveOptions,
    *,
    explains: bool = False,
) -> dict[str, Any]:
    """The fields of a `Solution`, or of an explanation."""
    native, request = prepared(model, set, options)
    given = None if policy is None else native_policy(native, policy, options.get("horizon"))
    fields = _native.solve(native, given, explains, request)
    if fields["worst_case"] is not None:
        fields["worst_case"] = Model(fields["worst_case"], model._tuples)
    return fields | {"_tuples": model._tuples}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BellmanStep(HasPolicy):
    """One step of the robust Bellman operator, and the choices that attain it."""

    value: Floats
    error_bound: float
    """No entry of `value` is further than this from the exact step."""

    def to_frame(self) -> Table:
        """Each ``state`` with its ``action`` and ``value``."""
        return self._by_state(value=self.value)


def bellman_step(
    model: Model,
    values: HasPolicy | PerState,
    *,
    set: UncertaintySet | str | None = None,
    policy: PolicyLike | None = None,
    **options: Unpack[PlanOptions],
) -> BellmanStep:
    """The best worst case of one step's payoff plus the discounted `values`, or that of `policy`.

    The criterion and the set are as in `solve`. Without a `discount` it is 1. `values` is like
    `warm_start`, so a state that a mapping or a table leaves out has 0.
    """
    native, request = prepared(model, set, {**options, "values": values})
    given = None if policy is None else native_policy(native, policy)
    return BellmanStep(_tuples=model._tuples, **_native.bellman_step(native, given, request))
