//! Runs in live environments, which decide where episodes start and when they end.

use std::path::Path;
use std::sync::Arc;

use rmdp_core::simulator::{Alternating, Environment, Observed, Tabular};
use rmdp_core::{DecisionRule, ModelBuilder, Objective, UncertaintySet};
use rmdp_learning::{Behaviour, LearnError, Robust};

use super::checkpoint::{self, Checkpoint, Settings, fingerprint};
use super::run::{Outcome, Run, Runner};
use super::settings::Subject;
use super::{Algorithm, LearnRequest};
use crate::Mistake::Inapplicable;
use crate::setting::{COORDINATES, SCENARIO};
use crate::{Error, message};

/// The runs of a request, each in its own live environment. The caller advances them one at a time, on its own thread.
pub struct LiveRuns<'a> {
    runs: Vec<Box<dyn Run + 'a>>,
    settings: Settings,
}

impl LearnRequest {
    /// Runs of `q`, or of `td` or `tdc` on `rule`, each in the `environment` of its number. By default `q` and `td` act
    /// uniformly, and `tdc` follows the rule.
    ///
    /// # Errors
    /// As [`check`](Self::check), for any other algorithm, or if `rule` does not fit.
    pub fn live_tables<'a, E: Environment + Tabular + Send + 'a>(
        &self,
        environments: Vec<E>,
        rule: Option<&DecisionRule>,
    ) -> Result<LiveRuns<'a>, Error> {
        self.check_live(self.algorithm.is_online(), rule.is_some())?;
        let shape = environments.first().map(|first| (first.state_count(), first.action_count()));
        let runs = (0..).zip(environments).map(|(run, environment)| self.live_table(environment, rule, run));
        LiveRuns::new(self, runs.collect::<Result<_, _>>()?, format!("{shape:?} states and actions"), rule)
    }

    /// Runs of `deep-q` or `actor-critic`, each in the environments of its number. Several are scenarios.
    ///
    /// # Errors
    /// As [`check`](Self::check), for any other algorithm, or if the learner refuses the set or the environments.
    pub fn live_networks<'a, E: Environment<State: Send> + Observed + Send + 'a>(
        &self,
        environments: Vec<Vec<E>>,
    ) -> Result<LiveRuns<'a>, Error> {
        self.check_live(self.is_deep(false), false)?;
        let (mut runs, mut shape) = (Vec::<Box<dyn Run>>::new(), String::new());
        for (run, scenarios) in (0..).zip(environments) {
            let (count, scenarios) =
                (scenarios.len(), Alternating::new(scenarios).map_err(LearnError::from)?);
            let training = self.deep_training(&scenarios, run)?;
            shape = format!("{count} of {:?} inputs and actions", training.learner().agent().shape());
            let runner = Runner::new(training, scenarios, |learner, _| {
                Ok(Outcome::Agent(Box::new(learner.agent().clone())))
            });
            runs.push(Box::new(runner));
        }
        LiveRuns::new(self, runs, shape, None)
    }

    fn check_live(&self, runs_live: bool, evaluates: bool) -> Result<(), Error> {
        Inapplicable.unless(
            runs_live,
            format!(
                "{} draws from any state, so it needs a model: on an environment use q, td or tdc, or with networks deep-q \
                 or actor-critic",
                self.algorithm
            ),
        )?;
        self.check(evaluates)?;
        Inapplicable
            .unless(self.scenarios.is_empty(), message!("a live {} must be an environment", SCENARIO))?;
        Inapplicable.unless(self.set.coordinates.is_none(), message!("{} needs a model", COORDINATES))?;
        Inapplicable
            .unless(self.criterion.offset.is_none(), "a live environment takes the mean as its offset")?;
        Inapplicable.unless(self.episode_length.is_none(), "a live environment sets its own episode length")
    }

    fn live_table<'a, E: Environment + Tabular + Send + 'a>(
        &self,
        environment: E,
        rule: Option<&DecisionRule>,
        run: u64,
    ) -> Result<Box<dyn Run + 'a>, Error> {
        if let (Algorithm::Tdc, Some(rule)) = (self.algorithm, rule) {
            let training = self.training(self.tdc(&environment, rule)?, run);
            return Ok(Box::new(Runner::new(training, environment, Outcome::of)));
        }
        let training = self.training(self.q_learning(&environment, rule, Behaviour::Uniform)?, run);
        if self.is_contamination() {
            return Ok(Box::new(Runner::new(training, environment, Outcome::of)));
        }
        let set = self.set_around(environment.state_count(), environment.action_count())?;
        Ok(Box::new(Runner::new(training, Robust::sharing(environment, set)?, Outcome::of)))
    }

    /// The set for an environment with these counts, whose states lie on a line.
    fn set_around(&self, states: usize, actions: usize) -> Result<Arc<dyn UncertaintySet>, Error> {
        let mut builder =
            ModelBuilder::new(states, actions, Objective::Minimize).map_err(LearnError::from)?;
        for state in 0..states {
            builder.transition(state, 0, state, 1.0, 0.0).map_err(LearnError::from)?;
        }
        Ok(self.set.build(&builder.build().map_err(LearnError::from)?, None)?.0)
    }
}

impl<'a> LiveRuns<'a> {
    fn new(
        request: &LearnRequest,
        runs: Vec<Box<dyn Run + 'a>>,
        shape: String,
        rule: Option<&DecisionRule>,
    ) -> Result<Self, Error> {
        let subject = Subject {
            model: format!("a live environment, with {shape}"),
            set: request.set_name(),
            policy: rule.map(fingerprint).transpose()?,
            ..Subject::default()
        };
        Ok(Self { runs, settings: request.settings(subject)? })
    }

    /// The next states that each run has drawn.
    pub fn samples(&self) -> Vec<u64> {
        self.runs.iter().map(|run| run.samples()).collect()
    }

    /// Learns until that `run` has drawn `total` next states in all.
    ///
    /// # Errors
    /// If it diverges, or the environment breaks its contract.
    pub fn run_to(&mut self, run: usize, total: u64) -> Result<(), LearnError> {
        self.runs[run].run_to(total)
    }

    /// What that `run` has learned so far.
    ///
    /// # Errors
    /// If it cannot be computed from the samples drawn.
    pub fn outcome(&self, run: usize) -> Result<Outcome, LearnError> {
        self.runs[run].outcome()
    }

    /// Writes a checkpoint, whole or not at all, with any `notes` of the caller's.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: &Path, notes: String) -> Result<(), Error> {
        let (settings, samples) = (self.settings.clone(), self.samples().into_iter().min().unwrap_or(0));
        let runs = checkpoint::saved(&self.runs, path)?;
        Checkpoint { settings, samples, curve: Vec::new(), runs, notes }.write(path)
    }

    /// Goes on from a checkpoint, in new episodes, and gives its notes.
    ///
    /// # Errors
    /// If the file is corrupt, or comes from other settings or another shape of environment.
    pub fn resume(&mut self, path: &Path) -> Result<String, Error> {
        let saved = Checkpoint::read(path, 1)?;
        saved.restore(&mut self.runs, &self.settings, path)?;
        self.runs.iter_mut().for_each(|run| run.end_episode());
        Ok(saved.notes)
    }
}
