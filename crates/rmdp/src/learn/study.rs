//! A request joined to what it learns on.

use std::path::Path;

use rmdp_core::memory::ensure_fits;
use rmdp_core::model::{Parts, Timing};
use rmdp_core::sets::{CarriedSet, Family};
use rmdp_core::{DecisionRule, Policy};
use rmdp_envs::Builtin;
use rmdp_learning::LearnError;

use super::checkpoint::{Settings, fingerprint};
use super::{Algorithm, BehaviourPolicy, LearnRequest, Runs, cart_pole, settings};
use crate::Mistake::Inapplicable;
use crate::message;
use crate::setting::{BEHAVIOUR, COORDINATES, EPISODE_LENGTH, SCENARIO, SET};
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
        let source = ModelOptions { generated: self.set.coordinates.is_none(), ..source.clone() };
        let loaded = source.load_seeded(self.seed)?;
        let policy = policy.map(|path| rmdp_io::read_policy(path, &loaded.file.model)).transpose()?;
        self.prepare(loaded, policy)
    }

    fn faces_expected_costs(&self) -> bool {
        let moves_only_states = self.is_deep(true) && self.set.family() == Some(Family::Contamination);
        self.set.expected_costs || moves_only_states || !self.reweights()
    }

    /// Sets up learning on a model, which learners see only through samples.
    ///
    /// # Errors
    /// As [`check`](Self::check), or if the set or the policy does not fit the model.
    pub fn prepare(&self, mut loaded: LoadedModel, policy: Option<Policy>) -> Result<Study, Error> {
        self.check(policy.is_some())?;
        Inapplicable
            .unless(self.scenarios.is_empty(), message!("{} needs a simulator, not a model", SCENARIO))?;
        if self.is_deep(true) {
            self.check_deep_on_model(loaded.file.set.is_some())?;
        }
        Inapplicable.unless(
            loaded.file.model.parts().timing == Timing::Stationary,
            "learners take neither a 'step' nor a 'duration' column: use solve",
        )?;
        self.only_for(
            message!("on a model, {}", EPISODE_LENGTH),
            self.episode_length.is_some() && !self.is_deep(true),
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
        self.runs_of(self.is_deep())
    }

    pub(super) fn runs_of(&self, is_deep: bool) -> Result<Runs<'_>, Error> {
        let (request, numbers) = (&self.request, 0..self.request.runs as u64);
        let runs: Result<_, Error> = match &self.subject {
            Subject::Simulator(Builtin::CartPole(cart)) if !is_deep => {
                numbers.map(|run| Ok(request.on_cart_pole(*cart, run)?)).collect()
            }
            Subject::Simulator(builtin) => {
                numbers.map(|run| request.deep_on_simulator(builtin, run)).collect()
            }
            Subject::Model { task, .. } => {
                let size = (task.model.state_count() + task.model.pair_count()) as f64;
                ensure_fits("the runs' tables", BYTES_EACH * size * request.runs as f64)
                    .map_err(LearnError::from)?;
                let sampler = task.sampler().with_uniform_starts();
                numbers.map(|run| Ok(request.on_model(task, sampler.clone(), self.rule(), run)?)).collect()
            }
        };
        Ok(Runs::new(self, runs?, is_deep))
    }

    pub(super) fn rule(&self) -> Option<&DecisionRule> {
        self.policy.as_ref()?.rule(0)
    }

    /// Whether its learner is a deep one.
    pub(super) fn is_deep(&self) -> bool {
        self.request.is_deep(self.task().is_some())
    }

    /// Whether a checkpoint may hold an actor-critic with one hidden layer, where a new run would be deep.
    pub(super) fn takes_shallow_networks(&self) -> bool {
        matches!(self.subject, Subject::Simulator(Builtin::CartPole(_)))
            && self.request.algorithm == Algorithm::ActorCritic
            && self.request.is_contamination()
    }

    pub(super) fn settings(&self, is_deep: bool) -> Result<Settings, Error> {
        let request = &self.request;
        let (model, set, radii) = match &self.subject {
            Subject::Model { task, radii } => (
                fingerprint(&task.model.clone().with_expected_costs())?,
                task.set_description.clone(),
                Some(radii.clone()),
            ),
            Subject::Simulator(builtin) => (
                match builtin {
                    Builtin::CartPole(cart) => format!("cartpole with {:?}", cart.physics()),
                    other => format!("{other:?}"),
                },
                if is_deep {
                    request.set_name()
                } else {
                    format!("contamination:{}", request.contamination().1)
                },
                None,
            ),
        };
        let (policy, faces_expected_costs) =
            (self.policy.as_ref().map(fingerprint).transpose()?, self.faces_expected_costs());
        request.settings(settings::Subject { model, set, radii, policy, faces_expected_costs, is_deep })
    }
}
