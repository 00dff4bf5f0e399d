import pickle

import numpy as np
import pandas as pd
import pytest
import rmdp


@pytest.fixture
def machine():
    return rmdp.Model.builtin("machine-replacement")


@pytest.fixture
def rule():
    return np.array([[0.9, 0.1] if wear < 7 else [0.1, 0.9] for wear in range(10)])


@pytest.fixture
def log(machine, rule, tmp_path):
    rmdp.simulate(machine, tmp_path / "log.csv", policy=rule, samples=20_000, horizon=50)
    return pd.read_csv(tmp_path / "log.csv")


def by_name(rule):
    return {wear: {"keep": keep, "replace": replace} for wear, (keep, replace) in enumerate(rule)}


def test_an_improvement_is_a_policy_whose_figures_hold(machine, rule, log):
    found = rmdp.improve(log, discount=0.95, baseline=by_name(rule), known_payoffs=True)
    truth = rmdp.evaluate(machine, found, discount=0.95).initial_value
    usual = rmdp.evaluate(machine, rule, discount=0.95).initial_value
    assert found.better
    assert (
        truth < found.guarantee < rmdp.improve(log, discount=0.95, baseline=by_name(rule)).guarantee
    )
    assert found.estimate == pytest.approx(truth, rel=0.05)
    assert found.difference == pytest.approx(truth - usual, rel=0.1)
    assert found.departures().iloc[0][["state", "action"]].tolist() == [0, "keep"]
    assert "beats the baseline" in str(pickle.loads(pickle.dumps(found)))
    assert len(found.plot().axes) == 2


def test_a_result_or_an_array_is_a_policy_to_judge(machine, rule, log):
    best = rmdp.solve(machine, discount=0.95)
    judged = rmdp.improve(log, discount=0.95, policy=best, initial=1)
    assert judged.estimate == pytest.approx(best.value[1], rel=0.05)
    numbered = log.assign(action=(log["action"] == "replace").astype(int))
    again = rmdp.improve(numbered, discount=0.95, policy=best.policy, baseline=rule, initial=1)
    assert again.estimate == pytest.approx(judged.estimate, rel=1e-3)


def test_tuple_states_keep_their_labels(log):
    paired = log.assign(**{key: [(s, "m") for s in log[key]] for key in ("state", "next_state")})
    found = rmdp.improve(paired, horizon=10, initial=(0, "m"))
    assert found.departures()["state"][0] == (0, "m")
    assert found.to_frame().columns[0] == "step"


def test_a_contradicted_baseline_is_an_error(log):
    with pytest.raises(rmdp.Error, match=r"line \d+: `baseline` never takes action 'replace'"):
        rmdp.improve(log, discount=0.95, baseline=["keep"] * 10)


def test_a_fit_covers_its_baseline(rule, log):
    fitted = rmdp.fit(log.head(30), baseline=by_name(rule), known_payoffs=True)
    assert len(fitted.visits) == 20
    assert fitted.visits.sum() == 30


def test_an_ensemble_has_each_models_value():
    wears = (0.1, 0.2, 0.4)
    models = {wear: rmdp.Model.builtin(f"machine-replacement:wear={wear}") for wear in wears}
    policy = rmdp.solve(models[0.2], discount=0.9)
    found = rmdp.ensemble(models, policy, discount=0.9)
    each = [rmdp.evaluate(model, policy, discount=0.9).initial_value for model in models.values()]
    assert found.value == pytest.approx(each)
    assert (found.mean, found.quantile(0.5)) == pytest.approx((np.mean(each), each[1]))
    assert found.to_frame()["model"].tolist() == ["0.1", "0.2", "0.4"]


def test_an_array_is_in_the_order_of_the_first_model():
    rows = [("a", "x", "a", 1.0, 1.0), ("a", "y", "a", 1.0, 9.0), ("b", "y", "b", 1.0, 2.0)]
    table = pd.DataFrame(rows, columns=["state", "action", "next_state", "probability", "cost"])
    models = [rmdp.Model.from_dataframe(own) for own in (table, table[::-1])]
    found = rmdp.ensemble(models, np.array([0, 1]), discount=0.5, initial="a")
    assert found.value == pytest.approx([2, 2])


def test_scenarios_keep_their_names_in_a_pickle():
    rows = {"state": "a", "action": "go", "next_state": "a", "probability": 1.0}
    table = pd.DataFrame(rows | {"idoutcome": ["low", "high"], "cost": [1.0, 2.0]})
    model = pickle.loads(pickle.dumps(rmdp.Model.from_dataframe(table)))
    found = rmdp.ensemble(model, ["go"], discount=0.5)
    assert dict(zip(found.models, found.value, strict=True)) == pytest.approx({"low": 2, "high": 4})
