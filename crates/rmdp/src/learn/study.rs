//! A request joined to what it learns on.

use std::path::Path;

use rmdp_core::memory::ensure_fits;
use rmdp_core::model::{Parts, Timing};
use rmdp_core::sets::{CarriedSet, Family};
use rmdp_core::simulator::Sampler;
use rmdp_core::{DecisionRule, Policy};
use rmdp_envs::Builtin;
use rmdp_learning::LearnError;

use super::checkpoint::{DEFAULT, EXPECTED_COSTS, MODEL, Settings, fingerprint};
use super::{Algorithm, BehaviourPolicy, LearnRequest, Runs, cart_pole};
use crate::Mistake::Inapplicable;
use crate::message;
use crate::setting::{BEHAVIOUR, COORDINATES, EPISODE_LENGTH, SET};
use crate::{Error, LoadedModel, ModelOptions, Request, SetOptions, Task};

/// About what a run stores for each state and each pair.
const BYTES_EACH: f64 = 64.0;

/// The owner of everything that [`Runs`] borrow.
pub struct Study {
    request: LearnRequest,
    subject: Subject,
    /// The policy to evaluate, which is stationary.
    pub(super) policy: Option<Policy>,
}

enum Subject {
    Model {
        task: Box<Task>,
        /// A fingerprint of the radii that the set takes from the file.
        radii: String,
    },
    /// A built-in that has no table.
    Simulator(Builtin),
}

impl LearnRequest {
    /// Reads or generates what `source` names, and the policy to evaluate. A random built-in model
    /// takes this request's seed.
    ///
    /// # Errors
    /// As [`prepare`](Self::prepare), or if a file is malformed.
    pub fn load(&self, source: &ModelOptions, policy: Option<&Path>) -> Result<Study, Error> {
        self.check(policy.is_some())?;
        if let Some(simulator) = source.builtin()?.filter(|builtin| !builtin.has_table()) {
            cart_pole::check(self, &simulator)?;
            return Ok(Study { request: self.clone(), subject: Subject::Simulator(simulator), policy: None });
        }
        let loaded = source.load_seeded(self.seed)?;
        let policy = policy.map(|path| rmdp_io::read_policy(path, &loaded.file.model)).transpose()?;
        self.prepare(loaded, policy)
    }

    fn faces_expected_costs(&self) -> bool {
        self.set.expected_costs || !self.algorithm.takes_any_set()
    }

    /// Sets up learning on a model, which learners see only through samples.
    ///
    /// # Errors
    /// As [`check`](Self::check), or if the set or the policy does not fit the model.
    pub fn prepare(&self, mut loaded: LoadedModel, policy: Option<Policy>) -> Result<Study, Error> {
        self.check(policy.is_some())?;
        Inapplicable.unless(
            self.algorithm != Algorithm::DeepQ,
            "deep-q is for continuous states: on a model use q",
        )?;
        Inapplicable.unless(
            loaded.file.model.parts().timing == Timing::Stationary,
            "learners take neither a 'step' nor a 'duration' column: use solve",
        )?;
        self.only_for(
            message!("on a model, {}", EPISODE_LENGTH),
            self.episode_length.is_some(),
            Algorithm::is_online,
        )?;
        Inapplicable.unless(
            self.set.choice.is_some() || loaded.file.set.is_none() || self.algorithm.takes_any_set(),
            message!(
                "{} cannot use the set that the model carries: give {} or {}",
                self.algorithm.name(),
                SET.to("nominal"),
                SET.to("contamination:R")
            ),
        )?;
        Inapplicable.unless(
            self.set.choice.is_some() || matches!(loaded.file.set, None | Some(CarriedSet::Radii { .. })),
            message!(
                "samples do not show the set that the model carries: use solve, or give {} or a set with a radius",
                SET.to("nominal")
            ),
        )?;
        let radii = match &loaded.file.set {
            Some(CarriedSet::Radii { radii, .. }) if self.set.choice.is_none() => Some(radii),
            _ => None,
        };
        let radii = fingerprint(&radii)?;
        // In the model, the coordinates become part of its fingerprint.
        if let Some(path) = &self.set.coordinates {
            let wasserstein = self.set.family() == Some(Family::Wasserstein)
                || matches!(loaded.file.set, Some(CarriedSet::Radii { family: Family::Wasserstein, .. }));
            Inapplicable
                .unless(wasserstein, message!("{} applies only to a wasserstein set", COORDINATES))?;
            let geometry = Some(rmdp_io::read_coordinates(path, &loaded.file.model)?);
            loaded.file.model =
                Parts { geometry, ..loaded.file.model.into_parts() }.try_into().map_err(LearnError::Model)?;
        }
        let behaviour = match &self.behaviour {
            Some(BehaviourPolicy::Table(table)) => match rmdp_io::read_policy(table, &loaded.file.model)? {
                Policy::Stationary(rule) => Some(BehaviourPolicy::Given(rule)),
                Policy::TimeDependent(_) => {
                    return Err(Inapplicable.error(message!("{} cannot depend on the step", BEHAVIOUR)));
                }
            },
            given => given.clone(),
        };
        let expected_costs = self.faces_expected_costs();
        let set = SetOptions { expected_costs, coordinates: None, ..self.set.clone() };
        let task =
            Request { criterion: self.criterion.clone(), set, ..Request::default() }.prepare(loaded)?;
        task.problem(policy.as_ref())?;
        Ok(Study {
            request: Self { behaviour, ..self.clone() },
            subject: Subject::Model { task: Box::new(task), radii },
            policy,
        })
    }
}

impl Study {
    /// What learns, and how.
    pub fn request(&self) -> &LearnRequest {
        &self.request
    }

    /// The planning problem that the learner is after, unless there is no model.
    pub fn task(&self) -> Option<&Task> {
        match &self.subject {
            Subject::Model { task, .. } => Some(task),
            Subject::Simulator(_) => None,
        }
    }

    /// Whether every transition pays its row's mean cost, so that nature moves only the next state.
    pub fn faces_expected_costs(&self) -> bool {
        self.request.faces_expected_costs()
    }

    /// Whether a given policy is evaluated, in place of learning one.
    pub fn evaluates(&self) -> bool {
        self.policy.is_some()
    }

    /// Runs that have drawn nothing yet.
    ///
    /// # Errors
    /// If the learner refuses the model or the set, or the runs do not fit in memory.
    pub fn runs(&self) -> Result<Runs<'_>, Error> {
        let (request, numbers) = (&self.request, 0..self.request.runs as u64);
        let runs: Result<_, Error> = match &self.subject {
            Subject::Simulator(builtin) => numbers.map(|run| request.on_simulator(builtin, run)).collect(),
            Subject::Model { task, .. } => {
                let size = (task.model.state_count() + task.model.pair_count()) as f64;
                ensure_fits("the runs' tables", BYTES_EACH * size * request.runs as f64)
                    .map_err(LearnError::from)?;
                let sampler = Sampler::new(&task.model).with_uniform_starts();
                numbers.map(|run| Ok(request.on_model(task, sampler.clone(), self.rule(), run)?)).collect()
            }
        };
        Ok(Runs::new(self, runs?))
    }

    pub(super) fn rule(&self) -> Option<&DecisionRule> {
        self.policy.as_ref()?.rule(0)
    }

    /// All that a checkpoint must share with the run that resumes it.
    pub(super) fn settings(&self) -> Result<Settings, Error> {
        let request = &self.request;
        let or_default = |given: Option<String>| given.unwrap_or_else(|| DEFAULT.into());
        let (model, set, radii) = match &self.subject {
            Subject::Model { task, radii } => (
                fingerprint(&task.model.clone().with_expected_costs())?,
                task.set_description.clone(),
                radii.clone(),
            ),
            Subject::Simulator(builtin) => (
                match builtin {
                    Builtin::CartPole(cart) => format!("cartpole with {:?}", cart.physics()),
                    other => format!("{other:?}"),
                },
                match &request.set.choice {
                    Some(choice) if request.algorithm == Algorithm::DeepQ => format!("{choice:?}"),
                    _ => format!("contamination:{}", request.contamination().1),
                },
                "none".into(),
            ),
        };
        let behaviour = match &request.behaviour {
            Some(BehaviourPolicy::Given(rule)) => Some(fingerprint(rule)),
            _ => None,
        };
        // Checkpoints store these names, so they cannot change.
        let settings = [
            ("--algorithm", request.algorithm.to_string()),
            ("--seed", request.seed.to_string()),
            (MODEL, model),
            (
                "criterion",
                request
                    .criterion
                    .discount
                    .map_or("--average".into(), |discount| format!("--discount {discount}")),
            ),
            ("--set", set),
            ("table of radii", radii),
            ("--policy", self.policy.as_ref().map_or(Ok("none".into()), fingerprint)?),
            ("--runs", request.runs.to_string()),
            ("--step-size", or_default(request.step_size.map(|step| format!("{step:?}")))),
            (
                "--representation",
                or_default(request.representation.map(|choice| format!("{choice:?}").to_lowercase())),
            ),
            (
                "--parameterization",
                or_default(request.parameterization.map(|choice| format!("{choice:?}").to_lowercase())),
            ),
            ("--episode-length", or_default(request.episode_length.map(|steps| steps.to_string()))),
            (EXPECTED_COSTS, if self.faces_expected_costs() { "on" } else { "off" }.into()),
            ("--smoothing", or_default(request.smoothing.map(|given| given.to_string()))),
            ("--level-probability", or_default(request.level_probability.map(|given| given.to_string()))),
            ("--exploration", or_default(request.exploration.map(|given| given.to_string()))),
            ("--offset", or_default(request.criterion.offset.as_ref().map(|given| format!("{given:?}")))),
            ("--behaviour", or_default(behaviour.transpose()?)),
        ];
        Ok(settings.map(|(name, value)| (name.into(), value)).into())
    }
}
