import numpy as np
import pytest
import rmdp
from scipy.optimize import linprog


def worst_mean(nominal, outcomes, radius):
    """The least mean within a total-variation ball, as a linear program in q and |q - p|."""
    n = len(nominal)
    eye, zeros, ones = np.eye(n), np.zeros(n), np.ones(n)
    rows = np.vstack([np.hstack([eye, -eye]), np.hstack([-eye, -eye]), np.append(zeros, ones)])
    limits = [*nominal, *-nominal, 2 * radius]
    return linprog(np.append(outcomes, zeros), rows, limits, [np.append(ones, zeros)], [1]).fun


def test_a_solution_with_a_radius_for_each_pair_satisfies_the_robust_bellman_equation(arrays):
    R, Q = arrays
    radii = np.random.default_rng(1).uniform(0, 0.3, R.shape)
    value = rmdp.solve(rmdp.Model.from_quantecon(R, Q), discount=0.9, set=rmdp.TV(radii)).value
    backups = [worst_mean(Q[pair], value, radii[pair]) for pair in np.ndindex(R.shape)]
    np.testing.assert_allclose((R + 0.9 * np.reshape(backups, R.shape)).max(1), value, atol=1e-6)


def test_sets_mean_what_their_names_do_on_the_command_line(pump):
    nominal = pump.transitions()["probability"]
    for chosen, name in [
        (rmdp.KL(0.1), "kl:0.1"),
        (rmdp.ChiSquare(0.1), "chi2:0.1"),
        (rmdp.Contamination(0.1), "contamination:0.1"),
        (rmdp.CVaR(0.5), "cvar:0.5"),
        (rmdp.TV(0.1), "l1:0.2"),
        (rmdp.Wasserstein(0.1, coordinates=np.eye(3) / np.sqrt(2)), "tv:0.1"),
        (rmdp.Interval(nominal - 0.05, np.minimum(nominal + 0.05, 1)), "linf:0.05"),
    ]:
        values = [rmdp.solve(pump, discount=0.9, set=given).value for given in (chosen, name)]
        np.testing.assert_allclose(*values, atol=1e-5, err_msg=name)


def test_the_pump_s_gain_and_time_to_failure_have_closed_forms(pump):
    # Ten steps good, ten worn at cost 1, and one replacement at cost 30; or one service at 15.
    np.testing.assert_allclose(rmdp.solve(pump, average=True).value, 15 / 11, atol=1e-7)
    run = [0, 0, 2]
    np.testing.assert_allclose(rmdp.evaluate(pump, run, average=True).value, 40 / 21, atol=1e-7)
    assert rmdp.evaluate(pump, run, until="broken").value == pytest.approx([10, 10, 0])
    reach = rmdp.solve(pump, reach=[2], maximize=True, horizon=2)
    assert reach.value == pytest.approx([0.01, 0.19, 1])


@pytest.mark.parametrize("criterion", [{"discount": 0.9}, {"horizon": 30}, {"average": True}])
def test_a_policy_is_worth_its_value_as_a_result_or_a_file(pump, tmp_path, criterion):
    options = {"set": rmdp.KL(0.1), **criterion}
    best = rmdp.solve(pump, **options)
    pump.write_policy(tmp_path / "policy.csv", best)
    for policy in best, tmp_path / "policy.csv":
        np.testing.assert_allclose(rmdp.evaluate(pump, policy, **options).value, best.value)


def test_a_table_of_integers_under_a_horizon_holds_each_step_s_actions(pump):
    best = rmdp.solve(pump, horizon=30)
    actions = np.array([best.policy_at(step) for step in range(30)])
    np.testing.assert_allclose(rmdp.evaluate(pump, actions, horizon=30).value, best.value)
    with pytest.raises(rmdp.UsageError, match="may be actions"):
        rmdp.evaluate(pump, np.eye(3, dtype=int), horizon=3)


def test_a_shared_radius_gives_probabilities_that_can_be_evaluated(arrays):
    model = rmdp.Model.from_quantecon(*arrays)
    options = {"set": rmdp.TV(0.4, rectangular="s"), "discount": 0.9}
    best = rmdp.solve(model, **options)
    assert best.policy.shape == (12, 3)
    again = rmdp.evaluate(model, best.policy, **options)
    np.testing.assert_allclose(again.value, best.value, atol=1e-6)


def test_the_worst_case_model_gives_the_policy_its_robust_value(pump):
    best = rmdp.solve(pump, discount=0.9, set=rmdp.KL(0.1), worst_case=True)
    np.testing.assert_allclose(rmdp.evaluate(best.worst_case, best, discount=0.9).value, best.value)


def test_robustness_gains_in_the_worst_case_and_loses_in_the_nominal_one(pump):
    none, some = rmdp.compare(pump, discount=0.9, set=rmdp.KL, radii=[0, 0.1])
    assert (none.differing, some.differing) == ([], [1])
    assert np.all(some.robust_worst_case.value < some.nominal_worst_case.value)
    assert np.all(some.robust_nominal.value > some.nominal_nominal.value)


def test_blackwell_finds_where_paying_once_beats_paying_for_ever():
    # 4 once, or 1 at every step: 4 = 1 / (1 - discount).
    model = rmdp.Model.from_transitions([0, 0, 1], [0, 1, 0], [0, 1, 1], [1] * 3, cost=[1, 4, 0])
    check = rmdp.blackwell(model, policy=[0, 0])
    assert check.threshold == pytest.approx(0.75, abs=1e-6)
    assert check.gain_gap == pytest.approx(1) and not check.average_optimal


def test_stopping_early_is_a_result_with_a_true_bound():
    lake = rmdp.Model.builtin("frozenlake:8x8")
    early = rmdp.solve(lake, discount=0.99, method="vi", max_iterations=3, trace=True)
    assert early.trace[:, 0].tolist() == [1, 2, 3] and early.trace[-1, 3] == early.error_bound
    truth = rmdp.solve(lake, discount=0.99).value
    assert not early.converged and np.all((early.lower <= truth) & (truth <= early.upper))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({}, rmdp.UsageError, "give a criterion"),
        ({"discount": 1.5}, rmdp.UsageError, "1.5"),
        ({"discount": "high"}, rmdp.UsageError, "discount"),
        ({"horizon": -1}, rmdp.UsageError, "horizon"),
        ({"horizon": 3, "worst_case": True}, rmdp.UsageError, "worst_case"),
        ({"discount": 0.9, "set": rmdp.TV([0.1, 0.2])}, rmdp.UsageError, "shape"),
        ({"reach": "lost", "maximize": True}, rmdp.UsageError, "'lost'"),
        ({"discount": 0.9, "gamma": 0.9}, TypeError, "gamma"),
    ],
)
def test_a_wrong_option_is_named(pump, options, error, message):
    with pytest.raises(error, match=message):
        rmdp.solve(pump, **options)


def test_a_set_is_checked_when_it_is_made():
    with pytest.raises(rmdp.UsageError, match="radius"):
        rmdp.KL(-1)


def test_a_set_keeps_its_own_copy_of_its_radii():
    radii = np.full(4, 0.1)
    chosen = rmdp.KL(radii)
    radii[:] = 0.5
    assert {chosen} == {rmdp.KL([0.1] * 4)}


@pytest.mark.parametrize("policy", [[0, 0], [0, 7, 2], [1, 0, 2], [0, -1, 2], np.ones((3, 3))])
def test_a_policy_that_does_not_fit_is_refused(pump, policy):
    with pytest.raises(rmdp.Error):
        rmdp.evaluate(pump, policy, discount=0.9)
