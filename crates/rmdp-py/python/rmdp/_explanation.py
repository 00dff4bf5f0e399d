"""Why a solution is what it is."""

from dataclasses import dataclass, field
from typing import Any, Unpack

from ._model import Model
from ._planning import Solution, solved
from ._policy import PolicyLike
from ._request import SolveOptions
from ._sets import UncertaintySet
from ._tables import frame
from ._types import Floats, Integers, Table


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Explanation(Solution):
    """A solution with figures for each state-action pair. It prints as its `summary`."""

    initial_value: float
    """The mean value under the model's start, or else over its states."""
    nominal_value: float
    """The same for this policy on the nominal model."""
    action_value_bound: float | None
    """No pair's ``value`` is further than this from the truth. None under `average`."""
    summary: str = field(repr=False)
    """The pairs that cost most, and the closest choices."""
    _pairs: dict[str, Any] = field(repr=False)
    _figures: dict[str, Floats] = field(repr=False)
    _choices: tuple[Integers, Integers, Floats] = field(repr=False)

    def __str__(self) -> str:
        return self.summary

    @property
    def pairs(self) -> dict[str, Any]:
        """Columns with an entry for each of `Model.pairs`.

        ``state`` and ``action`` are labels, and ``value`` is the worst-case action value.
        ``visits`` are the expected discounted visits on nature's model, or under `average` the
        share of the time. ``price`` is the pair's part of `initial_value` less `nominal_value`:
        its visits on the nominal model, times what nature's reply adds to one step.
        """
        steps = {"step": self._pairs["step"]} if "step" in self._pairs else {}
        return self._named(self._pairs["state"], self._pairs["action"]) | steps | self._figures

    def to_frame(self) -> Table:
        """The `pairs`."""
        return frame(self.pairs)

    def closest(self) -> Table:
        """Each visited ``state``, its ``action`` and the ``next_best``, by the least ``margin``."""
        (played, rival, margin), pairs = self._choices, self.pairs
        return frame(
            {"state": pairs["state"][played], "action": pairs["action"][played]}
            | {"next_best": pairs["action"][rival], "margin": margin}
        )


def explain(
    model: Model,
    policy: PolicyLike | None = None,
    *,
    set: UncertaintySet | str | None = None,
    **options: Unpack[SolveOptions],
) -> Explanation:
    """Solve, or evaluate `policy`, and say how close the other actions come and what doubt costs.

    The options are those of `solve`.
    """
    fields = solved(model, policy, set, options, explains=True)
    return Explanation(_pairs=model.pairs(), **fields)
