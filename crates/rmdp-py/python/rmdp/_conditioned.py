"""Planning against all dynamics that reproduce a log's feature statistics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import floats
from ._frames import DataFrame, column_options, native_table
from ._model import Model
from ._native import BeliefPolicy as NativeBeliefPolicy
from ._result import Frozen, Result
from ._signals import finishing_writes
from ._tables import frame
from ._types import Floats, Names, Path, Table


class ConditionedOptions(TypedDict, total=False):
    slack: str | None
    reference: Path | None
    start: str | None
    horizon: int | None
    lambda_: float | None
    grid_nodes: int | None
    exact_beliefs: bool
    method: Literal["lbfgs", "gradient"] | None
    step: float | None
    starts: int | None
    seed: int | None
    tolerance: float | None
    max_iterations: int | None
    threads: int | None


class BeliefPolicy(Frozen):
    """A policy whose action depends on the episode so far."""

    states: Names
    actions: Names
    horizon: int
    _native: NativeBeliefPolicy

    def __init__(self, native: NativeBeliefPolicy) -> None:
        vars(self).update(
            _native=native, states=native.states, actions=native.actions, horizon=native.horizon
        )

    def __repr__(self) -> str:
        return f"<rmdp.BeliefPolicy: {len(self.states)} states, horizon {self.horizon}>"

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read what `write`, or the command's ``--out``, wrote."""
        return cls(NativeBeliefPolicy.read(path))

    def write(self, path: Path) -> None:
        """Write the policy as JSON."""
        with finishing_writes():
            self._native.write(path)

    def act(self, history: Sequence[int], *, seed: int) -> int | None:
        """The action after the states in `history`, or None once the episode is over.

        A policy on a grid of beliefs is random: keep `seed` within an episode, and change it
        between episodes.
        """
        return self._native.act(history, seed)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ConditionedSolution(Result):
    """A policy and its guarantee. The fields of the search are None if the policy was given."""

    policy: BeliefPolicy
    worst_case_return: float
    """The expected total is at least this good under all dynamics that match the statistics."""
    support_only_return: float
    """The same under all dynamics on the support."""
    model_return: float | None
    """The expected total on the model `run_on`."""
    converged: bool
    value: float | None
    """The search's objective, entropy included."""
    ignored_columns: tuple[str, ...] = ()
    """The columns of the problem and the log that play no part."""
    features: list[str] = field(repr=False)
    kappa_hat: Floats = field(repr=False)
    """The statistics to reproduce."""
    kappa: Floats | None = field(repr=False)
    """The statistics under nature's response."""
    omega: Floats | None = field(repr=False)
    """The multipliers, which price features as rewards."""
    capped: bool | None = field(repr=False)
    """Whether the statistics lie at the edge of what is attainable."""

    def to_frame(self) -> Table:
        """Each ``feature`` with its ``kappa_hat``, and after a search ``kappa`` and ``omega``."""
        return frame(
            {"feature": self.features, "kappa_hat": self.kappa_hat}
            | {"kappa": self.kappa, "omega": self.omega}
        )


def policy_conditioned(
    problem: Path | DataFrame,
    *,
    log: Path | DataFrame | None = None,
    kappa_hat: ArrayLike | None = None,
    policy: BeliefPolicy | None = None,
    run_on: Model | None = None,
    columns: Mapping[str, str] | None = None,
    ignore: str | Sequence[str] = (),
    **options: Unpack[ConditionedOptions],
) -> ConditionedSolution:
    """Find the best policy under all dynamics that match the statistics, or judge `policy`.

    `problem` is a JSON file, a table of transitions with features, or a built-in such as
    ``"gridworld"``. The statistics come from it, from `log`, or from `kappa_hat`. The other
    options are those of ``rmdp policy-conditioned``.
    """
    means = None if kappa_hat is None else np.ravel(floats("kappa_hat", kappa_hat))
    episodes = None if log is None else native_table(log)[0]
    fields = _native.solve_conditioned(
        native_table(problem)[0],
        None if policy is None else policy._native,
        None if run_on is None else run_on._native,
        {**options, "log": episodes, "kappa_hat": means} | column_options(columns, ignore),
    )
    return ConditionedSolution(policy=BeliefPolicy(fields.pop("policy")), **fields)
