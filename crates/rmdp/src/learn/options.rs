//! The options that say what learns, and how.

use rmdp_core::sets::{Family, Support};
use rmdp_core::{DecisionRule, parameter};
use rmdp_envs::Builtin;
use rmdp_learning::{LearnError, Multilevel, Parameterization, Schedule};

use super::{Algorithm, Representation};
use crate::Mistake::{Inapplicable, Missing, OutOfRange};
use crate::message;
use crate::setting::{
    AVERAGE, BEHAVIOUR, DISCOUNT, EPISODE_LENGTH, EXPLORATION, HORIZON, LEVEL_PROBABILITY, OFFSET,
    OPTIMISTIC, PARAMETERIZATION, POLICY, RECTANGULAR, REPRESENTATION, RUNS, SAMPLES, SMOOTHING, STEP_SIZE,
    SUPPORT,
};
use crate::{CriterionOptions, Error, Input, SetChoice, SetOptions};
use rmdp_io::message::Message;

const MAX_RUNS: usize = 10_000;
/// Whole numbers up to here are exact in floating point, and so in any reader of JSON.
const MAX_SAMPLES: f64 = 1e15;

/// A count of samples that was given as a float, such as `2e7`.
///
/// # Errors
/// Unless it is a whole number from 1 to 10¹⁵.
pub fn sample_count(count: f64) -> Result<u64, Error> {
    let is_count = (1.0..=MAX_SAMPLES).contains(&count) && count.fract() == 0.0;
    OutOfRange
        .unless(is_count, message!("{} must be a whole number from 1 to 1e15, such as 2e7", SAMPLES))?;
    Ok(count as u64)
}

/// A stationary policy for a learner to follow.
#[derive(Clone, Debug)]
pub enum BehaviourPolicy {
    /// A table of state, action and probability.
    Table(Input),
    /// In the simulator's own numbers.
    Given(DecisionRule),
}

/// What learns, and how.
#[derive(Clone, Debug)]
pub struct LearnRequest {
    /// The learner.
    pub algorithm: Algorithm,
    /// The step. The default is the learner's own.
    pub step_size: Option<Schedule>,
    /// How an actor-critic holds its policy and values. The default is tabular, and neural on a simulator or under a set beyond contamination.
    pub representation: Option<Representation>,
    /// How policy gradient makes a policy of its parameters. The default is direct.
    pub parameterization: Option<Parameterization>,
    /// The steps after which an episode restarts. The default is 20 on a model. On a simulator it is Gymnasium's for a deep
    /// learner, and otherwise 200.
    pub episode_length: Option<u64>,
    /// The sharpness of a smoothed learner's log-sum-exp, over the largest cost. The default is 100.
    pub smoothing: Option<f64>,
    /// The probability `Ψ` with which a multi-level estimate stops at each level. The default is ½.
    pub level_probability: Option<f64>,
    /// How often `q` or `td` acts at random, and not greedily. By default it always does, except on CartPole.
    pub exploration: Option<f64>,
    /// The policy that `q` or `td` follows. By default `q` acts uniformly, and on a model `td` follows what it evaluates.
    pub behaviour: Option<BehaviourPolicy>,
    /// Other physics for a built-in simulator, which a deep learner takes in turn. With no set given, nature picks
    /// the worst at each step. A set lies around their mixture, so `nominal` trains on randomised physics.
    pub scenarios: Vec<Builtin>,
    /// The number of independent runs.
    pub runs: usize,
    /// The seed of every run's random stream, and of a random built-in model.
    pub seed: u64,
    /// What the agent optimises.
    pub criterion: CriterionOptions,
    /// What nature may do. A learner that takes only contamination always faces the expected costs.
    pub set: SetOptions,
}

impl LearnRequest {
    /// One run of the ordinary learner, with seed 0. It still needs a criterion.
    pub fn new(algorithm: Algorithm) -> Self {
        Self {
            algorithm,
            criterion: CriterionOptions::default(),
            set: SetOptions::default(),
            seed: 0,
            runs: 1,
            step_size: None,
            representation: None,
            parameterization: None,
            episode_length: None,
            smoothing: None,
            level_probability: None,
            exploration: None,
            behaviour: None,
            scenarios: Vec::new(),
        }
    }

    /// Checks all that can be checked without a model. `evaluates` says whether a policy is given.
    ///
    /// # Errors
    /// If an option is missing, out of range, or does not apply. The message names what would work.
    pub fn check(&self, evaluates: bool) -> Result<(), Error> {
        let (algorithm, criterion) = (self.algorithm, &self.criterion);
        Inapplicable.unless(
            criterion.horizon.is_none(),
            message!("no learner takes {}: use {} or {}", HORIZON, DISCOUNT, AVERAGE),
        )?;
        Missing.unless(
            criterion.average || criterion.discount.is_some(),
            message!("give a criterion: {} or {}", DISCOUNT, AVERAGE),
        )?;
        Inapplicable.unless(
            !criterion.criterion()?.is_stopping(),
            message!("learners take {} or {}", DISCOUNT, AVERAGE),
        )?;
        self.check_set()?;

        let other_set = self.set.family().is_some_and(|family| family != Family::Contamination);
        let refusal = match algorithm {
            _ if !algorithm.takes_criterion(criterion.average) => Some(if criterion.average {
                message!("needs {}", DISCOUNT)
            } else {
                message!("needs {}", AVERAGE)
            }),
            _ if other_set && !self.reweights() => Some(match algorithm {
                Algorithm::ActorCritic => "takes only a contamination set, unless it is neural".into(),
                _ => "takes only a contamination set".into(),
            }),
            _ if !algorithm.takes_policy(evaluates) => Some(if evaluates {
                message!("takes no {}", POLICY)
            } else {
                message!("evaluates a policy, so it needs {}", POLICY)
            }),
            _ => None,
        };
        if let Some(refusal) = refusal {
            let others = Algorithm::names(|other| {
                other != Algorithm::DeepQ
                    && other.takes_criterion(criterion.average)
                    && other.takes_policy(evaluates)
                    && (other.takes_any_set() || !other_set)
            });
            return Err(Inapplicable.error(message!(
                "{} {}; for these options use {}",
                algorithm.name(),
                refusal,
                others
            )));
        }

        OutOfRange.unless(
            (1..=MAX_RUNS).contains(&self.runs),
            message!("{} must be from 1 to {}", RUNS, MAX_RUNS.to_string()),
        )?;
        OutOfRange
            .unless(self.episode_length != Some(0), message!("{} must be at least 1", EPISODE_LENGTH))?;
        self.only_for(STEP_SIZE, self.step_size.is_some(), |algorithm| algorithm != Algorithm::PlugIn)?;
        self.only_for(OFFSET, criterion.offset.is_some(), |algorithm| {
            algorithm != Algorithm::PlugIn && algorithm.takes_criterion(true)
        })?;
        self.only_for(SMOOTHING, self.smoothing.is_some(), Algorithm::is_smoothed)?;
        self.only_for(LEVEL_PROBABILITY, self.level_probability.is_some(), Algorithm::is_multilevel)?;
        self.only_for(EXPLORATION, self.exploration.is_some(), Algorithm::has_behaviour)?;
        self.only_for(BEHAVIOUR, self.behaviour.is_some(), Algorithm::has_behaviour)?;
        Inapplicable.unless(
            self.exploration.is_none() || self.behaviour.is_none(),
            message!("give {} or {}, not both", EXPLORATION, BEHAVIOUR),
        )?;
        let out_of_range = |error: LearnError| OutOfRange.error(error.to_string());
        parameter::fraction("probability of exploring", self.exploration.unwrap_or(1.0))
            .map_err(LearnError::from)
            .map_err(out_of_range)?;
        parameter::positive("smoothing", self.smoothing.unwrap_or(1.0))
            .map_err(LearnError::from)
            .map_err(out_of_range)?;
        self.estimator().map_err(out_of_range)?;
        self.only_for(PARAMETERIZATION, self.parameterization.is_some(), Algorithm::is_policy_gradient)?;
        self.only_for(REPRESENTATION, self.representation.is_some(), Algorithm::is_actor_critic)
    }

    /// Whether its learner takes sets other than contamination.
    pub(super) fn reweights(&self) -> bool {
        self.algorithm.takes_any_set() || self.is_deep(true)
    }

    pub(super) fn estimator(&self) -> Result<Multilevel, LearnError> {
        self.level_probability
            .map_or(Ok(Multilevel::default()), |stopping| Multilevel::new(stopping, Multilevel::DEEPEST))
    }

    /// Whether the criterion and the set are those that a radius of contamination alone describes.
    pub(super) fn is_contamination(&self) -> bool {
        !self.criterion.average && self.set.family().is_none_or(|family| family == Family::Contamination)
    }

    fn check_set(&self) -> Result<(), Error> {
        let set = &self.set;
        Inapplicable.unless(
            !set.shares_radius(),
            message!(
                "{} does not apply to learn, where each pair has its own set: use solve",
                RECTANGULAR.to("s")
            ),
        )?;
        set.check()?;
        Inapplicable.unless(
            !set.optimistic,
            message!("{} does not apply to learn: every learner faces the worst case", OPTIMISTIC),
        )?;
        Inapplicable.unless(
            set.support != Some(Support::Listed)
                && !matches!(set.choice, Some(SetChoice::Interval | SetChoice::Own(..) | SetChoice::Ball(Family::LInfinity, _))),
            message!(
                "samples do not show a row's listed successors, which interval, linf, a set of your own and {} need: \
             learn with contamination, tv, chi2, kl, wasserstein or cvar, or use solve",
                SUPPORT.to("listed")
            ),
        )
    }

    /// Refuses an option that is `given`, unless it `applies` to the algorithm.
    pub(super) fn only_for(
        &self,
        option: impl Into<Message>,
        given: bool,
        applies: fn(Algorithm) -> bool,
    ) -> Result<(), Error> {
        let message = message!(
            "{} does not apply to {}, only to {}",
            option.into(),
            self.algorithm.name(),
            Algorithm::names(applies)
        );
        Inapplicable.unless(!given || applies(self.algorithm), message)
    }

    /// The discount and the radius, for a checked request whose algorithm takes only contamination.
    pub(super) fn contamination(&self) -> (f64, f64) {
        let radius = if let Some(SetChoice::Ball(_, radius)) = self.set.choice { radius } else { 0.0 };
        (self.criterion.discount.expect("the request was checked"), radius)
    }
}
