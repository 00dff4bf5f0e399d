"""Robust Markov decision processes and robust reinforcement learning.

>>> import rmdp
>>> lake = rmdp.Model.builtin("frozenlake:8x8")
>>> solution = rmdp.solve(lake, discount=0.99, set=rmdp.KL(0.05))
>>> solution.error_bound < 1e-5
True

Keywords are the options of the ``rmdp`` command: ``--max-iterations`` is ``max_iterations``.
"""

from ._blackwell import Blackwell, PolicyMet, blackwell
from ._comparison import Comparison, Comparisons, compare
from ._conditioned import BeliefPolicy, ConditionedSolution, policy_conditioned
from ._ensemble import Ensemble, ensemble
from ._explanation import Explanation, explain
from ._improvement import Improvement, improve
from ._learned import Learned
from ._learning import learn
from ._logs import Fitted, fit, simulate
from ._model import Model
from ._native import Error, UsageError
from ._planning import BellmanStep, Solution, bellman_step, evaluate, solve
from ._sets import (
    KL,
    TV,
    ChiSquare,
    Contamination,
    CVaR,
    Interval,
    LInfinity,
    Nominal,
    UncertaintySet,
    Wasserstein,
)

__all__ = [
    "KL",
    "TV",
    "BeliefPolicy",
    "BellmanStep",
    "Blackwell",
    "CVaR",
    "ChiSquare",
    "Comparison",
    "Comparisons",
    "ConditionedSolution",
    "Contamination",
    "Ensemble",
    "Error",
    "Explanation",
    "Fitted",
    "Improvement",
    "Interval",
    "LInfinity",
    "Learned",
    "Model",
    "Nominal",
    "PolicyMet",
    "Solution",
    "UncertaintySet",
    "UsageError",
    "Wasserstein",
    "bellman_step",
    "blackwell",
    "compare",
    "ensemble",
    "evaluate",
    "explain",
    "fit",
    "improve",
    "learn",
    "policy_conditioned",
    "simulate",
    "solve",
]
