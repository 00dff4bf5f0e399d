//! Deep Q-learning and the deep actor-critic, against the planner and on control tasks.

use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp_core::model::Costs;
use rmdp_core::sets::{Ball, Family};
use rmdp_core::simulator::{
    Alternating, Episodes, GenerativeModel, Observed, Resumable, Sampler, Simulator, Step,
};
use rmdp_core::{Model, ModelBuilder, Objective};
use rmdp_envs::{CartPole, MountainCar, Pendulum};
use rmdp_learning::{DeepLearner, DeepSet, Differentiable, LearnError, Perceptron, Schedule, Training};

use crate::fixtures::{DISCOUNTED, chain, exact, garnet, ragged, relative_error, variant};

/// A model's samples, with each state shown as a multiple of its indicator.
#[derive(Clone, Copy)]
struct Indicators<'a>(&'a Model, f64);

impl Simulator for Indicators<'_> {
    type State = usize;

    fn action_count(&self) -> usize {
        self.0.actions().len()
    }

    fn actions(&self, state: &usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.0.pairs(*state).map(|pair| self.0.action(pair))
    }

    fn objective(&self) -> Objective {
        self.0.objective()
    }
}

impl Observed for Indicators<'_> {
    fn observation_size(&self) -> usize {
        self.0.state_count()
    }

    fn observe(&self, state: &usize, out: &mut [f64]) {
        out.fill(0.0);
        out[*state] = self.1;
    }
}

impl GenerativeModel for Indicators<'_> {
    fn start(&self, rng: &mut impl Rng) -> usize {
        Sampler::new(self.0).with_uniform_starts().start(rng)
    }

    fn sample(&self, state: &usize, action: usize, rng: &mut impl Rng) -> Step<usize> {
        Sampler::new(self.0).sample(state, action, rng)
    }
}

fn rng() -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(0)
}

fn learner(simulator: &impl Observed, discount: f64, set: DeepSet) -> Result<DeepLearner, LearnError> {
    DeepLearner::q_learning(simulator, discount, set, &mut rng())
}

fn values(shown: Indicators<'_>, learner: DeepLearner, samples: u64) -> Result<Vec<f64>, LearnError> {
    let mut training = Training::new(learner, 0, 0);
    let learner = training.run_to(&mut Episodes::new(shown).with_time_limit(20), samples)?;
    (0..shown.0.state_count())
        .map(|state| Ok(learner.agent().decide_in(&shown, &state)?.map_or(0.0, |decision| decision.value)))
        .collect()
}

#[test]
fn each_set_gives_the_planners_values() {
    let model = garnet(6, 2, 4);
    let nominal = exact(&model, &rmdp_core::sets::Nominal, DISCOUNTED, None);
    for (family, radius) in [
        (Family::Contamination, 0.3),
        (Family::TotalVariation, 0.2),
        (Family::KullbackLeibler, 0.2),
        (Family::ChiSquare, 0.4),
        (Family::Cvar, 0.5),
    ] {
        let shown = Indicators(&model, 1.0);
        let new = if family == Family::KullbackLeibler {
            DeepLearner::actor_critic
        } else {
            DeepLearner::q_learning
        };
        let learned =
            values(shown, new(&shown, 0.9, DeepSet::Ball(family, radius), &mut rng()).unwrap(), 60_000)
                .unwrap();
        let truth = exact(&model, &*Ball::new(family, radius).build().unwrap(), DISCOUNTED, None);
        let [error, ignoring] = [&learned, &nominal].map(|values| relative_error(values, &truth));
        assert!(error < 0.05 && ignoring > 0.1, "{family:?}: {error}, and {ignoring} without the set");
    }
}

#[test]
fn units_signs_terminal_states_and_missing_actions_do_not_matter() {
    for (objective, cost, unit) in [(Objective::Minimize, 1e-6, 1e6), (Objective::Maximize, 1e9, -1e-6)] {
        let model = variant(&garnet(6, 3, 3), objective, cost, ragged);
        let shown = Indicators(&model, unit);
        let learned = values(shown, learner(&shown, 0.9, DeepSet::Nominal).unwrap(), 60_000).unwrap();
        let error = relative_error(&learned, &exact(&model, &rmdp_core::sets::Nominal, DISCOUNTED, None));
        assert!(error < 0.05, "{objective:?}: {error}");
    }
}

#[test]
fn the_actor_critic_swings_a_pendulum_up() {
    let mut pendulum = Episodes::new(Pendulum::default()).with_time_limit(200);
    let mut training = Training::new(
        DeepLearner::actor_critic(&pendulum, 0.99, DeepSet::Nominal, &mut rng()).unwrap(),
        0,
        0,
    );
    let agent = training.run_to(&mut pendulum, 40_000).unwrap().agent();
    let mean = agent.mean_return(&mut pendulum, 100, &mut rng()).unwrap();
    assert!(mean > -200.0, "{mean}");
}

/// Every step costs the same until the goal is found, and has one outcome, so the set changes nothing.
#[test]
fn a_distant_goal_is_found_under_a_set() {
    let mut car = Episodes::new(MountainCar::default()).with_time_limit(200);
    let mut training =
        Training::new(learner(&car, 0.99, DeepSet::Ball(Family::KullbackLeibler, 0.1)).unwrap(), 0, 0);
    let agent = training.run_to(&mut car, 150_000).unwrap().agent();
    let mean = agent.mean_return(&mut car, 100, &mut rng()).unwrap();
    let value = agent.decide(&[-0.5, 0.0], &[true; 3]).unwrap().unwrap().value;
    // The best policies take about 100 steps from there.
    assert!(
        mean > -140.0 && (value / (100.0 * (0.99f64.powi(100) - 1.0)) - 1.0).abs() < 0.1,
        "{mean}, {value}"
    );
}

/// A point on a line, which costs its place. Action 0 halves it. Action 1 also adds the `drift`, with uniform `noise`.
#[derive(Clone, Copy)]
struct Line {
    drift: f64,
    noise: f64,
}

impl Simulator for Line {
    type State = f64;

    fn action_count(&self) -> usize {
        2
    }
}

impl Observed for Line {
    fn observation_size(&self) -> usize {
        1
    }

    fn observe(&self, state: &f64, out: &mut [f64]) {
        out[0] = *state;
    }
}

impl GenerativeModel for Line {
    fn start(&self, rng: &mut impl Rng) -> f64 {
        rng.random_range(-4.0..4.0)
    }

    fn sample(&self, &x: &f64, action: usize, rng: &mut impl Rng) -> Step<f64> {
        let next = x / 2.0 + action as f64 * (self.drift + self.noise * rng.random_range(-1.0..1.0));
        Step { next, cost: x, terminated: false, truncated: false }
    }
}

fn lines(drifts: &[f64], noise: f64) -> Alternating<Episodes<Line>> {
    let line = |&drift| Episodes::new(Line { drift, noise }).with_time_limit(5);
    Alternating::new(drifts.iter().map(line).collect()).unwrap()
}

/// At discount 0.8, a shift of `d` at every step makes `V(x) = (x + 4d) / 0.6`.
#[test]
fn shifted_physics_have_their_closed_forms() {
    for (drifts, noise, set, shift) in [
        (&[-0.5][..], 0.0, DeepSet::Ball(Family::Wasserstein, 0.3), -0.2),
        (&[-0.5], 0.0, DeepSet::Ball(Family::Cvar, 0.2), -0.5),
        (&[-0.75], 1.0, DeepSet::Ball(Family::Cvar, 0.5), -0.25),
        (&[-0.9, -0.3, -0.6], 0.5, DeepSet::Nominal, -0.6),
        (&[-0.9, -0.3, -0.6], 0.5, DeepSet::Scenarios, -0.3),
        (&[-0.9, 0.3], 0.0, DeepSet::Scenarios, 0.0),
    ] {
        let mut lines = lines(drifts, noise);
        let mut training = Training::new(learner(&lines, 0.8, set).unwrap(), 0, 0);
        let decision =
            training.run_to(&mut lines, 40_000).unwrap().agent().decide(&[1.0], &[true; 2]).unwrap().unwrap();
        assert!((decision.value - (1.0 + 4.0 * shift) / 0.6).abs() < 0.3, "{set:?}: {decision:?}");
        assert_eq!(decision.action, usize::from(shift < 0.0), "{set:?}");
        if set == DeepSet::Nominal {
            let regret = decision.action_values[0] - decision.value;
            assert!((regret + 0.8 * shift / 0.6).abs() < 0.15, "{decision:?}");
        }
    }
}

#[test]
fn scenarios_whose_episodes_never_end_all_have_their_turn() {
    let line = |drift| Episodes::new(Line { drift, noise: 1.0 });
    let mut lines = Alternating::new(vec![line(-0.6), line(-0.3)]).unwrap();
    let mut training = Training::new(learner(&lines, 0.8, DeepSet::Scenarios).unwrap(), 0, 0);
    let decision =
        training.run_to(&mut lines, 40_000).unwrap().agent().decide(&[-1.0], &[true; 2]).unwrap().unwrap();
    assert!((decision.value - (-1.0 - 4.0 * 0.3) / 0.6).abs() < 0.4, "{decision:?}");
}

#[test]
fn a_constant_in_every_cost_is_no_risk() {
    let (model, set) = (garnet(6, 2, 4), Family::KullbackLeibler);
    let mut parts = model.clone().with_expected_costs().into_parts();
    parts.costs =
        Costs::PerPair((0..model.pair_count()).map(|pair| model.expected_cost(pair) + 300.0).collect());
    let shifted = Model::try_from(parts).unwrap();
    let shown = Indicators(&shifted, 1.0);
    let learned = values(shown, learner(&shown, 0.9, DeepSet::Ball(set, 0.2)).unwrap(), 60_000).unwrap();
    let truth = exact(&model.with_expected_costs(), &*Ball::new(set, 0.2).build().unwrap(), DISCOUNTED, None);
    let error = relative_error(&learned.iter().map(|value| value - 3000.0).collect::<Vec<_>>(), &truth);
    assert!(error < 0.05, "{error}");
}

#[test]
fn a_ruinous_action_does_not_blur_the_actors_choice_among_the_others() {
    let mut builder = ModelBuilder::new(1, 3, Objective::Minimize).unwrap();
    for (action, cost) in [1.0, 0.0, 100.0].into_iter().enumerate() {
        builder.transition(0, action, 0, 1.0, cost).unwrap();
    }
    let model = builder.build().unwrap();
    let mut bandit = Episodes::new(Sampler::new(&model));
    let mut training =
        Training::new(DeepLearner::actor_critic(&bandit, 0.5, DeepSet::Nominal, &mut rng()).unwrap(), 0, 0);
    let decision =
        training.run_to(&mut bandit, 20_000).unwrap().agent().decide(&[1.0], &[true; 3]).unwrap().unwrap();
    assert!(decision.probabilities[1] > 0.99 && decision.value < 0.1, "{decision:?}");
}

/// One logit for each action, whatever the state.
#[derive(Clone)]
struct Blind([f32; 2]);

impl Differentiable for Blind {
    fn shape(&self) -> (usize, usize) {
        (1, 2)
    }

    fn parameters(&self) -> &[f32] {
        &self.0
    }

    fn parameters_mut(&mut self) -> &mut [f32] {
        &mut self.0
    }

    fn forward(&self, _: &[f32], outputs: &mut [f32], _: &mut Vec<f32>) {
        outputs.as_chunks_mut().0.fill(self.0);
    }

    fn backward(
        &self,
        _: &[f32],
        slopes: &[f32],
        gradient: &mut [f32],
        _: Option<&mut [f32]>,
        _: &mut Vec<f32>,
    ) {
        for (action, sum) in gradient.iter_mut().enumerate() {
            *sum = slopes.iter().skip(action).step_by(2).sum();
        }
    }
}

#[test]
fn a_linear_critic_and_a_policy_class_of_ones_own_can_both_be_queried() {
    let (mut line, linear) = (lines(&[-0.5], 0.5), |shape| Perceptron::new(shape, &[], &mut rng()).unwrap());
    let new = |critic| DeepLearner::new(&line, critic, 0.8, DeepSet::Nominal, &mut rng());
    assert!(new(linear((2, 2))).is_err() && new(linear((1, 2))).unwrap().with_actor(linear((1, 3))).is_err());
    let learner = new(linear((1, 2))).unwrap().with_actor(Blind([0.0; 2])).unwrap();
    let mut training = Training::new(learner.with_schedule(Schedule::constant(0.003).unwrap()), 0, 0);
    let decision =
        training.run_to(&mut line, 60_000).unwrap().agent().decide(&[1.0], &[true; 2]).unwrap().unwrap();
    assert!(decision.probabilities[1] > 0.99, "{decision:?}");
    let exact = [1.0 + 0.8 * (0.5 - 2.0) / 0.6, (1.0 - 2.0) / 0.6];
    assert!(
        decision.action_values.iter().zip(exact).all(|(own, exact)| (own - exact).abs() < 0.1),
        "{decision:?}"
    );
}

#[test]
fn a_saved_run_goes_on_bit_for_bit_and_only_on_its_own_kind_of_simulator() {
    let cart = || Episodes::new(CartPole::default()).with_time_limit(15);
    let run = |stops: &[u64]| {
        let training =
            Training::new(learner(&cart(), 0.9, DeepSet::Ball(Family::TotalVariation, 0.1)).unwrap(), 3, 0);
        let mut saved = serde_json::to_string(&(training, cart().position())).unwrap();
        for &stop in stops {
            let ((mut training, position), mut cart): ((Training<DeepLearner>, _), _) =
                (serde_json::from_str(&saved).unwrap(), cart());
            cart.resume(position);
            training.run_to(&mut cart, stop).unwrap();
            assert!(training.run_to(&mut Episodes::new(MountainCar::default()), stop + 1).is_err());
            saved = serde_json::to_string(&(training, cart.position())).unwrap();
        }
        saved
    };
    assert!(run(&[1500]) == run(&[1, 777, 1001, 1203, 1500]));
}

#[test]
fn divergence_and_bad_input_are_typed_errors() {
    let model = chain(2, &[(0, 1, 1.0, 1.0), (1, 0, 1.0, 0.0)]);
    let shown = Indicators(&model, 1.0);
    let sound = learner(&shown, 0.9, DeepSet::Nominal).unwrap();
    let rash = sound.clone().with_schedule(Schedule::constant(1e3).unwrap());
    assert!(matches!(values(shown, rash, 5000), Err(LearnError::Diverged { .. })));
    let message = values(Indicators(&model, f64::NAN), sound, 10).unwrap_err().to_string();
    assert!(message.contains("NaN at place"), "{message}");
    assert!(matches!(
        learner(&shown, 0.9, DeepSet::Ball(Family::LInfinity, 0.1)),
        Err(LearnError::Unsupported(_))
    ));
    assert!(
        learner(&shown, 0.9, DeepSet::Ball(Family::TotalVariation, -1.0)).is_err()
            && learner(&shown, 1.0, DeepSet::Nominal).is_err()
    );
}
