use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp_core::sets::Contamination;
use rmdp_core::simulator::{Environment, Episodes, Features, OneHot, Resumable, Sampler, Simulator};
use rmdp_core::{DecisionRule, Model, Objective};
use rmdp_envs::{CartPole, MountainCar, Tiles};
use rmdp_learning::{
    Act, Decay, LearnError, Robustness, Schedule, TabularLearner, Tdc, Training, UniformPolicy,
};

use crate::fixtures::{DISCOUNTED, chain, distance, exact, garnet, ragged, relative_error, variant};

/// A row of features for each state.
struct Dense(Vec<Vec<f64>>);

impl Features<usize> for Dense {
    fn dimension(&self) -> usize {
        self.0[0].len()
    }

    fn write(&self, state: &usize, out: &mut Vec<(usize, f64)>) {
        *out = self.0[*state].iter().copied().enumerate().collect();
    }
}

fn robustness() -> Robustness {
    Robustness::new(0.9).unwrap().with_contamination(0.2).unwrap()
}

fn learned(model: &Model, features: impl Features<usize>, robustness: Robustness, samples: u64) -> Vec<f64> {
    let mut simulator = Episodes::new(Sampler::new(model));
    let mut training =
        Training::new(Tdc::new(features, DecisionRule::uniform(model), robustness).unwrap(), 0, 0);
    training.run_to(&mut simulator, samples).unwrap().estimate(&simulator).unwrap().values
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn one_hot_features_give_the_planners_values_at_any_scale_with_or_without_terminals() {
    for (objective, scale, terminals) in [
        (Objective::Minimize, 1e6, false),
        (Objective::Maximize, 1e-6, false),
        (Objective::Minimize, 1.0, true),
        (Objective::Maximize, 1.0, true),
    ] {
        let model = variant(&garnet(12, 3, 4), objective, scale, |s, a| !terminals || ragged(s, a));
        let rule = DecisionRule::uniform(&model);
        let truth = exact(&model, &Contamination::new(0.2).unwrap(), DISCOUNTED, Some(&rule));
        let error = relative_error(&learned(&model, OneHot::new(12), robustness(), 3_000_000), &truth);
        assert!(error < 0.02, "{objective:?}, {scale}, {terminals}: {error}");
    }
}

/// `J` is zero where `b` is, and the expected TD update finds that point when it is stable.
#[test]
fn five_features_reach_the_minimiser_of_the_projected_error() {
    let (model, mut rng) = (garnet(10, 1, 5), ChaCha8Rng::seed_from_u64(1));
    let row = |state: usize| {
        (0..5).map(|i| 0.8 * f64::from(state % 5 == i) + rng.random_range(0.0..0.05)).collect()
    };
    let rows: Vec<Vec<f64>> = (0..10).map(row).collect();
    let (mut visits, mut theta, mut values) = (vec![0.1; 10], [0.0; 5], Vec::new());
    for _ in 0..20_000 {
        values = rows.iter().map(|row| dot(row, &theta)).collect();
        let worst = values.iter().copied().fold(f64::MIN, f64::max);
        let mut arrivals = vec![0.0; 10];
        for state in 0..10 {
            for (next, p, cost) in model.row(state) {
                let error = cost + 0.72 * values[next] + 0.18 * worst - values[state];
                theta.iter_mut().zip(&rows[state]).for_each(|(t, x)| *t += visits[state] * p * error * x);
                arrivals[next] += visits[state] * p;
            }
        }
        visits = arrivals;
    }
    let error = distance(&learned(&model, Dense(rows), robustness(), 1_000_000), &values);
    assert!(error < 0.03, "{error}");
}

#[test]
fn tdc_settles_where_plain_robust_td_diverges() {
    let model = chain(2, &[(0, 0, 0.99, 1.0), (0, 1, 0.01, 1.0), (1, 0, 0.99, 1.0), (1, 1, 0.01, 1.0)]);
    let (phi, mut rng) = ([0.1, 1.0], ChaCha8Rng::seed_from_u64(0));
    let (mut episodes, mut state, mut theta) = (Episodes::new(Sampler::new(&model)), 0, 0.0_f64);
    for _ in 0..100_000 {
        let next = episodes.step(0, &mut rng).next;
        let error = 1.0 + 0.72 * theta * phi[next] + 0.18 * theta.max(0.1 * theta) - theta * phi[state];
        (theta, state) = (theta + 0.1 * error * phi[state], next);
    }
    assert!(theta > 1e8);

    let objective = |theta: f64| {
        let smooth = (theta.exp() + (10.0 * theta).exp()).ln() / 10.0;
        let b = 0.109 * (1.0 + 0.72 * 0.109 * theta + 0.18 * smooth) - 0.0199 * theta;
        b * b / 0.0199
    };
    let least = (-1000..1000).map(|i| objective(f64::from(i) / 1000.0)).fold(f64::MAX, f64::min);
    let features = Dense(phi.map(|x| vec![x]).into());
    let theta = learned(&model, features, robustness().smoothed(10.0).unwrap(), 1_000_000)[1];
    assert!(objective(theta) - least < 1e-3, "θ = {theta}");
}

struct PushWithTheVelocity;

impl Act<[f64; 2]> for PushWithTheVelocity {
    fn act(&self, _: &impl Simulator<State = [f64; 2]>, state: &[f64; 2], _: &mut impl Rng) -> Option<usize> {
        Some(if state[1] < 0.0 { 0 } else { 2 })
    }
}

/// From rest at −0.5 that policy takes 124 steps.
#[test]
fn the_default_steps_converge_on_mountain_car() {
    let tiles = Tiles::new(MountainCar::region(), 8, 8).unwrap();
    let tdc = Tdc::new(tiles, PushWithTheVelocity, Robustness::new(0.99).unwrap()).unwrap();
    let mut car = Episodes::new(MountainCar::default()).with_time_limit(200);
    let cost = Training::new(tdc, 0, 0).run_to(&mut car, 10_000_000).unwrap().cost(&[-0.5, 0.0]).unwrap();
    assert!((cost / (100.0 * (1.0 - 0.99_f64.powi(124))) - 1.0).abs() < 0.05, "{cost}");
}

#[test]
fn a_run_resumed_from_json_equals_an_unbroken_one() {
    let cart = || Episodes::new(CartPole::default()).with_time_limit(15);
    let tiles = Tiles::new(CartPole::region(), 2, 2).unwrap();
    let tdc = Tdc::new(tiles, UniformPolicy, robustness().smoothed(10.0).unwrap()).unwrap();
    let (mut whole, mut split) = (Training::new(tdc.clone(), 3, 0), Training::new(tdc, 3, 0));
    let mut position = None;
    for samples in [0, 1, 777, 5000] {
        let mut simulator = cart();
        simulator.resume(position);
        split.run_to(&mut simulator, samples).unwrap();
        (split, position) =
            serde_json::from_str(&serde_json::to_string(&(split, simulator.position())).unwrap()).unwrap();
    }
    assert_eq!(whole.run_to(&mut cart(), 5000).unwrap(), split.learner());
}

#[test]
fn a_huge_step_and_misfit_inputs_are_typed_errors() {
    let model = garnet(5, 2, 3);
    let error = |states, rule, step| {
        let tdc = Tdc::new(OneHot::new(states), rule, robustness()).unwrap();
        let mut training = Training::new(tdc.with_schedule(Schedule::constant(step).unwrap()), 0, 0);
        training.run_to(&mut Episodes::new(Sampler::new(&model)), 100_000).unwrap_err()
    };
    assert!(matches!(error(5, DecisionRule::uniform(&model), 50.0), LearnError::Diverged { .. }));
    assert!(matches!(error(2, DecisionRule::uniform(&model), 0.1), LearnError::Simulator(_)));
    assert!(matches!(error(5, DecisionRule::deterministic([Some(7)]), 0.1), LearnError::Simulator(_)));
}

#[test]
fn another_correction_schedule_takes_another_path_to_the_same_values() {
    let model = garnet(6, 2, 3);
    let (rule, mut simulator) = (DecisionRule::uniform(&model), Episodes::new(Sampler::new(&model)));
    let truth = exact(&model, &Contamination::new(0.2).unwrap(), DISCOUNTED, Some(&rule));
    let learner = Tdc::new(OneHot::new(6), rule, robustness()).unwrap();
    let mut training = Training::new(
        learner.with_correction_schedule(Schedule::new(0.1, Decay { rate: 1e-4, power: 0.55 }).unwrap()),
        0,
        0,
    );
    let values = training.run_to(&mut simulator, 1_000_000).unwrap().estimate(&simulator).unwrap().values;
    assert_ne!(values, learned(&model, OneHot::new(6), robustness(), 1_000_000));
    assert!(relative_error(&values, &truth) < 0.02, "{values:?}");
}
