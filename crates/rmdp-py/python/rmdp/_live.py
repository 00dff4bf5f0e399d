"""Runs in live environments, with their curves, callbacks and checkpoints."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from . import _native
from ._environment import Live, Record, live_rule
from ._learned import Learned
from ._native import Error, UsageError
from ._policy import PolicyLike
from ._signals import finishing_writes
from ._spaces import is_continuous

NETWORKS = ("deep-q", "actor-critic")


def learn_live(
    environment: Any, algorithm: str, policy: PolicyLike | None, request: dict[str, Any]
) -> Learned:
    """Make the runs one after another, since they share the environments."""
    # A live run takes one thread, which is within any limit.
    request.pop("threads", None)
    save, resume, curve, callback = (
        request.pop(name, None) for name in ("save", "resume", "curve", "callback")
    )
    others = request.pop("scenarios", None) or ()
    if not isinstance(others, Sequence):
        raise UsageError("scenarios must be a list of environments")
    runs = _Runs([environment, *others], algorithm, policy, request)
    if resume is not None:
        runs.resume(resume)
        runs.save(save)
    with finishing_writes():
        each = [runs.finish(run, save, bool(curve), callback) for run in range(len(runs.lives))]
    return each[0] if len(each) == 1 else _together(each)


class _Runs:
    def __init__(
        self, scenarios: list[Any], algorithm: str, policy: Any, request: dict[str, Any]
    ) -> None:
        as_vectors = algorithm.lower() in NETWORKS
        is_ball = "wasserstein" in str(request.get("set")).lower()

        def as_rule(given: Any) -> Any:
            shape = Live(scenarios[0], as_vectors=as_vectors).shape
            return live_rule(given, shape)

        rule = None if policy is None else as_rule(policy)
        if request.get("behaviour") is not None:
            request["behaviour"] = as_rule(request["behaviour"])
        self.lives: list[list[Live]] = []
        self._seed = request["seed"]

        def environments(_run: int) -> list[Live]:
            self.lives.append([Live(scenario, as_vectors=as_vectors) for scenario in scenarios])
            if len(scenarios) > 1 and not as_vectors:
                raise UsageError("only deep-q and the actor-critic take scenarios")
            if as_vectors and is_ball and not is_continuous(scenarios[0].observation_space):
                raise UsageError("a network's wasserstein ball needs observations of real numbers")
            for live in self.lives[-1]:
                live.record, live.policy = self.lives[-1][0].record, rule
            return self.lives[-1]

        self._native = _native.LiveRuns(environments, algorithm, as_vectors, rule, request)

    def resume(self, path: Any) -> None:
        for lives, kept in zip(self.lives, json.loads(self._native.resume(path)), strict=True):
            record = Record(**kept)
            for live in lives:
                live.record = record
        if (drawn := max(self._native.samples)) > self._native.total:
            raise UsageError(f"samples is the total, and {drawn} have been drawn already")

    def save(self, path: Any) -> None:
        if path is not None:
            self._native.save(path, json.dumps([asdict(lives[0].record) for lives in self.lives]))

    def finish(
        self, run: int, save: Any, curve: bool, callback: Callable[[Learned], object] | None
    ) -> Learned:
        drawn, record = self._native.samples[run], self.lives[run][0].record
        for live in self.lives[run]:
            live.seed = int(self._seed) + run + drawn
        while drawn < self._native.total:
            drawn = self._native.advance(run)
            returns, record.returns = record.returns, []
            mean = sum(returns) / len(returns) if returns else math.nan
            record.curve.append([drawn, math.nan, mean])
            so_far = self._so_far(run, curve) if curve or callback else None
            self.save(save)
            if callback is not None and so_far is not None:
                callback(so_far)
        return self._learned(run, curve)

    def _so_far(self, run: int, curve: bool) -> Learned | None:
        """A table may have no estimate yet, which must not end the run."""
        try:
            return self._learned(run, curve)
        except Error:
            return None

    def _learned(self, run: int, curve: bool) -> Learned:
        live = self.lives[run][0]
        record = live.record
        played = record.played if record.masks and live.policy is None else None
        fields = {"_policy": None, "value": np.empty(0), "unvisited": 0}
        found: dict[str, Any] = fields | self._native.fields(run, played)
        agent = found.get("_agent")
        estimate = agent.decide(*record.start)[1] if agent else found["value"][record.start]
        record.curve[-1][1] = float(estimate)
        return Learned(
            **found,
            samples=self._native.samples[run],
            estimates=np.array([estimate]),
            curve=np.array(record.curve, float) if curve else None,
            run=run,
            _spaces=live.spaces,
        )


def _together(runs: list[Learned]) -> Learned:
    values = np.array([run.value for run in runs])
    curves = [run.curve for run in runs if run.curve is not None]
    return replace(
        runs[0],
        value=values.mean(axis=0),
        half_width=np.array(_native.half_widths(values.T.tolist()), float),
        unvisited=max(run.unvisited for run in runs),
        estimates=np.concatenate([run.estimates for run in runs if run.estimates is not None]),
        curve=_mean_curve(curves) if curves else None,
        runs=tuple(runs),
    )


def _mean_curve(curves: list[Any]) -> Any:
    """A resumed run may have a point, at an earlier total, that the others lack."""
    shared = list(set.intersection(*({*curve[:, 0]} for curve in curves)))
    return np.mean([curve[np.isin(curve[:, 0], shared)] for curve in curves], axis=0)
