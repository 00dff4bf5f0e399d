//! What the first release wrote through serde opens, and gives the values that it gave.

use rmdp_core::Model;
use rmdp_core::sets::KullbackLeibler;
use rmdp_core::simulator::{Episodes, OneHot, Resumable, Sampler};
use rmdp_envs::{Builtin, CartPole, Scaled, Tiles};
use rmdp_learning::*;
use rmdp_planning::{Problem, Solution, Solver};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::fixtures::{DISCOUNTED, distance, exact, relative_error};

fn load<T: DeserializeOwned>(name: &str) -> T {
    let path = format!("{}/tests/learning/version-1/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

/// A run of 3,000 samples, with its estimate then and after 1,000 more.
#[derive(Deserialize)]
struct Stored<L> {
    training: Training<L>,
    values: Vec<f64>,
    values_at_4000: Vec<f64>,
}

fn assert_goes_on<L: TabularLearner<S> + DeserializeOwned, S>(name: &str, mut simulator: S) {
    let mut stored: Stored<L> = load(name);
    for (samples, expected) in [(3000, stored.values), (4000, stored.values_at_4000)] {
        let learner = stored.training.run_to(&mut simulator, samples).unwrap();
        assert!(distance(&learner.estimate(&simulator).unwrap().values, &expected) < 1e-6, "{name}");
    }
}

#[test]
fn a_model_and_its_solution_open() {
    let (lake, stored): (Model, Solution) = (load("lake"), load("lake-solution"));
    assert_eq!(lake, "frozenlake:4x4".parse::<Builtin>().unwrap().model(0).unwrap());
    let set = KullbackLeibler::new(0.1).unwrap();
    let problem = Problem::new(&lake, &set, DISCOUNTED).unwrap().with_policy(&stored.policy).unwrap();
    assert!(distance(&Solver::new().solve(&problem).unwrap().values, &stored.values) < 1e-8);
}

#[test]
fn each_tabular_training_goes_on_as_it_would_have() {
    let (robot, set): (Model, _) = (load("robot"), KullbackLeibler::new(0.1).unwrap());
    let episodes = |name| {
        let mut episodes = Episodes::new(Sampler::new(&robot)).with_time_limit(7);
        episodes.resume(serde_json::from_value(load::<serde_json::Value>(name)["position"].take()).unwrap());
        episodes
    };
    let robust = || Robust::new(Sampler::new(&robot), &set).unwrap();
    assert_goes_on::<QLearning, _>("q", episodes("q"));
    assert_goes_on::<Tdc<usize, OneHot, rmdp_core::DecisionRule>, _>("tdc", episodes("tdc"));
    assert_goes_on::<PlugIn, _>("plug-in", robust());
    assert_goes_on::<PolicyGradient, _>("policy-gradient", Sampler::new(&robot));
    assert_goes_on::<ActorCritic<usize, OneHot, Linear>, _>("actor-critic", Sampler::new(&robot));
}

/// It bootstraps from other values than the release did, so its path differs.
#[test]
fn a_multilevel_training_keeps_its_estimate_and_goes_on_to_the_planners() {
    let (robot, set): (Model, _) = (load("robot"), KullbackLeibler::new(0.1).unwrap());
    let mut robust = Robust::new(Sampler::new(&robot), &set).unwrap();
    let mut stored: Stored<MultilevelQLearning> = load("mlmc-q");
    let mut at =
        |samples| stored.training.run_to(&mut robust, samples).unwrap().estimate(&robust).unwrap().values;
    assert!(distance(&at(3000), &stored.values) < 1e-6);
    assert!(relative_error(&at(1_000_000), &exact(&robot, &set, DISCOUNTED, None)) < 0.02);
}

#[test]
fn trainings_on_continuous_states_go_on() {
    let mut actor_critic: Training<ActorCritic<[f64; 4], Scaled<4>, Network>> = load("cart-actor-critic");
    assert_eq!(actor_critic.samples(), 100);
    actor_critic.run_to(&mut CartPole::default(), 200).unwrap();
    let mut tdc: Training<Tdc<[f64; 4], Tiles<4>, UniformPolicy>> = load("cart-tdc");
    assert!(tdc.learner().mean_weights().iter().any(|&weight| weight != 0.0));
    tdc.run_to(&mut Episodes::new(CartPole::default()), 400).unwrap();
}
