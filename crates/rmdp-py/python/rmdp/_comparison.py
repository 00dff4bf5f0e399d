"""The robust policy against the nominal one."""

from dataclasses import dataclass, field
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _plots
from ._arrays import floats
from ._model import Model
from ._planning import Solution
from ._request import PlanOptions, prepared
from ._result import Result
from ._sets import Ball, UncertaintySet
from ._tables import frame
from ._types import Figure, Table


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Result):
    """The robust policy and the nominal one under one set, each in the worst and nominal case."""

    radius: float | None
    """None if no radii were given."""
    differing: list[int]
    """The states where the nominal policy's choice is worse than the robust one's."""
    converged: bool
    robust_worst_case: Solution = field(repr=False)
    robust_nominal: Solution = field(repr=False)
    nominal_worst_case: Solution = field(repr=False)
    nominal_nominal: Solution = field(repr=False)
    overall: dict[str, float]
    """Each of those four as a mean under the model's start, or else over its states."""

    def to_frame(self) -> Table:
        """Each ``state`` with the action of either policy, and the four values."""
        robust, nominal = self.robust_worst_case.to_frame(), self.nominal_nominal.to_frame()
        return frame(
            {"state": robust["state"]}
            | {"robust_action": robust["action"], "nominal_action": nominal["action"]}
            | {"differs": np.isin(robust.index, self.differing)}
            | {name: getattr(self, name).value for name in self.overall}
        )

    def plot(self) -> Figure:
        """The four overall values, as a matplotlib figure."""
        return Comparisons([self]).plot()


class Comparisons(list[Comparison]):
    """A `Comparison` for each radius."""

    def to_frame(self) -> Table:
        """Each ``radius`` with the four overall values, and the number of states that differ."""
        return frame(
            {"radius": np.array([row.radius for row in self], float)}
            | {name: [row.overall[name] for row in self] for name in self[0].overall}
            | {"differing": [len(row.differing) for row in self]}
            | {"converged": [row.converged for row in self]}
        )

    def plot(self) -> Figure:
        """The four overall values by radius, as a matplotlib figure."""
        return _plots.comparisons([row.radius for row in self], [row.overall for row in self])


def compare(
    model: Model,
    *,
    set: type[Ball] | UncertaintySet | str | None = None,
    radii: ArrayLike | None = None,
    **options: Unpack[PlanOptions],
) -> Comparisons:
    """Set the robust policy against the nominal one.

    With `radii`, `set` is a kind of set, such as ``TV`` or ``"tv"``, whose keywords go beside those
    of `solve`. Without them it is as in `solve`, so by default the set that the model carries.
    """
    kind = set._name if isinstance(set, type) and issubclass(set, Ball) else set
    tried = [] if radii is None else floats("radii", radii, 1).tolist()
    if radii is None and not isinstance(set, type):
        native, request = prepared(model, set, options)
    elif isinstance(kind, str):
        native, request = prepared(model, None, {**options, "kind": kind})
    else:
        raise _native.UsageError("compare takes a kind of set, as in set=rmdp.TV, radii=[0, 0.1]")
    comparisons = Comparisons()
    for radius, row in zip(tried or [None], _native.compare(native, tried, request), strict=True):
        row |= {name: Solution(_tuples=model._tuples, **row[name]) for name in row["overall"]}
        comparisons.append(Comparison(radius=radius, **row))
    return comparisons
