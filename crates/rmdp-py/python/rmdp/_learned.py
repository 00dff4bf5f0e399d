"""What a learner has learned."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _plots
from ._native import UsageError
from ._policy import HasPolicy
from ._spaces import Spaces, stand_in
from ._tables import frame
from ._types import Figure, Floats, Integers, Table


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Learned(HasPolicy):
    """What a learner believes. Of several runs, the policy and the bias are the first one's.

    An overall figure is the mean under the model's start, or else over its states.
    """

    value: Floats
    """Each state's estimate, as a mean over the runs. Empty where states are continuous."""
    samples: int
    """The next states that each run has drawn."""
    unvisited: int
    """How many states have no estimate, and are reported as 0."""
    policy_value: float | None = None
    """On a model, the planner's overall worst-case value of the learned policy."""
    exact: float | None = None
    """On a model, the overall value that the learner is after."""
    estimates: Floats | None = field(default=None, repr=False)
    """Each run's overall estimate: on a built-in simulator its mean return, and in a live
    environment the value of its first state."""
    half_width: Floats | None = field(default=None, repr=False)
    """With several runs, half the width of a 95% interval around `value`."""
    bias: Floats | None = field(default=None, repr=False)
    curve: Floats | None = field(default=None, repr=False)
    """If asked for, rows of samples, overall estimate and policy value. In a live environment the
    last is the mean return of the training episodes since the row before."""
    run: int | None = None
    """In a live environment, the number of the run that this is."""
    runs: tuple["Learned", ...] = field(default=(), repr=False)
    """Of several runs in a live environment, or of deep ones on a simulator, each by itself."""
    _agent: _native.Agent | None = field(default=None, repr=False)
    _spaces: Spaces | None = field(default=None, repr=False)

    def act(self, observation: Any, mask: ArrayLike | None = None) -> int:
        """The environment's own action for an `observation`: the likeliest that `mask` allows."""
        spaces = self._known_spaces()
        if self._agent is not None:
            return spaces.first_action + self._decision(observation, mask)[0]
        action, allowed = int(self._actions[spaces.state(observation)]), spaces.allowed(mask)
        if not any(allowed):
            raise UsageError("the mask allows no action")
        return spaces.first_action + stand_in(action, allowed)

    def value_of(self, observation: Any, mask: ArrayLike | None = None) -> float:
        """The estimate of the worst-case value there."""
        if self._agent is not None:
            return self._decision(observation, mask)[1]
        return float(self.value[self._known_spaces().state(observation)])

    def probabilities(self, observation: Any, mask: ArrayLike | None = None) -> Floats:
        """A deep learner's probability of each action there."""
        return np.array(self._decision(observation, mask)[2])

    def action_values(self, observation: Any, mask: ArrayLike | None = None) -> Floats:
        """A deep learner's worst-case value of each action there, or NaN if it is masked."""
        return np.array(self._decision(observation, mask)[3])

    def mean_return(
        self, environment: Any, episodes: int = 100, *, seed: int = 0, limit: int = 10_000
    ) -> float:
        """The mean undiscounted return of `act`, in episodes of at most `limit` steps.

        Give it an environment of its own, and not one that a run is still learning in.
        """
        if episodes < 1:
            raise UsageError("episodes must be at least 1")
        total = 0.0
        for episode in range(episodes):
            observation, info = environment.reset(seed=None if episode else seed)
            for _ in range(limit):
                action = self.act(observation, info.get("action_mask"))
                observation, reward, terminated, truncated, info = environment.step(action)
                total += float(reward)
                if terminated or truncated:
                    break
        return total / episodes

    @cached_property
    def _actions(self) -> Integers:
        return self._likeliest()

    def _known_spaces(self) -> Spaces:
        if self._spaces is None:
            raise UsageError(
                "only what was learned in a live environment, or by a deep learner on a "
                "simulator, takes observations: read the policy instead"
            )
        return self._spaces

    def _decision(
        self, observation: Any, mask: ArrayLike | None
    ) -> tuple[int, float, list[float], list[float]]:
        spaces = self._known_spaces()
        if self._agent is None:
            raise UsageError("only deep-q and the actor-critic have networks to ask")
        numbers = spaces.vector(observation, self._agent.shape[0])
        if (decision := self._agent.decide(numbers, spaces.allowed(mask))) is None:
            raise UsageError("the mask allows no action")
        return decision

    def to_frame(self) -> Table:
        """Each ``state`` with its ``action`` and ``value``. With no table, each run's estimate."""
        if self._policy is None:
            return frame({"estimate": self.estimates})
        return self._by_state(value=self.value, half_width=self.half_width, bias=self.bias)

    def plot(self) -> Figure:
        """The learning curve, as a matplotlib figure. In a live environment, each run's."""
        if self.curve is None:
            raise UsageError("there is no learning curve to plot: learn with curve=True")
        if self.run is None:
            return _plots.curve(self.curve, self.exact)
        return _plots.live_curves(
            [run.curve for run in self.runs or [self] if run.curve is not None]
        )
