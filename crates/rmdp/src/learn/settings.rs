//! All that a checkpoint must share with the run that resumes it.

use super::checkpoint::{DEFAULT, EXPECTED_COSTS, MODEL, NETWORKS, Settings, fingerprint};
use super::{BehaviourPolicy, LearnRequest};
use crate::Error;

/// Descriptions or fingerprints of what a request learns on.
#[derive(Default)]
pub(super) struct Subject {
    pub model: String,
    pub set: String,
    pub radii: Option<String>,
    pub policy: Option<String>,
    pub faces_expected_costs: bool,
    pub is_deep: bool,
}

impl LearnRequest {
    pub(super) fn set_name(&self) -> String {
        self.set.choice.as_ref().map_or(DEFAULT.into(), |choice| format!("{choice:?}"))
    }

    pub(super) fn settings(&self, subject: Subject) -> Result<Settings, Error> {
        let or_default = |given: Option<String>| given.unwrap_or_else(|| DEFAULT.into());
        let or_none = |given: Option<String>| given.unwrap_or_else(|| "none".into());
        let behaviour = match &self.behaviour {
            Some(BehaviourPolicy::Given(rule)) => Some(fingerprint(rule)),
            _ => None,
        };
        // Checkpoints store these names, so they cannot change.
        let settings = [
            ("--algorithm", self.algorithm.to_string()),
            ("--seed", self.seed.to_string()),
            (MODEL, subject.model),
            (
                "criterion",
                self.criterion
                    .discount
                    .map_or("--average".into(), |discount| format!("--discount {discount}")),
            ),
            ("--set", subject.set),
            ("table of radii", or_none(subject.radii)),
            ("--policy", or_none(subject.policy)),
            ("--runs", self.runs.to_string()),
            ("--step-size", or_default(self.step_size.map(|step| format!("{step:?}")))),
            (
                "--representation",
                or_default(self.representation.map(|choice| format!("{choice:?}").to_lowercase())),
            ),
            (
                "--parameterization",
                or_default(self.parameterization.map(|choice| format!("{choice:?}").to_lowercase())),
            ),
            ("--episode-length", or_default(self.episode_length.map(|steps| steps.to_string()))),
            (EXPECTED_COSTS, if subject.faces_expected_costs { "on" } else { "off" }.into()),
            ("--smoothing", or_default(self.smoothing.map(|given| given.to_string()))),
            ("--level-probability", or_default(self.level_probability.map(|given| given.to_string()))),
            ("--exploration", or_default(self.exploration.map(|given| given.to_string()))),
            ("--offset", or_default(self.criterion.offset.as_ref().map(|given| format!("{given:?}")))),
            ("--behaviour", or_default(behaviour.transpose()?)),
            ("--scenario", or_default((!self.scenarios.is_empty()).then(|| format!("{:?}", self.scenarios)))),
            (NETWORKS, or_default(subject.is_deep.then(|| "deep".into()))),
        ];
        Ok(settings.map(|(name, value)| (name.into(), value)).into())
    }
}
