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


def test_average_cost_along_a_trajectory_takes_a_state_as_its_offset(pump):
    options = {"average": True, "set": rmdp.KL(0.1)}
    learned = rmdp.learn(pump, "q", samples=1e6, offset="good", **options)
    np.testing.assert_allclose(learned.value, rmdp.solve(pump, **options).value, rtol=0.02)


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


def test_deep_q_keeps_to_masks_and_finds_the_worst_case():
    learned = rmdp.learn(Masked(), "deep-q", samples=3e4, discount=0.7, set=rmdp.CVaR(0.5))
    learned, last = pickle.loads(pickle.dumps(learned)), (12, np.zeros(2))
    assert learned.act(last, Masked.mask) == 7
    assert learned.act(last, [0, 1, 0]) == 6
    assert learned.value_of(last, Masked.mask) == pytest.approx(0.6 / (1 - 0.4 * 0.7), rel=0.1)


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


def test_a_resumed_run_equals_an_unbroken_one_and_nears_the_planner(pump, tmp_path):
    options = {"discount": 0.9, "set": rmdp.KL(0.1), "runs": 2, "curve": True}
    whole = rmdp.learn(pump, "plug-in", samples=2e5, **options)
    rmdp.learn(pump, "plug-in", samples=5e4, save=tmp_path / "run", **options)
    resumed = rmdp.learn(pump, "plug-in", samples=2e5, resume=tmp_path / "run", **options)
    np.testing.assert_equal((resumed.value, resumed.curve), (whole.value, whole.curve))
    exact = rmdp.solve(pump, discount=0.9, set=rmdp.KL(0.1))
    np.testing.assert_allclose(whole.value, exact.value, rtol=0.02)
    assert whole.policy_value == pytest.approx(whole.exact)


def test_a_policy_fitted_to_a_data_frame_keeps_its_promise(pump, tmp_path):
    rmdp.simulate(pump, tmp_path / "log.csv", samples=20_000, horizon=20)
    fitted = rmdp.fit(pd.read_csv(tmp_path / "log.csv"), confidence=0.99)
    assert fitted.visits.sum() == 20_000
    promise = rmdp.solve(fitted.model, discount=0.9)
    truth = rmdp.evaluate(pump, promise, discount=0.9)
    promised = dict(zip(promise.states, promise.value, strict=True))
    for state, value in zip(truth.states, truth.value, strict=True):
        assert value <= promised[state] <= 3 * value


def test_a_fitted_policy_meets_the_true_model_by_name_and_at_its_worst_where_it_has_no_action(pump):
    log = [["broken", "replace", "good", 30], ["good", "run", "worn", 0]]
    fitted = rmdp.fit(pd.DataFrame(log, columns=["state", "action", "next_state", "cost"]))
    truth = rmdp.evaluate(pump, rmdp.solve(fitted.model, discount=0.9), discount=0.9)
    either = [rmdp.evaluate(pump, [0, action, 2], discount=0.9).value for action in (0, 1)]
    np.testing.assert_allclose(truth.value, np.max(either, axis=0))


def test_a_policy_conditioned_guarantee_holds_on_the_true_model(tmp_path):
    world = rmdp.Model.builtin("gridworld")
    rmdp.simulate(world, tmp_path / "log.csv", episodes=50, horizon=15)
    options = {"log": tmp_path / "log.csv", "run_on": world}
    found = rmdp.policy_conditioned("gridworld", starts=0, **options)
    assert found.support_only_return - 1e-9 <= found.worst_case_return <= found.model_return + 1e-9
    found.policy.write(tmp_path / "policy.json")
    policy = rmdp.BeliefPolicy.read(tmp_path / "policy.json")
    again = rmdp.policy_conditioned("gridworld", policy=policy, **options)
    assert again.model_return == found.model_return
    assert policy.act([world.initial_state], seed=0) in range(len(policy.actions))
