import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import rmdp
from matplotlib import pyplot

QUESTION = {"discount": 0.9, "set": rmdp.KL(0.1)}
RULE = {"good": "run", "worn": "service", "broken": "replace"}


def chain(states, actions=("go",)):
    rows = [
        (state, action, after, 1.0, place + 1.0)
        for place, (state, after) in enumerate(zip(states, states[1:], strict=False))
        for action in actions
    ]
    titles = ["state", "action", "next_state", "probability", "cost"]
    return rmdp.Model.from_dataframe(pd.DataFrame(rows, columns=titles))


@pytest.mark.parametrize(
    "states",
    [
        [0, 1, 2],
        [10, 20, -5],
        ["0", "1", "2"],
        [0.5, 1.0, 2.5],
        ["a", "b", "7"],
        [(0, "x"), (1, "y"), (2, "x")],
    ],
)
def test_a_frame_has_the_user_s_own_labels(states):
    frame = rmdp.solve(chain(states), total=True).to_frame()
    assert dict(zip(frame["state"], frame["value"], strict=True)) == pytest.approx(
        dict(zip(states, [3, 2, 0], strict=True))
    )
    assert list(frame["action"].dropna()) == ["go", "go"]


@pytest.mark.parametrize(
    "form",
    [
        dict,
        pd.Series,
        lambda rule: list(rule.values()),
        lambda rule: pd.Series(list(rule.values())),
        lambda rule: {state: {action: 1} for state, action in rule.items()},
        *(
            lambda rule, make=make: make({"state": list(rule), "action": list(rule.values())})
            for make in (pd.DataFrame, pl.DataFrame, pa.table)
        ),
    ],
)
def test_a_policy_is_the_same_in_every_form(pump, form):
    assert list(rmdp.evaluate(pump, form(RULE), **QUESTION).policy) == [0, 1, 2]


def test_a_policy_by_name_may_have_steps_tuples_and_slips(pump):
    steps = rmdp.evaluate(pump, [RULE, ["run", "run", "replace"]], horizon=2)
    assert [steps.policy_at(step)[1] for step in (0, 1)] == [1, 0]
    moves = chain(["a", "b", "c"], actions=[(0, 1), (1, 0)])
    assert list(rmdp.evaluate(moves, [(1, 0), (0, 1), None], total=True).policy) == [1, 0, -1]
    for policy, cause in [(RULE | {"worn": "fly"}, "fly"), (["run"], "1 actions for 3 states")]:
        with pytest.raises(rmdp.Error, match=cause):
            rmdp.evaluate(pump, policy, **QUESTION)


@pytest.mark.parametrize(
    "question",
    [QUESTION, {"horizon": 6}, {"discount": 0.9, "set": rmdp.TV(0.4, rectangular="s")}],
)
def test_a_policy_s_frame_gives_its_values_back(arrays, question):
    model = rmdp.Model.from_quantecon(*arrays)
    solution = rmdp.solve(model, **question)
    again = rmdp.evaluate(model, solution.policy_frame(), **question)
    np.testing.assert_allclose(again.value, solution.value, atol=1e-6)


def test_the_first_step_does_not_pass_for_a_whole_policy(pump):
    with pytest.raises(rmdp.Error, match="step"):
        rmdp.evaluate(pump, rmdp.solve(pump, horizon=30).to_frame(), horizon=30)


def test_every_other_result_has_a_frame(pump, tmp_path):
    rmdp.simulate(pump, tmp_path / "log.csv", samples=500)
    assert rmdp.fit(tmp_path / "log.csv").to_frame()["visits"].sum() == 500
    check = rmdp.blackwell(pump)
    assert check.to_frame()["average_optimal"].iloc[-1]
    assert list(check.policies[-1].to_frame()["state"]) == list(RULE)
    learned = rmdp.learn(pump, "q", samples=1000, discount=0.5)
    assert list(learned.to_frame()["value"]) == list(learned.value)
    rmdp.simulate(rmdp.Model.builtin("gridworld"), tmp_path / "log.csv", episodes=50, horizon=15)
    conditioned = rmdp.policy_conditioned(
        "gridworld", log=tmp_path / "log.csv", starts=0, max_iterations=3
    )
    assert list(conditioned.to_frame()["feature"]) == conditioned.features
    rows = rmdp.compare(pump, set=rmdp.TV, radii=[0, 0.2], discount=0.9)
    assert list(rows.to_frame()["radius"]) == [0, 0.2]
    assert list(np.flatnonzero(rows[1].to_frame()["differs"])) == rows[1].differing


def test_a_model_s_own_set_is_compared(root):
    model = rmdp.Model.read(root / "crates/rmdp-cli/tests/reference/interval.csv")
    (row,) = rmdp.compare(model, discount=0.9)
    np.testing.assert_allclose(row.robust_worst_case.value, rmdp.solve(model, discount=0.9).value)
    assert row.radius is None


def test_an_explanation_matches_linear_algebra(arrays):
    rewards, kernel = arrays
    model, states = rmdp.Model.from_quantecon(rewards, kernel), np.arange(12)
    found = pickle.loads(pickle.dumps(rmdp.explain(model, **QUESTION)))
    value, visits, price = (
        found.to_frame()[key].to_numpy().reshape(12, 3) for key in ("value", "visits", "price")
    )
    worst, weights = QUESTION["set"].worst_case(kernel, -found.value)
    np.testing.assert_allclose(value, rewards - 0.9 * worst, atol=1e-6)
    robust, nominal = (
        np.linalg.inv(np.eye(12) - 0.9 * rows[states, found.policy]) for rows in (weights, kernel)
    )
    np.testing.assert_allclose(visits.sum(axis=1), robust.mean(axis=0), atol=1e-6)
    assert found.nominal_value == pytest.approx((nominal @ rewards[states, found.policy]).mean())
    assert price.sum() == pytest.approx(found.initial_value - found.nominal_value)
    margins = np.diff(np.sort(value, axis=1))[:, -1]
    np.testing.assert_allclose(found.closest()["margin"], np.sort(margins), atol=1e-6)
    assert "more data would pay" in str(found)


def test_a_bellman_step_is_the_best_worst_case(arrays):
    rewards, kernel = arrays
    values = np.linspace(-3, 5, 12)
    step = rmdp.bellman_step(rmdp.Model.from_quantecon(*arrays), values, **QUESTION)
    action_values = rewards - 0.9 * QUESTION["set"].worst_case(kernel, -values)[0]
    np.testing.assert_allclose(step.value, action_values.max(axis=1), atol=1e-9)
    assert list(step.to_frame()["action"]) == list(action_values.argmax(axis=1))


@pytest.mark.parametrize(
    "form", [lambda s: s, lambda s: s.value if s.bias is None else s.bias, lambda s: s.to_frame()]
)
@pytest.mark.parametrize("question", [QUESTION, {"average": True, "set": rmdp.KL(0.1)}])
def test_a_warm_start_saves_sweeps(arrays, form, question):
    model = rmdp.Model.from_quantecon(*arrays)
    cold = rmdp.solve(model, **question)
    warm = rmdp.solve(model, warm_start=form(cold), **question)
    assert warm.iterations < cold.iterations
    np.testing.assert_allclose(warm.value, cold.value, atol=1e-6)


def test_heat_maps_hold_the_solution_and_keep_names_as_text(pump):
    model = chain([(1, "$a"), (0, "$a"), (0, "$\\b$"), (1, "$\\b$")])
    figure = rmdp.solve(model, total=True).plot()
    figure.canvas.draw()
    np.testing.assert_allclose(figure.axes[1].images[0].get_array(), [[5, 3], [6, 0]])
    by_step = rmdp.solve(pump, horizon=30)
    cells = by_step.plot().axes[0].images[0].get_array()
    assert cells.T.tolist() == [list(by_step.policy_at(step)) for step in range(30)]
    pyplot.close("all")


def test_charts_hold_their_results(pump):
    def heights(result):
        return list(result.plot().axes[0].lines[0].get_ydata())

    solution = rmdp.solve(pump, **QUESTION)
    assert heights(solution) == list(solution.value)
    rows = rmdp.compare(pump, set=rmdp.TV, radii=[0.2, 0], discount=0.9)
    assert heights(rows) == [row.overall["robust_worst_case"] for row in rows[::-1]]
    learned = rmdp.learn(pump, "q", samples=1000, discount=0.5, curve=True)
    assert heights(learned) == list(learned.curve[:, 1])
    pyplot.close("all")


def test_numbers_that_name_actions_are_not_taken_for_indices():
    model = chain(["a", "b", "a"], actions=[1, 2, 3])
    for policy in (pd.Series([1, 2], name="action"), np.array([0, 1]), [0, 1]):
        assert list(rmdp.evaluate(model, policy, discount=0.5).policy) == [0, 1]
    assert list(rmdp.evaluate(model, [3, 1], discount=0.5).policy) == [2, 0]
    with pytest.raises(rmdp.UsageError, match="names or their indices"):
        rmdp.evaluate(model, [1, 2], discount=0.5)


def test_rounding_is_not_ranked_as_a_price(arrays):
    text = str(rmdp.explain(rmdp.Model.from_quantecon(*arrays), discount=0.9))
    assert "too small to tell" in text
    assert "more data" not in text
