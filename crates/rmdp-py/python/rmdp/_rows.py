"""Worst cases of single rows: ours for users' batches, and theirs for our planners."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import floats
from ._native import Error
from ._types import Floats

_SLACK = 1e-6
"""How far a reply may be from a distribution and its mean: what single precision allows."""


def worst_cases(
    kind: str, radius: ArrayLike, probabilities: ArrayLike, costs: ArrayLike
) -> tuple[Floats, Floats]:
    """See `UncertaintySet.worst_case`."""
    p, z, radii = (
        floats("probabilities", probabilities),
        floats("costs", costs),
        floats("radius", radius),
    )
    shapes = f"probabilities {p.shape}, costs {z.shape} and radius {radii.shape}"
    if p.ndim == 0 or p.shape[-1:] != z.shape[-1:] or p.shape[-1] == 0:
        raise Error(f"the last axes must be equally long, and not empty: {shapes}")
    try:
        shape = np.broadcast_shapes(p.shape, z.shape, (*radii.shape, 1))
    except ValueError:
        raise Error(f"the shapes do not broadcast: {shapes}") from None
    values, weights = np.empty(shape[:-1]), np.empty(shape)
    if values.size:
        radii = radii if radii.size == 1 else np.broadcast_to(radii, values.shape)
        rows = np.broadcast_to(p, shape).ravel(), np.broadcast_to(z, shape).ravel()
        _native.worst_cases(kind, radii.ravel(), rows, (values.ravel(), weights.ravel()))
    return values[()], weights


def checked_reply(
    worst_case: Callable[[Floats, Floats], Any], probabilities: Floats, costs: Floats
) -> tuple[float, float, Floats]:
    """The mean under a user's weights, its distance from the user's value, and the weights."""
    reply = worst_case(probabilities.copy(), costs.copy())
    try:
        value, weights = reply
        value, weights = float(value), np.asarray(weights, np.float64)
    except (TypeError, ValueError):
        raise Error(f"worst_case must return a value and its weights, not {reply!r}") from None
    if weights.shape != costs.shape or not (
        weights.min() >= -_SLACK and abs(weights.sum() - 1) <= _SLACK
    ):
        raise Error(
            f"worst_case gave {weights} for {probabilities}, which is no distribution on it"
        )
    weights = np.maximum(weights, 0)
    weights /= weights.sum()
    mean = math.fsum(weights * costs)
    if not abs(value - mean) <= 2 * _SLACK * np.abs(costs).max():
        raise Error(f"worst_case gave the value {value}, but its weights give {mean} on {costs}")
    return mean, abs(value - mean), weights
