//! From a request to the learner that it names.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp_core::simulator::{Environment, Episodes, Features, OneHot, Sampler, Tabular};
use rmdp_core::{DecisionRule, PolicyError};
use rmdp_learning::{
    ActorCritic, Approximator, Behaviour, Candidates, Descent, LearnError, MultilevelQLearning, Network,
    PlugIn, PolicyGradient, QLearning, Robust, Robustness, Schedule, Tdc, Training, Variant,
};

use super::run::{Runner, StoredRun};
use super::{Algorithm, LearnRequest, Outcome, Representation, Run};
use crate::Mistake::Inapplicable;
use crate::setting::EXPLORATION;
use crate::{Error, Task};

/// Short episodes from uniform starts reach every state, whatever traps a model holds.
const EPISODE_LENGTH: u64 = 20;

pub(super) type Built<'a> = Result<Box<dyn StoredRun + 'a>, LearnError>;

impl LearnRequest {
    /// One run of `q`, or of `td` or `tdc` on `rule`, in a live environment, which decides where
    /// episodes start and when they end. `q` and `td` act uniformly, and `tdc` follows the rule.
    /// With an `exploration`, `q` acts uniformly with that probability, and otherwise greedily.
    ///
    /// # Errors
    /// As [`check`](Self::check), for any other algorithm, or if `rule` does not fit.
    pub fn on_environment<'a, E: Environment + Tabular + Send + 'a>(
        &self,
        environment: E,
        rule: Option<&DecisionRule>,
        exploration: Option<f64>,
    ) -> Result<Box<dyn Run + 'a>, Error> {
        let online = Algorithm::names(Algorithm::is_online);
        Inapplicable.unless(
            self.algorithm.is_online(),
            format!(
                "{} draws from any state, so it needs a model: on an environment use {online}",
                self.algorithm
            ),
        )?;
        self.only_for(EXPLORATION, exploration.is_some(), |algorithm| algorithm == Algorithm::Q)?;
        self.check(rule.is_some())?;
        Inapplicable.unless(self.runs == 1, "a live environment takes one run at a time")?;
        Inapplicable
            .unless(self.episode_length.is_none(), "a live environment sets its own episode length")?;
        if let (Algorithm::Tdc, Some(rule)) = (self.algorithm, rule) {
            let learner = self.tdc(&environment, rule)?;
            return Ok(Box::new(Runner::new(self.training(learner, 0), environment, Outcome::of)));
        }
        let behaviour = exploration.map_or(Behaviour::Uniform, Behaviour::EpsilonGreedy);
        let learner = self.q_learning(&environment, rule)?.with_behaviour(behaviour)?;
        Ok(Box::new(Runner::new(self.training(learner, 0), environment, Outcome::of)))
    }

    /// Run number `run` on the samples of a model.
    pub(super) fn on_model<'a>(
        &self,
        task: &'a Task,
        sampler: Sampler<'a>,
        rule: Option<&DecisionRule>,
        run: u64,
    ) -> Built<'a> {
        let episodes =
            Episodes::new(sampler.clone()).with_time_limit(self.episode_length.unwrap_or(EPISODE_LENGTH));
        let robust = || Robust::new(sampler.clone(), &*task.set);
        let indicators = OneHot::new(sampler.state_count());
        Ok(match self.algorithm {
            Algorithm::Q | Algorithm::Td => {
                // Starts are uniform, so no sample need go to an action that the policy never plays.
                let behaviour = rule.cloned().map_or(Behaviour::Uniform, Behaviour::Rule);
                let learner = self.q_learning(&sampler, rule)?.with_behaviour(behaviour)?;
                Box::new(Runner::new(self.training(learner, run), episodes, Outcome::of).in_episodes())
            }
            Algorithm::Tdc => {
                let learner = self.tdc(&sampler, rule.expect("the request was checked"))?;
                Box::new(Runner::new(self.training(learner, run), episodes, Outcome::of).in_episodes())
            }
            Algorithm::MlmcQ | Algorithm::RviQ | Algorithm::RviTd => {
                let mut learner = MultilevelQLearning::new(&sampler, task.criterion.clone())?;
                if let Some(rule) = rule {
                    learner = learner.evaluating(rule.clone())?;
                }
                let learner = self.stepping(learner, MultilevelQLearning::with_schedule);
                Box::new(Runner::new(self.training(learner, run), robust()?, Outcome::of))
            }
            Algorithm::PlugIn => {
                let mut learner = PlugIn::new(&sampler, task.criterion.clone())?;
                if let Some(rule) = rule {
                    learner = learner.evaluating(rule.clone())?;
                }
                Box::new(Runner::new(self.training(learner, run), robust()?, Outcome::of))
            }
            Algorithm::PolicyGradient | Algorithm::SmoothedPolicyGradient => {
                let descent = Descent::new(self.robustness()?, self.parameterization.unwrap_or_default());
                let learner = PolicyGradient::new(&sampler, self.stepping(descent, Descent::with_step))?;
                Box::new(Runner::new(self.training(learner, run), sampler, Outcome::of))
            }
            Algorithm::ActorCritic | Algorithm::SmoothedActorCritic | Algorithm::Arpl | Algorithm::Rarl => {
                let (candidates, robustness) = (Candidates::all(&sampler)?, self.robustness()?);
                if self.representation == Some(Representation::Neural) {
                    let (units, rng) = (Network::DEFAULT_UNITS, &mut self.weights_rng(run));
                    let learner =
                        ActorCritic::neural(&sampler, indicators, units, candidates, robustness, rng)?;
                    Box::new(Runner::new(self.actor_critic(learner, run), sampler, Outcome::of))
                } else {
                    let learner = ActorCritic::linear(&sampler, indicators, candidates, robustness)?;
                    Box::new(Runner::new(self.actor_critic(learner, run), sampler, Outcome::of))
                }
            }
        })
    }

    pub(super) fn q_learning(
        &self,
        simulator: &impl Tabular,
        rule: Option<&DecisionRule>,
    ) -> Result<QLearning, LearnError> {
        let (discount, radius) = self.contamination();
        let learner = self.stepping(
            QLearning::new(simulator, discount)?.with_contamination(radius)?,
            QLearning::with_schedule,
        );
        match rule {
            Some(rule) => learner.evaluating(rule.clone()),
            None => Ok(learner),
        }
    }

    fn tdc(
        &self,
        simulator: &impl Tabular,
        rule: &DecisionRule,
    ) -> Result<Tdc<usize, OneHot, DecisionRule>, LearnError> {
        let (policy, model) = (rule.state_count(), simulator.state_count());
        if policy != model {
            return Err(PolicyError::StateCount { policy, model }.into());
        }
        Ok(self.stepping(Tdc::new(OneHot::new(model), rule.clone(), self.robustness()?)?, Tdc::with_schedule))
    }

    pub(super) fn actor_critic<State: Clone, F: Features<State>, A: Approximator>(
        &self,
        learner: ActorCritic<State, F, A>,
        run: u64,
    ) -> Training<ActorCritic<State, F, A>> {
        let variant = match self.algorithm {
            Algorithm::Arpl => Variant::Arpl,
            Algorithm::Rarl => Variant::Rarl,
            _ => Variant::Robust,
        };
        self.training(self.stepping(learner.with_variant(variant), ActorCritic::with_actor_step), run)
    }

    pub(super) fn robustness(&self) -> Result<Robustness, LearnError> {
        let (discount, radius) = self.contamination();
        let plain = Robustness::new(discount)?.with_contamination(radius)?;
        if self.algorithm.is_smoothed() { plain.smoothed(Robustness::DEFAULT_SHARPNESS) } else { Ok(plain) }
    }

    pub(super) fn training<L>(&self, learner: L, run: u64) -> Training<L> {
        Training::new(learner, self.seed, run)
    }

    /// The source of a network's first weights. Trainings count their streams from the other end.
    pub(super) fn weights_rng(&self, run: u64) -> ChaCha8Rng {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(u64::MAX - run);
        rng
    }

    /// `learner`, with the step size if one was given.
    fn stepping<L>(&self, learner: L, with_step: fn(L, Schedule) -> L) -> L {
        self.step_size.into_iter().fold(learner, with_step)
    }
}
