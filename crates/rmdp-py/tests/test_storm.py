"""What is written for Storm loads there, and has the same values."""

import numpy as np
import pytest
import rmdp
import stormpy


def storm_values(model, formula):
    result = stormpy.model_checking(model, stormpy.parse_properties(formula)[0])
    return [result.get_value(state) for state in range(model.nr_states)]


@pytest.fixture
def grid():
    return rmdp.Model.builtin("grid:4x4")


@pytest.mark.parametrize("name", ["m.drn", "m.drn.gz", "m.drn.xz"])
def test_storm_reads_drn(grid, tmp_path, name):
    grid.write(tmp_path / name)
    values = storm_values(stormpy.build_model_from_drn(str(tmp_path / name)), 'Rmin=? [F "goal"]')
    np.testing.assert_allclose(values, rmdp.solve(grid, until="goal").value, rtol=1e-5)


def test_storm_reads_explicit_files_with_payoffs_on_transitions(tmp_path):
    lake = rmdp.Model.builtin("frozenlake:4x4")
    lake.write(tmp_path / "m.tra", format="storm")
    (rewards,) = tmp_path.glob("*.trans.rew")
    model = stormpy.build_model_from_explicit(
        str(tmp_path / "m.tra"), str(tmp_path / "m.lab"), transition_rewards=str(rewards)
    )
    assert storm_values(model, 'Pmax=? [F "goal"]')[0] == pytest.approx(14 / 17, rel=1e-5)
    assert model.reward_models[""].has_transition_rewards


def test_storm_reads_intervals_negative_rewards_and_several_starts(tmp_path):
    (tmp_path / "m.csv").write_text(
        "state,action,next_state,lower,upper,cost\na,x,a,0,0.5,-1\na,x,b,0.5,1,-1\nb,x,b,1,1,2\n"
    )
    rmdp.Model.read(tmp_path / "m.csv", initial=["a", "b"]).write(tmp_path / "m.drn")
    model = stormpy.build_model_from_drn[stormpy.Interval](str(tmp_path / "m.drn"))
    assert list(model.initial_states) == [0, 1]
    first = next(iter(model.transition_matrix.get_row(0))).value
    assert (first.lower(), first.upper()) == (0, 0.5)
