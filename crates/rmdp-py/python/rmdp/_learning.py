"""Learning from samples: of a model, of a built-in simulator, or of a live environment."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import floats
from ._learned import Learned
from ._live import learn_live
from ._model import Model
from ._native import UsageError
from ._policy import PolicyLike, native_policy
from ._sets import UncertaintySet, with_set
from ._signals import finishing_writes
from ._spaces import Spaces
from ._states import Initial, State, selectors
from ._types import Path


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
    scenarios: Sequence[Any] | None
    curve: bool
    callback: Callable[[Learned], object] | None
    save: Path | None
    resume: Path | None
    threads: int | None
    order: float | None
    coordinates: Path | ArrayLike | None
    expected_costs: bool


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
            environment with discrete actions, for ``deep-q``, ``actor-critic``, ``q``, ``td``
            and ``tdc``.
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
        scenarios: For a deep learner, other built-in simulators or environments like the
            subject. With no `set`, nature picks the worst at each step. A set lies around their
            mixture, so ``"nominal"`` trains on randomised physics.
        curve: Also return the learning curve.
        callback: In a live environment, is given a run's result so far at each point of the
            curve: ten times in each decade of samples, and at the end.
        save, resume: Checkpoint files. `save` is written at Ctrl-C and SIGTERM too, or in
            a live environment at each point of the curve.
    """
    steps = None if step_size is None else floats("step_size", step_size).ravel()
    initial = options.pop("initial", None)
    model = subject.with_initial(initial) if isinstance(subject, Model) else None
    if model is None and initial is not None:
        raise UsageError("initial needs a Model")
    request = with_set(options, set, model)
    request |= {"samples": samples, "seed": seed, "step_size": steps}
    if not isinstance(subject, Model | str):
        return learn_live(subject, algorithm, policy, request)
    if isinstance(subject, str) and re.fullmatch(r"[\w/]+-v\d+", subject):
        raise UsageError(f"give the environment itself: gymnasium.make({subject!r})")
    if request.pop("callback", None) is not None:
        raise UsageError("callback needs a live environment")
    behaviour = request.pop("behaviour", None)
    if model is not None and request.get("offset") is not None:
        request["offset"], *others = selectors(request["offset"], model.states)
        if others:
            raise UsageError("offset is one state, or 'mean'")
    if model is not None:
        given = None if policy is None else native_policy(model._native, policy)
        if behaviour is not None:
            request["behaviour"] = native_policy(model._native, behaviour).rule_for(model._native)
        with finishing_writes():
            fields = _native.learn(model._native, algorithm, given, request)
        fields["_tuples"] = model._tuples
    else:
        if policy is not None or behaviour is not None:
            raise UsageError("a policy needs a Model or an environment")
        with finishing_writes():
            fields = _native.learn(None, algorithm, None, request | {"source": subject})
    if fields.get("curve") is not None:
        fields["curve"] = np.reshape(fields["curve"], (-1, 3))
    agents = fields.pop("agents")
    learned = Learned(**fields)
    if not agents:
        return learned
    learned = replace(learned, _agent=agents[0], _spaces=Spaces(None, agents[0].shape[1]))
    runs = tuple(
        replace(learned, _agent=agent, estimates=np.array([estimate]), curve=None)
        for agent, estimate in zip(agents, fields["estimates"], strict=True)
    )
    return replace(learned, runs=runs) if len(runs) > 1 else learned
