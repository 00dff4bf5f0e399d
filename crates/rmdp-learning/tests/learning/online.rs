//! Robust Q-learning and TD along a trajectory.

use rand::{Rng, RngExt};
use rmdp_core::Objective::{Maximize, Minimize};
use rmdp_core::sets::{Contamination, Nominal};
use rmdp_core::simulator::{Environment, Episodes, Sampler, Simulator, Step, Tabular};
use rmdp_core::{DecisionRule, Model};
use rmdp_learning::{Behaviour, Decay, LearnError, QLearning, Schedule, TabularLearner, Training};
use rmdp_planning::Criterion;

use crate::fixtures::{DISCOUNTED, chain, distance, exact, garnet, ragged, relative_error, variant};

fn learn(
    learner: QLearning,
    mut simulator: impl Environment + Tabular,
    samples: u64,
) -> Result<Vec<f64>, LearnError> {
    Ok(Training::new(learner, 0, 0).run_to(&mut simulator, samples)?.estimate(&simulator)?.values)
}

fn episodes(model: &Model) -> Episodes<Sampler<'_>> {
    Episodes::new(Sampler::new(model))
}

fn learner(model: &Model, discount: f64, radius: f64) -> QLearning {
    QLearning::new(&Sampler::new(model), discount).unwrap().with_contamination(radius).unwrap()
}

fn robust(model: &Model, discount: f64, rule: Option<&DecisionRule>) -> Vec<f64> {
    exact(model, &Contamination::new(0.2).unwrap(), Criterion::Discounted { discount }, rule)
}

#[test]
fn q_learning_and_td_reach_the_planner_under_every_behaviour() {
    let full = garnet(10, 4, 5);
    for model in [&full, &variant(&full, Minimize, 1.0, ragged)] {
        let uniform = DecisionRule::uniform(model);
        for behaviour in [Behaviour::Uniform, Behaviour::EpsilonGreedy(0.5), Behaviour::Rule(uniform.clone())]
        {
            let control = learner(model, 0.9, 0.2).with_behaviour(behaviour).unwrap();
            let td = control.clone().evaluating(uniform.clone()).unwrap();
            for (learner, rule) in [(control, None), (td, Some(&uniform))] {
                let learned = learn(learner, episodes(model), 1_000_000).unwrap();
                assert!(distance(&learned, &robust(model, 0.9, rule)) < 0.04);
            }
        }
    }
}

#[test]
fn the_defaults_suit_any_scale_sign_and_discount() {
    for (objective, scale) in [(Minimize, 1e-6), (Maximize, 1e9), (Maximize, -1.0)] {
        for (discount, terminal) in [(0.999, false), (0.99, true)] {
            let model = variant(&garnet(10, 4, 5), objective, scale, |s, a| !terminal || ragged(s, a));
            let learned = learn(learner(&model, discount, 0.2), episodes(&model), 2_000_000).unwrap();
            let error = relative_error(&learned, &robust(&model, discount, None));
            assert!(error < 0.02, "{objective:?} {scale} {discount}: {error}");
        }
    }
}

#[test]
fn radius_zero_is_ordinary_q_learning() {
    let model = garnet(10, 4, 5);
    let learned = learn(learner(&model, 0.9, 0.0), episodes(&model), 1_000_000).unwrap();
    assert!(distance(&learned, &exact(&model, &Nominal, DISCOUNTED, None)) < 0.04);
}

#[test]
fn with_rewards_and_a_terminal_state_robustness_is_a_shorter_discount() {
    let model = variant(&garnet(10, 4, 5), Maximize, 1.0, ragged);
    let [robust, shorter] = [(0.9, 0.2), (0.9 * 0.8, 0.0)].map(|(discount, radius)| {
        let learner = learner(&model, discount, radius)
            .with_schedule(Schedule::new(1.0, Decay { rate: 1.0, power: 0.6 }).unwrap());
        learn(learner, episodes(&model), 50_000).unwrap()
    });
    assert!(distance(&robust, &shorter) < 1e-12);
}

#[test]
fn a_terminal_state_counts_in_the_maximum_though_never_visited() {
    let model = chain(2, &[(0, 0, 1.0, -1.0)]);
    let learned = learn(learner(&model, 0.9, 0.2), episodes(&model), 10_000).unwrap();
    assert!(distance(&learned, &[-1.0 / 0.28, 0.0]) < 1e-6);
}

#[test]
fn an_unvisited_state_is_named_and_never_owns_the_maximum() {
    let model = chain(2, &[(0, 0, 1.0, -1.0), (1, 0, 1.0, -1.0)]);
    let (mut simulator, mut training) = (episodes(&model), Training::new(learner(&model, 0.9, 0.2), 0, 0));
    let learner = training.run_to(&mut simulator, 10_000).unwrap();
    assert_eq!(learner.estimate(&simulator).unwrap().unvisited, [1]);
    assert!(distance(&learner.estimate(&simulator).unwrap().values, &[-10.0, 0.0]) < 0.01);
}

#[test]
fn truncated_episodes_from_uniform_starts_cover_every_closed_class() {
    let model = chain(3, &[(0, 1, 1.0, 5.0), (1, 1, 1.0, 1.0), (2, 2, 1.0, 3.0)]);
    let simulator = Episodes::new(Sampler::new(&model).with_uniform_starts()).with_time_limit(10);
    let learned = learn(learner(&model, 0.99, 0.2), simulator, 100_000).unwrap();
    assert!(relative_error(&learned, &robust(&model, 0.99, None)) < 0.002);
}

/// State 0 ends in state 1 half the time, which only the step's flag says is terminal.
struct Undeclared {
    cost: f64,
}

impl Simulator for Undeclared {
    type State = usize;

    fn action_count(&self) -> usize {
        1
    }
}

impl Tabular for Undeclared {
    fn state_count(&self) -> usize {
        2
    }
}

impl Environment for Undeclared {
    fn reset(&mut self, _: &mut impl Rng) -> usize {
        0
    }

    fn step(&mut self, _: usize, rng: &mut impl Rng) -> Step<usize> {
        let terminated = rng.random_bool(0.5);
        Step { next: terminated.into(), cost: self.cost, terminated, truncated: false }
    }
}

#[test]
fn a_terminal_state_may_show_itself_only_by_ending_an_episode() {
    let learner = QLearning::new(&Undeclared { cost: 1.0 }, 0.9).unwrap().with_contamination(0.2).unwrap();
    let learned = learn(learner, Undeclared { cost: 1.0 }, 500_000).unwrap();
    assert!(distance(&learned, &[1.0 / (1.0 - 0.9 * 0.6), 0.0]) < 0.02);
}

#[test]
fn bad_costs_steps_and_behaviours_are_errors() {
    let faulty = Undeclared { cost: f64::NAN };
    let result = learn(QLearning::new(&faulty, 0.9).unwrap().with_contamination(0.2).unwrap(), faulty, 1);
    assert!(matches!(result, Err(LearnError::Simulator(_))));

    let model = garnet(4, 2, 2);
    let wild = learner(&model, 0.9, 0.2).with_schedule(Schedule::constant(50.0).unwrap());
    assert!(matches!(learn(wild, episodes(&model), 100_000), Err(LearnError::Diverged { .. })));

    let td = learner(&model, 0.9, 0.2).evaluating(DecisionRule::uniform(&model)).unwrap();
    let narrow = Behaviour::Rule(DecisionRule::deterministic([Some(0); 4]));
    assert!(matches!(td.with_behaviour(narrow), Err(LearnError::Unsupported(_))));
}
