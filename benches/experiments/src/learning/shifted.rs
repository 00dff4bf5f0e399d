//! Policies learned on one simulator, and tested on others whose physics differ.

use anyhow::Result;
use rand::distr::Distribution;
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp::core::sets::{KullbackLeibler, Nominal, TotalVariation};
use rmdp::core::simulator::{GenerativeModel, Sampler, Simulator, Step, Tabular};
use rmdp::core::{DecisionRule, Objective, UncertaintySet};
use rmdp::envs::{CartPole, FrozenLake, Grid, Physics};
use rmdp::learning::{PlugIn, Robust};
use rmdp::planning::Criterion;
use rmdp::plot::Axis;

use super::{balanced_steps, chart, row, rules, success, table};
use crate::Report;
use crate::runs::repeat;

const RUNS: u64 = 10;
const SAMPLES: f64 = 5e5;
const DISCOUNT: f64 = 0.95;
const METHODS: [&str; 4] = ["ordinary", "kl:0.1", "tv:0.05", "shorter discount"];

pub fn slip() -> Result<Report> {
    let lake = |slip| FrozenLake::eight_by_eight().with_slip(slip)?.model();
    let (training, slips) = (lake(0.05)?, [0.05, 0.1, 0.2, 0.3, 0.4, 0.5]);
    let labels = ["FrozenLake 8x8, trained at slip 0.05", "slip", "chance of the goal"];
    compare(labels, &Sampler::new(&training), &slips, |slip, rule, _| success(&lake(slip)?, rule))
}

pub fn pole() -> Result<Report> {
    let labels = ["CartPole, trained at length 0.5", "length", "steps balanced"];
    compare(labels, &Cells::new(), &[0.1, 0.25, 0.5, 1.0, 1.5, 2.0], |length, rule, rng| {
        balanced_steps(CartPole::new(Physics { length, ..Physics::default() })?, 500, rule, rng)
    })
}

fn compare(
    [title, parameter, measure]: [&str; 3],
    simulator: &(impl GenerativeModel + Tabular + Clone + Sync),
    tests: &[f64],
    score: impl Fn(f64, &DecisionRule, &mut ChaCha8Rng) -> Result<f64> + Sync,
) -> Result<Report> {
    let methods: [(&dyn UncertaintySet, f64); 4] = [
        (&Nominal, DISCOUNT),
        (&KullbackLeibler::new(0.1)?, DISCOUNT),
        (&TotalVariation::new(0.05)?, DISCOUNT),
        (&Nominal, DISCOUNT * (1.0 - 0.05)),
    ];
    let runs = repeat(RUNS, |rng| {
        // Every method sees the same samples.
        let curve = |&(set, discount)| {
            let (learner, mut rng) =
                (PlugIn::new(simulator, Criterion::Discounted { discount })?, rng.clone());
            let rules = rules(learner, &mut Robust::new(simulator.clone(), set)?, &[SAMPLES], &mut rng)?;
            tests.iter().map(|&test| score(test, &rules[0], &mut rng)).collect()
        };
        methods.iter().map(curve).collect()
    })?;
    let mut table = table(parameter, METHODS);
    tests.iter().enumerate().for_each(|(point, test)| table.row(row(test, &runs, point, 2)));
    let charts = vec![chart(title, [Axis::linear(parameter), Axis::linear(measure)], tests, &METHODS, &runs)];
    Ok(Report { caption: format!("{title}: {measure}; 95% intervals over {RUNS} runs"), table, charts })
}

/// CartPole as a generative model on its grid: a step starts from a random point of the cell.
#[derive(Clone)]
struct Cells {
    grid: Grid<4>,
    points: Vec<Vec<[f64; 4]>>,
}

impl Cells {
    fn new() -> Self {
        let grid = CartPole::grid();
        let mut points = vec![Vec::new(); grid.cell_count()];
        for point in CartPole::region().sample_iter(ChaCha8Rng::seed_from_u64(0)).take(1000 * points.len()) {
            points[grid.cell(&point)].push(point);
        }
        Self { grid, points }
    }
}

impl Simulator for Cells {
    type State = usize;

    fn action_count(&self) -> usize {
        2
    }

    fn actions(&self, state: &usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        0..if *state < self.points.len() { 2 } else { 0 }
    }

    fn objective(&self) -> Objective {
        Objective::Maximize
    }
}

impl Tabular for Cells {
    fn state_count(&self) -> usize {
        self.points.len() + 1
    }
}

impl GenerativeModel for Cells {
    fn start(&self, rng: &mut impl Rng) -> usize {
        self.grid.cell(&CartPole::default().start(rng))
    }

    fn sample(&self, state: &usize, action: usize, rng: &mut impl Rng) -> Step<usize> {
        let points = &self.points[*state];
        let point = &points[rng.random_range(0..points.len())];
        let Step { next, cost, terminated, truncated } = CartPole::default().sample(point, action, rng);
        let next = if terminated { self.points.len() } else { self.grid.cell(&next) };
        Step { next, cost, terminated, truncated }
    }
}
