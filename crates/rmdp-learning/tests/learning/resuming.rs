//! Seeds, split budgets and saved runs of the tabular value learners.

use rmdp_core::simulator::{Episodes, Sampler};
use rmdp_core::{DecisionRule, Objective};
use rmdp_learning::{
    Behaviour, LearnError, MultilevelQLearning, PlugIn, QLearning, Robust, TabularLearner, Training,
};
use rmdp_planning::Criterion;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::fixtures::{DISCOUNTED, garnet, ragged, sets, variant};

fn assert_resumes<S: Clone, L>(learner: L, simulator: &S, stranger: &S)
where
    L: TabularLearner<S> + Clone + Serialize + DeserializeOwned,
{
    let run = |seed, stops: &[u64]| {
        let mut simulator = simulator.clone();
        let mut saved = serde_json::to_string(&Training::new(learner.clone(), seed, 0)).unwrap();
        for &stop in stops {
            let mut training: Training<L> = serde_json::from_str(&saved).unwrap();
            training.run_to(&mut simulator, stop).unwrap();
            saved = serde_json::to_string(&training).unwrap();
        }
        saved
    };
    let load = |saved: &str| serde_json::from_str::<Training<L>>(saved).unwrap();
    let estimate = |saved: &str| load(saved).learner().estimate(simulator).unwrap();
    let unbroken = run(1, &[20_000]);
    assert_eq!(unbroken, run(1, &[1, 2, 3, 50, 777, 778, 9_001, 20_000]));
    assert_ne!(estimate(&unbroken), estimate(&run(2, &[20_000])));

    let mut training = load(&unbroken);
    assert!(matches!(training.learner().estimate(stranger), Err(LearnError::Simulator(_))));
    assert!(matches!(training.run_to(&mut stranger.clone(), 20_001), Err(LearnError::Simulator(_))));
}

#[test]
fn a_saved_run_goes_on_bit_for_bit_and_only_on_its_own_simulator() {
    let continuing = garnet(6, 3, 3);
    let episodic = variant(&continuing, Objective::Minimize, 1.0, ragged);
    for (model, other, criterion) in
        [(&continuing, &episodic, Criterion::AVERAGE), (&episodic, &continuing, DISCOUNTED)]
    {
        let [own, stranger] =
            [model, other].map(|model| Episodes::new(Sampler::new(model)).with_time_limit(7));
        let online = QLearning::new(&own, 0.9).unwrap().with_contamination(0.2).unwrap();
        assert_resumes(
            online.clone().with_behaviour(Behaviour::EpsilonGreedy(0.3)).unwrap(),
            &own,
            &stranger,
        );
        assert_resumes(online.evaluating(DecisionRule::uniform(model)).unwrap(), &own, &stranger);
        for set in sets(model) {
            let along = |episodes: &Episodes<_>| Robust::new(Episodes::clone(episodes), &*set).unwrap();
            assert_resumes(QLearning::new(&own, 0.9).unwrap(), &along(&own), &along(&stranger));
            let [own, stranger] =
                [model, other].map(|model| Robust::new(Sampler::new(model), &*set).unwrap());
            assert_resumes(
                MultilevelQLearning::new(own.simulator(), criterion.clone()).unwrap(),
                &own,
                &stranger,
            );
            assert_resumes(PlugIn::new(own.simulator(), criterion.clone()).unwrap(), &own, &stranger);
        }
    }
}
