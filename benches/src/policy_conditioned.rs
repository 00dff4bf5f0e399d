//! A whole policy-conditioned solve, and how the time of one pass grows with each size.

use anyhow::{Result, ensure};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp::core::Stop;
use rmdp::envs::{FeaturedModel, Gridworld};
use rmdp::learning::trajectories;
use rmdp::planning::policy_conditioned::{Beliefs, Problem, Setting, Solver, Statistics, Tally};

use crate::harness::{race, table};

const TRAJECTORIES: usize = 50;
const LAMBDA: f64 = 1.0;

pub fn run() -> Result<()> {
    whole_solve()?;
    scaling("horizon", [31, 62, 124, 248].map(|horizon| (16, horizon, 21)))?;
    scaling("transitions", [8, 16, 32, 64].map(|size| (size, 31, 21)))?;
    scaling("grid nodes", [11, 21, 41, 81].map(|nodes| (16, 31, nodes)))
}

fn whole_solve() -> Result<()> {
    let grid = gridworld(16)?;
    let (setting, statistics) = logged(&grid, grid.horizon)?;
    let contenders = [("exact", Beliefs::Exact), ("21 grid nodes", Beliefs::Grid(21))];
    let results = race(1, &contenders, |&(_, beliefs)| {
        let problem = Problem::new(&setting, statistics.clone(), LAMBDA, beliefs)?;
        Ok(Solver::new().solve(&problem, &mut ChaCha8Rng::seed_from_u64(0))?)
    })?;
    table(
        &format!("16x16 gridworld, {TRAJECTORIES} trajectories, policy and worst case, one thread"),
        &["Beliefs", "Seconds", "Passes", "True return", "Worst case", "Search"],
    );
    for ((name, _), (seconds, solution)) in contenders.iter().zip(results) {
        ensure!(solution.worst_case.stop == Stop::Converged, "the worst case {}", solution.worst_case.stop);
        let actual = solution.policy.expected_return(&grid.model, &start(&grid))?;
        let (passes, bound, stop) = (solution.passes, solution.worst_case.bound, solution.stop);
        println!("| {name} | {seconds:.3} | {passes} | {actual:.1} | {bound:.1} | {stop} |");
    }
    Ok(())
}

/// Times a pass for each `(grid size, horizon, grid nodes)`. Linear cost keeps the last column level.
fn scaling(varied: &str, cases: [(usize, usize, usize); 4]) -> Result<()> {
    table(
        &format!("One backward and forward pass against the {varied}, one thread"),
        &["Horizon", "Transitions", "Grid nodes", "Milliseconds", "Nanoseconds over their product"],
    );
    for (size, horizon, nodes) in cases {
        let grid = gridworld(size)?;
        let (setting, statistics) = logged(&grid, horizon)?;
        let problem = Problem::new(&setting, statistics, LAMBDA, Beliefs::Grid(nodes))?;
        let seconds = race(2, &[problem], |problem| Ok(problem.dual(&[-1.0])?))?[0].0;
        let transitions = grid.model.transition_count();
        let each = 1e9 * seconds / (horizon * transitions * nodes) as f64;
        println!("| {horizon} | {transitions} | {nodes} | {:.1} | {each:.1} |", 1e3 * seconds);
    }
    Ok(())
}

fn gridworld(size: usize) -> Result<FeaturedModel> {
    Ok(Gridworld { size, ..Gridworld::default() }.featured()?)
}

fn start(FeaturedModel { model, .. }: &FeaturedModel) -> Vec<f64> {
    (0..model.state_count()).map(|state| f64::from(model.initial_state() == Some(state))).collect()
}

/// The setting, and the statistics of a log of the reference policy.
fn logged(grid: &FeaturedModel, horizon: usize) -> Result<(Setting<'_>, Statistics)> {
    let setting = Setting::new(&grid.model, grid.features.clone(), &start(grid), &grid.reference, horizon)?;
    let (policy, mut tally) = (grid.reference.clone().into(), Tally::new(&setting));
    let steps = trajectories(&grid.model, &policy, Some(horizon), ChaCha8Rng::seed_from_u64(0))?;
    for (_, state, action, step) in steps.take(TRAJECTORIES * horizon) {
        tally.step(state, action, step.next)?;
        if step.truncated {
            tally.end_episode()?;
        }
    }
    let statistics = tally.statistics()?;
    Ok((setting, statistics))
}
