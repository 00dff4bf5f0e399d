//! Exact and sampled policy gradient, against finite differences and the planner.

use rmdp_core::sets::Contamination;
use rmdp_core::simulator::Sampler;
use rmdp_core::{Model, Objective};
use rmdp_learning::Parameterization::{Direct, Softmax};
use rmdp_learning::{Descent, PolicyGradient, Robustness, TabularLearner, Training, policy_gradient};

use crate::fixtures::{DISCOUNTED, distance, exact, garnet, ragged, relative_error, variant};

fn robustness() -> Robustness {
    Robustness::new(0.9).unwrap().with_contamination(0.2).unwrap()
}

/// A continuing model, and episodic ones with ragged actions, tiny costs and huge rewards.
fn models(states: usize) -> [Model; 3] {
    let model = garnet(states, 6, 3);
    let costs = variant(&model, Objective::Minimize, 1e-6, ragged);
    let rewards = variant(&model, Objective::Maximize, 1e6, ragged);
    [model, costs, rewards].map(Model::with_expected_costs)
}

/// A policy with unequal, positive probabilities, and the uniform start.
fn interior(model: &Model) -> (Vec<f64>, Vec<f64>) {
    let rows = (0..model.state_count()).map(|state| model.pairs(state).len());
    let policy = rows.flat_map(|n| (1..=n).map(move |i| (2 * i) as f64 / (n * (n + 1)) as f64));
    (policy.collect(), vec![1.0 / model.state_count() as f64; model.state_count()])
}

#[test]
fn every_gradient_matches_central_differences() {
    for model in models(8).iter().chain(&models(101)) {
        let (parameters, start) = interior(model);
        for robustness in [robustness(), robustness().smoothed(5.0).unwrap()] {
            for form in [Direct, Softmax] {
                let at = |pair: usize, shift| {
                    let mut parameters = parameters.clone();
                    parameters[pair] += shift;
                    policy_gradient(model, robustness, form, &parameters, &start).unwrap()
                };
                let gradient = at(0, 0.0).gradient;
                let pairs = (0..gradient.len()).step_by(model.state_count() / 2 - 3);
                let (slopes, expected): (Vec<_>, Vec<_>) =
                    pairs.map(|i| (gradient[i], (at(i, 1e-5).cost - at(i, -1e-5).cost) / 2e-5)).unzip();
                assert!(relative_error(&slopes, &expected) < 1e-6, "{robustness:?} {form:?}");
            }
        }
    }
}

#[test]
fn the_sub_gradient_is_the_ordinary_gradient_on_the_worst_kernel() {
    for model in models(8) {
        let (parameters, start) = interior(&model);
        let robust = policy_gradient(&model, robustness(), Direct, &parameters, &start).unwrap();
        let worst = (0..8).max_by(|&a, &b| robust.values[a].total_cmp(&robust.values[b])).unwrap();
        let mut builder = rmdp_core::ModelBuilder::new(8, 6, Objective::Minimize).unwrap();
        for (state, next) in (0..8).flat_map(|state| (0..8).map(move |next| (state, next))) {
            for pair in model.pairs(state) {
                let nominal: f64 = model.row(pair).filter(|row| row.0 == next).map(|row| row.1).sum();
                let p = 0.8 * nominal + 0.2 * f64::from(next == worst);
                builder.transition(state, model.action(pair), next, p, model.expected_cost(pair)).unwrap();
            }
        }
        let (kernel, nominal) = (builder.build().unwrap(), Robustness::new(0.9).unwrap());
        let ordinary = policy_gradient(&kernel, nominal, Direct, &parameters, &start).unwrap();
        assert!(relative_error(&robust.gradient, &ordinary.gradient) < 1e-10);
    }
}

#[test]
fn descent_reaches_the_planners_optimum_at_any_scale() {
    for model in models(12) {
        let optimum = exact(&model, &Contamination::new(0.2).unwrap(), DISCOUNTED, None);
        for form in [Direct, Softmax] {
            let best = Descent::new(robustness(), form).run(&model).unwrap().best;
            assert!(relative_error(&best.values, &optimum) < 1e-4, "{form:?}");
        }
    }
}

#[test]
fn samples_give_a_nearly_optimal_policy_however_the_budget_is_split() {
    let set = Contamination::new(0.2).unwrap();
    for model in models(12) {
        let mut simulator = Sampler::new(&model);
        let learner = PolicyGradient::new(&simulator, Descent::new(robustness(), Direct)).unwrap();
        let mut whole = Training::new(learner, 0, 0);
        let mut split = whole.clone();
        assert!(split.run_to(&mut simulator, 5).unwrap().estimate(&simulator).is_err());
        split = serde_json::from_str(&serde_json::to_string(&split).unwrap()).unwrap();
        let learner = whole.run_to(&mut simulator, 200_000).unwrap();
        assert_eq!(learner, split.run_to(&mut simulator, 200_000).unwrap());
        let rule = learner.estimate(&simulator).unwrap().rule;
        let [own, optimum] = [Some(&rule), None].map(|rule| exact(&model, &set, DISCOUNTED, rule));
        assert!(relative_error(&own, &optimum) < 0.02);
    }
}

#[test]
fn full_contamination_leaves_only_the_cheapest_action_and_the_worst_state() {
    let model = garnet(5, 3, 2);
    let cheapest = |state| model.pairs(state).map(|pair| model.expected_cost(pair)).fold(f64::MAX, f64::min);
    let worst = (0..5).map(cheapest).fold(f64::MIN, f64::max);
    let expected: Vec<f64> = (0..5).map(|state| cheapest(state) + 9.0 * worst).collect();
    let best = Descent::new(Robustness::new(0.9).unwrap().with_contamination(1.0).unwrap(), Direct)
        .run(&model)
        .unwrap()
        .best;
    assert!(distance(&best.values, &expected) < 1e-9);
}
