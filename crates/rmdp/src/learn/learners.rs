//! From a request to the learner that it names.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp_core::sets::Extent;
use rmdp_core::simulator::{Episodes, Features, OneHot, Sampler, Tabular};
use rmdp_core::{DecisionRule, PolicyError};
use rmdp_learning::{
    ActorCritic, Approximator, Behaviour, Candidates, Descent, LearnError, MultilevelQLearning, Network,
    PlugIn, PolicyGradient, QLearning, Robust, Robustness, Schedule, Tdc, Training, Variant,
};
use rmdp_planning::{Criterion, Offset};

use super::run::{Run, Runner};
use super::{Algorithm, BehaviourPolicy, LearnRequest, Outcome, Representation};
use crate::Task;

/// Short episodes from uniform starts reach every state, whatever traps a model holds.
const EPISODE_LENGTH: u64 = 20;

pub(super) type Built<'a> = Result<Box<dyn Run + 'a>, LearnError>;

impl LearnRequest {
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
            Algorithm::DeepQ | Algorithm::ActorCritic if self.is_deep(true) => Box::new(
                Runner::new(self.deep_training(&episodes, run)?, episodes, Outcome::of).in_episodes(),
            ),
            Algorithm::Q | Algorithm::Td => {
                // Starts are uniform, so no sample need go to an action that the policy never plays.
                let usual = rule.cloned().map_or(Behaviour::Uniform, Behaviour::Rule);
                let mut learner = self.q_learning(&sampler, rule, usual)?;
                if let Some(state) = self.reference_state(task) {
                    learner = learner.with_reference_state(state)?;
                }
                // Where costs vary by outcome, or the model carries the set, a radius does not say what nature may do.
                let is_radius = task.set.extent() == Extent::Nominal
                    || self.set.choice.is_some() && !task.model.has_transition_costs();
                let training = self.training(learner, run);
                match self.is_contamination() && is_radius {
                    true => Box::new(Runner::new(training, episodes, Outcome::of).in_episodes()),
                    false => Box::new(
                        Runner::new(training, Robust::new(episodes, &*task.set)?, Outcome::of).in_episodes(),
                    ),
                }
            }
            Algorithm::Tdc => {
                let learner = self.tdc(&sampler, rule.expect("the request was checked"))?;
                Box::new(Runner::new(self.training(learner, run), episodes, Outcome::of).in_episodes())
            }
            Algorithm::MlmcQ | Algorithm::RviQ | Algorithm::RviTd => {
                let mut learner = MultilevelQLearning::new(&sampler, task.criterion.clone())?
                    .with_estimator(self.estimator()?);
                if let Some(state) = self.reference_state(task) {
                    learner = learner.with_reference_state(state)?;
                }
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
            _ => {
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

    /// The state whose value is the offset, if one was given.
    fn reference_state(&self, task: &Task) -> Option<usize> {
        match task.criterion {
            Criterion::Average { offset: Offset::State(state) } => {
                self.criterion.offset.as_ref().map(|_| state)
            }
            _ => None,
        }
    }

    /// It acts in the `usual` way, unless the request says how.
    pub(super) fn q_learning(
        &self,
        simulator: &impl Tabular,
        rule: Option<&DecisionRule>,
        usual: Behaviour,
    ) -> Result<QLearning, LearnError> {
        let learner = match self.criterion.discount {
            Some(discount) if self.is_contamination() => {
                QLearning::new(simulator, discount)?.with_contamination(self.contamination().1)
            }
            Some(discount) => QLearning::new(simulator, discount),
            None => QLearning::average(simulator),
        };
        let behaviour = match &self.behaviour {
            Some(BehaviourPolicy::Given(rule)) => Behaviour::Rule(rule.clone()),
            Some(BehaviourPolicy::Table(_)) => {
                return Err(LearnError::Unsupported("a behaviour policy by name needs a model"));
            }
            None => self.exploration.map_or(usual, Behaviour::EpsilonGreedy),
        };
        let learner = self.stepping(learner?.with_behaviour(behaviour)?, QLearning::with_schedule);
        match rule {
            Some(rule) => learner.evaluating(rule.clone()),
            None => Ok(learner),
        }
    }

    pub(super) fn tdc(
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
        if self.algorithm.is_smoothed() {
            plain.smoothed(self.smoothing.unwrap_or(Robustness::DEFAULT_SHARPNESS))
        } else {
            Ok(plain)
        }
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
    pub(super) fn stepping<L>(&self, learner: L, with_step: fn(L, Schedule) -> L) -> L {
        self.step_size.into_iter().fold(learner, with_step)
    }
}
