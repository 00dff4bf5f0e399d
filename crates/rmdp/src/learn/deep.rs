//! Deep Q-learning and the deep actor-critic, on a model or on simulators that have no table.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp_core::sets::Family;
use rmdp_core::simulator::{Alternating, Episodes, GenerativeModel, Observed, Simulator};
use rmdp_envs::{Acrobot, Builtin, CartPole, MountainCar, Pendulum};
use rmdp_learning::{DeepLearner, DeepSet, LearnError, Training};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cart_pole::TEST_EPISODES;
use super::run::{Outcome, Run, Runner};
use super::{Algorithm, LearnRequest, Representation};
use crate::Mistake::Inapplicable;
use crate::setting::SCENARIO;
use crate::{Error, SetChoice, message};

impl LearnRequest {
    /// Whether a [`DeepLearner`] answers it. On a model, the actor-critic needs one only for a set beyond contamination.
    pub(super) fn is_deep(&self, on_model: bool) -> bool {
        match (self.algorithm, self.representation) {
            (Algorithm::ActorCritic, None | Some(Representation::Neural)) => {
                !on_model || !self.is_contamination()
            }
            (algorithm, _) => algorithm == Algorithm::DeepQ,
        }
    }

    /// Run number `run` of a checked request.
    pub(super) fn deep_training(
        &self,
        simulator: &impl Observed,
        run: u64,
    ) -> Result<Training<DeepLearner>, LearnError> {
        let set = match self.set.choice {
            Some(SetChoice::Ball(family, radius)) => DeepSet::Ball(family, radius),
            None if simulator.scenario_count() > 1 => DeepSet::Scenarios,
            _ => DeepSet::Nominal,
        };
        let (discount, rng) =
            (self.criterion.discount.expect("the request was checked"), &mut self.weights_rng(run));
        let learner = match self.algorithm {
            Algorithm::DeepQ => DeepLearner::q_learning(simulator, discount, set, rng),
            _ => DeepLearner::actor_critic(simulator, discount, set, rng),
        };
        Ok(self.training(self.stepping(learner?, DeepLearner::with_schedule), run))
    }

    /// What a deep learner asks of a model, whose states it sees as indicators.
    pub(super) fn check_deep_on_model(&self, carries_set: bool) -> Result<(), Error> {
        Inapplicable.unless(
            self.set.family() != Some(Family::Wasserstein),
            "a network's wasserstein ball needs continuous states: on a model use q, mlmc-q or plug-in",
        )?;
        Inapplicable.unless(
            self.set.choice.is_some() || !carries_set,
            "a network takes one radius, not the set that the model carries: give a set, or use q, mlmc-q or plug-in",
        )
    }

    /// Run number `run` on a built-in simulator, which is the `first` of the scenarios.
    pub(super) fn deep_on_simulator(&self, first: &Builtin, run: u64) -> Result<Box<dyn Run>, Error> {
        macro_rules! played {
            ($kind:ident) => {{
                let of_kind =
                    |builtin: &Builtin| if let Builtin::$kind(own) = *builtin { Some(own) } else { None };
                self.played(
                    [first].into_iter().chain(&self.scenarios).map(of_kind).collect(),
                    $kind::TIME_LIMIT,
                    run,
                )
            }};
        }
        match first {
            Builtin::CartPole(_) => played!(CartPole),
            Builtin::Acrobot(_) => played!(Acrobot),
            Builtin::MountainCar(_) => played!(MountainCar),
            Builtin::Pendulum(_) => played!(Pendulum),
            _ => unreachable!("the others have tables"),
        }
    }

    fn played<G>(
        &self,
        simulators: Option<Vec<G>>,
        usual_length: u64,
        run: u64,
    ) -> Result<Box<dyn Run>, Error>
    where
        G: GenerativeModel<State: Serialize + DeserializeOwned + Send> + Observed + Clone + Send + 'static,
    {
        let foreign = || {
            Inapplicable.error(message!("each {} must be the same simulator, with other physics", SCENARIO))
        };
        let episodes =
            |simulator| Episodes::new(simulator).with_time_limit(self.episode_length.unwrap_or(usual_length));
        let scenarios = simulators.ok_or_else(foreign)?.into_iter().map(episodes).collect();
        let scenarios = Alternating::new(scenarios).map_err(LearnError::from)?;
        let runner = Runner::new(self.deep_training(&scenarios, run)?, scenarios, |learner, scenarios| {
            // Tests draw from a stream that no training uses, so that looking changes nothing.
            let test = |own: &Episodes<G>| {
                learner.agent().mean_return(
                    &mut own.clone(),
                    TEST_EPISODES,
                    &mut ChaCha8Rng::seed_from_u64(0),
                )
            };
            let total = scenarios.environments().iter().map(test).sum::<Result<f64, _>>()?;
            Ok(Outcome::MeanReturn(
                total / scenarios.scenario_count() as f64,
                Some(Box::new(learner.agent().clone())),
            ))
        });
        Ok(Box::new(runner.in_episodes()))
    }
}
