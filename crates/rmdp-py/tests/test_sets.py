from dataclasses import dataclass

import numpy as np
import pytest
import rmdp

BALLS = [rmdp.TV, rmdp.KL, rmdp.ChiSquare, rmdp.Contamination, rmdp.LInfinity, rmdp.CVaR]


@pytest.fixture
def rows():
    rng = np.random.default_rng(1)
    return rng.dirichlet(np.ones(5), (40, 3)), rng.normal(size=(40, 3, 5))


@pytest.mark.parametrize("kind", BALLS)
def test_a_batch_has_the_planner_s_worst_cases(kind, rows):
    p, z = rows
    radii = np.linspace(0.05, 0.9, 120).reshape(40, 3)
    values, weights = kind(radii).worst_case(p, z)
    state, outcome = np.divmod(np.arange(p.size), 5)
    model = rmdp.Model.from_transitions(state, 0 * state, 120 + outcome, p.ravel(), cost=z.ravel())
    solved = rmdp.solve(model, horizon=1, set=kind(radii.ravel()), support="listed")
    np.testing.assert_allclose(values.ravel(), solved.value[:120], atol=1e-9)
    np.testing.assert_allclose((weights * z).sum(axis=-1), values, atol=1e-9)
    np.testing.assert_allclose(weights.sum(axis=-1), 1, atol=1e-12)


def test_a_large_batch_meets_the_conditions_of_the_kl_optimum():
    rng = np.random.default_rng(2)
    p, z = rng.dirichlet(np.full(16, 5), 20_000), rng.random((20_000, 16))
    radii = rng.uniform(0.01, 0.2, 20_000)
    tilt = np.log((q := rmdp.KL(radii).worst_case(p, z)[1]) / p)
    np.testing.assert_allclose((q * tilt).sum(axis=1), radii, atol=1e-9)
    tilt, z = (own - own.mean(axis=1, keepdims=True) for own in (tilt, z))
    slopes = (tilt * z).sum(axis=1) / (z * z).sum(axis=1)
    np.testing.assert_allclose(tilt, slopes[:, None] * z, atol=1e-7)
    assert slopes.min() > 0


def test_rows_broadcast_and_may_be_single_or_none():
    value, weights = rmdp.TV(0.25).worst_case([0.5, 0.5], [0, 8])
    assert (value, list(weights)) == (6, [0.25, 0.75])
    costs = np.array([[0, 4], [8, 0]], np.float32).T
    assert list(rmdp.Nominal().worst_case([0.25, 0.75], costs)[0]) == [6, 1]
    assert rmdp.KL(0.1).worst_case([1, 0], np.empty((0, 2)))[1].shape == (0, 2)


@pytest.mark.parametrize(
    ("chosen", "p", "z", "cause"),
    [
        (rmdp.KL(0.1), [[1, 0], [0.5, 0.6]], [0, 1], "row 1.*sum to 1"),
        (rmdp.KL(0.1), [1, 0], [0, np.nan], "finite"),
        (rmdp.KL(0.1), [1, 0], [0], "equally long"),
        (rmdp.KL([0.1] * 3), np.eye(2), [0, 1], "broadcast"),
        (rmdp.KL([0.1, -1]), np.eye(2), [0, 1], "radius"),
        (rmdp.Wasserstein(0.1), [1, 0], [0, 1], "more than a row"),
    ],
)
def test_a_bad_batch_is_refused(chosen, p, z, cause):
    with pytest.raises(rmdp.Error, match=cause):
        chosen.worst_case(p, z)


@dataclass
class Mixture(rmdp.UncertaintySet):
    share: float

    def worst_case(self, probabilities, costs):
        weights = (1 - self.share) * probabilities
        weights[np.argmax(costs)] += self.share
        return weights @ costs, weights


@pytest.mark.parametrize(
    "criterion",
    [{"discount": 0.9}, {"average": True}, {"horizon": 4}, {"until": 0, "optimistic": True}],
)
def test_a_set_written_in_python_solves_like_ours(arrays, criterion):
    model = rmdp.Model.from_quantecon(np.abs(arrays[0]), arrays[1])
    own = rmdp.solve(model, set=Mixture(0.2), **criterion)
    ours = rmdp.solve(model, set=rmdp.Contamination(0.2, support="listed"), **criterion)
    assert own.converged
    assert np.abs(own.value - ours.value).max() <= own.error_bound + ours.error_bound


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("reply", "error", "cause"),
    [
        (lambda p, z: 1 // 0, ZeroDivisionError, "zero"),
        (lambda p, z: p @ z, rmdp.Error, "a value and its weights"),
        (lambda p, z: (p @ z, 2 * p), rmdp.Error, "no distribution"),
        (lambda p, z: (p @ z + 1, p), rmdp.Error, "its weights give"),
    ],
)
def test_a_faulty_set_ends_the_solve_with_its_cause(pump, reply, error, cause, threads):
    faulty = type("Faulty", (rmdp.UncertaintySet,), {"worst_case": staticmethod(reply)})
    with pytest.raises(error, match=cause):
        rmdp.solve(pump, discount=0.9, set=faulty(), threads=threads)
