//! The actor-critic and its baselines, against the planner and on CartPole.

use std::cell::{Cell, RefCell};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp_core::sets::Contamination;
use rmdp_core::simulator::{Episodes, GenerativeModel, OneHot, Sampler, Simulator, Step};
use rmdp_core::{Model, Objective};
use rmdp_envs::{CartPole, Scaled};
use rmdp_learning::{
    ActorCritic, Candidates, Decay, LearnError, Parameterization, Robustness, Schedule, TabularLearner,
    Training, Variant, policy_gradient,
};

use crate::fixtures::{DISCOUNTED, exact, garnet, ragged, relative_error, variant};

fn robustness() -> Robustness {
    Robustness::new(0.9).unwrap().with_contamination(0.2).unwrap()
}

/// The relative errors of the learned policy's worst case and of the critic, against the optimum.
fn errors<'a>(model: &'a Model, learner: impl TabularLearner<Sampler<'a>>, samples: u64) -> (f64, f64) {
    let (mut simulator, set) = (Sampler::new(model), Contamination::new(0.2).unwrap());
    let mut training = Training::new(learner, 0, 0);
    let estimate = training.run_to(&mut simulator, samples).unwrap().estimate(&simulator).unwrap();
    let [own, optimum] = [Some(&estimate.rule), None].map(|rule| exact(model, &set, DISCOUNTED, rule));
    (relative_error(&own, &optimum), relative_error(&estimate.values, &optimum))
}

#[test]
fn a_table_nears_the_robust_optimum_at_any_scale_and_with_terminal_states() {
    let model = garnet(12, 6, 2);
    let costs = variant(&model, Objective::Minimize, 1e-6, ragged);
    let rewards = variant(&model, Objective::Maximize, 1e6, ragged);
    let smoothed = robustness().smoothed(Robustness::DEFAULT_SHARPNESS).unwrap();
    for (model, robustness) in [(&model, robustness()), (&costs, smoothed), (&rewards, robustness())] {
        let learner = ActorCritic::tabular(&Sampler::new(model), robustness).unwrap();
        assert!(errors(model, learner.clone(), 1_000_000).0 < 0.02);
        // The default step is still about 0.1 here, and its noise would hide a bias in the target.
        let settling =
            learner.with_critic_step(Schedule::new(0.2, Decay { rate: 2e-5, power: 1.0 }).unwrap());
        let (_, critic) = errors(model, settling, 1_000_000);
        assert!(critic < 0.05, "{critic}");
    }
}

#[test]
fn rarl_and_a_network_near_the_robust_optimum() {
    let (model, mut rng) = (garnet(6, 3, 2), ChaCha8Rng::seed_from_u64(0));
    let simulator = Sampler::new(&model);
    let rarl = ActorCritic::tabular(&simulator, robustness()).unwrap().with_variant(Variant::Rarl);
    assert!(errors(&model, rarl, 400_000).0 < 0.02);
    let all = Candidates::all(&simulator).unwrap();
    let neural = ActorCritic::neural(&simulator, OneHot::new(6), 20, all, robustness(), &mut rng).unwrap();
    assert!(errors(&model, neural, 400_000).0 < 0.02);
}

/// Counts the states of every fourth sample, which are those of the actor's walk.
struct Counting<'a>(Sampler<'a>, Cell<u64>, RefCell<Vec<f64>>);

impl Simulator for Counting<'_> {
    type State = usize;

    fn action_count(&self) -> usize {
        self.0.action_count()
    }

    fn actions(&self, state: &usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.0.actions(state)
    }
}

impl GenerativeModel for Counting<'_> {
    fn start(&self, rng: &mut impl Rng) -> usize {
        self.0.start(rng)
    }

    fn sample(&self, state: &usize, action: usize, rng: &mut impl Rng) -> Step<usize> {
        self.2.borrow_mut()[*state] += f64::from(self.1.replace(self.1.get() + 1).is_multiple_of(4));
        self.0.sample(state, action, rng)
    }
}

#[test]
fn the_actor_visits_states_as_the_exact_gradient_weighs_them() {
    let model = variant(&garnet(6, 3, 2), Objective::Minimize, 1.0, ragged);
    let robustness = robustness().smoothed(1.0).unwrap();
    let learner = ActorCritic::tabular(&Sampler::new(&model), robustness).unwrap();
    let frozen = learner.with_actor_step(Schedule::constant(1e-300).unwrap());
    let mut simulator = Counting(Sampler::new(&model), Cell::new(0), RefCell::new(vec![0.0; 6]));
    Training::new(frozen, 0, 0).run_to(&mut simulator, 4_000_000).unwrap();

    let (logits, start) = (vec![0.0; model.pair_count()], [0.0, 0.2, 0.2, 0.2, 0.2, 0.2]);
    let exact = policy_gradient(&model, robustness, Parameterization::Softmax, &logits, &start).unwrap();
    let total: f64 = exact.visits.iter().sum();
    for (count, visits) in simulator.2.borrow().iter().zip(&exact.visits) {
        assert!((count / 1e6 - visits / total).abs() < 0.003);
    }
}

#[test]
fn the_default_networks_balance_the_pole() {
    let (mut cart, mut rng) = (CartPole::default(), ChaCha8Rng::seed_from_u64(0));
    let (features, robustness) =
        (Scaled::new(CartPole::region()), Robustness::new(0.99).unwrap().with_contamination(0.01).unwrap());
    let learner = ActorCritic::continuous(&cart, features, robustness, &mut rng).unwrap();
    let mut training = Training::new(learner, 0, 0);
    let learner = training.run_to(&mut cart, 300_000).unwrap();
    let mut rollout = |_| learner.rollout(&mut Episodes::new(cart), 200, &mut rng).unwrap().payoff;
    assert!((0..100).map(&mut rollout).sum::<f64>() >= 100.0 * 195.0);
}

#[test]
fn every_variant_resumes_bit_for_bit() {
    let (mut cart, mut rng) = (CartPole::default(), ChaCha8Rng::seed_from_u64(0));
    let (features, candidates) = (Scaled::new(CartPole::region()), Candidates::reservoir());
    let learner = ActorCritic::neural(&cart, features, 4, candidates, robustness(), &mut rng).unwrap();
    let finals = [Variant::Robust, Variant::Arpl, Variant::Rarl].map(|variant| {
        let mut whole = Training::new(learner.clone().with_variant(variant), 0, 0);
        let mut split = whole.clone();
        for stop in [1, 2, 3, 777, 5000] {
            split = serde_json::from_str(&serde_json::to_string(&split).unwrap()).unwrap();
            split.run_to(&mut cart, stop).unwrap();
        }
        assert_eq!(whole.run_to(&mut cart, 5000).unwrap(), split.learner());
        split.learner().clone().with_variant(Variant::Robust)
    });
    assert!(finals[0] != finals[1] && finals[0] != finals[2]);
}

#[test]
fn a_critic_that_overshoots_is_an_error() {
    let model = garnet(6, 3, 2);
    let mut simulator = Sampler::new(&model);
    let learner = ActorCritic::tabular(&simulator, robustness()).unwrap();
    let mut training = Training::new(learner.with_critic_step(Schedule::constant(5.0).unwrap()), 0, 0);
    assert!(matches!(training.run_to(&mut simulator, 100_000), Err(LearnError::Diverged { .. })));
}
