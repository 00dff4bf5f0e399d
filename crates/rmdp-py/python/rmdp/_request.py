"""The keywords of a question about a model, as the extension takes them."""

import os
from collections.abc import Mapping
from typing import Any, Literal, SupportsIndex, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._frames import is_frame, native_table
from ._model import Model, checked
from ._policy import HasPolicy
from ._sets import Rectangular, Support, UncertaintySet, with_set
from ._states import Initial, PerState, State, Target, selectors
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
    warm_start: HasPolicy | PerState | None


class SolveOptions(PlanOptions, total=False):
    worst_case: bool
    trace: bool


def prepared(
    model: Model, set: UncertaintySet | str | None, options: Mapping[str, Any]
) -> tuple[_native.Model, dict[str, Any]]:
    """The model with its start, and the options."""
    request = with_set(options, set, checked(model))
    for key in ("reach", "avoid", "until", "offset"):
        if request.get(key) is not None:
            request[key] = selectors(request[key], model.states)
    if not request.get("avoid"):
        request.pop("avoid", None)
    if request.get("offset") is not None:
        if len(request["offset"]) != 1:
            raise _native.UsageError("offset is one state, or 'mean'")
        request["offset"] = request["offset"][0]
    for key in ("terminal_values", "warm_start", "values"):
        if request.get(key) is not None:
            request[key] = _state_values(model, key, request[key])
    return model.with_initial(request.pop("initial", None))._native, request


def _state_values(model: Model, option: str, values: Any) -> Any:
    if isinstance(values, HasPolicy):
        return _of_result(model, values)
    if isinstance(values, str | os.PathLike):
        return values
    columns = dict(native_table(values)[0]) if is_frame(values) else {}
    numbers = "bias" if option != "terminal_values" and "bias" in columns else "value"
    if {"state", numbers} <= columns.keys():
        return [(title, columns[title]) for title in ("state", numbers)]
    return model._per_state(option, values)


def _of_result(model: Model, result: Any) -> Floats:
    """Its bias or else its values, matched by name. What it lacks, or is not finite, is 0."""
    values = result.value if getattr(result, "bias", None) is None else result.bias
    if result.states != model.states:
        known = dict(zip(map(str, result.states), values, strict=True))
        values = [known.get(str(state), 0.0) for state in model.states]
    return np.where(np.isfinite(values), values, 0.0)
