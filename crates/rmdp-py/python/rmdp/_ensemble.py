"""A policy's value on each of several whole models."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._model import Model, checked
from ._policy import PolicyLike, native_policy
from ._request import PlanOptions, prepared
from ._result import Result
from ._sets import UncertaintySet
from ._tables import frame
from ._types import Floats, Table


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Ensemble(Result):
    """A policy's values, with an entry for each model."""

    mean: float
    value: Floats
    """The mean under each model's start, or else over its states."""
    converged: bool
    models: tuple[str, ...] = field(repr=False)
    """Each one's key or place, or its scenario, or both."""
    error_bound: Floats = field(repr=False)

    def quantile(self, level: ArrayLike) -> Any:
        """The quantile of `value` at each `level`, interpolated linearly."""
        return np.quantile(self.value, np.asarray(level, float))

    def to_frame(self) -> Table:
        """Each ``model`` with its ``value`` and ``error_bound``."""
        return frame({"model": self.models, "value": self.value, "error_bound": self.error_bound})


def ensemble(
    models: Model | Iterable[Model] | Mapping[Any, Model],
    policy: PolicyLike,
    *,
    set: UncertaintySet | str | None = None,
    **options: Unpack[PlanOptions],
) -> Ensemble:
    """Evaluate `policy` on each of `models`, such as posterior samples or experts' estimates.

    A model that carries scenarios counts as one whole model for each. A list or an array gives the
    policy in the first model's order. The options are those of `evaluate`.
    """
    is_alone = isinstance(models, Model)
    several = [models] if isinstance(models, Model) else models
    members, directions, given = [], {}, None
    for key, model in several.items() if isinstance(several, Mapping) else enumerate(several):
        directions[checked(model).maximize] = key
        if len(directions) > 1:
            raise _native.Error(f"model {key} differs from those before it in costs or rewards")
        native, request = prepared(model, set, options)
        given = given or native_policy(native, policy, options.get("horizon"))
        own = _native.ensemble(f"model {key}", native, given, request)
        for member in own:
            scenario = [] if member["name"] == f"model {key}" else [member["name"]]
            parts = scenario if is_alone and scenario else [str(key), *scenario]
            members.append(member | {"name": ": ".join(parts)})
    if not members:
        raise _native.UsageError("give at least one model")
    value = np.array([member["value"] for member in members])
    return Ensemble(
        mean=float(value.mean()),
        value=value,
        converged=all(member["converged"] for member in members),
        models=tuple(member["name"] for member in members),
        error_bound=np.array([member["error_bound"] for member in members], float),
    )
