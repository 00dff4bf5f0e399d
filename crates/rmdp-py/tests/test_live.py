import itertools
import pickle

import gymnasium
import numpy as np
import pandas as pd
import pytest
import rmdp


class Corridor(gymnasium.Env):
    """Action 1 moves on with probability 0.8, and leaving state 12 pays 1 and ends the episode."""

    observation_space = gymnasium.spaces.Discrete(4, start=10)
    action_space = gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = 10
        return self.state, {}

    def step(self, action):
        self.state += int(action == 1 and self.np_random.random() < 0.8)
        return self.state, float(self.state == 13), self.state == 13, False, {}


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        ("q", {}),
        ("q", {"exploration": 0.3}),
        ("td", {"policy": [1] * 4}),
        ("tdc", {"policy": [1] * 4}),
    ],
)
def test_online_learners_find_the_worst_case_of_a_live_environment(algorithm, options):
    # The time limit truncates most episodes, which must not count as ending them.
    environment = gymnasium.wrappers.TimeLimit(Corridor(), 4)
    learned = rmdp.learn(
        environment, algorithm, samples=1e5, discount=0.7, set=rmdp.Contamination(0.1), **options
    )
    beta = 0.7 * 0.9
    last, onwards = 0.8 / (1 - 0.2 * beta), 0.8 * beta / (1 - 0.2 * beta)
    np.testing.assert_allclose(learned.value[:3], last * onwards ** np.arange(2, -1, -1), rtol=0.03)
    assert learned.policy[:3].tolist() == [1, 1, 1]


@pytest.mark.parametrize("name", ["FrozenLake-v1", "Taxi-v4"])
def test_a_policy_learned_live_can_be_evaluated_on_the_environment_s_model(name):
    environment = gymnasium.make(name)
    model = rmdp.Model.from_gymnasium(environment)
    learned = rmdp.learn(environment, "q", samples=3000, discount=0.9)
    values = [
        rmdp.evaluate(model, given, discount=0.9).value for given in (learned, learned.policy)
    ]
    np.testing.assert_equal(*values)


def test_a_result_meets_a_live_environment_by_the_names_of_its_actions():
    rows = {"state": [0, 1, 2], "action": 1, "next_state": [1, 2, 3], "probability": 1, "reward": 0}
    onwards = rmdp.solve(rmdp.Model.from_dataframe(pd.DataFrame(rows)), discount=0.5)
    assert onwards.policy.tolist() == [0, 0, 0, -1]
    learned = rmdp.learn(Corridor(), "td", policy=onwards, samples=1e4, discount=0.5)
    assert learned.value[2] == pytest.approx(0.8 / 0.9, rel=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_one_fall_from_the_cliff_does_not_become_nature_s_choice(seed):
    environment, options = gymnasium.make("CliffWalking-v1"), {"discount": 0.99}
    options["set"] = rmdp.Contamination(0.1)
    learned = rmdp.learn(environment, "q", samples=1e5, seed=seed, **options)
    model = rmdp.Model.from_gymnasium(environment)
    exact = rmdp.solve(model, expected_costs=True, **options)
    assert learned.value[36] > 1.2 * exact.value.min()


@pytest.mark.parametrize("options", [{}, {"behaviour": np.full((4, 2), 0.5)}])
def test_a_live_environment_takes_any_set(options):
    # The worst half of the outcomes move on with probability 0.6.
    learned = rmdp.learn(Corridor(), "q", samples=2e5, discount=0.7, set=rmdp.CVaR(0.5), **options)
    assert learned.value[2] == pytest.approx(0.6 / (1 - 0.4 * 0.7), rel=0.02)


class Masked(Corridor):
    """The corridor, seen as a tuple. Action 7 moves on, and 5 is never allowed."""

    observation_space = gymnasium.spaces.Tuple(
        [Corridor.observation_space, gymnasium.spaces.Box(0, 1, (2,))]
    )
    action_space = gymnasium.spaces.Discrete(3, start=5)
    mask = (0, 1, 1)

    def reset(self, *, seed=None, options=None):
        return (super().reset(seed=seed)[0], np.zeros(2)), {"action_mask": self.mask}

    def step(self, action):
        assert action in (6, 7)
        state, *rest, _ = super().step(action - 6)
        return (state, np.zeros(2)), *rest, {"action_mask": self.mask}


@pytest.mark.parametrize("algorithm", ["deep-q", "actor-critic"])
def test_networks_keep_to_masks_and_find_the_worst_case(algorithm):
    learned = rmdp.learn(Masked(), algorithm, samples=3e4, discount=0.7, set=rmdp.CVaR(0.5))
    learned, last = pickle.loads(pickle.dumps(learned)), (12, np.zeros(2))
    assert learned.act(last, Masked.mask) == 7
    assert learned.act(last, [0, 1, 0]) == 6
    assert learned.value_of(last, Masked.mask) == pytest.approx(0.6 / (1 - 0.4 * 0.7), rel=0.1)
    assert learned.probabilities(last, Masked.mask) == pytest.approx([0, 0, 1], abs=0.01)
    assert np.isnan(learned.action_values(last, Masked.mask)).tolist() == [True, False, False]


def test_deep_q_names_what_is_wrong_with_an_environment():
    def learn(environment):
        rmdp.learn(environment, "deep-q", samples=1e9, discount=0.9)

    cart = gymnasium.make("CartPole-v1")
    with pytest.raises(rmdp.Error, match="NaN at place 0"):
        learn(gymnasium.wrappers.TransformObservation(cart, lambda x: x * np.nan, None))
    with pytest.raises(rmdp.Error, match="does not fit"):
        learn(gymnasium.wrappers.TransformObservation(cart, lambda x: x[:3], None))
    with pytest.raises(ZeroDivisionError):
        learn(gymnasium.wrappers.TransformReward(cart, lambda _: 1 // 0))
    with pytest.raises(rmdp.UsageError, match="actions are Discrete"):
        learn(gymnasium.make("Pendulum-v1"))
    with pytest.raises(rmdp.UsageError, match="real numbers"):
        rmdp.learn(Masked(), "deep-q", samples=10, discount=0.9, set=rmdp.Wasserstein(0.1))


def test_a_table_acts_on_a_live_environment_s_own_numbers():
    learned = rmdp.learn(Corridor(), "q", samples=1e4, discount=0.5)
    assert (learned.act(12), learned.value_of(12)) == (1, learned.value[2])


def test_a_seed_fixes_a_live_run():
    def run(seed):
        return rmdp.learn(Corridor(), "q", samples=500, discount=0.9, seed=seed).value.tolist()

    assert run(1) == run(1) != run(2)


def test_an_environment_s_exception_comes_through():
    class Broken(Corridor):
        def step(self, action):
            raise ZeroDivisionError("in the physics")

    with pytest.raises(ZeroDivisionError, match="in the physics"):
        rmdp.learn(Broken(), "q", samples=1e9, discount=0.9)


def test_what_cannot_run_live_says_what_can():
    with pytest.raises(rmdp.UsageError, match="q, td or tdc"):
        rmdp.learn(Corridor(), "mlmc-q", samples=10, discount=0.9)
    with pytest.raises(rmdp.UsageError, match="Discrete"):
        rmdp.learn(gymnasium.make("CartPole-v1"), "q", samples=10, discount=0.9)


class MaskedTable(Masked):
    observation_space = gymnasium.spaces.Tuple(
        [Corridor.observation_space, gymnasium.spaces.Discrete(2, start=-1)]
    )

    def reset(self, *, seed=None, options=None):
        (state, _), info = super().reset(seed=seed)
        return (state, -1), info

    def step(self, action):
        (state, _), *rest = super().step(action)
        return (state, -1), *rest


@pytest.mark.parametrize("mask", [(0, 1, 1), (0, 0, 1)])
def test_a_table_takes_tuples_and_keeps_to_masks(mask):
    environment = MaskedTable()
    environment.mask = mask
    learned = rmdp.learn(environment, "q", samples=5e4, discount=0.7)
    assert learned.policy[:6:2].tolist() == [2, 2, 2]
    assert (learned.act((12, -1)), learned.act((12, -1), [0, 1, 0])) == (7, 6)
    assert learned.value_of((12, -1)) == pytest.approx(0.8 / (1 - 0.2 * 0.7), rel=0.03)
    assert learned.mean_return(environment, 10) == 1


def test_a_mask_that_varies_within_a_state_does_not_hide_the_best_action():
    class Flickering(MaskedTable):
        def step(self, action):
            self.mask = (0, 1, int(self.np_random.random() < 0.2))
            return super().step(action)

    learned = rmdp.learn(Flickering(), "q", samples=5e4, discount=0.9)
    assert learned.policy[:6:2].tolist() == [2, 2, 2]


def test_the_worst_of_two_live_environments_is_learned():
    halved = gymnasium.wrappers.TransformReward(Corridor(), lambda reward: reward / 2)
    options = {"samples": 2e4, "discount": 0.7, "scenarios": [halved]}
    worst, mixed = (rmdp.learn(Corridor(), "deep-q", set=s, **options) for s in (None, "nominal"))
    exact = 0.8 / (1 - 0.2 * 0.7)
    assert [worst.value_of(12), mixed.value_of(12)] == pytest.approx(
        [exact / 2, 0.75 * exact], rel=0.1
    )


@pytest.mark.parametrize("algorithm", ["q", "deep-q"])
def test_several_runs_each_have_a_curve_and_reach_the_callback(algorithm):
    seen = {}

    def test(so_far):
        seen[so_far.run, so_far.samples] = so_far.mean_return(Corridor(), 2, limit=30)

    options = {"discount": 0.7, "runs": 2, "curve": True, "callback": test}
    learned = rmdp.learn(Corridor(), algorithm, samples=7000, **options)
    first, second = (run.curve for run in learned.runs)
    assert seen[0, 7000] == seen[1, 7000] == first[-1, 2] == 1
    assert [samples for run, samples in seen if run] == second[:, 0].tolist()
    assert first[-1, 1] != second[-1, 1]
    np.testing.assert_allclose(learned.curve, (first + second) / 2)
    assert learned.estimates == pytest.approx(0.8 / 0.86 * (0.56 / 0.86) ** 2, rel=0.1)
    assert len(learned.plot().axes[0].lines) == 2


@pytest.mark.parametrize("algorithm", ["q", "actor-critic"])
@pytest.mark.parametrize(
    ("fault", "error"), [(lambda: np.nan, rmdp.Error), (lambda: 1 // 0, ZeroDivisionError)]
)
def test_a_failure_keeps_the_last_checkpoint(algorithm, fault, error, tmp_path):
    steps, path = itertools.count(), tmp_path / "run"
    failing = gymnasium.wrappers.TransformReward(
        Corridor(), lambda reward: reward if next(steps) < 4500 else fault()
    )
    options = {"samples": 1e4, "discount": 0.7, "curve": True}
    with pytest.raises(error):
        rmdp.learn(failing, algorithm, save=path, **options)
    points = []
    resumed = rmdp.learn(Corridor(), algorithm, resume=path, callback=points.append, **options)
    assert (points[0].samples, resumed.curve[0, 0]) == (5000, 100)
    assert resumed.value_of(12) == pytest.approx(0.8 / 0.86, rel=0.1)
    with pytest.raises(rmdp.Error, match="its set is"):
        rmdp.learn(Corridor(), algorithm, resume=path, set=rmdp.KL(0.1), **options)
