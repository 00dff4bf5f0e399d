//! Deep Q-learning, against the planner and on control tasks.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp_core::sets::{Ball, Family};
use rmdp_core::simulator::{Episodes, GenerativeModel, Observed, Resumable, Sampler, Simulator, Step};
use rmdp_core::{Model, Objective};
use rmdp_envs::{CartPole, MountainCar, Pendulum};
use rmdp_learning::{DeepQ, LearnError, Schedule, Training};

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

fn learner(
    simulator: &impl Observed,
    discount: f64,
    set: Option<(Family, f64)>,
) -> Result<DeepQ, LearnError> {
    DeepQ::new(simulator, discount, set, &mut ChaCha8Rng::seed_from_u64(0))
}

fn values(shown: Indicators<'_>, learner: DeepQ, samples: u64) -> Result<Vec<f64>, LearnError> {
    let mut training = Training::new(learner, 0, 0);
    let learner = training.run_to(&mut Episodes::new(shown).with_time_limit(20), samples)?;
    (0..shown.0.state_count())
        .map(|state| Ok(learner.best(&shown, &state)?.map_or(0.0, |best| best.1)))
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
        let learned = values(shown, learner(&shown, 0.9, Some((family, radius))).unwrap(), 60_000).unwrap();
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
        let learned = values(shown, learner(&shown, 0.9, None).unwrap(), 60_000).unwrap();
        let error = relative_error(&learned, &exact(&model, &rmdp_core::sets::Nominal, DISCOUNTED, None));
        assert!(error < 0.05, "{objective:?}: {error}");
    }
}

#[test]
fn the_defaults_swing_a_pendulum_up() {
    let (pendulum, mut rng) = (Pendulum::default(), ChaCha8Rng::seed_from_u64(1));
    let mut training = Training::new(learner(&pendulum, 0.99, None).unwrap(), 0, 0);
    let learner = training.run_to(&mut Episodes::new(pendulum).with_time_limit(200), 60_000).unwrap();
    let mut cost = 0.0;
    for _ in 0..100 {
        let mut state = pendulum.start(&mut rng);
        for _ in 0..200 {
            let step = pendulum.sample(&state, learner.best(&pendulum, &state).unwrap().unwrap().0, &mut rng);
            (state, cost) = (step.next, cost + step.cost / 100.0);
        }
    }
    assert!(cost < 200.0, "{cost}");
}

#[test]
fn a_saved_run_goes_on_bit_for_bit_and_only_on_its_own_kind_of_simulator() {
    let cart = || Episodes::new(CartPole::default()).with_time_limit(15);
    let run = |stops: &[u64]| {
        let training =
            Training::new(learner(&cart(), 0.9, Some((Family::TotalVariation, 0.1))).unwrap(), 3, 0);
        let mut saved = serde_json::to_string(&(training, cart().position())).unwrap();
        for &stop in stops {
            let ((mut training, position), mut cart): ((Training<DeepQ>, _), _) =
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
    let sound = learner(&shown, 0.9, None).unwrap();
    let rash = sound.clone().with_schedule(Schedule::constant(1e3).unwrap());
    assert!(matches!(values(shown, rash, 5000), Err(LearnError::Diverged { .. })));
    let message = values(Indicators(&model, f64::NAN), sound, 10).unwrap_err().to_string();
    assert!(message.contains("NaN at place"), "{message}");
    assert!(matches!(learner(&shown, 0.9, Some((Family::LInfinity, 0.1))), Err(LearnError::Unsupported(_))));
    assert!(
        learner(&shown, 0.9, Some((Family::TotalVariation, -1.0))).is_err()
            && learner(&shown, 1.0, None).is_err()
    );
}
