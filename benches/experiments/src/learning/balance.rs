//! The actor-critic on CartPole's continuous state.

use anyhow::Result;
use rand::RngExt;
use rmdp::core::simulator::Episodes;
use rmdp::envs::{CartPole, Scaled};
use rmdp::learn::Mean;
use rmdp::learning::{ActorCritic, Robustness, Training};
use rmdp::plot::Axis;

use super::{Curves, EPISODES, chart, table};
use crate::Report;
use crate::runs::repeat;

const SEEDS: u64 = 10;
const LIMIT: u64 = 200;
const SOLVED: f64 = 195.0;
/// Each method's name, discount and radius.
const METHODS: [(&str, f64, f64); 3] =
    [("ordinary", 0.99, 0.0), ("robust, R = 0.01", 0.99, 0.01), ("shorter discount", 0.99 * 0.99, 0.0)];

pub fn run() -> Result<Report> {
    let totals = [1e4, 3e4, 1e5, 2e5, 3e5];
    let runs: Vec<Curves> = repeat(SEEDS, |rng| {
        let curve = |&(_, discount, radius)| {
            let (mut cart, features) = (CartPole::default(), Scaled::new(CartPole::region()));
            let learner = ActorCritic::continuous(
                &cart,
                features,
                Robustness::new(discount)?.with_contamination(radius)?,
                rng,
            )?;
            let mut training = Training::new(learner, rng.random(), 0);
            let steps = |&total| {
                let learner = training.run_to(&mut cart, total as u64)?;
                let episode = |_| Ok(learner.rollout(&mut Episodes::new(cart), LIMIT, rng)?.payoff);
                Ok((0..EPISODES).map(episode).sum::<Result<f64>>()? / f64::from(EPISODES))
            };
            totals.iter().map(steps).collect()
        };
        METHODS.iter().map(curve).collect()
    })?;
    let names = METHODS.map(|(name, ..)| name);
    let mut table = table("method", ["steps balanced".to_owned(), format!("seeds at {SOLVED} or more")]);
    for (method, name) in names.iter().enumerate() {
        let last = runs.iter().map(|run| run[method][totals.len() - 1]);
        let solved = last.clone().filter(|&steps| steps >= SOLVED).count();
        table.row([name.to_string(), format!("{:.1}", Mean::of(last)), solved.to_string()]);
    }
    let axes = [Axis::log("samples"), Axis::linear("steps balanced")];
    let charts = vec![chart("Actor-critic on CartPole, two networks", axes, &totals, &names, &runs)];
    Ok(Report { caption: format!("steps out of {LIMIT}; 95% intervals over {SEEDS} seeds"), table, charts })
}
