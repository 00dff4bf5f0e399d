//! Deep Q-learning on simulators that have no table, so that a policy is judged by playing it.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp_core::sets::Family;
use rmdp_core::simulator::{Environment, Episodes, GenerativeModel, Observed, Resumable};
use rmdp_envs::{Acrobot, Builtin, CartPole, MountainCar, Pendulum};
use rmdp_learning::{DeepQ, LearnError, Training};

use super::cart_pole::TEST_EPISODES;
use super::run::{Runner, StoredRun};
use super::{Algorithm, LearnRequest, Outcome};
use crate::Mistake::Inapplicable;
use crate::{Error, SetChoice};

impl LearnRequest {
    /// One run of `deep-q` in a live environment, which decides where episodes start and when they end.
    ///
    /// # Errors
    /// As [`check`](Self::check), for any other algorithm, or if the learner refuses the set or the environment.
    pub fn deep_q(&self, environment: &impl Observed) -> Result<Training<DeepQ>, Error> {
        Inapplicable.unless(self.algorithm == Algorithm::DeepQ, "the algorithm must be deep-q")?;
        self.check_live(false)?;
        self.deep_training(environment, |_| true, 0)
    }

    /// `matters` says whether a family of sets can change anything on this simulator.
    fn deep_training(
        &self,
        simulator: &impl Observed,
        matters: fn(Family) -> bool,
        run: u64,
    ) -> Result<Training<DeepQ>, Error> {
        let set = match self.set.choice {
            None | Some(SetChoice::Nominal) => None,
            Some(SetChoice::Ball(family, radius)) => matters(family).then_some((family, radius)),
            Some(_) => return Err(Inapplicable.error("deep-q takes only a built-in set with a radius")),
        };
        let discount = self.criterion.discount.expect("the request was checked");
        let learner = DeepQ::new(simulator, discount, set, &mut self.weights_rng(run))?;
        Ok(self.training(self.stepping(learner, DeepQ::with_schedule), run))
    }

    /// Run number `run` on a built-in simulator.
    pub(super) fn on_simulator(&self, builtin: &Builtin, run: u64) -> Result<Box<dyn StoredRun>, Error> {
        match *builtin {
            Builtin::CartPole(cart) if self.algorithm != Algorithm::DeepQ => {
                Ok(self.on_cart_pole(cart, run)?)
            }
            Builtin::CartPole(cart) => self.played(cart, CartPole::TIME_LIMIT, run),
            Builtin::Acrobot(acrobot) => self.played(acrobot, Acrobot::TIME_LIMIT, run),
            Builtin::MountainCar(car) => self.played(car, MountainCar::TIME_LIMIT, run),
            Builtin::Pendulum(pendulum) => self.played(pendulum, Pendulum::TIME_LIMIT, run),
            _ => unreachable!("the others have tables"),
        }
    }

    fn played<G>(&self, simulator: G, usual_length: u64, run: u64) -> Result<Box<dyn StoredRun>, Error>
    where
        G: GenerativeModel + Observed + 'static,
        Episodes<G>: Resumable + Clone + Send,
    {
        let episodes = Episodes::new(simulator).with_time_limit(self.episode_length.unwrap_or(usual_length));
        // A step has one outcome, so there is nothing to reweight.
        let matters = |family| !matches!(family, Family::KullbackLeibler | Family::ChiSquare | Family::Cvar);
        Ok(Box::new(
            Runner::new(self.deep_training(&episodes, matters, run)?, episodes, mean_return).in_episodes(),
        ))
    }
}

/// Tests draw from a stream that no training uses, so that looking changes nothing.
fn mean_return<E: Environment + Observed + Clone>(
    learner: &DeepQ,
    episodes: &E,
) -> Result<Outcome, LearnError> {
    let (mut episodes, mut rng, mut cost) = (episodes.clone(), ChaCha8Rng::seed_from_u64(0), 0.0);
    for _ in 0..TEST_EPISODES {
        let mut state = episodes.reset(&mut rng);
        while let Some((action, _)) = learner.best(&episodes, &state)? {
            let step = episodes.step(action, &mut rng);
            (state, cost) = (step.next, cost + step.cost);
            if step.terminated || step.truncated {
                break;
            }
        }
    }
    Ok(Outcome::MeanReturn(episodes.objective().signed(cost / f64::from(TEST_EPISODES))))
}
