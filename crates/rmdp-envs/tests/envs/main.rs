//! The named models against Gymnasium's tables, closed forms and their stated distributions.

mod builtin;
mod continuous;
mod control;
mod featured;
mod garnet;
mod grids;
mod textbook;

use rmdp_core::Model;
use rmdp_envs::Builtin;

fn model(text: &str) -> Model {
    text.parse::<Builtin>().unwrap().model(0).unwrap()
}

/// Checks the row of `state` and `action` against `(next state, probability, cost)`.
#[track_caller]
fn assert_row(model: &Model, state: usize, action: usize, expected: &[(usize, f64, f64)]) {
    let row: Vec<_> = model.row(model.pair(state, action).unwrap()).collect();
    let close = |(a, b): (&(usize, f64, f64), &(usize, f64, f64))| {
        a.0 == b.0 && (a.1 - b.1).abs() < 1e-15 && (a.2 - b.2).abs() < 1e-12
    };
    let equal = row.len() == expected.len() && row.iter().zip(expected).all(close);
    assert!(equal, "state {state}, action {action}: {row:?} is not {expected:?}");
}
