//! Q-learning and TD along one trajectory, under every set.

use rmdp_core::model::{Geometry, Metric};
use rmdp_core::sets::{ChiSquare, Contamination, Cvar, KullbackLeibler, TotalVariation, Wasserstein};
use rmdp_core::simulator::{Episodes, Sampler};
use rmdp_core::{DecisionRule, Model, Objective, UncertaintySet};
use rmdp_envs::Builtin;
use rmdp_learning::{Estimate, LearnError, QLearning, Robust, TabularLearner, Training};
use rmdp_planning::Criterion;

use crate::fixtures::{DISCOUNTED, chain, exact, garnet, ragged, relative_error, sets, variant};

fn learn(
    model: &Model,
    set: &dyn UncertaintySet,
    learner: QLearning,
    samples: u64,
) -> Result<Estimate, LearnError> {
    let mut robust = Robust::new(Episodes::new(Sampler::new(model)), set)?;
    Training::new(learner, 0, 0).run_to(&mut robust, samples)?.estimate(&robust)
}

fn discounted(model: &Model) -> QLearning {
    QLearning::new(&Sampler::new(model), 0.9).unwrap()
}

#[test]
fn q_and_td_reach_the_planner_where_costs_depend_on_the_outcome() {
    let model = "inventory:capacity=4,max-demand=5,max-order=3".parse::<Builtin>().unwrap().model(0).unwrap();
    let stock = Geometry::new(1, vec![0.0, 1.0, 2.0, 3.0, 4.0], Metric::Euclidean).unwrap();
    let sets: [&dyn UncertaintySet; 6] = [
        &Contamination::new(0.2).unwrap(),
        &TotalVariation::new(0.2).unwrap(),
        &KullbackLeibler::new(0.3).unwrap(),
        &ChiSquare::new(0.4).unwrap(),
        &Cvar::new(0.5).unwrap(),
        &Wasserstein::new(0.3, stock).unwrap(),
    ];
    let (uniform, average) =
        (DecisionRule::uniform(&model), QLearning::average(&Sampler::new(&model)).unwrap());
    for (index, set) in sets.into_iter().enumerate() {
        for (criterion, learner) in [(DISCOUNTED, discounted(&model)), (Criterion::AVERAGE, average.clone())]
        {
            let td = learner.clone().evaluating(uniform.clone()).unwrap();
            for (learner, rule) in [(learner, None), (td, Some(&uniform))] {
                let learned = learn(&model, set, learner, 2_000_000).unwrap().values;
                let error = relative_error(&learned, &exact(&model, set, criterion.clone(), rule));
                assert!(error < 0.02, "set {index}, {criterion:?}, td {}: {error}", rule.is_some());
            }
        }
    }
}

#[test]
fn nature_reweights_a_coin_that_changes_only_the_cost() {
    // The worst half of the outcomes all cost 1.
    let model = chain(1, &[(0, 0, 0.4, 0.0), (0, 0, 0.6, 1.0)]);
    let learned = learn(&model, &Cvar::new(0.5).unwrap(), discounted(&model), 200_000).unwrap();
    assert!(relative_error(&learned.values, &[10.0]) < 0.01, "{:?}", learned.values);
}

#[test]
fn terminal_states_and_missing_actions_are_learned_for_costs_and_rewards() {
    let full = garnet(10, 4, 5);
    for objective in [Objective::Minimize, Objective::Maximize] {
        let model = variant(&full, objective, 1.0, ragged);
        for (index, set) in sets(&full).iter().enumerate() {
            let mut robust =
                Robust::new(Episodes::new(Sampler::new(&model).with_uniform_starts()), &**set).unwrap();
            let mut training = Training::new(discounted(&model), 0, 0);
            let learned = training.run_to(&mut robust, 1_000_000).unwrap().estimate(&robust).unwrap();
            let error = relative_error(&learned.values, &exact(&model, &**set, DISCOUNTED, None));
            assert!(error < 0.02, "{objective:?}, set {index}: {error}");
        }
    }
}

#[test]
fn a_reference_state_as_the_offset_gives_the_same_gain() {
    let (model, set) = (garnet(6, 3, 3), KullbackLeibler::new(0.2).unwrap());
    let learner = QLearning::average(&Sampler::new(&model)).unwrap();
    assert!(learner.clone().with_reference_state(6).is_err());
    let learned = learn(&model, &set, learner.with_reference_state(2).unwrap(), 1_000_000).unwrap();
    assert!(relative_error(&learned.values, &exact(&model, &set, Criterion::AVERAGE, None)) < 0.02);
    assert!((learned.bias.unwrap()[2] - learned.values[2]).abs() < 1e-12);
}

#[test]
fn average_cost_refuses_a_task_that_ends() {
    let model = chain(2, &[(0, 1, 1.0, 1.0)]);
    assert!(matches!(QLearning::average(&Sampler::new(&model)), Err(LearnError::Unsupported(_))));
}
