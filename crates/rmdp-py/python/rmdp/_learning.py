"""Learning from samples: of a model, of a built-in simulator, or of a live environment."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _plots
from ._arrays import floats
from ._frames import is_frame
from ._model import Model
from ._native import Error, UsageError
from ._policy import HasPolicy, PolicyLike, native_policy, rule
from ._sets import UncertaintySet, with_set
from ._signals import finishing_writes
from ._states import Initial, State, selectors
from ._tables import frame
from ._types import Figure, Floats, Integers, Path, Table


class LearnOptions(TypedDict, total=False):
    discount: float | None
    average: bool
    initial: Initial | None
    runs: int
    representation: Literal["tabular", "linear", "neural"] | None
    parameterization: Literal["direct", "softmax"] | None
    episode_length: int | None
    exploration: float | None
    behaviour: PolicyLike | None
    offset: State | None
    smoothing: float | None
    level_probability: float | None
    curve: bool
    save: Path | None
    resume: Path | None
    threads: int | None
    order: float | None
    coordinates: Path | ArrayLike | None
    expected_costs: bool


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Learned(HasPolicy):
    """What a learner believes. Of several runs, `policy` and `bias` are the first one's.

    An overall figure is the mean under the model's start, or else over its states.
    """

    value: Floats
    """Each state's estimate, as a mean over the runs. Empty on CartPole."""
    samples: int
    """The next states that each run has drawn."""
    unvisited: int
    """How many states have no estimate, and are reported as 0."""
    policy_value: float | None = None
    """On a model, the planner's overall worst-case value of the learned policy."""
    exact: float | None = None
    """On a model, the overall value that the learner is after."""
    estimates: Floats | None = field(default=None, repr=False)
    """Each run's overall estimate. On CartPole, the mean length of its episodes."""
    half_width: Floats | None = field(default=None, repr=False)
    """With several runs, half the width of a 95% interval around `value`."""
    bias: Floats | None = field(default=None, repr=False)
    curve: Floats | None = field(default=None, repr=False)
    """If asked for, rows of samples, overall estimate and policy value."""

    def to_frame(self) -> Table:
        """Each ``state`` with its ``action`` and ``value``. On CartPole, each run's estimate."""
        if self._policy is None:
            return frame({"estimate": self.estimates})
        return self._by_state(value=self.value, half_width=self.half_width, bias=self.bias)

    def plot(self) -> Figure:
        """The learning curve, as a matplotlib figure."""
        if self.curve is None:
            raise UsageError("there is no learning curve to plot: learn with curve=True")
        return _plots.curve(self.curve, self.exact)


def learn(
    subject: Any,
    algorithm: str,
    *,
    samples: float,
    set: UncertaintySet | str | None = None,
    policy: PolicyLike | None = None,
    seed: int = 0,
    step_size: float | tuple[float, float, float] | None = None,
    **options: Unpack[LearnOptions],
) -> Learned:
    """Learn a robust policy, or the worst case of a given one, from samples alone.

    Args:
        subject: A `Model`, a built-in's name such as ``"cartpole"``, or for ``q``, ``td`` and
            ``tdc`` a Gymnasium environment with discrete observations and actions.
        algorithm: A learner of the command, such as ``q``, ``td``, ``mlmc-q`` or ``rvi-q``.
        samples: How many next states to draw.
        policy: What the learners that evaluate are to evaluate.
        seed: Seeds the learner, and the first reset of an environment.
        step_size: A constant, or ``(a, rate, power)`` for a / (1 + rate n)^power.
        discount, average: The criterion.
        initial: Where play starts in a `Model`, as in `Model.with_initial`.
        runs, representation, parameterization, episode_length, threads: As in the command.
        exploration, behaviour: How ``q`` and ``td`` act: at random this often and otherwise
            greedily, or as this policy does.
        offset, smoothing, level_probability: As in the command.
        curve: Also return the learning curve.
        save, resume: Checkpoint files. `save` is written at Ctrl-C and SIGTERM too.
    """
    steps = None if step_size is None else floats("step_size", step_size).ravel()
    initial = options.pop("initial", None)
    model = subject.with_initial(initial) if isinstance(subject, Model) else None
    if model is None and initial is not None:
        raise UsageError("initial needs a Model")
    request = with_set(options, set, model)
    request |= {"samples": samples, "seed": seed, "step_size": steps}
    behaviour = request.pop("behaviour", None)
    if model is not None and request.get("offset") is not None:
        request["offset"], *others = selectors(request["offset"], model.states)
        if others:
            raise UsageError("offset is one state, or 'mean'")
    is_live = not isinstance(subject, Model | str)
    if is_live and (foreign := options.keys() & {"curve", "save", "resume", "threads"}):
        raise UsageError(f"{min(foreign)} needs a Model, not a live environment")
    if model is not None:
        given = None if policy is None else native_policy(model._native, policy)
        if behaviour is not None:
            request["behaviour"] = native_policy(model._native, behaviour).rule_for(model._native)
        with finishing_writes():
            fields = _native.learn(model._native, algorithm, given, request)
        fields["_tuples"] = model._tuples
    elif isinstance(subject, str):
        if policy is not None or behaviour is not None:
            raise UsageError("a policy needs a Model or an environment")
        with finishing_writes():
            fields = _native.learn(None, algorithm, None, request | {"source": subject})
    else:
        live = _Live(subject, seed)
        request["behaviour"] = None if behaviour is None else live.rule(behaviour)
        fields = _native.learn_live(
            live, algorithm, None if policy is None else live.rule(policy), request
        )
    if fields.get("curve") is not None:
        fields["curve"] = np.reshape(fields["curve"], (-1, 3))
    return Learned(**fields)


class _Live:
    """A Gymnasium environment, with states and actions counted from 0."""

    def __init__(self, environment: Any, seed: int) -> None:
        spaces = [
            getattr(environment, name, None) for name in ("observation_space", "action_space")
        ]
        if not all(hasattr(space, "n") and hasattr(space, "start") for space in spaces):
            raise UsageError(
                "learn needs a Model, or an environment whose spaces are Discrete: "
                "gymnasium.wrappers.DiscretizeObservation makes one of a Box"
            )
        states, actions = environment.observation_space, environment.action_space
        self.shape = (int(states.n), int(actions.n))
        self._first_state, self._first_action = int(states.start), int(actions.start)
        self._environment = environment
        self._seed: int | None = int(seed)

    def reset(self) -> int:
        observation, _ = self._environment.reset(seed=self._seed)
        self._seed = None
        return self._state(observation)

    def step(self, action: int) -> tuple[int, float, bool, bool]:
        observation, reward, terminated, truncated, _ = self._environment.step(
            action + self._first_action
        )
        return self._state(observation), float(reward), bool(terminated), bool(truncated)

    def rule(self, policy: Any) -> Integers | Floats:
        """`policy`, acting everywhere: an environment does not say which states are terminal."""
        if isinstance(policy, str | os.PathLike | Mapping) or is_frame(policy):
            raise UsageError("on an environment, give the policy as a result or an array")
        table: Integers | Floats
        if isinstance(policy, HasPolicy):
            table = self._by_name(policy)
        else:
            # The model of an environment may add terminal states.
            table = rule(policy)[: self.shape[0]].copy()
        if table.ndim == 1:
            table[table < 0] = 0
        else:
            table[~table.any(axis=1), 0] = 1
        return table

    def _by_name(self, result: HasPolicy) -> Floats:
        """The probabilities of a result whose states and actions are named by their numbers."""
        states, actions = ({str(number): number for number in range(count)} for count in self.shape)
        own, table = result.policy, np.zeros(self.shape)
        own = own if own.ndim == 2 else own[:, None] == np.arange(len(result.actions))
        for row, column in zip(*np.nonzero(own), strict=True):
            state, action = str(result.states[row]), str(result.actions[column])
            if state not in states or action not in actions:
                raise Error(f"the environment has no state '{state}' with an action '{action}'")
            table[states[state], actions[action]] = own[row, column]
        return table

    def _state(self, observation: Any) -> int:
        state = int(observation) - self._first_state
        if not 0 <= state < self.shape[0]:
            raise Error(f"the observation {observation} lies outside the observation space")
        return state
