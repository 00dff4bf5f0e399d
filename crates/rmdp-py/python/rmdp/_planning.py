"""Planning with a known model: solve, evaluate, compare, and the Blackwell check."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, SupportsIndex, TypedDict, Unpack

from numpy.typing import ArrayLike

from . import _native
from ._arrays import floats
from ._model import Model, checked
from ._policy import HasPolicy, PolicyLike, native_policy
from ._result import Result
from ._sets import Ball, Rectangular, Support, UncertaintySet, with_set
from ._states import Initial, PerState, State, Target, spell
from ._types import Floats, Path


class NatureOptions(TypedDict, total=False):
    initial: Initial | None
    support: Support | None
    rectangular: Rectangular | None
    order: float | None
    coordinates: Path | ArrayLike | None
    expected_costs: bool
    optimistic: bool
    threads: SupportsIndex | None


class PlanOptions(NatureOptions, total=False):
    discount: float | None
    horizon: SupportsIndex | None
    terminal_values: PerState | None
    average: bool
    offset: State | None
    reach: Target | None
    avoid: Target | None
    maximize: bool | None
    minimize: bool | None
    until: Target | None
    total: bool
    method: Literal["policy-iteration", "pi", "value-iteration", "vi", "rrvi", "limit"] | None
    tolerance: float | None
    max_iterations: SupportsIndex | None


class SolveOptions(PlanOptions, total=False):
    worst_case: bool
    trace: bool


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
        worst_case, trace: Also return the model that nature picks, or the course of the solve.

    Raises:
        UsageError: If an option is missing, out of range, or does not apply.
    """
    return _solve(model, None, set, options)


def evaluate(
    model: Model,
    policy: PolicyLike,
    *,
    set: UncertaintySet | str | None = None,
    **options: Unpack[SolveOptions],
) -> Solution:
    """Find the worst case of a given policy. The options are those of `solve`.

    `policy` is a result, a file, actions ``[state]`` or ``[step, state]``, or probabilities
    ``[state, action]`` or ``[step, state, action]``.
    """
    given = native_policy(checked(model)._native, policy, options.get("horizon"))
    return _solve(model, given, set, options)


def _solve(
    model: Model,
    policy: _native.Policy | None,
    set: UncertaintySet | str | None,
    options: SolveOptions,
) -> Solution:
    native, request = _request(model, set, options)
    fields = _native.solve(native, policy, request)
    if fields["worst_case"] is not None:
        fields["worst_case"] = Model(fields["worst_case"], model._tuples)
    return Solution(_tuples=model._tuples, **fields)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Result):
    """The robust policy and the nominal one at one radius, each in the worst and nominal case."""

    radius: float
    differing: list[int]
    """The states where the nominal policy's choice is worse than the robust one's."""
    converged: bool
    robust_worst_case: Solution = field(repr=False)
    robust_nominal: Solution = field(repr=False)
    nominal_worst_case: Solution = field(repr=False)
    nominal_nominal: Solution = field(repr=False)
    overall: dict[str, float]
    """Each of those four as a mean under the model's start, or else over its states."""


def compare(
    model: Model, *, set: type[Ball] | str, radii: ArrayLike, **options: Unpack[PlanOptions]
) -> list[Comparison]:
    """Set the robust policy against the nominal one, radius by radius.

    `set` is a kind of set, such as ``TV`` or ``"tv"``. Its keywords go beside those of `solve`.
    """
    if isinstance(set, UncertaintySet):
        raise _native.UsageError("compare takes a kind of set, as in set=rmdp.TV, radii=[0, 0.1]")
    native, request = _request(model, set if isinstance(set, str) else set._name, options)
    tried, comparisons = floats("radii", radii, 1).tolist(), []
    for radius, row in zip(tried, _native.compare(native, tried, request), strict=True):
        row |= {name: Solution(_tuples=model._tuples, **row[name]) for name in row["overall"]}
        comparisons.append(Comparison(radius=radius, **row))
    return comparisons


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PolicyMet(HasPolicy):
    """A policy that is optimal for some discounts."""

    discounts: tuple[float, float]
    """The least and the largest at which it was found."""
    gain_gap: float
    """Its largest shortfall in the long run."""
    average_optimal: bool


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Blackwell(Result):
    """What a grid of discounts shows, which is evidence and not proof."""

    threshold: float | None
    """The least discount above which every policy found is average-optimal, if there is one."""
    converged: bool
    optimum: Solution = field(repr=False)
    """The average-cost optimum."""
    policies: list[PolicyMet] = field(repr=False)
    gain_gap: float | None
    """The largest shortfall of the given policy in the long run."""
    average_optimal: bool | None
    """Whether that is within the error of the gains."""
    optimal_from: float | None
    """The discount from which the given policy stays optimal, if it does."""


def blackwell(
    model: Model,
    *,
    set: UncertaintySet | str | None = None,
    policy: PolicyLike | None = None,
    **options: Unpack[NatureOptions],
) -> Blackwell:
    """Find the discount above which optimal policies are average-optimal, and judge `policy`."""
    if foreign := options.keys() - NatureOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument '{min(foreign)}'")
    native, request = _request(model, set, {**options, "average": True})
    check = _native.blackwell(
        native, None if policy is None else native_policy(native, policy), request
    )
    check["optimum"] = Solution(_tuples=model._tuples, **check["optimum"])
    check["policies"] = [PolicyMet(_tuples=model._tuples, **met) for met in check["policies"]]
    return Blackwell(**check)


def _request(
    model: Model, set: UncertaintySet | str | None, options: Mapping[str, Any]
) -> tuple[_native.Model, dict[str, Any]]:
    """The model with its start, and the options as the extension takes them."""
    request = with_set(options, set, checked(model))
    for key in ("reach", "avoid", "until", "offset"):
        if request.get(key) is not None:
            request[key] = spell(request[key], model.states) or (None if key == "avoid" else "")
    values = request.pop("terminal_values", None)
    if isinstance(values, str | os.PathLike):
        request["terminal_file"] = values
    elif values is not None:
        request["terminal_values"] = model._per_state("terminal_values", values)
    return model.with_initial(request.pop("initial", None))._native, request
