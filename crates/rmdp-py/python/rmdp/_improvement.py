"""A better policy from a log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, SupportsIndex

import numpy as np

from . import _native, _plots
from ._frames import DataFrame, column_options, native_table
from ._model import Model
from ._policy import HasPolicy, PolicyLike, policy_table
from ._request import prepared
from ._states import Initial, PerState
from ._tables import frame
from ._types import Figure, Path, Table

_PLOTTED = 20


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Improvement(HasPolicy):
    """A policy from a log, with its figures from the start. It prints as its `summary`.

    An estimate and its interval are None where the data cannot support them.
    """

    better: bool
    """Whether the data show, at the confidence, that the policy beats the baseline."""
    estimate: float | None
    """The policy's value, from steps that had no part in choosing it."""
    interval: tuple[float, float] | None
    baseline_estimate: float | None
    baseline_interval: tuple[float, float] | None = field(repr=False)
    difference: float | None = field(repr=False)
    """The policy's value less the baseline's."""
    difference_interval: tuple[float, float] | None = field(repr=False)
    withheld: str | None
    """Why an estimate is None, if one is."""
    guarantee: float
    """A value that the policy attains or beats, at the confidence, for any amount of data."""
    ignored_columns: tuple[str, ...] = ()
    summary: str = field(repr=False)
    _titles: tuple[str, str, str] = field(repr=False)
    _departures: dict[str, list[Any]] = field(repr=False)

    def __str__(self) -> str:
        return self.summary

    def to_frame(self) -> Table:
        """The whole policy, as `policy_frame` gives it."""
        return self.policy_frame()

    def departures(self) -> Table:
        """Each ``state`` where the policy departs from the baseline, the largest effect first.

        ``action`` has ``probability`` in place of ``baseline_probability``, and was ``logged`` so
        many times. ``gain`` is that of departing once, with its ``standard_error``, and ``visits``
        are the policy's. With a horizon these are at the ``step`` of most effect.
        """
        return frame(self._evidence())

    def plot(self) -> Figure:
        """The estimates, and the evidence for the departures that count most."""
        headline, verdict, payoff = self._titles
        figures = {
            "policy": (self.estimate, self.interval),
            "baseline": (self.baseline_estimate, self.baseline_interval),
        }
        values = [
            (name, (np.nan,) * 3 if value is None or ends is None else (ends[0], value, ends[1]))
            for name, (value, ends) in figures.items()
        ]
        panels: list[_plots.Forest] = [("Estimates, with their intervals", payoff, values)]
        own = self._evidence()
        columns = (own[key] for key in ("state", "action", "logged", "gain", "standard_error"))
        gains = [
            (
                f"{_plots.shortened(state)}: {_plots.shortened(action)} ({logged} steps)",
                (gain - 2 * error, gain, gain + 2 * error),
            )
            for state, action, logged, gain, error in zip(*columns, strict=True)
        ]
        if gains:
            title = f"Departures that count most: {min(len(gains), _PLOTTED)} of {len(gains)}"
            label = "gain from departing once, ± 2 standard errors"
            panels.append((title, label, gains[:_PLOTTED]))
        return _plots.forests(f"{headline}\n{verdict}", panels)

    def _evidence(self) -> dict[str, Any]:
        own = self._departures
        steps = {"step": None} if self._table().steps is None else {}
        indices = (np.array(own[key], np.int64) for key in ("state", "action"))
        return own | self._named(*indices) | steps


def improve(
    log: Path | DataFrame,
    *,
    discount: float | None = None,
    horizon: SupportsIndex | None = None,
    terminal_values: PerState | None = None,
    average: bool = False,
    total: bool = False,
    baseline: PolicyLike | None = None,
    policy: PolicyLike | None = None,
    initial: Initial | None = None,
    confidence: float | None = None,
    cost_range: tuple[float, float] | None = None,
    known_payoffs: bool = False,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    ignore: str | Sequence[str] = (),
    threads: SupportsIndex | None = None,
) -> Improvement:
    """Find a policy that beats the one that made `log`, if the data show one.

    Args:
        log: Steps or counts, as in `fit`, with an ``episode`` column if it has episodes.
        discount, horizon, terminal_values, average, total: The criterion, as in `solve`.
        baseline: The policy that made the log. By default the log's own frequencies. A list or
            an array is for states that are named 0, 1 and so on.
        policy: A policy to judge, on the whole log, in place of choosing one.
        initial: Where play starts, as in `Model.with_initial`. By default as the episodes do.
        confidence: That of the intervals, of the verdict and of the guarantee: 0.95 by default.
        cost_range, known_payoffs: What the guarantee may assume, as in `fit`.
        seed: Decides which steps are held out.
        columns, ignore: As in `Model.read`.

    Raises:
        Error: If the log is malformed, or contradicts the baseline.
    """
    table, tuples = native_table(log)
    source = column_options(columns, ignore) | {"cost_range": cost_range}
    for name, given in (("baseline", baseline), ("policy", policy)):
        source[name], labels = (None, {}) if given is None else policy_table(given)
        tuples = {**labels, **tuples}
    loaded = _native.Log.load(table, source)
    options = {"discount": discount, "horizon": horizon, "terminal_values": terminal_values}
    outline, request = prepared(
        Model(loaded.outline(), tuples),
        None,
        {**options, "average": average, "total": total, "initial": initial, "threads": threads},
    )
    request |= {"confidence": confidence, "known_payoffs": known_payoffs, "seed": seed}
    return Improvement(_tuples=tuples, **loaded.improve(outline, request))
