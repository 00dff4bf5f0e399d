"""Pickles, threads and signals."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import joblib
import numpy as np
import pytest
import rmdp


def copied(thing):
    return pickle.loads(pickle.dumps(thing))


def gain(model, radius):
    return rmdp.solve(model, average=True, set=rmdp.TV(radius))


@pytest.mark.parametrize("shape", ["tv", "interval"])
def test_a_pickled_model_keeps_its_set_to_the_bit(pump, tmp_path, shape):
    rmdp.simulate(pump, tmp_path / "log.csv", samples=1000)
    fitted = rmdp.fit(tmp_path / "log.csv", set=shape)
    copy = copied(fitted).model
    assert (copy.carried_set, copy.states) == (shape, fitted.model.states)
    values = [rmdp.solve(model, discount=0.9).value for model in (copy, fitted.model)]
    np.testing.assert_equal(*values)


def test_sets_results_and_errors_pickle(pump):
    for chosen in rmdp.TV(0.1, support="listed"), rmdp.KL(np.ones(4)), rmdp.Nominal():
        assert copied(chosen) == chosen != rmdp.KL(0.1)
    solution = rmdp.solve(pump, horizon=40)
    assert copied(solution).policy_at(39).tolist() == solution.policy_at(39).tolist() == [0, 0, 2]
    assert repr(copied(solution)) == repr(solution)
    assert isinstance(copied(rmdp.UsageError("no")), rmdp.UsageError)


def test_the_first_release_s_pickles_open():
    model, kl, solution = pickle.loads(Path(__file__).with_name("version-1.pickle").read_bytes())
    np.testing.assert_allclose(rmdp.solve(model, discount=0.9, set=kl).value, solution.value)
    assert model.terminals == model.ignored_columns == ()
    assert "value=" in repr(solution)


def test_sigterm_leaves_no_temporary_file(tmp_path):
    script = "import rmdp; rmdp.simulate(rmdp.Model.builtin('inventory'), 'log.csv', samples=1e15)"
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as process:
        while not any(tmp_path.iterdir()):
            assert process.poll() is None
            time.sleep(0.01)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert [path.name for path in tmp_path.iterdir()] == ["log.csv"]


def test_a_grid_of_radii_runs_in_other_processes(pump):
    radii = [0, 0.1, 0.2]
    here = [gain(pump, radius).value for radius in radii]
    spawned = joblib.Parallel(2)(joblib.delayed(gain)(pump, radius) for radius in radii)
    np.testing.assert_equal([solution.value for solution in spawned], here)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        forked = pool.starmap_async(gain, [(pump, radius) for radius in radii]).get(60)
    np.testing.assert_equal([solution.value for solution in forked], here)


@pytest.mark.parametrize(
    "endless",
    [
        lambda model: rmdp.solve(model, discount=1 - 1e-9, method="vi", max_iterations=10**15),
        lambda model: rmdp.learn(model, "q", discount=0.9, samples=1e15),
        lambda model: rmdp.simulate(model, os.devnull, samples=1e15),
    ],
)
def test_long_work_lets_other_threads_run_and_answers_ctrl_c(endless):
    # Two states that swap for ever keep value iteration from closing its bracket.
    model = rmdp.Model.from_transitions([0, 1], [0, 0], [1, 0], [1, 1], cost=[0, 1])
    # The timer can only fire if the work has released the interpreter's lock.
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        endless(model)


def test_reprs_say_what_a_thing_is(pump):
    assert repr(pump) == "<rmdp.Model: 3 states, 3 actions, 6 transitions, costs>"
    assert repr(rmdp.TV(0.1, support="listed")) == "TV(radius=0.1, support='listed')"
    large = repr(rmdp.solve(rmdp.Model.builtin("garnet:900x2x2"), discount=0.5))
    assert large.startswith("Solution(") and "error_bound=" in large and len(large) < 400
