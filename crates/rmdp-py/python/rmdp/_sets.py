"""Uncertainty sets: the distributions q that nature may put in place of a nominal row p."""

import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import floats
from ._model import Model
from ._native import UsageError
from ._result import summary
from ._rows import checked_reply, worst_cases
from ._types import Floats, Path

Support: TypeAlias = Literal["full", "listed"]
Rectangular: TypeAlias = Literal["sa", "s"]


class UncertaintySet:
    """The base of all sets.

    To write your own, subclass this and define `worst_case`. Planners call it for one row at a
    time, and their bounds hold as far as it is exact. Adding a constant to the costs, or scaling
    them, must leave the weights as they are.
    """

    def worst_case(self, probabilities: ArrayLike, costs: ArrayLike) -> tuple[Floats, Floats]:
        """The largest mean of `costs` over the set around `probabilities`, and its weights.

        Rows lie along the last axis, and the other axes broadcast, with each other and with an
        array of radii. Nature keeps to a row's own outcomes. For rewards, negate the costs and the
        result. The weights are also the gradient of the value in the costs.
        """
        raise UsageError(f"{type(self).__name__} has no worst_case for a row on its own")

    def _options(self, model: Model | None) -> dict[str, Any]:
        if type(self).worst_case is UncertaintySet.worst_case:
            raise UsageError(f"{type(self).__name__} must define worst_case(probabilities, costs)")
        return {"set": (type(self).__name__, partial(checked_reply, self.worst_case))}


class _BuiltIn(UncertaintySet):
    """Plain, immutable data."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if np.ndim(value) > 0:
                own = floats(name, value).copy()
                own.flags.writeable = False
                object.__setattr__(self, name, own)

    def __repr__(self) -> str:
        return summary(self, vars(self))

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and all(
            map(np.array_equal, vars(self).values(), vars(other).values())
        )

    def __hash__(self) -> int:
        return hash((type(self), *(tuple(np.ravel(value)) for value in vars(self).values())))


@dataclass(frozen=True, repr=False, eq=False)
class Nominal(_BuiltIn):
    """No uncertainty, whatever set the model carries."""

    def _options(self, model: Model | None) -> dict[str, Any]:
        return {"set": "nominal"}

    def worst_case(self, probabilities: ArrayLike, costs: ArrayLike) -> tuple[Floats, Floats]:
        return Contamination(0).worst_case(probabilities, costs)


@dataclass(frozen=True, repr=False, eq=False)
class Interval(_BuiltIn):
    """lower ≤ q ≤ upper, for each of `Model.transitions`. By default, the model's own bounds."""

    lower: ArrayLike | None = None
    upper: ArrayLike | None = None

    def _options(self, model: Model | None) -> dict[str, Any]:
        if self.lower is None and self.upper is None:
            return {"set": "interval"}
        if self.lower is None or self.upper is None or model is None:
            raise UsageError("an interval needs lower, upper and a model")
        return {
            "set": "interval",
            "lower": floats("lower", self.lower, 1),
            "upper": floats("upper", self.upper, 1),
        }


@dataclass(frozen=True, repr=False, eq=False)
class Ball(_BuiltIn):
    """A set with a radius: one, ``radius[state, action]``, or one for each of `Model.pairs`."""

    _name: ClassVar[str]
    radius: ArrayLike

    def __post_init__(self) -> None:
        super().__post_init__()
        if np.ndim(self.radius) == 0:
            _native.check_set(with_set({}, self, None))

    def worst_case(self, probabilities: ArrayLike, costs: ArrayLike) -> tuple[Floats, Floats]:
        if isinstance(self, Wasserstein) or vars(self).get("rectangular") == "s":
            raise UsageError("a Wasserstein or an s-rectangular set needs more than a row")
        return worst_cases(self._name, self.radius, probabilities, costs)

    def _options(self, model: Model | None) -> dict[str, Any]:
        options = dict(vars(self))
        radius = floats("radius", options.pop("radius"))
        if radius.ndim == 0:
            return options | {"set": (self._name, float(radius))}
        if model is None:
            raise UsageError("a radius for each pair needs a model")
        return options | {"radii_of": self._name, "pair_radii": _by_pair(radius, model)}


def _by_pair(radii: Floats, model: Model) -> Floats:
    pairs = model.pairs()
    table, column = (len(model.states), len(model.actions)), pairs["state"].shape
    if radii.shape not in (table, column):
        raise UsageError(f"the radii have shape {radii.shape}, and need {table} or {column}")
    return radii if radii.ndim == 1 else radii[pairs["state"], pairs["action"]]


@dataclass(frozen=True, repr=False, eq=False)
class TV(Ball):
    """½‖q − p‖₁ ≤ radius.

    `support` lets nature move mass to any state (``"full"``), or only to ``"listed"`` successors.
    With ``rectangular="s"``, a state's actions share one radius.
    """

    _name = "tv"
    _: KW_ONLY
    support: Support | None = None
    rectangular: Rectangular | None = None


@dataclass(frozen=True, repr=False, eq=False)
class KL(Ball):
    """Σ q ln(q/p) ≤ radius. `rectangular` is as for `TV`."""

    _name = "kl"
    _: KW_ONLY
    rectangular: Rectangular | None = None


@dataclass(frozen=True, repr=False, eq=False)
class ChiSquare(Ball):
    """Σ (q − p)²/p ≤ radius. `rectangular` is as for `TV`."""

    _name = "chi2"
    _: KW_ONLY
    rectangular: Rectangular | None = None


@dataclass(frozen=True, repr=False, eq=False)
class Contamination(Ball):
    """q = (1 − radius) p + radius u, for any distribution u. `support` is as for `TV`."""

    _name = "contamination"
    _: KW_ONLY
    support: Support | None = None


@dataclass(frozen=True, repr=False, eq=False)
class Wasserstein(Ball):
    """W(p, q) ≤ radius, of order 1 by default. `support` is as for `TV`.

    `coordinates` places the states in Euclidean space: ``[state]``, ``[state, axis]`` or a file.
    By default they lie where the model says, or else at their numbers.
    """

    _name = "wasserstein"
    _: KW_ONLY
    order: float | None = None
    coordinates: Path | ArrayLike | None = None
    support: Support | None = None


@dataclass(frozen=True, repr=False, eq=False)
class LInfinity(Ball):
    """p − radius ≤ q ≤ p + radius, on the listed successors."""

    _name = "linf"


@dataclass(frozen=True, repr=False, eq=False)
class CVaR(Ball):
    """q ≤ p / radius: each step's mean over that worst share of its outcomes. 1 is nominal."""

    _name = "cvar"


def with_set(
    options: Mapping[str, object], chosen: UncertaintySet | str | None, model: Model | None
) -> dict[str, Any]:
    """`options`, and those that stand for a set or for its name on the command line."""
    if not isinstance(chosen, UncertaintySet | str | None):
        raise UsageError(f"set must be a set such as rmdp.KL(0.1), or its name, not {chosen!r}")
    own = chosen._options(model) if isinstance(chosen, UncertaintySet) else {"set": chosen}
    given = {name: value for name, value in own.items() if value is not None}
    if repeated := given.keys() & options.keys():
        raise UsageError(f"{min(repeated)} is given both in the set and beside it")
    request: dict[str, Any] = {**options, **given}
    is_own = isinstance(chosen, UncertaintySet) and not isinstance(chosen, _BuiltIn)
    if is_own and request.get("threads") is None:
        # More would only queue for the interpreter's lock.
        request["threads"] = 1
    if not isinstance(request.get("coordinates"), str | os.PathLike | None):
        points = floats("coordinates", request.pop("coordinates"))
        request["points"] = floats(
            "coordinates", points[:, None] if points.ndim == 1 else points, 2
        )
    return request
