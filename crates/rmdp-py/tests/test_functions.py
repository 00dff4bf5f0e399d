import itertools

import numpy as np
import pytest
import rmdp

DEMAND = np.arange(101)
BEYOND = np.exp(-(x := (DEMAND - 0.5).clip(0))) * (1 + x + x**2 / 2 + x**3 / 6)
CHANCES = BEYOND - np.append(BEYOND[1:], 0)


def day(stock, order, demand=DEMAND):
    fresh, old = stock
    left, waste = np.clip(fresh + old - demand, 0, fresh), np.maximum(old - demand, 0)
    short = np.maximum(demand - fresh - old, 0)
    return CHANCES[demand], (order, left), 3 * order + 5 * short + 7 * waste + left


def one_day(stock, order):
    chances, (_, left), costs = day(stock, order)
    return zip(chances, zip(itertools.repeat(order), left), costs, strict=True)


@pytest.mark.parametrize(
    "build",
    [
        lambda: rmdp.Model.from_function(day, 11, states=(11, 11), initial=(0, 0), vectorized=True),
        lambda: rmdp.Model.from_function(
            one_day, 11, states=(11, range(10, -1, -1)), initial=(0, 0)
        ),
        lambda: rmdp.Model.from_function(one_day, range(11), initial=(0, 0)),
        lambda: rmdp.Model.builtin("perishable"),
    ],
)
def test_every_form_of_the_perishable_shop_has_the_reference_values(build):
    model = build()
    assert str(model.states[model.initial_state]) == "(0, 0)"
    for chosen, value in [(None, 1510.470057), (rmdp.KL(0.05), 1785.070476)]:
        solution = rmdp.solve(model, discount=0.99, set=chosen, tolerance=1e-7)
        assert solution.value[model.initial_state] == pytest.approx(value, abs=1e-6)


def test_labels_stay_and_a_state_with_no_outcomes_is_terminal():
    def bet(wealth, stake):
        if -2 < wealth < 2 and stake == "one":
            yield 0.4, wealth + 1, wealth == 1
            yield 0.6, wealth - 1, 0
            yield 0, "never", np.nan

    model = rmdp.Model.from_function(bet, ["none", "one"], initial=0, maximize=True)
    assert (list(model.states), list(model.actions)) == ([0, 1, -1, 2, -2], ["none", "one"])
    assert model.terminals == (3, 4)
    assert rmdp.solve(model, total=True).value[0] == pytest.approx(1 / (1 + 1.5**2))
    assert model.with_initial(-1).initial_state == 2
    winning = rmdp.solve(model, reach=[2], maximize=True)
    assert winning.value[0] == pytest.approx(1 / (1 + 1.5**2))
    with pytest.raises(rmdp.UsageError, match="no state 4"):
        model.with_initial(4)


def test_labels_that_numpy_would_change_are_refused():
    with pytest.raises(rmdp.UsageError, match="all numbers or all strings"):
        rmdp.Model.from_function(lambda s, _: (1, s, 0), ["wait", 1], states=1, vectorized=True)


def test_both_forms_keep_to_what_is_allowed():
    options = {"states": range(-2, 3), "allowed": lambda s, a: abs(s + a) <= 2, "initial": -1}
    plain = rmdp.Model.from_function(lambda s, a: [(1, s + a, s)], [-1, 1], **options)
    fast = rmdp.Model.from_function(lambda s, a: (1, s + a, s), [-1, 1], vectorized=True, **options)
    np.testing.assert_equal(plain.transitions(), fast.transitions())
    assert (plain.transition_count, fast.initial_state) == (8, 1)


@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda bad: (1 - 0.5 * bad, 10, 0), "sum to 0.5"),
        (lambda bad: (1 - bad, 10, 0), "sum to 0,"),
        (lambda bad: (np.where(bad, np.nan, 1), 10, 0), "NaN is not a probability"),
        (lambda bad: (1, 10, np.where(bad, np.nan, 0)), "not finite"),
        (lambda bad: (1, 10 - bad, 0), "next state '9' is out of range"),
        (lambda bad: (1, 10, 1 // int(not np.any(bad))), "ZeroDivisionError"),
    ],
)
def test_a_bad_function_is_refused_with_the_state_the_action_and_the_cause(
    vectorized, fault, cause
):
    def function(state, action):
        outcome = fault(1 * ((state == 77) & (action == "b")))
        return outcome if vectorized else [outcome]

    with pytest.raises(rmdp.Error, match=f"state '77', action 'b': .*{cause}"):
        rmdp.Model.from_function(function, ["a", "b"], states=range(10, 99), vectorized=vectorized)


def test_an_exploration_that_does_not_end_stops_at_its_limit():
    with pytest.raises(rmdp.Error, match="limit of 500 states"):
        rmdp.Model.from_function(lambda s, _: [(1, s + 1, 0)], 1, initial=0, limit=500)
    with pytest.raises(rmdp.UsageError, match="limit"):
        rmdp.Model.from_function(day, 1, states=(10**6, 10**6), vectorized=True)


def test_progress_shows_when_asked_for(capsys):
    rmdp.Model.from_function(day, 11, states=(11, 11), vectorized=True, progress=True)
    assert "121 of 121 states" in capsys.readouterr().err
