//! What a pickle holds of a model.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rmdp::core::sets::SetError;
use rmdp::core::sets::{CarriedSet, Family, Interval, Scenarios};
use rmdp::core::{Model, Names};
use rmdp::io::ModelFile;
use serde::{Deserialize, Serialize};

/// A [`ModelFile`]. Version 1 has its first six fields, without their names, so their order stays.
#[derive(Serialize, Deserialize)]
pub struct StoredModel<'a> {
    model: Cow<'a, Model>,
    set: Option<StoredSet>,
    labels: BTreeMap<String, Vec<usize>>,
    reward_structures: Vec<String>,
    rewards: Vec<String>,
    directed: bool,
    #[serde(default)]
    unusable_payoffs: Option<String>,
    #[serde(default)]
    arbitrary_ids: bool,
    #[serde(default)]
    ignored_columns: Vec<String>,
    #[serde(default)]
    longest_horizon: Option<usize>,
    #[serde(default)]
    scenario_names: Option<Names>,
}

/// The arguments from which a carried set is built, and so validated, again.
#[derive(Serialize, Deserialize)]
enum StoredSet {
    Interval(Vec<f64>, Vec<f64>),
    Radii(Family, Vec<f64>),
    Scenarios(Vec<usize>, Vec<f64>),
}

impl<'a> From<&'a ModelFile> for StoredModel<'a> {
    fn from(file: &'a ModelFile) -> Self {
        let set = file.set.as_ref().map(|set| match set {
            CarriedSet::Interval(set) => StoredSet::Interval(set.lower().to_vec(), set.upper().to_vec()),
            CarriedSet::Radii { family, radii } => StoredSet::Radii(*family, radii.clone()),
            CarriedSet::Scenarios(set) => {
                let counts = (0..file.model.pair_count()).map(|pair| set.candidates(pair).len());
                StoredSet::Scenarios(counts.collect(), set.probabilities().to_vec())
            }
        });
        Self {
            model: Cow::Borrowed(&file.model),
            set,
            labels: file.labels.clone(),
            reward_structures: file.reward_structures.clone(),
            rewards: file.rewards.clone(),
            directed: file.directed,
            unusable_payoffs: file.unusable_payoffs.clone(),
            arbitrary_ids: file.arbitrary_ids,
            ignored_columns: file.ignored_columns.clone(),
            longest_horizon: file.longest_horizon,
            scenario_names: file.scenario_names.clone(),
        }
    }
}

impl TryFrom<StoredModel<'_>> for ModelFile {
    type Error = SetError;

    fn try_from(stored: StoredModel<'_>) -> Result<Self, SetError> {
        let model = stored.model.into_owned();
        let set = stored.set.map(|set| match set {
            StoredSet::Interval(lower, upper) => {
                Interval::new(&model, lower, upper).map(CarriedSet::Interval)
            }
            StoredSet::Radii(family, radii) => Ok(CarriedSet::Radii { family, radii }),
            StoredSet::Scenarios(counts, rows) => {
                Scenarios::new(&model, &counts, rows).map(CarriedSet::Scenarios)
            }
        });
        Ok(Self {
            set: set.transpose()?,
            model,
            labels: stored.labels,
            reward_structures: stored.reward_structures,
            rewards: stored.rewards,
            directed: stored.directed,
            unusable_payoffs: stored.unusable_payoffs,
            arbitrary_ids: stored.arbitrary_ids,
            ignored_columns: stored.ignored_columns,
            longest_horizon: stored.longest_horizon,
            scenario_names: stored.scenario_names,
        })
    }
}
