"""Learning from samples: of a model, of a built-in simulator, or of a live environment."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _plots
from ._arrays import floats
from ._live import Live, Spaces
from ._model import Model
from ._native import UsageError
from ._policy import HasPolicy, PolicyLike, native_policy
from ._sets import UncertaintySet, with_set
from ._signals import finishing_writes
from ._states import Initial, State, selectors
from ._tables import frame
from ._types import Figure, Floats, Path, Table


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
    """Each run's overall estimate. On a built-in simulator, its mean return."""
    half_width: Floats | None = field(default=None, repr=False)
    """With several runs, half the width of a 95% interval around `value`."""
    bias: Floats | None = field(default=None, repr=False)
    curve: Floats | None = field(default=None, repr=False)
    """If asked for, rows of samples, overall estimate and policy value."""
    _agent: _native.Agent | None = None
    _spaces: Spaces | None = None

    def act(self, observation: Any, mask: ArrayLike | None = None) -> int:
        """The action for a live environment's `observation`. ``deep-q`` keeps to a `mask`."""
        return self._best(observation, mask)[0]

    def value_of(self, observation: Any, mask: ArrayLike | None = None) -> float:
        """The estimate of the worst-case value there."""
        return self._best(observation, mask)[1]

    def _best(self, observation: Any, mask: ArrayLike | None) -> tuple[int, float]:
        if self._spaces is None:
            raise UsageError("only what was learned on a live environment takes its observations")
        first = int(self._spaces.actions.start)
        if self._agent is None:
            if mask is not None:
                raise UsageError("only deep-q takes an action mask")
            state = self._spaces.state(observation)
            return first + int(self._likeliest()[state]), float(self.value[state])
        if (best := self._agent.best(self._spaces.vector(observation, mask))) is None:
            raise UsageError("the mask allows no action")
        return first + best[0], best[1]

    def to_frame(self) -> Table:
        """Each ``state`` with its ``action`` and ``value``. On a simulator, each run's estimate."""
        if self._agent is not None:
            raise UsageError("a network has no table: use act and value_of")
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
        subject: A `Model`, a built-in's name such as ``"cartpole"``, or a Gymnasium
            environment with discrete actions, for ``deep-q``, ``q``, ``td`` and ``tdc``.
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
    elif algorithm.lower() == "deep-q":
        if policy is not None or behaviour is not None:
            raise UsageError("deep-q takes no policy and no behaviour")
        live = Live(subject, seed, as_vectors=True)
        agent, drawn = _native.Agent.learn(live, request)
        fields = {"_agent": agent, "_spaces": live.spaces, "_policy": None}
        fields |= {"value": np.empty(0), "samples": drawn, "unvisited": 0}
    else:
        live = Live(subject, seed, as_vectors=False)
        request["behaviour"] = None if behaviour is None else live.rule(behaviour)
        fields = _native.learn_live(
            live, algorithm, None if policy is None else live.rule(policy), request
        )
        fields["_spaces"] = live.spaces
    if fields.get("curve") is not None:
        fields["curve"] = np.reshape(fields["curve"], (-1, 3))
    return Learned(**fields)
