use std::collections::BTreeMap;

use rmdp_core::Objective;
use rmdp_envs::{FrozenLake, Tile};

use crate::{assert_row, model};

const LEFT: usize = 0;
const DOWN: usize = 1;
const RIGHT: usize = 2;

/// Probability, next state, reward, terminated.
type Outcome = (f64, usize, f64, bool);

#[test]
fn the_standard_lakes_equal_gymnasiums_tables() {
    let tables: serde_json::Value = serde_json::from_str(include_str!("gymnasium.json")).unwrap();
    for size in ["4x4", "8x8"] {
        let table: Vec<Vec<Vec<Outcome>>> = serde_json::from_value(tables[size].clone()).unwrap();
        let lake = model(&format!("frozenlake:{size}"));
        assert_eq!(lake.state_count(), table.len());
        assert_eq!((lake.objective(), lake.initial_state()), (Objective::Maximize, Some(0)));
        for (state, actions) in table.iter().enumerate() {
            // Gymnasium writes a terminal state as a free loop.
            let terminal = actions.iter().all(|outcomes| outcomes == &[(1.0, state, 0.0, true)]);
            assert_eq!(lake.is_terminal(state), terminal);
            for (action, outcomes) in actions.iter().enumerate().filter(|_| !terminal) {
                let mut row = BTreeMap::new();
                for &(probability, next, reward, terminated) in outcomes {
                    assert_eq!(lake.is_terminal(next), terminated);
                    row.entry(next).or_insert((next, 0.0, -reward)).1 += probability;
                }
                assert_row(&lake, state, action, &row.into_values().collect::<Vec<_>>());
            }
        }
    }
}

#[test]
fn a_move_succeeds_with_one_minus_the_slip_rate() {
    assert_row(&model("frozenlake:SG,slip=0.2"), 0, RIGHT, &[(0, 0.2, 0.0), (1, 0.8, -1.0)]);
}

#[test]
fn a_lake_that_does_not_slip_lists_only_the_intended_move() {
    assert_row(&model("frozenlake:8x8,slip=0"), 9, DOWN, &[(17, 1.0, 0.0)]);
}

#[test]
fn a_custom_map_sets_the_shape_the_start_and_the_distances() {
    let lake = FrozenLake::from_map(["FSF", "hfg"]).unwrap();
    assert_eq!((lake.rows(), lake.columns(), lake.tile(3), lake.tile(5)), (2, 3, Tile::Hole, Tile::Goal));
    let model = lake.model().unwrap();
    assert_eq!(model.initial_state(), Some(1));
    assert_eq!(model.geometry().unwrap().distance(2, 3), 3.0);
    assert!(model.actions().iter().eq(["left", "down", "right", "up"]));
}

#[test]
fn grid_moves_slip_a_tenth_to_each_side_and_stop_at_walls() {
    let grid = model("grid:3x4");
    assert_row(&grid, 5, RIGHT, &[(1, 0.1, 1.0), (6, 0.8, 1.0), (9, 0.1, 1.0)]);
    assert_row(&grid, 0, LEFT, &[(0, 0.9, 1.0), (4, 0.1, 1.0)]);
    assert_row(&grid, 7, RIGHT, &[(3, 0.1, 1.0), (7, 0.8, 1.0), (11, 0.1, 1.0)]);
}

#[test]
fn the_goal_is_a_grids_only_terminal_state() {
    for (text, goal) in [("grid:3x4", 11), ("grid:3x4,goal=1x2", 6), ("grid:3x4,goal=0x0", 0)] {
        let grid = model(text);
        assert!((0..12).filter(|&state| grid.is_terminal(state)).eq([goal]), "{text}");
    }
}
