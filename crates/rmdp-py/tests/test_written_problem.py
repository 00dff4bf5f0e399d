"""Outcomes, time, a start and the user's own labels reach the solver as they were given."""

import pickle

import gymnasium
import numpy as np
import pandas as pd
import pytest
import rmdp

COLUMNS = ["state", "action", "next_state", "probability", "cost"]


@pytest.fixture
def inputs(root):
    return root / "crates/rmdp-cli/tests/inputs"


@pytest.fixture
def ring():
    rows = [
        ((0, 0), "go", (np.int64(0), 1), 1, 1),
        ((0, 1), "go", (np.int32(0), np.uint8(0)), 1, 3),
    ]
    return rmdp.Model.from_dataframe(pd.DataFrame(rows, columns=COLUMNS))


def test_equal_tuples_are_one_state_whatever_their_integers(ring):
    assert ring.states == pickle.loads(pickle.dumps(ring)).states == ((0, 0), (0, 1))
    assert ring.terminals == ()
    np.testing.assert_allclose(rmdp.solve(ring, average=True).value, 2)
    assert rmdp.solve(ring, horizon=1, initial=(0, 1)).initial_value == 3
    assert rmdp.solve(ring, horizon=1, terminal_values={(0, 0): 10}).value.tolist() == [1, 13]


def test_a_model_shows_its_terminal_states():
    model = rmdp.Model.from_dataframe(pd.DataFrame([("a", "x", "bb", 1, 1)], columns=COLUMNS))
    assert model.terminals == (1,)
    assert "1 terminal ('bb')" in repr(model)


@pytest.mark.parametrize(("name", "value"), [("initial_state", 1), ("maximize", True), ("new", 0)])
def test_setting_an_attribute_raises(ring, name, value):
    for thing in ring, rmdp.solve(ring, horizon=1), rmdp.KL(0.1):
        with pytest.raises(AttributeError):
            setattr(thing, name, value)


def test_outcomes_with_one_next_state_stay_apart():
    model = rmdp.Model.from_transitions([0, 0], [0, 0], [0, 0], [0.99, 0.01], cost=[0, 100])
    again = rmdp.Model.from_transitions(**model.transitions())
    assert rmdp.solve(again, average=True, set=rmdp.KL(0.1)).value == pytest.approx(8.051452)


def test_a_fall_from_the_slippery_cliff_is_not_averaged_with_a_harmless_stay():
    cliff = rmdp.Model.from_gymnasium(gymnasium.make("CliffWalking-v1", is_slippery=True))
    solution = rmdp.solve(cliff, discount=0.95, set=rmdp.KL(0.1))
    # Value iteration with a bisection on the tilt gives this, and so does the dual.
    assert solution.initial_value == pytest.approx(-19.9970466, abs=1e-6)
    up = np.zeros(len(cliff.states), int)
    step = rmdp.evaluate(cliff, up, horizon=1, set=rmdp.CVaR(1 / 3))
    assert step.initial_value == pytest.approx(-100)


def test_taxi_starts_as_gymnasium_says():
    taxi = rmdp.Model.from_gymnasium(gymnasium.make("Taxi-v4"))
    assert rmdp.solve(taxi, discount=0.9).initial_value == pytest.approx(-1.26, abs=0.005)


def test_an_environment_that_differs_from_its_table_is_refused():
    with pytest.raises(rmdp.Error, match="fickle_passenger"):
        rmdp.Model.from_gymnasium(gymnasium.make("Taxi-v4", fickle_passenger=True))
    scaled = gymnasium.wrappers.TransformReward(gymnasium.make("FrozenLake-v1"), lambda r: 2 * r)
    with pytest.raises(rmdp.Error, match="TransformReward"):
        rmdp.Model.from_gymnasium(scaled)


def test_steps_durations_and_columns_work_from_frames_and_arrays(inputs):
    by_age = pd.read_csv(inputs / "ageing-by-age.csv").assign(source="survey")
    with pytest.raises(rmdp.Error, match="'age'"):
        rmdp.Model.from_dataframe(by_age, normalize=True)
    ageing = rmdp.Model.from_dataframe(by_age, columns={"step": "age"})
    solution = rmdp.solve(ageing, horizon=3, terminal_values=pd.Series({"well": 10}))
    assert solution.value[0] == pytest.approx(5.89)
    assert ageing.ignored_columns == solution.ignored_columns == ("source",)
    arrays = rmdp.Model.from_transitions(**ageing.transitions())
    assert rmdp.solve(arrays, horizon=3).value[0] == pytest.approx(2.09)

    desk = rmdp.Model.from_transitions(**rmdp.Model.read(inputs / "durations.csv").transitions())
    assert rmdp.solve(desk, average=True).value == pytest.approx(3)


@pytest.mark.parametrize(
    ("initial", "mean"),
    [(1, 3), ([(0, 0), (0, 1)], 2), ([0.25, 0.75], 2.5), ({(0, 1): 0.75, (0, 0): 0.25}, 2.5)],
)
def test_a_start_is_a_state_several_or_a_distribution(ring, initial, mean):
    started = pickle.loads(pickle.dumps(ring.with_initial(initial)))
    assert rmdp.solve(started, horizon=1).initial_value == mean


def test_a_frame_of_counts_is_fitted_as_that_many_steps(inputs):
    plain = rmdp.fit(pd.read_csv(inputs / "counts.csv")).plain
    np.testing.assert_allclose(plain.transitions()["probability"], [0.99, 0.01, 1])
