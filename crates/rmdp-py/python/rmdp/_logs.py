"""A model from a log of transitions, and a log from a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from . import _native
from ._frames import DataFrame, column_options, native_table
from ._model import Model, checked
from ._policy import PolicyLike, native_policy, policy_table
from ._result import Result
from ._signals import finishing_writes
from ._states import Initial
from ._tables import frame, labelled
from ._types import Floats, Integers, Path, Table


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fitted(Result):
    """An estimated model. The arrays have an entry for each of `Model.pairs`."""

    model: Model
    """The empirical rows, with cautious payoffs and the set that `solve` uses by default."""
    plain: Model = field(repr=False)
    """The same rows, with the logged payoffs and no set. It promises nothing."""
    cost_range: tuple[float, float]
    """The least and the largest payoff that the fit assumes."""
    never_left: list[int]
    """The states that are not terminal, and that the log never leaves."""
    ignored_columns: tuple[str, ...] = ()
    """The columns of the log that play no part."""
    visits: Integers = field(repr=False)
    radius: Floats = field(repr=False)
    mean: Floats = field(repr=False)
    """The mean logged payoff."""

    def to_frame(self) -> Table:
        """Each ``state`` and ``action`` with its ``visits``, ``radius`` and ``mean``."""
        pairs, names, tuples = self.model.pairs(), self.model._native.describe(), self.model._tuples
        return frame(
            {key: labelled(pairs[key], names[f"{key}s"], tuples) for key in ("state", "action")}
            | {"visits": self.visits, "radius": self.radius, "mean": self.mean}
        )


def fit(
    log: Path | DataFrame,
    *,
    confidence: float | None = None,
    set: Literal["tv", "interval"] | None = None,
    successors: Path | DataFrame | None = None,
    cost_range: tuple[float, float] | None = None,
    known_payoffs: bool = False,
    baseline: PolicyLike | None = None,
    columns: Mapping[str, str] | None = None,
    ignore: str | Sequence[str] = (),
) -> Fitted:
    """Estimate a model, and a set that holds the true one with probability `confidence` (0.95).

    `log` has ``state``, ``action``, ``next_state``, ``cost`` or ``reward``, and optionally
    ``terminated`` and ``count``. `successors` lists the possible transitions, by default all, and
    `cost_range` the possible payoffs, by default those logged. With `known_payoffs` they are exact,
    and the log shows each pair's worst and best. The model offers all the actions of any
    `baseline`. `columns` and `ignore` are as in `Model.read`.
    """
    table, logged = native_table(log)
    listed, possible = (None, {}) if successors is None else native_table(successors)
    options = {"confidence": confidence, "set": set, "successors": listed, "cost_range": cost_range}
    usual, covered = (None, {}) if baseline is None else policy_table(baseline)
    options |= {"known_payoffs": known_payoffs, "baseline": usual}
    tuples = {**covered, **logged, **possible}
    fields = _native.fit(table, options | column_options(columns, ignore))
    fields |= {name: Model(fields[name], tuples) for name in ("model", "plain")}
    return Fitted(**fields)


def simulate(
    model: Model,
    out: Path,
    *,
    policy: PolicyLike | None = None,
    samples: float | None = None,
    episodes: int | None = None,
    horizon: int | None = None,
    initial: Initial | None = None,
    seed: int = 0,
) -> None:
    """Write a log of `policy`, or of uniformly drawn actions, up to `samples` or `episodes`.

    At Ctrl-C or SIGTERM the log ends with the steps so far.
    """
    native = checked(model).with_initial(initial)._native
    given = None if policy is None else native_policy(native, policy, horizon)
    options = {"samples": samples, "episodes": episodes, "horizon": horizon, "seed": seed}
    with finishing_writes():
        _native.simulate(native, given, out, options)
