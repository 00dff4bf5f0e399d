"""The Blackwell check: from which discount on optimal policies are best in the long run too."""

from dataclasses import dataclass, field
from typing import Unpack

from . import _native
from ._model import Model
from ._planning import Solution
from ._policy import HasPolicy, PolicyLike, native_policy
from ._request import NatureOptions, prepared
from ._result import Result
from ._sets import UncertaintySet
from ._tables import frame
from ._types import Table


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PolicyMet(HasPolicy):
    """A policy that is optimal for some discounts."""

    discounts: tuple[float, float]
    """The least and the largest at which it was found."""
    gain_gap: float
    """Its largest shortfall in the long run."""
    average_optimal: bool

    def to_frame(self) -> Table:
        """Each ``state`` with its ``action``."""
        return self._by_state()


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

    def to_frame(self) -> Table:
        """A row for each of `policies`: its range of discounts, and its shortfall."""
        return frame(
            {
                "least_discount": [met.discounts[0] for met in self.policies],
                "largest_discount": [met.discounts[1] for met in self.policies],
                "gain_gap": [met.gain_gap for met in self.policies],
                "average_optimal": [met.average_optimal for met in self.policies],
            }
        )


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
    native, request = prepared(model, set, {**options, "average": True})
    check = _native.blackwell(
        native, None if policy is None else native_policy(native, policy), request
    )
    check["optimum"] = Solution(_tuples=model._tuples, **check["optimum"])
    check["policies"] = [PolicyMet(_tuples=model._tuples, **met) for met in check["policies"]]
    return Blackwell(**check)
