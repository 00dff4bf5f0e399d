import numpy as np
import pandas as pd
import pytest
import rmdp


def test_average_cost_along_a_trajectory_takes_a_state_as_its_offset(pump):
    options = {"average": True, "set": rmdp.KL(0.1)}
    learned = rmdp.learn(pump, "q", samples=1e6, offset="good", **options)
    np.testing.assert_allclose(learned.value, rmdp.solve(pump, **options).value, rtol=0.02)


def test_networks_from_a_built_in_simulator_act_on_its_observations():
    options = {"samples": 2e4, "discount": 0.9, "scenarios": ["pendulum:mass=1.2"], "runs": 2}
    learned = rmdp.learn("pendulum", "deep-q", **options)
    assert [run.estimates[0] for run in learned.runs] == learned.estimates.tolist()
    # Upright and falling fast to one side, it pushes to the other.
    assert learned.act([1, 0, 1]) < 2 < learned.act([1, 0, -1])
    with pytest.raises(rmdp.Error, match="3 numbers"):
        learned.act([0, 0])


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
