//! Policy-conditioned sets against enumeration, reference values and their own laws.

mod game;
mod inputs;
mod reference;
mod solving;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp_core::{DecisionRule, Model, ModelBuilder, Objective};
use rmdp_planning::policy_conditioned::{
    Beliefs, Dual, Error, Problem, Setting, Slack, Solution, Solver, Statistics,
};

#[derive(Clone)]
struct Case {
    model: Model,
    features: Vec<f64>,
    start: Vec<f64>,
    reference: DecisionRule,
    horizon: usize,
    statistics: Statistics,
    lambda: f64,
    beliefs: Beliefs,
}

impl Case {
    /// Two actions, a start in state 0, and the exact statistics of the model's own probabilities.
    fn random(seed: u64, states: usize, successors: usize, dimension: usize, horizon: usize) -> Self {
        let rng = &mut rng(seed);
        let mut builder = ModelBuilder::new(states, 2, Objective::Maximize).unwrap();
        for pair in 0..2 * states {
            let first = rng.random_range(0..states);
            for next in (first..first + successors).map(|next| next % states) {
                let (weight, reward) = (rng.random_range(0.1..1.0), rng.random_range(-2.0..2.0));
                builder.normalize().transition(pair / 2, pair % 2, next, weight, reward).unwrap();
            }
        }
        let model = builder.build().unwrap();
        let features: Vec<f64> =
            (0..model.transition_count() * dimension).map(|_| rng.random_range(-1.0..1.0)).collect();
        let chances = [rng.random_range(0.1..0.9), rng.random_range(0.1..0.9)];
        let rows = (0..states).map(|s| vec![(0, chances[s % 2]), (1, 1.0 - chances[s % 2])]);
        let reference = DecisionRule::randomized(rows).unwrap();
        let start: Vec<f64> = (0..states).map(|state| f64::from(state == 0)).collect();
        let (mut mean, mut masses) = (vec![0.0; dimension], start.clone());
        for _ in 0..horizon {
            for (state, mass) in std::mem::replace(&mut masses, vec![0.0; states]).into_iter().enumerate() {
                for (pair, chance) in reference.pairs(&model, state) {
                    for (transition, (next, p, _)) in model.transitions(pair).zip(model.row(pair)) {
                        masses[next] += mass * chance * p;
                        let terms = mean.iter_mut().zip(&features[transition * dimension..]);
                        terms.for_each(|(sum, x)| *sum += mass * chance * p * x);
                    }
                }
            }
        }
        let statistics = Statistics { mean, slack: Slack::Exact };
        Self { model, features, start, reference, horizon, statistics, lambda: 3.0, beliefs: Beliefs::Exact }
    }

    fn try_setting(&self) -> Result<Setting<'_>, Error> {
        Setting::new(&self.model, self.features.clone(), &self.start, &self.reference, self.horizon)
    }

    fn setting(&self) -> Setting<'_> {
        self.try_setting().unwrap()
    }

    fn with_problem<T>(&self, task: impl FnOnce(&Problem<'_>) -> Result<T, Error>) -> Result<T, Error> {
        task(&Problem::new(&self.try_setting()?, self.statistics.clone(), self.lambda, self.beliefs)?)
    }

    fn dual(&self, omega: &[f64]) -> Dual {
        self.with_problem(|problem| problem.dual(omega)).unwrap()
    }

    fn solve_with(&self, solver: Solver<'_>) -> Result<Solution, Error> {
        self.with_problem(|problem| solver.solve(problem, &mut rng(0)))
    }

    fn solve(&self) -> Solution {
        self.solve_with(Solver::new()).unwrap()
    }
}

fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "found {found}, expected {expected}");
}
